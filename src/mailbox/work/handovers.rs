//! Handing a member's work to another. The person's word stops the former owner, and a job then moves the work.

use std::collections::HashMap;

use super::attempts::UNFINISHED;
use crate::mailbox::mail::post::Post;
use crate::mailbox::{Mailbox, Person, System, Tx};
use crate::team::error::{Code, Result};
use crate::team::id::{AttemptId, HandoverId, MemberId, TaskId};
use crate::team::job::Job;
use crate::team::mail::message::Kind;
use crate::team::members::launch::NewLaunch;
use crate::team::members::member::{Member, Who};
use crate::team::next_step::NextStep;
use crate::team::requests::plan::{Plan, PlanState};
use crate::team::work::attempt::Attempt;
use crate::team::work::checkout::Checkout;
use crate::team::work::handover::{Brief, Handover, Successor, Workload};
use crate::team::work::review::ReviewFile;
use crate::team::work::task::{TaskState, listed};

/// The files that each attempt has changed, where git could say.
pub type ChangedFiles = HashMap<AttemptId, Vec<ReviewFile>>;

impl Mailbox {
    pub fn handover(&self, id: HandoverId) -> Result<Handover> {
        let query = "SELECT h.*, name FROM handovers h JOIN members m ON m.id = h.former WHERE h.id = ?";
        let found = self.row(query, [id], |row| {
            Ok(Handover {
                id,
                former: Who { id: row.get("former")?, name: row.get("name")? },
                host: row.get("host")?,
                successor: row.get("heir")?,
                task: row.get("task")?,
                note: row.get("note")?,
                is_done: row.get("is_done")?,
            })
        })?;
        found.ok_or_else(|| Code::NoSuchItem.error("there is no record of that handover", "Ask for it again."))
    }

    /// What would change hands: all of the work of `owner`, or `only` one task. Fails if there is none.
    pub fn workload(&self, owner: &Who, only: Option<TaskId>) -> Result<Workload> {
        let all = self.tasks_of(owner.id, u32::MAX as usize)?;
        let (tasks, kept): (Vec<_>, Vec<_>) = all.into_iter().partition(|task| only.is_none_or(|id| id == task.id));
        let is_all = kept.iter().all(|task| task.state != TaskState::Doing);
        let mut plans = Vec::new();
        for plan in self.live_plans(owner.id)? {
            if self.task_of_plan(plan.id)?.map_or(is_all, |id| tasks.iter().any(|task| task.id == id)) {
                plans.push(plan);
            }
        }
        let mut attempts =
            self.attempts_where(&format!("{UNFINISHED} AND stage != 'released' AND owner = ?"), [owner.id])?;
        attempts.retain(|attempt| match attempt.task {
            Some(id) => tasks.iter().any(|task| task.id == id && !task.state.is_unstarted()),
            None if attempt.review.is_some() => only.is_none(),
            None => plans.iter().any(|plan| attempt.plan == Some(plan.id)),
        });
        if tasks.is_empty() && (only.is_some() || (plans.is_empty() && attempts.is_empty())) {
            return Err(Code::WrongState.error(format!("{owner} has no work to hand over"), "Nothing changed."));
        }
        Ok(Workload { tasks, attempts, plans, is_all })
    }

    fn check_successor(&self, successor: MemberId, former: &Who, work: &Workload) -> Result<()> {
        let member = self.member(successor)?;
        let name = &member.name;
        let brings_a_plan = work.plans.iter().any(|plan| plan.state == PlanState::Approved);
        let cause = match self.plan_in_force(successor)? {
            _ if successor == former.id => format!("{name} has this work already"),
            _ if member.left => format!("{name} has left"),
            _ if member.is_restricted() => format!("{name} is stopped"),
            Some(plan) if brings_a_plan => {
                format!("{name} is carrying out {plan}, and can have only one plan in force")
            }
            _ => return Ok(()),
        };
        Err(Code::WrongState.error(cause, "Nothing changed. Name another member, or a host."))
    }

