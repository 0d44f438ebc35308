//! Reviews of finished work. A review's newest round is its request.

pub mod extent;
pub mod finishing;
pub mod footprints;
pub mod landings;
pub mod starts;
pub mod verdicts;

use rusqlite::Row;

use super::Mailbox;
use super::requests::queue::read_answer;
use super::store::sql::json;
use crate::team::claim::Workplace;
use crate::team::error::{Code, Result};
use crate::team::id::{MemberId, ReviewId};
use crate::team::member::Who;
use crate::team::next_step::NextStep;
use crate::team::request::Answer;
use crate::team::review::{Changes, Check, EarlierRound, Review, ReviewState, Work};

const REVIEW: &str = "
    SELECT v.id, v.request, v.plan, v.task, v.repository, v.work_tree, v.branch, v.base_branch, v.head, v.base, v.tree,
        v.landed_at IS NOT NULL AS landed, v.files, v.unlisted,
        v.untouched, r.revision, r.state, r.title, r.text, r.author, a.name AS author_name,
        r.verdict, r.choice, r.note, r.answered_by, b.name AS answered_by_name
    FROM reviews v JOIN requests r ON r.id = v.request JOIN members a ON a.id = r.author
    LEFT JOIN members b ON b.id = r.answered_by";

const MOST_CHECKS: usize = 20;

impl Mailbox {
    pub fn review(&self, id: ReviewId) -> Result<Review> {
        self.read_transaction(|| {
            let missing = || Code::NoSuchItem.with_step(format!("there is no review {id}"), NextStep::ListReviews);
            let review = self.row(&format!("{REVIEW} WHERE v.id = ?"), [id], read_review)?.ok_or_else(missing)?;
            Ok(Review { checks: self.checks(&review)?, previous: self.last_round_answered(id)?, ..review })
        })
    }

    /// Cheap enough for a wait to ask at every change.
    pub fn is_review_pending(&self, id: ReviewId) -> Result<bool> {
        let query = "SELECT EXISTS (SELECT 1 FROM reviews v JOIN requests r ON r.id = request WHERE v.id = ? AND state = 'open')";
        self.value(query, [id])
    }

    /// The newest reviews, oldest first.
    pub fn reviews(&self, limit: usize) -> Result<Vec<Review>> {
        let ids = self.values("SELECT id FROM reviews ORDER BY id DESC LIMIT ?", [limit])?;
        ids.into_iter().rev().map(|id| self.review(id)).collect()
    }

    /// The newest review that a member has had of some work.
    pub fn review_of(&self, work: Work, author: MemberId) -> Result<Option<Review>> {
        let (task, plan) = starts::columns(work);
        let query = "SELECT v.id FROM reviews v JOIN requests r ON r.id = request
                     WHERE (task = ? OR plan = ?) AND author = ? ORDER BY v.id DESC LIMIT 1";
        self.maybe(query, (task, plan, author))?.map(|id| self.review(id)).transpose()
    }

    /// What the author ran while at this work, and whatever it ran on this tree since.
    fn checks(&self, review: &Review) -> Result<Vec<Check>> {
        let mut checks = self.rows(
            "SELECT c.command, c.exit_code, c.tree IS v.tree AS on_this_tree
             FROM reviews v JOIN requests r ON r.id = v.request JOIN verifications c ON c.member = r.author
             WHERE v.id = ? AND (c.at BETWEEN v.began_at AND r.asked_at OR c.tree = v.tree) ORDER BY c.id DESC LIMIT ?",
            (review.id, MOST_CHECKS),
            |row| {
                Ok(Check {
                    command: row.get("command")?,
                    exit_code: row.get("exit_code")?,
                    on_this_tree: row.get("on_this_tree")?,
                })
            },
        )?;
        checks.reverse();
        Ok(checks)
    }

    fn last_round_answered(&self, review: ReviewId) -> Result<Option<EarlierRound>> {
        self.row(
            "SELECT * FROM earlier_rounds WHERE review = ?1 AND answered_by = ?2
             AND round > (SELECT last_partial_round FROM reviews WHERE id = ?1) ORDER BY round DESC LIMIT 1",
            (review, MemberId::PERSON),
            |row| {
                Ok(EarlierRound { number: row.get("round")?, tree: row.get("tree")?, feedback: row.get("feedback")? })
            },
        )
    }
}

fn read_place(row: &Row<'_>) -> rusqlite::Result<Workplace> {
    Ok(Workplace { repository: row.get("repository")?, work_tree: row.get("work_tree")?, branch: row.get("branch")? })
}

fn read_review(row: &Row<'_>) -> rusqlite::Result<Review> {
    let answer = read_answer(row)?;
    Ok(Review {
        id: row.get("id")?,
        round: row.get("revision")?,
        state: ReviewState::of(row.get("state")?, row.get("verdict")?),
        author: Who { id: row.get("author")?, name: row.get("author_name")? },
        title: row.get("title")?,
        summary: row.get("text")?,
        plan: row.get("plan")?,
        task: row.get("task")?,
        changes: Changes {
            place: read_place(row)?,
            base_branch: row.get("base_branch")?,
            head: row.get("head")?,
            base: row.get("base")?,
            tree: row.get("tree")?,
            files: json(row, "files")?,
            unlisted: row.get("unlisted")?,
            untouched: json(row, "untouched")?,
        },
        landed: row.get("landed")?,
        checks: Vec::new(),
        feedback: answer.as_ref().and_then(Answer::words),
        answered_by: answer.map(|answer| answer.by),
        previous: None,
        request: row.get("request")?,
    })
}
