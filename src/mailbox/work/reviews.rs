//! Reading reviews, and answering them.

use rusqlite::Row;

use super::attempts::UNFINISHED;
use crate::mailbox::store::sql::{json, maybe_json};
use crate::mailbox::{Agent, Mailbox, Person, Tx};
use crate::team::error::{Code, Result};
use crate::team::id::{AttemptId, MemberId, ReviewId, TaskId};
use crate::team::limits;
use crate::team::members::member::Who;
use crate::team::next_step::NextStep;
use crate::team::requests::{Answer, NewAnswer, Revision, Verdict};
use crate::team::work::checkout::Checkout;
use crate::team::work::landing::{Landing, LandingState};
use crate::team::work::lifecycle::{self, Event, Stage, WorkState};
use crate::team::work::review::{Changes, EarlierRound, Review, ReviewState, VerifyRun};

const REVIEW: &str = "
    SELECT v.id, v.request, v.attempt, v.plan, v.task, coalesce(v.message, n.message) AS message,
        iif(a.review = v.id, a.stage, 'dropped') AS stage, n.id AS round_id, n.number, n.branch, n.base_branch,
        n.base_choices, n.head, n.start, n.tree, n.snapshot, n.needs_landing, n.files, n.unlisted, n.untouched, n.unshown,
        n.test_changes, n.is_from_base, c.repository, c.work_tree, r.title, r.text, r.author, m.name AS author_name,
        d.verdict, d.note, d.member AS answered_by, (SELECT name FROM members WHERE id = d.member) AS answered_by_name,
        l.old_tip, l.new_tip, l.obstacle, l.looked_at, l.wait, n.defect, n.skips_check, n.upstream,
        (SELECT url FROM pull_requests WHERE attempt = a.id) AS url
    FROM reviews v JOIN attempts a ON a.id = v.attempt JOIN requests r ON r.id = v.request
    JOIN members m ON m.id = r.author JOIN rounds n ON n.review = v.id AND n.number = r.revision
    JOIN checkouts c ON c.id = n.checkout LEFT JOIN landings l ON l.round = n.id
    LEFT JOIN verdicts d ON d.id = (SELECT max(id) FROM verdicts WHERE round = n.id)";

const MOST_BRANCHES: usize = 5;
const MOST_CHECKS: usize = 20;

impl Mailbox {
    pub fn review(&self, id: ReviewId) -> Result<Review> {
        self.read_transaction(|| {
            let missing = || Code::NoSuchItem.with_step(format!("there is no review {id}"), NextStep::ListReviews);
            let review = self.row(&format!("{REVIEW} WHERE v.id = ?"), [id], read_review)?.ok_or_else(missing)?;
            Ok(Review {
                merge_check: self.merge_check(&review)?,
                pull_request: self.opened_pull_request(review.attempt)?,
                repairs: self.repairs(id)?,
                checks: self.authors_checks(&review)?,
                previous: self.last_round_answered(&review)?,
                ..review
            })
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

    /// Those that wait for the person's word to land, oldest first, without their checks and earlier rounds.
    pub fn accepted_reviews(&self) -> Result<Vec<Review>> {
        let accepted = format!("SELECT review FROM attempts WHERE {UNFINISHED} AND stage = 'accepted'");
        self.rows(&format!("{REVIEW} WHERE v.id IN ({accepted}) ORDER BY v.id"), (), read_review)
    }

    /// Whether the round is still the newest, and has not been turned down.
    pub fn is_round_live(&self, review: &Review) -> Result<bool> {
        let query = "SELECT EXISTS (SELECT 1 FROM attempts a JOIN reviews v ON v.id = a.review JOIN requests r ON r.id = request
                     WHERE a.id = ? AND revision = ? AND stage IN ('checking', 'in_review', 'accepted', 'queued'))";
        self.value(query, (review.attempt, review.round))
    }

    /// The round that was accepted and then came back from the queue for a conflict, if nobody has answered since.
    pub fn accepted_before_conflict(&self, review: ReviewId) -> Result<Option<EarlierRound>> {
        self.row(
            "SELECT number, start, tree, NULL AS feedback FROM rounds n JOIN verdicts d ON d.round = n.id
             WHERE review = ?1 AND verdict = 'approved' AND defect ->> 'conflicts' NOT NULL AND d.id = (
                 SELECT max(later.id) FROM verdicts later JOIN rounds own ON own.id = later.round
                 WHERE own.review = ?1 AND (member != ?2 OR verdict = 'approved')
             ) AND EXISTS (SELECT 1 FROM verdicts WHERE round = n.id AND id > d.id)",
            (review, MemberId::TELEPATHY),
            read_earlier,
        )
    }

    /// An attempt's newest review, whichever of its owners handed that in.
    pub fn last_review_of(&self, attempt: AttemptId) -> Result<Option<Review>> {
        let query = "SELECT id FROM reviews WHERE attempt = ? ORDER BY id DESC LIMIT 1";
        self.maybe(query, [attempt])?.map(|id| self.review(id)).transpose()
    }

    /// What was last handed in from a checkout's latest branches, newest first. Work that will never land is left out.
    pub fn last_rounds_in(&self, checkout: &Checkout) -> Result<Vec<Changes>> {
        self.rows(
            "SELECT n.*, repository, work_tree FROM rounds n JOIN checkouts c ON c.id = n.checkout WHERE n.id IN (
                 SELECT max(n.id) FROM checkouts c JOIN rounds n ON n.checkout = c.id
                 JOIN reviews v ON v.id = n.review JOIN attempts a ON a.id = v.attempt
                 WHERE repository = ? AND work_tree = ? AND reverts IS NULL AND stage NOT IN ('dropped', 'rejected')
                 GROUP BY branch ORDER BY 1 DESC LIMIT ?
             ) ORDER BY n.id DESC",
            (&checkout.repository, &checkout.work_tree, MOST_BRANCHES),
            read_changes,
        )
    }

    /// Whether the round of `later` was handed in after that of `refused` had been turned down.
    pub fn came_after_refusal(&self, later: &Review, refused: &Review) -> Result<bool> {
        let query = "SELECT EXISTS (SELECT 1 FROM verdicts, requests r
                     WHERE round = ? AND verdicts.verdict != 'approved' AND r.id = ? AND asked_at > verdicts.at)";
        self.value(query, (refused.round_id, later.request))
    }

