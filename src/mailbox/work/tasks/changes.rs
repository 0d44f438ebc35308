//! Adding, taking, assigning and ending tasks.

use super::UNFINISHED_TASK;
use crate::mailbox::mail::post::Post;
use crate::mailbox::store::sql::Json;
use crate::mailbox::{Agent, Mailbox, Person, Tx};
use crate::team::error::{Code, Error, Result};
use crate::team::id::{MemberId, PlanId, TaskId};
use crate::team::mail::message::Kind;
use crate::team::members::member::{Member, role_key};
use crate::team::members::name::AT_SIGNS;
use crate::team::next_step::NextStep;
use crate::team::work::checkout::Checkout;
use crate::team::work::handover::Successor;
use crate::team::work::lifecycle::Event;
use crate::team::work::task::{Direction, OFFER_GRACE, Task, TaskSpec, TaskState, listed};
use crate::text::one_line;

impl Mailbox {
    /// The task that the member was offered, or else the first that suits it. One that is on offer to another comes last.
    pub fn next_task_for(&self, member: &Member) -> Result<Option<TaskId>> {
        let suits = "SELECT id FROM tasks WHERE state = 'ready'
                     AND (owner = ?1 OR (?3 AND owner IS NULL AND (role IS NULL OR role = ?2)))";
        let query = format!(
            "SELECT coalesce(({suits} AND id = (SELECT task FROM task_offers WHERE member = ?1)),
                 ({suits} AND id NOT IN (SELECT task FROM task_offers WHERE at > ?4) ORDER BY position LIMIT 1),
                 ({suits} ORDER BY position LIMIT 1))"
        );
        let takes_any = self.run_of(member.id)?.is_none();
        self.value(&query, (member.id, role_key(&member.role), takes_any, self.now() - OFFER_GRACE))
    }

    /// Once its work is accepted a member takes the next task, unless it is doing another or was started for one alone.
    pub fn step_after_work(&self, member: MemberId) -> Result<Option<NextStep>> {
        let is_busy = self.tasks_of(member, 1)?.iter().any(|task| task.state == TaskState::Doing);
        Ok((!is_busy && self.run_of(member)?.is_none()).then_some(NextStep::NextTask))
    }
}

impl Agent<'_> {
    pub fn add_task(&self, spec: &TaskSpec, owner: Option<&str>) -> Result<Task> {
        self.write(|tx| {
            tx.check_not_stopped(self.id, "new tasks are refused")?;
            tx.add_task(self.id, spec, owner, self.may_endorse()?)
        })
    }

    /// Whether autopilot takes the tasks that this member writes.
    pub(super) fn may_endorse(&self) -> Result<bool> {
        Ok(self.leader()? == self.id && self.check_own_powers().is_ok())
    }

    pub fn take_task(&self, id: TaskId, checkout: &Checkout) -> Result<Task> {
        self.write(|tx| tx.take_task(self.id, id, Some(checkout)))
    }

    /// Takes the first ready task that suits the member.
    pub fn take_next_task(&self, checkout: &Checkout) -> Result<Option<Task>> {
        let me = self.me()?;
        // Every waiting member looks at every change, so most looks must not take the lock.
        if self.next_task_for(&me)?.is_none() {
            return Ok(None);
        }
        self.write(|tx| {
            tx.next_task_for(&tx.member(self.id)?)?.map(|id| tx.take_task(self.id, id, Some(checkout))).transpose()
        })
    }

    /// Puts a task back in the queue. The lead may do so with anyone's.
    pub fn release_task(&self, id: TaskId) -> Result<Task> {
        self.write(|tx| {
            let task = tx.task(id)?;
            task.check_may_change_hands()?;
            self.as_lead_or(task.check_owned_by(self.id))?;
            tx.assign_task(self.id, &task, None)?;
            tx.task(id)
        })
    }

    /// A member may drop its own task, or one that it added and nobody has. The lead may drop any.
    pub fn drop_task(&self, id: TaskId) -> Result<Task> {
        self.write(|tx| {
            let task = tx.task(id)?;
            task.check_unfinished()?;
            self.as_lead_or(task.check_not_anothers(self.id))?;
            if task.owner.is_none() && task.author.id != self.id {
                let message = format!("{id} was added by {}, not by you", task.author);
                self.as_lead_or(Err(Code::NotAllowed.error(message, "The leader can drop it.").then(NextStep::Ask)))?;
            }
            tx.drop_task(self.id, &task)?;
            tx.task(id)
        })
    }

    /// Refuses the result of a task that is not the member's. The leader gets its text, so the work is not lost.
    pub fn check_may_finish(&self, id: TaskId, result: Option<&str>) -> Result<Task> {
        let task = self.task(id)?;
        let Err(refusal) = task.check_finishable(self.id) else { return Ok(task) };
        let Some(result) = result else { return Err(refusal) };
        let text = format!("A result for {id} that was refused, because {}:\n{result}", refusal.message);
        let kept = self.write(|tx| tx.post(Post::new(Kind::Notice, self.id, tx.leadership()?, &text)))?;
        let hint = format!("Your text is kept as message {kept}. {}", refusal.hint);
        Err(Error { hint: hint.trim_end().to_owned(), ..refusal })
    }

    /// Lets the lead do what `check` refuses to a member.
    fn as_lead_or(&self, check: Result<()>) -> Result<()> {
        if check.is_err() && self.leader()? == self.id { self.check_own_powers() } else { check }
    }
}

