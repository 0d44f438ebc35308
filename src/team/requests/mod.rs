//! Whatever waits for an answer is a request, and is answered one way.

mod answer;
mod comment;
mod form;
mod kind;
mod permission;
pub mod plan;

use serde::{Serialize, Serializer};
use serde_json::json;

pub use answer::{Answer, Choice, ChoiceKey, NewAnswer, Verdict};
pub use comment::{Comment, CommentId};
pub use form::{Form, FormOption, FormQuestion, FormReply};
pub use kind::{Policy, RequestKind, Subject};
pub use permission::Permission;

use crate::team::error::{Code, Result};
use crate::team::id::{MemberId, PlanId, RequestId, TaskId};
use crate::team::members::member::Who;
use crate::team::time::Time;

word_enum! {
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
    /// How many tasks wait behind the work that it blocks. Only the person's queue counts them.
    pub dependent_count: usize,
    /// The tasks whose own work it blocks, also only in the person's queue.
    pub blocked_tasks: Vec<TaskId>,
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

    /// A review that nobody is asked for until its check has ended.
    pub fn awaits_check(&self) -> bool {
        self.is_open() && self.addressee.id == MemberId::TELEPATHY
    }

    pub fn is_overrulable(&self) -> bool {
        self.policy().overrulable && self.answer.as_ref().is_some_and(|answer| !answer.is_the_persons())
    }

    pub fn can_approve(&self) -> bool {
        self.is_open() || (self.is_overrulable() && self.verdict() != Some(Verdict::Approved))
    }

    /// The index of the preselected choice. There is none if a slip of the finger could set how work lands in a
    /// shared repository, or send text from GitHub to an agent.
    pub fn default_choice(&self) -> Option<usize> {
        let needs_pick = |choice: &Choice| matches!(choice.key, ChoiceKey::PullRequestAlways | ChoiceKey::SendComments);
        (!self.choices.iter().any(needs_pick)).then_some(0)
    }

    /// What saying yes amounts to. With no option picked, only words answer a question.
    pub const fn verdict_of_yes(&self, choice: Option<ChoiceKey>) -> Verdict {
        if self.policy().open_ended && choice.is_none() { Verdict::Replied } else { Verdict::Approved }
    }

    /// The plan that is in force after `verdict`, and can be revoked.
    pub const fn plan_approved_by(&self, verdict: Verdict) -> Option<PlanId> {
        if let (Subject::Plan(plan), Verdict::Approved) = (self.subject, verdict) { Some(plan) } else { None }
    }

    /// The id people know it by: a plan or a decision goes by its own.
    pub fn label(&self) -> String {
        self.subject.known_as().unwrap_or_else(|| self.id.to_string())
    }

    pub fn choice(&self, key: ChoiceKey) -> Result<Choice> {
        let choice = self.choices.iter().find(|choice| choice.key == key).cloned();
        choice.ok_or_else(|| {
            Code::BadInput.error(format!("{} does not offer that choice", self.label()), "Pick one that it shows.")
        })
    }

    /// The compare half of answering: this very revision, and only once.
    pub fn check_answerable(&self, seen: Revision) -> Result<()> {
        // The console shows a plan's id, but not a request's own.
        let label = self.subject.known_as().unwrap_or_else(|| "that request".to_owned());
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
