//! An agent's part in ending the work.

use clap::{Args, Subcommand};
use schemars::JsonSchema;
use serde::Deserialize;

use super::arguments::Text;
use super::members;
use super::operation::{Access, Command, Context, Operation, Tool};
use crate::agent::reply::Reply;
use crate::agent::session::Call;
use crate::agent::waiting::Output;
use crate::agent::wording;
use crate::team::error::Result;
use crate::team::members::shutdown::{Announcement, RollEntry, TeamState};
use crate::team::next_step::{Guidance, NextStep};
use crate::text::one_line;

pub const COMMANDS: &[Command] = &[
    Command::group::<ShutdownCommand>("shutdown", "Answer a final check or a shutdown, or ask for an emergency stop"),
    Command::new::<End>("end", "As the lead: the work is over, and control returns to the person"),
];

pub const TOOLS: &[Tool] = &[Tool::new::<ShutdownCommand>(
    "shutdown",
    "Confirm or refuse a final check or shutdown, request an emergency stop, or leave the team. \
     The lead may also check, announce, emergency and end.",
)];

#[derive(Subcommand, Deserialize, JsonSchema)]
#[command(after_help = "Example:\n  telepathy shutdown confirm")]
#[serde(tag = "action", rename_all = "kebab-case")]
enum ShutdownCommand {
    /// Show the team's state and the roll call
    #[command(after_help = "Example:\n  telepathy shutdown status")]
    Status,
    /// Confirm a final check, shutdown or emergency stop
    #[command(after_help = "Example:\n  telepathy shutdown confirm")]
    Confirm,
    /// Say why you cannot stop yet (not in an emergency)
    #[command(after_help = "Example:\n  telepathy shutdown refuse 'the migration is half applied'")]
    Refuse(Reason),
    /// Ask the leader for an emergency stop
    #[command(after_help = "Example:\n  telepathy shutdown request 'the tests are writing to production'")]
    Request(Reason),
    /// As the lead: ask everyone to report and confirm
    #[command(after_help = "Example:\n  telepathy shutdown check")]
    Check(OptionalReason),
    /// As the lead: shut the team down
    #[command(after_help = "Example:\n  telepathy shutdown announce 'all tasks are merged'")]
    Announce(OptionalReason),
    /// As the lead: stop everyone at once, until the person resumes
    #[command(after_help = "Example:\n  telepathy shutdown emergency 'the tests are writing to production'")]
    Emergency(OptionalReason),
    // These two are commands of their own.
    #[command(skip)]
    Leave,
    #[command(skip)]
    End(End),
}

#[derive(Args, Deserialize, JsonSchema)]
struct Reason {
    #[command(flatten)]
    reason: Text,
}

#[derive(Args, Deserialize, JsonSchema)]
struct OptionalReason {
    #[command(flatten)]
    #[serde(default)]
    reason: Text,
}

impl Operation for ShutdownCommand {
    const ACCESS: Access = Access::ESSENTIAL;

    fn run(self, context: &Context) -> Result<Output> {
        let call = context.call()?;
        let reply = match self {
            Self::Status => status(call)?,
            Self::Confirm => confirm(call)?,
            Self::Refuse(given) => refuse(call, &given.reason.read("the reason")?)?,
            Self::Request(given) => request(call, &given.reason.read("the reason")?)?,
            Self::Check(given) => announce(call, Announcement::FinalCheck, given.reason)?,
            Self::Announce(given) => announce(call, Announcement::ShutDown, given.reason)?,
            Self::Emergency(given) => announce(call, Announcement::Emergency, given.reason)?,
            Self::Leave => members::leave(call)?,
            Self::End(end) => return end.run(context),
        };
        Ok(reply.into())
    }
}

#[derive(Args, Deserialize, JsonSchema)]
#[command(after_help = "Example:\n  telepathy end")]
struct End {
    #[command(flatten)]
    #[serde(default)]
    reason: Text,
}

impl Operation for End {
    const ACCESS: Access = Access::RESTRICTED;

    fn run(self, context: &Context) -> Result<Output> {
        announce(context.call()?, Announcement::End, self.reason).map(Output::from)
    }
}

fn status(call: Call<'_>) -> Result<Reply> {
    let reader = call.reader()?;
    let shutdown = call.mailbox.shutdown(reader)?;
    let because = |reason: &Option<String>| reason.as_ref().map(|reason| format!(": {}", one_line(reason)));
    let roll_call = shutdown.roll_call.iter().map(|entry| one_line(&format!("- {} {}", entry.member, entry.summary())));
    // END asks for no answer, so its roll call would only look unfinished.
    let roll_call = if shutdown.end { String::new() } else { wording::section("Roll call", roll_call) };

    let may_end = shutdown.state == TeamState::FinalCheck
        && reader == Some(call.mailbox.leader()?)
        && shutdown.roll_call.iter().all(RollEntry::is_accounted_for);
    Ok(Reply::new(format!("Team state: {}{}", shutdown.headline(), because(&shutdown.reason).unwrap_or_default()))
        .line(roll_call)
        .notes(may_end.then_some(NextStep::EndWork))
        .with_all(&shutdown))
}

fn confirm(call: Call<'_>) -> Result<Reply> {
    let agent = call.agent()?;
    agent.confirm_shutdown()?;
    let next = match agent.restriction(agent.id())? {
        Some(_) => "Confirmed. End your turn, and do not wait again.".into(),
        None => Guidance::new("Confirmed. The shutdown or more work comes as mail.", NextStep::Wait),
    };
    Ok(status(call)?.line(next))
}

fn refuse(call: Call<'_>, reason: &str) -> Result<Reply> {
    call.agent()?.refuse_shutdown(reason)?;
    Ok(status(call)?.line("The leader has your reason and decides what follows."))
}

fn request(call: Call<'_>, reason: &str) -> Result<Reply> {
    let agent = call.agent()?;
    let request = agent.request_emergency(reason)?;

    Ok(status(call)?
        .line(Guidance::new(
            "Asked the leader for an emergency stop. Pause your own work until the answer.",
            NextStep::Wait,
        ))
        .with("request", request)
        .notes(wording::no_console(&agent)))
}

fn announce(call: Call<'_>, announcement: Announcement, reason: Text) -> Result<Reply> {
    let reason = reason.read_if_given("the reason")?;
    call.agent()?.announce(announcement, reason.as_deref())?;
    let undelivered = crate::services::panes::deliver_announcement(call.mailbox)?;
    let next = match announcement {
        Announcement::End => Guidance::from("Control returns to the person."),
        _ => NextStep::ShowRollCall.into(),
    };
    Ok(status(call)?.and(super::panes::undelivered(&undelivered)).line(next))
}
