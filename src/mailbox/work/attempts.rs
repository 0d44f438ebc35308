//! Attempts: reading them, beginning them, and keeping their starts.
//!
//! A transaction cannot wait for git, so an attempt begins with its start pending. No agent is answered while one is.

use rusqlite::{Params, Row};

use super::checkouts::checkout_at;
use crate::mailbox::store::sql::{Json, maybe_json};
use crate::mailbox::{Agent, Mailbox, System, Tx};
use crate::team::error::{Code, Result};
use crate::team::id::{AttemptId, MemberId, PlanId, TaskId};
use crate::team::requests::plan::Plan;
use crate::team::work::attempt::{Attempt, Start};
use crate::team::work::checkout::Checkout;
use crate::team::work::lifecycle::{Event, Stage};
use crate::team::work::task::TaskState;

const ATTEMPT: &str = "SELECT a.*, repository, work_tree FROM attempts a JOIN checkouts c ON c.id = a.checkout";
/// SQLite uses the partial index `attempts_unfinished` only for a query that has these very words, so one for a single
/// stage has them too.
pub(in crate::mailbox) const UNFINISHED: &str = "stage NOT IN ('done', 'dropped')";

impl Mailbox {
    pub fn attempt(&self, id: AttemptId) -> Result<Attempt> {
        let missing = || Code::NoSuchItem.error("that work is no longer in hand", "Try again.");
        self.attempts_where("a.id = ?", [id])?.pop().ok_or_else(missing)
    }

    pub fn pending_attempts(&self) -> Result<Vec<Attempt>> {
        // Every reply asks, and there seldom are any, so the cheaper query goes first.
        let has_any = self.value("SELECT EXISTS (SELECT 1 FROM attempts WHERE is_pending)", ())?;
        if has_any { self.attempts_where("is_pending", ()) } else { Ok(Vec::new()) }
    }

    /// Oldest first, whoever has them.
    pub fn unfinished_in(&self, checkout: &Checkout) -> Result<Vec<Attempt>> {
        let condition = format!("{UNFINISHED} AND repository = ? AND work_tree = ?");
        self.attempts_where(&condition, (&checkout.repository, &checkout.work_tree))
    }

    /// The unfinished ones, of its owner and of those who had it before.
    pub fn attempts_on(&self, task: TaskId) -> Result<Vec<Attempt>> {
        self.attempts_where(&format!("task = ? AND +{UNFINISHED}"), [task])
    }

    /// The attempt of the task's present owner.
    pub(super) fn attempt_of_task(&self, task: TaskId) -> Result<Option<Attempt>> {
        Ok(self.attempts_on(task)?.into_iter().find(|attempt| attempt.stage != Stage::Released))
    }

    pub(super) fn attempt_of_plan(&self, plan: PlanId) -> Result<Option<Attempt>> {
        let attempts = self.attempts_where(&format!("plan = ? AND +{UNFINISHED} AND stage != 'released'"), [plan])?;
        Ok(attempts.into_iter().max_by_key(|attempt| attempt.task))
    }

    pub(super) fn attempts_where(&self, condition: &str, params: impl Params) -> Result<Vec<Attempt>> {
        self.rows(&format!("{ATTEMPT} WHERE {condition} ORDER BY a.id"), params, read_attempt)
    }

    /// What an attempt is built on, nearest first.
    pub fn ancestors(&self, attempt: AttemptId) -> Result<Vec<AttemptId>> {
        self.values(
            "WITH RECURSIVE above(id) AS (
                 SELECT parent FROM attempts WHERE id = ? UNION SELECT parent FROM attempts JOIN above USING (id)
             )
             SELECT id FROM above WHERE id NOT NULL",
            [attempt],
        )
    }

    /// If the attempts just before this one in its checkout were dropped, the first of that run.
    pub fn dropped_before(&self, attempt: AttemptId) -> Result<Option<Attempt>> {
        let earlier = "FROM attempts WHERE id < ?1 AND checkout = (SELECT checkout FROM attempts WHERE id = ?1)";
        let last_kept = format!("coalesce((SELECT id {earlier} AND stage != 'dropped' ORDER BY id DESC), 0)");
        Ok(self.attempts_where(&format!("a.id = (SELECT min(id) {earlier} AND id > {last_kept})"), [attempt])?.pop())
    }

    /// Its task may have been taken over, and landed from another checkout.
    pub fn has_landed(&self, attempt: &Attempt) -> Result<bool> {
        let task = attempt.task.map(|task| self.task(task)).transpose()?;
        Ok(attempt.stage == Stage::Done || task.is_some_and(|task| task.state == TaskState::Done))
    }
}

impl Agent<'_> {
    /// Whether it has work that is yet to be handed in, or to be answered.
    pub fn has_unfinished_attempt(&self) -> Result<bool> {
        self.value(&format!("SELECT EXISTS (SELECT 1 FROM attempts WHERE {UNFINISHED} AND owner = ?)"), [self.id])
    }
}

