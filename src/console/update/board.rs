//! Acting on the selected row of the Board.

use super::{actions, checks, navigation, tasks};
use crate::console::state::{BoardRow, PromptKind, State, View};
use crate::team::id::ItemId;

pub const fn show_older_decisions(state: &mut State) {
    state.older_decisions = state.older_decisions * 4 + 50;
}

pub fn change(state: &mut State) {
    let (title, kind) = match state.selected_board_row() {
        Some(BoardRow::Queued(_)) => return checks::open_review(state),
        Some(BoardRow::Task(_)) => return tasks::edit(state),
        Some(BoardRow::MoreTasks(group)) => {
            let more = group.state;
            return state.task_limits.raise(more);
        }
        Some(BoardRow::OlderDecisions) => return show_older_decisions(state),
        Some(BoardRow::Blocker(blocker)) => {
            (format!("Clear {}'s blocker, with a reply", blocker.member), PromptKind::ClearBlocker(blocker.id))
        }
        Some(BoardRow::Claim(claim)) => {
            (format!("Give {} to (no name frees it)", claim.path), PromptKind::Reassign(claim.path.clone()))
        }
        Some(BoardRow::Decision(decision)) => return decide(state, &format!("{} = ", decision.what)),
        Some(BoardRow::Remembered(item)) => return open_remembered(state, item.id),
        None => return,
    };
    actions::prompt(state, &title, "", kind);
}

/// Goes to where a remembered decision is acted on: its request if one waits, or else Memory.
fn open_remembered(state: &mut State, item: ItemId) {
    let request =
        state.snapshot.waiting().find(|request| request.label() == item.to_string()).map(|request| request.id);
    match request {
        Some(request) => navigation::show_request(state, request),
        None => {
            navigation::show(state, View::Memory);
            state.selection.row = state.snapshot.items.iter().position(|each| each.id == item).unwrap_or_default();
        }
    }
}

pub fn decide(state: &mut State, start: &str) {
    actions::prompt(state, "Decide: what = value // why", start, PromptKind::Decide);
}
