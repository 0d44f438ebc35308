//! Handing work in. What git has to say is found between two steps, so that no transaction waits for it.

use super::attempts::UNFINISHED;
use crate::mailbox::requests::queue::NewRequest;
use crate::mailbox::store::sql::Json;
use crate::mailbox::{Agent, Mailbox, Tx};
use crate::team::error::{Code, Result};
use crate::team::id::{AttemptId, MemberId, ReviewId};
use crate::team::limits;
use crate::team::requests::Subject;
use crate::team::requests::plan::{Plan, PlanState};
use crate::team::work::attempt::{Attempt, Start, Work};
use crate::team::work::checkout::Checkout;
use crate::team::work::issue::Issue;
use crate::team::work::landing::Defect;
use crate::team::work::lifecycle::{Event, Finish, Stage};
use crate::team::work::pull_request::PullRequest;
use crate::team::work::review::{Changes, Review};
use crate::team::work::task::{Task, TaskState};

const NO_SUMMARY: &str = "(The author gave no summary.)";

/// Work that is about to be handed in.
pub struct Submission {
    pub attempt: Attempt,
    /// The task's or the plan's, without its id.
    pub title: String,
    /// The plan that it was done under.
    pub plan: Option<Plan>,
    /// The one that its task is from.
    pub issue: Option<Issue>,
    /// The review that this would be the next round of.
    pub review: Option<Review>,
    pub pull_request: Option<PullRequest>,
    /// The owner's other work that began earlier in the checkout, and whose edits cannot be told from this one's.
    pub covers: Option<Attempt>,
    /// Its owner got it from another, and was told to go on in that one's checkout.
    pub is_handed_over: bool,
    /// Where the other members work, and the branches that they have handed in.
    pub others_work_trees: Vec<String>,
    pub others_branches: Vec<String>,
}

/// A submission as git has frozen it.
pub struct RoundSnapshot {
    pub changes: Changes,
    /// Where the next round starts.
    pub start: Start,
    pub parent: Option<AttemptId>,
    /// The files in which it conflicts with its base now, if it does.
    pub conflicts: Option<Vec<String>>,
    /// It only resolves a conflict in prose, which an accepted round ran into.
    pub carries_over: bool,
    /// Such as `origin/main`, if a pull request can reach its base.
    pub upstream: Option<String>,
    /// The new starts of the checkout's other work, which does not have to show this change again.
    pub other_starts: Vec<(Attempt, Start)>,
}

