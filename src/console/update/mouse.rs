//! Clicks and the wheel, resolved against what the last frame put where.

use crossterm::event::{MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;

use super::{Effects, actions, attention, navigation, report};
use crate::console::requests;
use crate::console::state::{Motion, Pane, Selection, State, Target, View};

pub fn handle(state: &mut State, mouse: MouseEvent) -> Effects {
    attention::note_input(state);
    let at = Position::new(mouse.column, mouse.row);
    let under: Vec<Target> =
        state.drawn.targets.iter().filter(|(area, _)| area.contains(at)).map(|(_, target)| *target).collect();
    let pane = if under.contains(&Target::Pane(Pane::List)) { Pane::List } else { Pane::Main };
    let rows = if pane == Pane::Main && state.drawn.scroll.max_offset > 0 { 3 } else { 1 };
    match mouse.kind {
        MouseEventKind::ScrollUp => navigation::navigate(state, pane, Motion::By(-rows)),
        MouseEventKind::ScrollDown => navigation::navigate(state, pane, Motion::By(rows)),
        MouseEventKind::Down(MouseButton::Left) if let [Target::DigestLine(index)] = under[..] => {
            return attention::follow(state, Some(index));
        }
        MouseEventKind::Down(MouseButton::Left) if let [Target::ReportLine(index)] = under[..] => {
            return report::follow(state, index);
        }
        MouseEventKind::Down(MouseButton::Left) if state.overlay.is_none() => {
            for target in under {
                click(state, target);
            }
        }
        _ => {}
    }
    Vec::new()
}

fn click(state: &mut State, target: Target) {
    match target {
        Target::View(view) => navigation::show(state, view),
        Target::Pane(pane) => {
            state.pane = pane;
            state.composer.active = false;
        }
        Target::Member(_) | Target::Guest(_) => state.select_in_roster(target),
        Target::Message(message) => state.timeline.select(message, &state.drawn.messages),
        Target::Request(request) => navigation::show_request(state, request),
        Target::Row(row) if row == state.selection.row => {}
        Target::Row(row) => state.selection = Selection { row, ..Selection::default() },
        Target::PageRow(row) => state.queue.move_cursor(|_, at| requests::Position { row, ..at }),
        Target::ReviewFile(index) => requests::review::open_file(state, index),
        Target::Composer if state.view == View::Home => actions::write(state),
        Target::Composer | Target::DigestLine(_) | Target::ReportLine(_) => {}
    }
}
