//! The person's side: `update(state, event) -> effects`, `view(&state)`, and one loop that runs
//! the effects. Only the threads in `workers` touch the mailbox.

mod alert;
mod background;
mod config;
mod connection;
mod demo;
mod draft;
mod event;
mod event_text;
#[cfg(feature = "test-support")]
pub mod headless;
mod key;
mod keymap;
mod labels;
mod next_step;
mod palette;
mod requests;
mod runtime;
mod settings;
mod state;
mod terminal;
#[cfg(test)]
mod tests;
mod theme;
mod typeahead;
mod update;
mod views;
mod widgets;
mod workers;

use std::io::{IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use crate::mailbox::Mailbox;
use crate::services::locate::{self, Location};
use crate::services::{checkout, teams};
use crate::system::git::Repo;
use crate::team::error::{Code, Context, Result};
use crate::text::defuse;
use runtime::StartMode;

/// The console from which you lead a team of coding agents. Press ? inside for its keys.
#[derive(Parser)]
#[command(name = "telepathy-tui", version, after_help = "Example:\n  telepathy-tui --demo")]
struct Arguments {
    /// Try it on a scripted team in a temporary mailbox
    #[arg(long, conflicts_with_all = ["mailbox", "team"])]
    demo: bool,
    /// terminal, dark, light, high-contrast or one of your own
    #[arg(long, value_name = "NAME")]
    theme: Option<String>,
    /// Draw frames and marks in ASCII
    #[arg(long)]
    ascii: bool,
    #[command(flatten)]
    location: Location,
}

/// Runs the `telepathy-tui` program with this process's arguments.
pub fn run_console() -> ExitCode {
    exit_code(open(&Arguments::parse()))
}

/// The arguments of `telepathy-tui`, for completions and man pages.
pub fn console_parser() -> clap::Command {
    Arguments::command()
}

/// The repository around `cwd` may have been moved since any agent ran there.
fn open_from(cwd: &Path, folder: &Path) -> Result<Mailbox> {
    let mailbox = Mailbox::open_or_create(folder)?;
    mailbox.as_system().follow_move(&checkout::discover(cwd))?;
    Ok(mailbox)
}

fn exit_code(outcome: Result<()>) -> ExitCode {
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            let _ =
                writeln!(std::io::stderr(), "error: {}\n{}", defuse(&error.message), defuse(&next_step::hint(&error)));
            ExitCode::from(error.code.exit())
        }
    }
}

fn open(arguments: &Arguments) -> Result<()> {
    if !(std::io::stdin().is_terminal() && std::io::stdout().is_terminal()) {
        return Err(Code::BadInput.error(
            "telepathy-tui needs a terminal",
            "Run it in one, with no pipe or redirection. Scripts and agents use `telepathy`.",
        ));
    }
    let config = config::ConfigLoader::new(arguments.theme.clone(), arguments.ascii);
    if arguments.demo {
        let mut folder = demo::TempFolder::new()?;
        let mailbox = demo::start(&mut folder)?;
        let copy = folder.clone();
        return runtime::run(mailbox, StartMode::Demo, config, move || drop(copy));
    }
    let cwd = locate::cwd();
    let folder = arguments.location.folder(&cwd)?;
    let folder = open_from(&cwd, &folder)?.path().canonicalize().context("find the mailbox")?;
    crate::services::registry::remember_team(&folder);
    let is_named = arguments.location.names_a_team() || Location::in_environment().names_a_team();
    let offers_teams =
        !is_named && Repo::discover(&cwd).is_none() && teams::known().iter().any(|team| team.mailbox != folder);
    runtime::run(
        Mailbox::open(&folder)?,
        if offers_teams { StartMode::ChooseTeam } else { StartMode::KnownTeams },
        config,
        || {},
    )
}
