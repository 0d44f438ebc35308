//! Accepted work on its way to the branch that it started from.

use crate::mailbox::mail::post::Post;
use crate::mailbox::requests::queue::NewRequest;
use crate::mailbox::{Mailbox, Person, Tx, Upkeep};
use crate::team::claim::Workplace;
use crate::team::error::{Code, Result};
use crate::team::id::{MemberId, ReviewId, TaskId};
use crate::team::message::Kind;
use crate::team::request::{Answer, Choice, ChoiceKey, RequestState, Subject, Verdict};
use crate::team::review::Review;
use crate::team::task::TaskState;
use crate::text::fenced;

/// Starts from the reviews, since there are far more requests.
const ACCEPTED: &str =
    "reviews v CROSS JOIN requests r ON r.id = v.request AND r.state = 'answered' AND r.verdict = 'approved'";
/// How many of a branch's reviews can account for what is on it.
const MOST_ON_A_BRANCH: usize = 100;

pub struct AwaitingLanding {
    pub review: ReviewId,
    pub repository: String,
    pub base_branch: String,
    /// How that branch stood when it was last found to lack the work.
    pub looked_at: Option<String>,
}

impl Mailbox {
    pub fn awaiting_landing(&self) -> Result<Vec<AwaitingLanding>> {
        let query = format!(
            "SELECT v.id, repository, base_branch, looked_at FROM {ACCEPTED}
             WHERE landed_at IS NULL AND base_branch IS NOT branch AND base_branch IS NOT NULL"
        );
        self.rows(&query, (), |row| {
            Ok(AwaitingLanding {
                review: row.get("id")?,
                repository: row.get("repository")?,
                base_branch: row.get("base_branch")?,
                looked_at: row.get("looked_at")?,
            })
        })
    }

    /// The accepted reviews of work on a place's branch, in the order in which they were handed in.
    pub fn accepted_on(&self, place: &Workplace) -> Result<Vec<Review>> {
        let query = format!(
            "SELECT v.id FROM {ACCEPTED} WHERE repository = ?1 AND branch IS ?2 AND (?2 IS NOT NULL OR work_tree = ?3)
             ORDER BY r.asked_at DESC, v.id DESC LIMIT ?4"
        );
        let ids = self.values(&query, (&place.repository, &place.branch, &place.work_tree, MOST_ON_A_BRANCH))?;
        ids.into_iter().rev().map(|id| self.review(id)).collect()
    }

    /// Whether other work has begun in the review's tree since this began, and is not yet accepted.
    pub fn has_later_work(&self, review: &Review) -> Result<bool> {
        self.value(
            "SELECT EXISTS (
                 SELECT 1 FROM reviews v JOIN starts s ON s.work_tree = v.work_tree AND s.at >= v.began_at
                 LEFT JOIN tasks t ON t.id = s.task LEFT JOIN plans p ON p.id = s.plan
                 WHERE v.id = ?1 AND (s.task IS NOT v.task AND t.state IN ('doing', 'in_review')
                     OR s.plan IS NOT v.plan AND p.state = 'approved')
             ) OR EXISTS (
                 SELECT 1 FROM reviews v JOIN reviews later ON later.id > v.id AND later.work_tree = v.work_tree
                 JOIN requests r ON r.id = later.request WHERE v.id = ?1 AND r.state = 'open'
             )",
            [review.id],
        )
    }

    pub fn review_of_task(&self, task: TaskId) -> Result<ReviewId> {
        let missing = || Code::WrongState.error(format!("{task} has not been handed in"), "Only accepted work lands.");
        self.task(task)?.review.ok_or_else(missing)
    }
}

impl Person<'_> {
    /// Makes the next round start at the commit where the branch left its base, so that it shows all that would land.
    pub fn review_next_from(&self, review: &Review, fork: &str, tree: &str) -> Result<()> {
        self.write(|tx| {
            let update = "UPDATE starts SET head = ?, tree = ? WHERE task = ? OR plan = ?";
            tx.run(update, (fork, tree, review.task, review.plan))?;
            tx.run("UPDATE reviews SET last_partial_round = ? WHERE id = ?", (review.round, review.id))?;
            tx.run("DELETE FROM viewed_files WHERE request = ?", [review.request]).map(drop)
        })
    }

    pub fn tell_author(&self, review: &Review, text: &str) -> Result<()> {
        self.write(|tx| {
            tx.post(
                Post::direct(Kind::Notice, MemberId::PERSON, review.author.id, text)
                    .done_as(format!("could not land {}, and {} is told why", review.id, review.author), None),
            )
            .map(drop)
        })
    }
}

