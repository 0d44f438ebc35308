//! What to do next, as a value. The CLI words it as a command, MCP as a tool and the console as a key.

use serde::{Deserialize, Serialize};

use crate::team::id::{HandoffId, MessageId, PlanId, RequestId, ReviewId, TaskId};
use crate::team::members::session::HostName;

/// Mail and hooks' error files store their step as JSON, so a variant's name is part of the mailbox's format.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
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
    /// Lift the rules from the detached session of this name. Only the person can.
    Free(String),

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
    /// Merge the base into the files, where no commit can be made.
    CatchUp,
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
    /// Mend the task or the plan's work and hand it in again, or else ask the person.
    Repair(Box<NextStep>),
    /// Merge what others have pushed to the pull request, and then go on with this.
    TakeCommits(Box<NextStep>),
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
    UpdateItem,
    CloseItem,
    GiveQuoteTime,
    SetDestination,
    HandOff(HandoffId),
    FinishHandoff(HandoffId),

    // Panes
    ListPanes,
    AttachPane,

    // Ending the work
    RequestEmergency,
    ConfirmShutdown,
    ConfirmOrRefuse,
    ShowRollCall,
    FinalCheck,
    EndWork,
    /// Only the person can.
    Resume,

    // Hosts
    InstallHooks(HostName),
    Diagnose,
    Launch,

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

    /// The same, with `sentence` in front.
    pub fn prefaced(self, sentence: &str) -> Self {
        Self { text: format!("{sentence} {}", self.text).trim_end().to_owned(), ..self }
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
