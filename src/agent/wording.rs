//! How things read to an agent.
//!
//! Only our own lines start at the margin. Anyone's text is either quoted behind a bar or kept
//! to one line, so none of it can pass for another sender's.

use serde_json::{Value, json};

use crate::mailbox::Mailbox;
use crate::services::phrasing::Phrasing;
use crate::team::id::MemberId;
use crate::team::mail::message::{DeliveryState, Kind, Message, UnreadCount};
use crate::team::members::member::{Member, Status, Who};
use crate::team::members::name::{Reserved, reserved};
use crate::team::members::restriction::{Restriction, RestrictionKind};
use crate::team::members::state::MemberState;
use crate::team::memory::item::Item;
use crate::team::next_step::{Guidance, NextStep};
use crate::team::requests::plan::Plan;
use crate::team::time::Time;
use crate::team::work::board::Decision;
use crate::team::work::claim::Claim;
use crate::text::{clip_bytes, counted, defuse, one_line, truncate};

pub fn quote(text: &str) -> String {
    defuse(text.trim_end()).split('\n').map(|line| format!("│ {line}")).collect::<Vec<_>>().join("\n")
}

/// `user` is only the person's address. No member's name has a space, so none can pass for this.
pub fn name(who: &Who) -> &str {
    if who.id == MemberId::PERSON { "the person" } else { &who.name }
}

pub fn audience(message: &Message) -> String {
    if message.to.is_empty() { "all".to_owned() } else { message.to.iter().map(name).collect::<Vec<_>>().join(", ") }
}

/// A message for `reader`, cut to about `max_bytes` with a pointer to the rest.
pub fn message(message: &Message, reader: Option<MemberId>, max_bytes: usize, phrasing: Phrasing) -> String {
    message_head(message, message.text.len(), reader, max_bytes, phrasing)
}

/// For a message whose text may already be cut, from `whole_bytes`.
pub fn message_head(
    message: &Message,
    whole_bytes: usize,
    reader: Option<MemberId>,
    max_bytes: usize,
    phrasing: Phrasing,
) -> String {
    let Message { id, from, kind, at, .. } = message;
    let sender = match from.id {
        _ if message.imported => format!("{from} (imported, binds nobody)"),
        MemberId::PERSON => name(from).to_owned(),
        MemberId::TELEPATHY => format!("{from} (automatic)"),
        own if Some(own) == reader => format!("{from} (you)"),
        _ => format!("{from} (peer agent)"),
    };
    // A long list of recipients must leave room for the text.
    let audience = truncate(&audience(message), 500).into_owned();
    let mut marks = vec![format!("{id} {sender} → {audience}"), at.to_string()];
    if *kind != Kind::Chat {
        marks.push(kind.to_string());
    }
    if let Some(parent) = message.reply_to {
        marks.push(format!("reply to {parent}"));
    }
    if let Some(delivery) = reader.and_then(|reader| message.delivery_to(reader)) {
        match (kind, message.request) {
            (Kind::Question, Some(request)) => marks.push(phrasing.step(&NextStep::Answer(request))),
            (Kind::Plan, Some(_)) => marks.push(phrasing.step(&NextStep::ReviewPlan)),
            (Kind::Review, Some(_)) => marks.push(phrasing.step(&NextStep::ReviewWork)),
            _ => {}
        }
        marks.extend(delivery.closes.map(|item| format!("closes your {item}")));
        if delivery.addressed && message.to.is_empty() {
            marks.push("mentions you".to_owned());
        }
        if message.wants_ack && delivery.state != DeliveryState::Acknowledged {
            marks.push(phrasing.step(&NextStep::Acknowledge(*id)));
        }
    }
    let mut lines = vec![marks.join(" · ")];
    let body = quote(&message.text);
    lines.push(clip_bytes(&body, max_bytes).to_owned());
    if body.len() > max_bytes || whole_bytes != message.text.len() {
        lines.push(format!("(cut from {whole_bytes} bytes; {})", phrasing.step(&NextStep::ShowMessage(*id))));
    }
    lines.extend(step_for(message, reader).map(|step| phrasing.step(step)));
    lines.join("\n")
}

