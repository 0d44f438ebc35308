//! Sending, receiving and looking back.

use std::time::Duration;

use crate::agent::reply::{Outcome, Receipt, Reply};
use crate::agent::session::Call;
use crate::agent::waiting::{Awaited, Wait};
use crate::agent::{hosts, wording};
use crate::mailbox::{Agent, Sent, UnreadBatch};
use crate::services::panes;
use crate::team::board::Report;
use crate::team::error::{Code, Result};
use crate::team::id::{MemberId, MessageId};
use crate::team::member::{Member, Who};
use crate::team::message::{Budget, Discard, Draft, Query};
use crate::team::protocol::{AfterTimeout, Phase};
use crate::text::{counted, headline};

/// Leaves room in a call's budget for the header and the pointer to the rest.
const HEAD_BYTES: usize = Budget::CALL.bytes - 1000;
const HISTORY_HEAD_BYTES: usize = 4000;
pub const HISTORY_LIMIT: usize = 1000;

/// With a `note`, also makes a waiting item that says so, or that sums the message up if it is empty.
pub fn send(call: Call<'_>, draft: &Draft, mut report: Report, note: Option<&str>) -> Result<Reply> {
    let agent = call.agent()?;
    if let Some(note) = note {
        let summary = || {
            format!(
                "A reply from {} to: {}",
                if draft.to.is_empty() { "anyone".into() } else { draft.to.join(", ") },
                headline(&draft.text)
            )
        };
        report.awaiting = Some((call.memory_place()?, if note.is_empty() { summary() } else { note.to_owned() }));
    }
    let Sent { message, replayed } =
        agent.send_and_report(&Draft { wants_ack: draft.wants_ack || note.is_some(), ..draft.clone() }, &report)?;
    let item = note.map(|_| agent.item_awaiting(message.id)).transpose()?.flatten();
    let undelivered = panes::deliver(&agent, &message);
    // Typing it has moved its deliveries on.
    let message = if undelivered.len() < agent.pane_members()?.len() {
        agent.message_for(message.id, Some(agent.id()))?
    } else {
        message
    };
    let (mut notes, mut offline) = (Vec::new(), Vec::new());
    for Who { id, name } in &message.to {
        if !id.is_agent() {
            notes.extend((!agent.is_console_open()).then(|| wording::NO_CONSOLE.to_owned()));
            continue;
        }
        let Member { presence, stopped, .. } = agent.member(*id)?;
        if !presence.online {
            let ago = agent.now().age_of(presence.last_seen);
            notes.push(format!("{name} is {} (last seen {ago} ago). The message is kept for it.", presence.state));
            offline.push(name);
        }
        let asleep = presence.cannot_be_woken.filter(|_| presence.online);
        notes.extend(asleep.map(|_| format!("{name} is idle and cannot be woken. It gets this at its next turn.")));
        notes.extend(stopped.then(|| format!("{name} has been shut down and may not read this. The message is kept.")));
    }
    let verb = if replayed { "Already sent" } else { "Sent" };
    Ok(Reply::new(format!("{verb} {} to {}.", message.id, message.audience()))
        .and(
            item.map(|item| Reply::new(format!("{} stays open until the reply.", item.id)).with("item", item))
                .unwrap_or_default(),
        )
        .with("message", &message)
        .with("replayed", replayed)
        .with("offline", offline)
        .and(crate::agent::commands::panes::undelivered(&undelivered))
        .notes(notes)
        .hinted(agent))
}

/// Waits for mail, or for the answer to the plan or question `awaited`.
pub fn wait(call: Call<'_>, awaited: Option<&str>, timeout: Duration) -> Result<Wait> {
    let awaited = match awaited {
        None => Awaited::Mail,
        Some(id) if id.starts_with("pln") => Awaited::Verdict(id.parse()?),
        Some(id) => Awaited::Answer(id.parse()?),
    };
    Ok(Wait::new(call.agent()?, awaited, timeout))
}

/// What ends a wait for mail before its time: some mail, or the end of the work.
pub fn arrived(agent: Agent<'_>) -> Result<Option<Reply>> {
    let batch = agent.collect(Budget::CALL)?;
    if !batch.messages.is_empty() {
        return guided(agent, hand_over(agent, batch)).map(Some);
    }
    let me = agent.me()?;
    if me.status.done && !me.is_lead() && agent.phase()? == Phase::After {
        return Ok(Some(guided(agent, listing(None, &batch))?.outcome(Outcome::Stop)));
    }
    Ok(None)
}

/// Words a delivery and throws it away, so that the real one finds its statements prepared.
pub fn rehearse(agent: Agent<'_>) -> Result<()> {
    let batch = agent.preview(Budget::CALL)?;
    let newest = agent.message_for(agent.newest_message()?, Some(agent.id())).ok();
    let sample = wording::messages(newest.as_slice(), Some(agent.id()), HEAD_BYTES);
    guided(agent, listing(None, &batch).lines(sample).with("message", newest)).map(drop)
}

