//! Rows that know which lines of a text they show, so that a cursor can point into the text.

use std::ops::Range;

use super::{Row, hang};
use crate::console::theme::{Role, Theme};

#[derive(Clone, Debug, PartialEq)]
pub struct Line {
    pub row: Row,
    /// Counted from 0. Empty for a gap, and for a line that a diff shows as removed.
    pub source: Range<usize>,
}

impl Line {
    pub const fn of(number: usize, row: Row) -> Self {
        Self { row, source: number..number + 1 }
    }

    pub const fn decoration(row: Row) -> Self {
        Self { row, source: 0..0 }
    }
}

/// Lines as they were typed, of which the first has the number `first`.
pub fn source_lines(lines: &[&str], first: usize, cells: usize, theme: &Theme) -> Vec<Line> {
    let mut laid_out = Vec::new();
    for (number, line) in (first..).zip(lines) {
        let rows = hang(&[], &[], &[theme.span(Role::Text, expand_tabs(line))], cells);
        laid_out.extend(rows.into_iter().map(|row| Line::of(number, row)));
    }
    laid_out
}

pub fn expand_tabs(line: &str) -> String {
    line.replace('\t', "    ")
}
