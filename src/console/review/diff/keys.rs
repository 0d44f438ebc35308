//! Moving through a review's files and hunks, and what counts as viewed.

use super::{Shown, can_unfold, shown};
use crate::console::event::Effect;
use crate::console::keymap::Action;
use crate::console::review::page::{Content, Position};
use crate::console::review::queue::Part;
use crate::console::state::{Pane, State};
use crate::console::update::Effects;
use crate::console::views::Hint;
use crate::console::workers::Command;
use crate::team::request::Revision;
use crate::team::review::FileKind;
use crate::text::counted;

pub fn hints(shown: Shown<'_>) -> Vec<Hint> {
    let mut hints = Vec::new();
    if let Some((_, file)) = shown.file() {
        if shown.is_unfolded(file) {
            hints.push((Action::NextHunk, "next hunk"));
        } else if can_unfold(file) {
            hints.push((Action::Open, "unfold"));
        }
    }
    if shown.detail.review.previous.is_some() {
        hints.push((Action::Diff, if shown.since().is_some() { "all changes" } else { "since last round" }));
    }
    if shown.detail.plan.is_some() {
        hints.push((Action::ShowPlan, if shown.state.queue.reading.part == Part::Plan { "summary" } else { "plan" }));
    }
    hints.push((Action::GitPager, "pager"));
    hints
}

/// The summary comes before the first file.
pub fn next_file(state: &mut State, step: isize) {
    let Some(shown) = shown(state) else { return };
    let place = shown.file().map_or(0, |(index, _)| index + 1);
    match place.checked_add_signed(step) {
        Some(next) if next <= shown.files().len() => open_file(state, next.checked_sub(1)),
        Some(_) if place > 0 => state.toast_info(format!("This is the last file; {} not viewed", shown.unviewed())),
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
    let hunk = match shown(state).and_then(Shown::patch) {
        Some(Ok(patch)) if step > 0 => patch.hunks().find(|start| *start > line),
        Some(Ok(patch)) => patch.hunks().rfind(|start| *start < line),
        _ => None,
    };
    let Some(hunk) = hunk else { return next_file(state, step) };
    let start = Content::Lines(hunk..hunk + 1);
    state.queue.move_cursor(|page, at| page.find(&start).map_or(at, |row| Position { row, top: row }));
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
    state.queue.reading.whole = !state.queue.reading.whole;
    let index = shown(state).and_then(Shown::file).map(|(index, _)| index);
    open_file(state, index);
}

pub fn open_pager(state: &mut State) -> Effects {
    let Some(shown) = shown(state) else {
        state.toast_info("Only a review opens in git's pager");
        return Vec::new();
    };
    let review = &shown.detail.review;
    let from = shown.since().map_or(&review.changes.base, |round| &round.tree);
    vec![Effect::GitPager(Box::new(review.clone()), from.clone())]
}

/// After a frame: the open file is viewed if the end of its changes was on it.
pub fn mark_viewed(state: &mut State) -> Effects {
    let Some(shown) = shown(state) else { return Vec::new() };
    let Some((_, file)) = shown.file() else { return Vec::new() };
    let has_no_lines = matches!(file.kind, FileKind::Binary | FileKind::Submodule);
    let is_all_there = (has_no_lines || matches!(shown.patch(), Some(Ok(_)))) && !shown.hides_unviewed_changes(file);
    if !is_all_there || !state.queue.is_at_end() || state.overlay.is_some() || shown.is_viewed(file) {
        return Vec::new();
    }
    let request = shown.detail.review.request;
    let marks: Vec<_> = file.versions().map(|version| (file.path.clone(), version.to_owned())).collect();
    state.queue.reading.just_viewed.extend(marks.clone());
    marks.into_iter().map(|(path, version)| Effect::Command(Command::MarkViewed(request, path, version))).collect()
}

/// What to ask before accepting `revision`, if some of its files are unviewed.
pub fn confirmation(state: &State, revision: Revision) -> Option<String> {
    let shown = shown(state).filter(|shown| shown.detail.review.request == revision.request)?;
    let review = &shown.detail.review;
    let unviewed = shown.unviewed();
    let all = counted(review.changes.authors_files().count() + review.changes.unlisted, "file");
    (unviewed > 0).then(|| format!("You have not viewed {unviewed} of {all}. Accept {} anyway?", review.id))
}
