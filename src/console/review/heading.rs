//! What stands above a request's text: who waits, what to check, and what was said before.

use super::{answers, scope};
use crate::console::keymap::Action;
use crate::console::theme::Role;
use crate::console::views::Canvas;
use crate::console::widgets::{Row, hang};
use crate::console::workers::Detail;
use crate::team::id::MemberId;
use crate::team::plan::{Checklist, PlanState};
use crate::team::request::{Answer, Comment, Request, Verdict};
use crate::text::counted;

pub fn rows(canvas: &Canvas<'_>, detail: &Detail, width: usize) -> Vec<Row> {
    let request = &detail.request;
    let mut rows = Vec::new();
    if request.title != crate::text::headline(&request.text) {
        rows.extend(canvas.wrapped(Role::Strong, &request.title, width));
    }
    rows.extend(hang(&[], &[], &standing(canvas, detail), width));
    rows.extend(scope::rows(canvas, detail, width));
    rows.extend(detail.checklist.iter().flat_map(|checklist| checks(canvas, checklist, width)));
    if let Some(conflict) = &detail.conflict {
        rows.extend(canvas.wrapped(Role::Blocker, &format!("▲ Conflict: {}", conflict.message), width));
    }
    rows.extend(identical(canvas, detail, width));
    // Sent comments show beside their lines, so they are not repeated here.
    let sent: Vec<Comment> = detail.comments.iter().filter(|comment| comment.sent).cloned().collect();
    let mut quote = |label: String, words: &str| {
        let bar = [canvas.span(Role::Warning, "▎ ")];
        let text = crate::text::clip_bytes(Comment::strip(words, &sent), 2000);
        if !text.is_empty() {
            rows.extend(hang(&bar, &bar, &[canvas.span(Role::Dim, label), canvas.span(Role::Text, text)], width));
        }
    };
    let previous = if detail.previous == detail.base { &None } else { &detail.previous };
    for earlier in detail.base.iter().chain(previous) {
        quote(format!("Feedback on r{}: ", earlier.number), earlier.feedback.as_deref().unwrap_or_default());
    }
    if let Some(round) = detail.review.as_ref().and_then(|detail| detail.review.previous.as_ref()) {
        quote(format!("Feedback on round {}: ", round.number), round.feedback.as_deref().unwrap_or_default());
    }
    if let Some(answer) = request.answer.as_ref().and_then(Answer::words)
        && detail.replies.is_empty()
    {
        quote("Answer: ".to_owned(), &answer);
    }
    rows
}

fn identical(canvas: &Canvas<'_>, detail: &Detail, width: usize) -> Vec<Row> {
    let listed = |requests: &[&Request]| {
        let names: Vec<_> = requests.iter().map(|request| canvas.theme.name(&request.author).content).collect();
        format!("{} ({})", counted(requests.len(), "identical prompt"), names.join(", "))
    };
    let together = answers::together(canvas.state, detail);
    if !together.is_empty() {
        return canvas.wrapped(Role::Warning, &format!("Your answer also goes to {}", listed(&together)), width);
    }
    if detail.identical.is_empty() {
        return Vec::new();
    }
    let waiting = listed(&Vec::from_iter(&detail.identical));
    let key = canvas.state.preferences.keymap.key(Action::Together);
    canvas.wrapped(Role::Dim, &format!("Also waiting: {waiting}. {key} answers them together"), width)
}

fn checks(canvas: &Canvas<'_>, checklist: &Checklist, width: usize) -> Vec<Row> {
    let listed = |mentioned: bool| {
        let topics = checklist.topics.iter().filter(|(_, named)| *named == mentioned);
        let topics: Vec<&str> = topics.map(|(topic, _)| *topic).collect();
        match topics.split_last() {
            Some((last, others @ [_, ..])) => {
                format!("{} {} {last}", others.join(", "), if mentioned { "and" } else { "or" })
            }
            _ => topics.concat(),
        }
    };
    let parts = [(Role::Dim, "It mentions", listed(true)), (Role::Warning, "It does not mention", listed(false))];
    let given = parts.iter().filter(|(.., topics)| !topics.is_empty());
    let topics: Row = given.map(|(role, label, topics)| canvas.span(*role, format!("{label} {topics}. "))).collect();
    let overlaps = checklist.overlaps.iter().take(5).flat_map(|claim| {
        canvas.wrapped(Role::Blocker, &format!("▲ Overlaps {}, claimed by {}", claim.path, claim.member), width)
    });
    hang(&[], &[], &topics, width).into_iter().chain(overlaps).collect()
}

/// Who is held up and for how long, or how the request ended.
fn standing(canvas: &Canvas<'_>, Detail { request, plan_state, review, .. }: &Detail) -> Row {
    if request.is_open() {
        let author = canvas.state.snapshot.member(request.author.id);
        let presence = author
            .filter(|author| !author.presence.online && author.held_up_by().is_none())
            .map(|author| format!(" ({})", author.presence.label(canvas.state.now)));
        let whom = canvas.theme.name(&request.addressee).content;
        let waited = format!(
            "{} has waited {} for {whom}{}",
            request.author,
            canvas.age(request.asked_at),
            presence.unwrap_or_default()
        );
        return vec![canvas.span(Role::Request, waited)];
    }
    let own_state = plan_state.map(PlanState::word).or(review.as_ref().map(|detail| detail.review.state.word()));
    let word = own_state.or(request.verdict().map(Verdict::word)).unwrap_or(request.state.word());
    let by = request
        .answered_by()
        .map(|by| format!(" · answered by {}", if by.id == MemberId::PERSON { "you" } else { &by.name }));
    let when = canvas.local(request.closed_at.unwrap_or(request.asked_at)).strftime(" · %-d %b %H:%M").to_string();
    let is_approved =
        plan_state.map_or(request.verdict() == Some(Verdict::Approved), |state| state == PlanState::Approved);
    let role = if is_approved { Role::Success } else { Role::Strong };
    vec![canvas.span(role, word.replace('_', " ")), canvas.span(Role::Dim, by.unwrap_or_default() + &when)]
}
