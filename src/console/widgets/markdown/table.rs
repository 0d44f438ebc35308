//! A Markdown table, with its cells wrapped to fit.

use ratatui::text::Span;

use crate::console::theme::{Role, Theme};
use crate::console::widgets::{Row, justify, row_width, wrap_row};

const MIN_COLUMN_WIDTH: usize = 6;
const DIVIDER: &str = " │ ";

pub struct TableRow {
    /// Of its line in the source.
    pub number: usize,
    pub cells: Vec<Row>,
}

/// Rows, each with the number of its line in the source. The first of `table`'s rows is its head.
pub fn lay_out(table: &[TableRow], cells: usize, theme: &Theme) -> Vec<(usize, Row)> {
    let columns = table.first().map_or(0, |head| head.cells.len());
    let room = cells.saturating_sub(3 * columns.saturating_sub(1));
    let join = |parts: Vec<Row>| parts.join(&theme.span(Role::Border, DIVIDER));
    if room < columns * MIN_COLUMN_WIDTH {
        return table.iter().map(|row| (row.number, join(row.cells.clone()))).collect();
    }
    let widest = |column: usize| table.iter().filter_map(|row| row.cells.get(column)).map(|cell| row_width(cell)).max();
    let mut widths: Vec<usize> = (0..columns).map(|column| widest(column).unwrap_or(0).min(room)).collect();
    for _ in room..widths.iter().sum() {
        if let Some(widest) = widths.iter_mut().max() {
            *widest -= 1;
        }
    }
    let mut rows = Vec::new();
    for (index, row) in table.iter().enumerate() {
        let emphasise = |span: &Span<'static>| {
            if index == 0 { span.clone().patch_style(theme.style(Role::Strong)) } else { span.clone() }
        };
        let wrap = |(cell, width): (&Row, &usize)| wrap_row(&cell.iter().map(emphasise).collect::<Row>(), *width);
        let wrapped: Vec<Vec<Row>> = row.cells.iter().zip(&widths).map(wrap).collect();
        for line in 0..wrapped.iter().map(Vec::len).max().unwrap_or(0) {
            let padded = |(cell, width): (&Vec<Row>, &usize)| {
                justify(cell.get(line).cloned().unwrap_or_default(), Vec::new(), *width)
            };
            rows.push((row.number, join(wrapped.iter().zip(&widths).map(padded).collect())));
        }
        if index == 0 {
            let rule: Vec<String> = widths.iter().map(|width| "─".repeat(*width)).collect();
            rows.push((row.number + 1, vec![theme.span(Role::Border, rule.join("─┼─"))]));
        }
    }
    rows
}
