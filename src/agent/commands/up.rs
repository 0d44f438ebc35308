//! Bringing members back after a reboot.

use clap::Args;
use serde::Serialize;

use super::operation::{Access, Command, Context, Operation};
use crate::agent::reply::{Outcome, Reply};
use crate::agent::waiting::Output;
use crate::services::launch::{self, Relaunch, RelaunchOutcome};
use crate::services::phrasing::Phrasing;
use crate::team::error::Result;
use crate::team::members::member::Who;

pub const COMMANDS: &[Command] =
    &[Command::new::<Up>("up", "Resume the members that are offline, each in a tmux window")];

#[derive(Args)]
#[command(after_help = "Exits 1 if any member could not be started.\n\nExample:\n  telepathy up mika ren")]
struct Up {
    /// [default: all who are offline and have not left]
    #[arg(value_name = "NAME")]
    names: Vec<String>,
}

#[derive(Serialize)]
struct Report {
    name: Who,
    outcome: RelaunchOutcome,
    text: String,
}

impl Operation for Up {
    const ACCESS: Access = Access::RESTRICTED;

    fn run(self, context: &Context) -> Result<Output> {
        let relaunches = launch::relaunch(context.call()?.mailbox, &self.names)?;
        let attach = relaunches.iter().find_map(Relaunch::attach_command);
        let reports: Vec<Report> = relaunches.into_iter().map(report).collect();
        let mut notes: Vec<String> = reports.iter().map(|report| report.text.clone()).collect();
        if reports.is_empty() {
            notes.push("Nobody with a known host is offline, so nothing was started.".to_owned());
        }
        notes.extend(attach.as_ref().map(|command| format!("To see them, run: {command}")));
        let has_failed = reports.iter().any(|report| report.outcome == RelaunchOutcome::Failed);
        let reply = Reply::default().notes(notes).with("members", reports).with("attach", attach);
        Ok(reply.outcome(if has_failed { Outcome::Failed } else { Outcome::Done }).into())
    }
}

fn report(relaunch: Relaunch) -> Report {
    let text = relaunch.describe(|error| Phrasing::Commands.hint(error));
    Report { outcome: relaunch.outcome(), name: relaunch.member, text }
}
