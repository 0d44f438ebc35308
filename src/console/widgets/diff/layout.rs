//! A patch as rows, in one column or two, with a row for each gap.

use std::ops::Range;
use std::sync::Arc;

use ratatui::style::Style;
use ratatui::text::Span;

use super::{Excerpt, Folds, LineKind, Patch};
use crate::console::theme::{Role, Theme};
use crate::console::widgets::rows::{restyle, wrapped};
use crate::console::widgets::{Line, Row, fit, row_width};
use crate::text::{counted, width};

pub struct Layout<'a> {
    pub patch: &'a Arc<Patch>,
    pub folds: &'a Folds,
    /// Prose shows no numbers, and its rows point at lines of the new text. A file's point at lines of the patch.
    pub is_prose: bool,
    pub cells: usize,
    pub theme: &'a Theme,
}

impl Layout<'_> {
    pub fn lines(&self) -> Vec<Line> {
        let lines = &self.patch.lines;
        let last_number = |before| lines.iter().rev().find_map(|line| line.kind.number(before)).unwrap_or(0);
        let digits = (last_number(true).max(last_number(false)) + 1).to_string().len();
        let mut gaps = self.folds.gaps(self.patch, |index| self.source(index..index + 1).start).into_iter().peekable();
        let mut laid_out = Vec::new();
        let mut index = 0;
        while index < lines.len() {
            let (indexes, rows) = match gaps.next_if(|gap| gap.start == index) {
                Some(gap) => (gap.clone(), vec![self.gap(gap, digits)]),
                None if self.patch.is_side_by_side => self.two_columns(index, digits),
                None => (index..index + 1, self.column(index, lines[index].kind.is_removed(), digits, self.cells)),
            };
            index = indexes.end;
            laid_out.extend(rows.into_iter().map(|row| Line { source: self.source(indexes.clone()), ..row }));
        }
        laid_out
    }

    fn source(&self, indexes: Range<usize>) -> Range<usize> {
        match self.patch.lines[indexes.start].kind.number(false) {
            _ if !self.is_prose => indexes,
            Some(number) => number..number + indexes.len(),
            None => 0..0,
        }
    }

    fn gap(&self, indexes: Range<usize>, digits: usize) -> Line {
        let margin = if self.is_prose { String::new() } else { " ".repeat(digits + 1) };
        let mut row =
            vec![self.theme.span(Role::Gap, format!("{margin}⋯ {}", counted(indexes.len(), "unchanged line")))];
        if indexes.end < self.patch.lines.len() {
            row.extend(self.section(indexes).map(|section| self.theme.span(Role::Dim, format!("  {section}"))));
        }
        Line { is_gap: true, ..Line::decoration(fit(row, self.cells)) }
    }

    /// The hidden line that the code after a gap belongs to, such as its function's first, or a heading.
    fn section(&self, gap: Range<usize>) -> Option<&str> {
        let texts = |indexes: Range<usize>| self.patch.lines[indexes].iter().map(super::PatchLine::shown);
        if self.is_prose {
            return texts(gap).rfind(|text| text.starts_with('#'));
        }
        let depth = |text: &str| text.find(|c| c != ' ');
        let mut inner = texts(gap.end..self.patch.lines.len()).find_map(depth)?;
        let mut outer = texts(0..gap.end).rev().filter(|text| {
            let is_outer =
                depth(text).is_some_and(|depth| depth < inner) && text.trim_start().starts_with(char::is_alphabetic);
            inner = depth(text).filter(|_| is_outer).unwrap_or(inner);
            is_outer
        });
        // A method says more than the class around it, and than a loop in it.
        outer.find(|text| depth(text) <= Some(4) && (depth(text) == Some(0) || !is_statement(text))).map(str::trim)
    }

    /// The rows of the line at `index`, and of the added line that stands beside it.
    fn two_columns(&self, index: usize, digits: usize) -> (Range<usize>, Vec<Line>) {
        let lines = &self.patch.lines;
        let (old, new) = match lines[index].kind {
            LineKind::Kept { .. } => (Some(index), Some(index)),
            LineKind::Added { .. } => (None, Some(index)),
            LineKind::Removed { .. } => {
                (Some(index), Some(index + 1).filter(|next| lines.get(*next).is_some_and(|line| line.kind.is_added())))
            }
        };
        let half = self.cells.saturating_sub(1) / 2;
        let [mut left, mut right] = [(old, true), (new, false)]
            .map(|(index, before)| index.map_or_else(Vec::new, |at| self.column(at, before, digits, half)).into_iter());
        let mut rows = Vec::new();
        for _ in 0..left.len().max(right.len()) {
            let mut row = padded(left.next().unwrap_or_default(), half, Style::new());
            row.row.push(self.theme.span(Role::Border, "│"));
            rows.push(row.followed_by(right.next().unwrap_or_default()));
        }
        (index..new.unwrap_or(index) + 1, rows)
    }

    /// A line with its number and its sign. `before` says which of its numbers.
    fn column(&self, index: usize, before: bool, digits: usize, cells: usize) -> Vec<Line> {
        let line = &self.patch.lines[index];
        let (role, sign) = match line.kind {
            LineKind::Added { .. } => (Role::AddedMargin, '+'),
            LineKind::Removed { .. } => (Role::RemovedMargin, '-'),
            LineKind::Kept { .. } => (Role::Dim, ' '),
        };
        let tint = line_style(line.kind, self.theme);
        let margin = |number: &str| {
            let text = if self.is_prose { sign.to_string() } else { format!("{number:>digits$} {sign}") };
            Line::decoration(vec![Span::styled(text, tint.patch(self.theme.style(role))), Span::styled(" ", tint)])
        };
        let mut number = line.kind.number(before).map(|number| (number + 1).to_string());
        let room = cells.saturating_sub(row_width(&margin("").row));
        let mut rows = code_rows(self.patch, index, room, self.theme);
        if line.lacks_newline && line.kind.is_changed() {
            rows.push(Line::decoration(fit(vec![self.theme.span(Role::Dim, "\\ No newline at end of file")], room)));
        }
        rows.into_iter().map(|row| margin(&number.take().unwrap_or_default()).followed_by(row)).collect()
    }
}

