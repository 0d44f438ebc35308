//! Records autopilot's decisions, and how each run goes on.
//!
//! A decision is made in the transaction that records it, so two consoles never start one task twice.

use super::STATUS;
use crate::mailbox::mail::post::Post;
use crate::mailbox::requests::queue::{NewRequest, choice_needed};
use crate::mailbox::{Mailbox, System, Tx};
use crate::team::error::{Code, Result};
use crate::team::id::{MemberId, RunId, TaskId};
use crate::team::job::Job;
use crate::team::members::launch::NewLaunch;
use crate::team::members::session::HostName;
use crate::team::requests::{Answer, Choice, ChoiceKey, Subject, Verdict};
use crate::team::work::autopilot::{AutopilotStatus, Decision, EndReason, MOST_FAILED_STARTS, Run, RunState, decide};
use crate::team::work::checkout::Checkout;
use crate::text::{fenced, headline, mask_secrets};

impl Mailbox {
    /// With the status to show if the decision is to wait. `None` if autopilot was never turned on.
    fn autopilot_decision(&self) -> Result<Option<(Decision, Option<AutopilotStatus>)>> {
        let Some(autopilot) = self.autopilot()? else { return Ok(None) };
        let facts = self.autopilot_facts(&autopilot)?;
        let decision = decide(&autopilot.options, &facts);
        let status = match decision {
            Decision::Wait(reason) => autopilot.console.map(|_| AutopilotStatus { working: facts.working(), reason }),
            Decision::Start(..) | Decision::End(..) | Decision::Park(_) | Decision::Relaunch(_) => None,
        };
        Ok(Some((decision, status)))
    }

    /// Whether a run that is being prepared should still be launched.
    pub fn is_run_wanted(&self, run: &Run) -> Result<bool> {
        let Some(autopilot) = self.autopilot()? else { return Ok(false) };
        Ok(self.autopilot_pause(&autopilot)?.is_none() && self.is_in_the_queue(run.task)?)
    }

    /// Such as `codex-t9`. No member has had it, so the history tells the agents of one task apart.
    pub fn name_for(&self, host: HostName, task: Option<TaskId>) -> Result<String> {
        let usual = task.map_or_else(|| format!("{host}-plan"), |task| format!("{host}-t{}", task.0));
        let mut name = usual.clone();
        for number in 2.. {
            if !self.value("SELECT EXISTS (SELECT 1 FROM members WHERE name = ?1 OR folded = ?1)", [&name])? {
                break;
            }
            name = format!("{usual}-{number}");
        }
        Ok(name)
    }
}

impl System<'_> {
    /// Writes nothing, and takes no lock, while it goes on waiting for the same thing.
    pub fn steer_autopilot(&self) -> Result<()> {
        match self.read_transaction(|| self.autopilot_decision())? {
            None => Ok(()),
            Some((Decision::Wait(_), status)) if status == self.autopilot_status()? => Ok(()),
            Some(_) => self.write(|tx| tx.steer_autopilot()),
        }
    }

    /// Gives the run its member and its task. `None` if it is no longer wanted.
    pub fn record_run_launch(&self, run: &Run, launch: &NewLaunch, checkout: &Checkout) -> Result<Option<MemberId>> {
        self.write(|tx| {
            if !tx.is_run_wanted(run)? {
                return Ok(None);
            }
            let member = tx.record_launch(launch, checkout)?.id;
            tx.run("UPDATE runs SET member = ? WHERE id = ?", (member, run.id))?;
            Ok(Some(member))
        })
    }

    /// `outcome` is whether it was launched, or why that failed.
    pub fn finish_start(&self, run: RunId, outcome: Result<bool, &str>) -> Result<()> {
        self.write(|tx| match (tx.autopilot_run(run)?.state, outcome) {
            (RunState::Starting, Ok(true)) => tx.set_run_state(run, RunState::Launched),
            // If it has not come back, it is an absent owner like any other, and the person is asked.
            (RunState::Returning, _) => tx.set_run_state(run, RunState::Launched),
            (RunState::Starting, _) => tx.begin_ending(run, outcome.err()),
            _ => Ok(()),
        })
    }

    /// Takes the run's member off the roster, once its host has been ended. `screen` is what its pane last showed.
    pub fn end_run(&self, id: RunId, screen: Option<&str>) -> Result<()> {
        let removed = self.write(|tx| {
            let run = tx.autopilot_run(id)?;
            if run.state == RunState::Ended {
                return Ok(None);
            }
            tx.set_run_state(id, RunState::Ended)?;
            let member = run.member.filter(|member| tx.agent(*member).is_ok());
            if let Some(member) = member {
                // Its window may have opened late.
                if tx.launch_of(member)?.is_some_and(|launch| launch.process.is_some() && tx.is_host_running(&launch)) {
                    let message = format!("{} is still running", tx.who(member)?);
                    return Err(Code::WrongState.error(message, "`:auto on` tries again to end it."));
                }
                tx.remove_member(MemberId::TELEPATHY, member)?;
            }
            let shown = screen.map(|screen| format!("\n{}", mask_secrets(screen))).unwrap_or_default();
            tx.run("UPDATE runs SET failure = failure || ? WHERE id = ?", (shown, id))?;
            tx.ask_about_failed_starts(run.task)?;
            Ok(member)
        })?;
        removed.into_iter().for_each(|member| self.delete_files_of(member));
        Ok(())
    }

    /// Adds a line of telepathy's to the timeline.
    pub fn post_note(&self, text: &str) -> Result<()> {
        self.write(|tx| tx.post(Post::status(MemberId::TELEPATHY, text)).map(drop))
    }
}

