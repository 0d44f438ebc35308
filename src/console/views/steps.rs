//! The routine steps of a task: one line of the timeline, and the page that it opens.

use ratatui::layout::Rect;

use super::canvas::{Canvas, inner_width};
use super::entry::{self, TaskName, clock};
use super::overlays::PAGER_WIDTH;
use crate::console::theme::Role;
use crate::console::widgets::{Row, justify, row_width, wrap_indented};
use crate::mailbox::FoldedSteps;
use crate::team::mail::message::Message;

/// `09:14 ▸ mika on tsk-003 Rotate keys`, with the count at the far end.
pub fn line(canvas: &Canvas<'_>, first: &Message, steps: &FoldedSteps, task_name: TaskName, cells: usize) -> Vec<Row> {
    let count = vec![canvas.span(Role::Dim, format!("{} steps", steps.count))];
    let mut body = vec![canvas.span(Role::Dim, "▸ ")];
    if let Some(worker) = &steps.worker {
        body.extend([canvas.theme.name(worker), canvas.span(Role::Dim, " on ")]);
    }
    body.push(canvas.span(Role::Dim, steps.task.to_string()));
    if task_name == TaskName::WithTitle {
        body.push(canvas.span(Role::Dim, format!(" {}", steps.title)));
    }
    let indent = [canvas.span(Role::Text, "      ")];
    let mut rows = wrap_indented(&[clock(canvas, first)], &indent, &body, cells.saturating_sub(row_width(&count) + 1));
    if let Some(top) = rows.first_mut() {
        *top = justify(std::mem::take(top), count, cells);
    }
    rows
}

pub fn page(canvas: &mut Canvas<'_>, area: Rect, scroll: usize) {
    let Some((task, entries)) = &canvas.state.snapshot.steps else { return };
    let width = inner_width(area.width.min(PAGER_WIDTH));
    let rows: Vec<Row> = entries.iter().flat_map(|entry| entry::whole(canvas, entry, width)).collect();
    canvas.popup_page(area, &task.label(), PAGER_WIDTH, &rows, scroll);
}
