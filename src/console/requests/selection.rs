//! Which request is selected. Nothing here answers one.

use super::page::Cursor;
use super::queue::Part;
use crate::console::state::{Pane, State, View};
use crate::console::update::{Effects, show_request, teams};
use crate::team::mail::search::Passage;
use crate::team::requests::RequestKind;

const NOTHING_WAITS: &str = "Nothing needs you";

/// Opens the waiting request after the one on screen. After this team's last come other teams', and then its first.
pub fn open_next(state: &mut State) -> Effects {
    let current = if state.view == View::Needs { state.queue.selected } else { None };
    let waiting: Vec<_> = state.snapshot.waiting().map(|request| request.id).collect();
    let ahead = waiting.iter().position(|id| Some(*id) == current).map_or(0, |place| place + 1);
    if ahead == waiting.len()
        && let Some(elsewhere) = teams::next_request(state)
    {
        return vec![elsewhere];
    }
    match waiting.get(ahead).or(waiting.first()) {
        Some(&next) => {
            state.toast = None;
            show_request(state, next);
            state.pane = Pane::Main;
        }
        None => state.toast_info(NOTHING_WAITS),
    }
    Vec::new()
}

/// Removes the toast that says nothing waits, once something does.
pub fn drop_stale_toast(state: &mut State) {
    if state.snapshot.waiting().next().is_some() {
        state.toast.take_if(|toast| toast.text == NOTHING_WAITS);
    }
}

/// Selects the first request that waits, if there is one.
pub fn select_first(state: &mut State) {
    let waiting = state.snapshot.waiting().next().map(|request| request.id);
    let any = state.listed_requests().next().map(|request| request.id);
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

/// Shows the passage that a search found, once its request has loaded.
pub fn finish_jump(state: &mut State) {
    let Some(detail) = super::on_screen(state) else { return };
    let (request, has_diff) = (detail.request.id, detail.base.is_some());
    let Some((pending_jump, Passage { earlier, line })) = state.queue.pending_jump.take() else { return };
    if pending_jump != request {
        return;
    }
    let reading = &mut state.queue.reading;
    reading.open(earlier.map_or(Part::Text, |plan| Part::Earlier(plan.into())));
    if let Some(line) = line {
        // A diff may leave the line out.
        reading.shows_whole |= has_diff && reading.part == Part::Text;
        reading.cursor = Some(Cursor::at_line(line));
    }
}
