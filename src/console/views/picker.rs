//! A list with a box before each line.

use ratatui::layout::{Constraint, Layout, Rect};

use super::canvas::{Canvas, Item, near_selection};
use crate::console::state::Picker;
use crate::console::theme::Role;
use crate::console::widgets::justify;
use crate::text::{one_line, truncate};

const WIDTH: u16 = 110;

pub fn draw(canvas: &mut Canvas<'_>, area: Rect, picker: &Picker) {
    let inside = canvas.popup(area, picker.title, WIDTH, picker.rows().count() + 1);
    let [head, list] = inside.layout(&Layout::vertical([Constraint::Length(1), Constraint::Fill(1)]));
    let width = usize::from(inside.width);
    let count = canvas.span(Role::Strong, format!("{} of {} picked", picker.picked_count(), picker.lines.len()));
    canvas.row(head, canvas.join([count, canvas.span(Role::Dim, &picker.note)], "  "));

    let near = near_selection(picker.cursor, list);
    let items = picker.rows().enumerate().filter(|(row, _)| near.contains(row)).map(|(row, (index, detail))| {
        let selected = row == picker.cursor;
        if let Some(detail) = detail {
            return Item { rows: vec![vec![canvas.span(Role::Dim, format!("    {detail}"))]], target: None, selected };
        }
        let line = &picker.lines[index];
        let (role, mark) = if line.is_picked { (Role::Text, "[x]") } else { (Role::Dim, "[ ]") };
        let text = canvas.span(role, format!("{mark} {}", one_line(&line.text)));
        let facts = canvas.span(Role::Dim, truncate(&one_line(&line.facts), width / 2));
        Item { rows: vec![justify(vec![text], vec![facts], width)], target: None, selected }
    });
    canvas.list(list, items.collect(), true);
}
