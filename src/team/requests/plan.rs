//! A plan, from submission to the end of its approval.

use serde::Serialize;

use crate::team::error::{Code, Result};
use crate::team::id::{PlanId, RequestId, TaskId};
use crate::team::members::member::Who;
use crate::team::next_step::NextStep;
use crate::team::requests::Verdict;
use crate::team::time::Time;
use crate::team::work::checkout::Checkout;
use crate::team::work::scope::Scope;
use crate::text::{normalize, title_of};

word_enum! {
    PlanState {
        Pending = "pending",
        Approved = "approved",
        ChangesRequested = "changes_requested",
        Rejected = "rejected",
        Withdrawn = "withdrawn",
        Revoked = "revoked",
        Done = "done",
    }
}

impl PlanState {
    /// Someone who may answer the plan has said no to it.
    pub const fn is_refusal(self) -> bool {
        matches!(self, Self::ChangesRequested | Self::Rejected | Self::Revoked)
    }
}

impl From<Verdict> for PlanState {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Approved => Self::Approved,
            Verdict::Replied => Self::ChangesRequested,
            Verdict::Rejected => Self::Rejected,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Plan {
    pub id: PlanId,
    pub revision: u32,
    pub title: String,
    pub text: String,
    #[serde(flatten)]
    pub scope: Scope,
    pub author: Who,
    pub state: PlanState,
    pub feedback: Option<String>,
    pub answered_by: Option<Who>,
    pub submitted_at: Time,
    #[serde(skip)]
    pub request: RequestId,
}

impl Plan {
    /// The plan as it was at an earlier revision.
    pub fn at(self, earlier: EarlierRevision) -> Self {
        let EarlierRevision { number, text, paths, state, feedback, answered_by } = earlier;
        let state = if state == PlanState::Pending { PlanState::Withdrawn } else { state };
        let title = self.given_title().map_or_else(|| title_of(&text), str::to_owned);
        let scope = Scope { paths, ..self.scope };
        Self { revision: number, title, text, scope, state, feedback, answered_by, ..self }
    }

    /// The title, unless it was only taken from the text. That one would misname another revision.
    pub fn given_title(&self) -> Option<&str> {
        if self.title == title_of(&self.text) { None } else { Some(&self.title) }
    }

    /// Refuses `doing` something unless the plan is in one of the `allowed` states.
    pub fn check_state(&self, doing: &str, allowed: &[PlanState]) -> Result<()> {
        if allowed.contains(&self.state) {
            return Ok(());
        }
        Err(Code::WrongState
            .with_step(format!("{} is {}, so it cannot be {doing}", self.id, self.state), NextStep::ListPlans))
    }
}

/// What a reviewer should check, as far as the plan's text shows it.
#[derive(Clone, Debug, PartialEq)]
pub struct PlanTopics {
    /// Each topic, and whether the plan has any of the usual words for it.
    pub topics: [(&'static str, bool); 3],
}

impl PlanTopics {
    pub fn of(text: &str) -> Self {
        let normalized = normalize(text);
        let has = |words: &[&str]| words.iter().any(|word| normalized.contains(word));
        Self {
            topics: [
                ("requirements", has(&["goal", "requirement", "objective", "要件", "目的", "目標", "ゴール"])),
                ("dependencies", has(&["depend", "blocked by", "prerequisite", "依存", "前提"])),
                ("an estimate", has(&["estimate", "minutes", "hour", "見積", "所要", "工数"])),
            ],
        }
    }
}

/// A revision that a later one replaced.
#[derive(Clone, Debug, PartialEq)]
pub struct EarlierRevision {
    pub number: u32,
    pub text: String,
    pub paths: Vec<String>,
    /// How it stood when it was replaced.
    pub state: PlanState,
    pub feedback: Option<String>,
    pub answered_by: Option<Who>,
}

/// A plan or a revision before it is submitted.
#[derive(Clone, Debug, Default)]
pub struct NewPlan {
    pub title: Option<String>,
    pub text: String,
    pub revises: Option<PlanId>,
    /// With none, a revision keeps the paths that the plan had.
    pub scope: Option<Scope>,
    /// The task that it is for, which its author thereby takes.
    pub task: Option<TaskId>,
    /// Where its author is.
    pub checkout: Option<Checkout>,
}
