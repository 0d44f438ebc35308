//! The team's record as Markdown. Everyone's text is fenced or escaped, so none can pass for a heading.

use crate::agent::wording::name;
use crate::mailbox::Mailbox;
use crate::team::error::Result;
use crate::team::mail::message::Message;
use crate::team::members::member::Who;
use crate::team::memory::item::Item;
use crate::team::requests::plan::Plan;
use crate::team::requests::{Answer, Request, Verdict};
use crate::team::work::board::Decision;
use crate::text::{escape_markdown, fenced};

/// Everything that comes before the messages.
pub fn opening(mailbox: &Mailbox) -> Result<String> {
    let board = mailbox.board()?;
    let project =
        board.project.map(|project| format!(" Project: {}.", escape_markdown(&project.summary()))).unwrap_or_default();
    let plans = mailbox.plans(i32::MAX as usize)?;
    let mut plans: Vec<&Plan> = plans.iter().collect();
    plans.sort_by_key(|plan| plan.id);
    let requests = mailbox.reported_requests()?;
    let decisions = mailbox
        .all_decision_items()?
        .iter()
        .map(persons_decision)
        .chain(board.decisions.iter().map(decision))
        .collect();
    Ok([
        format!("# Team report\n\nAs of {}.{project}\n", mailbox.now()),
        section("Plans", plans.into_iter().map(plan).collect()),
        section("Questions and answers", requests.iter().map(request).collect()),
        section("Decisions", decisions),
        "## Messages\n".to_owned(),
    ]
    .join("\n"))
}

pub fn message(message: &Message) -> String {
    let Message { id, from, kind, at, text, .. } = message;
    let imported = if message.imported { ", imported" } else { "" };
    let heading = escape_markdown(&format!("{from} → {}", message.audience()));
    format!("**{heading}** ({id}, {kind}, {at}{imported})\n\n{}", fenced("", text))
}

fn section(heading: &str, entries: Vec<String>) -> String {
    format!("## {heading}\n\n{}", if entries.is_empty() { "None.\n".to_owned() } else { entries.join("\n") })
}

fn plan(plan: &Plan) -> String {
    let Plan { id, revision, state, submitted_at, .. } = plan;
    format!(
        "### {id} r{revision}: {}\n\nBy {}, {submitted_at}. State: {state}{}.\n\n{}{}",
        escape_markdown(&plan.title),
        escape_markdown(&plan.author.name),
        answered_by(plan.answered_by.as_ref()),
        fenced("markdown", &plan.text),
        labelled("Feedback", plan.feedback.as_deref()),
    )
}

fn request(request: &Request) -> String {
    let Request { id, asked_at, .. } = request;
    let kind = request.kind();
    format!(
        "### {id} {kind}: {}\n\nFrom {}, {asked_at}. Outcome: {}{}.\n\n{}{}",
        escape_markdown(&request.title),
        escape_markdown(&request.author.name),
        request.verdict().map_or(request.state.word(), Verdict::word),
        answered_by(request.answered_by()),
        fenced("", &request.text),
        labelled("Answer", request.answer.as_ref().and_then(Answer::words).as_deref()),
    )
}

fn persons_decision(item: &Item) -> String {
    let standing = if item.is_the_persons() { "the person's" } else { "not confirmed by the person, or closed" };
    let (text, words) = (fenced("", &item.content.text), labelled("The person's words", item.content.quote.as_deref()));
    format!(
        "### {} ({standing})\n\nRecorded by {}. State: {}.\n\n{text}{words}",
        item.id,
        escape_markdown(&item.author.name),
        item.state
    )
}

fn decision(Decision { what, value, why, by, at, .. }: &Decision) -> String {
    let why = why.as_ref().map(|why| format!(" Why: {}", escape_markdown(why))).unwrap_or_default();
    format!(
        "### {} = {}\n\nBy {}, {at}.{why}\n",
        escape_markdown(what),
        escape_markdown(value),
        escape_markdown(name(by))
    )
}

fn answered_by(who: Option<&Who>) -> String {
    who.map(|who| format!(", answered by {}", escape_markdown(name(who)))).unwrap_or_default()
}

fn labelled(label: &str, text: Option<&str>) -> String {
    text.map(|text| format!("\n{label}:\n\n{}", fenced("", text))).unwrap_or_default()
}
