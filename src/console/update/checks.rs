//! Leads to a check's output, and to work that is being checked or landed.

use super::navigation;
use crate::console::requests::review;
use crate::console::state::{Overlay, PagerContent, Pane, State};

/// A pager's scroll position that stays at the end, however much is added.
pub const AT_END: usize = usize::MAX;

pub fn show_output(state: &mut State) {
    let on_screen = review::shown(state).map(|shown| shown.detail.review.id);
    let review = on_screen.or(state.selected_queue_entry().map(|entry| entry.review));
    match review.or_else(|| state.selected_task()?.review) {
        Some(review) => {
            state.overlay = Some(Overlay::Pager { content: PagerContent::CheckOutput(review), scroll: AT_END });
        }
        None => state.toast_info("Only work that has been handed in has a check's output"),
    }
}

pub fn open_review(state: &mut State) {
    let Some(request) = state.selected_queue_entry().map(|entry| entry.request) else {
        return state.toast_info("No work of this member is being checked or landed");
    };
    navigation::show_request(state, request);
    state.pane = Pane::Main;
}
