//! The keys that the footer offers for the request on screen.

use super::document::diff_base;
use super::page::Content;
use super::{Part, comments, form, on_screen, review};
use crate::console::keymap::Action;
use crate::console::labels::RequestLabels;
use crate::console::state::State;
use crate::console::views::{Canvas, Hint};
use crate::console::widgets::{Row, wrap_row};
use crate::team::requests::plan::PlanState;
use crate::team::requests::{RequestKind, Verdict};

const NEXT_FILE: Hint = (Action::NextFile, "next file");

pub fn hints(state: &State) -> Vec<Hint> {
    let mut hints = of_request(state);
    // They follow the two main answers, so that a narrow footer has them.
    let place = hints.len().min(2);
    if state.queue.reading.search.is_some() {
        hints.insert(place, (Action::NextMatch, "next match"));
    } else if matches!(state.queue.under_cursor(), Some(Content::Gap(_))) {
        hints.insert(place, (Action::Open, "unfold"));
    }
    hints
}

/// The keys that answer the request.
pub fn answer_rows(canvas: &Canvas<'_>, width: usize) -> Vec<Row> {
    let answers = of_request(canvas.state).into_iter().filter(|(action, _)| {
        matches!(action, Action::Approve | Action::GoToPane | Action::RequestChanges | Action::Reject)
    });
    wrap_row(&Row::from_iter(answers.flat_map(|(action, label)| canvas.hint(action, label))), width)
}

fn of_request(state: &State) -> Vec<Hint> {
    let Some(detail) = on_screen(state) else { return vec![(Action::Back, "back")] };
    let request = &detail.request;
    let labels = RequestLabels::of(request);
    let reading = &state.queue.reading;
    let mut hints = Vec::new();
    if form::open(state).is_some() {
        return form::hints(state);
    }
    if matches!(reading.part, Part::Earlier(_)) {
        return vec![(Action::ToggleDiff, "latest revision"), (Action::Back, "back")];
    }
    if reading.range_start.is_some() {
        return vec![(Action::Comment, "comment on these lines"), (Action::Back, "cancel")];
    }
    if request.is_open() && request.kind() == RequestKind::Terminal {
        return vec![(Action::GoToPane, labels.approve), (Action::Reject, labels.reject)];
    }
    if request.is_overrulable() {
        if request.can_approve() {
            hints.push((Action::Approve, "overrule: approve"));
        }
        hints.extend([(Action::RequestChanges, "overrule: changes"), (Action::Reject, "overrule: reject")]);
    } else if request.is_open() {
        let review = review::shown(state);
        let also_lands = request.kind() == RequestKind::Review && review.is_some_and(review::lands_on_acceptance);
        let landing =
            if review.is_some_and(review::goes_to_pull_request) { "accept and push" } else { "accept and land" };
        hints.push((Action::Approve, if also_lands { landing } else { labels.approve }));
        // Under a diff, the keys for reading it matter more.
        if !request.choices.is_empty() && review.is_none() {
            hints.push((Action::Right, "next option"));
        }
        let reply =
            if comments::unsent(state, request.id, Verdict::Replied) > 0 { "send comments" } else { labels.reply };
        if request.kind() != RequestKind::Check {
            hints.push((Action::RequestChanges, reply));
        }
        if let Some(shown) = review {
            hints.push(NEXT_FILE);
            let comment = (Action::Comment, "comment");
            let reject = (Action::Reject, labels.reject);
            let rest = if request.choices.is_empty() {
                [vec![comment], review::hints(shown), vec![reject]]
            } else {
                [vec![reject, (Action::Right, "next option")], review::hints(shown), vec![comment]]
            };
            return [hints, rest.concat()].concat();
        }
        hints.push((Action::Reject, labels.reject));
    } else {
        let was_just_approved = state.queue.last_approval.is_some_and(|(_, approved)| approved == request.revision());
        if was_just_approved && detail.plan_state == Some(PlanState::Approved) {
            hints.push((Action::TakeBack, "take back"));
        }
        hints.extend(of_review(state));
        hints.push((Action::Back, "back"));
        return hints;
    }
    hints.extend(of_review(state));
    if !detail.identical.is_empty() {
        hints.push((Action::AnswerTogether, "together"));
    }
    if detail.base.is_some() {
        hints.push((Action::ToggleDiff, if diff_base(state, detail).is_some() { "whole plan" } else { "changes" }));
    }
    if comments::can_comment(request) {
        hints.push((Action::Comment, "comment"));
    }
    hints.push((Action::ToggleSource, if reading.shows_source { "formatted" } else { "source" }));
    if request.kind() == RequestKind::Plan {
        hints.push((Action::ApproveWithNote, "approve with a note"));
    }
    hints
}

fn of_review(state: &State) -> Vec<Hint> {
    review::shown(state).map_or_else(Vec::new, |shown| [vec![NEXT_FILE], review::hints(shown)].concat())
}
