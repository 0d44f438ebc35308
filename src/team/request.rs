//! Whatever waits for an answer is a request, and is answered one way.

use serde::Serialize;

use super::error::{Code, Result};
use super::id::{MemberId, RequestId};
use super::member::Who;
use super::time::Time;

words! {
    /// Most urgent first: this is the order of the person's queue.
    RequestKind {
        Emergency = "emergency",
        Permission = "permission",
        Lead = "lead",
        Question = "question",
/// Whether two members may go on past three round trips.
Conversation = "conversation",
        Plan = "plan",
        /// All of a member's handoff proposals at once.
        Handoff = "handoff",
        Proposal = "proposal",
        Decision = "decision",
        /// Whether the source of truth has a recorded decision yet.
        Reflection = "reflection",
    }
}

words! {
    RequestState {
        Open = "open",
        Answered = "answered",
        Withdrawn = "withdrawn",
        Expired = "expired",
    }
}

words! {
    Verdict {
        Approved = "approved",
        /// Words in place of yes or no: changes to a plan, or the answer to a question.
        Replied = "replied",
        Rejected = "rejected",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Request {
    pub id: RequestId,
    pub kind: RequestKind,
    pub revision: u32,
    pub state: RequestState,
    pub author: Who,
    pub addressee: Who,
    pub title: String,
    pub text: String,
    pub options: Vec<String>,
    pub verdict: Option<Verdict>,
    pub answer: Option<String>,
    pub answered_by: Option<String>,
    pub asked_at: Time,
    pub closed_at: Option<Time>,
    /// The row it is about, in the table that its kind implies.
    #[serde(skip)]
    pub subject: Option<i64>,
}

/// Exactly what was on screen when the answer was given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Revision {
    pub request: RequestId,
    pub number: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Answer {
    pub verdict: Verdict,
    pub text: Option<String>,
}

impl Answer {
    pub fn new(verdict: Verdict, text: &str) -> Self {
        Self { verdict, text: Some(text.to_owned()).filter(|text| !text.trim().is_empty()) }
    }
}

impl Request {
    pub const fn revision(&self) -> Revision {
        Revision { request: self.id, number: self.revision }
    }

    pub fn is_open(&self) -> bool {
        self.state == RequestState::Open
    }

    pub fn needs_person(&self) -> bool {
        self.is_open() && self.addressee.id == MemberId::PERSON
    }

    /// The person can answer again what the lead agent has answered.
    pub fn is_overrulable(&self) -> bool {
        self.kind == RequestKind::Plan && self.answered_by.as_deref().is_some_and(|by| by != "user")
    }

    /// The id people know it by: a plan or a decision goes by its own.
    pub fn label(&self) -> String {
        match (self.kind, self.subject) {
            (RequestKind::Plan, Some(plan)) => super::id::PlanId(plan).to_string(),
            (RequestKind::Decision | RequestKind::Reflection, Some(item)) => super::id::ItemId(item).to_string(),
            _ => self.id.to_string(),
        }
    }

    /// The compare half of answering: this very revision, and only once.
    pub fn check_answerable(&self, seen: Revision) -> Result<()> {
        let label = self.label();
        if seen.number != self.revision {
            let message = format!("{label} is now at revision {}, not {}", self.revision, seen.number);
            return Err(Code::VersionConflict.error(message, "Read the new revision, then answer again."));
        }
        if !self.is_open() {
            let by = self.answered_by.as_ref().map(|name| format!(" by {name}")).unwrap_or_default();
            return Err(Code::WrongState.error(format!("{label} is already {}{by}", self.state), "Nothing changed."));
        }
        Ok(())
    }
}

/// A question before it is asked.
#[derive(Clone, Debug, Default)]
pub struct Question {
    pub text: String,
    pub options: Vec<String>,
    /// For the person, even if there is a lead agent.
    pub escalate: bool,
}
