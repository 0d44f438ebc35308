//! Searching plans, reviews, tasks and decisions. There are few beside the messages, so they are scanned.

use std::cmp::Reverse;

use rusqlite::{Row, named_params};

use crate::mailbox::Person;
use crate::team::error::Result;
use crate::team::id::{PlanId, ReviewId, TaskId};
use crate::team::mail::message::Query;
use crate::team::mail::search::{Passage, Place, RecordKind, SearchRecord};
use crate::team::members::member::Who;
use crate::team::requests::plan::Plan;
use crate::team::time::Time;
use crate::text::{headline, normalize};

/// Each gives `id`, `number`, `title`, `author`, `at`, and everything that is searched as `text`. Plans and reviews
/// also give their own text as `body`.
const PLANS: &str = "
    SELECT request AS id, p.id AS number, title, p.author, asked_at AS at, r.text AS body, NULL AS earlier,
        concat_ws(char(10), r.text, title, (SELECT group_concat(value, char(10)) FROM json_each(p.paths)), note) AS text
    FROM plans p JOIN requests r ON r.id = request";
/// Neither the title nor the time of an earlier revision is kept.
const EARLIER_REVISIONS: &str = "
    SELECT request AS id, p.id AS number, e.text AS title, p.author, asked_at AS at, e.text AS body,
        e.revision AS earlier, concat_ws(char(10), e.text, feedback) AS text
    FROM earlier_revisions e JOIN plans p ON p.id = e.plan JOIN requests r ON r.id = request";
const REVIEWS: &str = "
    SELECT request AS id, v.id AS number, title, author, asked_at AS at, text AS body, NULL AS earlier,
        concat_ws(char(10), text, title, (SELECT group_concat(value ->> 'path', char(10)) FROM json_each(files)),
            (SELECT group_concat(d.note, char(10)) FROM verdicts d JOIN rounds e ON e.id = d.round WHERE e.review = v.id)
        ) AS text
    FROM reviews v JOIN requests r ON r.id = request JOIN rounds n ON n.review = v.id AND n.number = r.revision";
const TASKS: &str = "
    SELECT id, id AS number, title, author, since AS at, NULL AS body, NULL AS earlier,
        concat_ws(char(10), details, title) AS text
    FROM tasks";
const TEAM_DECISIONS: &str = "
    SELECT id, 0 AS number, what AS title, by AS author, at, NULL AS body, NULL AS earlier,
        concat_ws(char(10), what || ' = ' || value, why) AS text
    FROM decisions WHERE in_force";
/// Once one is closed, only the request to confirm it is left to show. `number` is that request.
const PERSONS_DECISIONS: &str = "
    SELECT m.id, iif(m.state = 'closed', r.id, NULL) AS number, content ->> 'text' AS title, m.author, updated_at AS at,
        NULL AS body, NULL AS earlier, concat_ws(char(10), content ->> 'text', content ->> 'quote') AS text
    FROM memory m LEFT JOIN requests r ON r.kind = 'decision' AND subject = m.id
    WHERE m.kind = 'decision' AND (m.state != 'closed' OR r.id IS NOT NULL)";

impl Person<'_> {
    /// Newest first, each with `excerpt` of its text. `query`'s own kind is for messages.
    pub fn search_records(
        &self,
        query: &Query,
        kind: Option<RecordKind>,
        excerpt: impl Fn(&str) -> String,
    ) -> Result<Vec<SearchRecord>> {
        let from = query.from.as_deref().map(|name| self.find_anyone(name)).transpose()?;
        let term = normalize(&query.text);
        let sources = [
            (RecordKind::Plan, PLANS, read_plan as ReadPlace),
            (RecordKind::Plan, EARLIER_REVISIONS, read_plan),
            (RecordKind::Review, REVIEWS, read_review),
            (RecordKind::Task, TASKS, read_task),
            (RecordKind::Decision, TEAM_DECISIONS, read_team_decision),
            (RecordKind::Decision, PERSONS_DECISIONS, read_persons_decision),
        ];
        let mut records: Vec<SearchRecord> = Vec::new();
        for (kind, source, read_place) in sources.into_iter().filter(|(each, ..)| kind.is_none_or(|kind| kind == *each))
        {
            let sql = format!(
                "SELECT found.*, name FROM ({source}) found JOIN members ON members.id = author
                 WHERE at >= :since AND (:from IS NULL OR author = :from) AND instr(normalize(text), :term)
                 ORDER BY at DESC, earlier DESC LIMIT :limit"
            );
            let params = named_params! {
                ":since": query.since.unwrap_or(Time(i64::MIN)),
                ":from": from,
                ":term": term,
                ":limit": query.limit,
            };
            let found = self.rows(&sql, params, |row| {
                let (place, title) = read_place(row, &headline(&row.get::<_, String>("title")?))?;
                let author = Who { id: row.get("author")?, name: row.get("name")? };
                let body: Option<String> = row.get("body")?;
                let line = body.and_then(|body| body.lines().position(|line| normalize(line).contains(&term)));
                let text = excerpt(&row.get::<_, String>("text")?);
                let passage = Passage { earlier: None, line };
                let earlier = match row.get::<_, Option<u32>>("earlier")? {
                    Some(revision) => Some((row.get::<_, PlanId>("number")?, revision)),
                    None => None,
                };
                Ok((SearchRecord { kind, place, title, author, at: row.get("at")?, text, passage }, earlier))
            })?;
            for (mut record, earlier) in found {
                if let Some((plan, revision)) = earlier {
                    // A plan is one hit: the newest of its revisions that matches.
                    if records.iter().any(|newer| newer.place == record.place) {
                        continue;
                    }
                    let plan = self.plan_at(plan, revision)?;
                    record.passage.earlier = Some(Box::new(Plan { title: headline(&plan.text), ..plan }));
                }
                records.push(record);
            }
        }
        records.sort_by_key(|record| Reverse(record.at));
        Ok(records)
    }
}

type ReadPlace = fn(&Row<'_>, &str) -> rusqlite::Result<(Place, String)>;

fn read_plan(row: &Row<'_>, title: &str) -> rusqlite::Result<(Place, String)> {
    let earlier = row.get::<_, Option<u32>>("earlier")?.map(|revision| format!(" r{revision}")).unwrap_or_default();
    Ok((Place::Request(row.get("id")?), format!("{}{earlier} {title}", row.get::<_, PlanId>("number")?)))
}

fn read_review(row: &Row<'_>, title: &str) -> rusqlite::Result<(Place, String)> {
    Ok((Place::Request(row.get("id")?), format!("{} {title}", row.get::<_, ReviewId>("number")?)))
}

fn read_task(row: &Row<'_>, title: &str) -> rusqlite::Result<(Place, String)> {
    let id: TaskId = row.get("id")?;
    Ok((Place::Task(id), format!("{id} {title}")))
}

fn read_team_decision(row: &Row<'_>, title: &str) -> rusqlite::Result<(Place, String)> {
    Ok((Place::Decision(row.get("title")?), title.to_owned()))
}

fn read_persons_decision(row: &Row<'_>, title: &str) -> rusqlite::Result<(Place, String)> {
    let place = match row.get("number")? {
        Some(request) => Place::Request(request),
        None => Place::Item(row.get("id")?),
    };
    Ok((place, title.to_owned()))
}