impl Tx<'_> {
    pub(super) fn steer_autopilot(&self) -> Result<()> {
        // A member that is idle already comes first.
        self.offer_tasks()?;
        while let Some((decision, status)) = self.autopilot_decision()? {
            match decision {
                Decision::Start(task, host) => self.add_run(task, host)?,
                Decision::End(run, EndReason::Finished) => self.begin_ending(run, None)?,
                Decision::End(run, EndReason::NeverJoined) => {
                    self.begin_ending(run, Some("Its host exited before it joined."))?;
                }
                Decision::Park(run) => {
                    self.set_run_state(run, RunState::Parked)?;
                    self.queue_job(&Job::ParkAgent(run))?;
                }
                Decision::Relaunch(run) => {
                    self.set_run_state(run, RunState::Returning)?;
                    self.queue_job(&Job::StartAgent(run))?;
                }
                Decision::Wait(_) => return self.set(STATUS, status),
            }
        }
        Ok(())
    }

    fn add_run(&self, task: TaskId, host: HostName) -> Result<()> {
        let run = self.insert("INSERT INTO runs (task, host, state) VALUES (?, ?, 'starting')", (task, host))?;
        self.queue_job(&Job::StartAgent(RunId(run)))
    }

    /// An agent that is launched to take over from one of autopilot's is autopilot's too, and so is ended in its turn.
    pub(in crate::mailbox) fn continue_run(
        &self,
        former: MemberId,
        successor: MemberId,
        host: HostName,
        task: Option<TaskId>,
    ) -> Result<()> {
        let (Some(_), Some(task)) = (self.run_of(former)?, task) else { return Ok(()) };
        self.run("INSERT INTO runs (task, host, state, member) VALUES (?, ?, 'launched', ?)", (task, host, successor))
            .map(drop)
    }

    /// It counts as a failure, or else a task that no agent can do would get one after another for ever.
    pub(in crate::mailbox) fn record_task_given_back(&self, task: TaskId, owner: MemberId, by: MemberId) -> Result<()> {
        let failure = format!(": {} put it back in the queue.", self.who(by)?);
        self.run("UPDATE runs SET failure = host || ? WHERE member = ? AND task = ?", (failure, owner, task)).map(drop)
    }

    fn begin_ending(&self, id: RunId, failure: Option<&str>) -> Result<()> {
        let Run { task, host, .. } = self.autopilot_run(id)?;
        let failure = failure.map(|failure| format!("{host}: {}", mask_secrets(failure)));
        self.run("UPDATE runs SET state = 'ending', failure = coalesce(?, failure) WHERE id = ?", (&failure, id))?;
        if let Some(failure) = failure {
            self.post(Post::status(MemberId::TELEPATHY, &format!("could not start {task} in {}", headline(&failure))))?;
        }
        self.queue_job(&Job::EndAgent(id))
    }

    fn set_run_state(&self, run: RunId, state: RunState) -> Result<()> {
        self.run("UPDATE runs SET state = ? WHERE id = ?", (state, run)).map(drop)
    }

    fn ask_about_failed_starts(&self, task: TaskId) -> Result<()> {
        let failures: Vec<String> =
            self.values("SELECT failure FROM runs WHERE task = ? AND failure NOT NULL ORDER BY id", [task])?;
        if failures.len() < MOST_FAILED_STARTS || !self.is_in_the_queue(task)? {
            return Ok(());
        }
        let title = format!("{} failed {MOST_FAILED_STARTS} times in autopilot", self.task(task)?.label());
        let causes: String = failures.iter().rev().map(|failure| fenced("", failure)).collect();
        let text = format!("Reject to have autopilot leave it in the queue. The last start comes first.\n\n{causes}");
        let choices = &[Choice::new(ChoiceKey::Requeue, "Try again"), Choice::new(ChoiceKey::DropTasks, "Drop it")];
        let request = NewRequest::for_person(Subject::FailedStarts(task), MemberId::TELEPATHY, &title, &text);
        self.ask(&NewRequest { choices, ..request }).map(drop)
    }

    pub fn apply_failed_starts_answer(&self, task: TaskId, answer: &Answer) -> Result<()> {
        match answer.key() {
            _ if answer.verdict == Verdict::Rejected => Ok(()),
            Some(ChoiceKey::DropTasks) => self.drop_task(MemberId::PERSON, &self.task(task)?),
            Some(_) => self.run("UPDATE runs SET failure = NULL WHERE task = ? AND failure NOT NULL", [task]).map(drop),
            None => Err(choice_needed()),
        }
    }
}
