//! The choices that a request has, and the answer that it gets.

use serde::{Deserialize, Serialize};

use super::FormReply;
use crate::team::id::MemberId;
use crate::team::members::member::Who;
use crate::team::members::session::HostName;

word_enum! {
    Verdict {
        Approved = "approved",
        /// Words in place of yes or no: changes to a plan, or the answer to a question.
        Replied = "replied",
        Rejected = "rejected",
    }
}

/// What a choice means. Rules read this, never the label. Its JSON is part of the mailbox's format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ChoiceKey {
    /// One of the asker's own options, counted from 0.
    Option(usize),
    /// Allow this call or plan, and nothing after it.
    Once,
    /// Allow it, and the session's later edits too.
    AcceptEdits,
    /// Allow it, and whatever else the host's own rule covers, for this session.
    Always,
    /// This member, or the person, leads.
    Lead(MemberId),
    EndWork,
    /// The tasks go on, back in the queue.
    Requeue,
    /// The tasks go to this member.
    GiveTo(MemberId),
    /// The work goes to a new member on this host.
    HandOverTo(HostName),
    Retry,
    RetryAtReset,
    DropTasks,
    /// Merge accepted work.
    Merge,
    /// The same, and all that the person accepts from now on.
    MergeAlways,
    OpenPullRequest,
    /// The same, and for all that the person accepts from now on.
    PullRequestAlways,
    /// Send the work back with colleagues' comments.
    SendComments,
    /// Drop those, and leave the pull request as it is.
    KeepWaiting,
    LandUnchecked,
    CheckAgain,
    CancelRevert,
    /// Count it as landed, though git cannot show that.
    AlreadyLanded,
    ChangesSpec,
    KeepsSpec,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Choice {
    pub key: ChoiceKey,
    pub label: String,
}

impl Choice {
    pub fn new(key: ChoiceKey, label: impl Into<String>) -> Self {
        Self { key, label: label.into() }
    }

    /// The options that an asker wrote.
    pub fn numbered(labels: &[String]) -> Vec<Self> {
        labels.iter().enumerate().map(|(index, label)| Self::new(ChoiceKey::Option(index), label)).collect()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Answer {
    pub verdict: Verdict,
    pub choice: Option<Choice>,
    pub note: Option<String>,
    pub by: Who,
}

impl Answer {
    pub fn key(&self) -> Option<ChoiceKey> {
        self.choice.as_ref().map(|choice| choice.key)
    }

    pub fn is_the_persons(&self) -> bool {
        self.by.id == MemberId::PERSON
    }

    /// The choice's label and the note, as the asker reads them.
    pub fn words(&self) -> Option<String> {
        match (&self.choice, &self.note) {
            (Some(choice), Some(note)) => Some(format!("{}\n{note}", choice.label)),
            (Some(choice), None) => Some(choice.label.clone()),
            (None, note) => note.clone(),
        }
    }

    /// `heading`, with the answer's words on the lines below it.
    pub fn appended_to(&self, heading: &str) -> String {
        match self.words() {
            Some(words) => format!("{heading}\n{words}"),
            None => heading.to_owned(),
        }
    }
}

/// An answer before it is given.
#[derive(Clone, Debug, PartialEq)]
pub struct NewAnswer {
    pub verdict: Verdict,
    pub choice: Option<ChoiceKey>,
    /// To a form's questions, in their order.
    pub replies: Vec<FormReply>,
    pub note: Option<String>,
}

impl NewAnswer {
    /// A blank note is none.
    pub fn new(verdict: Verdict, note: &str) -> Self {
        let note = if note.trim().is_empty() { None } else { Some(note.to_owned()) };
        Self { verdict, choice: None, replies: Vec::new(), note }
    }

    /// Colleagues' comments go only with work that is sent back.
    pub fn sends_back(&self) -> bool {
        self.verdict == Verdict::Replied || self.choice == Some(ChoiceKey::SendComments)
    }

    pub const fn approval(choice: Option<ChoiceKey>) -> Self {
        Self { verdict: Verdict::Approved, choice, replies: Vec::new(), note: None }
    }
}
