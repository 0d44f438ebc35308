//! The shutdown dialog and its live roll call.

use ratatui::layout::Rect;

use super::canvas::Canvas;
use crate::console::keymap::Action;
use crate::console::theme::Role;
use crate::console::widgets::Row;
use crate::team::shutdown::{RollAnswer, RollEntry, Shutdown, TeamState};

pub fn dialog(canvas: &mut Canvas<'_>, area: Rect) {
    let shutdown = canvas.state.snapshot.shutdown.as_ref();
    let choice = |action, name: &str, effect: &str| {
        let key = canvas.state.preferences.keymap.key(action);
        vec![
            canvas.span(Role::Key, key),
            canvas.span(Role::Strong, format!("  {name:16}")),
            canvas.span(Role::Dim, effect),
        ]
    };
    let mut rows = Vec::new();
    if shutdown.is_none_or(|shutdown| shutdown.state != TeamState::Emergency) {
        rows.extend([
            choice(Action::HandoffAll, "Handoff", "everyone proposes what the next session needs"),
            choice(Action::FinalCheck, "Final check", "everyone reports and confirms; work goes on"),
            choice(Action::ShutDown, "Shut down", "waits end and approvals lapse"),
            choice(Action::Emergency, "Emergency stop", "everyone stops at once, until you resume"),
        ]);
    }
    rows.extend(super::memory::handoffs(canvas));
    if let Some(shutdown) = shutdown {
        rows.extend([choice(Action::Resume, "Resume", "the team may work again"), Vec::new()]);
        let progress = format!(
            "Roll call, {}: {} of {} confirmed",
            shutdown.headline(),
            shutdown.confirmed(),
            shutdown.roll_call.len()
        );
        rows.push(vec![canvas.span(Role::Title, progress)]);
        rows.extend(roll_call(canvas, shutdown));
    }
    let inside = canvas.popup(area, "Shutdown", 70, rows.len());
    canvas.page(inside, &[&rows], canvas.state.selection.scroll);
}

/// Those who refuse come first, and those who have confirmed last.
pub fn roll_call(canvas: &Canvas<'_>, shutdown: &Shutdown) -> Vec<Row> {
    let mut entries: Vec<&RollEntry> = shutdown.roll_call.iter().collect();
    entries.sort_by_key(|entry| (entry.answer != RollAnswer::Refused, entry.answer == RollAnswer::Confirmed));
    let row = |RollEntry { member, answer, reason }: &RollEntry| {
        let (role, mark) = match answer {
            RollAnswer::Confirmed => (Role::Success, "✓ "),
            RollAnswer::Refused => (Role::Blocker, "✗ "),
            RollAnswer::Seen => (Role::Warning, "◐ "),
            RollAnswer::Pending => (Role::Warning, "… "),
            RollAnswer::Offline => (Role::Dim, "○ "),
        };
        let reason = reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default();
        vec![canvas.span(role, mark), canvas.theme.name(member), canvas.span(role, format!(" {answer}{reason}"))]
    };
    entries.into_iter().map(row).collect()
}
