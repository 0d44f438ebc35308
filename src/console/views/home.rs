//! Home: the team, the timeline and what is waiting, in as many columns as fit.

use ratatui::layout::{Constraint, Layout, Rect};

use super::canvas::{Canvas, TWO_COLUMNS, cells, height_of};
use super::footer::Hint;
use super::{composer, roster, sidebar, timeline};
use crate::console::keymap::Action;
use crate::console::state::{Pane, State};

const THREE_COLUMNS: u16 = 110;
/// From here on, a third column is better than a line to each member.
const ROOMY: u16 = 160;

/// A narrow window this tall has the team above the timeline. A shorter one has a strip of names.
const STACKED: u16 = 26;
/// The rows that the panels above leave to the timeline and the composer.
const LEAST_CONVERSATION: u16 = 11;

pub fn draw(canvas: &mut Canvas<'_>, area: Rect) {
    if area.width >= TWO_COLUMNS {
        columns(canvas, area);
    } else if area.height >= STACKED {
        stacked(canvas, area);
    } else if canvas.state.pane == Pane::List && !canvas.state.composer.active {
        sidebar::draw(canvas, area, sidebar::all(canvas, area.width));
    } else {
        let strip = roster::strip(canvas, area.width.into());
        let [above, below] = area.layout(&Layout::vertical([height_of(&strip), Constraint::Fill(1)]));
        canvas.rows(above, strip);
        conversation(canvas, below);
    }
}

/// A third column comes only when one sidebar would leave something out.
fn columns(canvas: &mut Canvas<'_>, area: Rect) {
    let width = (area.width * 3 / 10).clamp(33, 52);
    let mut sections = sidebar::all(canvas, width);
    let rows = usize::from(area.height);
    let fits =
        if area.width >= ROOMY { sidebar::height(&sections) <= rows } else { sidebar::shrink_to(&mut sections, rows) };
    if fits || area.width < THREE_COLUMNS || sections.len() == 1 {
        let [side, middle] = area.layout(&Layout::horizontal([Constraint::Length(width), Constraint::Fill(1)]));
        sidebar::draw(canvas, side, sections);
        return conversation(canvas, middle);
    }
    let width = (area.width / 4).clamp(30, 48);
    let [left, middle, right] =
        area.layout(&Layout::horizontal([Constraint::Length(width), Constraint::Fill(1), Constraint::Length(width)]));
    sidebar::draw(canvas, left, vec![sidebar::team(&canvas.state.snapshot)]);
    sidebar::draw(canvas, right, sidebar::summaries(canvas, width));
    conversation(canvas, middle);
}

fn stacked(canvas: &mut Canvas<'_>, area: Rect) {
    let mut sections = sidebar::all(canvas, area.width);
    sidebar::shrink_to(&mut sections, usize::from(area.height / 2));
    let height = cells(sidebar::urgent_height(&sections)).min(area.height - LEAST_CONVERSATION);
    let [above, below] = area.layout(&Layout::vertical([Constraint::Length(height), Constraint::Fill(1)]));
    sidebar::draw(canvas, above, sections);
    conversation(canvas, below);
}

pub fn hints(state: &State) -> Vec<Hint> {
    let mut hints = vec![(Action::Write, "write")];
    if state.snapshot.members.is_empty() {
        hints.insert(0, (Action::Launch, "launch an agent"));
    }

    if state.selected_guest().is_some() {
        hints.push((Action::Enlist, "enlist guest"));
    }
    if state.selected_member().is_some_and(|member| member.pane.is_some()) {
        hints.push((Action::GoToPane, "go to pane"));
    }
    if let Some(member) = state.selected_member() {
        hints.push((Action::Stop, if member.is_suspended() { "resume" } else { "stop" }));
    }
    if state.pane == Pane::Main && state.timeline.cursor.is_some() {
        hints.extend([(Action::Reply, "reply"), (Action::Open, "open")]);
    }
    if state.pane == Pane::List && state.timeline.member.is_some() {
        hints.push((Action::Open, "card"));
    }
    if state.snapshot.oldest_unseen.is_some() {
        hints.push((Action::NextUnread, "next unread"));
    }
    hints.push((Action::NextPane, if state.pane == Pane::Main { "team" } else { "timeline" }));
    hints
}

fn conversation(canvas: &mut Canvas<'_>, area: Rect) {
    let above = composer::draw(canvas, area);
    timeline::draw(canvas, above);
}
