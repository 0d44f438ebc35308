//! What one hand-in covers: its task and plan, the review that it continues, and where its changes begin.

use std::collections::HashSet;

use crate::mailbox::Mailbox;
use crate::team::error::Result;
use crate::team::id::{MemberId, ReviewId, TaskId};
use crate::team::plan::{Plan, PlanState};
use crate::team::review::{Changes, Review, ReviewState, Start, Work};
use crate::team::task::Task;
use crate::team::time::Time;

/// Work that is about to be handed in.
pub struct Finishing {
    pub work: Work,
    pub author: MemberId,
    pub task: Option<Task>,
    /// The plan that it was done under.
    pub plan: Option<Plan>,
    pub start: Option<Start>,
    /// When the work began, by the mailbox alone.
    pub began_at: Time,
    /// The review that this would be the next round of.
    pub review: Option<Review>,
    /// Where the other members work.
    pub others_work_trees: Vec<String>,
    /// Those who had the task before, and whose edits are part of it.
    pub former_owners: Vec<String>,
}

impl Finishing {
    /// A plan that was finished before, with nothing left to review.
    pub fn is_repeat(&self) -> bool {
        let is_done = self.plan.as_ref().is_some_and(|plan| plan.state == PlanState::Done);
        is_done && self.task.is_none() && self.review.is_none() && self.start.is_none()
    }

    /// A plan that is not the task's own may cover more tasks, and stays in force.
    pub(super) fn ends_plan(&self) -> bool {
        matches!(self.work, Work::Plan(_))
            || self.review.as_ref().is_some_and(|review| review.task.is_none())
            || self.task.as_ref().is_some_and(|task| task.plan.is_some())
    }

    pub(super) fn title(&self) -> String {
        let of_plan = self.plan.as_ref().map(|plan| format!("{} {}", plan.id, plan.title));
        self.task.as_ref().map(Task::label).or(of_plan).unwrap_or_default()
    }
}

impl Mailbox {
    pub(super) fn finishing(&self, author: MemberId, work: Work) -> Result<Finishing> {
        let mut earlier = self.review_of(work, author)?.filter(|review| review.state != ReviewState::Withdrawn);
        if let (None, Work::Task(task)) = (&earlier, work) {
            earlier = self.plan_review_during(&self.task(task)?)?;
        }
        let (over, review) = match earlier {
            Some(review) if review.is_over() => (Some(review), None),
            review => (None, review),
        };
        let (task, plan) = self.task_and_plan(author, work, review.as_ref())?;
        let mut start = self.start_of(author, task.as_ref(), plan.as_ref(), review.as_ref())?;
        if let Some(over) = over {
            // Work goes on from what was last accepted of it.
            let goes_on = task.is_some() || plan.as_ref().is_some_and(|plan| plan.state == PlanState::Approved);
            start = if goes_on { Some(self.start_after(over)?) } else { None };
        }
        let approved_at =
            plan.as_ref().map(|plan| self.request(plan.request)).transpose()?.and_then(|asked| asked.closed_at);
        let began_at = task.as_ref().map(|task| task.since).or(approved_at).unwrap_or_default();
        let began_at = start.as_ref().map_or(began_at, |start| start.at);
        let others = "SELECT work_tree FROM members WHERE id != ?1 AND folded IS NOT NULL AND work_tree IS NOT NULL
                      UNION SELECT work_tree FROM starts WHERE member != ?1 AND (task IS NULL OR task IS NOT ?2)
                      UNION SELECT work_tree FROM reviews JOIN requests r ON r.id = request
                            WHERE author != ?1 AND (task IS NULL OR task IS NOT ?2)";
        let task_id = task.as_ref().map(|task| task.id);
        let others_work_trees = self.values(others, (author, task_id))?;
        let former_owners =
            self.values("SELECT name FROM starts JOIN members ON id = member WHERE task = ?", [task_id])?;
        Ok(Finishing { work, author, task, plan, start, began_at, review, others_work_trees, former_owners })
    }

