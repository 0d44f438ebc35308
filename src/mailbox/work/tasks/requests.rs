//! Tasks that cannot go on without the person, and the tasks that each request blocks.

use std::cmp::Reverse;

use crate::mailbox::mail::post::Post;
use crate::mailbox::requests::queue::{NewRequest, choice_needed};
use crate::mailbox::{Mailbox, Tx};
use crate::team::error::{Code, Result};
use crate::team::id::{MemberId, TaskId};
use crate::team::mail::message::Kind;
use crate::team::members::member::Member;
use crate::team::requests::{Answer, Choice, ChoiceKey, Request, Subject, Verdict};
use crate::team::time::Time;
use crate::team::work::task::{OWNER_GRACE, Task, listed};
use crate::text::{counted, fenced};

/// A request names this many tasks, and counts the rest.
const NAMED_TASKS: usize = 20;

impl Mailbox {
    /// The open requests with the tasks that each blocks. Within a kind, the one that blocks most comes first.
    pub fn request_queue(&self) -> Result<Vec<Request>> {
        let mut open = self.open_requests()?;
        for request in &mut open {
            request.blocked_tasks = self.tasks_blocked_by(request)?;
            request.dependent_count = self.all_dependants(&request.blocked_tasks)?.len();
        }
        open.sort_by_key(|request| (request.policy().priority, Reverse(request.dependent_count)));
        Ok(open)
    }

    /// The tasks that make no progress until the request is answered.
    fn tasks_blocked_by(&self, request: &Request) -> Result<Vec<TaskId>> {
        match request.subject {
            Subject::DroppedTask(task) | Subject::FailedStarts(task) => Ok(vec![task]),
            Subject::Review(review) | Subject::Landing(review) => {
                self.values("SELECT task FROM reviews WHERE id = ? AND task IS NOT NULL", [review])
            }
            Subject::AbsentOwner(owner) => self.tasks_awaiting(owner),
            Subject::Plan(plan) => self.values(
                "SELECT id FROM tasks WHERE owner = ? AND state = 'doing' AND (plan = ? OR plan IS NULL)",
                (request.author.id, plan),
            ),
            Subject::Permission | Subject::Form | Subject::Failure | Subject::Terminal | Subject::Question => {
                self.values("SELECT id FROM tasks WHERE owner = ? AND state = 'doing'", [request.author.id])
            }
            Subject::Emergency
            | Subject::Lead(_)
            | Subject::Conversation(_)
            | Subject::Handoff(_)
            | Subject::Proposal(_)
            | Subject::Decision(_)
            | Subject::Reflection(_)
            | Subject::Check
            | Subject::GitHub
            | Subject::Context => Ok(Vec::new()),
        }
    }

    /// The tasks that only `owner` can move on.
    fn tasks_awaiting(&self, owner: MemberId) -> Result<Vec<TaskId>> {
        self.values("SELECT id FROM tasks WHERE owner = ? AND state IN ('ready', 'doing') ORDER BY position", [owner])
    }

    /// The owners that the person is to be asked about: once each time that one goes, or gets more work while gone.
    pub(in crate::mailbox) fn absent_owners(&self, roster: &[Member]) -> Result<Vec<Member>> {
        let mut absent = Vec::new();
        let owners: Vec<(MemberId, Time)> = self.rows(
            "SELECT owner, max(since) FROM tasks WHERE owner IS NOT NULL AND state IN ('ready', 'doing') GROUP BY owner",
            (),
            |row| Ok((row.get(0)?, row.get(1)?)),
        )?;
        for (owner, newest_task) in owners {
            let owner = self.member_in(roster, owner)?;
            let Some(since) = self.absent_since(&owner)? else { continue };
            let asked: bool = self.value(
                "SELECT EXISTS (SELECT 1 FROM requests WHERE kind = 'absent_owner' AND subject = ?
                                AND (state = 'open' OR asked_at >= ?))",
                (owner.id, since.max(newest_task)),
            )?;
            if !asked {
                absent.push(owner);
            }
        }
        Ok(absent)
    }

    /// A member that was told to stop is not missing, nor is one that autopilot brings back.
    fn absent_since(&self, owner: &Member) -> Result<Option<Time>> {
        let is_gone = owner.left || owner.presence.offline_for(OWNER_GRACE, self.now());
        Ok(if is_gone && !owner.is_restricted() && !self.is_parked(owner.id)? {
            owner.presence.offline_since
        } else {
            None
        })
    }

    /// Whether the person still has to say who goes on with the tasks of `owner`.
    pub(in crate::mailbox) fn needs_new_owner(&self, owner: MemberId) -> Result<bool> {
        Ok(!self.tasks_awaiting(owner)?.is_empty() && self.absent_since(&self.member(owner)?)?.is_some())
    }

    pub(in crate::mailbox) fn has_dependants(&self, task: TaskId) -> Result<bool> {
        Ok(!self.dependants(task)?.is_empty())
    }

    fn task_lines(&self, tasks: &[TaskId]) -> Result<String> {
        let mut lines = Vec::new();
        for id in tasks.iter().take(NAMED_TASKS) {
            lines.push(self.task(*id)?.label());
        }
        if tasks.len() > NAMED_TASKS {
            lines.push(format!("and {} more", tasks.len() - NAMED_TASKS));
        }
        Ok(fenced("", &lines.join("\n")))
    }
}

