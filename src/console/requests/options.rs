//! The options that a request offers, one of which is marked.

use super::on_screen;
use super::page::{Content, Position};
use crate::console::state::State;
use crate::console::theme::Role;
use crate::console::views::Canvas;
use crate::console::widgets::{Row, justify, wrap_indented};
use crate::team::requests::Request;

pub fn marked(state: &State, request: &Request) -> Option<usize> {
    state.queue.reading.option.or_else(|| request.default_choice())
}

/// Moves the mark, and says whether there is one.
pub fn step(state: &mut State, by: isize) -> bool {
    let request = on_screen(state).map(|detail| &detail.request).filter(|request| request.is_open());
    let Some(request) = request.filter(|request| !request.choices.is_empty()) else { return false };
    let option = marked(state, request).map_or(0, |now| now.saturating_add_signed(by).min(request.choices.len() - 1));
    state.queue.reading.option = Some(option);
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
        let wrapped = self::option(canvas, &choice.label, Some(option) == marked(canvas.state, request), width);
        rows.extend(wrapped.into_iter().map(|row| (row, Content::Option { question: 0, option })));
    }
    rows
}

pub fn option(canvas: &Canvas<'_>, label: &str, is_marked: bool, width: usize) -> Vec<Row> {
    let (mark, role) = if is_marked { ("(●) ", Role::Key) } else { ("( ) ", Role::Text) };
    wrap_indented(&[canvas.span(role, mark)], &[canvas.span(role, "    ")], &[canvas.span(role, label)], width)
}

/// The marked option in one row under the page, for when the options are so long that they scroll with it.
pub fn reminder(canvas: &Canvas<'_>, request: &Request, width: usize) -> Row {
    let Some(marked) = marked(canvas.state, request) else {
        return vec![canvas.span(Role::Dim, format!("( ) None of the {} options is marked", request.choices.len()))];
    };
    let label = request.choices.get(marked).map_or("", |choice| &choice.label);
    let place = canvas.span(Role::Dim, format!("option {} of {}", marked + 1, request.choices.len()));
    justify(vec![canvas.span(Role::Key, format!("(●) {label}"))], vec![place], width)
}
