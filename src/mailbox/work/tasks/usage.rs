//! What each task has used. It is booked as a conversation's totals grow, to the task that the member then has in hand.

use crate::mailbox::store::sql::{Json, json};
use crate::mailbox::{Mailbox, System, Tx};
use crate::team::error::Result;
use crate::team::id::{MemberId, TaskId};
use crate::team::members::usage::Spent;
use crate::team::work::task::TaskState;

/// A conversation's totals at two readings in a row.
pub struct UsageGrowth<'a> {
    pub member: MemberId,
    pub conversation: &'a str,
    pub before: Spent,
    pub after: Spent,
}

impl Mailbox {
    /// Unknown if any part of it is, or if nothing was booked.
    pub(in crate::mailbox) fn spent_on(&self, task: TaskId) -> Result<Spent> {
        let spans = self.rows("SELECT start, end FROM task_usage WHERE task = ?", [task], |row| {
            Ok(json::<Spent>(row, "end")?.since(json(row, "start")?))
        })?;
        Ok(spans.into_iter().reduce(Spent::plus).unwrap_or_default())
    }

    /// The tasks that the member is doing. With none, the one that it has last handed in, or else its first ready one.
    fn tasks_at_work(&self, member: MemberId) -> Result<Vec<TaskId>> {
        let doing = self.values("SELECT id FROM tasks WHERE owner = ? AND state = ?", (member, TaskState::Doing))?;
        if !doing.is_empty() {
            return Ok(doing);
        }
        self.values(
            "SELECT id FROM tasks WHERE owner = ? AND state IN ('in_review', 'accepted', 'ready')
             ORDER BY state = 'ready', iif(state = 'ready', position, -since) LIMIT 1",
            [member],
        )
    }

    /// The conversation's newest span, of one task or of any, with the totals at its end.
    fn last_span(&self, growth: &UsageGrowth<'_>, task: Option<TaskId>) -> Result<Option<(i64, Spent)>> {
        self.row(
            "SELECT id, end FROM task_usage WHERE member = ?1 AND conversation = ?2 AND (?3 IS NULL OR task = ?3)
             ORDER BY id DESC LIMIT 1",
            (growth.member, growth.conversation, task),
            |row| Ok((row.get("id")?, json(row, "end")?)),
        )
    }
}

impl System<'_> {
    /// Booking the same growth twice, as after a crash, counts it once.
    pub fn book_usage(&self, growth: &UsageGrowth<'_>) -> Result<()> {
        if growth.before.tokens == growth.after.tokens {
            // A host may report the cost after the tokens, when their task is already done.
            return match self.last_span(growth, None)? {
                Some((span, end)) if end.tokens == growth.after.tokens && end != growth.after => {
                    self.write(|tx| tx.extend_span(span, growth.after))
                }
                _ => Ok(()),
            };
        }
        if self.tasks_at_work(growth.member)?.is_empty() {
            return Ok(());
        }
        self.write(|tx| {
            let tasks = tx.tasks_at_work(growth.member)?;
            tasks.iter().try_for_each(|&task| tx.book_to(task, growth, tasks.len() > 1))
        })
    }
}

impl Tx<'_> {
    fn book_to(&self, task: TaskId, growth: &UsageGrowth<'_>, is_shared: bool) -> Result<()> {
        let UsageGrowth { member, conversation, before, after } = *growth;
        if let Some((span, end)) = self.last_span(growth, Some(task))?
            && !before.exceeds(end)
        {
            if is_shared {
                self.run("UPDATE task_usage SET start = ? WHERE id = ?", (Json(Spent::default()), span))?;
            }
            return self.extend_span(span, after);
        }
        let start = match before.tokens {
            // Nothing says how it divides between the tasks.
            _ if is_shared => Spent::default(),
            None if self.last_span(growth, None)?.is_none() => Spent::NOTHING,
            _ => before,
        };
        let insert = "INSERT INTO task_usage (task, member, conversation, start, end) VALUES (?, ?, ?, ?, ?)";
        self.run(insert, (task, member, conversation, Json(start), Json(after))).map(drop)
    }

    fn extend_span(&self, span: i64, end: Spent) -> Result<()> {
        self.run("UPDATE task_usage SET end = ? WHERE id = ?", (Json(end), span)).map(drop)
    }
}
