//! What stands above every view: the header, the tabs, and a banner for the team's state.

use ratatui::layout::Rect;
use ratatui::text::Span;

use super::canvas::{Canvas, cells};
use super::other_teams;
use crate::console::next_step;
use crate::console::state::{Target, View};
use crate::console::theme::Role;
use crate::console::widgets::{Row, justify, row_width, wrap_indented};
use crate::team::members::shutdown::{Shutdown, TeamState};
use crate::team::rules::Approvals;
use crate::team::work::board::ProjectStatus;
use crate::text;

pub fn header(canvas: &mut Canvas<'_>, area: Rect) {
    let (row, _) = top_row(canvas, area.width.into());
    canvas.row(area, row);
    if let Some(line) = area.rows().nth(1) {
        tabs(canvas, line);
    }
}

/// Also returns autopilot's status if that did not fit, for the banner to show.
fn top_row(canvas: &Canvas<'_>, width: usize) -> (Row, Option<Span<'static>>) {
    let snapshot = &canvas.state.snapshot;
    let online = snapshot.members.iter().filter(|member| member.presence.online).count();
    let waiting = snapshot.waiting().count();
    let unseen = snapshot.unseen_total();
    let mut counts = other_teams::in_header(canvas, width / 3);
    counts.extend(running_jobs(canvas));
    if snapshot.newest.is_some() {
        counts.push(canvas.span(if online > 0 { Role::Online } else { Role::Dim }, format!("{online} online")));
    }
    if waiting > 0 {
        let verb = if waiting == 1 { "needs" } else { "need" };
        counts.push(canvas.span(Role::Request, format!("{waiting} {verb} you")));
    }
    match (unseen.for_person + unseen.talk, unseen.for_person) {
        (0, _) => {}
        (all, 0) => counts.push(canvas.span(Role::Unread, format!("{all} unread"))),
        (all, own) => counts.push(canvas.span(Role::Request, format!("{all} unread ({own} to you)"))),
    }

    let project = snapshot.board.project.clone().unwrap_or_default();
    let rules = snapshot.rules;
    let name = &canvas.state.name;
    let context = [
        rules.gate.then_some("gate on"),
        (!rules.asks_for_plans()).then_some("plans off"),
        (!rules.reviews).then_some("reviews off"),
        rules.away.then_some("away"),
        (rules.approvals == Approvals::Leader).then_some("lead approves"),
        project.name.as_deref().filter(|project| project != name),
        project.branch.as_deref(),
        project.status.map(ProjectStatus::word),
    ];
    let mut left = vec![canvas.span(Role::Title, format!(" {name}"))];
    // The team's name keeps its room, however narrow the screen.
    let room = width - (row_width(&left) + 3).min(width / 2);
    while counts.len() > 1 && row_width(&canvas.join(counts.clone(), " · ")) > room {
        counts.pop();
    }
    let mut right = canvas.join(counts, " · ");
    right.push(canvas.span(Role::Text, " "));
    let (done, total) = snapshot.tasks.progress();
    let role = if done == total { Role::Success } else { Role::Text };
    let progress = (total > 0).then(|| canvas.span(role, format!("{done}/{total} tasks done")));
    let mut add = |fact: Span<'static>| {
        let fact = [canvas.span(Role::Dim, " · "), fact];
        let fits = row_width(&left) + row_width(&fact) + row_width(&right) + 2 < width;
        left.extend(fact.into_iter().filter(|_| fits));
        fits
    };
    if let Some(progress) = progress {
        add(progress);
    }
    let left_out = autopilot(canvas).filter(|status| !add(status.clone()));
    for text in context.into_iter().flatten() {
        add(canvas.span(Role::Dim, text));
    }
    (justify(left, right, width), left_out)
}

