//! Moving through a list or a page.

use super::ScrollBounds;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Motion {
    By(isize),
    Pages(isize),
    Top,
    Bottom,
}

impl Motion {
    pub fn apply(self, position: usize, ScrollBounds { visible, max_offset }: ScrollBounds) -> usize {
        let moved = |rows: isize| position.min(max_offset).saturating_add_signed(rows).min(max_offset);
        match self {
            Self::By(rows) => moved(rows),
            Self::Pages(pages) => moved(pages * visible.saturating_sub(1).max(1).cast_signed()),
            Self::Top => 0,
            Self::Bottom => max_offset,
        }
    }

    /// For a page whose position counts up from its end.
    pub const fn reversed(self) -> Self {
        match self {
            Self::By(rows) => Self::By(-rows),
            Self::Pages(pages) => Self::Pages(-pages),
            Self::Top => Self::Bottom,
            Self::Bottom => Self::Top,
        }
    }

    /// The item that this motion leads to from `current`, or the first when there is none.
    pub fn through<T: Copy + PartialEq>(self, items: &[T], current: Option<T>) -> Option<T> {
        let bounds = ScrollBounds { visible: 10, max_offset: items.len().saturating_sub(1) };
        let index = match items.iter().position(|item| Some(*item) == current) {
            Some(position) => self.apply(position, bounds),
            None => 0,
        };
        items.get(index).copied()
    }
}