impl Upkeep<'_> {
    /// Does nothing if the review has moved on since `round` was found in its base branch.
    pub fn record_landing(&self, id: ReviewId, round: u32, by: MemberId) -> Result<()> {
        self.write(|tx| {
            let review = tx.review(id)?;
            if review.round == round && review.landing_branch().is_ok() {
                tx.record_landing(&review, by)
            } else {
                Ok(())
            }
        })
    }

    pub fn record_look(&self, id: ReviewId, round: u32, stamp: &str) -> Result<()> {
        let update = "UPDATE reviews SET looked_at = ?
                      WHERE id = ? AND (SELECT revision FROM requests WHERE requests.id = request) = ?";
        self.write(|tx| tx.run(update, (stamp, id, round)).map(drop))
    }
}

impl Tx<'_> {
    pub(super) fn offer_landing(&self, review: &Review, base: &str) -> Result<()> {
        let Review { id, author, changes, .. } = review;
        let branch = changes.place.branch.as_deref().unwrap_or("a detached head");
        let facts = format!("{id} round {}, {}\nfrom {branch}\ninto {base}", review.round, changes.size());
        let text = format!(
            "This work is accepted. Landing merges that code and no other, and never forces or pushes.\n\n{}\n\
             You can also merge or squash it yourself. Either way it is done once its code is in that branch.",
            fenced("", &facts)
        );
        let choices = [
            Choice::new(ChoiceKey::Merge, format!("Merge it into {base}")),
            Choice::new(ChoiceKey::AlreadyLanded, "Merge nothing: I have landed it, with changes of my own"),
        ];
        let offer = NewRequest::for_person(Subject::Landing(*id), author.id, &review.title, &text);
        self.run("UPDATE reviews SET looked_at = NULL WHERE id = ?", [id])?;
        self.ask(&NewRequest { choices: &choices, ..offer }).map(drop)
    }

    pub(super) fn withdraw_landing_offer(&self, review: ReviewId) -> Result<()> {
        self.close_requests(RequestState::Withdrawn, |request| request.subject == Subject::Landing(review))
    }

    /// Merging takes git, so that answer is given through `services::reviews::land`.
    pub fn settle_landing(&self, id: ReviewId, answer: &Answer) -> Result<()> {
        let review = self.review(id)?;
        match (answer.verdict, answer.key()) {
            (Verdict::Approved, Some(ChoiceKey::AlreadyLanded)) => self.record_landing(&review, answer.by.id),
            (Verdict::Approved, _) => Err(Code::WrongState.error(format!("{id} is not merged"), "Land it first.")),
            (Verdict::Replied, _) => {
                self.record_answer(review.request, answer)?;
                self.settle_review(id, answer)
            }
            (Verdict::Rejected, _) => {
                let text = answer.under(&format!("{id} stays accepted, but is not being landed now."));
                self.post(
                    Post::direct(Kind::Notice, answer.by.id, review.author.id, &text)
                        .done_as(format!("left {id} unlanded"), answer.note.as_deref()),
                )
                .map(drop)
            }
        }
    }

    fn record_landing(&self, review: &Review, by: MemberId) -> Result<()> {
        let base = review.landing_branch()?;
        self.run("UPDATE reviews SET landed_at = ? WHERE id = ?", (self.now, review.id))?;
        let answer = Answer { verdict: Verdict::Approved, choice: None, note: None, by: self.who(by)? };
        for offer in self.requests_about(Subject::Landing(review.id))? {
            if offer.is_open() {
                self.record_answer(offer.id, &answer)?;
                self.settle_conditions_on(offer.id)?;
            }
        }
        let news = format!("{} has landed in {base}: {}", review.id, review.title);
        let author = review.author.id;
        let message = self.post(Post {
            quiet: true,
            echo: true,
            ..Post::direct(Kind::Notice, MemberId::TELEPATHY, author, &news)
        })?;
        self.mark_seen(message)?;
        self.tell_lead(author, &news, true)?;
        self.set_reviewed_task(review, TaskState::Done)
    }
}
