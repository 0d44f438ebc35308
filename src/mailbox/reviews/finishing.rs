//! Handing work in. What git has to say is found between two steps, so that no transaction waits for it.

use crate::mailbox::mail::post::Post;
use crate::mailbox::requests::queue::NewRequest;
use crate::mailbox::store::sql::Json;
use crate::mailbox::{Agent, Finishing, Tx};
use crate::team::error::{Code, Result};
use crate::team::id::{ReviewId, TaskId};
use crate::team::limits;
use crate::team::message::Kind;
use crate::team::request::{RequestState, Subject};
use crate::team::review::{Changes, Review, ReviewFile, ReviewState, Work};
use crate::team::task::TaskState;

const NO_SUMMARY: &str = "(The author gave no summary.)";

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
            if finishing.ends_plan()
                && let Some(plan) = &finishing.plan
            {
                tx.finish_plan(plan)?;
            }
            // Work that was sent back comes back to the reviewer, even if nothing is left of it.
            let needs_review = |changes: &&Changes| finishing.review.is_some() || changes.authors_files().count() > 0;
            match changes.filter(needs_review) {
                Some(changes) => tx.review(tx.submit_round(&finishing, changes, summary)?).map(Some),
                None => tx.finish_without_review(&finishing, changes.is_some(), summary).map(|()| None),
            }
        })
    }
}

impl Tx<'_> {
    fn finish_without_review(&self, finishing: &Finishing, is_unchanged: bool, summary: Option<&str>) -> Result<()> {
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
            let how = if is_unchanged { ", with no change to review" } else { "" };
            self.post(Post::status(finishing.author, &format!("finished {}{how}", task.label())))?;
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
        self.tell_lead_of_submission(*author, &format!("{id} round {}, {title}", review.round))?;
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
