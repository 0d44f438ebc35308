//! Draws the selected request: its frame, its page with the cursor, and its options.

use ratatui::layout::{Constraint, Layout, Rect};

use super::document::Document;
use super::page::{Content, Page, Position};
use super::queue::Part;
use super::{diff, on_screen, options};
use crate::console::labels::Labels;
use crate::console::state::{Pane, Target};
use crate::console::theme::Role;
use crate::console::views::{Canvas, height_of};
use crate::team::request::Request;
use crate::text::counted;

const WIDEST: usize = 110;

pub fn draw(canvas: &mut Canvas<'_>, area: Rect, lists_files: bool) {
    let state = canvas.state;
    let Some(detail) = on_screen(state) else {
        canvas.titled(area, "", false);
        return;
    };
    let request = &detail.request;
    let inside = frame(canvas, area, request);
    // Prose is hard to read in long lines, and code when it is wrapped.
    let widest = if matches!(state.queue.reading.part, Part::File(_)) { usize::MAX } else { WIDEST };
    let width = usize::from(inside.width).min(widest);
    let mut document = Document::of(canvas, detail, lists_files, width);
    let options = options::rows(canvas, request, width);
    let choices = if options.len() <= usize::from(inside.height / 2) {
        options.into_iter().map(|(row, _)| row).collect()
    } else {
        document.append(options);
        vec![options::reminder(canvas, request, width)]
    };
    // The row under a page says when there is more of it, so the options start below that.
    let parts = Layout::vertical([Constraint::Min(1), height_of(&choices)]).spacing(u16::from(!choices.is_empty()));
    let [page_area, choices_area] = inside.layout(&parts);
    canvas.rows(choices_area, choices);

    let (rows, contents) = document.rows();
    let part = state.queue.reading.part.clone();
    let page = Page { revision: request.revision(), part, rows: contents, visible: page_area.height.into() };
    let position = page.position(state.queue.reading.cursor.as_ref());
    canvas.page_of(page_area, rows.into_iter(), page.rows.len(), position.top);
    gutter(canvas, page_area, &page, position);
    // In a window too small to show any of it, it cannot be answered.
    canvas.drawn.is_too_small = page_area.height == 0 || page_area.width < 20;
    if !canvas.drawn.is_too_small {
        canvas.drawn.page = Some(page);
    }
}

fn frame(canvas: &mut Canvas<'_>, area: Rect, request: &Request) -> Rect {
    let state = canvas.state;
    let name = match &state.queue.reading.part {
        Part::Earlier(plan) => format!("{} r{}, replaced", plan.id, plan.revision),
        _ => Labels::of(request).name,
    };
    let name = canvas.span(Role::Title, format!("{name} · "));
    let mut notes =
        Vec::from_iter(diff::shown(state).map(|shown| canvas.span(Role::Dim, shown.detail.review.changes.size())));
    if state.queue.reading.source {
        notes.push(canvas.span(Role::Dim, "source"));
    }
    if let Some((place, waiting)) = state.snapshot.waiting().enumerate().find(|(_, each)| each.id == request.id) {
        if waiting.holds > 0 {
            notes.push(canvas.span(Role::Warning, format!("holds {}", counted(waiting.holds, "task"))));
        }
        notes.push(canvas.span(Role::Dim, format!("{} of {}", place + 1, state.snapshot.waiting().count())));
    }
    let title = vec![name, canvas.theme.name(&request.author)];
    canvas.panel(area, title, canvas.join(notes, " · "), state.pane == Pane::Main)
}

/// Marks the cursor and its range in the margin, and lets a click move it.
fn gutter(canvas: &mut Canvas<'_>, area: Rect, page: &Page, position: Position) {
    let state = canvas.state;
    let marked = state.queue.reading.marked_lines(page.content(position.row)).unwrap_or_default();
    for (line, (row, content)) in area.rows().zip(page.rows.iter().enumerate().skip(position.top)) {
        canvas.target(line, Target::PageRow(row));
        let mark = match content {
            _ if state.pane != Pane::Main => continue,
            _ if row == position.row => "▸",
            Content::Lines(lines) if marked.contains(&lines.start) => "▌",
            _ => continue,
        };
        canvas.row(Rect { x: line.x.saturating_sub(1), width: 1, ..line }, vec![canvas.span(Role::Key, mark)]);
    }
}
