//! The stored jobs, and the lock under which one console at a time runs them.

use std::time::Duration;

use super::store::sql::{Json, json};
use super::{Lock, Mailbox, Person, System, Tx};
use crate::team::error::{Error, Result};
use crate::team::id::JobId;
use crate::team::job::{Job, JobState, Routine, StoredJob};
use crate::text::mask_secrets;

/// Long enough for every open console to have seen it end.
const DONE_KEPT_FOR: Duration = Duration::from_mins(1);

impl Mailbox {
    /// The unfinished, the failed and those that have just ended, oldest first.
    pub fn jobs(&self) -> Result<Vec<StoredJob>> {
        self.rows("SELECT * FROM jobs ORDER BY id", (), |row| {
            Ok(StoredJob {
                id: row.get("id")?,
                job: json(row, "job")?,
                state: row.get("state")?,
                since: row.get("since")?,
                starts: row.get("starts")?,
                news: row.get("news")?,
            })
        })
    }

    /// `None` while another console runs the team's jobs.
    pub fn lock_jobs(&self) -> Result<Option<Lock>> {
        Lock::attempt(&self.folder.lock_file("jobs"))
    }

    /// Why a routine failed when it last ran.
    pub(super) fn routine_failure(&self, routine: Routine) -> Result<Option<String>> {
        self.maybe("SELECT news FROM jobs WHERE job = ?", [Json(Job::Routine(routine))])
    }
}

impl Person<'_> {
    pub fn queue_job(&self, job: &Job) -> Result<()> {
        self.write(|tx| tx.queue_job(job))
    }

    pub fn dismiss_failed_job(&self, id: JobId) -> Result<()> {
        self.write(|tx| tx.run("DELETE FROM jobs WHERE id = ? AND state = 'failed'", [id]).map(drop))
    }
}

impl System<'_> {
    /// Says whether the job is still to be done.
    pub fn start_job(&self, id: JobId) -> Result<bool> {
        let update = "UPDATE jobs SET state = 'running', since = ?, starts = starts + 1
                      WHERE id = ? AND state IN ('queued', 'running')";
        self.write(|tx| Ok(tx.run(update, (tx.now, id))? > 0))
    }

    /// Does nothing to a job that has been asked for again meanwhile, which is a new row.
    pub fn end_job(&self, id: JobId, outcome: Result<String>) -> Result<()> {
        let (state, news) = match outcome {
            Ok(news) => (JobState::Done, news),
            Err(error) => (JobState::Failed, explanation(&error)),
        };
        let update = "UPDATE jobs SET state = ?, since = ?, news = ? WHERE id = ?";
        self.write(|tx| tx.run(update, (state, tx.now, news, id)).map(drop))
    }

    /// Writes only when the routine has begun or ceased to fail, or fails in a new way.
    pub fn record_routine(&self, routine: Routine, failure: Option<&Error>) -> Result<()> {
        if self.routine_failure(routine)? == failure.map(explanation) {
            return Ok(());
        }
        self.write(|tx| tx.record_routine(routine, failure))
    }
}

impl Tx<'_> {
    /// A job that is already queued keeps its place. One that is running may have missed the change, so it runs again.
    pub fn queue_job(&self, job: &Job) -> Result<()> {
        let delete = "DELETE FROM jobs WHERE job = ? AND state != 'queued' OR state = 'done' AND since < ?";
        self.run(delete, (Json(job), self.now - DONE_KEPT_FOR))?;
        self.run("INSERT OR IGNORE INTO jobs (job, state, since) VALUES (?, 'queued', ?)", (Json(job), self.now))?;
        Ok(())
    }

    pub fn record_routine(&self, routine: Routine, failure: Option<&Error>) -> Result<()> {
        let job = Json(Job::Routine(routine));
        match failure {
            None => self.run("DELETE FROM jobs WHERE job = ?", [job])?,
            Some(error) => self.run(
                "INSERT INTO jobs (job, state, since, news) VALUES (?, 'failed', ?, ?)
                 ON CONFLICT DO UPDATE SET news = excluded.news WHERE news != excluded.news",
                (job, self.now, explanation(error)),
            )?,
        };
        Ok(())
    }
}

/// It may quote another program's output.
fn explanation(error: &Error) -> String {
    mask_secrets(format!("{}. {}", error.message.trim_end_matches(['.', '\n']), error.hint).trim_end()).to_string()
}
