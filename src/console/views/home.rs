//! Home: the team, the timeline and what is waiting, in as many columns as fit.

use ratatui::layout::{Constraint, Layout, Rect};

use super::canvas::{Canvas, Item, cells};
use super::footer::Hint;
use super::{composer, needs, roster, shutdown, timeline};
use crate::console::keymap::Action;
use crate::console::state::{Pane, State, Target};
use crate::console::theme::Role;
use crate::console::widgets::{Row, hang};
use crate::team::board::{Blocker, Decision};

const THREE_COLUMNS: u16 = 110;
const TWO_COLUMNS: u16 = 72;

/// A panel of a side column.
struct Section {
    title: &'static str,
    items: Vec<Item>,
    is_roster: bool,
}

pub fn draw(canvas: &mut Canvas<'_>, area: Rect) {
    let side = |width: u16| usize::from(width.saturating_sub(4));
    if area.width >= THREE_COLUMNS {
        let left = (area.width * 22 / 100).clamp(28, 38);
        let right = (area.width / 4).clamp(30, 48);
        let columns = [Constraint::Length(left), Constraint::Fill(1), Constraint::Length(right)];
        let [team, middle, summary] = area.layout(&Layout::horizontal(columns));
        stack(canvas, team, vec![team_section(canvas, side(left))]);
        stack(canvas, summary, summaries(canvas, side(right), true));
        conversation(canvas, middle);
    } else if area.width >= TWO_COLUMNS {
        let left = area.width * 3 / 8;
        let [team, middle] = area.layout(&Layout::horizontal([Constraint::Length(left), Constraint::Fill(1)]));
        single_sidebar(canvas, team, side(left));
        conversation(canvas, middle);
    } else if canvas.state.pane == Pane::List && !canvas.state.composer.active {
        single_sidebar(canvas, area, side(area.width));
    } else {
        conversation(canvas, area);
    }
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
        hints.push((Action::Jump, "go to pane"));
    }
    if let Some(member) = state.selected_member() {
        hints.push((Action::Stop, if member.halt.is_some() { "resume" } else { "stop" }));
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

/// The team above the summaries, where they have to share a column.
fn single_sidebar(canvas: &mut Canvas<'_>, area: Rect, width: usize) {
    let mut sections = vec![team_section(canvas, width)];
    sections.extend(summaries(canvas, width, false));
    stack(canvas, area, sections);
}

fn conversation(canvas: &mut Canvas<'_>, area: Rect) {
    let above = composer::draw(canvas, area);
    timeline::draw(canvas, above);
}

fn team_section(canvas: &Canvas<'_>, width: usize) -> Section {
    Section { title: "Team", items: roster::items(canvas, width), is_roster: true }
}

/// With room to spare, empty sections stay, to show that there is nothing.
fn summaries(canvas: &Canvas<'_>, width: usize, roomy: bool) -> Vec<Section> {
    let snapshot = &canvas.state.snapshot;
    let mut sections = Vec::new();
    let mut add = |title, mut items: Vec<Item>, nothing: &str| {
        if items.is_empty() && roomy {
            items.push(Item::plain(vec![vec![canvas.span(Role::Dim, nothing)]]));
        }
        if !items.is_empty() {
            sections.push(Section { title, items, is_roster: false });
        }
    };
    let brief = |mut rows: Vec<Row>| {
        rows.truncate(if roomy { 3 } else { 2 });
        Item::plain(rows)
    };
    let waiting = snapshot.waiting().map(|request| needs::item(canvas, request, width, false)).collect();
    add("Needs you", waiting, "Nothing waits for you");
    if let Some(shutdown) = &snapshot.shutdown
        && !shutdown.end
    {
        add("Roll call", vec![Item::plain(shutdown::roll_call(canvas, shutdown))], "");
    }
    let blockers = snapshot.board.blockers.iter().map(|each| brief(blocker(canvas, each, width))).collect();
    add("Blockers", blockers, "None");
    let confirmed = snapshot
        .remembered_decisions()
        .filter(|item| item.is_the_persons())
        .take(10)
        .map(|item| remembered(canvas, item, width));
    let decisions = confirmed
        .chain(snapshot.board.decisions.iter().take(30).map(|each| decision(canvas, each, width)))
        .map(brief)
        .collect();
    add("Decisions", decisions, "None yet");
    sections
}

pub fn blocker(canvas: &Canvas<'_>, blocker: &Blocker, width: usize) -> Vec<Row> {
    let body = [canvas.theme.name(&blocker.member), canvas.span(Role::Text, format!(" {}", blocker.text))];
    hang(&[canvas.span(Role::Blocker, "▲ ")], &[canvas.span(Role::Text, "  ")], &body, width)
}

pub fn decision(canvas: &Canvas<'_>, decision: &Decision, width: usize) -> Vec<Row> {
    let body = [
        canvas.span(Role::Text, format!("{} = ", decision.what)),
        canvas.span(Role::Strong, &decision.value),
        canvas.span(Role::Dim, "  by "),
        canvas.theme.name(&decision.by),
    ];
    hang(&[], &[canvas.span(Role::Text, "  ")], &body, width)
}

pub fn remembered(canvas: &Canvas<'_>, item: &crate::team::memory::Item, width: usize) -> Vec<Row> {
    let whose = if item.is_the_persons() {
        canvas.span(Role::Person, "yours: ")
    } else {
        canvas.span(Role::Warning, format!("unverified, from {}: ", item.author))
    };
    let body = [whose, canvas.span(Role::Text, crate::text::headline(&item.content.text))];
    hang(&[], &[canvas.span(Role::Text, "  ")], &body, width)
}

/// Shares a column's height: a row to each section in turn, and what is left over to the last.
fn stack(canvas: &mut Canvas<'_>, area: Rect, mut sections: Vec<Section>) {
    const SMALLEST: usize = 3;
    let height = usize::from(area.height);
    // The first section has to show at least two members.
    sections.truncate((height.saturating_sub(4) / SMALLEST).max(1));
    let needed: Vec<usize> =
        sections.iter().map(|each| each.items.iter().map(|item| item.rows.len()).sum::<usize>() + 2).collect();
    let mut heights = vec![SMALLEST; sections.len()];
    while heights.iter().sum::<usize>() < height {
        let short = (0..heights.len()).filter(|&index| heights[index] < needed[index]);
        // The roster has two rows to a member, so it gets two for everyone else's one.
        let next = short.min_by_key(|&index| heights[index] / (1 + usize::from(sections[index].is_roster)));
        let Some(rows) = heights.get_mut(next.unwrap_or(needed.len().saturating_sub(1))) else { return };
        *rows += 1;
    }
    let areas = Layout::vertical(heights.into_iter().map(|rows| Constraint::Length(cells(rows)))).split(area);
    for (section, &area) in sections.into_iter().zip(areas.iter()) {
        let focused = section.is_roster && canvas.state.pane == Pane::List && !canvas.state.composer.active;
        if section.is_roster {
            canvas.target(area, Target::Pane(Pane::List));
        }
        let inside = canvas.titled(area, section.title, focused);
        canvas.list(inside, section.items, focused);
    }
}
