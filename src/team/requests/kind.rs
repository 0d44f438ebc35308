//! The kinds of request: what each is about, and the rules that it follows.

use crate::team::id::{HandoffId, ItemId, MemberId, PlanId, ReviewId, TaskId};
use crate::team::members::shutdown::TeamState;

word_enum! {
    RequestKind {
        Emergency = "emergency",
        Permission = "permission",
        Form = "host_question",
        Failure = "failure",
        Terminal = "terminal",
        Lead = "lead",
        Question = "question",
        Conversation = "conversation",
        AbsentOwner = "absent_owner",
        DroppedTask = "dropped_task",
        FailedStarts = "failed_starts",
        Check = "check",
        GitHub = "github",
        Plan = "plan",
        Review = "review",
        Landing = "landing",
        Handoff = "handoff",
        Proposal = "proposal",
        Decision = "decision",
        Reflection = "reflection",
        Context = "context",
    }
}

/// What a request is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    /// Whether to stop everyone.
    Emergency,
    /// Whether a host may make a tool call.
    Permission,
    /// A host's own questions.
    Form,
    /// Whether members that the model's API refused try again.
    Failure,
    /// A dialog that only the author's own terminal can answer.
    Terminal,
    /// Who leads, now that this lead is gone.
    Lead(MemberId),
    Question,
    /// Whether the author and this member may go on past three round trips.
    Conversation(MemberId),
    /// Who goes on with the tasks of this member, which is gone.
    AbsentOwner(MemberId),
    /// What becomes of the tasks that wait for this dropped one.
    DroppedTask(TaskId),
    /// What becomes of a task whose agent autopilot cannot start.
    FailedStarts(TaskId),
    /// What to do about a check that fails on the base, or cannot run.
    Check,
    /// What to do while pull requests cannot be read.
    GitHub,
    Plan(PlanId),
    Review(ReviewId),
    /// Whether to merge accepted work into the branch that it started from.
    Landing(ReviewId),
    /// All of a handoff's proposals at once.
    Handoff(HandoffId),
    /// One of a handoff's proposals.
    Proposal(HandoffId),
    /// Whether a decision is really the person's.
    Decision(ItemId),
    /// Whether the source of truth has a confirmed decision yet.
    Reflection(ItemId),
    /// Whether the author hands off, now that its context is nearly full.
    Context,
}

impl Subject {
    /// The id that people know the request by, if that is its subject's and not its own.
    pub fn known_as(self) -> Option<String> {
        match self {
            Self::Plan(plan) => Some(plan.to_string()),
            Self::Review(review) | Self::Landing(review) => Some(review.to_string()),
            Self::Decision(item) | Self::Reflection(item) => Some(item.to_string()),
            Self::Emergency
            | Self::Permission
            | Self::Form
            | Self::Failure
            | Self::Terminal
            | Self::Lead(_)
            | Self::Question
            | Self::Conversation(_)
            | Self::AbsentOwner(_)
            | Self::DroppedTask(_)
            | Self::FailedStarts(_)
            | Self::Handoff(_)
            | Self::Proposal(_)
            | Self::Check
            | Self::GitHub
            | Self::Context => None,
        }
    }

    pub const fn kind(self) -> RequestKind {
        match self {
            Self::Emergency => RequestKind::Emergency,
            Self::Permission => RequestKind::Permission,
            Self::Form => RequestKind::Form,
            Self::Failure => RequestKind::Failure,
            Self::Terminal => RequestKind::Terminal,
            Self::Lead(_) => RequestKind::Lead,
            Self::Question => RequestKind::Question,
            Self::Conversation(_) => RequestKind::Conversation,
            Self::AbsentOwner(_) => RequestKind::AbsentOwner,
            Self::DroppedTask(_) => RequestKind::DroppedTask,
            Self::FailedStarts(_) => RequestKind::FailedStarts,
            Self::Check => RequestKind::Check,
            Self::GitHub => RequestKind::GitHub,
            Self::Plan(_) => RequestKind::Plan,
            Self::Review(_) => RequestKind::Review,
            Self::Landing(_) => RequestKind::Landing,
            Self::Handoff(_) => RequestKind::Handoff,
            Self::Proposal(_) => RequestKind::Proposal,
            Self::Decision(_) => RequestKind::Decision,
            Self::Reflection(_) => RequestKind::Reflection,
            Self::Context => RequestKind::Context,
        }
    }
}

