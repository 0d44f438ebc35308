//! "Tests changed" in a review's summary, and going to each of those lines in the diff.

use super::{JumpTarget, ShownReview, open_file, seek, shown};
use crate::console::keymap::Action;
use crate::console::state::State;
use crate::console::theme::Role;
use crate::team::work::test_changes::{TestChange, TestChangeKind, summarize};
use crate::text::{counted, first_few};

/// How many lines the summary gives them before it only counts the rest.
const MOST_LINES: usize = 6;
const NAMED_TESTS: usize = 3;

pub fn facts(shown: ShownReview<'_>) -> Vec<(Role, String)> {
    let mut groups = summarize(all(shown));
    let mut lines = Vec::from_iter(groups.by_ref().take(MOST_LINES).map(|(phrase, group)| match group[0].kind {
        TestChangeKind::DeletedTest => {
            format!("{phrase} ({})", first_few(group.iter().map(|test| &test.detail), NAMED_TESTS))
        }
        _ => phrase,
    }));
    let (unknown, more): (Vec<_>, Vec<_>) = groups.partition(|(_, group)| group[0].kind == TestChangeKind::Unknown);
    if let more @ 1.. = more.iter().map(|(_, group)| group.len()).sum() {
        lines.push(counted(more, "more change"));
    }
    lines.extend(unknown.into_iter().map(|(phrase, _)| phrase));

    let mut facts = Vec::from_iter(lines.iter().map(|line| (Role::Warning, format!("! Tests changed: {line}"))));
    if places(shown).next().is_some() {
        let key = shown.state.key(Action::NextTestChange);
        facts.push((Role::Dim, format!("- Press {key} to go to each in the diff")));
    }
    facts
}

/// After the last comes the summary.
pub fn next_test_change(state: &mut State) {
    let Some(review) = shown(state).filter(|shown| places(*shown).next().is_some()) else {
        return state.toast_info("There is no change to tests to go to");
    };
    let index = state.queue.reading.test_change.map_or(0, |last| last + 1);
    let Some(change) = places(review).nth(index) else {
        state.queue.reading.test_change = None;
        return open_file(state, None);
    };
    let file = review.detail.review.changes.files.iter().position(|file| Some(&file.path) == change.path.as_ref());
    let what = String::from_iter(summarize(std::slice::from_ref(change)).map(|(phrase, _)| phrase));
    let notice = format!("{} of {}: {what}", index + 1, places(review).count());
    let target = change.line.map(|line| JumpTarget::Line { number: line.saturating_sub(1), before: change.removed });

    // The lines are those of the whole change, and not of what is new since a round.
    state.queue.reading.shows_whole = true;
    open_file(state, file);
    let reading = &mut state.queue.reading;
    (reading.test_change, reading.unfolded) = (Some(index), true);
    state.toast_info(notice);
    seek(state, target);
}

fn all(shown: ShownReview<'_>) -> &[TestChange] {
    shown.detail.review.changes.test_changes.as_deref().unwrap_or_default()
}

fn places(shown: ShownReview<'_>) -> impl Iterator<Item = &TestChange> {
    all(shown).iter().filter(|change| change.path.is_some())
}
