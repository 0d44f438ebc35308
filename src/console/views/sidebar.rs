//! Home's panels beside the timeline. Only those with something to say are drawn, the most urgent first.

use ratatui::layout::{Constraint, Layout, Rect};

use super::canvas::{Canvas, Item, cells, inner_width, row_count};
use super::roster::{self, Density};
use super::{board, needs, shutdown};
use crate::console::state::{Pane, Target};
use crate::console::widgets::Row;
use crate::console::workers::Snapshot;

const FRAME_ROWS: usize = 2;
/// The rows that the roster leaves to the next panel, however large the team is.
const KEPT_FOR_NEXT: usize = FRAME_ROWS + 2;
/// A width at which a blocker's first row has all that a panel could show.
const UNWRAPPED: usize = 500;

pub struct Section<'a> {
    title: &'static str,
    body: Body<'a>,
    /// It gets a line before any other panel is whole, and is whole before the others get a row.
    is_urgent: bool,
}

enum Body<'a> {
    /// Laid out only as it is drawn, since a team may be much larger than the screen.
    Roster(&'a Snapshot, Density),
    List {
        items: Vec<Item>,
        /// The same in a line each, for when rows are short.
        compact: Option<Vec<Item>>,
    },
}

impl Section<'_> {
    const fn list(title: &'static str, items: Vec<Item>, compact: Option<Vec<Item>>) -> Self {
        Self { title, body: Body::List { items, compact }, is_urgent: true }
    }

    const fn is_roster(&self) -> bool {
        matches!(self.body, Body::Roster(..))
    }

    fn height(&self) -> usize {
        FRAME_ROWS
            + match &self.body {
                Body::Roster(snapshot, density) => roster::height(snapshot, *density),
                Body::List { items, .. } => row_count(items),
            }
    }

    /// A few decisions will do, since the Board has them all.
    fn wanted_height(&self) -> usize {
        if self.is_urgent { self.height() } else { self.height().min(FRAME_ROWS + 4) }
    }

    fn shrink(&mut self) {
        match &mut self.body {
            Body::Roster(_, density) => *density = Density::Compact,
            Body::List { items, compact } => {
                if let Some(compact) = compact.take() {
                    *items = compact;
                }
            }
        }
    }
}

pub fn height(sections: &[Section<'_>]) -> usize {
    sections.iter().map(Section::height).sum()
}

pub fn urgent_height(sections: &[Section<'_>]) -> usize {
    sections.iter().filter(|section| section.is_urgent).map(Section::height).sum()
}

/// The team, then the summaries, for a column of `width` cells.
pub fn all<'a>(canvas: &Canvas<'a>, width: u16) -> Vec<Section<'a>> {
    let mut sections = vec![team(&canvas.state.snapshot)];
    sections.extend(summaries(canvas, width));
    sections
}

pub const fn team(snapshot: &Snapshot) -> Section<'_> {
    Section { title: "Team", body: Body::Roster(snapshot, Density::Full), is_urgent: true }
}

pub fn summaries(canvas: &Canvas<'_>, width: u16) -> Vec<Section<'static>> {
    let width = inner_width(width);
    let snapshot = &canvas.state.snapshot;
    let brief = |mut rows: Vec<Row>| {
        rows.truncate(2);
        Item::plain(rows)
    };
    let waiting = snapshot.waiting().map(|request| needs::item(canvas, request, width, false)).collect();
    let compact = Some(snapshot.waiting().map(|request| needs::compact_item(canvas, request, width)).collect());
    let mut sections = vec![Section::list("Needs you", waiting, compact)];
    if let Some(shutdown) =
        snapshot.shutdown.as_ref().filter(|shutdown| !shutdown.end && !shutdown.roll_call.is_empty())
    {
        let roll_call = vec![Item::plain(shutdown::roll_call(canvas, shutdown, width))];
        sections.push(Section::list("Roll call", roll_call, None));
    }
    let blockers = snapshot.board.blockers.iter().map(|each| board::blocker_rows(canvas, each, width));
    let lines = snapshot.board.blockers.iter().map(|each| board::blocker_rows(canvas, each, UNWRAPPED));
    let compact = Some(lines.map(|rows| Item::plain(rows.into_iter().take(1).collect())).collect());
    let blockers = blockers.map(brief).collect();
    sections.push(Section::list("Blockers", blockers, compact));
    let confirmed = snapshot.remembered_decisions().filter(|item| item.is_the_persons()).take(10);
    let decisions = confirmed
        .map(|item| board::remembered_rows(canvas, item, width))
        .chain(snapshot.board.decisions.iter().map(|each| board::decision_rows(canvas, each, width)));
    sections.push(Section { is_urgent: false, ..Section::list("Decisions", decisions.map(brief).collect(), None) });
    sections.retain(|section| section.height() > FRAME_ROWS);
    sections
}

/// Compacts the roster if the sections want more than `rows`, and the other lists too if even the urgent ones do not
/// fit. Says whether the first step was enough.
pub fn shrink_to(sections: &mut [Section<'_>], rows: usize) -> bool {
    let wanted = |sections: &[Section<'_>]| sections.iter().map(Section::wanted_height).sum::<usize>();
    if wanted(sections) > rows {
        sections.iter_mut().filter(|section| section.is_roster()).for_each(Section::shrink);
    }
    let fits = wanted(sections) <= rows;
    if urgent_height(sections) > rows {
        sections.iter_mut().for_each(Section::shrink);
    }
    fits
}

/// The rows of each section that shows. Those that do not are always the last.
fn heights(sections: &[Section<'_>], mut left: usize) -> Vec<usize> {
    let mut heights = Vec::new();
    for (index, section) in sections.iter().enumerate().take_while(|(_, section)| section.is_urgent) {
        let rows = if section.is_roster() {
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
pub fn draw(canvas: &mut Canvas<'_>, area: Rect, mut sections: Vec<Section<'_>>) {
    shrink_to(&mut sections, area.height.into());
    let heights = heights(&sections, area.height.into());
    let left_out: Vec<&str> = sections[heights.len()..].iter().map(|section| section.title).collect();
    let areas = Layout::vertical(heights.into_iter().map(|rows| Constraint::Length(cells(rows)))).split(area);
    for (section, &area) in sections.into_iter().zip(areas.iter()) {
        let focused = section.is_roster() && canvas.state.pane == Pane::List && !canvas.state.composer.active;
        if section.is_roster() {
            canvas.target(area, Target::Pane(Pane::List));
        }
        let inside = canvas.titled(area, section.title, focused);
        let items = match section.body {
            Body::Roster(_, density) => roster::items(canvas, inside, density),
            Body::List { items, .. } => items,
        };
        canvas.list(inside, items, focused);
        if !left_out.is_empty() && areas.last() == Some(&area) {
            canvas.more_below(inside, &format!("▾ more: {}", left_out.join(", ")));
        }
    }
}
