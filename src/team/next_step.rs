//! What to do next, as a value. The CLI words it as a command, MCP as a tool and the console as a key.

use super::id::{HandoffId, MessageId, PlanId, RequestId, ReviewId, TaskId};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum NextStep {
    // Members
    Join,
    JoinAsMember,
    Rejoin(String),
    TakeOver,
    /// Say which member is calling.
    Identify,
    ListMembers,
    ListGroups,

    // Mail
    Send,
    SendDirect,
    Wait,
    /// For a shell with no session, which has to name its member in each command.
    WaitAs(String),
    WaitInBackground,
    Read,
    ReadAs(String),
    Acknowledge(MessageId),
    ShowMessage(MessageId),
    ListMessages,
    ListMessagesBefore(MessageId),

    // The board
    SetStatus,
    RecordAssignment,
    ReportDone,
    ClearBlockers,
    StartProject,

    // Tasks
    AddTask,
    ListTasks,
    NextTask,
    TakeTask(TaskId),
    PlanTask(TaskId),
    FinishTask(TaskId),

    // Plans and questions
    SubmitPlan,
    WaitForPlan(PlanId),
    RevisePlan(PlanId),
    FinishPlan(PlanId),
    ReviewPlan,
    ListPlans,
    ShowRevision(PlanId, u32),
    Ask,
    AskPerson,
    WaitForAnswer(RequestId),
    Answer(RequestId),
    /// Only the person can.
    LetLeadApprove,

    // Reviews
    WaitForReview(ReviewId),
    ReviewWork,
    ListReviews,

    // Claims
    Claim,
    Release,
    ListClaims,

    // Memory
    ReadBrief,
    ListMemory,
    CheckMemory,
    SetNow,
    CloseItem,
    FinishHandoff(HandoffId),

    // Panes
    ListPanes,
    AttachPane,

    // Ending the work
    RequestEmergency,
    ConfirmShutdown,
    ShowRollCall,
    FinalCheck,
    EndWork,
    /// Only the person can.
    Resume,

    // The mailbox
    CreateMailbox,
    NameMailbox,
    SetUp,
}

/// Words that read the same in every front end, and the step that follows them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Guidance {
    pub text: String,
    pub next: Option<NextStep>,
}

impl Guidance {
    pub fn new(text: impl Into<String>, next: NextStep) -> Self {
        Self { text: text.into(), next: Some(next) }
    }
}

impl From<String> for Guidance {
    fn from(text: String) -> Self {
        Self { text, next: None }
    }
}

impl From<&str> for Guidance {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<NextStep> for Guidance {
    fn from(next: NextStep) -> Self {
        Self::new("", next)
    }
}
