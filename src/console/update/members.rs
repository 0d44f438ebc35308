//! Stopping and removing one member.

use super::actions::prompt;
use super::{Effects, command};
use crate::console::state::{PromptKind, State};
use crate::console::workers::Command;
use crate::team::shutdown::TeamState;
use crate::text::normalize;

const CONSEQUENCES: &str = "Its name is freed, and its plans, claims and unread mail end. Its program keeps running.";

pub fn stop_or_resume(state: &mut State) -> Effects {
    let Some(member) = state.selected_member() else {
        state.toast_error("Select a member first.");
        return Vec::new();
    };
    let name = member.name.clone();
    if member.halt.is_some() {
        return command(Command::ResumeMember(name));
    }
    prompt(state, &format!("Stop {name}: give a reason, or just Enter"), "", PromptKind::Stop(name));
    Vec::new()
}

/// What removing `name` will do, as a question.
pub fn removal_question(state: &State, name: &str) -> String {
    let snapshot = &state.snapshot;
    let Some(member) = snapshot.members.iter().find(|member| normalize(&member.name) == normalize(name)) else {
        return format!("Remove {name}? {CONSEQUENCES}");
    };
    let name = &member.name;
    let mut question = format!("Remove {name}? {CONSEQUENCES}");
    let in_emergency = snapshot.shutdown.as_ref().is_some_and(|shutdown| shutdown.state == TeamState::Emergency);
    let rule = if in_emergency || member.is_told_to_stop() { "stop" } else { "gate" };
    if snapshot.would_be_held.contains(&member.id) {
        question += &format!(" Its session stays bound by the {rule}, and listed, until you `:free {name}`.");
    } else {
        question += " No rule will bind it.";
    }
    question
}
