//! `shutdown` with its subcommands, and `end`.

use std::process::ExitCode;

use clap::Subcommand;

use super::Run;
use super::input::Text;
use crate::agent::commands::shutdown;
use crate::team::error::Result;
use crate::team::shutdown::Announcement;

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Answer a final check or a shutdown, or ask for an emergency stop
    #[command(subcommand, after_help = "Example:\n  telepathy shutdown confirm")]
    Shutdown(Shutdown),
    /// As the lead: the work is over, and control returns to the user
    #[command(after_help = "Example:\n  telepathy end")]
    End(Text),
}

#[derive(Subcommand)]
pub enum Shutdown {
    /// Show the team's state and the roll call
    #[command(after_help = "Example:\n  telepathy shutdown status")]
    Status,
    /// Confirm a final check, shutdown or emergency stop
    #[command(after_help = "Example:\n  telepathy shutdown confirm")]
    Confirm,
    /// Say why you cannot stop yet (not in an emergency)
    #[command(after_help = "Example:\n  telepathy shutdown refuse 'the migration is half applied'")]
    Refuse(Text),
    /// Ask the leader for an emergency stop
    #[command(after_help = "Example:\n  telepathy shutdown request 'the tests are writing to production'")]
    Request(Text),
    /// As the lead: ask everyone to report and confirm
    #[command(after_help = "Example:\n  telepathy shutdown check")]
    Check(Text),
    /// As the lead: shut the team down
    #[command(after_help = "Example:\n  telepathy shutdown announce 'all tasks are merged'")]
    Announce(Text),
    /// As the lead: stop everyone at once, until the person resumes
    #[command(after_help = "Example:\n  telepathy shutdown emergency 'the tests are writing to production'")]
    Emergency(Text),
}

impl Command {
    pub fn run(self, run: &Run) -> Result<ExitCode> {
        let call = run.call()?;
        let announce =
            |what, reason: Text| shutdown::announce(call, what, reason.read_if_given("the reason")?.as_deref());
        let command = match self {
            Self::Shutdown(command) => command,
            Self::End(reason) => return run.finish(announce(Announcement::End, reason)?),
        };
        run.finish(match command {
            Shutdown::Check(reason) => announce(Announcement::FinalCheck, reason)?,
            Shutdown::Announce(reason) => announce(Announcement::ShutDown, reason)?,
            Shutdown::Emergency(reason) => announce(Announcement::Emergency, reason)?,
            Shutdown::Status => shutdown::status(call)?,
            Shutdown::Confirm => shutdown::confirm(call)?,
            Shutdown::Refuse(reason) => shutdown::refuse(call, &reason.read("the reason")?)?,
            Shutdown::Request(reason) => shutdown::request(call, &reason.read("the reason")?)?,
        })
    }
}
