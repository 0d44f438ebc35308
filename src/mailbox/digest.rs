//! Gathers what happened since the person was last here.

use std::fmt::Display;

use rusqlite::Row;
use rusqlite::types::FromSql;

use super::Person;
use crate::team::error::Result;
use crate::team::id::{PlanId, TaskId};
use crate::team::mail::digest::{Digest, DigestEntry};
use crate::team::mail::search::Place;
use crate::team::members::member::Who;
use crate::team::time::Time;
use crate::text::headline;

/// Of each kind, the newest this many.
const MOST: usize = 50;
/// How many of the latest messages to the person are looked through.
const MOST_MAIL: usize = 1000;
/// The work that has landed since `?1`.
const LANDED: &str = "SELECT v.task, iif(v.task IS NULL, v.plan, NULL) AS plan, n.base_branch, l.landed_at
                      FROM landings l JOIN rounds n ON n.id = l.round JOIN reviews v ON v.id = n.review
                      WHERE l.landed_at >= ?1";

impl Person<'_> {
    pub fn digest(&self, since: Time) -> Result<Digest> {
        let finished = [self.finished_tasks(since)?, self.finished_plans(since)?, self.finished_members(since)?];
        let failed = [self.failed_checks(since)?, self.new_blockers(since)?];
        Ok(Digest { wrote: self.who_wrote(since)?, finished: finished.concat(), failed: failed.concat() })
    }

    /// A line for each sender, which leads to the first of its messages.
    fn who_wrote(&self, since: Time) -> Result<Vec<DigestEntry>> {
        let query = format!(
            "SELECT min(id) AS id, count(*) AS count, sender AS member, at, substr(text, 1, 300) AS text
             FROM (SELECT message FROM deliveries WHERE member = 1 AND addressed ORDER BY message DESC LIMIT {MOST_MAIL})
             JOIN messages ON id = message WHERE at >= ?1 AND request IS NULL GROUP BY sender"
        );
        self.digest_entries(&query, since, Place::Message, |row| {
            let first = headline(&row.get::<_, String>("text")?);
            Ok(match row.get::<_, usize>("count")? {
                1 => first,
                count => format!("({count}) {first}"),
            })
        })
    }

    fn finished_tasks(&self, since: Time) -> Result<Vec<DigestEntry>> {
        let query = format!(
            "SELECT id, owner AS member, since AS at, title, base_branch FROM tasks
             LEFT JOIN ({LANDED}) landed ON landed.task = id WHERE state = 'done' AND since >= ?1"
        );
        self.digest_entries(&query, since, Place::Task, |row| finished(row.get::<_, TaskId>("id")?, row))
    }

    /// A task's plan is left to its task. A plan ends when its work is handed in, which is not yet finished.
    fn finished_plans(&self, since: Time) -> Result<Vec<DigestEntry>> {
        let query = format!(
            "SELECT request AS id, p.id AS plan, p.author AS member, coalesce(landed_at, since) AS at, title, base_branch
             FROM plans p JOIN requests r ON r.id = request LEFT JOIN ({LANDED}) landed ON landed.plan = p.id
             WHERE p.state = 'done' AND coalesce(landed_at, since) >= ?1
             AND p.id NOT IN (SELECT plan FROM tasks WHERE plan IS NOT NULL)
             AND NOT EXISTS (SELECT 1 FROM attempts WHERE plan = p.id AND review NOT NULL AND stage != 'done')"
        );
        self.digest_entries(&query, since, Place::Request, |row| finished(row.get::<_, PlanId>("plan")?, row))
    }

    fn finished_members(&self, since: Time) -> Result<Vec<DigestEntry>> {
        let query = "SELECT id, id AS member, done_at AS at FROM members WHERE done_at >= ?1";
        self.digest_entries(query, since, Place::Member, |_| Ok("says that its work is done".to_owned()))
    }

    /// A check that has been run again since is no news.
    fn failed_checks(&self, since: Time) -> Result<Vec<DigestEntry>> {
        let query = "SELECT * FROM (SELECT max(id), message AS id, member, at, exit_code, command FROM verifications
                     WHERE at >= ?1 GROUP BY member, command) WHERE exit_code != 0 AND id NOT NULL";
        self.digest_entries(query, since, Place::Message, |row| {
            Ok(format!("{} failed with exit {}", row.get::<_, String>("command")?, row.get::<_, i64>("exit_code")?))
        })
    }

    fn new_blockers(&self, since: Time) -> Result<Vec<DigestEntry>> {
        let query = "SELECT id, member, since AS at, text FROM blockers WHERE since >= ?1";
        self.digest_entries(query, since, Place::Blocker, |row| {
            Ok(format!("is blocked: {}", row.get::<_, String>("text")?))
        })
    }

    /// `query` gives the `id` of a place, a `member` and a time `at`.
    fn digest_entries<Id: FromSql>(
        &self,
        query: &str,
        since: Time,
        place: fn(Id) -> Place,
        text: fn(&Row<'_>) -> rusqlite::Result<String>,
    ) -> Result<Vec<DigestEntry>> {
        let query = format!(
            "SELECT found.*, name FROM ({query}) found LEFT JOIN members ON members.id = member ORDER BY at DESC LIMIT {MOST}"
        );
        self.rows(&query, [since], |row| {
            let name: Option<String> = row.get("name")?;
            let who = name.map(|name| row.get("member").map(|id| Who { id, name })).transpose()?;
            Ok(DigestEntry { who, text: text(row)?, at: row.get("at")?, place: place(row.get("id")?) })
        })
    }
}

fn finished(id: impl Display, row: &Row<'_>) -> rusqlite::Result<String> {
    let landed = row.get::<_, Option<String>>("base_branch")?.map(|base| format!(", landed in {base}"));
    Ok(format!("{id} {}{}", row.get::<_, String>("title")?, landed.unwrap_or_default()))
}
