//! The `telepathy` command: parses, makes the call, prints, and only then marks mail as read.

mod blocking;
mod board;
mod child;
mod claims;
mod hosts;
mod input;
mod mail;
mod maintenance;
mod members;
mod memory;
mod output;
mod panes;
mod plans;
mod progress;
mod questions;
mod shutdown;

use std::cell::OnceCell;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use super::commands::subcommand;
use super::session::{Call, Caller};
use super::stdio::print_line;
use super::waiting::Step;
use crate::mailbox::Mailbox;
use crate::services::locate::Location;
use crate::team::error::Result;
use output::Format;

/// Mail, plans and approvals for a team of coding agents. The person uses telepathy-tui.
#[derive(Parser)]
#[command(name = "telepathy", version, after_help = OVERVIEW)]
struct Cli<C: Subcommand = Command> {
    /// Act as this member [env: TELEPATHY_NAME]
    #[arg(long = "as", global = true, value_name = "NAME", display_order = 100)]
    acting_as: Option<String>,
    /// Print JSON
    #[arg(long, global = true, display_order = 101)]
    json: bool,
    #[command(flatten)]
    location: Location,
    #[command(subcommand)]
    command: C,
}

const OVERVIEW: &str = "\
Example:
  telepathy join mika
  telepathy send --as mika --to user 'Ready for work'
  telepathy wait --as mika

Exit codes: 0 done, 1 system failure, 2 bad input, 3 timed out, 4 not approved, 5 stop working,
50 memory is off, 51 version conflict, 52 no such member or item, 53 ambiguous, 54 taken,
55 not allowed, 56 too many open items, 57 memory has suggestions.";

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Members(members::Command),
    #[command(flatten)]
    Mail(mail::Command),
    #[command(flatten)]
    Board(board::Command),
    #[command(flatten)]
    Plans(plans::Command),
    #[command(flatten)]
    Questions(questions::Command),
    #[command(flatten)]
    Claims(claims::Command),
    #[command(flatten)]
    Shutdown(shutdown::Command),
    #[command(flatten)]
    Memory(memory::Command),
    #[command(flatten)]
    Panes(panes::Command),
    #[command(flatten)]
    Hosts(hosts::Command),
    #[command(flatten)]
    Maintenance(maintenance::Command),
}

/// One run of the program. The mailbox opens on first use, so bad input is refused without one.
struct Run {
    caller: Caller,
    location: Location,
    format: Format,
    mailbox: OnceCell<Mailbox>,
}

impl Run {
    fn call(&self) -> Result<Call<'_>> {
        self.call_with(Mailbox::open)
    }

    fn call_creating(&self) -> Result<Call<'_>> {
        self.call_with(Mailbox::open_or_create)
    }

    fn call_with(&self, open: fn(&std::path::Path) -> Result<Mailbox>) -> Result<Call<'_>> {
        let mailbox = match self.mailbox.get() {
            Some(mailbox) => mailbox,
            None => {
                let opened = open(&self.location.folder(&self.caller.cwd)?)?;
                self.mailbox.get_or_init(|| opened)
            }
        };
        Ok(Call { mailbox, caller: &self.caller })
    }

    /// Waits if the call has to, and prints its reply.
    fn finish(&self, step: impl Into<Step>) -> Result<ExitCode> {
        match step.into() {
            Step::Done(reply) => self.format.print(reply, self.mailbox.get()),
            Step::Wait(wait) => blocking::wait(self.call()?.mailbox, &wait, self.format),
        }
    }
}

/// Runs the `telepathy` program with this process's arguments.
pub fn run_cli() -> ExitCode {
    let Cli { acting_as, json, location, command } = match parse() {
        Ok(cli) => cli,
        Err(error) => return output::usage(&error),
    };
    let format = if json { Format::Json } else { Format::Plain };
    let run = Run { caller: Caller::here(acting_as), location, format, mailbox: OnceCell::new() };
    let outcome = match command {
        Command::Members(command) => command.run(&run),
        Command::Mail(command) => command.run(&run),
        Command::Board(command) => command.run(&run),
        Command::Plans(command) => command.run(&run),
        Command::Questions(command) => command.run(&run),
        Command::Claims(command) => command.run(&run),
        Command::Memory(command) => command.run(&run),
        Command::Panes(command) => command.run(&run),
        Command::Maintenance(command) => command.run(&run),
        Command::Hosts(command) => command.run(&run),
        Command::Shutdown(command) => command.run(&run),
    };
    run.mailbox.into_inner().into_iter().for_each(Mailbox::close_for_exit);
    outcome.unwrap_or_else(|error| format.fail(&error))
}

/// Describing every command takes a tenth of a send's time, so the frequent ones go without the others.
fn parse() -> Result<Cli, clap::Error> {
    fn among<C: Subcommand>(widen: fn(C) -> Command) -> Result<Cli, clap::Error> {
        let Cli { acting_as, json, location, command } = Cli::try_parse()?;
        Ok(Cli { acting_as, json, location, command: widen(command) })
    }
    match own_subcommand().unwrap_or_default() {
        name if mail::Command::has_subcommand(&name) => among(Command::Mail),
        name if hosts::Command::has_subcommand(&name) => among(Command::Hosts),
        _ => Cli::try_parse(),
    }
}

fn own_subcommand() -> Option<String> {
    subcommand(std::env::args_os().skip(1).map(|argument| argument.to_string_lossy().into_owned()))
}
