//! What every view draws on, with the drawing helpers that they share.

use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::Duration;

use jiff::ZonedDateTime;
use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Margin, Position, Rect};
use ratatui::text::Span;
use ratatui::widgets::{Block, BorderType, Clear, Widget};

use crate::console::keymap::Action;
use crate::console::state::{Drawn, Field, ListAnchor, ScrollBounds, State, Target};
use crate::console::theme::{Role, Theme};
use crate::console::widgets::{
    FieldRows, LayoutCache, Line, Row, diff, fit, justify, row_width, wrap_indented, wrap_row,
};
use crate::team::time::Time;
use crate::text::counted;

/// From this width on, a view shows its list and its details side by side.
pub const TWO_COLUMNS: u16 = 72;

pub struct Canvas<'a> {
    pub state: &'a State,
    pub theme: &'a Theme,
    pub buffer: &'a mut Buffer,
    pub layout_cache: &'a mut LayoutCache,
    pub drawn: Drawn,
}

/// One entry of a list.
pub struct Item {
    pub rows: Vec<Row>,
    pub target: Option<Target>,
    pub selected: bool,
}

impl Item {
    pub const fn plain(rows: Vec<Row>) -> Self {
        Self { rows, target: None, selected: false }
    }
}

pub fn row_count(items: &[Item]) -> usize {
    items.iter().map(|item| item.rows.len()).sum()
}

/// The cells inside a panel's borders and margins.
pub fn inner_width(panel_width: u16) -> usize {
    panel_width.saturating_sub(4).into()
}

pub fn cells(count: usize) -> u16 {
    count.try_into().unwrap_or(u16::MAX)
}

/// The entries of a long list that could be on screen with the selected one, and so are worth laying out.
pub fn near_selection(selected: usize, area: Rect) -> RangeInclusive<usize> {
    selected.saturating_sub(area.height.into())..=selected + usize::from(area.height)
}

pub fn height_of(rows: &[Row]) -> Constraint {
    Constraint::Length(cells(rows.len()))
}