impl Person<'_> {
    pub fn add_task(&self, spec: &TaskSpec, owner: Option<&str>) -> Result<Task> {
        self.write(|tx| tx.add_task(MemberId::PERSON, spec, owner, true))
    }

    pub fn edit_task(&self, id: TaskId, spec: &TaskSpec) -> Result<()> {
        spec.check()?;
        self.write(|tx| {
            let before = tx.task(id)?;
            before.check_unfinished()?;
            tx.run(
                "UPDATE tasks SET title = ?, details = ?, role = ?, is_endorsed = 1 WHERE id = ?",
                (one_line(spec.title.trim()), &spec.details, spec.role.as_deref().map(role_key), id),
            )?;
            tx.link_task(id, &spec.after, &before.after)?;
            let task = tx.task(id)?;
            if !task.state.is_unstarted() && task.waits_for.iter().any(|earlier| !before.after.contains(earlier)) {
                let message = format!("{id} is {}, so it cannot wait for another task", task.state.label());
                return Err(Code::WrongState.error(message, "Take it from its owner first."));
            }
            match task.owner_id() {
                Some(owner) if (&task.title, &task.details) != (&before.title, &before.details) => {
                    let text = format!("Your task has changed. {}\n{}", task.label(), task.details);
                    tx.post(
                        Post::direct(Kind::Notice, MemberId::PERSON, owner, text.trim_end())
                            .done_as(format!("edited {}", task.label()), None),
                    )?;
                    tx.sync_assignment(owner, id)?;
                }
                _ => drop(tx.post(Post::status(MemberId::PERSON, &format!("edited {}", task.label())))?),
            }
            if task.role != before.role {
                tx.withdraw_offers(id)?;
            }
            tx.requeue(id)?;
            tx.run_due_timers()
        })
    }

    /// No name puts it back in the queue. Work that has begun is handed over, and then this says `true`.
    pub fn assign_task(&self, id: TaskId, name: Option<&str>) -> Result<bool> {
        self.write(|tx| {
            let owner = name.map(|name| tx.find_owner(name)).transpose()?;
            let task = tx.task(id)?;
            match (task.state, task.owner_id(), owner) {
                (TaskState::Doing, Some(former), Some(successor)) if former != successor => {
                    tx.ask_for_handover(former, Successor::Member(successor), Some(id), None).map(|()| true)
                }
                _ => tx.assign_task(MemberId::PERSON, &task, owner).map(|()| false),
            }
        })
    }

    /// Swaps it with its neighbour among the tasks in its state. At either end, nothing happens.
    pub fn move_task(&self, id: TaskId, direction: Direction) -> Result<()> {
        let neighbour = match direction {
            Direction::Earlier => "position < ?2 ORDER BY position DESC",
            Direction::Later => "position > ?2 ORDER BY position",
        };
        self.write(|tx| {
            let state = tx.task(id)?.state;
            let position: i64 = tx.value("SELECT position FROM tasks WHERE id = ?", [id])?;
            let query = format!("SELECT id, position FROM tasks WHERE state = ?1 AND {neighbour} LIMIT 1");
            let other: Option<(TaskId, i64)> =
                tx.row(&query, (state, position), |row| Ok((row.get(0)?, row.get(1)?)))?;
            let Some((other, its_position)) = other else { return Ok(()) };
            for change in [(its_position, id), (position, other)] {
                tx.run("UPDATE tasks SET position = ? WHERE id = ?", change)?;
            }
            Ok(())
        })
    }

    pub fn drop_task(&self, id: TaskId) -> Result<()> {
        self.write(|tx| tx.drop_task(MemberId::PERSON, &tx.task(id)?))
    }
}

