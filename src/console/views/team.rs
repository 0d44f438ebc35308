//! Team: a row for each member, and under them what the selected one did last, or its pane.

use std::time::Duration;

use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::Span;

use super::canvas::{Canvas, Item, cells};
use super::footer::Hint;
use super::{checks, composer, roster};
use crate::console::keymap::Action;
use crate::console::labels::RequestLabels;
use crate::console::next_step;
use crate::console::state::{Pane, ScrollBounds, State, Target};
use crate::console::theme::Role;
use crate::console::widgets::{Column, Row, align, wrap_indented};
use crate::console::workers::Watched;
use crate::team::members::member::Member;
use crate::team::members::presence::PresenceState;
use crate::team::members::session::{HostName, Session};
use crate::team::members::state::MemberState;
use crate::team::members::usage::Usage;
use crate::team::time::Time;
use crate::team::work::task::listed;
use crate::text::headline;

const UNKNOWN: &str = "-";
/// Words that came longer than this before a member went idle are from an earlier turn.
const SAME_TURN: Duration = Duration::from_secs(10);

#[rustfmt::skip]
const COLUMNS: [Column; 8] = [
    Column { title: "Member",  min: 12, importance: 7, right_aligned: false },
    Column { title: "Host",    min: 8,  importance: 1, right_aligned: false },
    Column { title: "Branch",  min: 10, importance: 0, right_aligned: false },
    Column { title: "State",   min: 15, importance: 6, right_aligned: false },
    Column { title: "For",     min: 4,  importance: 2, right_aligned: true },
    Column { title: "Task",    min: 12, importance: 4, right_aligned: false },
    Column { title: "Context", min: 7,  importance: 3, right_aligned: true },
    Column { title: "Now",     min: 11, importance: 5, right_aligned: false },
];

pub fn draw(canvas: &mut Canvas<'_>, area: Rect) {
    let state = canvas.state;
    let area = if state.composer.active { composer::draw(canvas, area) } else { area };
    let Some(selected) = state.selected_member() else {
        let inside = canvas.titled(area, "Team", false);
        let help = "Each agent will show here, with what it is doing.";
        let mut rows = vec![vec![canvas.span(Role::Strong, "No members")], vec![canvas.span(Role::Dim, help)]];
        rows.extend([Vec::new(), canvas.hint(Action::Launch, "launches one")]);
        rows.extend(still_bound(canvas));
        return canvas.placeholder(inside, rows);
    };
    let height = cells(state.snapshot.members.len() + still_bound(canvas).len() + 3).min((area.height * 3 / 5).max(4));
    let [above, below] = area.layout(&Layout::vertical([Constraint::Length(height), Constraint::Fill(1)]));
    table(canvas, above);
    canvas.target(below, Target::Pane(Pane::Main));
    let subject = if state.watches_pane { " · its pane" } else { " · last tool calls and words" };
    let title = vec![canvas.theme.name(&selected.who()), canvas.span(Role::Dim, subject)];
    let note = usage_note(canvas, selected);
    let inside = canvas.panel(below, title, note, state.pane == Pane::Main && !state.composer.active);
    let width = usize::from(inside.width);
    let rows = if state.watches_pane { pane(canvas, selected, width) } else { recent(canvas, selected, width) };
    newest_rows(canvas, inside, &rows);
}

pub fn hints(state: &State) -> Vec<Hint> {
    let Some(member) = state.selected_member() else { return vec![(Action::Launch, "launch an agent")] };
    let stop = if member.is_suspended() { "resume" } else { "stop" };
    let other = if state.watches_pane { "tool calls" } else { "watch pane" };
    let mut hints = vec![
        (Action::WriteTo, "write"),
        (Action::Stop, stop),
        (Action::WatchPane, other),
        (Action::GoToPane, "go to pane"),
        (Action::Launch, "launch"),
        (Action::Open, "card"),
    ];
    if state.selected_queue_entry().is_some() {
        hints.splice(1..1, [(Action::OpenWork, "its review"), (Action::CheckOutput, "output")]);
    }
    hints
}

