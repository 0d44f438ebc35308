//! `shutdown` and its subcommands.

use std::process::ExitCode;

use clap::Subcommand;

use super::Run;
use super::input::Text;
use crate::agent::calls::shutdown;
use crate::team::Result;

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Answer a final check or a shutdown, or ask for an emergency stop
    #[command(subcommand, after_help = "Example:\n  telepathy shutdown confirm")]
    Shutdown(Shutdown),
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
}

impl Command {
    pub fn run(self, run: &Run) -> Result<ExitCode> {
        let Self::Shutdown(command) = self;
        let call = run.call()?;
        run.finish(match command {
            Shutdown::Status => shutdown::status(call)?,
            Shutdown::Confirm => shutdown::confirm(call)?,
            Shutdown::Refuse(reason) => shutdown::refuse(call, &reason.read("the reason")?)?,
            Shutdown::Request(reason) => shutdown::request(call, &reason.read("the reason")?)?,
        })
    }
}
