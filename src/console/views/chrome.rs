//! What surrounds every view: the header and tabs, a banner for the team's state, and the footer.

use ratatui::layout::Rect;

use super::canvas::{Canvas, cells};
use crate::console::keymap::Action;
use crate::console::next_step;
use crate::console::state::{LastActivity, Overlay, Pane, State, Target, View};
use crate::console::theme::Role;
use crate::console::widgets::{Row, hang, row_width, spread};
use crate::team::board::ProjectStatus;
use crate::team::protocol::Approvals;
use crate::team::shutdown::{Shutdown, TeamState};
use crate::text::counted;

const AWAY: std::time::Duration = std::time::Duration::from_mins(5);

pub fn header(canvas: &mut Canvas<'_>, area: Rect) {
    let snapshot = &canvas.state.snapshot;
    let online = snapshot.members.iter().filter(|member| member.presence.online).count();
    let (waiting, unseen) = (snapshot.waiting().count(), snapshot.unseen_total());
    let verb = if waiting == 1 { "needs" } else { "need" };
    let counts = [
        snapshot
            .newest
            .map(|_| canvas.span(if online > 0 { Role::Online } else { Role::Dim }, format!("{online} online"))),
        (waiting > 0).then(|| canvas.span(Role::Request, format!("{waiting} {verb} you"))),
        (unseen.for_person > 0).then(|| canvas.span(Role::Request, format!("{} for you", unseen.for_person))),
        (unseen.talk > 0).then(|| canvas.span(Role::Unread, format!("{} unread", unseen.talk))),
    ];
    let mut right: Row =
        counts.into_iter().flatten().flat_map(|count| [canvas.span(Role::Dim, " · "), count]).skip(1).collect();
    right.push(canvas.span(Role::Text, " "));
    let project = snapshot.board.project.clone().unwrap_or_default();
    let (rules, name) = (snapshot.rules, project.name.as_ref().unwrap_or(&canvas.state.name));
    let context = [
        project.branch.as_deref(),
        project.status.map(ProjectStatus::word),
        rules.gate.then_some("gate on"),
        rules.away.then_some("away"),
        (rules.approvals == Approvals::Leader).then_some("lead approves"),
    ];
    let mut left = vec![canvas.span(Role::Title, format!(" {name}"))];
    left.extend(context.into_iter().flatten().map(|text| canvas.span(Role::Dim, format!(" · {text}"))));
    canvas.row(area, spread(left, right, area.width.into()));
    if let Some(line) = area.rows().nth(1) {
        tabs(canvas, line);
    }
}

fn tabs(canvas: &mut Canvas<'_>, mut line: Rect) {
    let all = |titled| View::ALL.iter().map(|view| tab(canvas, *view, titled)).collect::<Vec<_>>();
    let fits = |tabs: &Vec<Row>| row_width(&tabs.concat()) <= line.width.into();
    for (view, tab) in View::ALL.iter().zip(Some(all(true)).filter(fits).unwrap_or_else(|| all(false))) {
        let area = Rect { width: cells(row_width(&tab)).min(line.width), ..line };
        canvas.row(area, tab);
        canvas.target(area, Target::View(*view));
        line = Rect { x: area.right(), width: line.width - area.width, ..line };
    }
}

/// The open view keeps its title even where the others have room only for their keys.
fn tab(canvas: &Canvas<'_>, view: View, titled: bool) -> Row {
    let (snapshot, unseen) = (&canvas.state.snapshot, canvas.state.snapshot.unseen_total());
    let (action, title, count, role) = match view {
        View::Home => (Action::Home, "Home", unseen.for_person + unseen.talk, Role::Unread),
        View::Needs => (Action::Needs, "Needs you", snapshot.waiting().count(), Role::Request),
        View::Board => (Action::Board, "Board", snapshot.board.blockers.len(), Role::Blocker),
        View::Memory => (Action::Memory, "Memory", 0, Role::Dim),
        View::Health => (Action::Health, "Health", snapshot.findings.len(), Role::Warning),
    };
    let key = canvas.state.preferences.keymap.key(action);
    let mut tab = if view == canvas.state.view {
        vec![canvas.span(Role::Selected, format!("[{key} {title}]"))]
    } else {
        let title = titled.then(|| canvas.span(Role::Text, format!(" {title}")));
        [canvas.span(Role::Key, format!(" {key}"))].into_iter().chain(title).collect()
    };
    tab.extend((count > 0).then(|| canvas.span(role, format!("({count})"))));
    tab.push(canvas.span(Role::Text, "  "));
    tab
}

/// What the person must not overlook, whichever view is open.
pub fn banner(canvas: &Canvas<'_>, width: u16) -> Vec<Row> {
    let state = canvas.state;
    if let Some(error) = &state.load_error {
        return notice(canvas, Role::Blocker, &format!("✗ {}. {}", error.message, next_step::hint(error)), width);
    }
    let error = state.preferences.error.iter().map(|error| notice(canvas, Role::Warning, &format!("▲ {error}"), width));
    let recap = recap(canvas).map(|text| vec![vec![canvas.span(Role::Unread, text)]]);
    let shutdown = state.snapshot.shutdown.iter().map(|shutdown| team_state(canvas, shutdown, width));
    shutdown.chain(error).chain(recap).flatten().collect()
}

