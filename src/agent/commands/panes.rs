//! Talking to programs in panes.

use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

use serde_json::json;

use crate::agent::reply::{Outcome, Receipt, Reply};
use crate::agent::session::Call;
use crate::agent::wording;
use crate::mailbox::{Mailbox, PresenceKind};
use crate::services::panes::{self, Asked, Undelivered};
use crate::team::error::{Code, Result};
use crate::team::message::Draft;
use crate::team::pane::{Attachment, PaneMember, ask_key, token_from};

pub fn list(mailbox: Option<&Mailbox>) -> Result<Reply> {
    let listed = panes::list(mailbox, &panes::own_scope()?)?;
    Ok(Reply::default()
        .lines(listed.iter().map(|pane| format!("- {pane}")))
        .line("`telepathy pane attach NAME PANE` makes one a member.")
        .with("panes", listed))
}

pub fn attached(call: Call<'_>, pane: PaneMember) -> Result<Reply> {
    let (name, Attachment { address, kind, .. }) = (&pane.member, &pane.attachment);
    let member = call.mailbox.member(name.id)?;
    let next = match pane.block_reason {
        Some(block_reason) => {
            format!("Mail will wait, because {}. `telepathy pane read {name}` shows it.", block_reason.reason())
        }
        None => format!("Next: `telepathy pane ask {name} TEXT`, or `telepathy send --to {name} TEXT`."),
    };
    Ok(Reply::new(format!("Attached pane {} as {name}, with the {kind} profile.", address.id))
        .with("pane", &member.pane)
        .with("member", member)
        .notes([next]))
}

pub fn detach(call: Call<'_>, name: &str) -> Result<Reply> {
    let PaneMember { member, .. } = call.mailbox.pane_named(name)?;
    call.mailbox.upkeep().detach(member.id)?;
    Ok(Reply::new(format!("Detached {member}. Its program runs on, and its mail is kept."))
        .with("member", call.mailbox.member(member.id)?))
}

pub fn close(call: Call<'_>, name: &str, force: bool) -> Result<Reply> {
    let pane = call.mailbox.pane_named(name)?;
    panes::close(call.mailbox, &pane, force)?;
    Ok(Reply::new(format!("Closed {}.", pane.member)).with("member", call.mailbox.member(pane.member.id)?))
}

pub fn read(call: Call<'_>, name: &str, lines: usize) -> Result<Reply> {
    let (id, screen) = panes::read(call.mailbox, name, lines)?;
    Ok(Reply::new(wording::quote(&screen)).with("pane", id).with("screen", screen))
}

/// Says which panes did not get a message, and why.
pub fn undelivered(undelivered: &[Undelivered]) -> Reply {
    let note = |Undelivered { member, reason, .. }: &Undelivered| {
        format!(
            "Nothing was typed to {member}: {reason}. The message is kept; an open console or the next send retries."
        )
    };
    let fields = undelivered
        .iter()
        .map(|each| json!({"name": each.member, "hindrance": each.block_reason, "reason": each.reason}));
    Reply::default().notes(undelivered.iter().map(note)).with("notTyped", fields.collect::<Vec<_>>())
}

pub fn ask(call: Call<'_>, name: &str, text: String, discuss: bool, timeout: Duration) -> Result<Reply> {
    let (agent, PaneMember { member, attachment, .. }) = (call.agent()?, call.mailbox.pane_named(name)?);
    if discuss && attachment.profile.discuss.is_none() {
        let message = format!("the {} profile has no command for a discussion", attachment.kind);
        return Err(Code::BadInput.error(message, "Ask without --discuss."));
    }
    let key = Some(ask_key(&token_from(RandomState::new().hash_one(&text) as u32), discuss));
    let question = agent.send(&Draft { to: vec![member.name.clone()], text, key, ..Draft::default() })?.message;
    let _waiting = agent.hold(PresenceKind::Waiting)?;
    let asked = panes::ask(agent, member.id, question.id, timeout)?;
    let later = "An open console or the next send records a later reply, which then comes as mail.";
    let (result, outcome, note) = match &asked {
        Asked::Replied(_) => ("replied", Outcome::Done, String::new()),
        Asked::Held => {
            let note =
                format!("You and {member} are past three round trips. Mail is held until the person lets it continue.");
            ("held", Outcome::NotApproved, note)
        }
        Asked::NotTyped(block_reason) => (
            "not_typed",
            Outcome::NotApproved,
            format!("Nothing was typed to {member}: {}. The question stays queued.", block_reason.reason()),
        ),
        Asked::Interrupted => (
            "interrupted",
            Outcome::NotApproved,
            format!("Interrupted: someone typed in the pane of {member}. The user comes first; ask again later."),
        ),
        Asked::Lost(block_reason) => {
            ("lost", Outcome::NotApproved, format!("{member} did not reply: {}.", block_reason.reason()))
        }
        Asked::Stopped => {
            ("stopped", Outcome::Stop, agent.stop_order(agent.id())?.iter().map(wording::stop_order).collect())
        }
        Asked::TimedOut { typed: true } => {
            ("timed_out", Outcome::TimedOut, format!("No reply from {member} in {} s. {later}", timeout.as_secs()))
        }
        Asked::TimedOut { typed: false } => (
            "timed_out",
            Outcome::TimedOut,
            format!("{member} showed no empty prompt in {} s. The question stays queued.", timeout.as_secs()),
        ),
    };
    let reply = match asked {
        Asked::Replied(reply) => Reply::new(wording::message(&reply, Some(agent.id()), usize::MAX))
            .receipt(Receipt::Message(agent.id(), reply.id))
            .with("reply", reply),
        _ => Reply::default().with("reply", ()),
    };
    Ok(reply
        .with("message", question)
        .with("result", result)
        .with("timedOut", outcome == Outcome::TimedOut)
        .notes([note])
        .outcome(outcome))
}
