//! What to do next, as a value. The CLI words it as a command, MCP as a tool and the console as a key.

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum NextStep {
    Join,
    JoinAsMember,
    TakeOver,
    ListMembers,
    ListGroups,
    ListMessages,
    Send,
    ListPlans,
    AskPerson,
    ListClaims,
    StartProject,
    ListMemory,
    FinishHandoff,
    ListPanes,
    AttachPane,
    RequestEmergency,
    ConfirmShutdown,
    /// Only the person can.
    Resume,
    /// Only the person can.
    LetLeadApprove,
    CreateMailbox,
    NameMailbox,
    SetUp,
}
