//! The routine steps of a task: one line of the timeline, and the page that it opens.

use ratatui::layout::Rect;

use super::canvas::Canvas;
use super::entry::{self, clock};
use super::overlays::PAGER_WIDTH;
use crate::console::theme::Role;
use crate::console::widgets::{Row, hang, row_width, spread};
use crate::mailbox::Steps;
use crate::team::mail::message::Message;

/// `09:14 ▸ mika on tsk-003 Rotate keys`, with the count at the far end. `task` is its label or only its id.
pub fn line(canvas: &Canvas<'_>, first: &Message, steps: &Steps, task: &str, cells: usize) -> Vec<Row> {
    let count = vec![canvas.span(Role::Dim, format!("{} steps", steps.count))];
    let mut body = vec![canvas.span(Role::Dim, "▸ ")];
    if let Some(worker) = &steps.worker {
        body.extend([canvas.theme.name(worker), canvas.span(Role::Dim, " on ")]);
    }
    body.push(canvas.span(Role::Dim, task));
    let indent = [canvas.span(Role::Text, "      ")];
    let mut rows = hang(&[clock(canvas, first)], &indent, &body, cells.saturating_sub(row_width(&count) + 1));
    if let Some(top) = rows.first_mut() {
        *top = spread(std::mem::take(top), count, cells);
    }
    rows
}

pub fn page(canvas: &mut Canvas<'_>, area: Rect, scroll: usize) {
    let Some((task, entries)) = &canvas.state.snapshot.steps else { return };
    let width = usize::from(area.width.min(PAGER_WIDTH).saturating_sub(4));
    let rows: Vec<Row> = entries.iter().flat_map(|entry| entry::whole(canvas, entry, width)).collect();
    let inside = canvas.popup(area, task, PAGER_WIDTH, rows.len());
    canvas.page(inside, &[&rows], scroll);
}