pub fn none_arrived(agent: Agent<'_>, timeout: Duration) -> Result<Reply> {
    let step = if timeout.is_zero() { AfterTimeout::WaitAgain } else { agent.count_timeout(timeout)? };
    let reply = listing(None, &UnreadBatch::default()).line(format!("No mail in {} s.", timeout.as_secs()));
    let next = match step {
        AfterTimeout::WaitAgain => {
            agent.activity().map_or("`telepathy wait` waits again.", |activity| hosts::get(activity.host).when_idle())
        }
        AfterTimeout::CheckIn => "The leader has been asked for instructions. `telepathy wait` waits again.",
        AfterTimeout::Escalate => "You have waited long enough, and the person has been told. Leave your wait loop.",
    };
    let escalated = step == AfterTimeout::Escalate;
    Ok(if escalated { reply } else { guided(agent, reply)? }.notes([next.to_owned()]).with("escalated", escalated))
}

/// Tells the agent what its role attends to now.
fn guided(agent: Agent<'_>, reply: Reply) -> Result<Reply> {
    let (phase, leads) = (agent.phase()?, agent.leader()? == agent.id());
    let orphaned = agent.missing_lead()?.filter(|_| !agent.is_console_open()).map(|lead| {
        format!(
            "The lead, {}, is gone and no console is open. Ask the user who leads now, or whether to end.",
            lead.name
        )
    });
    let guidance = match phase {
        // The mail may be the assignment that changes the phase.
        Phase::Before | Phase::After if !leads && reply.newest_delivered().is_some() => {
            "If this gives you work, record it with `telepathy status --assignment TEXT`. If not, wait again."
        }
        _ => phase.guidance(leads),
    };
    Ok(reply.with("phase", phase).notes([orphaned.unwrap_or_else(|| guidance.to_owned())]).hinted(agent))
}

pub fn read(call: Call<'_>, limit: Option<usize>) -> Result<Reply> {
    let agent = call.agent()?;
    let batch = agent.collect(Budget::CALL.at_most(limit))?;
    let nothing = batch.messages.is_empty() && batch.remaining == 0;
    let stop = agent.stop_order(agent.id())?;
    Ok(hand_over(agent, batch)
        .line(if nothing { "No unread mail." } else { "" })
        .notes(stop.iter().map(wording::stop_order))
        .hinted(agent))
}

pub fn unread(call: Call<'_>, limit: Option<usize>) -> Result<Reply> {
    let agent = call.agent()?;
    let batch = agent.preview(Budget::CALL.at_most(limit))?;
    let total = batch.messages.len() + batch.remaining;
    let next = if total == 0 { "No unread mail." } else { "This was a preview. `telepathy read` marks mail as read." };
    Ok(listing(Some(agent.id()), &batch).line(next))
}

/// Mail in a reply that marks it as read once written out.
pub fn hand_over(agent: Agent<'_>, batch: UnreadBatch) -> Reply {
    listing(Some(agent.id()), &batch).receipt(Receipt::Mail(agent.id(), batch))
}

fn listing(reader: Option<MemberId>, batch: &UnreadBatch) -> Reply {
    Reply::default()
        .lines(wording::messages(&batch.messages, reader, HEAD_BYTES))
        .line(wording::remaining(batch.remaining))
        .with("messages", &batch.messages)
        .with("remaining", batch.remaining)
}

pub fn discard(call: Call<'_>, which: Discard) -> Result<Reply> {
    let agent = call.agent()?;
    let discarded = agent.discard(which)?;
    let remaining = agent.me()?.unread;
    Ok(Reply::new(format!("Marked {} as read without showing any.", counted(discarded, "message")))
        .line(wording::remaining(remaining))
        .with("discarded", discarded)
        .with("messages", [(); 0])
        .with("remaining", remaining))
}

pub fn acknowledge(call: Call<'_>, ids: &[MessageId]) -> Result<Reply> {
    call.agent()?.acknowledge(ids)?;
    let listed: Vec<String> = ids.iter().map(MessageId::to_string).collect();
    Ok(Reply::new(format!("Acknowledged {}.", listed.join(", "))).with("acknowledged", ids))
}

pub fn show(call: Call<'_>, id: MessageId) -> Result<Reply> {
    let reader = call.reader()?;
    let message = call.mailbox.message_for(id, reader)?;
    Ok(Reply::new(wording::message(&message, reader, usize::MAX))
        .line(wording::receipts(&message))
        .with("message", message))
}

pub fn history(call: Call<'_>, query: &Query) -> Result<Reply> {
    if query.limit > HISTORY_LIMIT {
        let message = format!("history returns at most {HISTORY_LIMIT} messages at a time");
        return Err(Code::TooLarge.error(message, "Page back with --before ID."));
    }
    let reader = call.reader()?;
    let messages = call.mailbox.history(query, reader)?;
    let next = match messages.first() {
        None => "No messages match.".to_owned(),
        Some(oldest) if messages.len() == query.limit => format!("For older ones, add --before {}.", oldest.id.0),
        Some(_) => String::new(),
    };
    Ok(Reply::default()
        .lines(wording::messages(&messages, reader, HISTORY_HEAD_BYTES))
        .line(next)
        .line(if reader.is_none() { "Direct messages are left out. Add --as NAME to see your own." } else { "" })
        .with("messages", messages))
}