impl System<'_> {
    /// The first to get here wins, since a later snapshot could already have some of the work in it.
    pub fn record_start(&self, attempt: AttemptId, start: Option<&Start>) -> Result<()> {
        let update = "UPDATE attempts SET is_pending = 0, start = ? WHERE id = ? AND is_pending";
        self.write(|tx| tx.run(update, (start.map(Json), attempt)).map(drop))
    }

    /// Does nothing if the attempt's start is no longer the one that it was read with.
    pub fn move_start(&self, attempt: &Attempt, start: &Start) -> Result<()> {
        self.write(|tx| {
            if tx.attempt(attempt.id)?.start == attempt.start { tx.set_start(attempt.id, start) } else { Ok(()) }
        })
    }
}

impl Tx<'_> {
    /// For a task that `owner` has been given. With `checkout`, that is where it has just taken it up.
    pub(super) fn begin_task(&self, task: TaskId, owner: MemberId, checkout: Option<&Checkout>) -> Result<()> {
        let is_at = |attempt: &Attempt, checkout: &Checkout| attempt.checkout.work_tree == checkout.work_tree;
        match self.attempt_of_task(task)? {
            Some(current) if checkout.is_none_or(|checkout| is_at(&current, checkout)) => return Ok(()),
            Some(elsewhere) => self.apply(&elsewhere, owner, Event::Released, None)?,
            None => {}
        }
        let checkout = checkout.cloned().map_or_else(|| self.usual_checkout(owner), Ok)?;
        match self.attempts_on(task)?.into_iter().find(|attempt| is_at(attempt, &checkout)) {
            Some(earlier) => {
                let update = "UPDATE attempts SET former_owners = json_insert(former_owners, '$[#]', owner), owner = ?,
                                  plan = NULL, review = NULL WHERE id = ?";
                self.run(update, (owner, earlier.id))?;
                self.apply(&self.attempt(earlier.id)?, owner, Event::Resumed, None)?;
            }
            None => drop(self.add_attempt(Some(task), None, owner, &checkout)?),
        }
        self.attempt_of_task(task)?.map_or(Ok(()), |attempt| self.inherit_pull_request(&attempt))
    }

    /// For a plan that has just been approved. One that was submitted for a task has that task's attempt.
    pub(in crate::mailbox) fn begin_plan(&self, plan: &Plan) -> Result<()> {
        if self.attempt_of_plan(plan.id)?.is_some() {
            return Ok(());
        }
        let mut checkout = plan.scope.checkout.clone();
        if checkout.work_tree.is_empty() {
            checkout = self.usual_checkout(plan.author.id)?;
        }
        self.add_attempt(None, Some(plan.id), plan.author.id, &checkout).map(drop)
    }

    /// Where a member joined.
    fn usual_checkout(&self, member: MemberId) -> Result<Checkout> {
        let checkout = self.member(member)?.checkout;
        Ok(Checkout { branch: checkout.branch, ..checkout_at(&checkout.work_tree) })
    }

    /// The plan now ends with the task, and with no other work.
    pub(super) fn link_attempt_plan(&self, task: TaskId, plan: PlanId) -> Result<()> {
        let Some(attempt) = self.attempt_of_task(task)? else { return Ok(()) };
        self.run("UPDATE attempts SET plan = NULL WHERE plan = ? AND task NOT NULL", [plan])?;
        self.run("UPDATE attempts SET plan = ? WHERE id = ?", (plan, attempt.id)).map(drop)
    }

    pub(super) fn add_attempt(
        &self,
        task: Option<TaskId>,
        plan: Option<PlanId>,
        owner: MemberId,
        checkout: &Checkout,
    ) -> Result<AttemptId> {
        // It is built on the last work that was handed in from its checkout, and has yet to land.
        let insert = format!(
            "INSERT INTO attempts (task, plan, owner, stage, began_at, checkout, is_pending, parent)
             VALUES (?1, ?2, ?3, 'working', ?4, ?5, ?6, (
                 SELECT a.id FROM attempts a JOIN reviews v ON v.attempt = a.id JOIN rounds n ON n.review = v.id
                 WHERE a.checkout = ?5 AND {UNFINISHED} AND needs_landing AND reverts IS NULL ORDER BY v.id DESC
             ))"
        );
        let is_in_git = !checkout.repository.is_empty();
        self.insert(&insert, (task, plan, owner, self.now, self.checkout_id(checkout)?, is_in_git)).map(AttemptId)
    }

    pub(super) fn set_start(&self, attempt: AttemptId, start: &Start) -> Result<()> {
        self.run("UPDATE attempts SET start = ?, is_pending = 0 WHERE id = ?", (Json(start), attempt)).map(drop)
    }
}

fn read_attempt(row: &Row<'_>) -> rusqlite::Result<Attempt> {
    Ok(Attempt {
        id: row.get("id")?,
        task: row.get("task")?,
        plan: row.get("plan")?,
        owner: row.get("owner")?,
        stage: row.get("stage")?,
        began_at: row.get("began_at")?,
        checkout: Checkout { repository: row.get("repository")?, work_tree: row.get("work_tree")?, branch: None },
        start: maybe_json(row, "start")?,
        parent: row.get("parent")?,
        reverts: row.get("reverts")?,
        review: row.get("review")?,
    })
}