    /// The members that are there, and could take all of a member's work.
    pub(in crate::mailbox) fn possible_successors(&self, former: &Who, work: &Workload) -> Result<Vec<Who>> {
        let mut members = self.roster()?;
        members.retain(|member| {
            member.presence.online
                && member.presence.failure.is_none()
                && self.check_successor(member.id, former, work).is_ok()
        });
        Ok(members.iter().map(Member::who).collect())
    }
}

impl Person<'_> {
    /// With no task, all of the member's work goes.
    pub fn ask_for_handover(&self, former: MemberId, successor: Successor, task: Option<TaskId>) -> Result<()> {
        self.write(|tx| tx.ask_for_handover(former, successor, task, None))
    }
}

impl System<'_> {
    /// Moves the work and briefs its new owner. `launch` is that of a new one.
    pub fn complete_handover(
        &self,
        handover: &Handover,
        launch: Option<&(NewLaunch, Checkout)>,
        changed: &ChangedFiles,
    ) -> Result<()> {
        self.write(|tx| {
            let former = &handover.former;
            let work = tx.workload(former, handover.task)?;
            let successor = match (launch, handover.successor) {
                (Some((launch, checkout)), _) => {
                    let successor = tx.record_launch(launch, checkout)?.id;
                    tx.continue_run(former.id, successor, launch.host, work.tasks.first().map(|task| task.id))?;
                    successor
                }
                (None, Some(successor)) => successor,
                (None, None) => return Err(Code::BadInput.error("nobody is named to take over", "Ask for it again.")),
            };
            tx.check_successor(successor, former, &work)?;
            tx.run("UPDATE handovers SET heir = ?, is_done = 1 WHERE id = ?", (successor, handover.id))?;
            tx.move_work(former.id, successor, &work)?;
            tx.announce_handover(handover, successor, &work, changed)?;
            tx.end_failure(former.id)?;
            tx.run_due_timers()
        })
    }
}

