//! Going to a line of a file whose diff may have yet to be read, or is about to be arranged anew.

use super::{ShownReview, search, shown};
use crate::console::event::Effect;
use crate::console::requests::page::Cursor;
use crate::console::state::{Pane, State};
use crate::console::update::Effects;
use crate::console::widgets::diff::LineKind;

/// How many lines open around one that was in a gap.
const LINES_AROUND: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JumpTarget {
    /// Counted from 0, in the file as it was or as it is.
    Line {
        number: usize,
        before: bool,
    },
    FirstMatch,
    LastMatch,
}

/// Puts the cursor on `target`, or on the one that is still pending, as soon as the open file's diff is there.
pub fn seek(state: &mut State, target: Option<JumpTarget>) {
    let reading = &mut state.queue.reading;
    reading.pending_jump = target.or(reading.pending_jump);
    let (Some(target), Some(Ok(patch))) = (reading.pending_jump, shown(state).and_then(ShownReview::patch)) else {
        return;
    };
    let term = state.queue.reading.search.as_ref().map_or("", |search| &search.term);
    let index = match target {
        JumpTarget::Line { number, before } => {
            patch.side(before).find(|(_, line)| line.0 >= number).map(|(index, _)| index)
        }
        JumpTarget::FirstMatch => search::matches(patch, term).next(),
        JumpTarget::LastMatch => search::matches(patch, term).next_back(),
    };
    state.queue.reading.pending_jump = None;
    match (index, target) {
        (Some(index), JumpTarget::Line { .. }) => go_to_line(state, index),
        (Some(index), JumpTarget::FirstMatch | JumpTarget::LastMatch) => search::go_to_match(state, index),
        (None, _) => {}
    }
}

/// `index` is of the open file's patch.
pub fn go_to_line(state: &mut State, index: usize) {
    if !state.queue.shows_line(index) && kind_at(state, index).is_some_and(|kind| !kind.is_changed()) {
        state.queue.reading.folds.opened.push(index.saturating_sub(LINES_AROUND)..index + LINES_AROUND + 1);
    }
    state.queue.reading.cursor = Some(Cursor::at_line(index));
    state.pane = Pane::Main;
}

pub fn toggle_indentation(state: &mut State) {
    rearrange(state, |state| state.queue.reading.ignores_indentation ^= true);
    let is_folded = state.queue.reading.ignores_indentation;
    state.toast_info(format!("Lines that were only re-indented {}", if is_folded { "are folded" } else { "show" }));
}

pub fn toggle_side_by_side(state: &mut State) -> Effects {
    rearrange(state, |state| state.preferences.side_by_side ^= true);
    let is_on = state.preferences.side_by_side;
    state.toast_info(match (is_on, state.queue.fits_two_columns) {
        (true, true) => "Side by side",
        (true, false) => "Side by side, once the window is wide enough",
        (false, _) => "One column",
    });
    vec![Effect::SaveSideBySide(is_on)]
}

/// Applies a `change` that has the patch read again. Its lines get other indexes, so the cursor goes by line number.
pub fn rearrange(state: &mut State, change: impl FnOnce(&mut State)) {
    let at_cursor = state.queue.line_at_cursor().filter(|_| state.queue.reading.cursor.is_some());
    let target = at_cursor.and_then(|index| kind_at(state, index)).and_then(|kind| {
        let before = kind.is_removed();
        Some(JumpTarget::Line { number: kind.number(before)?, before })
    });
    let had_patch = shown(state).and_then(ShownReview::patch).is_some();
    change(state);
    if had_patch && shown(state).and_then(ShownReview::patch).is_none() {
        let reading = &mut state.queue.reading;
        (reading.cursor, reading.range_start, reading.pending_jump) = (None, None, target);
        reading.folds.opened.clear();
    }
}

fn kind_at(state: &State, index: usize) -> Option<LineKind> {
    Some(shown(state)?.patch()?.as_ref().ok()?.lines.get(index)?.kind)
}
