//! Handing work in. What git has to say is found between two steps, so that no transaction waits for it.

use std::collections::HashSet;

use crate::mailbox::mail::post::Post;
use crate::mailbox::requests::queue::NewRequest;
use crate::mailbox::store::sql::Json;
use crate::mailbox::{Agent, Mailbox, Tx};
use crate::team::error::{Code, Result};
use crate::team::id::{MemberId, ReviewId, TaskId};
use crate::team::limits;
use crate::team::message::Kind;
use crate::team::plan::{Plan, PlanState};
use crate::team::request::{RequestState, Subject};
use crate::team::review::{Changes, Review, ReviewFile, ReviewState, Start, Work};
use crate::team::task::{Task, TaskState};
use crate::team::time::Time;

const NO_SUMMARY: &str = "(The author gave no summary.)";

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
}

impl Finishing {
    /// A plan that was finished before, with nothing left to review.
    pub fn is_repeat(&self) -> bool {
        let is_done = self.plan.as_ref().is_some_and(|plan| plan.state == PlanState::Done);
        is_done && self.task.is_none() && self.review.is_none() && self.start.is_none()
    }

    /// A plan that is not the task's own may cover more tasks, and stays in force.
    fn ends_plan(&self) -> bool {
        matches!(self.work, Work::Plan(_))
            || self.review.as_ref().is_some_and(|review| review.task.is_none())
            || self.task.as_ref().is_some_and(|task| task.plan.is_some())
    }

    fn title(&self) -> String {
        let of_plan = self.plan.as_ref().map(|plan| format!("{} {}", plan.id, plan.title));
        self.task.as_ref().map(Task::label).or(of_plan).unwrap_or_default()
    }
}

impl Mailbox {
    fn finishing(&self, author: MemberId, work: Work) -> Result<Finishing> {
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
            let at = self.request(over.request)?.asked_at;
            let Changes { place, base_branch, head, tree, .. } = over.changes;
            start = goes_on.then_some(Start { place, base_branch, head, tree, at });
        }
        let approved_at =
            plan.as_ref().map(|plan| self.request(plan.request)).transpose()?.and_then(|asked| asked.closed_at);
        let began_at = task.as_ref().map(|task| task.since).or(approved_at).unwrap_or_default();
        let began_at = start.as_ref().map_or(began_at, |start| start.at);
        let others = "SELECT work_tree FROM members WHERE id != ? AND folded IS NOT NULL AND work_tree IS NOT NULL";
        let others_work_trees = self.values(others, [author])?;
        Ok(Finishing { work, author, task, plan, start, began_at, review, others_work_trees })
    }

    fn start_of(
        &self,
        author: MemberId,
        task: Option<&Task>,
        plan: Option<&Plan>,
        review: Option<&Review>,
    ) -> Result<Option<Start>> {
        let of_plan = plan.map(|plan| self.start(Work::Plan(plan.id), author)).transpose()?.flatten();
        let of_task = match task {
            Some(task) => self.start(Work::Task(task.id), author)?,
            // This review may come to stand for that task too, so it has to hold all of its work.
            None => self.task_in_hand(author)?.map(|task| self.start(Work::Task(task), author)).transpose()?.flatten(),
        };
        // A plan that only happens to be in force may cover earlier tasks as well.
        let is_one_work =
            task.is_none_or(|task| task.plan.is_some()) || review.is_some_and(|review| review.task.is_none());
        Ok(if is_one_work {
            of_task.into_iter().chain(of_plan).min_by_key(|start| start.at)
        } else {
            of_task.or(of_plan)
        })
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
                let task =
                    self.maybe("SELECT id FROM tasks WHERE plan = ?", [id])?.or(review.and_then(|review| review.task));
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

impl Agent<'_> {
    /// Refuses work that is not the member's to finish.
    pub fn prepare_to_finish(&self, work: Work, summary: Option<&str>) -> Result<Finishing> {
        summary.map_or(Ok(()), |summary| limits::body("the summary", summary))?;
        if let Work::Task(task) = work {
            self.check_may_finish(task, summary)?;
        }
        self.read_transaction(|| self.finishing(self.id, work))
    }

    /// Opens a review of `changes`, or its next round. With none, the work is simply done.
    pub fn finish(&self, work: Work, changes: Option<&Changes>, summary: Option<&str>) -> Result<Option<Review>> {
        self.write(|tx| {
            let finishing = tx.finishing(self.id, work)?;
            if let Some(plan) = finishing.plan.as_ref().filter(|_| finishing.ends_plan()) {
                tx.finish_plan(plan)?;
            }
            // Work that was sent back comes back to the reviewer, even if nothing is left of it.
            let needs_review = |changes: &&Changes| finishing.review.is_some() || changes.authors_files().count() > 0;
            match changes.filter(needs_review) {
                Some(changes) => tx.review(tx.submit_round(&finishing, changes, summary)?).map(Some),
                None => tx.finish_without_review(&finishing, summary).map(|()| None),
            }
        })
    }
}

