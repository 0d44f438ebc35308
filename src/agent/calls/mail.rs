//! Sending, receiving and looking back.

use std::time::Duration;

use crate::agent::identity::Call;
use crate::agent::reply::{Receipt, Reply};
use crate::agent::waiting::{Awaited, Wait};
use crate::agent::wording;
use crate::mailbox::{Agent, Parcel, Sent};
use crate::team::*;
use crate::text::counted;

/// Leaves room in a call's budget for the header and the pointer to the rest.
const HEAD_BYTES: usize = Budget::CALL.bytes - 1000;
const HISTORY_HEAD_BYTES: usize = 4000;
pub const HISTORY_LIMIT: usize = 1000;

pub fn send(call: Call<'_>, draft: &Draft) -> Result<Reply> {
    let agent = call.agent()?;
    let Sent { message, replayed } = agent.send(draft)?;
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
        notes.extend(stopped.then(|| format!("{name} has been shut down and may not read this. The message is kept.")));
    }
    let verb = if replayed { "Already sent" } else { "Sent" };
    Ok(Reply::new(format!("{verb} {} to {}.", message.id, message.audience()))
        .with("message", &message)
        .with("replayed", replayed)
        .with("offline", offline)
        .notes(notes))
}

pub fn wait(call: Call<'_>, timeout: Duration) -> Result<Wait> {
    Ok(Wait::new(call.agent()?, Awaited::Mail, timeout))
}

pub fn arrived(agent: Agent<'_>) -> Result<Option<Reply>> {
    let parcel = agent.collect(Budget::CALL)?;
    Ok((!parcel.messages.is_empty()).then(|| hand_over(agent, parcel)))
}

pub fn none_arrived(timeout: Duration) -> Reply {
    listing(None, &Parcel::default()).line(format!("No mail in {} s. `telepathy wait` waits again.", timeout.as_secs()))
}

pub fn read(call: Call<'_>, limit: Option<usize>) -> Result<Reply> {
    let agent = call.agent()?;
    let parcel = agent.collect(Budget::CALL.at_most(limit))?;
    let nothing = parcel.messages.is_empty() && parcel.remaining == 0;
    let stop = agent.stop_order(agent.id())?;
    Ok(hand_over(agent, parcel)
        .line(if nothing { "No unread mail." } else { "" })
        .notes(stop.iter().map(wording::stop_order).collect()))
}

pub fn unread(call: Call<'_>, limit: Option<usize>) -> Result<Reply> {
    let agent = call.agent()?;
    let parcel = agent.preview(Budget::CALL.at_most(limit))?;
    let total = parcel.messages.len() + parcel.remaining;
    let next = if total == 0 { "No unread mail." } else { "This was a preview. `telepathy read` marks mail as read." };
    Ok(listing(Some(agent.id()), &parcel).line(next))
}

/// Mail in a reply that marks it as read once written out.
pub fn hand_over(agent: Agent<'_>, parcel: Parcel) -> Reply {
    listing(Some(agent.id()), &parcel).receipt(Receipt::Mail(agent.id(), parcel))
}

fn listing(reader: Option<MemberId>, parcel: &Parcel) -> Reply {
    Reply::default()
        .lines(wording::messages(&parcel.messages, reader, HEAD_BYTES))
        .line(wording::remaining(parcel.remaining))
        .with("messages", &parcel.messages)
        .with("remaining", parcel.remaining)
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
