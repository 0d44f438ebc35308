//! Keeps a list's selection on its item, and leads to an item from elsewhere.

use super::{actions, board};
use crate::console::state::{BoardRow, Pane, Selection, State, View};
use crate::console::workers::Snapshot;
use crate::team::mail::search::Place;

/// The row that the selected item has in `next`. A new row must not move the selection to another item, which a
/// key might then close.
pub fn follow(state: &State, next: &Snapshot) -> Option<usize> {
    match state.view {
        View::Home | View::Needs => None,
        View::Board => {
            let selected = state.selected_board_row()?;
            BoardRow::all(next).iter().position(|row| row.is_same_as(selected))
        }
        View::Memory => {
            let selected = state.selected_item()?;
            next.items.iter().position(|item| item.id == selected.id)
        }
        View::Health => {
            let selected = state.snapshot.findings.get(state.selection.row)?;
            next.findings.iter().position(|finding| finding.is_same_as(selected))
        }
        View::Team => {
            let selected = state.selected_member()?;
            next.members.iter().position(|member| member.id == selected.id)
        }
    }
}

pub fn go_to(state: &mut State, place: Place) {
    match place {
        Place::Request(request) => {
            actions::show_request(state, request);
            state.pane = Pane::Main;
        }
        Place::Message(message) => {
            state.timeline.filter(None);
            actions::show_message(state, message);
        }
        Place::Member(member) => {
            actions::show(state, View::Team);
            state.selection.row = state.snapshot.members.iter().position(|each| each.id == member).unwrap_or(0);
        }
        Place::Task(_) | Place::Decision(_) | Place::Item(_) | Place::Blocker(_) => {
            actions::show(state, View::Board);
            state.pane = Pane::List;
            if let Place::Task(task) = place {
                state.task_limits.also = Some(task);
            }
            state.selection.sought = Some(place);
            find_sought(state);
        }
    }
}

/// Selects the item that was gone to, once it has loaded.
pub fn find_sought(state: &mut State) {
    let Some(sought) = &state.selection.sought else { return };
    let is_sought = |row: &BoardRow<'_>| match (row, sought) {
        (BoardRow::Task(task), Place::Task(id)) => task.id == *id,
        (BoardRow::Decision(decision), Place::Decision(what)) => decision.what == *what,
        (BoardRow::Remembered(item), Place::Item(id)) => item.id == *id,
        (BoardRow::Blocker(blocker), Place::Blocker(id)) => blocker.id == *id,
        _ => false,
    };
    if let Some(row) = state.board_rows().iter().position(is_sought) {
        state.selection = Selection { row, ..Selection::default() };
    } else if matches!(sought, Place::Decision(_) | Place::Item(_)) && state.snapshot.has_older_decisions {
        board::show_older_decisions(state);
    }
}
