//! How things read to an agent.
//!
//! Only our own lines start at the margin. Anyone's text is either quoted behind a bar or kept
//! to one line, so none of it can pass for another sender's.

use super::next_step::Phrasing;
use crate::mailbox::Mailbox;
use crate::team::board::Decision;
use crate::team::claim::Claim;
use crate::team::id::MemberId;
use crate::team::member::{Member, Status, Who};
use crate::team::memory::Item;
use crate::team::message::{Kind, Message, Progress};
use crate::team::name::{Reserved, reserved};
use crate::team::next_step::{Guidance, NextStep};
use crate::team::plan::Plan;
use crate::team::shutdown::{Shutdown, TeamState};
use crate::team::time::Time;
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
        if message.wants_ack && delivery.state != Progress::Acknowledged {
            marks.push(phrasing.step(&NextStep::Acknowledge(*id)));
        }
    }
    let header = marks.join(" · ");
    let body = quote(&message.text);
    if body.len() <= max_bytes && whole_bytes == message.text.len() {
        return format!("{header}\n{body}");
    }
    let head = clip_bytes(&body, max_bytes);
    format!("{header}\n{head}\n(cut from {whole_bytes} bytes; {})", phrasing.step(&NextStep::ShowMessage(*id)))
}

pub fn remaining(count: usize) -> Guidance {
    if count == 0 { Guidance::default() } else { Guidance::new(format!("{count} more unread."), NextStep::Read) }
}

pub fn unread_line(senders: &[(String, usize)]) -> String {
    let names: Vec<&str> = senders
        .iter()
        .map(|(name, _)| if reserved(name) == Some(Reserved::Person) { "the person" } else { name })
        .collect();
    format!("📬 {} unread message(s) from: {}", senders.iter().map(|(_, count)| count).sum::<usize>(), names.join(", "))
}

pub fn receipts(message: &Message) -> String {
    let states: Vec<String> =
        message.deliveries.iter().map(|each| format!("{} {}", name(&each.to), each.state)).collect();
    if states.is_empty() { String::new() } else { format!("Delivery: {}", states.join(", ")) }
}

pub fn member(member: &Member, now: Time) -> String {
    let Member { name, role, presence, .. } = member;
    let mut facts = vec![member.state_label(now)];
    if !presence.online {
        facts.push(format!("last seen {} ago", now.age_of(presence.last_seen)));
    }
    facts.extend(presence.action.iter().map(|call| truncate(&call.label(), 60).into_owned()));
    if presence.cannot_be_woken.is_some() {
        facts.push("cannot be woken".to_owned());
    }
    if let Some(lapse) = &presence.unenforced {
        facts.push(one_line(&format!("rules not enforced: {}", lapse.cause)));
    }
    if let Some(pane) = &member.pane {
        facts.push(format!("in pane {}", pane.id));
    }
    if member.is_told_to_stop() {
        facts.push("stopped".to_owned());
    }
    if member.unread > 0 {
        facts.push(format!("{} unread", member.unread));
    }
    // The state says whether it is done.
    let status = one_line(&Status { done: false, ..member.status.clone() }.summary());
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
        [&claim.place.branch, &claim.issue].into_iter().flatten().map(|text| format!(" · {text}")).collect();
    one_line(&format!("- {}: {}{context}", claim.member, claim.path))
}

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

pub fn stop_order(order: &Shutdown) -> Guidance {
    let reason = order.reason.as_ref().map(|reason| format!(" ({})", truncate(&one_line(reason), 300)));
    if order.for_one {
        return format!("The person has stopped you{}. Change nothing, and end your turn.", reason.unwrap_or_default())
            .into();
    }
    let (what_to_do, next) = match order.state {
        TeamState::Emergency => {
            ("Stop at once and change nothing. Confirm, then end your turn.", Some(NextStep::ConfirmShutdown))
        }
        _ if order.end => ("Control returns to the person. Leave your wait loop.", None),
        _ => ("Stop working. Send any last report, confirm, and do not wait again.", Some(NextStep::ConfirmShutdown)),
    };
    Guidance { text: format!("Team state: {}{}. {what_to_do}", order.headline(), reason.unwrap_or_default()), next }
}

/// A note for when something waits for the person and no console is open.
pub fn no_console(mailbox: &Mailbox) -> Option<&'static str> {
    if mailbox.is_console_open() {
        return None;
    }
    Some("No console is open, so the person has not seen this. Ask them to run telepathy-tui.")
}
