//! Rows of styled text: measured, cut and wrapped in cells.

use ratatui::style::Style;
use ratatui::text::Span;

use crate::text::{find_normalized, truncate, width, wrap};

pub type Row = Vec<Span<'static>>;

pub fn row_width(row: &[Span<'_>]) -> usize {
    row.iter().map(|span| width(&span.content)).sum()
}

/// At most `max` cells of a row, ending in an ellipsis if any was cut.
pub fn fit(mut row: Row, max: usize) -> Row {
    if row_width(&row) <= max {
        return row;
    }
    let mut room = max;
    for (index, span) in row.iter_mut().enumerate() {
        let cells = width(&span.content);
        if cells >= room {
            span.content = truncate(&format!("{} ", span.content), room).into_owned().into();
            row.truncate(index + 1);
            break;
        }
        room -= cells;
    }
    row
}

/// Exactly `cells` wide, with `right` at the far end. `left` gives way.
pub fn spread(left: Row, right: Row, cells: usize) -> Row {
    let right = fit(right, cells);
    let room = cells - row_width(&right);
    let mut row = fit(left, room.saturating_sub(usize::from(!right.is_empty())));
    row.push(Span::raw(" ".repeat(room - row_width(&row))));
    row.extend(right);
    row
}

/// Wraps `body` to `cells`, with `first` before its first row and `rest` before the others.
pub fn hang(first: &[Span<'static>], rest: &[Span<'static>], body: &[Span<'static>], cells: usize) -> Vec<Row> {
    let text: String = body.iter().map(|span| span.content.as_ref()).collect();
    let room = cells.saturating_sub(row_width(first).max(row_width(rest))).max(2);
    let mut spans = body.iter().peekable();
    let mut start = 0;
    let mut rows = Vec::new();
    for range in wrap(&text, room) {
        let mut row = if rows.is_empty() { first } else { rest }.to_vec();
        // A space that hangs over the edge is not drawn.
        let part = &text[range.clone()];
        let hangs = part.ends_with(' ') && (range.end < text.len() || width(part) > room);
        let shown_end = range.end - usize::from(hangs);
        while let Some(span) = spans.peek() {
            let end = start + span.content.len();
            if let Some(part) = text.get(start.max(range.start)..end.min(shown_end))
                && !part.is_empty()
            {
                row.push(Span::styled(part.to_owned(), span.style));
            }
            if end > range.end {
                break;
            }
            start = end;
            spans.next();
        }
        rows.push(row);
    }
    rows
}

/// Gives `style` to each place where the normalized `term` occurs.
pub fn highlight(row: Row, term: &str, style: Style) -> Row {
    let mut marked = Vec::new();
    for span in row {
        let mut done = 0;
        for found in find_normalized(&span.content, term) {
            let start = found.start.max(done);
            marked.push(Span::styled(span.content[done..start].to_owned(), span.style));
            marked.push(Span::styled(span.content[start..found.end].to_owned(), style));
            done = found.end;
        }
        marked.push(Span::styled(span.content[done..].to_owned(), span.style));
    }
    marked
}
