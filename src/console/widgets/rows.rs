//! Rows of styled text: measured, cut and wrapped in cells.

use std::ops::Range;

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
pub fn justify(left: Row, right: Row, cells: usize) -> Row {
    let right = fit(right, cells);
    let room = cells - row_width(&right);
    let mut row = fit(left, room.saturating_sub(usize::from(!right.is_empty())));
    row.push(Span::raw(" ".repeat(room - row_width(&row))));
    row.extend(right);
    row
}

/// Wraps `body` to `cells`, with `first` before its first row and `rest` before the others.
pub fn wrap_indented(
    first: &[Span<'static>],
    rest: &[Span<'static>],
    body: &[Span<'static>],
    cells: usize,
) -> Vec<Row> {
    let room = cells.saturating_sub(row_width(first).max(row_width(rest)));
    wrapped(body, room).map(|(start, row)| [if start == 0 { first } else { rest }.to_vec(), row].concat()).collect()
}

pub fn wrap_row(body: &[Span<'static>], cells: usize) -> Vec<Row> {
    wrapped(body, cells).map(|(_, row)| row).collect()
}

/// The rows of `body`, each with the byte at which it starts.
pub(super) fn wrapped(body: &[Span<'static>], cells: usize) -> impl Iterator<Item = (usize, Row)> {
    let text: String = body.iter().map(|span| span.content.as_ref()).collect();
    let room = cells.max(2);
    let mut spans = body.iter().peekable();
    let mut start = 0;
    wrap(&text, room).into_iter().map(move |range| {
        let mut row = Vec::new();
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
        (range.start, row)
    })
}

/// Mixes `styles`, which are sorted byte ranges of a text, into `spans`, which show that text from byte `start`.
pub(super) fn restyle(
    spans: &[Span<'static>],
    mut start: usize,
    styles: impl Iterator<Item = (Range<usize>, Style)>,
    mix: impl Fn(Style, Style) -> Style,
) -> Row {
    let mut styles = styles.peekable();
    let mut row = Vec::new();
    for span in spans {
        let mut rest = span.content.as_ref();
        while !rest.is_empty() {
            while styles.next_if(|(bytes, _)| bytes.end <= start).is_some() {}
            let (length, style) = match styles.peek() {
                Some((bytes, style)) if bytes.start <= start => (bytes.end - start, mix(span.style, *style)),
                Some((bytes, _)) => (bytes.start - start, span.style),
                None => (rest.len(), span.style),
            };
            let part;
            (part, rest) = rest.split_at(rest.ceil_char_boundary(length));
            row.push(Span::styled(part.to_owned(), style));
            start += part.len();
        }
    }
    row
}

/// Gives `style` to each place where the normalized `term` occurs.
pub fn highlight(row: Row, term: &str, style: Style) -> Row {
    let marked = |span: Span<'static>| {
        let found = find_normalized(&span.content, term).into_iter().map(|bytes| (bytes, style));
        restyle(&[span], 0, found, |_, found| found)
    };
    row.into_iter().flat_map(marked).collect()
}
