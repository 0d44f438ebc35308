//! The next step, in words for the person.

use crate::team::error::Error;
use crate::team::next_step::NextStep;

/// An error's advice, followed by its next step if the person can take it from here.
pub fn hint(error: &Error) -> String {
    error.hint_with(error.next.as_ref().and_then(as_key))
}

const fn as_key(step: &NextStep) -> Option<&'static str> {
    match step {
        NextStep::ListMembers => Some("Home shows the team."),
        NextStep::ListMessages => Some("Search finds messages."),
        NextStep::ListPlans => Some("Needs you shows the plans."),
        NextStep::ListClaims => Some("Board shows the claims."),
        NextStep::ListMemory => Some("Memory shows the items."),
        NextStep::ListPanes => Some(":panes lists them."),
        NextStep::AttachPane => Some(":attach NAME PANE attaches one."),
        NextStep::Resume => Some(":resume lifts it."),
        NextStep::CreateMailbox => Some("It comes back when an agent joins, or when you open the console again."),
        NextStep::NameMailbox => Some("Name another with --mailbox DIR or --team NAME."),
        // The rest are for agents.
        _ => None,
    }
}