/// The rules for one kind of request.
#[derive(Clone, Copy, Debug)]
pub struct Policy {
    /// Its place in the person's queue, lowest first.
    pub priority: u8,
    /// It is withdrawn when its author is removed.
    pub ends_with_author: bool,
    /// It expires when this state is announced.
    pub ends_at: Option<TeamState>,
    /// Its author's brief lists it while it waits.
    pub in_brief: bool,
    /// The Markdown export lists it among the questions and answers.
    pub in_export: bool,
    /// Its arrival alerts the person.
    pub alerts: bool,
    /// It takes a choice or words, and a bare yes means nothing.
    pub open_ended: bool,
    /// The person may answer again after someone else has.
    pub overrulable: bool,
    /// Its author reads the answer's note, so comments on its lines can go there.
    pub takes_comments: bool,
    /// Its author is offered no task until it is answered.
    pub occupies_author: bool,
}

impl RequestKind {
    pub fn with_policy(wanted: impl Fn(Policy) -> bool) -> Vec<Self> {
        Self::ALL.iter().copied().filter(|kind| wanted(kind.policy())).collect()
    }

    pub const fn policy(self) -> Policy {
        const USUAL: Policy = Policy {
            priority: 0,
            ends_with_author: true,
            ends_at: None,
            in_brief: true,
            in_export: true,
            alerts: true,
            open_ended: false,
            overrulable: false,
            takes_comments: true,
            occupies_author: false,
        };
        // What a member left in memory outlives it.
        const OF_MEMORY: Policy = Policy { ends_with_author: false, ..USUAL };
        // These tell the person how a member stands, and the member never reads them.
        const OF_STATE: Policy = Policy { in_brief: false, in_export: false, takes_comments: false, ..USUAL };
        const SHUTDOWN: Option<TeamState> = Some(TeamState::ShutDown);
        match self {
            Self::Emergency => {
                Policy { priority: 0, takes_comments: false, ends_at: Some(TeamState::Emergency), ..USUAL }
            }
            Self::Permission => Policy { priority: 10, ..USUAL },
            Self::Form => Policy { priority: 12, takes_comments: false, ..USUAL },
            Self::Terminal => Policy { priority: 14, ..OF_STATE },
            // Members that met the same error share one request.
            Self::Failure => Policy { priority: 16, ends_with_author: false, ends_at: SHUTDOWN, ..OF_STATE },
            Self::Lead => Policy { priority: 20, takes_comments: false, ends_at: SHUTDOWN, open_ended: true, ..USUAL },
            Self::Question => {
                Policy { priority: 30, occupies_author: true, ends_at: SHUTDOWN, open_ended: true, ..USUAL }
            }
            Self::AbsentOwner => Policy { priority: 34, open_ended: true, ..OF_STATE },
            Self::DroppedTask => Policy { priority: 36, open_ended: true, ..OF_STATE },
            Self::FailedStarts => Policy { priority: 37, open_ended: true, ..OF_STATE },
            Self::Check => Policy { priority: 38, open_ended: true, ..OF_STATE },
            Self::GitHub => Policy { priority: 39, open_ended: true, ..OF_STATE },
            Self::Conversation => Policy { priority: 40, ends_at: SHUTDOWN, ..USUAL },
            // The export has a section for plans.
            Self::Plan => Policy { priority: 50, occupies_author: true, in_export: false, overrulable: true, ..USUAL },
            // Finished work can be accepted after its author has gone.
            Self::Review => Policy { priority: 52, ends_with_author: false, overrulable: true, ..USUAL },
            // It usually follows the person's own acceptance, so it needs no alert. They can still send the work back.
            Self::Landing => {
                Policy { priority: 51, ends_with_author: false, alerts: false, takes_comments: true, ..OF_STATE }
            }
            Self::Context => Policy { priority: 55, ends_at: SHUTDOWN, ..OF_STATE },
            Self::Handoff => Policy { priority: 60, in_export: false, ..OF_MEMORY },
            Self::Proposal => Policy { priority: 70, ..OF_MEMORY },
            // The brief lists the decision itself.
            Self::Decision => Policy { priority: 80, in_brief: false, ..OF_MEMORY },
            // It follows the person's own confirmation, so it needs no alert.
            Self::Reflection => Policy { priority: 90, in_brief: false, in_export: false, alerts: false, ..OF_MEMORY },
        }
    }
}
