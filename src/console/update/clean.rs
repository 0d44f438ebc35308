//! `:clean`'s list.

use crate::console::state::{Overlay, Picker, State};
use crate::services::worktrees::Finished;

pub fn show(state: &mut State, found: Vec<Finished>) {
    if found.is_empty() {
        state.toast_info("No worktree or branch is finished and unused");
    } else if state.is_busy() {
        state.toast_info("There is something to remove. Run :clean again to see it.");
    } else {
        state.toast = None;
        state.overlay = Some(Overlay::Pick(Picker::clean(found)));
    }
}