/// Whoever only looks at another's mail has no step to take.
pub fn step_for(message: &Message, reader: Option<MemberId>) -> Option<&NextStep> {
    message.delivery_to(reader?).and(message.next.as_ref())
}

/// Only the CLI prints JSON, so a step in it is a command.
pub fn message_json(message: &Message, reader: Option<MemberId>) -> Value {
    let mut json = json!(message);
    if let Some(step) = step_for(message, reader) {
        json["next"] = Phrasing::Commands.step(step).into();
    }
    json
}

pub fn messages_json(messages: &[Message], reader: Option<MemberId>) -> Vec<Value> {
    messages.iter().map(|message| message_json(message, reader)).collect()
}

pub fn roster_json(members: &[Member]) -> Vec<Value> {
    let member_json = |member: &Member| {
        let mut json = json!(member);
        if let Some(gap) = &member.presence.unenforced {
            json["unenforced"] = json!({"cause": gap.cause, "fix": Phrasing::Commands.guidance(&gap.remedy())});
        }
        json
    };
    members.iter().map(member_json).collect()
}

pub fn remaining(count: usize) -> Guidance {
    if count == 0 { Guidance::default() } else { Guidance::new(format!("{count} more unread."), NextStep::Read) }
}

/// `None` if there is nothing to read.
pub fn unread_line(UnreadCount { messages, senders }: &UnreadCount) -> Option<String> {
    let names: Vec<&str> =
        senders.iter().map(|name| if reserved(name) == Some(Reserved::Person) { "the person" } else { name }).collect();
    let others = if *messages > UnreadCount::LOOKED_AT { ", …" } else { "" };
    (*messages > 0).then(|| format!("📬 {messages} unread message(s) from: {}{others}", names.join(", ")))
}

pub fn receipts(message: &Message) -> String {
    let states: Vec<String> =
        message.deliveries.iter().map(|each| format!("{} {}", name(&each.to), each.state)).collect();
    if states.is_empty() { String::new() } else { format!("Delivery: {}", states.join(", ")) }
}

pub fn state(state: MemberState<'_>, now: Time) -> String {
    let words = match state {
        MemberState::Failed(Some(kind)) => return format!("failed: {kind}"),
        MemberState::AwaitingAnswer(from) => return format!("waiting for {}", name(from)),
        MemberState::NoSign(since) => return format!("no sign for {}", now.age_of(since)),
        MemberState::Stopped(_) => "stopped",
        MemberState::Stopping => "stopping, its command still runs",
        MemberState::Starting => "starting",
        MemberState::Offline => "offline",
        MemberState::Failed(None) => "failed",
        MemberState::Interrupted => "idle, interrupted",
        MemberState::Prompting => "prompting",
        MemberState::Done => "done",
        MemberState::Blocked | MemberState::AwaitingTask => "blocked",
        MemberState::Idle => "idle",
        MemberState::WaitingForMail => "waiting",
        MemberState::Working => "working",
        MemberState::Online => "online",
    };
    words.to_owned()
}

pub fn member(member: &Member, now: Time) -> String {
    let Member { name, role, presence, .. } = member;
    let mut facts = vec![state(member.state(), now)];
    if !presence.online {
        facts.push(format!("last seen {} ago", now.age_of(presence.last_seen)));
    }
    facts.extend(presence.action.iter().map(|call| truncate(&call.label(), 60).into_owned()));
    if presence.cannot_be_woken.is_some() {
        facts.push("cannot be woken".to_owned());
    }
    if let Some(gap) = &presence.unenforced {
        facts.push(one_line(&format!("rules not enforced: {}", gap.cause)));
    }
    if let Some(pane) = &member.pane {
        facts.push(format!("in pane {}", pane.id));
    }
    if member.unread > 0 {
        facts.push(format!("{} unread", member.unread));
    }
    // The state may say "done" already.
    let done = member.status.done && member.state() != MemberState::Done;
    let status = one_line(&Status { done, ..member.status.clone() }.summary());
    if !status.is_empty() {
        facts.push(truncate(&status, 200).into_owned());
    }
    format!("- {name} ({role}): {}", facts.join(" · "))
}