impl Tx<'_> {
    fn finish_without_review(&self, finishing: &Finishing, summary: Option<&str>) -> Result<()> {
        if let Some(review) = &finishing.review {
            if review.state == ReviewState::Accepted {
                return Err(Code::WrongState.error(
                    format!("{} is accepted and has yet to land", review.id),
                    "It is done once it has landed.",
                ));
            }
            self.close_request(review.request, RequestState::Withdrawn)?;
        }
        if let Some(task) = &finishing.task {
            self.post(Post::status(finishing.author, &format!("finished {}", task.label())))?;
            self.set_task_state(task.id, TaskState::Done)?;
            self.made_progress(finishing.author)?;
        }
        let Some(summary) = summary else { return Ok(()) };
        let text = format!("Finished {}\n{summary}", finishing.title());
        self.post(Post::new(Kind::Notice, finishing.author, self.leadership()?, &text)).map(drop)
    }

    fn submit_round(&self, finishing: &Finishing, changes: &Changes, summary: Option<&str>) -> Result<ReviewId> {
        let Finishing { author, task, plan, began_at, review, .. } = finishing;
        if let (Some(task), Some(review @ Review { task: None, .. })) = (task, review) {
            self.extend_to_task(review, task.id)?;
        }
        if let Some(review) = review.as_ref().filter(|review| review.is_same_round(changes, summary)) {
            return Ok(review.id);
        }
        self.check_not_stopped(*author, "no work can be handed in")?;
        let id = match review {
            Some(review) => review.id,
            None => self.value("SELECT coalesce(max(id), 0) + 1 FROM reviews", ())?,
        };
        let title = finishing.title();
        let summary = summary.or(review.as_ref().map(|review| review.summary.as_str())).unwrap_or(NO_SUMMARY);
        let request = NewRequest::for_person(Subject::Review(id), *author, &title, summary);
        match review {
            Some(review) => self.end_round(review, &request)?,
            None => {
                let insert = "INSERT INTO reviews (id, request, began_at) VALUES (?, ?, ?)";
                self.run(insert, (id, self.ask(&request)?, began_at))?;
            }
        }
        let work = (task.as_ref().map(|task| task.id), plan.as_ref().map(|plan| plan.id), id);
        self.run("UPDATE reviews SET task = ?, plan = ? WHERE id = ?", work)?;
        self.store_changes(id, changes)?;
        if let Some(task) = task {
            self.link_task_review(task.id, id)?;
            self.set_task_state(task.id, TaskState::InReview)?;
        }
        self.restore_displaced_plan(id, *author)?;
        self.made_progress(*author)?;

        let review = self.review(id)?;
        let text = format!("handed in {id}, round {} ({}): {title}", review.round, changes.size());
        self.post(Post::new(Kind::Review, *author, self.reviewers(*author)?, &text).about(review.request))?;
        Ok(id)
    }

    /// Makes a plan's review the review of the task that the plan was for.
    fn extend_to_task(&self, review: &Review, task: TaskId) -> Result<()> {
        self.run("UPDATE reviews SET task = ? WHERE id = ?", (task, review.id))?;
        self.run("UPDATE tasks SET plan = ?, review = ? WHERE id = ?", (review.plan, review.id, task))?;
        match review.state {
            ReviewState::Pending => self.set_task_state(task, TaskState::InReview),
            ReviewState::Accepted => self.set_task_state(task, TaskState::Accepted),
            ReviewState::ChangesRequested | ReviewState::Rejected | ReviewState::Withdrawn => Ok(()),
        }
    }

    fn end_round(&self, review: &Review, next: &NewRequest<'_>) -> Result<()> {
        let paths: Vec<&str> = review.changes.files.iter().flat_map(ReviewFile::paths).collect();
        self.run(
            "INSERT INTO earlier_rounds (review, round, tree, paths, answered_by, feedback) VALUES (?, ?, ?, ?, ?, ?)",
            (
                review.id,
                review.round,
                &review.changes.tree,
                Json(paths),
                review.answered_by.as_ref().map(|by| by.id),
                &review.feedback,
            ),
        )?;
        self.retire_acceptance(review)?;
        self.withdraw_landing_offer(review.id)?;
        self.ask_again(review.request, next)
    }

    fn store_changes(&self, id: ReviewId, changes: &Changes) -> Result<()> {
        let Changes { place, base_branch, head, base, tree, files, unlisted, untouched } = changes;
        self.run(
            "UPDATE reviews SET repository = ?, work_tree = ?, branch = ?, base_branch = ?, head = ?, base = ?, tree = ?,
                 files = ?, unlisted = ?, untouched = ? WHERE id = ?",
            (&place.repository, &place.work_tree, &place.branch, base_branch, head, base, tree, Json(files), unlisted, Json(untouched), id),
        )
        .map(drop)
    }
}
