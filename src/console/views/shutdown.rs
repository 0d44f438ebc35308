//! The shutdown dialog and its live roll call.

use std::collections::BTreeMap;

use ratatui::layout::Rect;

use super::canvas::{Canvas, inner_width};
use crate::console::keymap::Action;
use crate::console::theme::Role;
use crate::console::widgets::{Row, row_width, wrap_indented};
use crate::console::workers::Snapshot;
use crate::team::members::shutdown::{RollAnswer, RollEntry, Shutdown, TeamState};
use crate::team::requests::plan::PlanState;
use crate::text::counted;

const WIDTH: u16 = 78;

pub fn dialog(canvas: &mut Canvas<'_>, area: Rect) {
    let snapshot = &canvas.state.snapshot;
    let shutdown = snapshot.shutdown.as_ref();
    let width = inner_width(area.width.min(WIDTH));
    let choice = |action, name: &str, effect: &str| {
        let key = canvas.state.key(action);
        let label = [canvas.span(Role::Key, key), canvas.span(Role::Strong, format!("  {name:16}"))];
        let indent = [canvas.span(Role::Text, " ".repeat(row_width(&label)))];
        wrap_indented(&label, &indent, &[canvas.span(Role::Dim, effect)], width)
    };
    let mut rows = Vec::new();
    if let Some(shutdown) = shutdown {
        let progress = format!(
            "Roll call, {}: {} of {} confirmed",
            shutdown.headline(),
            shutdown.confirmed(),
            shutdown.roll_call.len()
        );
        rows.push(vec![canvas.span(Role::Title, progress)]);
        rows.extend(roll_call(canvas, shutdown, width));
        rows.extend(why_unheard(canvas, shutdown, width));
        rows.push(Vec::new());
        rows.extend(choice(Action::Resume, "Resume", "the team may work again"));
    }
    if shutdown.is_none_or(|shutdown| shutdown.state != TeamState::Emergency) {
        let shut_down = format!("everyone stops{}. Tasks and reviews stay", what_ends(snapshot, TeamState::ShutDown));
        let emergency = format!("denies all tools until you resume{}", what_ends(snapshot, TeamState::Emergency));
        rows.extend(choice(Action::HandoffAll, "Handoff", "everyone proposes notes for next time; ends nothing"));
        rows.extend(choice(Action::FinalCheck, "Final check", "everyone reports and confirms; ends nothing"));
        rows.extend(choice(Action::ShutDown, "Shut down", &shut_down));
        rows.extend(choice(Action::Emergency, "Emergency stop", &emergency));
    }
    if !snapshot.windows.is_empty() {
        let mark = if snapshot.is_closing_windows { "[✓]" } else { "[ ]" };
        let effect = format!(
            "{mark} close {} that we opened, each once its member confirms that it has stopped",
            counted(snapshot.windows.len(), "window")
        );
        rows.extend(choice(Action::CloseWindows, "Close windows", &effect));
    }
    rows.extend(super::memory::handoffs(canvas));
    canvas.popup_page(area, "Shutdown", WIDTH, &rows, canvas.state.selection.scroll);
}

/// What the team would lose by going to `state`, as it stands now: a clause to append, or nothing.
fn what_ends(snapshot: &Snapshot, state: TeamState) -> String {
    let plans = |wanted| snapshot.plans.iter().filter(|plan| plan.state == wanted).count();
    let requests =
        snapshot.requests.iter().filter(|request| request.is_open() && request.policy().ends_at == Some(state));
    let claims = if state == TeamState::ShutDown { snapshot.claims.len() } else { 0 };
    let counts = [
        (plans(PlanState::Approved), "approved plan"),
        (plans(PlanState::Pending), "waiting plan"),
        (requests.count(), "open request"),
        (claims, "claim"),
    ];
    let parts: Vec<String> =
        counts.into_iter().filter(|(count, _)| *count > 0).map(|(count, noun)| counted(count, noun)).collect();
    match parts.as_slice() {
        [] => String::new(),
        [only] => format!("; ends {only}"),
        [first @ .., last] => format!("; ends {} and {last}", first.join(", ")),
    }
}

/// A line each, unless one gives a reason. Those who refuse come first, and those who have confirmed last.
pub fn roll_call(canvas: &Canvas<'_>, shutdown: &Shutdown, width: usize) -> Vec<Row> {
    let mut entries: Vec<&RollEntry> = shutdown.roll_call.iter().collect();
    entries.sort_by_key(|entry| (entry.answer != RollAnswer::Refused, entry.answer == RollAnswer::Confirmed));
    let row = |entry: &RollEntry| {
        let (role, mark) = match entry.answer {
            RollAnswer::Confirmed => (Role::Success, "✓ "),
            RollAnswer::Refused => (Role::Blocker, "✗ "),
            RollAnswer::Seen => (Role::Warning, "◐ "),
            RollAnswer::Pending => (Role::Warning, "… "),
            RollAnswer::Offline => (Role::Dim, "○ "),
        };
        let mut facts = vec![match &entry.reason {
            Some(reason) => format!("{}: {reason}", entry.answer),
            None => entry.answer.to_string(),
        }];
        if entry.finished {
            facts.push("finished".to_owned());
        }
        if entry.cannot_hear.is_some() {
            facts.push("cannot hear".to_owned());
        }
        let body = [canvas.theme.name(&entry.member), canvas.span(role, format!(" {}", facts.join(" · ")))];
        let mark = [canvas.span(role, mark)];
        if entry.reason.is_some() {
            wrap_indented(&mark, &[canvas.span(role, "  ")], &body, width)
        } else {
            vec![[&mark[..], &body].concat()]
        }
    };
    entries.into_iter().flat_map(row).collect()
}

/// Each reason for not hearing the roll call once, with names if there are several reasons.
fn why_unheard(canvas: &Canvas<'_>, shutdown: &Shutdown, width: usize) -> Vec<Row> {
    let mut reasons: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for entry in &shutdown.roll_call {
        if let Some(why) = entry.cannot_hear {
            reasons.entry(why).or_default().push(&entry.member.name);
        }
    }
    let rows = |(why, names): (&&str, &Vec<&str>)| {
        let who = if reasons.len() == 1 { String::new() } else { format!(" ({})", names.join(", ")) };
        canvas.wrapped(Role::Dim, &format!("Cannot hear{who}: {why}"), width)
    };
    reasons.iter().flat_map(rows).collect()
}
