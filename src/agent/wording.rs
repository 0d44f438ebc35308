//! How things read to an agent.
//!
//! Only our own lines start at the margin. Anyone's text is either quoted behind a bar or kept
//! to one line, so none of it can pass for another sender's.

use crate::team::board::Decision;
use crate::team::claim::Claim;
use crate::team::id::MemberId;
use crate::team::member::{Member, Who};
use crate::team::memory::Item;
use crate::team::message::{Kind, Message, Progress};
use crate::team::plan::Plan;
use crate::team::shutdown::{Shutdown, TeamState};
use crate::team::time::Time;
use crate::text::{clip_bytes, counted, defuse, one_line, truncate};

pub fn quote(text: &str) -> String {
    defuse(text.trim_end()).split('\n').map(|line| format!("│ {line}")).collect::<Vec<_>>().join("\n")
}

/// A message for `reader`, cut to about `max_bytes` with a pointer to the rest.
pub fn message(message: &Message, reader: Option<MemberId>, max_bytes: usize) -> String {
    let Message { id, from, kind, at, .. } = message;
    let origin = match from.id {
        _ if message.imported => "imported, binds nobody",
        MemberId::PERSON => "the person",
        MemberId::TELEPATHY => "automatic",
        _ => "peer agent",
    };
    let mut header = format!("{id} {from} ({origin}) → {} · {at}", message.audience());
    let delivery = reader.and_then(|reader| message.delivery_to(reader));
    let marks = [
        (*kind != Kind::Chat).then(|| kind.to_string()),
        message.reply_to.map(|parent| format!("reply to {parent}")),
        message.request.filter(|_| delivery.is_some()).and_then(|request| match kind {
            Kind::Question => Some(format!("`telepathy answer {request} TEXT`")),
            Kind::Plan => Some("`telepathy plan show ID`, then approve or request-changes".to_owned()),
            _ => None,
        }),
        delivery.filter(|delivery| delivery.addressed && message.to.is_empty()).map(|_| "mentions you".to_owned()),
        delivery
            .filter(|delivery| message.wants_ack && delivery.state != Progress::Acknowledged)
            .map(|_| format!("reply with --reply-to {0}, or `telepathy ack {0}`", id.0)),
    ];
    header.extend(marks.into_iter().flatten().map(|mark| format!(" · {mark}")));
    let body = quote(&message.text);
    if body.len() <= max_bytes {
        return format!("{header}\n{body}");
    }
    let head = clip_bytes(&body, max_bytes);
    format!("{header}\n{head}\n(cut; `telepathy show {}` has all {} bytes)", id.0, message.text.len())
}

pub fn messages(messages: &[Message], reader: Option<MemberId>, max_bytes: usize) -> Vec<String> {
    messages.iter().map(|each| message(each, reader, max_bytes)).collect()
}

pub fn remaining(count: usize) -> String {
    if count == 0 { String::new() } else { format!("{count} more unread. `telepathy read` gets them.") }
}

pub fn unread_line(senders: &[(String, usize)]) -> String {
    let names: Vec<&str> = senders.iter().map(|(name, _)| name.as_str()).collect();
    format!("📬 {} unread message(s) from: {}", senders.iter().map(|(_, count)| count).sum::<usize>(), names.join(", "))
}

pub fn receipts(message: &Message) -> String {
    let states: Vec<String> = message.deliveries.iter().map(|each| format!("{} {}", each.to, each.state)).collect();
    if states.is_empty() { String::new() } else { format!("Delivery: {}", states.join(", ")) }
}

pub fn member(member: &Member, now: Time) -> String {
    let Member { name, role, presence, .. } = member;
    let facts = [
        Some(presence.state.to_string()),
        (!presence.online).then(|| format!("last seen {} ago", now.age_of(presence.last_seen))),
        presence.cannot_be_woken.map(|_| "cannot be woken".to_owned()),
        member.pane.as_ref().map(|pane| format!("in pane {}", pane.id)),
        member.stopped.then(|| "stopped".to_owned()),
        (member.unread > 0).then(|| format!("{} unread", member.unread)),
        Some(truncate(&one_line(&member.status.summary()), 200).into_owned()).filter(|status| !status.is_empty()),
    ];
    format!("- {name} ({role}): {}", facts.into_iter().flatten().collect::<Vec<_>>().join(" · "))
}

pub fn roster(members: &[Member], now: Time) -> Vec<String> {
    let online = members.iter().filter(|member| member.presence.online).count();
    let heading = format!("Team: {}, {online} online", counted(members.len(), "member"));
    std::iter::once(heading).chain(members.iter().map(|each| member(each, now))).collect()
}

pub fn profile(member: &Member) -> Vec<String> {
    let skills =
        Some(("Preferred skills", member.preferred_skills.join(", "))).filter(|(_, skills)| !skills.is_empty());
    member
        .profile
        .facts()
        .into_iter()
        .chain(skills)
        .map(|(label, text)| one_line(&format!("{label}: {text}")))
        .collect()
}

pub fn leader(leader: &Who, reader: MemberId) -> String {
    match leader.id {
        MemberId::PERSON => "There is no lead agent: the person (user) leads.".to_owned(),
        id if id == reader => "You are the lead agent.".to_owned(),
        _ => format!("{leader} is the lead agent. Questions go there first: `telepathy ask`."),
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
    let by = if by.id == MemberId::PERSON { "the person" } else { &by.name };
    one_line(&format!("- by {by}: {what} = {value}{why}{replaced}"))
}

pub fn item(item: &Item) -> String {
    let Item { id, kind, state, version, author, content, .. } = item;
    let facts = content.facts().into_iter().map(|(label, text)| format!("{label} {text}"));
    let marks = [
        item.stale.then(|| "stale".to_owned()),
        item.condition.map(|condition_state| format!("condition {condition_state}")),
        item.closed_reason.clone(),
    ];
    let facts: String = facts.chain(marks.into_iter().flatten()).map(|fact| format!(" · {fact}")).collect();
    let mut lines =
        vec![one_line(&format!("{id} v{version} {kind} by {author} [{state}]{facts}")), quote(&content.text)];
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

pub fn stop_order(order: &Shutdown) -> String {
    let reason = order.reason.as_ref().map(|reason| format!(" ({})", truncate(&one_line(reason), 300)));
    let step = match order.state {
        TeamState::Emergency => {
            "Stop at once and change nothing. Run `telepathy shutdown confirm`, then end your turn."
        }
        _ if order.end => "Control returns to the user. Leave your wait loop.",
        _ => "Stop working. Send any last report, run `telepathy shutdown confirm`, and do not wait again.",
    };
    format!("Team state: {}{}. {step}", order.headline(), reason.unwrap_or_default())
}

pub const NO_CONSOLE: &str = "No console is open, so the person has not seen this. Ask them to run telepathy-tui.";
