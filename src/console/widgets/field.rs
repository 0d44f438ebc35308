//! Lays out a text field, and finds the cell where the terminal's own cursor belongs.

use crate::console::state::Field;
use crate::text::{reveal, width, wrap};

/// The rows of a field around its caret.
pub struct FieldRows {
    pub rows: Vec<String>,
    pub caret_row: usize,
    pub caret_column: usize,
}

impl FieldRows {
    pub fn new(field: &Field, cells: usize, max_rows: usize) -> Self {
        // The last cell is kept free, so the caret has a place at the end of a full row.
        let cells = cells.saturating_sub(1).max(2);
        let max_rows = max_rows.max(1);
        let shown = |text: &str| reveal(text).replace('\t', "    ");
        let (caret_line, before_caret) = field.caret();
        let mut layout = Self { rows: Vec::new(), caret_row: 0, caret_column: 0 };
        let nearby = field.lines().iter().enumerate().skip(caret_line.saturating_sub(max_rows)).take(2 * max_rows);
        for (number, line) in nearby {
            let line = shown(line);
            let caret = shown(before_caret).len();
            for row in wrap(&line, cells) {
                if number == caret_line && caret >= row.start {
                    layout.caret_row = layout.rows.len();
                    layout.caret_column = width(&line[row.start..caret.min(row.end)]).min(cells);
                }
                layout.rows.push(line[row].to_owned());
            }
        }
        let hidden = (layout.caret_row + 1).saturating_sub(max_rows);
        layout.rows.drain(..hidden);
        layout.rows.truncate(max_rows);
        layout.caret_row -= hidden;
        layout
    }
}
