//! A request as it was laid out, and the cursor that moves over it.

use std::ops::Range;

use super::queue::Part;
use crate::console::state::{Motion, ScrollBounds};
use crate::team::requests::{CommentId, Revision};

const MOST_NOTICE_ROWS: usize = 3;
const LEAD_IN_ROWS: usize = 8;

/// What a row of the page shows.
#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    /// These lines of the text or the patch, or a part of them.
    Lines(Range<usize>),
    /// These lines, folded away.
    Gap(Range<usize>),
    Comment(CommentId),
    /// A form's question, one of its options, and the place for words instead.
    Question(usize),
    Option {
        question: usize,
        option: usize,
    },
    OwnWords(usize),
    /// A heading, a blank row or a removed line.
    Other,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Page {
    pub revision: Revision,
    pub part: Part,
    pub rows: Vec<Content>,
    /// How many rows fit on screen.
    pub visible: usize,
    /// It folds away lines of a plan that the person has never read.
    pub hides_unread: bool,
}

/// A place that keeps to its line when the page is laid out anew.
#[derive(Clone, Debug, PartialEq)]
pub struct Cursor {
    row: usize,
    on: Content,
    /// How far down the screen it is.
    offset: usize,
    /// The page was scrolled to its end, and stays there when a notice takes a row from it.
    keeps_end: bool,
}

impl Cursor {
    /// On a line of a text that has yet to be laid out, with some of what leads up to it.
    pub const fn at_line(line: usize) -> Self {
        Self { row: usize::MAX, on: Content::Lines(line..line + 1), offset: LEAD_IN_ROWS, keeps_end: false }
    }
}

/// A cursor's row in one layout, and the first row on screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub row: usize,
    pub top: usize,
}

impl Page {
    pub const fn bounds(&self) -> ScrollBounds {
        ScrollBounds { visible: self.visible, max_offset: self.rows.len().saturating_sub(self.visible) }
    }

    /// With no cursor yet, the page is at its top.
    pub fn position(&self, cursor: Option<&Cursor>) -> Position {
        let Some(cursor) = cursor else { return self.screen_from(0) };
        let row = if self.rows.get(cursor.row) == Some(&cursor.on) { None } else { self.find(&cursor.on) };
        let row = row.unwrap_or(cursor.row).min(self.last_row());
        let end = self.bounds().max_offset;
        if cursor.keeps_end && row + MOST_NOTICE_ROWS >= end {
            return Position { row: row.max(end), top: end };
        }
        let offset = cursor.offset.min(self.visible.saturating_sub(1));
        Position { row, top: row.saturating_sub(offset).min(self.bounds().max_offset) }
    }

    pub fn cursor(&self, Position { row, top }: Position) -> Cursor {
        Cursor {
            row,
            on: self.content(row).clone(),
            offset: row.saturating_sub(top),
            keeps_end: top > 0 && top >= self.bounds().max_offset,
        }
    }

    pub fn content(&self, row: usize) -> &Content {
        self.rows.get(row).unwrap_or(&Content::Other)
    }

    pub const fn shows_end(&self, position: Position) -> bool {
        position.top >= self.bounds().max_offset
    }

    /// One step goes to the next line, and any larger motion scrolls.
    pub fn moved(&self, from: Position, motion: Motion) -> Position {
        match motion {
            Motion::By(1) => self.step(from, (from.row + 1)..self.rows.len()),
            Motion::By(-1) => self.step(from, (0..from.row).rev()),
            Motion::Top => self.screen_from(0),
            Motion::Bottom => {
                let top = self.bounds().max_offset;
                let row = (top..self.rows.len()).rfind(|&row| self.starts_content(row));
                Position { row: row.unwrap_or(self.last_row()), top }
            }
            Motion::By(_) | Motion::Pages(_) => {
                let top = motion.apply(from.top, self.bounds());
                let stays_on_screen = (top..top + self.visible).contains(&from.row);
                if stays_on_screen { Position { top, ..from } } else { self.screen_from(top) }
            }
        }
    }

    /// Scrolls as little as shows the cursor's line whole, with `below` more rows, as far as they fit.
    pub fn reveal(&self, Position { row, top }: Position, below: usize) -> Position {
        let same = self.rows.iter().skip(row).take_while(|content| *content == self.content(row));
        let end = row + same.take(self.visible).count() + below;
        Position { row, top: top.max(end.saturating_sub(self.visible)).min(row) }
    }

    /// Goes to the first line among the rows `ahead`. If that would skip a screenful, it goes one row.
    fn step(&self, from: Position, mut ahead: impl Iterator<Item = usize> + Clone) -> Position {
        if let Some(row) = ahead.clone().take(self.visible).find(|&row| self.starts_content(row)) {
            return self.reveal(Position { row, ..from }, 0);
        }
        let on_screen = from.top..from.top + self.visible;
        match ahead.find(|row| !on_screen.contains(row)) {
            Some(row) if row < from.top => Position { row, top: row },
            Some(row) => Position { row, top: from.top + 1 },
            None => from,
        }
    }

    fn screen_from(&self, top: usize) -> Position {
        let row = (top..top + self.visible).find(|&row| self.starts_content(row));
        Position { row: row.unwrap_or(top), top }
    }

    fn starts_content(&self, row: usize) -> bool {
        let content = self.content(row);
        *content != Content::Other && (row == 0 || content != self.content(row - 1))
    }

    pub fn find(&self, wanted: &Content) -> Option<usize> {
        self.rows.iter().position(|content| match (content, wanted) {
            (Content::Lines(lines) | Content::Gap(lines), Content::Lines(wanted) | Content::Gap(wanted)) => {
                lines.end > wanted.start
            }
            (_, Content::Other) => false,
            _ => content == wanted,
        })
    }

    const fn last_row(&self) -> usize {
        self.rows.len().saturating_sub(1)
    }
}