    pub fn review_of_task(&self, task: TaskId) -> Result<ReviewId> {
        let missing = || Code::WrongState.error(format!("{task} has not been handed in"), "Only accepted work lands.");
        self.task(task)?.review.ok_or_else(missing)
    }

    /// While it can, the person may also overrule the lead and change the commit message.
    pub(in crate::mailbox) fn can_be_sent_back(&self, id: ReviewId) -> Result<bool> {
        let Review { stage, changes, .. } = self.review(id)?;
        let state = WorkState { stage, needs_landing: changes.needs_landing, has_owner: true, lands_at_once: false };
        Ok(lifecycle::step(state, &Event::Answered(Verdict::Replied)).is_some())
    }

    /// What the author ran while at this work, and whatever it ran on this tree since: the latest run of each command.
    fn authors_checks(&self, review: &Review) -> Result<Vec<VerifyRun>> {
        let mut checks = self.rows(
            "SELECT max(c.id) AS latest, c.command, c.exit_code, c.output, c.tree IS ?2 AS on_this_tree
             FROM reviews v JOIN attempts a ON a.id = v.attempt JOIN requests r ON r.id = v.request
             JOIN verifications c ON c.member = r.author
             WHERE v.id = ?1 AND (c.at BETWEEN a.began_at AND r.asked_at OR c.tree = ?2)
             GROUP BY c.command ORDER BY latest DESC LIMIT ?3",
            (review.id, &review.changes.snapshot, MOST_CHECKS),
            |row| {
                Ok(VerifyRun {
                    command: row.get("command")?,
                    exit_code: row.get("exit_code")?,
                    on_this_tree: row.get("on_this_tree")?,
                    output: row.get("output")?,
                })
            },
        )?;
        checks.reverse();
        Ok(checks)
    }

    fn last_round_answered(&self, review: &Review) -> Result<Option<EarlierRound>> {
        self.row(
            "SELECT number, start, tree, (SELECT note FROM verdicts WHERE round = n.id ORDER BY id DESC) AS feedback
             FROM rounds n WHERE review = ? AND number < ?
             AND EXISTS (SELECT 1 FROM verdicts WHERE round = n.id AND member = ?) ORDER BY number DESC LIMIT 1",
            (review.id, review.round, MemberId::PERSON),
            read_earlier,
        )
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

impl Person<'_> {
    /// Sets what the work lands as, for this round and later ones. No text brings the author's back.
    pub fn set_commit_message(&self, id: ReviewId, message: &str) -> Result<()> {
        let message = Some(message.trim()).filter(|message| !message.is_empty());
        message.map_or(Ok(()), |message| limits::body("the commit message", message))?;
        self.write(|tx| {
            if !tx.can_be_sent_back(id)? || !tx.review(id)?.changes.needs_landing {
                return Err(Code::WrongState.error(format!("{id} has no landing ahead of it"), "Nothing changed."));
            }
            tx.run("UPDATE reviews SET message = ? WHERE id = ?", (message, id)).map(drop)
        })
    }
}

impl Tx<'_> {
    pub fn apply_review_answer(&self, id: ReviewId, answer: &Answer) -> Result<()> {
        self.apply_to_review(id, answer.by.id, Event::Answered(answer.verdict), answer.note.as_deref())
    }