fn table(canvas: &mut Canvas<'_>, area: Rect) {
    let state = canvas.state;
    let focused = state.pane == Pane::List && !state.composer.active;
    canvas.target(area, Target::Pane(Pane::List));
    let inside = canvas.titled(area, "Team", focused);
    let members: Vec<_> = state.snapshot.members.iter().map(|member| member_cells(canvas, member)).collect();
    // A column that is empty for everyone leaves its room to the others.
    let shown: Vec<usize> =
        (0..COLUMNS.len()).filter(|&index| members.iter().any(|cells| cells[index].is_some())).collect();
    let columns: Vec<Column> = shown.iter().map(|&index| COLUMNS[index]).collect();
    let mut rows = vec![Vec::from_iter(columns.iter().map(|column| vec![canvas.span(Role::Dim, column.title)]))];
    for mut cells in members {
        let cell = |&index: &usize| cells[index].take().unwrap_or_else(|| vec![canvas.span(Role::Dim, UNKNOWN)]);
        rows.push(shown.iter().map(cell).collect());
    }
    let mut rows = align(&columns, rows, inside.width.into()).into_iter();
    let [head, body] = inside.layout(&Layout::vertical([Constraint::Length(1), Constraint::Fill(1)]));
    canvas.rows(head, rows.next());
    let item = |(index, row)| Item {
        rows: vec![row],
        target: Some(Target::Row(index)),
        selected: index == state.selection.row,
    };
    let mut items: Vec<Item> = rows.enumerate().map(item).collect();
    items.push(Item::plain(still_bound(canvas)));
    canvas.list(body, items, focused);
}

/// The sessions that are no member any more, and that the gate or a stop still binds.
fn still_bound(canvas: &Canvas<'_>) -> Vec<Row> {
    let row = |session: &Session| {
        let was = session.former_member.as_ref()?;
        Some(vec![
            canvas.span(Role::Warning, format!("◌ {} was {was}", session.label())),
            canvas.span(Role::Dim, format!(" · still bound until :free {was}")),
        ])
    };
    canvas.state.snapshot.guests.iter().filter_map(row).collect()
}

fn member_cells(canvas: &Canvas<'_>, member: &Member) -> [Option<Row>; COLUMNS.len()] {
    let Member { presence, status, .. } = member;
    let known = |text: Option<&str>| text.map(|text| vec![canvas.span(Role::Text, text)]);
    let context = match member.usage.as_ref().and_then(Usage::context_percent) {
        Some(percent) if member.usage.as_ref().is_some_and(Usage::is_nearly_full) => {
            Some(vec![canvas.span(Role::Warning, format!("{percent}%"))])
        }
        percent => known(percent.map(|percent| format!("{percent}%")).as_deref()),
    };
    [
        Some(roster::name_row(canvas, member)),
        known(presence.host.map(HostName::word)),
        known(member.checkout.branch.as_deref()),
        Some(vec![roster::state(canvas, member)]),
        known(presence.since.map(|since| canvas.age(since)).as_deref()),
        known(status.assignment.as_deref().or(status.current.as_deref())),
        context,
        now_cell(canvas, member).map(|now| vec![now]),
    ]
}