impl Tx<'_> {
    pub fn ask_about_owner(&self, owner: &Member) -> Result<()> {
        let tasks = self.tasks_awaiting(owner.id)?;
        let how = if owner.left { "has left" } else { "is offline" };
        let title = format!("{} {how}, and has {}", owner.name, listed(&tasks));
        let text = format!("{}\nWho goes on with this work? Reject to wait for its owner.", self.task_lines(&tasks)?);
        let mut choices = vec![Choice::new(ChoiceKey::Requeue, "Put it back in the queue")];
        for member in self.roster()? {
            if member.presence.offline_since.is_none() && !member.is_restricted() {
                choices.push(Choice::new(ChoiceKey::GiveTo(member.id), format!("Give it to {}", member.name)));
            }
        }
        choices.push(Choice::new(ChoiceKey::DropTasks, "Drop it"));
        self.ask_about_tasks(Subject::AbsentOwner(owner.id), &title, &text, &choices)
    }

    pub(super) fn ask_about_dependants(&self, dropped: &Task) -> Result<()> {
        let waiting = self.all_dependants(&[dropped.id])?;
        if waiting.is_empty() {
            return Ok(());
        }
        let title = format!("{} is dropped, and holds {}", dropped.id, counted(waiting.len(), "task"));
        let text = format!(
            "Dropped:\n{}\nWaiting for it:\n{}\nReject to leave them blocked.",
            self.task_lines(&[dropped.id])?,
            self.task_lines(&waiting)?
        );
        let choices = [
            Choice::new(ChoiceKey::Requeue, "Let them go on without it"),
            Choice::new(ChoiceKey::DropTasks, "Drop them too"),
        ];
        self.ask_about_tasks(Subject::DroppedTask(dropped.id), &title, &text, &choices)
    }

    fn ask_about_tasks(&self, subject: Subject, title: &str, text: &str, choices: &[Choice]) -> Result<()> {
        self.ask_with_notice(&NewRequest {
            choices,
            ..NewRequest::for_person(subject, MemberId::TELEPATHY, title, text)
        })
    }

    pub fn apply_absent_owner_answer(&self, owner: MemberId, request: &Request, answer: &Answer) -> Result<()> {
        let Some(choice) = task_choice(answer, self.needs_new_owner(owner)?)? else { return Ok(()) };
        for id in self.tasks_awaiting(owner)? {
            let task = self.task(id)?;
            match choice {
                // The person was not shown a task given after the request, so it gets a request of its own.
                _ if task.since > request.asked_at => {}
                ChoiceKey::DropTasks => self.drop_task(MemberId::PERSON, &task)?,
                ChoiceKey::GiveTo(successor) => {
                    self.assign_task(MemberId::PERSON, &task, Some(self.member(successor)?.id))?
                }
                _ => self.assign_task(MemberId::PERSON, &task, None)?,
            }
        }
        match (choice, &answer.note) {
            (ChoiceKey::GiveTo(successor), Some(note)) => {
                self.post(Post::direct(Kind::Answer, MemberId::PERSON, successor, note)).map(drop)
            }
            _ => Ok(()),
        }
    }

    pub fn apply_dropped_task_answer(&self, dropped: TaskId, answer: &Answer) -> Result<()> {
        match task_choice(answer, self.has_dependants(dropped)?)? {
            None => return Ok(()),
            Some(ChoiceKey::DropTasks) => {
                for id in self.all_dependants(&[dropped])? {
                    self.drop_without_asking(MemberId::PERSON, &self.task(id)?)?;
                }
            }
            Some(_) => {
                for id in self.dependants(dropped)? {
                    self.run("DELETE FROM task_links WHERE task = ? AND after = ?", (id, dropped))?;
                    self.requeue(id)?;
                }
            }
        }
        self.run_due_timers()
    }
}

/// The choice to carry out. `None` leaves things as they are.
fn task_choice(answer: &Answer, is_still_needed: bool) -> Result<Option<ChoiceKey>> {
    if answer.verdict == Verdict::Rejected {
        return Ok(None);
    }
    if !is_still_needed {
        return Err(Code::WrongState.error("that no longer needs an answer", "Nothing changed."));
    }
    answer.key().map(Some).ok_or_else(choice_needed)
}