/// One line on what happened while the person was away.
fn recap(canvas: &Canvas<'_>) -> Option<String> {
    let State { snapshot, now, last_activity, .. } = canvas.state;
    let LastActivity { at, newest } = last_activity.filter(|look| now.since(look.at) >= AWAY)?;
    let entries = usize::try_from(snapshot.newest?.0 - newest.0).ok().filter(|entries| *entries > 0)?;
    let (board, waiting) = (&snapshot.board, snapshot.waiting().count());
    let counts = [
        (entries, "update"),
        (board.decisions.iter().filter(|decision| decision.at >= at).count(), "decision"),
        (board.blockers.iter().filter(|blocker| blocker.since >= at).count(), "new blocker"),
    ];
    let happened: Vec<String> =
        counts.into_iter().filter(|(count, _)| *count > 0).map(|(count, noun)| counted(count, noun)).collect();
    let waits =
        if waiting == 0 { "Nothing waits".to_owned() } else { format!("Waiting: {}", counted(waiting, "request")) };
    Some(format!(" While you were away ({}): {}. {waits}.", canvas.age(at), happened.join(", ")))
}

fn team_state(canvas: &Canvas<'_>, shutdown: &Shutdown, width: u16) -> Vec<Row> {
    let role = if shutdown.state == TeamState::Emergency { Role::Emergency } else { Role::Warning };
    let reason = shutdown.reason.as_deref().map(|reason| format!(": {}", crate::text::headline(reason)));
    let left = vec![canvas.span(role, format!(" ■ {}{} ", shutdown.headline(), reason.unwrap_or_default()))];
    let progress = format!("{} of {} confirmed · ", shutdown.confirmed(), shutdown.roll_call.len());
    let right =
        vec![canvas.span(Role::Dim, if shutdown.end { "" } else { &progress }), canvas.span(Role::Key, ":resume ")];
    vec![spread(left, if width >= 60 { right } else { Vec::new() }, width.into())]
}

fn notice(canvas: &Canvas<'_>, role: Role, text: &str, width: u16) -> Vec<Row> {
    let margin = [canvas.span(Role::Text, " ")];
    hang(&margin, &margin, &[canvas.span(role, text)], width.into()).into_iter().take(3).collect()
}

pub fn footer(canvas: &Canvas<'_>, width: u16) -> Vec<Row> {
    match &canvas.state.toast {
        Some(toast) if toast.is_error => notice(canvas, Role::Blocker, &format!("✗ {}", toast.text), width),
        Some(toast) => notice(canvas, Role::Success, &toast.text, width),
        None => vec![hints(canvas, width.into())],
    }
}

/// The keys that work now, as many as fit. The last is the way out or to help, and always stays.
fn hints(canvas: &Canvas<'_>, width: usize) -> Row {
    let mut hints: Vec<Row> =
        available_hints(canvas).into_iter().map(|(action, label)| canvas.hint(action, label)).collect();
    while hints.len() > 1 && hints.iter().map(|hint| row_width(hint)).sum::<usize>() >= width {
        hints.remove(hints.len() - 2);
    }
    [canvas.span(Role::Text, " ")].into_iter().chain(hints.concat()).collect()
}

fn available_hints(canvas: &Canvas<'_>) -> Vec<(Action, &'static str)> {
    use Action::*;
    let state = canvas.state;
    let only_if = |condition: bool, hint| condition.then_some(hint);
    let hints = match &state.overlay {
        Some(Overlay::Prompt(_)) => return vec![(Submit, "send"), (NewLine, "new line"), (Leave, "cancel")],
        Some(Overlay::Palette { .. }) => return vec![(Submit, "run"), (Complete, "complete"), (Leave, "cancel")],
        Some(Overlay::Search { .. }) => return vec![(Submit, "go to it"), (Next, "next"), (Leave, "cancel")],
        Some(Overlay::Shutdown) => return vec![(Close, "close")],
        Some(Overlay::Confirm { .. }) => return vec![(Yes, "yes"), (Close, "no")],
        Some(Overlay::Pager { .. }) => return vec![(Down, "down"), (Up, "up"), (PageDown, "page"), (Close, "close")],
        None if state.composer.active => {
            let complete = only_if(!state.completions().is_empty(), (Complete, "complete"));
            return [
                Some((Submit, "send")),
                complete,
                Some((NewLine, "new line")),
                Some((Editor, "editor")),
                Some((Leave, "leave")),
            ]
            .into_iter()
            .flatten()
            .collect();
        }
        None if state.view == View::Needs => super::needs::hints(state),
        None if state.view == View::Board => super::board::hints(state),
        None if state.view == View::Memory => super::memory::hints(state),
        None if state.view == View::Health => super::health::hints(state),
        None => {
            let on_message = state.pane == Pane::Main && state.timeline.cursor.is_some();
            vec![
                only_if(state.snapshot.waiting().next().is_some(), (Review, "review")),
                Some((Write, "write")),
                only_if(state.selected_guest().is_some(), (Enlist, "enlist guest")),
                only_if(
                    state
                        .timeline
                        .member
                        .and_then(|id| state.snapshot.member(id))
                        .is_some_and(|member| member.pane.is_some()),
                    (Jump, "go to pane"),
                ),
                only_if(on_message, (Reply, "reply")),
                only_if(on_message, (Open, "open")),
                only_if(state.pane == Pane::List && state.timeline.member.is_some(), (Open, "card")),
                only_if(state.snapshot.oldest_unseen.is_some(), (NextUnread, "next unread")),
                Some((NextPane, if state.pane == Pane::Main { "team" } else { "timeline" })),
            ]
        }
    };
    hints
        .into_iter()
        .flatten()
        .chain([(Search, "search"), (Shutdown, "shutdown"), (Palette, "commands"), (Help, "help")])
        .collect()
}
