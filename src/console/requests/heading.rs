//! What stands above a request's text: who waits, what to check, and what was said before.

use super::{answers, review, scope};
use crate::console::keymap::Action;
use crate::console::labels;
use crate::console::theme::Role;
use crate::console::views::Canvas;
use crate::console::widgets::{Row, wrap_indented, wrap_row};
use crate::console::workers::RequestDetail;
use crate::team::id::MemberId;
use crate::team::members::member::Member;
use crate::team::members::state::MemberState;
use crate::team::requests::plan::{PlanState, PlanTopics};
use crate::team::requests::{Answer, Comment, Request, Subject, Verdict};
use crate::team::work::landing::LandingState;
use crate::team::work::review::Review;
use crate::text::counted;

pub fn rows(canvas: &Canvas<'_>, detail: &RequestDetail, width: usize) -> Vec<Row> {
    let request = &detail.request;
    let mut rows = Vec::new();
    if !text_has_title(request) {
        rows.extend(canvas.wrapped(Role::Strong, &request.title, width));
    }
    rows.extend(wrap_row(&status_row(canvas, detail), width));
    rows.extend(review::shown(canvas.state).into_iter().flat_map(|shown| review::check::rows(canvas, shown, width)));
    rows.extend(scope::rows(canvas, detail, width));
    rows.extend(detail.checklist.iter().flat_map(|checklist| checklist_rows(canvas, checklist, width)));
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
            rows.extend(wrap_indented(
                &bar,
                &bar,
                &[canvas.span(Role::Dim, label), canvas.span(Role::Text, text)],
                width,
            ));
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

/// A permission prompt's title is its tool and its command, and its text has both whole.
pub fn text_has_title(request: &Request) -> bool {
    request.subject == Subject::Permission || request.title == crate::text::headline(&request.text)
}

fn identical(canvas: &Canvas<'_>, detail: &RequestDetail, width: usize) -> Vec<Row> {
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
    let key = canvas.state.key(Action::AnswerTogether);
    canvas.wrapped(Role::Dim, &format!("Also waiting: {waiting}. {key} answers them together"), width)
}

fn checklist_rows(canvas: &Canvas<'_>, checklist: &PlanTopics, width: usize) -> Vec<Row> {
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
    wrap_row(&topics, width)
}

/// Who waits and for how long, or how the request ended.
fn status_row(canvas: &Canvas<'_>, RequestDetail { request, plan_state, review, .. }: &RequestDetail) -> Row {
    if request.awaits_check() {
        let age = canvas.age(request.asked_at);
        return vec![
            canvas.span(Role::Dim, format!("Handed in {age} ago. It needs you only once its check has ended")),
        ];
    }
    if request.is_open() {
        let author = canvas.state.snapshot.member(request.author.id);
        let presence = author
            .map(Member::state)
            .filter(|state| matches!(state, MemberState::Offline | MemberState::Starting | MemberState::NoSign(_)))
            .map(|state| format!(" ({})", labels::member_state_in_full(state, canvas.state.now)));
        let whom = canvas.theme.name(&request.addressee).content;
        let waited = format!(
            "{} has waited {} for {whom}{}",
            request.author,
            canvas.age(request.asked_at),
            presence.unwrap_or_default()
        );
        return vec![canvas.span(Role::Request, waited)];
    }
    let own_state =
        plan_state.map(PlanState::word).or(review.as_ref().and_then(|detail| state_of_work(request, &detail.review)));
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

/// For a review, its state. For an answered offer to land, how far the landing has got.
fn state_of_work(request: &Request, review: &Review) -> Option<&'static str> {
    if request.id == review.request {
        return Some(review.state.word());
    }
    Some(match (request.verdict()?, review.landing.as_ref().map(|landing| landing.state)) {
        (Verdict::Replied, _) => "sent back",
        (Verdict::Rejected, _) | (Verdict::Approved, None | Some(LandingState::Waiting)) => "not landed",
        (Verdict::Approved, Some(LandingState::PullRequest)) => "in a pull request",
        (Verdict::Approved, Some(LandingState::Queued)) => "queued to land",
        (Verdict::Approved, Some(state @ (LandingState::Landing | LandingState::Landed))) => state.word(),
    })
}