    pub(super) fn apply_to_review(&self, id: ReviewId, by: MemberId, event: Event, note: Option<&str>) -> Result<()> {
        let attempt = self.attempt(self.value("SELECT attempt FROM reviews WHERE id = ?", [id])?)?;
        if attempt.review != Some(id) {
            return Err(Code::WrongState.error(format!("{id} is withdrawn"), "Nothing changed."));
        }
        self.apply(&attempt, by, event, note)
    }
}

fn read_review(row: &Row<'_>) -> rusqlite::Result<Review> {
    let stage = row.get("stage")?;
    let changes = read_changes(row)?;
    let landing = match landing_state(stage).filter(|_| changes.needs_landing) {
        Some(state) => Some(Landing {
            state,
            commit: row.get("new_tip")?,
            url: row.get("url")?,
            from: row.get("old_tip")?,
            obstacle: maybe_json(row, "obstacle")?,
            wait: maybe_json(row, "wait")?,
            looked_at: row.get("looked_at")?,
        }),
        None => None,
    };
    let answered_by = match row.get("answered_by")? {
        Some(id) => Some(Who { id, name: row.get("answered_by_name")? }),
        None => None,
    };
    Ok(Review {
        id: row.get("id")?,
        round: row.get("number")?,
        state: ReviewState::of(stage, row.get("verdict")?),
        author: Who { id: row.get("author")?, name: row.get("author_name")? },
        title: row.get("title")?,
        summary: row.get("text")?,
        plan: row.get("plan")?,
        task: row.get("task")?,
        landed: stage == Stage::Done && changes.needs_landing,
        changes,
        landing,
        pull_request: None,
        upstream: row.get("upstream")?,
        merge_check: None,
        defect: maybe_json(row, "defect")?,
        repairs: 0,
        skips_check: row.get("skips_check")?,
        checks: Vec::new(),
        feedback: row.get("note")?,
        answered_by,
        previous: None,
        request: row.get("request")?,
        attempt: row.get("attempt")?,
        round_id: row.get("round_id")?,
        stage,
    })
}

fn read_changes(row: &Row<'_>) -> rusqlite::Result<Changes> {
    Ok(Changes {
        checkout: Checkout {
            repository: row.get("repository")?,
            work_tree: row.get("work_tree")?,
            branch: row.get("branch")?,
        },
        base_branch: row.get("base_branch")?,
        base_choices: json(row, "base_choices")?,
        head: row.get("head")?,
        start: row.get("start")?,
        tree: row.get("tree")?,
        snapshot: row.get("snapshot")?,
        needs_landing: row.get("needs_landing")?,
        is_from_base: row.get("is_from_base")?,
        message: row.get("message")?,
        files: json(row, "files")?,
        unlisted: row.get("unlisted")?,
        untouched: json(row, "untouched")?,
        unshown: json(row, "unshown")?,
        test_changes: maybe_json(row, "test_changes")?,
    })
}

const fn landing_state(stage: Stage) -> Option<LandingState> {
    match stage {
        Stage::Accepted => Some(LandingState::Waiting),
        Stage::Queued => Some(LandingState::Queued),
        Stage::Landing => Some(LandingState::Landing),
        Stage::PullRequest => Some(LandingState::PullRequest),
        Stage::Done => Some(LandingState::Landed),
        Stage::Working
        | Stage::Checking
        | Stage::InReview
        | Stage::SentBack
        | Stage::Rejected
        | Stage::Released
        | Stage::Dropped => None,
    }
}

fn read_earlier(row: &Row<'_>) -> rusqlite::Result<EarlierRound> {
    Ok(EarlierRound {
        number: row.get("number")?,
        start: row.get("start")?,
        tree: row.get("tree")?,
        feedback: row.get("feedback")?,
    })
}
