//! What the person is told before a change to the roster.

use crate::console::state::State;
use crate::team::shutdown::TeamState;
use crate::text::normalize;

const CONSEQUENCES: &str = "Its name is freed, and its plans, claims and unread mail end. Its program keeps running.";

/// What removing `name` will do, as a question.
pub fn removal_question(state: &State, name: &str) -> String {
    let snapshot = &state.snapshot;
    let Some(member) = snapshot.members.iter().find(|member| normalize(&member.name) == normalize(name)) else {
        return format!("Remove {name}? {CONSEQUENCES}");
    };
    let name = &member.name;
    let mut question = format!("Remove {name}? {CONSEQUENCES}");
    let in_emergency = snapshot.shutdown.as_ref().is_some_and(|shutdown| shutdown.state == TeamState::Emergency);
    let rule = if in_emergency || member.stopped { "stop" } else { "gate" };
    if snapshot.would_be_held.contains(&member.id) {
        question += &format!(" Its session stays bound by the {rule}, and listed, until you `:free {name}`.");
    } else {
        question += " No rule will bind it.";
    }
    question
}
