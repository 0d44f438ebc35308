//! Answering a review, and what follows for its plan and its task.

use crate::mailbox::mail::post::Post;
use crate::mailbox::{Agent, Mailbox, Tx};
use crate::team::error::Result;
use crate::team::id::{MemberId, PlanId, ReviewId};
use crate::team::message::Kind;
use crate::team::plan::PlanState;
use crate::team::request::{Answer, NewAnswer, RequestState, Revision, Verdict};
use crate::team::review::{Review, ReviewState};
use crate::team::task::{Task, TaskState};

impl Mailbox {
    /// Whether the person can still answer in the lead's place.
    pub(in crate::mailbox) fn is_verdict_standing(&self, id: ReviewId) -> Result<bool> {
        let review = self.review(id)?;
        Ok(!review.landed && (review.task.is_none() || self.task_under(&review)?.is_some()))
    }

    /// The review's task, unless it has since been dropped or changed hands.
    fn task_under(&self, review: &Review) -> Result<Option<Task>> {
        let task = review.task.map(|task| self.task(task)).transpose()?;
        Ok(task.filter(|task| task.review == Some(review.id) && task.state != TaskState::Dropped))
    }
}

impl Agent<'_> {
    /// The lead's answer, where the person allows one. `round` is the one that it has read.
    pub fn answer_review(&self, id: ReviewId, round: Option<u32>, answer: &NewAnswer) -> Result<Review> {
        self.write(|tx| {
            let review = tx.review(id)?;
            self.check_own_powers()?;
            tx.check_may_review(self.id, review.author.id, "review")?;
            let number = round.map_or_else(|| tx.revision_known_to(self.id, review.request), Ok)?;
            tx.answer(self.id, Revision { request: review.request, number }, answer)?;
            tx.review(id)
        })
    }
}

impl Tx<'_> {
    /// Carries out the answer that a review's request was just given.
    pub fn settle_review(&self, id: ReviewId, answer: &Answer) -> Result<()> {
        let review = self.review(id)?;
        // The person may be overruling a verdict that the author has yet to read.
        self.retire_answers(review.author.id, review.request)?;
        self.withdraw_landing_offer(id)?;
        let news = match answer.verdict {
            Verdict::Approved => self.accept(&review)?,
            Verdict::Replied => format!("needs changes. {}", self.send_back(&review)?),
            Verdict::Rejected => {
                self.set_reviewed_task(&review, TaskState::Doing)?;
                "is rejected. Do not go on with this work unless you are told to.".to_owned()
            }
        };
        let verb = match answer.verdict {
            Verdict::Approved => "accepted",
            Verdict::Replied => "sent back",
            Verdict::Rejected => "rejected",
        };
        let did = format!("{verb} {}'s {id} round {}", review.author, review.round);
        self.tell_lead_of_verdict(&review.author, &format!("{id} round {}", review.round), answer)?;
        let text = answer.under(&format!("{id} round {} {news}", review.round));
        self.post(
            Post::direct(Kind::Answer, answer.by.id, review.author.id, &text)
                .done_as(did, answer.note.as_deref())
                .about(review.request),
        )
        .map(drop)
    }

    fn accept(&self, review: &Review) -> Result<String> {
        // A verdict that this one overrules may have put the plan back in force.
        let is_own_plan = self.task_under(review)?.is_none_or(|task| task.plan == review.plan);
        if is_own_plan && let Some(plan) = review.plan {
            self.finish_plan(&self.plan(plan)?)?;
            self.restore_displaced_plan(review.id, review.author.id)?;
        }
        match review.changes.lands_in() {
            Some(base) => {
                self.set_reviewed_task(review, TaskState::Accepted)?;
                self.offer_landing(review, base)?;
                Ok(format!("is accepted. Once it is all committed, the person can land it in {base}."))
            }
            None => self.set_reviewed_task(review, TaskState::Done).map(|()| "is accepted.".to_owned()),
        }
    }

    /// Puts the plan and the task back in force, and returns what the author has to know of that.
    pub fn send_back(&self, review: &Review) -> Result<String> {
        self.set_reviewed_task(review, TaskState::Doing)?;
        let mut news = "Make them, and hand it in again.".to_owned();
        let author = review.author.id;
        let may_work = self.member(author).is_ok_and(|member| !member.stopped);
        let Some(plan) = review.plan else { return Ok(news) };
        if !may_work || self.plan(plan)?.state != PlanState::Done {
            return Ok(news);
        }
        news += &format!(" {plan} is in force again.");
        // An author has one plan in force.
        if let Some(later) = self.plan_in_force(author)? {
            self.set_plan_state(later, PlanState::Revoked)?;
            self.run("UPDATE reviews SET displaced_plan = ? WHERE id = ?", (later, review.id))?;
            news += &format!(" {later} is set aside until then.");
        }
        self.set_plan_state(plan, PlanState::Approved)?;
        Ok(news)
    }

    pub(super) fn restore_displaced_plan(&self, review: ReviewId, author: MemberId) -> Result<()> {
        let displaced: Option<PlanId> = self.value("SELECT displaced_plan FROM reviews WHERE id = ?", [review])?;
        let Some(plan) = displaced else { return Ok(()) };
        self.run("UPDATE reviews SET displaced_plan = NULL WHERE id = ?", [review])?;
        if self.plan(plan)?.state == PlanState::Revoked && self.plan_in_force(author)?.is_none() {
            self.set_plan_state(plan, PlanState::Approved)?;
        }
        Ok(())
    }

    /// An approval that was set aside does not outlast a shutdown, any more than one in force.
    pub fn forget_displaced_plans(&self, author: MemberId) -> Result<()> {
        let update =
            "UPDATE reviews SET displaced_plan = NULL WHERE displaced_plan IN (SELECT id FROM plans WHERE author = ?)";
        self.run(update, [author]).map(drop)
    }

    /// For a task that is dropped or changes hands.
    pub fn withdraw_review(&self, id: ReviewId) -> Result<()> {
        let request = self.review(id)?.request;
        self.retire_request_mail(MemberId::PERSON, request)?;
        self.withdraw_landing_offer(id)?;
        self.close_request(request, RequestState::Withdrawn)?;
        // Its verdict, if it had one, no longer says anything about the task.
        self.run("UPDATE requests SET state = 'withdrawn' WHERE id = ?", [request]).map(drop)
    }

    /// An unread "accepted" must not reach the author after it has stopped being true.
    pub(super) fn retire_acceptance(&self, review: &Review) -> Result<()> {
        if review.state == ReviewState::Accepted {
            self.retire_answers(review.author.id, review.request)
        } else {
            Ok(())
        }
    }

    pub(super) fn set_reviewed_task(&self, review: &Review, state: TaskState) -> Result<()> {
        self.task_under(review)?.map_or(Ok(()), |task| self.set_task_state(task.id, state))
    }
}
