//! Which request is selected. Nothing here answers one.

use crate::console::state::{Pane, State, View};
use crate::console::update::show_request;
use crate::team::request::RequestKind;

/// Opens the waiting request after the one on screen, or else the first.
pub fn open_next(state: &mut State) {
    let current = if state.view == View::Needs { state.queue.selected } else { None };
    let waiting = || state.snapshot.waiting().map(|request| request.id);
    let after = waiting().skip_while(|id| Some(*id) != current).nth(1);
    let Some(next) = after.or(waiting().next()) else { return state.toast_info("Nothing needs you") };
    state.toast = None;
    show_request(state, next);
    state.pane = Pane::Main;
}

/// Selects the first request that waits, if there is one.
pub fn select_first(state: &mut State) {
    let waiting = state.snapshot.waiting().next().map(|request| request.id);
    let any = state.snapshot.requests.first().map(|request| request.id);
    state.queue.select(waiting.or(state.queue.selected).or(any));
}

/// In a run of permission prompts, moves from one that has ended to the next, and never to another kind.
pub fn follow_prompts(state: &mut State) {
    let still_waits = state.snapshot.waiting().any(|request| Some(request.id) == state.queue.selected);
    if !state.queue.follows_prompts || still_waits || state.view != View::Needs || state.overlay.is_some() {
        return;
    }
    if let Some(next) = state.snapshot.waiting().find(|request| request.kind() == RequestKind::Permission) {
        state.queue.select(Some(next.id));
        state.queue.follows_prompts = true;
    }
}
