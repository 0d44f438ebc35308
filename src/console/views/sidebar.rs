//! Home's panels beside the timeline. Only those with something to say are drawn, the most urgent first.

use ratatui::layout::{Constraint, Layout, Rect};

use super::canvas::{Canvas, Item, cells};
use super::{board, needs, roster, shutdown};
use crate::console::state::{Pane, Target};
use crate::console::widgets::Row;

const FRAME_ROWS: usize = 2;
/// What the team leaves to the next panel, however large it is.
const KEPT_FOR_NEXT: usize = FRAME_ROWS + 2;
/// A width at which a blocker's first row has all that a panel could show.
const UNWRAPPED: usize = 500;

pub struct Section {
    title: &'static str,
    items: Vec<Item>,
    /// The same in a line each, for when rows are short.
    compact: Option<Vec<Item>>,
    is_roster: bool,
    /// It gets a line before any other panel is whole, and is whole before the others get a row.
    is_urgent: bool,
}

impl Section {
    const fn new(title: &'static str, items: Vec<Item>) -> Self {
        Self { title, items, compact: None, is_roster: false, is_urgent: false }
    }

    fn height(&self) -> usize {
        self.items.iter().map(|item| item.rows.len()).sum::<usize>() + FRAME_ROWS
    }

    /// Of decisions a few will do, since the Board has them all.
    fn share(&self) -> usize {
        if self.is_urgent { self.height() } else { self.height().min(FRAME_ROWS + 4) }
    }

    fn shrink(&mut self) {
        if let Some(compact) = self.compact.take() {
            self.items = compact;
        }
    }
}

pub fn height(sections: &[Section]) -> usize {
    sections.iter().map(Section::height).sum()
}

pub fn urgent_height(sections: &[Section]) -> usize {
    sections.iter().filter(|section| section.is_urgent).map(Section::height).sum()
}

/// The team, then the summaries, for a column of `width` cells.
pub fn all(canvas: &Canvas<'_>, width: u16) -> Vec<Section> {
    let mut sections = vec![team(canvas, width)];
    sections.extend(summaries(canvas, width));
    sections
}

pub fn team(canvas: &Canvas<'_>, width: u16) -> Section {
    let compact = Some(roster::compact_items(canvas, inside(width)));
    Section { compact, is_roster: true, is_urgent: true, ..Section::new("Team", roster::items(canvas, inside(width))) }
}

pub fn summaries(canvas: &Canvas<'_>, width: u16) -> Vec<Section> {
    let width = inside(width);
    let snapshot = &canvas.state.snapshot;
    let brief = |mut rows: Vec<Row>| {
        rows.truncate(2);
        Item::plain(rows)
    };
    let waiting = snapshot.waiting().map(|request| needs::item(canvas, request, width, false)).collect();
    let compact = Some(snapshot.waiting().map(|request| needs::compact_item(canvas, request, width)).collect());
    let mut sections = vec![Section { compact, is_urgent: true, ..Section::new("Needs you", waiting) }];
    if let Some(shutdown) =
        snapshot.shutdown.as_ref().filter(|shutdown| !shutdown.end && !shutdown.roll_call.is_empty())
    {
        let roll_call = vec![Item::plain(shutdown::roll_call(canvas, shutdown, width))];
        sections.push(Section { is_urgent: true, ..Section::new("Roll call", roll_call) });
    }
    let blockers = snapshot.board.blockers.iter().map(|each| board::blocker_rows(canvas, each, width));
    let lines = snapshot.board.blockers.iter().map(|each| board::blocker_rows(canvas, each, UNWRAPPED));
    let compact = Some(lines.map(|rows| Item::plain(rows.into_iter().take(1).collect())).collect());
    let blockers = blockers.map(brief).collect();
    sections.push(Section { compact, is_urgent: true, ..Section::new("Blockers", blockers) });
    let confirmed = snapshot.remembered_decisions().filter(|item| item.is_the_persons()).take(10);
    let decisions = confirmed
        .map(|item| board::remembered_rows(canvas, item, width))
        .chain(snapshot.board.decisions.iter().map(|each| board::decision_rows(canvas, each, width)));
    sections.push(Section::new("Decisions", decisions.map(brief).collect()));
    sections.retain(|section| !section.items.is_empty());
    sections
}

/// The team goes to a line each if that makes room for the others, and the other lists only for what is urgent.
/// Says whether all have their share of `rows` then.
pub fn shrink_to(sections: &mut [Section], rows: usize) -> bool {
    let wanted = |sections: &[Section]| sections.iter().map(Section::share).sum::<usize>();
    if wanted(sections) > rows {
        sections.iter_mut().filter(|section| section.is_roster).for_each(Section::shrink);
    }
    let fits = wanted(sections) <= rows;
    if urgent_height(sections) > rows {
        sections.iter_mut().for_each(Section::shrink);
    }
    fits
}

/// The rows of each section that shows. Those that do not are always the last.
fn heights(sections: &[Section], mut left: usize) -> Vec<usize> {
    let mut heights = Vec::new();
    for (index, section) in sections.iter().enumerate().take_while(|(_, section)| section.is_urgent) {
        let rows = if section.is_roster {
            let has_urgent_next = sections.get(index + 1).is_some_and(|next| next.is_urgent);
            let kept = if has_urgent_next && left >= 2 * KEPT_FOR_NEXT { KEPT_FOR_NEXT } else { 0 };
            section.height().min(left - kept)
        } else if left > FRAME_ROWS {
            FRAME_ROWS + 1
        } else {
            break;
        };
        heights.push(rows);
        left -= rows;
    }
    for (index, section) in sections.iter().enumerate() {
        if index == heights.len() {
            if left <= FRAME_ROWS {
                break;
            }
            heights.push(0);
        }
        let more = section.height().saturating_sub(heights[index]).min(left);
        heights[index] += more;
        left -= more;
    }
    if let Some(last) = heights.last_mut() {
        *last += left;
    }
    heights
}

/// The last panel's border names those that have no room.
pub fn draw(canvas: &mut Canvas<'_>, area: Rect, mut sections: Vec<Section>) {
    shrink_to(&mut sections, area.height.into());
    let heights = heights(&sections, area.height.into());
    let left_out: Vec<&str> = sections[heights.len()..].iter().map(|section| section.title).collect();
    let areas = Layout::vertical(heights.into_iter().map(|rows| Constraint::Length(cells(rows)))).split(area);
    for (section, &area) in sections.into_iter().zip(areas.iter()) {
        let focused = section.is_roster && canvas.state.pane == Pane::List && !canvas.state.composer.active;
        if section.is_roster {
            canvas.target(area, Target::Pane(Pane::List));
        }
        let inside = canvas.titled(area, section.title, focused);
        canvas.list(inside, section.items, focused);
        if !left_out.is_empty() && areas.last() == Some(&area) {
            canvas.more_below(inside, &format!("▾ more: {}", left_out.join(", ")));
        }
    }
}

fn inside(width: u16) -> usize {
    width.saturating_sub(4).into()
}
