//! What a review says about its landing: whether it can land or has, and the commit message that it lands with.

use super::summary::NAMED;
use super::{ShownReview, shown};
use crate::console::keymap::Action;
use crate::console::state::{PromptKind, State};
use crate::console::theme::Role;
use crate::console::update::prompt;
use crate::console::views::Canvas;
use crate::console::views::checks::pull_request_role;
use crate::console::widgets::{Row, wrap_indented};
use crate::team::work::landing::{Landing, LandingState};
use crate::team::work::review::{Merge, Review};
use crate::text::first_few;

pub fn status(shown: ShownReview<'_>) -> (Role, String) {
    let base = shown.base();
    let Some(Landing { state, commit, .. }) = &shown.detail.review.landing else { return mergeability(shown) };
    match (state, commit) {
        (LandingState::Waiting | LandingState::Queued, _) => mergeability(shown),
        (LandingState::Landing, _) => (Role::Dim, format!("- Landing in {base} now")),
        (LandingState::PullRequest, _) => (Role::Dim, format!("- Lands in {base} when its pull request is merged")),
        (LandingState::Landed, Some(commit)) => (Role::Success, format!("✓ Landed in {base} as {commit:.7}")),
        (LandingState::Landed, None) if shown.detail.review.pull_request.is_some() => {
            (Role::Success, format!("✓ Merged into {base} on GitHub"))
        }
        (LandingState::Landed, None) => (Role::Dim, format!("- Merged into {base} by hand")),
    }
}

/// Its pull request, or else that accepting it opens one.
pub fn pull_request(shown: ShownReview<'_>) -> Option<(Role, String)> {
    let Some(pull_request) = &shown.detail.review.pull_request else {
        let opens_one = shown.state.snapshot.settings.opens_pull_requests() && can_edit_message(shown);
        return opens_one
            .then(|| (Role::Warning, "! It is pushed to a pull request, with this summary and its plan".to_owned()));
    };
    let key = shown.state.key(Action::Copy);
    Some((
        pull_request_role(pull_request),
        format!("- Pull request {} · {key} copies its address", pull_request.summary()),
    ))
}

/// What would come of landing it now.
fn mergeability(shown: ShownReview<'_>) -> (Role, String) {
    if shown.detail.review.changes.base_branch.is_none() {
        return (Role::Warning, "? It began on no branch, so where it should be merged is unknown".to_owned());
    }
    let base = shown.base();
    let unknown = |reason: &str| (Role::Warning, format!("? Whether it merges is unknown: {reason}"));
    match shown.status().map(|status| status.as_ref().map(|status| &status.merge)) {
        None => (Role::Dim, "- Checking whether it merges…".to_owned()),
        Some(Ok(Merge::NotNeeded)) => (Role::Dim, format!("- Made on {base}, so there is nothing to merge")),
        Some(Ok(Merge::Clean)) => (Role::Success, format!("✓ Merges cleanly into {base}")),
        Some(Ok(Merge::Conflicts(paths))) => {
            (Role::Blocker, format!("✗ Conflicts with {base} in {}", first_few(paths, NAMED)))
        }
        Some(Ok(Merge::InBase)) => (Role::Warning, format!("! {base} has this change already")),
        Some(Ok(Merge::After(title))) => (Role::Warning, format!("! Built on {title}, and lands only after it")),
        Some(Ok(Merge::Obstructed(obstacle))) => (Role::Blocker, format!("✗ Cannot land now: {obstacle}")),
        Some(Ok(Merge::Unknown(reason))) => unknown(reason),
        Some(Err(error)) => unknown(&error.message),
    }
}

/// All of it, since all of it enters the history.
pub fn message_rows(canvas: &Canvas<'_>, shown: ShownReview<'_>, width: usize) -> Vec<Row> {
    if !can_edit_message(shown) {
        return Vec::new();
    }
    let mut lines = shown.detail.review.changes.message.lines();
    let way = if goes_to_pull_request(shown) { "Goes to a pull request for" } else { "Lands in" };
    let label = canvas.span(Role::Dim, format!("{way} {} as: ", shown.base()));
    let subject = canvas.span(Role::Strong, lines.next().unwrap_or_default());
    let indent = [canvas.span(Role::Text, "  ")];
    let mut rows = vec![Vec::new()];
    rows.extend(wrap_indented(&[], &indent, &[label, subject], width));
    for line in lines.skip_while(|line| line.is_empty()) {
        rows.extend(wrap_indented(&indent, &indent, &[canvas.span(Role::Text, line)], width));
    }
    rows
}

pub fn goes_to_pull_request(shown: ShownReview<'_>) -> bool {
    let is_in_one = shown.detail.review.landing.as_ref().is_some_and(|each| each.state == LandingState::PullRequest);
    is_in_one || shown.state.snapshot.settings.opens_pull_requests()
}

pub fn lands_on_acceptance(shown: ShownReview<'_>) -> bool {
    let changes = &shown.detail.review.changes;
    changes.needs_landing && changes.base_branch.is_some() && shown.state.snapshot.settings.lands_at_once(true)
}

pub const fn can_edit_message(shown: ShownReview<'_>) -> bool {
    shown.detail.review.changes.needs_landing && !shown.detail.review.stage.is_finished()
}

pub fn edit_message(state: &mut State) {
    let Some(shown) = shown(state).filter(|shown| can_edit_message(*shown)) else {
        return state.toast_info("Only work that has yet to land has a commit message to edit");
    };
    let Review { id, changes, .. } = &shown.detail.review;
    let title = format!("Commit message of {id} · empty it to get the author's back");
    let (id, message) = (*id, changes.message.clone());
    prompt(state, &title, &message, PromptKind::CommitMessage(id));
}
