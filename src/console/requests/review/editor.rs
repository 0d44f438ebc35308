//! Which line of the reviewed tree opens in the person's editor.

use super::{ShownReview, shown};
use crate::console::event::Effect;
use crate::console::requests::page::Content;
use crate::console::state::State;
use crate::console::update::Effects;
use crate::team::work::review::FileKind;

pub fn open_in_editor(state: &mut State) -> Effects {
    let refusal = match shown(state).and_then(|shown| Some((shown, shown.file()?.1))) {
        None => "Open one of a review's files first",
        Some((_, file)) if file.blob.is_none() => "This file is deleted, so the reviewed tree does not have it",
        Some((_, file)) if file.kind == FileKind::Submodule => "A submodule's files are not in the reviewed tree",
        Some((shown, file)) => {
            let review = Box::new(shown.detail.review.clone());
            let line = new_line_at_cursor(shown).unwrap_or(0) + 1;
            return vec![Effect::ViewInEditor { review, path: file.path.clone(), line }];
        }
    };
    state.toast_info(refusal);
    Vec::new()
}

/// On a removed line or a gap, it is the next line that the file still has.
fn new_line_at_cursor(shown: ShownReview<'_>) -> Option<usize> {
    let index = match shown.state.queue.under_cursor()? {
        Content::Gap(lines) => lines.end,
        _ => shown.state.queue.line_at_cursor()?,
    };
    let (above, below) = shown.patch()?.as_ref().ok()?.lines.split_at_checked(index)?;
    below.iter().chain(above.iter().rev()).find_map(|line| line.kind.number(false))
}
