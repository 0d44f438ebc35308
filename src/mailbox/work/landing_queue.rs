//! The landing queue: its order, what each entry waits for, and how often work goes back by itself.

use super::attempts::UNFINISHED;
use crate::mailbox::store::sql::{Json, maybe_json};
use crate::mailbox::{Mailbox, System, Tx};
use crate::team::error::Result;
use crate::team::id::{MemberId, ReviewId};
use crate::team::job::Job;
use crate::team::members::member::Who;
use crate::team::work::check::MOST_REPAIRS;
use crate::team::work::landing::{Defect, QueueEntry, QueueWait};
use crate::team::work::lifecycle::{Event, Stage};
use crate::team::work::review::Review;

impl Mailbox {
    /// The work that is being checked or landed, or waits for that, in the order of its jobs. What waits comes last.
    pub fn landing_queue(&self) -> Result<Vec<QueueEntry>> {
        let query = format!(
            "SELECT a.id, a.review, a.stage, v.request, r.title, r.author, m.name, l.wait,
                 result ->> 'state' AS check_state, result ->> 'output' AS output
             FROM attempts a JOIN reviews v ON v.id = a.review JOIN requests r ON r.id = v.request
             JOIN members m ON m.id = r.author JOIN rounds n ON n.review = v.id AND n.number = r.revision
             LEFT JOIN landings l ON l.round = n.id LEFT JOIN merge_checks c ON c.round = n.id
             LEFT JOIN jobs j ON j.job = json_object(iif(stage = 'checking', 'check', 'land'), format('rev-%03d', v.id))
             WHERE {UNFINISHED} AND stage IN ('checking', 'queued', 'landing', 'pull_request')
             ORDER BY stage = 'pull_request', l.wait NOT NULL, j.id, v.id"
        );
        let entries = self.rows(&query, (), |row| {
            let is_running = row.get::<_, Option<String>>("check_state")?.as_deref() == Some("running");
            let entry = QueueEntry {
                review: row.get("review")?,
                request: row.get("request")?,
                title: row.get("title")?,
                author: Who { id: row.get("author")?, name: row.get("name")? },
                stage: row.get("stage")?,
                wait: maybe_json(row, "wait")?,
                check_output: if is_running { row.get("output")? } else { None },
                pull_request: None,
            };
            Ok((row.get("id")?, entry))
        })?;
        let with_pull_request = |(attempt, entry): (_, QueueEntry)| match entry.stage {
            Stage::PullRequest => Ok(QueueEntry { pull_request: self.pull_request(attempt)?, ..entry }),
            _ => Ok(entry),
        };
        entries.into_iter().map(with_pull_request).collect()
    }

    /// An entry that has gone back to resolve a conflict in any of `paths`, and has yet to land. Until it has, nobody can
    /// tell what `review` will have to be merged with.
    pub fn repair_ahead_of(&self, review: &Review, paths: &[String]) -> Result<Option<ReviewId>> {
        let query = format!(
            "SELECT a.review FROM attempts a JOIN rounds n ON n.review = a.review JOIN landings ON round = n.id,
                 json_each(n.defect, '$.conflicts') path
             WHERE {UNFINISHED} AND a.id != ?1 AND n.base_branch = ?2
             AND path.value IN (SELECT value FROM json_each(?3))
             AND stage IN ('sent_back', 'checking', 'in_review', 'queued', 'landing')
             AND NOT EXISTS (SELECT 1 FROM rounds newer JOIN landings l ON l.round = newer.id
                             WHERE newer.review = a.review AND l.wait NOT NULL)"
        );
        self.maybe(&query, (review.attempt, &review.changes.base_branch, Json(paths)))
    }

    /// How often telepathy has sent the work back since the person last answered it.
    pub(super) fn repairs(&self, review: ReviewId) -> Result<u32> {
        self.value(
            "WITH own AS (SELECT d.id, member, verdict FROM verdicts d JOIN rounds n ON n.id = d.round WHERE review = ?1)
             SELECT count(*) FROM own
             WHERE verdict = 'replied' AND member = ?2 AND id > (SELECT coalesce(max(id), 0) FROM own WHERE member = ?3)",
            (review, MemberId::TELEPATHY, MemberId::PERSON),
        )
    }
}

impl System<'_> {
    /// Says whether that is news.
    pub fn set_wait(&self, review: &Review, wait: Option<&QueueWait>) -> Result<bool> {
        if self.review(review.id)?.landing.and_then(|landing| landing.wait).as_ref() == wait {
            return Ok(false);
        }
        self.write(|tx| if tx.is_still_current(review)? { tx.set_wait(review, wait).map(|()| true) } else { Ok(false) })
    }
}

impl Tx<'_> {
    pub(super) fn queue_landing(&self, review: &Review, by: MemberId) -> Result<()> {
        let insert = "INSERT INTO landings (round, asked_by) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET asked_by = ?2";
        self.run(insert, (review.round_id, by))?;
        self.queue_job(&Job::Land(review.id))
    }

    pub(super) fn set_wait(&self, review: &Review, wait: Option<&QueueWait>) -> Result<()> {
        let update = "UPDATE landings SET wait = iif(round = ?1, ?2, NULL)
                      WHERE round IN (SELECT id FROM rounds WHERE review = ?3) AND (round = ?1 OR wait NOT NULL)";
        self.run(update, (review.round_id, wait.map(Json), review.id)).map(drop)
    }

    /// Every entry looks again at what it waits for.
    pub(super) fn wake_queue(&self) -> Result<()> {
        let query = format!("SELECT review FROM attempts WHERE {UNFINISHED} AND stage = 'queued' ORDER BY review");
        let queued: Vec<ReviewId> = self.values(&query, ())?;
        queued.into_iter().try_for_each(|review| self.queue_job(&Job::Land(review)))
    }

    /// Sends work back to its author, or puts it to the person if that has been tried enough or the author is gone.
    pub(super) fn report_defect(&self, review: &Review, defect: Defect) -> Result<()> {
        self.run("UPDATE rounds SET defect = ? WHERE id = ?", (Json(&defect), review.round_id))?;
        // The author could not mend a message of the person's that a hook refuses.
        if matches!(defect, Defect::HookRefused(_)) {
            self.run("UPDATE reviews SET message = NULL WHERE id = ?", [review.id])?;
        }
        let author = self.member(review.author.id).ok();
        let is_there = author.is_some_and(|author| !author.left && author.presence.offline_since.is_none())
            || self.is_parked(review.author.id)?;
        if !is_there || review.repairs >= MOST_REPAIRS {
            return self.apply_to_review(review.id, MemberId::TELEPATHY, Event::Unrepaired(defect), None);
        }
        let note = defect.explain(self.name_of_base(review)?);
        self.apply_to_review(review.id, MemberId::TELEPATHY, Event::Returned(defect), Some(&note))
    }
}
