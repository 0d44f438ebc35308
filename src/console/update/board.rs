//! Acting on the selected row of Board or Health.

use super::{Effects, actions, checks, command, tasks};
use crate::console::state::{BoardRow, PagerContent, PromptKind, State, View};
use crate::console::workers::Command;
use crate::team::id::ItemId;
use crate::team::members::health::{Finding, Symptom};

pub const fn show_older_decisions(state: &mut State) {
    state.older_decisions = state.older_decisions * 4 + 50;
}

pub fn change(state: &mut State) {
    let (title, kind) = match state.selected_board_row() {
        Some(BoardRow::Queued(_)) => return checks::open_review(state),
        Some(BoardRow::Task(_)) => return tasks::edit(state),
        Some(BoardRow::MoreTasks(group)) => {
            let more = group.state;
            return state.task_limits.raise(more);
        }
        Some(BoardRow::OlderDecisions) => return show_older_decisions(state),
        Some(BoardRow::Blocker(blocker)) => {
            (format!("Clear {}'s blocker, with a reply", blocker.member), PromptKind::ClearBlocker(blocker.id))
        }
        Some(BoardRow::Claim(claim)) => {
            (format!("Give {} to (no name frees it)", claim.path), PromptKind::Reassign(claim.path.clone()))
        }
        Some(BoardRow::Decision(decision)) => return decide(state, &format!("{} = ", decision.what)),
        Some(BoardRow::Remembered(item)) => return open(state, item.id),
        None => return,
    };
    actions::prompt(state, &title, "", kind);
}

/// Goes to where a remembered decision is acted on: its request if one waits, or else Memory.
fn open(state: &mut State, item: ItemId) {
    let request =
        state.snapshot.waiting().find(|request| request.label() == item.to_string()).map(|request| request.id);
    match request {
        Some(request) => actions::show_request(state, request),
        None => {
            actions::show(state, View::Memory);
            state.selection.row = state.snapshot.items.iter().position(|each| each.id == item).unwrap_or_default();
        }
    }
}

pub fn decide(state: &mut State, start: &str) {
    actions::prompt(state, "Decide: what = value // why", start, PromptKind::Decide);
}

pub fn open_finding(state: &mut State) -> Effects {
    let Some(finding) = state.snapshot.findings.get(state.selection.row) else { return Vec::new() };
    match (&finding.job, finding.evidence) {
        (Some(failed), _) => return command(Command::DismissJob(failed.id)),
        (None, Some(message)) => {
            state.timeline.filter(None);
            actions::show_message(state, message);
        }
        (None, None) => actions::open_pager(state, PagerContent::Member(finding.member.id)),
    }
    Vec::new()
}

pub fn toggle_pause(state: &State) -> Effects {
    let Some(Finding { symptom, member, other: Some(other), .. }) = state.snapshot.findings.get(state.selection.row)
    else {
        return Vec::new();
    };
    let pair = [member.name.clone(), other.name.clone()];
    match symptom {
        Symptom::Looping => command(Command::SetPaused(pair, true)),
        Symptom::Paused => command(Command::SetPaused(pair, false)),
        _ => Vec::new(),
    }
}