impl Agent<'_> {
    /// Refuses work that is not the member's to finish. `None` for a plan that is done, with nothing left to hand in.
    pub fn prepare_submission(&self, work: Work, here: &Checkout, summary: Option<&str>) -> Result<Option<Submission>> {
        summary.map_or(Ok(()), |summary| limits::body("the summary", summary))?;
        if let Work::Task(task) = work {
            self.check_may_finish(task, summary)?;
        }
        self.write(|tx| tx.attempt_to_finish(self.id, work, here)?.map(|attempt| tx.submission(attempt)).transpose())
    }

    /// Opens a review, or its next round, unless the work is simply done. `frozen` is `None` outside git.
    pub fn submit(
        &self,
        seen: &Submission,
        frozen: Option<&RoundSnapshot>,
        summary: Option<&str>,
    ) -> Result<Option<Review>> {
        self.write(|tx| {
            let attempt = tx.attempt(seen.attempt.id)?;
            if attempt.owner != self.id {
                return Err(Code::TaskTaken.error("the work has changed hands meanwhile", "Stop working on it."));
            }
            let Some(frozen) = frozen else { return tx.finish(&attempt, Finish::OutsideGit, summary).map(|()| None) };
            tx.keep_starts(&attempt, frozen)?;
            let changes = &frozen.changes;
            let review = attempt.review.map(|review| tx.review(review)).transpose()?;
            let is_reviewed = tx.rules()?.reviews;
            // Work that was sent back comes back to the reviewer, even if nothing is left of it.
            if review.is_none() && changes.is_empty() {
                if let Some(reverted) = attempt.task.map(|task| tx.reverted_work(task)).transpose()?.flatten() {
                    let message =
                        format!("{} was taken back out of its base, and no file has changed since", reverted.id);
                    return Err(
                        Code::WrongState.error(message, "Do the work again, or ask whether it is still wanted.")
                    );
                }
                return tx.finish(&attempt, Finish::Unchanged, summary).map(|()| None);
            }
            let is_checked = tx.work_settings()?.check_before_review().is_some();
            if !is_reviewed && !is_checked && !changes.needs_landing {
                return tx.finish(&attempt, Finish::ReviewsOff, summary).map(|()| None);
            }
            if let Some(review) = review.filter(|review| review.is_same_round(changes, summary)) {
                return Ok(Some(review));
            }
            tx.check_not_stopped(self.id, "no work can be handed in")?;
            let id = tx.add_round(&attempt, seen.plan.as_ref(), changes, summary)?;
            let update = "UPDATE rounds SET upstream = ?, builds_on = ?
                          WHERE id = (SELECT max(id) FROM rounds WHERE review = ?)";
            tx.run(
                update,
                (&frozen.upstream, seen.pull_request.as_ref().and_then(|seen| seen.merged_head.as_ref()), id),
            )?;
            tx.stack_others_on(&attempt, id, frozen)?;
            if let (true, Some(base)) = (changes.needs_landing, &changes.base_branch) {
                tx.remember_base_branch(&changes.checkout, base)?;
            }
            let (event, note) = match (&frozen.conflicts, frozen.carries_over) {
                (None, true) => (Event::CarriedOver, None),
                (Some(_), _) => (Event::Submitted, None),
                (None, false) if is_checked => (Event::Submitted, None),
                (None, false) if is_reviewed => (Event::HandedIn, None),
                (None, false) => (Event::HandedInUnreviewed, summary),
            };
            if event == Event::CarriedOver {
                tx.keep_accepted_message(id)?;
            }
            tx.apply(&tx.attempt(attempt.id)?, self.id, event, note)?;
            if let Some(paths) = &frozen.conflicts {
                tx.report_defect(&tx.review(id)?, Defect::Conflicts(paths.clone()))?;
            }
            tx.made_progress(self.id)?;
            tx.review(id).map(Some)
        })
    }
}

impl Mailbox {
    fn submission(&self, attempt: Attempt) -> Result<Submission> {
        let review = attempt.review.map(|review| self.review(review)).transpose()?;
        let unattached = "SELECT id FROM plans WHERE author = ? AND state = 'approved'
                          AND NOT EXISTS (SELECT 1 FROM tasks WHERE plan = plans.id)";
        let plan = attempt.plan.or(review.as_ref().and_then(|review| review.plan));
        let plan = plan.or(self.maybe(unattached, [attempt.owner])?).map(|plan| self.plan(plan)).transpose()?;
        let task = attempt.task.map(|task| self.task(task)).transpose()?;
        let title = match &task {
            Some(task) => task.plain_title(),
            None => plan.as_ref().map(|plan| plan.title.clone()).unwrap_or_default(),
        };
        let query = format!(
            "SELECT work_tree FROM checkouts WHERE id IN (
                 SELECT checkout FROM members WHERE id != ?1 AND folded IS NOT NULL
                 UNION SELECT checkout FROM launches WHERE member != ?1
                 UNION SELECT checkout FROM attempts
                 WHERE owner != ?1 AND {UNFINISHED} AND (task IS NULL OR task IS NOT ?2)
             )"
        );
        let others_work_trees = self.values(&query, (attempt.owner, attempt.task))?;
        let others_branches = self.values(
            "SELECT branch FROM rounds n JOIN reviews v ON v.id = n.review WHERE attempt != ? AND branch NOT NULL
             ORDER BY n.id DESC LIMIT 1000",
            [attempt.id],
        )?;
        let covers = self.covered_by(&attempt)?;
        let is_handed_over = self.value("SELECT is_handed_over FROM attempts WHERE id = ?", [attempt.id])?;
        let pull_request = self.pull_request(attempt.id)?;
        Ok(Submission {
            attempt,
            title,
            plan,
            issue: task.and_then(|task| task.issue),
            review,
            pull_request,
            covers,
            is_handed_over,
            others_work_trees,
            others_branches,
        })
    }

    /// The owner's earlier attempt in the checkout that is really the same work: a plan that named no task, or, if
    /// this is such a plan, a task that has none.
    fn covered_by(&self, attempt: &Attempt) -> Result<Option<Attempt>> {
        if attempt.stage != Stage::Working {
            return Ok(None);
        }
        for other in self.unfinished_in(&attempt.checkout)? {
            if other.id >= attempt.id || other.owner != attempt.owner || other.stage != Stage::Working {
                continue;
            }
            let is_covered = match (other.task, other.plan) {
                (None, Some(plan)) => matches!(self.plan(plan)?.state, PlanState::Approved | PlanState::Done),
                (Some(task), None) => attempt.task.is_none() && self.task(task)?.state == TaskState::Doing,
                (Some(_), Some(_)) | (None, None) => false,
            };
            if is_covered && other.start.is_some() {
                return Ok(Some(other));
            }
        }
        Ok(None)
    }
}

