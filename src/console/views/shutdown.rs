//! The shutdown dialog and its live roll call.

use ratatui::layout::Rect;

use super::canvas::Canvas;
use crate::console::keymap::Action;
use crate::console::theme::Role;
use crate::console::widgets::{Row, hang, row_width};
use crate::console::workers::Snapshot;
use crate::team::plan::PlanState;
use crate::team::shutdown::{RollAnswer, RollEntry, Shutdown, TeamState};
use crate::text::counted;

const WIDTH: u16 = 78;

pub fn dialog(canvas: &mut Canvas<'_>, area: Rect) {
    let snapshot = &canvas.state.snapshot;
    let shutdown = snapshot.shutdown.as_ref();
    let width = usize::from(area.width.min(WIDTH).saturating_sub(4));
    let choice = |action, name: &str, effect: &str| {
        let key = canvas.state.preferences.keymap.key(action);
        let label = [canvas.span(Role::Key, key), canvas.span(Role::Strong, format!("  {name:16}"))];
        let indent = [canvas.span(Role::Text, " ".repeat(row_width(&label)))];
        hang(&label, &indent, &[canvas.span(Role::Dim, effect)], width)
    };
    let mut rows = Vec::new();
    if shutdown.is_none_or(|shutdown| shutdown.state != TeamState::Emergency) {
        let shut_down = format!("ends {}. Tasks and reviews stay", what_ends(snapshot, TeamState::ShutDown));
        let emergency =
            format!("denies all tools until you resume, and ends {}", what_ends(snapshot, TeamState::Emergency));
        rows.extend(choice(
            Action::HandoffAll,
            "Handoff",
            "everyone proposes what the next session needs; ends nothing",
        ));
        rows.extend(choice(Action::FinalCheck, "Final check", "everyone reports and confirms; ends nothing"));
        rows.extend(choice(Action::ShutDown, "Shut down", &shut_down));
        rows.extend(choice(Action::Emergency, "Emergency stop", &emergency));
    }
    if !snapshot.windows.is_empty() {
        let mark = if canvas.state.closing_windows.is_some() { "[✓]" } else { "[ ]" };
        let effect = format!(
            "{mark} close {} that we opened, each once its member confirms that it has stopped",
            counted(snapshot.windows.len(), "window")
        );
        rows.extend(choice(Action::CloseWindows, "Close windows", &effect));
    }
    rows.extend(super::memory::handoffs(canvas));
    if let Some(shutdown) = shutdown {
        rows.extend(choice(Action::Resume, "Resume", "the team may work again"));
        rows.push(Vec::new());
        let progress = format!(
            "Roll call, {}: {} of {} confirmed",
            shutdown.headline(),
            shutdown.confirmed(),
            shutdown.roll_call.len()
        );
        rows.push(vec![canvas.span(Role::Title, progress)]);
        rows.extend(roll_call(canvas, shutdown, width));
    }
    let inside = canvas.popup(area, "Shutdown", WIDTH, rows.len());
    canvas.page(inside, &[&rows], canvas.state.selection.scroll);
}

/// What the team would lose by going to `state`, as it stands now.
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
    let mut parts = vec![if state == TeamState::ShutDown { "every wait" } else { "every turn" }.to_owned()];
    parts.extend(counts.into_iter().filter(|(count, _)| *count > 0).map(|(count, noun)| counted(count, noun)));
    parts.join(", ")
}

/// Those who refuse come first, and those who have confirmed last.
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
        let body = [canvas.theme.name(&entry.member), canvas.span(role, format!(" {}", entry.summary()))];
        hang(&[canvas.span(role, mark)], &[canvas.span(role, "  ")], &body, width)
    };
    entries.into_iter().flat_map(row).collect()
}
