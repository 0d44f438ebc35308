//! How a work tree stood when a member's work began.

use std::path::PathBuf;

use super::read_place;
use crate::mailbox::{Agent, Mailbox, Upkeep};
use crate::team::error::Result;
use crate::team::id::{MemberId, PlanId, TaskId};
use crate::team::review::{Start, Work};

impl Mailbox {
    /// Where frozen trees are kept.
    pub fn objects(&self) -> PathBuf {
        self.path().join("objects")
    }

    /// Work that changes hands within a work tree keeps the start that it had, since the tree keeps what was done.
    pub fn start(&self, work: Work, member: MemberId) -> Result<Option<Start>> {
        let (task, plan) = columns(work);
        let query = "SELECT * FROM starts WHERE (task = ?1 OR plan = ?2)
                     AND work_tree = (SELECT work_tree FROM starts WHERE (task = ?1 OR plan = ?2) AND member = ?3)
                     ORDER BY at LIMIT 1";
        self.row(query, (task, plan, member), |row| {
            Ok(Start {
                place: read_place(row)?,
                base_branch: row.get("base_branch")?,
                head: row.get("head")?,
                tree: row.get("tree")?,
                at: row.get("at")?,
            })
        })
    }
}

impl Agent<'_> {
    /// Whether it has work that may be handed in for review, or a review that waits for its answer.
    pub fn may_be_reviewed(&self) -> Result<bool> {
        let is_waiting =
            "SELECT EXISTS (SELECT 1 FROM requests WHERE state = 'open' AND kind = 'review' AND author = ?)";
        Ok(self.rules()?.reviews
            && (self.plan_in_force(self.id)?.is_some()
                || !self.tasks_of(self.id, 1)?.is_empty()
                || self.value(is_waiting, [self.id])?))
    }
}

impl Upkeep<'_> {
    /// The first one stays, so that giving work up and taking it again hides nothing from its review.
    pub fn record_start(&self, work: Work, member: MemberId, start: &Start) -> Result<()> {
        let (task, plan) = columns(work);
        let Start { place, base_branch, head, tree, at } = start;
        self.write(|tx| {
            tx.run(
                "INSERT OR IGNORE INTO starts (task, plan, member, repository, work_tree, branch, base_branch, head, tree, at)
                 VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                (task, plan, member, &place.repository, &place.work_tree, &place.branch, base_branch, head, tree, at),
            )
            .map(drop)
        })
    }
}

/// Work is stored as a task or a plan, with NULL for the other.
pub(super) const fn columns(work: Work) -> (Option<TaskId>, Option<PlanId>) {
    match work {
        Work::Task(task) => (Some(task), None),
        Work::Plan(plan) => (None, Some(plan)),
    }
}