impl Tx<'_> {
    /// Every change of state comes through here, and carries what follows from it.
    pub fn set_task_state(&self, id: TaskId, state: TaskState) -> Result<()> {
        let task = self.task(id)?;
        if task.state == state {
            return Ok(());
        }
        self.run("UPDATE tasks SET state = ?, since = ? WHERE id = ?", (state, self.now, id))?;
        self.withdraw_offers(id)?;
        if state.is_finished() {
            for attempt in self.attempts_on(id)? {
                self.apply(&attempt, MemberId::TELEPATHY, Event::Dropped, None)?;
            }
        }
        if let Some(owner) = task.owner_id() {
            self.sync_assignment(owner, id)?;
            if (task.state, state) == (TaskState::Blocked, TaskState::Ready) {
                self.begin_task(id, owner, None)?;
                let text = format!("Your task is ready: {}", task.label());
                let did = format!("told {} that {} is ready", self.who(owner)?, task.label());
                self.post(
                    Post::direct(Kind::Notice, MemberId::TELEPATHY, owner, &text)
                        .then(NextStep::TakeTask(id))
                        .done_as(did, None),
                )?;
            }
        }
        if state == TaskState::Done && self.task_counts()?.keys().all(|state| state.is_finished()) {
            let text = format!("{} is done, and no task is left.", task.label());
            self.tell_lead(task.owner_id().unwrap_or(MemberId::PERSON), &text, false)?;
        }
        // An acceptance that is overruled blocks them again.
        if state == TaskState::Done || task.state == TaskState::Done {
            self.dependants(id)?.into_iter().try_for_each(|later| self.requeue(later))?;
            self.offer_tasks()?;
        }
        Ok(())
    }

    /// A plan for a task that is still in the queue takes the task.
    pub fn link_task_plan(
        &self,
        id: TaskId,
        author: MemberId,
        plan: PlanId,
        checkout: Option<&Checkout>,
    ) -> Result<()> {
        self.take_task(author, id, checkout)?;
        self.link_attempt_plan(id, plan)?;
        self.run("UPDATE tasks SET plan = iif(id = ?2, ?1, NULL) WHERE plan = ?1 OR id = ?2", (plan, id)).map(drop)
    }

    /// For work that goes back to an owner who is gone, or whose landing is taken back.
    pub(in crate::mailbox) fn release_task(&self, by: MemberId, id: TaskId) -> Result<()> {
        let task = self.task(id)?;
        self.change_owner(by, &task, None)?;
        // If it was done, what comes after it has to wait again.
        self.dependants(id)?.into_iter().try_for_each(|later| self.requeue(later))?;
        self.post(Post::status(by, &format!("put {} back in the queue", task.label())))?;
        self.offer_tasks()
    }

    /// For a member that is removed. What was accepted can still be landed.
    pub fn release_tasks_of(&self, member: MemberId) -> Result<()> {
        let query = format!("SELECT id FROM tasks WHERE owner = ? AND {UNFINISHED_TASK} AND state != 'accepted'");
        self.values(&query, [member])?
            .into_iter()
            .try_for_each(|id| self.change_owner(MemberId::PERSON, &self.task(id)?, None))
    }

    fn add_task(&self, by: MemberId, spec: &TaskSpec, owner: Option<&str>, is_endorsed: bool) -> Result<Task> {
        spec.check()?;
        let owner = owner.map(|name| self.find_owner(name)).transpose()?;
        let id = self.insert_task(by, spec, is_endorsed)?;
        self.link_task(id, &spec.after, &[])?;
        self.requeue(id)?;
        let task = self.task(id)?;
        if owner.is_some() {
            self.assign_task(by, &task, owner)?;
        } else {
            self.post(Post::status(by, &format!("added {}", task.label())).naming(id))?;
            self.offer_tasks()?;
        }
        self.task(id)
    }

    /// At the end of the queue, and blocked until it is requeued.
    pub(super) fn insert_task(&self, by: MemberId, spec: &TaskSpec, is_endorsed: bool) -> Result<TaskId> {
        let id = TaskId(self.insert(
            "INSERT INTO tasks (position, state, since, author, role, title, details) VALUES (0, 'blocked', ?, ?, ?, ?, ?)",
            (self.now, by, spec.role.as_deref().map(role_key), one_line(spec.title.trim()), &spec.details),
        )?);
        self.run("UPDATE tasks SET position = id, is_endorsed = ? WHERE id = ?", (is_endorsed, id))?;
        Ok(id)
    }

    fn take_task(&self, member: MemberId, id: TaskId, checkout: Option<&Checkout>) -> Result<Task> {
        self.check_not_stopped(member, "no task can be taken")?;
        let task = self.task(id)?;
        task.check_takeable(&self.member(member)?)?;
        if task.owner.is_none()
            && let Some(run) = self.run_of(member)?
        {
            let message = format!("you were started for {} alone", run.task);
            return Err(
                Code::NotAllowed.error(message, "Each task gets a new agent. End your turn once yours is handed in.")
            );
        }
        if task.state == TaskState::Ready {
            self.run("UPDATE tasks SET owner = ? WHERE id = ?", (member, id))?;
            self.begin_task(id, member, checkout)?;
            self.set_task_state(id, TaskState::Doing)?;
            self.post(Post::status(member, &format!("took {}", task.label())).step_of(id))?;
            self.acknowledge_by_acting(member)?;
            self.made_progress(member)?;
            // The member may have been offered another task, which can now go to someone else.
            self.withdraw_offer_to(member)?;
            self.offer_tasks()?;
        }
        self.task(id)
    }

    pub fn assign_task(&self, by: MemberId, task: &Task, owner: Option<MemberId>) -> Result<()> {
        self.give_task(by, task, owner)?;
        self.run_due_timers()
    }

    /// Like [`Self::assign_task`], but leaves it to the caller to offer whatever this frees.
    pub(super) fn give_task(&self, by: MemberId, task: &Task, owner: Option<MemberId>) -> Result<()> {
        task.check_may_change_hands()?;
        if task.owner_id() == owner {
            return Ok(());
        }
        self.change_owner(by, task, owner)?;
        self.tell_former_owner(by, task, "is no longer yours")?;
        let task = self.task(task.id)?;
        match owner {
            None => self.post(Post::status(by, &format!("put {} back in the queue", task.label())))?,
            Some(owner) if owner == by => {
                self.post(Post::status(by, &format!("will do {}", task.label())).step_of(task.id))?
            }
            Some(owner) => {
                let text = assignment(&task);
                let given = Post::direct(Kind::Notice, by, owner, &text)
                    .then((task.state != TaskState::Blocked).then_some(NextStep::TakeTask(task.id)))
                    .done_as(format!("gave {} to {}", task.label(), self.who(owner)?), None);
                self.post(if by == MemberId::TELEPATHY { given.step_of(task.id) } else { given.naming(task.id) })?
            }
        };
        Ok(())
    }

    /// For a handover, in which a task that has begun stays as it is.
    pub(in crate::mailbox) fn pass_task_on(&self, task: &Task, successor: MemberId) -> Result<()> {
        if task.state.is_unstarted() {
            return self.change_owner(MemberId::PERSON, task, Some(successor));
        }
        self.run("UPDATE tasks SET owner = ? WHERE id = ?", (successor, task.id))?;
        self.withdraw_offer_to(successor)?;
        task.owner_id().into_iter().chain([successor]).try_for_each(|member| self.sync_assignment(member, task.id))
    }

    /// The former owner's plan and review end. What it did stays in its checkout.
    fn change_owner(&self, by: MemberId, task: &Task, owner: Option<MemberId>) -> Result<()> {
        if let Some(attempt) = self.attempt_of_task(task.id)? {
            self.apply(&attempt, by, Event::Released, None)?;
        }
        task.plan.map_or(Ok(()), |plan| self.withdraw_if_live(plan))?;
        if let (Some(former), None) = (task.owner_id(), owner)
            && by != MemberId::PERSON
        {
            self.record_task_given_back(task.id, former, by)?;
        }
        let state = if task.waits_for.is_empty() { TaskState::Ready } else { TaskState::Blocked };
        self.run(
            "UPDATE tasks SET owner = ?, state = ?, since = ?, plan = NULL, review = NULL WHERE id = ?",
            (owner, state, self.now, task.id),
        )?;
        if let Some(owner) = owner {
            self.begin_task(task.id, owner, None)?;
        }
        self.withdraw_offers(task.id)?;
        [task.owner_id(), owner].into_iter().flatten().try_for_each(|member| self.sync_assignment(member, task.id))
    }

    pub(in crate::mailbox) fn drop_task(&self, by: MemberId, task: &Task) -> Result<()> {
        self.drop_without_asking(by, task)?;
        self.ask_about_dependants(task)?;
        self.run_due_timers()
    }

    pub(super) fn drop_without_asking(&self, by: MemberId, task: &Task) -> Result<()> {
        task.check_unfinished()?;
        task.plan.map_or(Ok(()), |plan| self.withdraw_if_live(plan))?;
        self.set_task_state(task.id, TaskState::Dropped)?;
        self.post(Post::status(by, &format!("dropped {}", task.label())))?;
        self.tell_former_owner(by, task, "is dropped")
    }

    fn tell_former_owner(&self, by: MemberId, task: &Task, news: &str) -> Result<()> {
        let Some(former) = task.owner_id().filter(|former| *former != by) else { return Ok(()) };
        let text = format!("{} {news}. Stop working on it.", task.label());
        self.post(
            Post::direct(Kind::Notice, by, former, &text)
                .done_as(format!("took {} from {}", task.id, self.who(former)?), None),
        )
        .map(drop)
    }

    /// Makes a task that is not begun ready or blocked, as those before it stand.
    pub(super) fn requeue(&self, id: TaskId) -> Result<()> {
        let task = self.task(id)?;
        if !task.state.is_unstarted() {
            return Ok(());
        }
        self.set_task_state(id, if task.waits_for.is_empty() { TaskState::Ready } else { TaskState::Blocked })
    }

    /// Makes `id` come after exactly `after`, where it came after `before`.
    pub(super) fn link_task(&self, id: TaskId, after: &[TaskId], before: &[TaskId]) -> Result<()> {
        self.run("DELETE FROM task_links WHERE task = ?", [id])?;
        for &earlier in after {
            if !before.contains(&earlier) {
                self.check_may_follow(id, earlier)?;
            }
            self.run("INSERT OR IGNORE INTO task_links VALUES (?, ?)", (id, earlier))?;
        }
        Ok(())
    }

    fn check_may_follow(&self, id: TaskId, earlier: TaskId) -> Result<()> {
        let hint = "Nothing changed. Leave that one out.";
        if self.task(earlier)?.state == TaskState::Dropped {
            return Err(Code::WrongState.error(format!("{earlier} is dropped, so it will never be done"), hint));
        }
        let is_cycle = self.value(
            "WITH RECURSIVE later (id) AS (SELECT ?1 UNION SELECT task FROM task_links JOIN later ON after = id)
             SELECT EXISTS (SELECT 1 FROM later WHERE id = ?2)",
            (id, earlier),
        )?;
        if is_cycle {
            return Err(Code::BadInput.error(format!("{id} cannot come after {earlier}: that makes a cycle"), hint));
        }
        Ok(())
    }

    pub(super) fn find_owner(&self, name: &str) -> Result<MemberId> {
        let member = self.find_anyone(name.trim().trim_start_matches(AT_SIGNS))?;
        if member.is_agent() {
            return Ok(member);
        }
        Err(Code::BadInput.with_step(format!("{name} is not an agent, so it cannot own a task"), NextStep::ListMembers))
    }

    /// Keeps the assignment in a member's status on its most active task, after a change to the task `changed`.
    fn sync_assignment(&self, member: MemberId, changed: TaskId) -> Result<()> {
        // A removed member has no status.
        let Ok(Member { mut status, .. }) = self.member(member) else { return Ok(()) };
        let shown: Option<TaskId> = self.value("SELECT assigned_task FROM members WHERE id = ?", [member])?;
        let assigned = match self.tasks_of(member, 1)?.first() {
            Some(task) if task.state != TaskState::Accepted => {
                status.assignment = Some(task.label());
                status.done = false;
                self.set_work_begun(true)?;
                Some(task.id)
            }
            _ if shown == Some(changed) => {
                status.assignment = None;
                None
            }
            // An assignment in the member's own words stays.
            _ => return Ok(()),
        };
        let update = "UPDATE members SET status = ?, assigned_task = ? WHERE id = ?";
        self.run(update, (Json(status), assigned, member)).map(drop)
    }
}

fn assignment(task: &Task) -> String {
    let mut lines = vec![format!("Your task: {}", task.label())];
    if !task.details.trim().is_empty() {
        lines.push(task.details.trim_end().to_owned());
    }
    if task.state == TaskState::Blocked {
        lines.push(format!("It comes after {}. You will be told when it is ready.", listed(&task.waits_for)));
    }
    lines.join("\n")
}