fn autopilot(canvas: &Canvas<'_>) -> Option<Span<'static>> {
    let status = canvas.state.snapshot.autopilot?;
    let role = if status.needs_person() { Role::Warning } else { Role::Text };
    Some(canvas.span(role, status.describe(canvas.state.now)))
}

/// The oldest unfinished job, and how many more there are.
fn running_jobs(canvas: &Canvas<'_>) -> Option<Span<'static>> {
    let mut jobs = canvas.state.snapshot.jobs.iter().filter(|stored| stored.is_unfinished());
    let first = &jobs.next()?.job;
    Some(match jobs.count() {
        0 => canvas.span(Role::Warning, first.to_string()),
        more => canvas.span(Role::Warning, format!("{first} +{more}")),
    })
}

#[derive(Clone, Copy, PartialEq)]
enum TabStyle {
    Full,
    Short,
    NamesOnly,
    KeysOnly,
}

fn tabs(canvas: &mut Canvas<'_>, mut line: Rect) {
    let all = |style| View::ALL.iter().map(|view| tab(canvas, *view, style)).collect::<Vec<_>>();
    let fits = |tabs: &Vec<Row>| row_width(&tabs.concat()) <= line.width.into();
    let tabs = [TabStyle::Full, TabStyle::Short, TabStyle::NamesOnly]
        .into_iter()
        .map(all)
        .find(fits)
        .unwrap_or_else(|| all(TabStyle::KeysOnly));
    for (view, tab) in View::ALL.iter().zip(tabs) {
        let area = Rect { width: cells(row_width(&tab)).min(line.width), ..line };
        canvas.row(area, tab);
        canvas.target(area, Target::View(*view));
        line = Rect { x: area.right(), width: line.width - area.width, ..line };
    }
}

/// The open view keeps its title even where the others have room only for their keys.
fn tab(canvas: &Canvas<'_>, view: View, style: TabStyle) -> Row {
    let snapshot = &canvas.state.snapshot;
    let unseen = snapshot.unseen_total();
    let (count, role) = match view {
        View::Home => (unseen.for_person + unseen.talk, Role::Unread),
        View::Needs => (snapshot.waiting().count(), Role::Request),
        View::Board => (snapshot.board.blockers.len(), Role::Blocker),
        View::Memory | View::Team => (0, Role::Dim),
        View::Health => (snapshot.findings.len(), Role::Warning),
    };
    let key = canvas.state.key(view.action());
    let title = if style == TabStyle::Full { view.title() } else { view.title().split(' ').next().unwrap_or_default() };
    let mut tab = match style {
        TabStyle::NamesOnly if view == canvas.state.view => vec![canvas.span(Role::Selected, format!("[{title}]"))],
        _ if view == canvas.state.view => vec![canvas.span(Role::Selected, format!("[{key} {title}]"))],
        TabStyle::NamesOnly => vec![canvas.span(Role::Text, format!(" {title}"))],
        TabStyle::KeysOnly => vec![canvas.span(Role::Key, format!(" {key}"))],
        TabStyle::Full | TabStyle::Short => {
            vec![canvas.span(Role::Key, format!(" {key}")), canvas.span(Role::Text, format!(" {title}"))]
        }
    };
    if count > 0 {
        tab.push(canvas.span(role, format!("({count})")));
    }
    if style == TabStyle::Full {
        tab.push(canvas.span(Role::Text, "  "));
    }
    tab
}

/// What the person must not overlook, whichever view is open.
pub fn banner(canvas: &Canvas<'_>, width: u16) -> Vec<Row> {
    let state = canvas.state;
    if let Some(error) = &state.load_error {
        return notice(canvas, Role::Blocker, &format!("✗ {}", next_step::explain(error)), width);
    }
    let mut rows = Vec::new();
    if state.snapshot.autopilot.is_some()
        && let (_, Some(status)) = top_row(canvas, width.into())
    {
        rows.push(vec![canvas.span(Role::Text, " "), status]);
    }
    if let Some(shutdown) = &state.snapshot.shutdown {
        rows.extend(team_state(canvas, shutdown, width));
    }
    if let Some(error) = &state.preferences.error {
        rows.extend(notice(canvas, Role::Warning, &format!("▲ {error}"), width));
    }
    rows.extend(relaunch_hint(canvas, width));
    rows.extend(super::digest::banner(canvas, width));
    rows
}

fn relaunch_hint(canvas: &Canvas<'_>, width: u16) -> Option<Row> {
    let offline = &canvas.state.snapshot.to_relaunch;
    if !canvas.state.suggests_relaunch || offline.is_empty() {
        return None;
    }
    let mut left = vec![canvas.span(Role::Warning, " ○ Offline: ")];
    // There may be thousands, so only a row's worth is laid out.
    let mut used = 0_usize;
    let fitting = offline.iter().take_while(|who| {
        let has_room = used < width.into();
        used += text::width(&who.name);
        has_room
    });
    left.extend(canvas.join(fitting.map(|who| canvas.theme.name(who)), ", "));
    let right = vec![canvas.span(Role::Key, ":up"), canvas.span(Role::Dim, " brings them back ")];
    Some(justify(left, right, width.into()))
}

fn team_state(canvas: &Canvas<'_>, shutdown: &Shutdown, width: u16) -> Vec<Row> {
    let role = if shutdown.state == TeamState::Emergency { Role::Emergency } else { Role::Warning };
    let reason = shutdown.reason.as_deref().map(|reason| format!(": {}", text::headline(reason)));
    let left = vec![canvas.span(role, format!(" ■ {}{} ", shutdown.headline(), reason.unwrap_or_default()))];
    let progress = format!("{} of {} confirmed · ", shutdown.confirmed(), shutdown.roll_call.len());
    let right =
        vec![canvas.span(Role::Dim, if shutdown.end { "" } else { &progress }), canvas.span(Role::Key, ":resume ")];
    vec![justify(left, if width >= 60 { right } else { Vec::new() }, width.into())]
}

/// At most three rows of text, with a margin.
pub fn notice(canvas: &Canvas<'_>, role: Role, text: &str, width: u16) -> Vec<Row> {
    let margin = [canvas.span(Role::Text, " ")];
    wrap_indented(&margin, &margin, &[canvas.span(role, text)], width.into()).into_iter().take(3).collect()
}