/// One line of a patch, wrapped to `cells`, with its tint and its changed words.
pub fn code_rows(patch: &Arc<Patch>, index: usize, cells: usize, theme: &Theme) -> Vec<Line> {
    let line = &patch.lines[index];
    let tint = line_style(line.kind, theme);
    let word = theme.style(if line.kind.is_added() { Role::AddedWord } else { Role::RemovedWord });
    let changed = line.changed_words.iter().map(|bytes| (bytes.clone(), word));
    // A line that wraps goes on under its own indentation.
    let text = line.shown();
    let indent = if width(text) > cells { text.find(|c| c != ' ').unwrap_or(0).min(cells / 3) } else { 0 };
    let body = restyle(&[Span::styled(text[indent..].to_owned(), tint)], indent, changed, Style::patch);
    let rows = wrapped(&body, cells - indent).map(|(start, row)| {
        let code = vec![Excerpt { patch: Arc::clone(patch), line: index, start: indent + start, spans: 0..row.len() }];
        let margin = Line::decoration(Row::from_iter((indent > 0).then(|| Span::styled(" ".repeat(indent), tint))));
        let row = margin.followed_by(Line { code, ..Line::decoration(row) });
        if tint.bg.is_some() { padded(row, cells, tint) } else { row }
    });
    rows.collect()
}

fn line_style(kind: LineKind, theme: &Theme) -> Style {
    match kind {
        LineKind::Added { .. } => theme.style(Role::AddedLine),
        LineKind::Removed { .. } => theme.style(Role::RemovedLine),
        LineKind::Kept { .. } => Style::new(),
    }
}

fn padded(mut line: Line, cells: usize, style: Style) -> Line {
    line.row.push(Span::styled(" ".repeat(cells.saturating_sub(row_width(&line.row))), style));
    line
}

fn is_statement(text: &str) -> bool {
    const KEYWORDS: [&str; 10] = ["if", "else", "elif", "for", "while", "match", "switch", "try", "with", "let"];
    text.split(|c: char| !c.is_alphabetic()).find(|word| !word.is_empty()).is_some_and(|word| KEYWORDS.contains(&word))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::console::widgets::diff::Arrangement;

    fn shown(patch: Patch, is_prose: bool, cells: usize) -> Vec<String> {
        let layout =
            Layout { patch: &patch.into(), folds: &Folds::default(), is_prose, cells, theme: &Theme::default() };
        let text = |line: &Line| String::from_iter(line.row.iter().map(|span| span.content.as_ref()));
        layout.lines().iter().map(|line| format!("{:?} {}", line.source, text(line).trim_end())).collect()
    }

    #[test]
    fn a_plans_rows_point_at_the_new_text_and_its_gaps_say_what_they_hide() {
        let old = format!("# Steps\n{}a tpyo", "same\n".repeat(20));
        let rows = shown(Patch::between("", &old, &old.replace("tpyo", "typo")), true, 40);
        assert_eq!(rows[..2], ["0..18 ⋯ 18 unchanged lines  # Steps", "18..19   same"]);
        assert_eq!(rows[4..], ["0..0 - a tpyo", "21..22 + a typo"]);
    }

    #[test]
    fn each_column_wraps_on_its_own() {
        let arrangement = Arrangement { is_side_by_side: true, ..Arrangement::default() };
        let rows = shown(Patch::parse("a", " 認証\n-one\n+one two three\n+added\n", arrangement), false, 25);
        let expected = [
            "0..1 1   認証    │1   認証",
            "1..3 2 - one     │2 + one two",
            "1..3             │  + three",
            "3..4             │3 + added",
        ];
        assert_eq!(rows, expected);
    }

    #[test]
    fn a_gap_names_the_function_that_it_ends_in() {
        let code = " impl Cart {\n     fn total() {\n         if a {\n".to_owned() + &"             b();\n".repeat(6);
        let rows = shown(Patch::parse("a", &(code + "+            c();\n"), Arrangement::default()), false, 60);
        assert_eq!(rows[0], "0..6    ⋯ 6 unchanged lines  fn total() {");
    }
}
