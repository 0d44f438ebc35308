//! Rows that know which lines of a text they show, so that a cursor can point into the text.

use std::ops::Range;

use super::diff::Excerpt;
use super::{Row, wrap_row};
use crate::console::theme::{Role, Theme};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Line {
    pub row: Row,
    /// Counted from 0. Empty for a blank row, and for a line that a diff shows as removed.
    pub source: Range<usize>,
    /// It stands for lines that are folded away.
    pub is_gap: bool,
    pub code: Vec<Excerpt>,
}

impl Line {
    pub fn of(number: usize, row: Row) -> Self {
        Self { source: number..number + 1, ..Self::decoration(row) }
    }

    pub fn decoration(row: Row) -> Self {
        Self { row, ..Self::default() }
    }

    pub fn followed_by(mut self, next: Self) -> Self {
        let shift = self.row.len();
        let shifted =
            |excerpt: Excerpt| Excerpt { spans: excerpt.spans.start + shift..excerpt.spans.end + shift, ..excerpt };
        self.code.extend(next.code.into_iter().map(shifted));
        self.row.extend(next.row);
        self
    }
}

/// Lines as they were typed, of which the first has the number `first`.
pub fn source_lines(lines: &[&str], first: usize, cells: usize, theme: &Theme) -> Vec<Line> {
    let mut laid_out = Vec::new();
    for (number, line) in (first..).zip(lines) {
        let rows = wrap_row(&[theme.span(Role::Text, expand_tabs(line))], cells);
        laid_out.extend(rows.into_iter().map(|row| Line::of(number, row)));
    }
    laid_out
}

pub fn expand_tabs(line: &str) -> String {
    line.replace('\t', "    ")
}
