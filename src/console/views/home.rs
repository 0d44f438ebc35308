//! Home: the team, the timeline and what is waiting, folded to fit the window.

use ratatui::layout::{Constraint, Layout, Rect};

use super::canvas::{Canvas, Item, cells};
use super::{composer, needs, roster, shutdown, timeline};
use crate::console::state::Pane;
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
        let (left, right) = ((area.width * 22 / 100).clamp(28, 38), (area.width / 4).clamp(30, 48));
        let columns = [Constraint::Length(left), Constraint::Fill(1), Constraint::Length(right)];
        let [team, middle, summary] = area.layout(&Layout::horizontal(columns));
        stack(canvas, team, vec![team_section(canvas, side(left))]);
        stack(canvas, summary, summaries(canvas, side(right), true));
        conversation(canvas, middle);
    } else if area.width >= TWO_COLUMNS {
        let left = area.width * 3 / 8;
        let [team, middle] = area.layout(&Layout::horizontal([Constraint::Length(left), Constraint::Fill(1)]));
        let sections = [team_section(canvas, side(left))].into_iter().chain(summaries(canvas, side(left), false));
        stack(canvas, team, sections.collect());
        conversation(canvas, middle);
    } else if canvas.state.pane == Pane::List && !canvas.state.composer.active {
        let width = side(area.width);
        stack(canvas, area, [team_section(canvas, width)].into_iter().chain(summaries(canvas, width, false)).collect());
    } else {
        conversation(canvas, area);
    }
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
    let section = |title, mut items: Vec<Item>, nothing: &str| {
        if items.is_empty() && roomy {
            items.push(Item::plain(vec![vec![canvas.span(Role::Dim, nothing)]]));
        }
        (!items.is_empty()).then_some(Section { title, items, is_roster: false })
    };
    let brief = |mut rows: Vec<Row>| {
        rows.truncate(if roomy { 3 } else { 2 });
        Item::plain(rows)
    };
    let waiting = snapshot.waiting().map(|request| needs::item(canvas, request, width, false)).collect();
    let roll_call = snapshot.shutdown.as_ref().filter(|shutdown| !shutdown.end);
    let roll_call = roll_call.map(|shutdown| vec![Item::plain(shutdown::roll_call(canvas, shutdown))]);
    let blockers = snapshot.board.blockers.iter().map(|each| brief(blocker(canvas, each, width))).collect();
    let confirmed = snapshot
        .remembered_decisions()
        .filter(|item| item.is_the_persons())
        .take(10)
        .map(|item| remembered(canvas, item, width));
    let decisions = confirmed
        .chain(snapshot.board.decisions.iter().take(30).map(|each| decision(canvas, each, width)))
        .map(brief)
        .collect();
    let sections = [
        section("Needs you", waiting, "Nothing waits for you"),
        roll_call.and_then(|items| section("Roll call", items, "")),
        section("Blockers", blockers, "None"),
        section("Decisions", decisions, "None yet"),
    ];
    sections.into_iter().flatten().collect()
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
    let whose = match item.is_the_persons() {
        true => canvas.span(Role::Person, "yours: "),
        false => canvas.span(Role::Warning, format!("unverified, from {}: ", item.author)),
    };
    hang(
        &[],
        &[canvas.span(Role::Text, "  ")],
        &[whose, canvas.span(Role::Text, crate::text::headline(&item.content.text))],
        width,
    )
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
            canvas.target(area, crate::console::state::Target::Pane(Pane::List));
        }
        let inside = canvas.titled(area, section.title, focused);
        canvas.list(inside, section.items, focused);
    }
}
