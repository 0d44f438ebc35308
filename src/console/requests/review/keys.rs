//! Moving through a review's files and hunks.

use super::{ShownReview, can_edit_message, can_unfold, check, shown};
use crate::console::event::Effect;
use crate::console::keymap::Action;
use crate::console::requests::page::{Content, Position};
use crate::console::requests::queue::Part;
use crate::console::state::{Pane, State};
use crate::console::update::Effects;
use crate::console::views::Hint;
use crate::team::requests::Revision;
use crate::team::work::review::Review;
use crate::text::{counted, first_few};

/// How much shows above a hunk that the cursor has gone to.
const LEAD_IN_ROWS: usize = 4;

pub fn hints(shown: ShownReview<'_>) -> Vec<Hint> {
    let mut hints = Vec::new();
    if let Some((_, file)) = shown.file() {
        if shown.is_unfolded(file) {
            hints.extend([
                (Action::NextHunk, "next hunk"),
                (Action::SearchReview, "search"),
                (Action::WholeFile, "whole file"),
            ]);
            hints.extend(shown.state.queue.fits_two_columns.then_some((Action::SideBySide, "side by side")));
        } else if can_unfold(file) {
            hints.push((Action::Open, "unfold"));
        }
    }
    if shown.file().is_none() && shown.detail.review.merge_check.is_some() {
        hints.push((Action::CheckOutput, "output"));
    }
    if shown.file().is_none() && can_edit_message(shown) {
        hints.push((Action::CommitMessage, "message"));
    }
    if shown.detail.review.previous.is_some() {
        hints.push((Action::ToggleDiff, if shown.since().is_some() { "all changes" } else { "since last round" }));
    }
    if shown.detail.plan.is_some() {
        hints.push((Action::ShowPlan, if shown.state.queue.reading.part == Part::Plan { "summary" } else { "plan" }));
    }
    hints.extend(shown.file().map(|_| (Action::ViewInEditor, "editor")));
    hints.push((Action::GitPager, "pager"));
    hints
}

/// Pages on from the end of a page. A folded file is unfolded first, and one that is still loading is not skipped.
pub fn continue_reading(state: &mut State) {
    let Some(shown) = shown(state) else { return };
    let is_folded = shown.file().is_some_and(|(_, file)| can_unfold(file) && !shown.is_viewed(file));
    if is_folded && !state.queue.reading.unfolded && !shown.detail.review.changes.is_past_limit() {
        return unfold(state);
    }
    let awaits_lines = match shown.patch() {
        Some(patch) => patch.as_ref().is_ok_and(|patch| !patch.lines.is_empty()) && !state.queue.has_lines(),
        None => shown.wanted_patch().is_some(),
    };
    if !awaits_lines {
        next_file(state, 1);
    }
}

/// The summary comes before the first file.
pub fn next_file(state: &mut State, step: isize) {
    let Some(shown) = shown(state) else { return };
    let place = shown.file().map_or(0, |(index, _)| index + 1);
    match place.checked_add_signed(step) {
        Some(next) if next <= shown.files().len() => open_file(state, next.checked_sub(1)),
        Some(_) if place > 0 => state.toast_info(match shown.unviewed() {
            0 => "This is the last file".to_owned(),
            unviewed => format!("This is the last file; {unviewed} not viewed"),
        }),
        _ => {}
    }
}

/// `None` opens the summary.
pub fn open_file(state: &mut State, index: Option<usize>) {
    let file = shown(state).zip(index).and_then(|(shown, index)| shown.files().get(index));
    let part = file.map_or(Part::Text, |file| Part::File(file.path.clone()));
    state.queue.reading.open(part);
    state.pane = Pane::Main;
}

/// Past a file's last hunk comes the next file.
pub fn next_hunk(state: &mut State, step: isize) {
    let line = state.queue.line_at_cursor().unwrap_or(0);
    let hunk = match shown(state).and_then(ShownReview::patch) {
        Some(Ok(patch)) if step > 0 => patch.changes().find(|start| *start > line),
        Some(Ok(patch)) => patch.changes().rfind(|start| *start < line),
        _ => None,
    };
    let Some(hunk) = hunk else { return next_file(state, step) };
    let start = Content::Lines(hunk..hunk + 1);
    state.queue.move_cursor(|page, at| {
        page.find(&start)
            .map_or(at, |row| Position { row, top: row.saturating_sub(LEAD_IN_ROWS.min(page.visible / 2)) })
    });
}

pub fn unfold(state: &mut State) {
    state.queue.reading.unfolded = true;
}

pub fn show_plan(state: &mut State) {
    if shown(state).is_none_or(|shown| shown.detail.plan.is_none()) {
        return state.toast_info("There is no plan behind this one");
    }
    let reading = &mut state.queue.reading;
    reading.open(if reading.part == Part::Plan { Part::Text } else { Part::Plan });
    state.pane = Pane::Main;
}

/// Switches between the changes since the last round and all of them, staying on the file if both have it.
pub fn toggle_since(state: &mut State) {
    if shown(state).is_none_or(|shown| shown.detail.review.previous.is_none()) {
        return state.toast_info("You have answered no earlier round, so these are all the changes");
    }
    state.queue.reading.shows_whole = !state.queue.reading.shows_whole;
    let index = shown(state).and_then(ShownReview::file).map(|(index, _)| index);
    open_file(state, index);
}

pub fn open_pager(state: &mut State) -> Effects {
    let Some(shown) = shown(state) else {
        state.toast_info("Only a review opens in git's pager");
        return Vec::new();
    };
    let review = &shown.detail.review;
    vec![Effect::GitPager(Box::new(review.clone()), shown.since().cloned())]
}

/// What to ask before accepting `revision`, if its check has not passed, or some change is unviewed or cannot be shown.
pub fn confirmation(state: &State, revision: Revision) -> Option<String> {
    let shown = shown(state).filter(|shown| shown.detail.review.request == revision.request)?;
    let Review { id, changes, .. } = &shown.detail.review;
    let mut warnings = Vec::from_iter(check::acceptance_warning(&shown.detail.review));
    if let unviewed @ 1.. = shown.unviewed() {
        let all = counted(shown.file_count(), "file");
        warnings.push(format!("You have not viewed {unviewed} of {all}."));
    }
    let binaries = shown.unviewed_binaries().map(|file| format!("{} (binary)", file.path));
    let hidden = Vec::from_iter(changes.unshown.iter().map(ToString::to_string).chain(binaries));
    if !hidden.is_empty() {
        warnings.push(format!("Not shown: {}.", first_few(&hidden, 3)));
    }
    (!warnings.is_empty()).then(|| format!("{} Accept {id} anyway?", warnings.join(" ")))
}
