//! Whatever waits for an answer is a request, and is answered one way.

mod answer;
mod comment;
mod form;
mod kind;
mod permission;

use serde::{Serialize, Serializer};
use serde_json::json;

pub use answer::{Answer, Choice, ChoiceKey, NewAnswer, Verdict};
pub use comment::{Comment, CommentId};
pub use form::{Form, FormOption, FormQuestion, FormReply};
pub use kind::{Policy, RequestKind, Subject};
pub use permission::Permission;

use super::error::{Code, Result};
use super::id::{MemberId, RequestId, TaskId};
use super::member::Who;
use super::time::Time;

words! {
    RequestState {
        Open = "open",
        Answered = "answered",
        Withdrawn = "withdrawn",
        Expired = "expired",
        /// Refused, but already allowed in the host.
        TooLate = "too_late",
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Request {
    pub id: RequestId,
    pub subject: Subject,
    pub revision: u32,
    pub state: RequestState,
    pub author: Who,
    pub addressee: Who,
    pub title: String,
    pub text: String,
    pub choices: Vec<Choice>,
    pub answer: Option<Answer>,
    pub asked_at: Time,
    pub closed_at: Option<Time>,
    /// How many tasks wait behind the work that it holds up. Only the person's queue counts them.
    pub holds: usize,
    /// The tasks whose own work it holds up, also only in the person's queue.
    pub stalls: Vec<TaskId>,
}

/// Exactly what was on screen when the answer was given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Revision {
    pub request: RequestId,
    pub number: u32,
}

impl Request {
    pub const fn kind(&self) -> RequestKind {
        self.subject.kind()
    }

    pub const fn policy(&self) -> Policy {
        self.kind().policy()
    }

    pub const fn revision(&self) -> Revision {
        Revision { request: self.id, number: self.revision }
    }

    pub fn verdict(&self) -> Option<Verdict> {
        self.answer.as_ref().map(|answer| answer.verdict)
    }

    pub fn answered_by(&self) -> Option<&Who> {
        self.answer.as_ref().map(|answer| &answer.by)
    }

    pub fn is_open(&self) -> bool {
        self.state == RequestState::Open
    }

    pub fn needs_person(&self) -> bool {
        self.is_open() && self.addressee.id == MemberId::PERSON
    }

    /// Whether it may stand for a dialog in its author's host, and so end without a word.
    pub const fn is_host_dialog(&self) -> bool {
        matches!(self.subject, Subject::Permission | Subject::Form)
            || (matches!(self.subject, Subject::Plan(_)) && !self.choices.is_empty())
    }

    pub fn is_overrulable(&self) -> bool {
        self.policy().overrulable && self.answer.as_ref().is_some_and(|answer| !answer.is_the_persons())
    }

    /// The id people know it by: a plan or a decision goes by its own.
    pub fn label(&self) -> String {
        match self.subject {
            Subject::Plan(plan) => plan.to_string(),
            Subject::Review(review) | Subject::Landing(review) => review.to_string(),
            Subject::Decision(item) | Subject::Reflection(item) => item.to_string(),
            _ => self.id.to_string(),
        }
    }

    pub fn choice(&self, key: ChoiceKey) -> Result<Choice> {
        let offered = self.choices.iter().find(|choice| choice.key == key).cloned();
        offered.ok_or_else(|| {
            Code::BadInput.error(format!("{} does not offer that choice", self.label()), "Pick one that it shows.")
        })
    }

    /// The compare half of answering: this very revision, and only once.
    pub fn check_answerable(&self, seen: Revision) -> Result<()> {
        // The console shows a plan's id, but not a request's own.
        let label = self.label();
        let label = if label == self.id.to_string() { "that request".to_owned() } else { label };
        if seen.number != self.revision {
            let message = format!("{label} is now at revision {}, not {}", self.revision, seen.number);
            return Err(Code::VersionConflict.error(message, "Read the new revision, then answer again."));
        }
        if !self.is_open() {
            let by = self.answered_by().map(|name| format!(" by {name}")).unwrap_or_default();
            return Err(Code::WrongState.error(format!("{label} is already {}{by}", self.state), "Nothing changed."));
        }
        Ok(())
    }
}

/// Agents get choices as their labels, and the answer as flat fields.
impl Serialize for Request {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let options: Vec<&str> = self.choices.iter().map(|choice| choice.label.as_str()).collect();
        let fields = json!({
            "id": self.id,
            "kind": self.kind(),
            "revision": self.revision,
            "state": self.state,
            "author": self.author,
            "addressee": self.addressee,
            "title": self.title,
            "text": self.text,
            "options": options,
            "verdict": self.verdict(),
            "answer": self.answer.as_ref().and_then(Answer::words),
            "answeredBy": self.answered_by(),
            "askedAt": self.asked_at,
            "closedAt": self.closed_at,
        });
        fields.serialize(serializer)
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

#[derive(Clone, Debug)]
pub enum DialogKind {
    Permission,
    Plan,
    Form(Form),
}

/// A host's dialog, as the person is to see it.
#[derive(Clone, Debug)]
pub struct Dialog {
    /// Tells the tool call from the session's others.
    pub call: String,
    pub kind: DialogKind,
    pub title: String,
    pub text: String,
    pub choices: Vec<Choice>,
}
