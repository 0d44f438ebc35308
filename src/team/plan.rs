//! A plan, from submission to the end of its approval.

use serde::Serialize;

use super::{Code, PlanId, RequestId, Result, Time, Verdict, Who};

words! {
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
    pub author: Who,
    pub state: PlanState,
    pub feedback: Option<String>,
    pub answered_by: Option<String>,
    pub submitted_at: Time,
    #[serde(skip)]
    pub request: RequestId,
}

impl Plan {
    /// Refuses `doing` something unless the plan is in one of the `allowed` states.
    pub fn check_state(&self, doing: &str, allowed: &[PlanState]) -> Result<()> {
        if allowed.contains(&self.state) {
            return Ok(());
        }
        Err(Code::WrongState.error(
            format!("{} is {}, so it cannot be {doing}", self.id, self.state),
            "`telepathy plan list` shows every plan's state.",
        ))
    }
}

/// A revision that a later one replaced.
#[derive(Clone, Debug, PartialEq)]
pub struct EarlierRevision {
    pub number: u32,
    pub text: String,
    pub feedback: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Submission {
    pub title: Option<String>,
    pub text: String,
    pub revises: Option<PlanId>,
}
