//! Stopping and removing one member.

use super::actions::prompt;
use super::{Effects, command};
use crate::console::state::{PromptKind, State};
use crate::console::workers::Command;
use crate::text::normalize;

const CONSEQUENCES: &str = "Its name is freed, and its plans, claims and unread mail end. Its program keeps running.";

pub fn stop_or_resume(state: &mut State) -> Effects {
    let Some(member) = state.selected_member() else {
        state.toast_error("Select a member first.");
        return Vec::new();
    };
    let name = member.name.clone();
    if member.is_suspended() {
        return command(Command::ResumeMember(name));
    }
    prompt(state, &format!("Stop {name}: give a reason, or just Enter"), "", PromptKind::Stop(name));
    Vec::new()
}

/// What removing `name` will do, as a question.
pub fn removal_question(state: &State, name: &str) -> String {
    let snapshot = &state.snapshot;
    let member = snapshot.members.iter().find(|member| normalize(&member.name) == normalize(name));
    let name = member.map_or(name, |member| &member.name);
    let mut question = format!("Remove {name}? {CONSEQUENCES}");
    let Some(member) = member else { return question };
    let rule = if member.is_restricted() { "stop" } else { "gate" };
    if snapshot.would_be_detached.contains(&member.id) {
        question += &format!(" Its session stays bound by the {rule}, and listed, until you `:free {name}`.");
    } else {
        question += " No rule will bind it.";
    }
    question
}