impl Tx<'_> {
    /// A task and its plan are finished together, whichever is named.
    fn attempt_to_finish(&self, owner: MemberId, work: Work, here: &Checkout) -> Result<Option<Attempt>> {
        let (attempt, task, plan) = match work {
            Work::Task(id) => {
                let task = self.task(id)?;
                task.check_finishable(owner)?;
                self.join_plans_review(&task)?;
                (self.attempt_of_task(id)?, Some(id), task.plan)
            }
            Work::Plan(id) => {
                let plan = self.own_plan(owner, id)?;
                plan.check_state("marked done", &[PlanState::Approved, PlanState::Done])?;
                let attempt = self.attempt_of_plan(id)?;
                if attempt.is_none() && plan.state == PlanState::Done {
                    return Ok(None);
                }
                (attempt, self.task_of_plan(id)?, Some(id))
            }
        };
        if attempt.is_some() {
            return Ok(attempt);
        }
        // An earlier release began it, and kept no start.
        let id = self.add_attempt(task, plan, owner, here)?;
        self.run("UPDATE attempts SET is_pending = 0 WHERE id = ?", [id])?;
        self.attempt(id).map(Some)
    }

    /// If a plan that named no task was handed in while `task` was active, its review becomes the task's too.
    fn join_plans_review(&self, task: &Task) -> Result<()> {
        let Some(own) = self.attempt_of_task(task.id)?.filter(|own| own.review.is_none()) else { return Ok(()) };
        let shared_with = own.start.as_ref().and_then(|start| start.surroundings.as_ref()?.shared_with);
        let Some(review) = shared_with.map(|review| self.review(review)).transpose()? else { return Ok(()) };
        if review.task.is_some() || task.plan.is_some() || review.stage.is_finished() || review.author.id != own.owner {
            return Ok(());
        }
        self.apply(&own, own.owner, Event::Dropped, None)?;
        self.run("UPDATE attempts SET task = ? WHERE id = ?", (task.id, review.attempt))?;
        self.run("UPDATE reviews SET task = ? WHERE id = ?", (task.id, review.id))?;
        self.run("UPDATE tasks SET plan = ?, review = ? WHERE id = ?", (review.plan, review.id, task.id))?;
        self.set_task_state(task.id, review.stage.task_state())
    }

    fn finish(&self, attempt: &Attempt, how: Finish, summary: Option<&str>) -> Result<()> {
        self.apply(attempt, attempt.owner, Event::Finished(how), summary)?;
        self.made_progress(attempt.owner)
    }

    fn keep_starts(&self, attempt: &Attempt, frozen: &RoundSnapshot) -> Result<()> {
        let update = "UPDATE attempts SET checkout = ?, parent = ? WHERE id = ?";
        self.run(update, (self.checkout_id(&frozen.changes.checkout)?, frozen.parent, attempt.id))?;
        self.set_start(attempt.id, &frozen.start)?;
        frozen.other_starts.iter().try_for_each(|(other, start)| self.set_start(other.id, start))
    }

    /// The checkout's work that is yet to be handed in now stands on this.
    fn stack_others_on(&self, attempt: &Attempt, review: ReviewId, frozen: &RoundSnapshot) -> Result<()> {
        for (other, _) in &frozen.other_starts {
            if self.last_review_of(other.id)?.is_some() {
                continue;
            }
            if frozen.changes.needs_landing && attempt.review.is_none() {
                self.run("UPDATE attempts SET parent = ? WHERE id = ?", (attempt.id, other.id))?;
            }
            // A plan's review later becomes the review of a task that shares it, so only an active task may.
            if other.owner == attempt.owner
                && other.task.is_some()
                && (attempt.task.is_some() || self.is_active(other)?)
            {
                let update =
                    "UPDATE attempts SET start = json_set(start, '$.surroundings.shared_with', ?) WHERE id = ?";
                self.run(update, (review.to_string(), other.id))?;
            }
            // A plan that another replaced has now been shown, and nobody is going to finish it.
            if let (None, Some(plan)) = (other.task, other.plan)
                && self.plan(plan)?.state == PlanState::Done
            {
                self.apply(&self.attempt(other.id)?, attempt.owner, Event::Dropped, None)?;
            }
        }
        Ok(())
    }

    /// What lands is what was read, and that goes for the message too.
    fn keep_accepted_message(&self, review: ReviewId) -> Result<()> {
        let update = "UPDATE rounds SET message = (SELECT message FROM rounds WHERE review = ?1 AND number = ?2)
                      WHERE id = (SELECT max(id) FROM rounds WHERE review = ?1)";
        let accepted = self.accepted_before_conflict(review)?.map(|round| round.number);
        self.run(update, (review, accepted)).map(drop)
    }

    pub(super) fn add_round(
        &self,
        attempt: &Attempt,
        plan: Option<&Plan>,
        changes: &Changes,
        summary: Option<&str>,
    ) -> Result<ReviewId> {
        let review = attempt.review.map(|review| self.review(review)).transpose()?;
        let id = attempt.review.map_or_else(|| self.value("SELECT coalesce(max(id), 0) + 1 FROM reviews", ()), Ok)?;
        let title = self.title_of(attempt)?;
        let summary = summary.or(review.as_ref().map(|review| review.summary.as_str())).unwrap_or(NO_SUMMARY);
        // The lifecycle says when it is the person's turn.
        let request = NewRequest {
            addressee: MemberId::TELEPATHY,
            ..NewRequest::for_person(Subject::Review(id), attempt.owner, &title, summary)
        };
        match &review {
            Some(review) => {
                // An unread "accepted" must not reach the author after it has stopped being true.
                if review.landing.is_some() {
                    self.mark_answers_read(attempt.owner, review.request)?;
                }
                self.ask_again(review.request, &request)?;
            }
            None => {
                let insert = "INSERT INTO reviews (id, request, attempt, task) VALUES (?, ?, ?, ?)";
                self.run(insert, (id, self.ask(&request)?, attempt.id, attempt.task))?;
                self.run("UPDATE attempts SET review = ? WHERE id = ?", (id, attempt.id))?;
                self.run("UPDATE tasks SET review = ? WHERE id = ?", (id, attempt.task))?;
            }
        }
        self.run("UPDATE reviews SET plan = ? WHERE id = ?", (plan.map(|plan| plan.id), id))?;
        self.run(
            "INSERT INTO rounds (review, number, checkout, branch, base_branch, base_choices, head, start, tree, snapshot,
                 needs_landing, is_from_base, message, unlisted, untouched, unshown, files, test_changes)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            rusqlite::params![
                id,
                review.map_or(1, |review| review.round + 1),
                self.checkout_id(&changes.checkout)?,
                changes.checkout.branch,
                changes.base_branch,
                Json(&changes.base_choices),
                changes.head,
                changes.start,
                changes.tree,
                changes.snapshot,
                changes.needs_landing,
                changes.is_from_base,
                changes.message,
                changes.unlisted,
                Json(&changes.untouched),
                Json(&changes.unshown),
                Json(&changes.files),
                changes.test_changes.as_ref().map(Json),
            ],
        )?;
        Ok(id)
    }
}
