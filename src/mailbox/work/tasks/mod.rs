//! Tasks. This file reads them; `changes` writes them, `offers` wakes members for them, and `requests`
//! asks the person about those that cannot go on.

mod changes;
mod import;
mod offers;
mod requests;
pub mod usage;

use std::collections::BTreeMap;

use rusqlite::Row;

use crate::mailbox::Mailbox;
use crate::mailbox::store::sql::{Json, json, maybe_json};
use crate::team::error::{Code, Result};
use crate::team::id::{MemberId, PlanId, TaskId};
use crate::team::members::member::Who;
use crate::team::next_step::NextStep;
use crate::team::work::task::{Task, TaskState};

const TASK: &str = "
    SELECT t.id, state, since, owner, o.name AS owner_name, author, a.name AS author_name, t.role, plan, review,
        title, details, issue,
        (SELECT json_group_array(after) FROM task_links WHERE task = t.id) AS after,
        (SELECT json_group_array(after) FROM task_links JOIN tasks earlier ON earlier.id = after
         WHERE task = t.id AND earlier.state != 'done') AS waits_for
    FROM tasks t JOIN members a ON a.id = author LEFT JOIN members o ON o.id = owner";

pub(super) const UNFINISHED_TASK: &str = "state IN ('blocked', 'ready', 'doing', 'in_review', 'accepted')";
const MOST_ACTIVE_FIRST: &str = "
    CASE state WHEN 'doing' THEN 0 WHEN 'ready' THEN 1 WHEN 'in_review' THEN 2 WHEN 'blocked' THEN 3 ELSE 4 END,
    position";

impl Mailbox {
    pub fn task(&self, id: TaskId) -> Result<Task> {
        self.row(&format!("{TASK} WHERE t.id = ?"), [id], read_task)?
            .ok_or_else(|| Code::NoSuchItem.with_step(format!("there is no {id}"), NextStep::ListTasks))
    }

    /// In the queue's order.
    pub fn tasks(&self, with_finished: bool) -> Result<Vec<Task>> {
        let condition = if with_finished { "true" } else { UNFINISHED_TASK };
        self.rows(&format!("{TASK} WHERE {condition} ORDER BY position"), (), read_task)
    }

    /// The first in the queue, or of finished ones the last.
    pub fn tasks_in(&self, state: TaskState, limit: usize) -> Result<Vec<Task>> {
        let order = if state.is_finished() { "DESC" } else { "ASC" };
        self.rows(&format!("{TASK} WHERE state = ? ORDER BY position {order} LIMIT ?"), (state, limit), read_task)
    }

    /// A member's unfinished tasks, first the one that it is doing or would do next.
    pub fn tasks_of(&self, member: MemberId, limit: usize) -> Result<Vec<Task>> {
        let query = format!(
            "{TASK} WHERE t.id IN (
                 SELECT id FROM tasks WHERE owner = ?1 AND {UNFINISHED_TASK} ORDER BY {MOST_ACTIVE_FIRST} LIMIT ?2
             ) ORDER BY {MOST_ACTIVE_FIRST}"
        );
        self.rows(&query, (member, limit), read_task)
    }

    pub fn task_of_plan(&self, plan: PlanId) -> Result<Option<TaskId>> {
        self.maybe("SELECT id FROM tasks WHERE plan = ?", [plan])
    }

    /// A state with no task is left out.
    pub fn task_counts(&self) -> Result<BTreeMap<TaskState, usize>> {
        let query = "SELECT state, count(*) FROM tasks GROUP BY state";
        Ok(self.rows(query, (), |row| Ok((row.get(0)?, row.get(1)?)))?.into_iter().collect())
    }

    /// Whether anyone could take it now.
    pub(in crate::mailbox) fn is_in_the_queue(&self, task: TaskId) -> Result<bool> {
        let task = self.task(task)?;
        Ok(task.state == TaskState::Ready && task.owner.is_none())
    }

    pub(in crate::mailbox) fn has_owned_tasks(&self) -> Result<bool> {
        self.value(&format!("SELECT EXISTS (SELECT 1 FROM tasks WHERE +owner IS NOT NULL AND {UNFINISHED_TASK})"), ())
    }

    /// The tasks that come right after `task` and are not begun.
    fn dependants(&self, task: TaskId) -> Result<Vec<TaskId>> {
        self.values(
            "SELECT id FROM task_links CROSS JOIN tasks ON id = task
             WHERE after = ? AND state IN ('blocked', 'ready') ORDER BY position",
            [task],
        )
    }

    /// The tasks that wait for nothing but `task`.
    pub(in crate::mailbox) fn freed_by(&self, task: TaskId) -> Result<Vec<TaskId>> {
        let later = self.dependants(task)?.into_iter().map(|id| self.task(id)).collect::<Result<Vec<_>>>()?;
        Ok(later.into_iter().filter(|later| later.waits_for == [task]).map(|later| later.id).collect())
    }

    /// The tasks not begun that come after any of `tasks`, however far.
    fn all_dependants(&self, tasks: &[TaskId]) -> Result<Vec<TaskId>> {
        self.values(
            "WITH RECURSIVE later (id) AS (
                 SELECT task FROM task_links WHERE after IN (SELECT value FROM json_each(?))
                 UNION SELECT task FROM later CROSS JOIN tasks USING (id) JOIN task_links ON after = later.id
                       WHERE state = 'blocked'
             )
             SELECT id FROM later CROSS JOIN tasks USING (id) WHERE state = 'blocked' ORDER BY position",
            [Json(Vec::from_iter(tasks.iter().map(|task| task.0)))],
        )
    }
}

fn read_task(row: &Row<'_>) -> rusqlite::Result<Task> {
    let ids = |column| json::<Vec<i64>>(row, column).map(|ids| ids.into_iter().map(TaskId).collect());
    let owner = match row.get("owner")? {
        Some(id) => Some(Who { id, name: row.get("owner_name")? }),
        None => None,
    };
    Ok(Task {
        id: row.get("id")?,
        title: row.get("title")?,
        details: row.get("details")?,
        state: row.get("state")?,
        owner,
        role: row.get("role")?,
        after: ids("after")?,
        waits_for: ids("waits_for")?,
        plan: row.get("plan")?,
        review: row.get("review")?,
        author: Who { id: row.get("author")?, name: row.get("author_name")? },
        issue: maybe_json(row, "issue")?,
        since: row.get("since")?,
    })
}
