//! How much of a file, or of a revised plan, shows around its changes.

use super::document::diff_base;
use super::page::Content;
use super::queue::Part;
use super::{on_screen, review};
use crate::console::state::{Motion, Pane, State};
use crate::console::widgets::diff::Folds;
use crate::text::counted;

pub fn shows_diff(state: &State) -> bool {
    match state.queue.reading.part {
        Part::File(_) => true,
        Part::Text => on_screen(state).is_some_and(|detail| diff_base(state, detail).is_some()),
        Part::Plan | Part::Earlier(_) => false,
    }
}

pub fn change(state: &mut State, change: fn(&mut Folds)) {
    if !shows_diff(state) {
        return state.toast_info("Open a file or a revised plan first");
    }
    // The cursor anchors the scroll position, so it moves off a gap, which may disappear.
    state.queue.move_cursor(|page, at| match page.content(at.row) {
        Content::Gap(_) => page.moved(at, Motion::By(1)),
        _ => at,
    });
    change(&mut state.queue.reading.folds);
    state.pane = Pane::Main;
    state.toast_info(match state.queue.reading.folds.context() {
        Some(lines) => format!("{} around each change", counted(lines, "line")),
        None => "Every line".to_owned(),
    });
}

/// Opens the gap under the cursor, or else a file that is folded whole.
pub fn open(state: &mut State) {
    match state.queue.under_cursor() {
        Some(Content::Gap(lines)) => {
            let lines = lines.clone();
            // Sets the cursor if there is none yet, so that it anchors the scroll position.
            state.queue.move_cursor(|_, at| at);
            state.queue.reading.folds.opened.push(lines);
        }
        _ => review::unfold(state),
    }
}