pub fn roster(members: &[Member], now: Time) -> Vec<String> {
    let online = members.iter().filter(|member| member.presence.online).count();
    let heading = format!("Team: {}, {online} online", counted(members.len(), "member"));
    std::iter::once(heading).chain(members.iter().map(|each| member(each, now))).collect()
}

pub fn profile(member: &Member) -> Vec<String> {
    let mut facts = member.profile.facts();
    if !member.preferred_skills.is_empty() {
        facts.push(("Preferred skills", member.preferred_skills.join(", ")));
    }
    facts.iter().map(|(label, text)| one_line(&format!("{label}: {text}"))).collect()
}

pub fn leader(leader: &Who, reader: MemberId) -> Guidance {
    match leader.id {
        MemberId::PERSON => "There is no lead agent: the person leads. Mail to them is addressed to `user`.".into(),
        id if id == reader => "You are the lead agent.".into(),
        _ => Guidance::new(format!("{leader} is the lead agent. Questions go there first."), NextStep::Ask),
    }
}

pub fn claim(claim: &Claim) -> String {
    let context: String =
        [&claim.checkout.branch, &claim.issue].into_iter().flatten().map(|text| format!(" · {text}")).collect();
    one_line(&format!("- {}: {}{context}", claim.member, claim.path))
}

pub const PLANS_OFF: &str = "Plans are off: go ahead without a plan.";

pub fn plan(plan: &Plan) -> String {
    format!("{} r{} by {} [{}]: {}", plan.id, plan.revision, plan.author, plan.state, one_line(&plan.title))
}

pub fn decision(decision: &Decision) -> String {
    let Decision { what, value, by, .. } = decision;
    let why = decision.why.as_ref().map(|why| format!(", because {why}")).unwrap_or_default();
    let replaced = decision.replaced.as_ref().map(|old| format!(", was {old}")).unwrap_or_default();
    let by = name(by);
    one_line(&format!("- by {by}: {what} = {value}{why}{replaced}"))
}

pub fn item(item: &Item) -> String {
    let Item { id, kind, state, version, author, content, .. } = item;
    let facts = content.facts().into_iter().map(|(label, text)| format!("{label} {text}"));
    let marks = [
        item.stale.then(|| "stale".to_owned()),
        item.condition_in_words().map(|words| format!("condition {words}")),
        item.closed_reason.clone(),
    ];
    let facts: String = facts.chain(marks.into_iter().flatten()).map(|fact| format!(" · {fact}")).collect();
    let mut lines =
        vec![one_line(&format!("{id} v{version} {kind} by {} [{state}]{facts}", name(author))), quote(&content.text)];
    if let Some(words) = &content.quote {
        lines.push(format!("The person's words, {}:", if item.is_the_persons() { "confirmed" } else { "unverified" }));
        lines.push(quote(words));
    }
    lines.join("\n")
}

/// Lines under a heading, or nothing when there are none.
pub fn section(heading: &str, lines: impl IntoIterator<Item = String>) -> String {
    let lines: Vec<String> = lines.into_iter().collect();
    if lines.is_empty() { String::new() } else { format!("{heading}:\n{}", lines.join("\n")) }
}

pub fn restriction(restriction: &Restriction) -> Guidance {
    let reason = restriction.reason.as_ref().map(|reason| format!(" ({})", truncate(&one_line(reason), 300)));
    let reason = reason.unwrap_or_default();
    let team_state = |what_to_do| format!("Team state: {}{reason}. {what_to_do}", restriction.headline());
    let confirm = |what_to_do| Guidance::new(team_state(what_to_do), NextStep::ConfirmShutdown);
    match restriction.kind {
        RestrictionKind::Emergency => confirm("Stop at once and change nothing. Confirm, then end your turn."),
        RestrictionKind::Suspended => {
            format!("The person has stopped you{reason}. Change nothing, and end your turn.").into()
        }
        RestrictionKind::ShutDown => confirm("Stop working. Send any last report, confirm, and do not wait again."),
        RestrictionKind::Ended => team_state("Control returns to the person. Leave your wait loop.").into(),
    }
}

/// A note for when something waits for the person and no console is open.
pub fn no_console(mailbox: &Mailbox) -> Option<&'static str> {
    if mailbox.is_console_open() {
        return None;
    }
    Some("No console is open, so the person has not seen this. Ask them to run telepathy-tui.")
}
