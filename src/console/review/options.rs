//! The options that a request offers, one of which is marked.

use super::on_screen;
use super::page::{Content, Position};
use crate::console::state::State;
use crate::console::theme::Role;
use crate::console::views::Canvas;
use crate::console::widgets::{Row, hang, spread};
use crate::team::request::Request;

/// Moves the mark, and says whether there is one.
pub fn step(state: &mut State, by: isize) -> bool {
    let request = on_screen(state).map(|detail| &detail.request).filter(|request| request.is_open());
    let Some(last) = request.and_then(|request| request.choices.len().checked_sub(1)) else { return false };
    let option = state.queue.reading.option.saturating_add_signed(by).min(last);
    state.queue.reading.option = option;
    let marked = Content::Option { question: 0, option };
    state.queue.move_cursor(|page, at| page.find(&marked).map_or(at, |row| page.reveal(Position { row, ..at }, 0)));
    true
}

pub fn rows(canvas: &Canvas<'_>, request: &Request, width: usize) -> Vec<(Row, Content)> {
    let mut rows = Vec::new();
    if !request.is_open() {
        return rows;
    }
    for (option, choice) in request.choices.iter().enumerate() {
        let is_marked = option == canvas.state.queue.reading.option;
        let (mark, role) = if is_marked { ("(●) ", Role::Key) } else { ("( ) ", Role::Text) };
        let label = [canvas.span(role, &choice.label)];
        let wrapped = hang(&[canvas.span(role, mark)], &[canvas.span(role, "    ")], &label, width);
        rows.extend(wrapped.into_iter().map(|row| (row, Content::Option { question: 0, option })));
    }
    rows
}

/// What stays under the page when the options are too long for that, and have joined it.
pub fn reminder(canvas: &Canvas<'_>, request: &Request, width: usize) -> Row {
    let marked = canvas.state.queue.reading.option;
    let label = request.choices.get(marked).map_or("", |choice| &choice.label);
    let place = canvas.span(Role::Dim, format!("option {} of {}", marked + 1, request.choices.len()));
    spread(vec![canvas.span(Role::Key, format!("(●) {label}"))], vec![place], width)
}
