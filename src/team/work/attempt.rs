//! Work on a task or a plan in one checkout, and how that checkout stood when the work began.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::checkout::Checkout;
use super::lifecycle::Stage;
use super::oid::Oid;
use crate::team::id::{AttemptId, MemberId, PlanId, ReviewId, TaskId};
use crate::team::time::Time;

/// What a member can finish.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Work {
    Task(TaskId),
    Plan(PlanId),
}

impl fmt::Display for Work {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Task(task) => task.fmt(f),
            Self::Plan(plan) => plan.fmt(f),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Attempt {
    pub id: AttemptId,
    pub task: Option<TaskId>,
    /// The plan that ends with it. One that covers several tasks has an attempt of its own.
    pub plan: Option<PlanId>,
    /// The last member that had it.
    pub owner: MemberId,
    pub stage: Stage,
    pub began_at: Time,
    /// Its `branch` is not filled in.
    pub checkout: Checkout,
    /// `None` until git has been asked, and where it could not say.
    pub start: Option<Start>,
    /// The unlanded work in the same checkout that it is built on, and lands after.
    pub parent: Option<AttemptId>,
    /// The landed work that it takes back.
    pub reverts: Option<AttemptId>,
    /// The review that its present owner opened.
    pub review: Option<ReviewId>,
}

/// The baseline of a change. It moves to take in whatever else enters the checkout: the base's commits, a landing,
/// and other work that is handed in. Its JSON is part of the mailbox's format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Start {
    pub tree: Oid,
    /// `None` if it is not known, so that the person is asked.
    pub base_branch: Option<String>,
    /// The newest commit of the base that `tree` has.
    pub base_commit: Option<Oid>,
    /// The work's own commits come after this one. `None` before the first commit.
    pub head: Option<Oid>,
    pub branch: Option<String>,
    /// `None` if an earlier release began the work, and once it cannot be handed in again.
    pub surroundings: Option<OutsideTree>,
}

impl Start {
    pub fn reflog_mark(&self) -> Option<&str> {
        self.surroundings.as_ref()?.reflog_mark.as_deref()
    }

    /// The part of `surroundings` that is shared by every checkout of the repository.
    pub fn surroundings_elsewhere(&self) -> Option<OutsideTree> {
        Some(OutsideTree { reflog_mark: None, left_out: Vec::new(), ..self.surroundings.clone()? })
    }

    /// This start in place of `earlier`, without forgetting which review may have some of the work.
    pub fn keeping_shared_with(mut self, earlier: &Self) -> Self {
        if let (Some(now), Some(before)) = (&mut self.surroundings, &earlier.surroundings) {
            now.shared_with = before.shared_with;
        }
        self
    }
}

/// What lay outside the tree at the start, so that a change there is noticed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct OutsideTree {
    /// The newest entry of the checkout's reflog.
    pub reflog_mark: Option<String>,
    pub branches: BTreeMap<String, Oid>,
    pub stashes: Vec<Oid>,
    pub worktrees: Vec<String>,
    pub left_out: Vec<LeftOut>,
    /// A review that was handed in from the same tree while this work was in hand, and so may have some of it.
    pub shared_with: Option<ReviewId>,
}

/// Something that a snapshot leaves out, such as a large file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LeftOut {
    pub what: HiddenWork,
    /// A fingerprint that shows whether it has changed.
    pub stamp: String,
}

/// A sign of a change that a diff cannot show. A review names it, and it does not land.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum HiddenWork {
    NestedRepository(String),
    LargeFile(String),
    /// The folder of another checkout, in which the author worked too.
    Checkout(String),
    Branch(String),
    /// One that the author made, and that is on no branch.
    Commit(Oid),
    Stash,
    InReview(ReviewId),
    UnknownStart,
}

impl fmt::Display for HiddenWork {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NestedRepository(path) => write!(f, "changes in the nested repository {path}"),
            Self::LargeFile(path) => write!(f, "{path}, which is too large to keep"),
            Self::Checkout(folder) => write!(f, "changes in {folder}"),
            Self::Branch(name) => write!(f, "commits on {name}"),
            Self::Commit(commit) => write!(f, "the commit {commit:.7}, which is not checked out"),
            Self::Stash => f.write_str("stashed changes"),
            Self::InReview(review) => write!(f, "whatever of it was handed in with {review}"),
            Self::UnknownStart => f.write_str("any commits made for it, since its start could not be recorded"),
        }
    }
}
