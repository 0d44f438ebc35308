//! What the person's search finds beside messages.

use crate::team::id::{ItemId, MemberId, MessageId, RequestId, TaskId};
use crate::team::members::member::Who;
use crate::team::requests::plan::Plan;
use crate::team::time::Time;

word_enum! {
    RecordKind {
        Plan = "plan",
        Review = "review",
        Task = "task",
        Decision = "decision",
    }
}

/// Something that the console can jump to.
#[derive(Clone, Debug, PartialEq)]
pub enum Place {
    Request(RequestId),
    Task(TaskId),
    /// The team's decision on this subject.
    Decision(String),
    /// The person's decision, in memory.
    Item(ItemId),
    Message(MessageId),
    Blocker(i64),
    Member(MemberId),
}

/// A plan, review, task or decision that matches a search.
#[derive(Clone, Debug, PartialEq)]
pub struct SearchRecord {
    pub kind: RecordKind,
    pub place: Place,
    /// What lists call it, with its id if they show one.
    pub title: String,
    pub author: Who,
    pub at: Time,
    pub text: String,
    /// Where in a plan or a review the match is.
    pub passage: Passage,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Passage {
    /// The revision that has the match, if a later one replaced it.
    pub earlier: Option<Box<Plan>>,
    /// The line of its text, counted from 0.
    pub line: Option<usize>,
}
