//! Acting on the selected finding of Health.

use super::{Effects, actions, command, navigation};
use crate::console::state::{PagerContent, State};
use crate::console::workers::Command;
use crate::team::mail::search::Place;
use crate::team::members::health::{Finding, Symptom};

pub fn open_finding(state: &mut State) -> Effects {
    let Some(finding) = state.snapshot.findings.get(state.selection.row) else { return Vec::new() };
    match (&finding.job, finding.evidence) {
        (Some(failed), _) => return command(Command::DismissJob(failed.id)),
        (None, Some(message)) => navigation::go_to(state, Place::Message(message)),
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
