//! Syntax colours and search marks, put on a row only when it is drawn. So neither makes a long diff be laid out again.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use ratatui::style::Style;

use super::{Colours, Patch};
use crate::console::theme::{Role, Theme};
use crate::console::widgets::rows::restyle;
use crate::console::widgets::{Line, Row};
use crate::text::find_normalized;

/// A part of a patch's line that a row shows.
#[derive(Clone, Debug, PartialEq)]
pub struct Excerpt {
    pub patch: Arc<Patch>,
    pub line: usize,
    /// The byte of the shown line at which it starts.
    pub start: usize,
    /// Which of the row's spans it is.
    pub spans: Range<usize>,
}

impl Excerpt {
    /// A match may run on from the row above, or into the one below.
    fn matches(&self, length: usize, term: &str) -> impl Iterator<Item = Range<usize>> {
        let text = self.patch.lines[self.line].shown();
        // A full-width letter takes three bytes for one of the term's.
        let reach = 3 * term.len();
        let from = text.floor_char_boundary(self.start.saturating_sub(reach));
        let near = &text[from..text.ceil_char_boundary(self.start + length + reach)];
        find_normalized(near, term).into_iter().map(move |found| from + found.start..from + found.end)
    }
}

/// `colours` go by each patch's fingerprint. `term` is normalized.
pub fn paint(line: &Line, colours: &HashMap<u64, Arc<Colours>>, term: Option<&str>, theme: &Theme) -> Row {
    let mut row = line.row.clone();
    for excerpt in line.code.iter().rev() {
        let tokens = colours.get(&excerpt.patch.fingerprint).into_iter().flat_map(|colours| colours.of(excerpt.line));
        let tokens = tokens.map(|(bytes, role)| (bytes, theme.style(role)));
        // A theme that gives changed lines or words a colour of their own has chosen that over the syntax.
        let unless_coloured = |own: Style, syntax| if own.fg.is_some() { own } else { own.patch(syntax) };
        let mut spans = restyle(&row[excerpt.spans.clone()], excerpt.start, tokens, unless_coloured);
        if let Some(term) = term {
            let length = spans.iter().map(|span| span.content.len()).sum();
            let found = excerpt.matches(length, term).map(|bytes| (bytes, theme.style(Role::Found)));
            spans = restyle(&spans, excerpt.start, found, |_, found| found);
        }
        row.splice(excerpt.spans.clone(), spans);
    }
    row
}
