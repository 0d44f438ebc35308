//! The next step, in words for the person.

use crate::services::phrasing::Phrasing;
use crate::team::error::Error;
use crate::team::next_step::{Guidance, NextStep};

/// An error's advice, followed by its next step if the person can take it.
pub fn hint(error: &Error) -> String {
    error.hint_with(error.next.as_ref().and_then(for_person).as_deref())
}

/// An error and its hint, on one line.
pub fn explain(error: &Error) -> String {
    format!("{}. {}", error.message, hint(error))
}

pub fn guidance(guidance: &Guidance) -> String {
    let step = guidance.next.as_ref().and_then(for_person).unwrap_or_default();
    format!("{} {step}", guidance.text).trim().to_owned()
}

fn for_person(step: &NextStep) -> Option<String> {
    Some(match step {
        NextStep::ListMembers => "Home shows the team.".into(),
        NextStep::Free(name) => format!("`:free {name}` lets it go on, as a guest."),
        NextStep::ListMessages => "Search finds messages.".into(),
        NextStep::ListPlans => "Needs you shows the plans.".into(),
        NextStep::ListClaims => "Board shows the claims.".into(),
        NextStep::ListMemory => "Memory shows the items.".into(),
        NextStep::ListPanes => ":panes lists them.".into(),
        NextStep::AttachPane => ":attach NAME PANE attaches one.".into(),
        NextStep::Resume => ":resume lifts it.".into(),
        NextStep::CreateMailbox => "It comes back when an agent joins, or when you open the console again.".into(),
        // The person takes these in a shell.
        NextStep::NameMailbox | NextStep::InstallHooks(_) | NextStep::Diagnose | NextStep::Launch => {
            Phrasing::Commands.step(step)
        }
        // The rest are for agents.
        _ => return None,
    })
}
