//! A table of one-line rows, which drops its least important columns as the window narrows.

use ratatui::text::Span;

use super::{Row, justify, row_width};

const GAP: usize = 2;

#[derive(Clone, Copy)]
pub struct Column {
    pub title: &'static str,
    /// It is cut to no fewer cells than this. A narrower window loses a column instead.
    pub min: usize,
    /// The column with the lowest goes first.
    pub importance: u8,
    pub right_aligned: bool,
}

/// Lays out `rows`, each of which has a cell for every column.
pub fn align(columns: &[Column], rows: Vec<Vec<Row>>, cells: usize) -> Vec<Row> {
    let widths = widths(columns, &rows, cells);
    let line = |row: Vec<Row>| {
        let mut parts = Vec::new();
        for (index, cell) in row.into_iter().enumerate() {
            match widths[index] {
                None => {}
                Some(width) if columns[index].right_aligned => parts.push(justify(Vec::new(), cell, width)),
                Some(width) => parts.push(justify(cell, Vec::new(), width)),
            }
        }
        parts.join(&Span::raw(" ".repeat(GAP)))
    };
    rows.into_iter().map(line).collect()
}

/// `None` for a column that is dropped.
fn widths(columns: &[Column], rows: &[Vec<Row>], cells: usize) -> Vec<Option<usize>> {
    let widest = |index: usize| rows.iter().map(|row| row_width(&row[index])).max().unwrap_or(0);
    let wanted: Vec<usize> = (0..columns.len()).map(widest).collect();
    let mut widths: Vec<_> =
        columns.iter().zip(&wanted).map(|(column, wanted)| Some(column.min.min(*wanted))).collect();
    let used = |widths: &[Option<usize>]| widths.iter().flatten().map(|width| width + GAP).sum::<usize>();
    while used(&widths) > cells + GAP {
        let shown = (0..columns.len()).filter(|index| widths[*index].is_some());
        let Some(least) = shown.min_by_key(|index| columns[*index].importance) else { break };
        widths[least] = None;
    }
    for _ in used(&widths)..cells + GAP {
        let cut = widths
            .iter_mut()
            .zip(&wanted)
            .filter_map(|(width, wanted)| width.as_mut().filter(|width| **width < *wanted));
        let Some(narrowest) = cut.min() else { break };
        *narrowest += 1;
    }
    widths
}
