//! The command line: parses, runs the operation, prints, and only then marks mail as read.

mod output;

use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser};

use super::commands::operation::{Command, Context};
use super::commands::subcommand;
use super::session::Caller;
use super::sleeper::Sleeper;
use super::waiting::{Output, Wait};
use crate::mailbox::PresenceKind;
use crate::services::locate::Location;
use crate::team::error::Result;
use output::Format;

const OVERVIEW: &str = "\
Example:
  telepathy join mika
  telepathy send --as mika --to user 'Ready for work'
  telepathy wait --as mika

Exit codes: 0 done, 1 system failure, 2 bad input, 3 timed out, 4 not approved, 5 stop working,
50 memory is off, 51 version conflict, 52 no such member or item, 53 ambiguous, 54 taken,
55 not allowed, 56 too many open items, 57 memory has suggestions.";

/// Mail, plans and approvals for a team of coding agents. The person uses telepathy-tui.
#[derive(Parser)]
#[command(name = "telepathy", version, after_help = OVERVIEW, subcommand_required = true, arg_required_else_help = true)]
struct Options {
    /// Act as this member [env: TELEPATHY_NAME]
    #[arg(long = "as", global = true, value_name = "NAME", display_order = 100)]
    acting_as: Option<String>,
    /// Print JSON
    #[arg(long, global = true, display_order = 101)]
    json: bool,
    #[command(flatten)]
    location: Location,
}

/// A command's arguments are described only once it is chosen, so no command pays for the others.
pub fn parser(commands: &[&Command]) -> clap::Command {
    let describe =
        |command: &&Command| clap::Command::new(command.name).about(command.summary).defer(command.add_arguments);
    Options::command().subcommands(commands.iter().map(describe))
}

/// Runs the one of `commands` that this process's arguments name.
pub fn run(commands: &[&Command]) -> ExitCode {
    let (options, command, arguments) = match parse(commands) {
        Ok(parsed) => parsed,
        Err(error) => return output::usage(&error),
    };
    let format = if options.json { Format::Json } else { Format::Plain };
    let context = Context { json: options.json, ..Context::new(Caller::here(options.acting_as), options.location) };
    let outcome = (command.run)(&arguments, &context).and_then(|step| match step {
        Output::Done(reply) => format.print(reply, &context),
        Output::Wait(wait) => block_on(&wait, &context, format),
        Output::Exit(code) => Ok(code),
    });
    let code = outcome.unwrap_or_else(|error| format.fail(&error, output::unread(&context, &[]).as_ref()));
    if let Some(mailbox) = context.mailbox.into_inner() {
        mailbox.close_for_exit();
    }
    code
}

fn parse<'a>(commands: &[&'a Command]) -> Result<(Options, &'a Command, ArgMatches), clap::Error> {
    // clap copies the global options into every subcommand, so the others are left out unless there is help to give.
    let name = subcommand(std::env::args_os().skip(1).map(|argument| argument.to_string_lossy().into_owned()));
    let named = commands.iter().find(|command| Some(command.name) == name.as_deref());
    let mut matches = match named.and_then(|command| parser(&[command]).try_get_matches().ok()) {
        Some(matches) => matches,
        None => parser(commands).try_get_matches()?,
    };
    let missing = || clap::Error::new(ErrorKind::MissingSubcommand);
    let (name, arguments) = matches.remove_subcommand().ok_or_else(missing)?;
    let command = commands.iter().find(|command| command.name == name).ok_or_else(missing)?;
    Ok((Options::from_arg_matches(&matches)?, command, arguments))
}

fn block_on(wait: &Wait, context: &Context, format: Format) -> Result<ExitCode> {
    let mailbox = context.call()?.mailbox;
    if let Some(reply) = wait.look(mailbox)? {
        return format.print(reply, context);
    }
    let agent = mailbox.agent(wait.member)?;
    let sleeper = Sleeper::new(mailbox, Some(agent.lock_presence(PresenceKind::Waiting)?));
    wait.prepare(agent);
    loop {
        if let Some(reply) = wait.look(mailbox)? {
            // Printed while the watcher is still open, as closing one takes milliseconds.
            return format.print(reply, context);
        }
        sleeper.sleep(wait.time_left());
    }
}
