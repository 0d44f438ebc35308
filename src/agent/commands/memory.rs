//! Reading and writing memory, and proposing changes to it in a handoff.

use crate::agent::reply::{Outcome, Reply};
use crate::agent::session::Call;
use crate::agent::wording;
use crate::mailbox::{Agent, Written};
use crate::services::conditions::{self, NetworkPolicy};
use crate::services::workplace;
use crate::team::claim::Workplace;
use crate::team::condition::Condition;
use crate::team::error::{Code, Error, Result};
use crate::team::id::HandoffId;
use crate::team::memory::{Change, Item, ItemKind, ItemState, Mode, scope_name};
use crate::team::suggestion::{Suggestion, suggestions};
use crate::text::{counted, fingerprint};

const CLOSED_LISTED: usize = 200;

pub fn mode(call: Call<'_>) -> Result<Reply> {
    scope(call).map(|(branch, mode)| mode_reply(branch.as_deref(), mode))
}

/// The caller's branch, and its mode.
fn scope(call: Call<'_>) -> Result<(Option<String>, Mode)> {
    call.reader()?;
    let branch = call.memory_place()?.branch;
    call.mailbox.memory_mode(branch.as_deref()).map(|mode| (branch, mode))
}

fn mode_reply(branch: Option<&str>, mode: Mode) -> Reply {
    Reply::new(format!("Memory is {mode} for {}.", scope_name(branch))).with("mode", mode).with("branch", branch)
}

pub fn list(call: Call<'_>, kind: Option<ItemKind>, with_closed: bool) -> Result<Reply> {
    let (branch, mode) = scope(call)?;
    let (branch, is_on, mut items) = (branch.as_deref(), mode == Mode::On, Vec::new());
    if is_on {
        conditions::settle(call.mailbox, NetworkPolicy::Network)?;
        items = call.mailbox.items_on(branch)?;
        items.extend(call.mailbox.closed_items(branch, if with_closed { CLOSED_LISTED } else { 0 })?);
        items.retain(|item| kind.is_none_or(|kind| item.kind == kind));
    }
    Ok(mode_reply(branch, mode)
        .line(if !is_on {
            "Items are listed only while it is on."
        } else if items.is_empty() {
            "No items."
        } else {
            ""
        })
        .lines(items.iter().map(wording::item))
        .with("items", items))
}

pub fn change(call: Call<'_>, change: &Change) -> Result<Reply> {
    let (agent, place) = (call.agent()?, checked_place(call, change)?);
    let quotes = change.content().is_some_and(|content| content.quote.is_some());
    if (quotes || matches!(change, Change::Add { kind: ItemKind::Decision, .. })) && call.is_unattended()? {
        let hint = "Record your own choice as a note, marked as not approved.";
        return Err(Code::Unattended.error("nobody is here to have decided this: the session is unattended", hint));
    }
    let Written { item, replayed } = agent.change_memory(&place, change)?;
    // Seeing a branch now is what lets its merge be recognised after it is deleted.
    if matches!(item.awaited(), Some(Condition::Branch(_))) {
        conditions::settle(&agent, NetworkPolicy::Local)?;
    }
    let item = agent.item(item.id)?;
    let unconfirmed = (item.kind == ItemKind::Decision && item.state == ItemState::Open).then(|| {
        format!("{} waits for the person to confirm it. Hold work that depends on it until it is promoted.", item.id)
    });
    let no_console = unconfirmed.as_ref().filter(|_| !agent.is_console_open()).map(|_| wording::NO_CONSOLE.to_owned());
    Ok(Reply::new(if replayed { "Already stored:" } else { "" })
        .line(wording::item(&item))
        .with("item", item)
        .with("replayed", replayed)
        .notes(unconfirmed.into_iter().chain(no_console)))
}

pub fn purge() -> Error {
    Code::NotAllowed
        .error("only the person purges memory, in the console", "`telepathy mem close ID` closes an item of yours.")
}

pub fn check(call: Call<'_>) -> Result<Reply> {
    let (agent, place) = (call.agent()?, call.memory_place()?);
    let found = review(agent, &place, NetworkPolicy::Network)?;
    Ok(Reply::new(if found.is_empty() { "Nothing to look at again." } else { "" })
        .lines(found.iter().map(|each| format!("- {}: {}", each.code, each.message)))
        .outcome(if found.is_empty() { Outcome::Done } else { Outcome::Suggestions })
        .with("suggestions", found))
}

/// One line, the first time that a set of suggestions is seen. Whatever goes wrong, there is none.
pub fn nudge(agent: Agent<'_>, place: &Workplace) -> Option<String> {
    let found = review(agent, place, NetworkPolicy::Local).ok()?;
    let state = fingerprint(&format!("{:?}{found:?}", place.branch));
    let is_new = agent.with_wake_state(|wake| std::mem::replace(&mut wake.suggested, state) != state).ok()?;
    let mut codes: Vec<&str> = found.iter().map(|each| each.code.word()).collect();
    codes.sort_unstable();
    codes.dedup();
    let count = counted(found.len(), "suggestion");
    (is_new && !found.is_empty())
        .then(|| format!("Memory has {count} ({}). At a break: `telepathy mem check --suggest`.", codes.join(", ")))
}

fn review(agent: Agent<'_>, place: &Workplace, network: NetworkPolicy) -> Result<Vec<Suggestion>> {
    let branch = place.branch.as_deref();
    agent.check_memory_mode(branch, &[Mode::On])?;
    conditions::settle(&agent, network)?;
    let mut own = agent.items_on(branch)?;
    own.retain(|item| item.author.id == agent.id());
    let has_evidence = |item: &Item| workplace::check_paths(place, &item.content).is_ok();
    Ok(suggestions(&own, agent.last_now(branch)?.as_ref(), has_evidence))
}

pub fn propose(call: Call<'_>, handoff: HandoffId, change: &Change) -> Result<Reply> {
    let proposal = call.agent()?.propose(handoff, &checked_place(call, change)?, change)?;
    Ok(Reply::new(format!("Proposed as {}; nothing changes until the person approves.", proposal.id))
        .line(format!("After the last one: `telepathy handoff done --request {handoff}`."))
        .with("proposal", serde_json::json!({"id": proposal.id, "state": "proposed", "change": change}))
        .with("request", handoff))
}

pub fn finish_handoff(call: Call<'_>, handoff: HandoffId) -> Result<Reply> {
    let waiting = call.agent()?.finish_handoff(handoff, &call.memory_place()?)?;
    Ok(Reply::new(format!("{handoff} is done, with {} for the person to approve.", counted(waiting, "proposal")))
        .with("request", handoff)
        .with("proposals", waiting))
}

fn checked_place(call: Call<'_>, change: &Change) -> Result<Workplace> {
    let place = call.memory_place()?;
    call.mailbox.check_memory_mode(place.branch.as_deref(), &[Mode::On])?;
    change.content().map_or(Ok(()), |content| workplace::check_paths(&place, content))?;
    Ok(place)
}
