//! Moving within a view, and going to a view or to something in one.

use super::{attention, board, checks, report, teams};
use crate::console::requests;
use crate::console::state::{
    BoardRow, Motion, Overlay, PagerContent, Pane, ScrollBounds, Selection, State, Target, View,
};
use crate::console::workers::Snapshot;
use crate::team::id::{MessageId, RequestId};
use crate::team::mail::search::Place;
use crate::team::work::report::SECTION_LINES;

const PICKER_PAGE: usize = 15;

pub fn navigate(state: &mut State, pane: Pane, motion: Motion) {
    // The lists are short, so paging goes to the main pane even while a list has the focus.
    let is_paging = match motion {
        Motion::Pages(_) => true,
        Motion::Top | Motion::Bottom => state.view == View::Needs,
        Motion::By(_) => false,
    };
    let pane = if is_paging { Pane::Main } else { pane };
    let rows = ScrollBounds { visible: 1, max_offset: state.row_count().saturating_sub(1) };
    let State { snapshot, drawn, timeline, selection, .. } = state;
    match (&mut state.overlay, state.view, pane) {
        (Some(Overlay::Digest(_)), ..) => attention::move_in_digest(state, motion),
        (Some(Overlay::Pager { content: PagerContent::CheckOutput(_), scroll }), ..) => {
            let moved = motion.apply(*scroll, drawn.scroll);
            *scroll = if moved == drawn.scroll.max_offset { checks::AT_END } else { moved };
        }
        (Some(Overlay::Choose { choices, marked, .. }), ..) => {
            *marked = motion.apply(*marked, ScrollBounds { visible: 1, max_offset: choices.len().saturating_sub(1) });
        }
        (Some(Overlay::Pager { scroll, .. } | Overlay::HelpSearch { scroll, .. }), ..) => {
            *scroll = motion.apply(*scroll, drawn.scroll)
        }
        (Some(Overlay::Report { selected, .. }), ..) => {
            let max_offset = report::line_count(snapshot.report.as_ref()).saturating_sub(1);
            *selected = motion.apply(*selected, ScrollBounds { visible: SECTION_LINES, max_offset });
        }
        (Some(Overlay::Pick(picker)), ..) => {
            let bounds = ScrollBounds { visible: PICKER_PAGE, max_offset: picker.rows().count().saturating_sub(1) };
            picker.cursor = motion.apply(picker.cursor, bounds);
        }
        (Some(Overlay::Shutdown), ..) => selection.scroll = motion.apply(selection.scroll, drawn.scroll),
        (Some(Overlay::Teams(_)), ..) => teams::move_in_list(state, motion),
        (Some(Overlay::Confirm { .. } | Overlay::ConfirmQuit(_)), ..) => {}
        (_, View::Home, Pane::Main) => timeline.navigate(motion, &snapshot.timeline, &drawn.messages),
        (_, View::Home, Pane::List) => {
            let mut rows = vec![Target::Member(None)];
            rows.extend(snapshot.members.iter().map(|member| Target::Member(Some(member.id))));
            rows.extend(snapshot.guests.iter().map(|guest| Target::Guest(guest.id)));
            if let Some(row) = motion.through(&rows, Some(state.roster_row())) {
                state.select_in_roster(row);
            }
        }
        (_, View::Needs, Pane::Main) => requests::navigate(state, motion),
        (_, View::Needs, Pane::List) => {
            let rows: Vec<_> = state.listed_requests().map(|request| request.id).collect();
            state.queue.select(motion.through(&rows, state.queue.selected));
        }
        (_, View::Team, Pane::Main) => selection.scroll = motion.reversed().apply(selection.scroll, drawn.scroll),
        (_, View::Board | View::Memory | View::Health, Pane::Main) => {
            selection.scroll = motion.apply(selection.scroll, drawn.scroll)
        }
        (_, View::Board | View::Memory | View::Health | View::Team, Pane::List) => {
            *selection = Selection { row: motion.apply(selection.row, rows), ..Selection::default() }
        }
    }
}

pub fn show(state: &mut State, view: View) {
    if view != state.view {
        state.pane = view.initial_pane();
        state.older_decisions = 0;
        state.selection = Selection::default();
    }
    state.view = view;
    state.composer.active = false;
    let still_waiting = state.snapshot.waiting().any(|request| Some(request.id) == state.queue.selected);
    if view == View::Needs && !still_waiting {
        requests::selection::select_first(state);
    }
}

pub fn show_request(state: &mut State, request: RequestId) {
    show(state, View::Needs);
    state.queue.select(Some(request));
}

/// Shows a message among its neighbours.
pub fn show_message(state: &mut State, message: MessageId) {
    show(state, View::Home);
    state.pane = Pane::Main;
    state.timeline.jump_to(message);
}

/// The row that the selected item has in `next`. A new row must not move the selection to another item, which a
/// key might then close.
pub fn selected_row_in(state: &State, next: &Snapshot) -> Option<usize> {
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
            show_request(state, request);
            state.pane = Pane::Main;
        }
        Place::Message(message) => {
            state.timeline.filter(None);
            show_message(state, message);
        }
        Place::Member(member) => {
            show(state, View::Team);
            state.selection.row = state.snapshot.members.iter().position(|each| each.id == member).unwrap_or(0);
        }
        Place::Task(_) | Place::Decision(_) | Place::Item(_) | Place::Blocker(_) => {
            show(state, View::Board);
            state.pane = Pane::List;
            if let Place::Task(task) = place {
                state.task_limits.also = Some(task);
            }
            state.selection.pending_jump = Some(place);
            finish_jump(state);
        }
    }
}

/// Selects the item that was gone to, once it has loaded.
pub fn finish_jump(state: &mut State) {
    let Some(pending_jump) = &state.selection.pending_jump else { return };
    let is_target = |row: &BoardRow<'_>| match (row, pending_jump) {
        (BoardRow::Task(task), Place::Task(id)) => task.id == *id,
        (BoardRow::Decision(decision), Place::Decision(what)) => decision.what == *what,
        (BoardRow::Remembered(item), Place::Item(id)) => item.id == *id,
        (BoardRow::Blocker(blocker), Place::Blocker(id)) => blocker.id == *id,
        _ => false,
    };
    if let Some(row) = state.board_rows().iter().position(is_target) {
        state.selection = Selection { row, ..Selection::default() };
    } else if matches!(pending_jump, Place::Decision(_) | Place::Item(_)) && state.snapshot.has_older_decisions {
        board::show_older_decisions(state);
    }
}