    fn start_of(
        &self,
        author: MemberId,
        task: Option<&Task>,
        plan: Option<&Plan>,
        review: Option<&Review>,
    ) -> Result<Option<Start>> {
        let of_plan = plan.map(|plan| self.start_under(plan, review)).transpose()?.flatten();
        let of_task = match task {
            Some(task) => self.start(Work::Task(task.id), author)?,
            // This review may come to stand for that task too, so it has to hold all of its work.
            None => self.task_in_hand(author)?.map(|task| self.start(Work::Task(task), author)).transpose()?.flatten(),
        };
        Ok(match (of_task, of_plan) {
            (Some(task), Some(plan)) if plan.at < task.at && plan.place.work_tree == task.place.work_tree => Some(plan),
            (of_task, of_plan) => of_task.or(of_plan),
        })
    }

    /// A plan may cover several tasks. Each review under it goes on from the one before.
    fn start_under(&self, plan: &Plan, review: Option<&Review>) -> Result<Option<Start>> {
        let query = "SELECT v.id FROM reviews v JOIN requests r ON r.id = request
                     WHERE plan = ? AND v.id < ? AND state != 'withdrawn' ORDER BY v.id DESC LIMIT 1";
        match self.maybe(query, (plan.id, review.map_or(i64::MAX, |review| review.id.0)))? {
            Some(before) => self.start_after(self.review(before)?).map(Some),
            None => self.start(Work::Plan(plan.id), plan.author.id),
        }
    }

    fn start_after(&self, review: Review) -> Result<Start> {
        let Changes { place, base_branch, head, tree, .. } = review.changes;
        Ok(Start { place, base_branch, head, tree, at: self.request(review.request)?.asked_at })
    }

    /// The only task that a member is doing, if no plan names it and nothing of it has been accepted.
    fn task_in_hand(&self, author: MemberId) -> Result<Option<TaskId>> {
        let [id] = self.values("SELECT id FROM tasks WHERE owner = ? AND state = 'doing'", [author])?[..] else {
            return Ok(None);
        };
        let task = self.task(id)?;
        let is_untouched =
            task.review.is_none() && !self.plan_review_during(&task)?.is_some_and(|review| review.is_over());
        Ok((task.plan.is_none() && is_untouched).then_some(id))
    }

    /// The review of a plan that did not name the task, but that its owner handed in while at it.
    fn plan_review_during(&self, task: &Task) -> Result<Option<Review>> {
        let query = "SELECT v.id FROM reviews v JOIN requests r ON r.id = request
                     WHERE task IS NULL AND author = ? AND asked_at >= ? AND state != 'withdrawn' ORDER BY v.id DESC LIMIT 1";
        let id = if task.plan.is_none() { self.maybe(query, (task.owner_id(), task.since))? } else { None };
        id.map(|id| self.review(id)).transpose()
    }

    /// A task and its plan are finished together, whichever is named.
    fn task_and_plan(
        &self,
        author: MemberId,
        work: Work,
        review: Option<&Review>,
    ) -> Result<(Option<Task>, Option<Plan>)> {
        match work {
            Work::Task(id) => {
                let task = self.task(id)?;
                task.check_finishable(author)?;
                let unattached = "SELECT id FROM plans WHERE author = ? AND state = 'approved'
                                  AND NOT EXISTS (SELECT 1 FROM tasks WHERE plan = plans.id)";
                let plan = task.plan.or(review.and_then(|review| review.plan)).or(self.maybe(unattached, [author])?);
                Ok((Some(task), plan.map(|plan| self.plan(plan)).transpose()?))
            }
            Work::Plan(id) => {
                let plan = self.own_plan(author, id)?;
                plan.check_state("marked done", &[PlanState::Approved, PlanState::Done])?;
                let task = self.task_of_plan(id)?.or(review.and_then(|review| review.task));
                let task = task.map(|task| self.task(task)).transpose()?;
                Ok((task.filter(|task| task.check_finishable(author).is_ok()), Some(plan)))
            }
        }
    }

    /// Every path that any earlier round of a review had.
    pub fn earlier_paths(&self, review: ReviewId) -> Result<HashSet<String>> {
        let query = "SELECT value FROM earlier_rounds, json_each(paths) WHERE review = ?";
        Ok(self.values(query, [review])?.into_iter().collect())
    }
}