/// What the member waits for, or else what it is doing, or else what it said as it stopped.
fn now_cell(canvas: &Canvas<'_>, member: &Member) -> Option<Span<'static>> {
    let snapshot = &canvas.state.snapshot;
    let presence = &member.presence;
    if presence.unenforced.is_some() {
        return Some(canvas.span(Role::Blocker, roster::NOT_ENFORCED));
    }
    if let Some(failure) = &presence.failure {
        return Some(canvas.span(Role::Blocker, failure));
    }
    if (presence.state != PresenceState::Working || presence.action.is_none())
        && let Some(request) = snapshot.waiting().find(|request| request.author.id == member.id)
    {
        // The column before has the task's title already.
        let is_named = member.status.assignment.as_ref() == Some(&request.title);
        let what = if is_named { RequestLabels::of(request).name } else { request.title.clone() };
        return Some(canvas.span(Role::Request, format!("needs you: {what}")));
    }
    if let Some(call) = &presence.action {
        return Some(canvas.span(Role::Text, call.label()));
    }
    if let Some(entry) = snapshot.tasks.queue_entry_by(member.id) {
        let status = checks::status(canvas, entry);
        return Some(Span::styled(format!("{} {}", entry.review, status.content), status.style));
    }
    if let Some(blocker) = snapshot.board.blockers.iter().find(|blocker| blocker.member.id == member.id) {
        return Some(canvas.span(Role::Blocker, &blocker.text));
    }
    if member.state() == MemberState::AwaitingTask
        && let Some(task) = snapshot.tasks.blocked_of(member.id)
    {
        return Some(canvas.span(Role::Dim, format!("after {}", listed(&task.waits_for))));
    }
    if !member.status.stuck.is_empty() {
        return Some(canvas.span(Role::Warning, format!("stuck: {}", member.status.stuck.join("; "))));
    }
    let (at, words) = snapshot.last_words.get(&member.id)?;
    let ended_this_turn = presence.state == PresenceState::Idle && presence.since?.since(*at) < SAME_TURN;
    ended_this_turn.then(|| canvas.span(Role::Dim, format!("\"{}\"", headline(words))))
}

/// Tokens, cost and quota, as far as the host reports them.
fn usage_note(canvas: &Canvas<'_>, member: &Member) -> Row {
    let facts = member.usage.iter().flat_map(|usage| usage.facts());
    canvas.join(facts.map(|fact| canvas.span(Role::Dim, fact)), " · ")
}

/// The member's tool calls, with its last words at their place in time.
fn recent(canvas: &Canvas<'_>, member: &Member, width: usize) -> Vec<Row> {
    let snapshot = &canvas.state.snapshot;
    let Some((_, calls)) = snapshot.calls.as_ref().filter(|(whose, _)| *whose == member.id) else { return Vec::new() };
    let clock = |at: Time| canvas.span(Role::Dim, canvas.local(at).strftime("%H:%M:%S ").to_string());
    let mut rows: Vec<Row> = Vec::new();
    for call in calls {
        let subject = canvas.span(Role::Text, format!(" {}", call.subject));
        rows.push(vec![clock(call.at), canvas.span(Role::Strong, &call.tool), subject]);
    }
    if let Some((at, words)) = snapshot.last_words.get(&member.id) {
        let bar = canvas.span(Role::Dim, "▎ ");
        let later = [canvas.span(Role::Text, " ".repeat(9)), bar.clone()];
        let first = [clock(*at), bar];
        let lines = words.lines().filter(|line| !line.trim().is_empty()).enumerate();
        let said = lines.flat_map(|(index, line)| {
            wrap_indented(if index == 0 { &first } else { &later }, &later, &[canvas.span(Role::Text, line)], width)
        });
        let place = calls.partition_point(|call| call.at <= *at);
        rows.splice(place..place, said);
    }
    if rows.is_empty() {
        let why = if member.presence.host.is_some() {
            "No tool calls yet."
        } else {
            "It has no hooks to report its tool calls."
        };
        rows = canvas.wrapped(Role::Dim, why, width);
    }
    rows.extend(
        snapshot.tasks.queue_entry_by(member.id).into_iter().flat_map(|entry| checks::output_so_far(canvas, entry)),
    );
    rows
}

fn pane(canvas: &Canvas<'_>, member: &Member, width: usize) -> Vec<Row> {
    match Watched::found_for(canvas.state.pane_screen.as_ref(), &member.id) {
        None => Vec::new(),
        Some(Ok(lines)) => lines.iter().flat_map(|line| canvas.wrapped(Role::Text, line.trim_end(), width)).collect(),
        Some(Err(error)) => canvas.wrapped(Role::Dim, &next_step::explain(error), width),
    }
}

/// Shows the end of `rows`, where the news is. Scrolling counts up from there.
fn newest_rows(canvas: &mut Canvas<'_>, area: Rect, rows: &[Row]) {
    let visible = usize::from(area.height);
    let max_offset = rows.len().saturating_sub(visible);
    let below = canvas.state.selection.scroll.min(max_offset);
    canvas.rows(area, rows[max_offset - below..].iter().cloned());
    canvas.drawn.scroll = ScrollBounds { visible, max_offset };
    if below > 0 {
        canvas.more_below(area, "▾ newer");
    }
}