impl Canvas<'_> {
    pub fn span(&self, role: Role, text: impl AsRef<str>) -> Span<'static> {
        self.theme.span(role, text)
    }

    /// `spans` in a row, with a dim `separator` between them.
    pub fn join(&self, spans: impl IntoIterator<Item = Span<'static>>, separator: &str) -> Row {
        let mut row = Vec::new();
        for span in spans {
            if !row.is_empty() {
                row.push(self.span(Role::Dim, separator));
            }
            row.push(span);
        }
        row
    }

    /// Text in one role, wrapped.
    pub fn wrapped(&self, role: Role, text: &str, cells: usize) -> Vec<Row> {
        wrap_row(&[self.span(role, text)], cells)
    }

    /// The same, keeping the text's line breaks.
    pub fn wrapped_lines(&self, role: Role, text: &str, cells: usize) -> Vec<Row> {
        text.lines().flat_map(|line| self.wrapped(role, line, cells)).collect()
    }

    /// A labelled value, wrapped under itself.
    pub fn fact(&self, label: &str, role: Role, value: &str, cells: usize) -> Vec<Row> {
        let label = self.span(Role::Dim, format!("{label:13}"));
        wrap_indented(&[label], &[self.span(Role::Text, " ".repeat(13))], &[self.span(role, value)], cells)
    }

    /// `a approve`, with the key that the action has now.
    pub fn hint(&self, action: Action, label: &str) -> Row {
        let key = self.state.key(action);
        // An action with no key shows as its command, and a label that repeats that is left out.
        let is_redundant = key.strip_prefix(':').is_some_and(|command| command.replace(['_', '-'], " ") == label);
        let label = if is_redundant { "   ".to_owned() } else { format!(" {label}   ") };
        vec![self.span(Role::Key, key), self.span(Role::Dim, label)]
    }

    pub fn local(&self, time: Time) -> ZonedDateTime {
        time.timestamp().to_zoned_datetime(self.state.zone.clone())
    }

    /// In minutes at the finest, so that a quiet screen stays still.
    pub fn age(&self, time: Time) -> String {
        self.duration(self.state.now.since(time))
    }

    pub fn duration(&self, duration: Duration) -> String {
        if duration.as_secs() < 60 { "<1m".to_owned() } else { crate::text::age(duration) }
    }

    pub fn target(&mut self, area: Rect, target: Target) {
        self.drawn.targets.push((area, target));
    }

    /// Draws on the first line of `area`.
    pub fn row(&mut self, area: Rect, row: Row) {
        let area = area.intersection(self.buffer.area);
        if area.is_empty() {
            return;
        }
        let mut x = area.x;
        for span in fit(row, area.width.into()) {
            (x, _) = self.buffer.set_stringn(x, area.y, &span.content, (area.right() - x).into(), span.style);
        }
    }

    pub fn rows(&mut self, area: Rect, rows: impl IntoIterator<Item = Row>) {
        for (line, row) in area.rows().zip(rows) {
            self.row(line, row);
        }
    }

    /// Draws a frame with a title on the left and a note on the right, and returns its inside.
    pub fn panel(&mut self, area: Rect, title: Row, note: Row, focused: bool) -> Rect {
        let (role, kind) = if focused { (Role::Focus, BorderType::Thick) } else { (Role::Border, BorderType::Rounded) };
        Block::bordered().border_type(kind).border_style(self.theme.style(role)).render(area, self.buffer);
        let edge = Rect { height: area.height.min(1), ..area.inner(Margin::new(1, 0)) };
        let padded = |row: Row| [vec![Span::raw(" ")], row, vec![Span::raw(" ")]].concat();
        let room = usize::from(edge.width);
        let title = padded(fit(title, room.saturating_sub(2)));
        if !note.is_empty() {
            let note = padded(note);
            if row_width(&note) + row_width(&title) < room {
                self.label(Rect { x: edge.right() - cells(row_width(&note)), ..edge }, note);
            }
        }
        self.label(edge, title);
        area.inner(Margin::new(if area.width > 20 { 2 } else { 1 }, 1))
    }

    /// Draws over a border without taking on its style.
    fn label(&mut self, area: Rect, row: Row) {
        let area = Rect { width: cells(row_width(&row)).min(area.width), ..area };
        self.clear(area);
        self.row(area, row);
    }

    pub fn titled(&mut self, area: Rect, title: &str, focused: bool) -> Rect {
        self.panel(area, vec![self.span(Role::Title, title)], Vec::new(), focused)
    }

    /// A panel over the middle of `area`. What lies under it no longer counts as shown.
    pub fn popup(&mut self, area: Rect, title: &str, width: u16, inner_rows: usize) -> Rect {
        let area = area.centered(Constraint::Max(width), Constraint::Max(cells(inner_rows + 2)));
        // A wide character that straddles the left edge would be drawn over the border.
        for y in area.top()..area.bottom() {
            if let Some(x) = area.x.checked_sub(1)
                && let Some(cell) = self.buffer.cell_mut((x, y))
                && crate::text::width(cell.symbol()) > 1
            {
                cell.set_symbol(" ");
            }
        }
        self.clear(area);
        self.drawn = Drawn { list_anchors: std::mem::take(&mut self.drawn.list_anchors), ..Drawn::default() };
        self.titled(area, title, true)
    }

    pub fn popup_list(&mut self, area: Rect, title: &str, width: u16, items: Vec<Item>) {
        let inside = self.popup(area, title, width, row_count(&items));
        self.list(inside, items, true);
    }

    pub fn popup_page(&mut self, area: Rect, title: &str, width: u16, rows: &[Row], scroll: usize) {
        let inside = self.popup(area, title, width, rows.len());
        self.page(inside, rows, scroll);
    }

    pub fn clear(&mut self, area: Rect) {
        Clear.render(area, self.buffer);
        self.buffer.set_style(area, self.theme.style(Role::Text));
    }

    /// Draws a list, scrolled to show its selection. A marker shows the selection where there is no colour.
    pub fn list(&mut self, area: Rect, items: Vec<Item>, focused: bool) {
        let scroll = self.scroll_to_selection(area, &items);
        let rows = items.into_iter().flat_map(|Item { rows, target, selected }| {
            rows.into_iter().enumerate().map(move |(index, row)| (row, target, selected && index == 0))
        });
        let mut rows = rows.skip(scroll).peekable();
        for (line, (mut row, target, marked)) in area.rows().zip(rows.by_ref()) {
            if marked {
                self.row(Rect { x: line.x.saturating_sub(1), width: 1, ..line }, vec![self.span(Role::Key, "▸")]);
            }
            if marked && focused {
                row = justify(row, Vec::new(), line.width.into());
                for span in &mut row {
                    span.style = self.theme.style(Role::Selected);
                }
            }
            self.row(line, row);
            if let Some(target) = target {
                self.target(line, target);
            }
        }
        if rows.peek().is_some() {
            self.more_below(area, "▾ more");
        }
    }

    /// How many rows to leave out. The list moves as little as it can, so that what is clicked stays under the pointer.
    fn scroll_to_selection(&mut self, area: Rect, items: &[Item]) -> usize {
        let Some(selected) = items.iter().position(|item| item.selected) else { return 0 };
        let top_of = |index: usize| row_count(&items[..index]);
        let ending_before = |index: usize| top_of(index).saturating_sub(area.height.into());
        let origin = area.as_position();
        let anchor = self.state.drawn.list_anchors.iter().find(|anchor| anchor.origin == origin);
        let unmoved = anchor.and_then(|anchor| {
            let index = items.iter().position(|item| item.target == Some(anchor.selection))?;
            top_of(index).checked_sub(anchor.line)
        });
        let heading = items[..selected].iter().rposition(|item| item.target.is_some()).map_or(0, |index| index + 1);
        let wanted = match unmoved {
            // On the way up, a heading comes into view with the entry below it.
            Some(scroll) if scroll > top_of(selected) || heading == 0 => top_of(heading),
            scroll => scroll.unwrap_or(0),
        };
        let scroll = wanted.clamp(ending_before(selected + 1), ending_before(items.len())).min(top_of(selected));
        if let Some(selection) = items[selected].target.filter(|_| scroll > 0) {
            self.drawn.list_anchors.push(ListAnchor { origin, selection, line: top_of(selected) - scroll });
        }
        scroll
    }

    /// Draws what fits of `rows`, from row `scroll`.
    pub fn page<'r>(
        &mut self,
        area: Rect,
        rows: impl IntoIterator<Item = &'r Row, IntoIter: ExactSizeIterator>,
        scroll: usize,
    ) {
        let rows = rows.into_iter();
        let total = rows.len();
        let scroll = scroll.min(total.saturating_sub(area.height.into()));
        self.window(area, rows.skip(scroll).cloned(), total, scroll);
    }

    /// The same, given only the rows from `scroll` on, out of `total`.
    pub fn window(&mut self, area: Rect, rows: impl IntoIterator<Item = Row>, total: usize, scroll: usize) {
        let visible = usize::from(area.height);
        let max_offset = total.saturating_sub(visible);
        self.rows(area, rows);
        self.drawn.scroll = ScrollBounds { visible, max_offset };
        if scroll < max_offset {
            let key = self.state.key(Action::PageDown);
            self.more_below(area, &format!("▾ {} · {key}", counted(max_offset - scroll, "more line")));
        }
    }

    /// A line with the syntax colours known so far, and `term` marked. Its code is reported, for the highlighter.
    pub fn painted(&mut self, line: &Line, term: Option<&str>) -> Row {
        for excerpt in &line.code {
            match self.drawn.code.iter_mut().find(|(patch, _)| *patch == excerpt.patch) {
                Some((_, shown)) => *shown = usize::max(*shown, excerpt.line + 1),
                None => self.drawn.code.push((Arc::clone(&excerpt.patch), excerpt.line + 1)),
            }
        }
        diff::paint(line, &self.state.colours, term, self.theme)
    }

    /// A note on the border under `area`.
    pub fn more_below(&mut self, area: Rect, text: &str) {
        let note = vec![self.span(Role::Unread, format!(" {text} "))];
        let width = cells(row_width(&note)).min(area.width);
        let edge = Rect { x: area.right() - width, y: area.bottom(), width, height: area.height.min(1) };
        self.label(edge.intersection(self.buffer.area), note);
    }

    /// Draws a field's rows, with the terminal's own cursor at the caret so that input methods work.
    pub fn field(&mut self, area: Rect, layout: &FieldRows, active: bool) {
        let role = if active { Role::Text } else { Role::Dim };
        let hidden = layout.caret_row.saturating_sub(area.height.saturating_sub(1).into());
        let rows: Vec<Row> = layout.rows.iter().skip(hidden).map(|row| vec![self.span(role, row)]).collect();
        self.rows(area, rows);
        let caret =
            Position::new(area.x.saturating_add(cells(layout.caret_column)), area.y + cells(layout.caret_row - hidden));
        if active && area.contains(caret) {
            self.drawn.caret = Some(caret);
        }
    }

    /// A one-line field after its `sign`.
    pub fn command_line(&mut self, line: Rect, sign: &str, field: &Field) {
        let [sign_area, typed] = line.layout(&Layout::horizontal([Constraint::Length(1), Constraint::Fill(1)]));
        self.row(sign_area, vec![self.span(Role::Key, sign)]);
        self.field(typed, &FieldRows::new(field, typed.width.into(), 1), true);
    }

    /// A few lines in the middle of an area with nothing else to show.
    pub fn placeholder(&mut self, area: Rect, rows: Vec<Row>) {
        let rows: Vec<Row> = rows.iter().flat_map(|row| wrap_row(row, area.width.into())).collect();
        let widest = rows.iter().map(|row| row_width(row)).max().unwrap_or(0);
        self.rows(area.centered(Constraint::Max(cells(widest)), Constraint::Max(cells(rows.len()))), rows);
    }
}
