//! The next step, in words for an agent.

use crate::team::error::Error;
use crate::team::next_step::NextStep;

/// An error's advice, followed by its next step.
pub fn hint(error: &Error) -> String {
    error.hint_with(error.next.as_ref().map(as_command))
}

const fn as_command(step: &NextStep) -> &'static str {
    match step {
        NextStep::Join => "`telepathy join NAME` joins the team.",
        NextStep::JoinAsMember => "Join with --role member.",
        NextStep::TakeOver => "Add --takeover if you replace that session.",
        NextStep::ListMembers => "`telepathy list` shows the team.",
        NextStep::ListGroups => "`telepathy group list` lists them.",
        NextStep::ListMessages => "`telepathy history` lists messages.",
        NextStep::Send => "`telepathy send` sends a message.",
        NextStep::ListPlans => "`telepathy plan list` shows every plan and its state.",
        NextStep::AskPerson => "`telepathy ask --escalate` asks the person.",
        NextStep::ListClaims => "`telepathy claims` lists them.",
        NextStep::StartProject => "`telepathy project init --branch B` starts one.",
        NextStep::ListMemory => "`telepathy mem list` lists them.",
        NextStep::FinishHandoff => "Finish with `telepathy handoff done`.",
        NextStep::ListPanes => "`telepathy pane list` shows those here.",
        NextStep::AttachPane => "`telepathy pane attach NAME PANE` attaches one.",
        NextStep::RequestEmergency => "`telepathy shutdown request REASON` asks for an emergency stop.",
        NextStep::ConfirmShutdown => "Run `telepathy shutdown confirm`.",
        NextStep::Resume => "Only the person lifts it, with :resume in the console.",
        NextStep::LetLeadApprove => "They can allow the lead to, with :approvals leader.",
        NextStep::CreateMailbox => {
            "Create it with `telepathy join NAME` or by opening telepathy-tui, or name another with --mailbox."
        }
        NextStep::NameMailbox => "Name another with --mailbox DIR or --team NAME.",
        NextStep::SetUp => "In a sandbox, use the telepathy MCP tools or have the user run `telepathy setup`.",
    }
}