impl Tx<'_> {
    pub(in crate::mailbox) fn ask_for_handover(
        &self,
        former: MemberId,
        successor: Successor,
        task: Option<TaskId>,
        note: Option<&str>,
    ) -> Result<()> {
        self.check_no_emergency()?;
        let former = self.who(former)?;
        let work = self.workload(&former, task)?;
        let (host, member, name) = match successor {
            Successor::Host(host) => (Some(host), None, host.to_string()),
            Successor::Member(member) => {
                self.check_successor(member, &former, &work)?;
                (None, Some(member), self.who(member)?.name)
            }
        };
        self.suspend(former.id, Some(&format!("handed over to {name}")))?;
        let insert = "INSERT INTO handovers (former, host, heir, task, note) VALUES (?, ?, ?, ?, ?)";
        let id = self.insert(insert, (former.id, host, member, task, note))?;
        self.queue_job(&Job::HandOver(HandoverId(id), former.name))
    }

    /// A review keeps its request, and with that its rounds, comments and viewed files.
    fn move_work(&self, former: MemberId, successor: MemberId, work: &Workload) -> Result<()> {
        for attempt in &work.attempts {
            let update = "UPDATE attempts SET former_owners = json_insert(former_owners, '$[#]', owner), owner = ?,
                              is_handed_over = 1 WHERE id = ?";
            self.run(update, (successor, attempt.id))?;
            let review = attempt.review.map(|review| self.review(review)).transpose()?;
            if let Some(review) = &review {
                self.mark_answers_read(former, review.request)?;
                self.run("UPDATE requests SET author = ? WHERE id = ?", (successor, review.request))?;
                // A later plan of the former owner's is nothing to restore for the new one.
                self.run("UPDATE reviews SET displaced_plan = NULL WHERE id = ?", [review.id])?;
            }
            // A plan that ended with the hand-in moves too, since it is in force again if the work is sent back.
            if let Some(plan) = attempt.plan.or(review.and_then(|review| review.plan)) {
                let plan = self.plan(plan)?;
                if plan.state == PlanState::Done {
                    self.move_plan(&plan, successor)?;
                }
            }
        }
        work.plans.iter().try_for_each(|plan| self.move_plan(plan, successor))?;
        if work.is_all {
            for table in ["claims", "expired_claims"] {
                self.run(&format!("UPDATE OR REPLACE {table} SET member = ? WHERE member = ?"), (successor, former))?;
            }
        }
        work.tasks.iter().try_for_each(|task| self.pass_task_on(task, successor))
    }

    fn move_plan(&self, plan: &Plan, successor: MemberId) -> Result<()> {
        self.mark_answers_read(plan.author.id, plan.request)?;
        self.run("UPDATE plans SET author = ? WHERE id = ?", (successor, plan.id))?;
        self.run("UPDATE requests SET author = ? WHERE id = ?", (successor, plan.request))?;
        for table in ["claims", "expired_claims"] {
            self.run(&format!("UPDATE OR REPLACE {table} SET member = ? WHERE plan = ?"), (successor, plan.id))?;
        }
        Ok(())
    }

    /// A brief quotes an agent, so it comes from telepathy and never as the person's words.
    fn announce_handover(
        &self,
        Handover { former, note, .. }: &Handover,
        successor: MemberId,
        work: &Workload,
        changed: &ChangedFiles,
    ) -> Result<()> {
        let what = match &work.tasks[..] {
            [] => work.plans.first().map_or_else(|| "the work".to_owned(), |plan| plan.id.to_string()),
            [task] => task.label(),
            tasks => listed(&Vec::from_iter(tasks.iter().map(|task| task.id))),
        };
        let successor = self.who(successor)?;
        let text =
            format!("Take over from {former}, with its plan and claims: {what}\n{}", note.as_deref().unwrap_or(""));
        let next = work.tasks.first().and_then(|task| match task.state {
            TaskState::Doing => Some(NextStep::FinishTask(task.id)),
            TaskState::Ready => Some(NextStep::TakeTask(task.id)),
            _ => None,
        });
        self.post(
            Post::direct(Kind::Notice, MemberId::PERSON, successor.id, text.trim_end())
                .then(next)
                .done_as(format!("handed {what} from {former} to {successor}"), note.as_deref()),
        )?;
        for attempt in &work.attempts {
            let brief = self.brief(former, attempt, work, changed)?.text();
            let did = format!("briefed {successor} on {}", self.title_of(attempt)?);
            let briefing = Post::direct(Kind::Notice, MemberId::TELEPATHY, successor.id, &brief).done_as(did, None);
            self.mark_seen(self.post(briefing.step_of(attempt.task))?)?;
        }
        let text = format!("{successor} has taken over from you, so leave this alone from now on: {what}");
        let farewell = Post::direct(Kind::Notice, MemberId::PERSON, former.id, &text);
        let farewell = farewell.step_of(work.tasks.first().map(|task| task.id));
        self.post(Post { quiet: true, echo: true, ..farewell }).map(drop)
    }

    fn brief<'a>(
        &self,
        former: &'a Who,
        attempt: &'a Attempt,
        work: &'a Workload,
        changed: &'a ChangedFiles,
    ) -> Result<Brief<'a>> {
        let last_words = self.last_words_of(former.id)?.filter(|(at, _)| *at >= attempt.began_at);
        Ok(Brief {
            former,
            title: self.title_of(attempt)?,
            attempt,
            task: work.tasks.iter().find(|task| attempt.task == Some(task.id)),
            plan: work.plans.iter().find(|plan| attempt.plan == Some(plan.id)),
            review: attempt.review.map(|review| self.review(review)).transpose()?,
            files: changed.get(&attempt.id).map(Vec::as_slice),
            last_words: last_words.map(|(_, words)| words),
        })
    }
}
