//! One member of the demo: it answers the person's mail, and takes its task from ready to handed in.

use std::time::{Duration, Instant};

use super::script::{Part, part_for};
use super::shop::{CHECK, Shop};
use crate::mailbox::{Agent, Mailbox, PresenceGuard, PresenceKind};
use crate::services::{checkout, work};
use crate::team::error::Result;
use crate::team::id::MemberId;
use crate::team::mail::message::{Budget, Draft, Kind, Message};
use crate::team::members::session::{Activity, HostName, SessionState, Subagents, WakeMethod};
use crate::team::members::shutdown::TeamState;
use crate::team::members::tool_call::ToolCall;
use crate::team::memory::condition::Condition;
use crate::team::memory::item::{Change, Content, ItemKind};
use crate::team::requests::plan::{NewPlan, PlanState};
use crate::team::requests::{Request, Subject, Verdict};
use crate::team::work::attempt::Work;
use crate::team::work::autopilot::Run;
use crate::team::work::checkout::Checkout;
use crate::team::work::scope::Scope;
use crate::team::work::task::{Task, TaskState};
use crate::text::{mask_secrets, one_line};

/// Long enough to watch the ticks and the roll call change.
const READING_TIME: Duration = Duration::from_millis(450);
const CALL_TIME: Duration = Duration::from_millis(1200);

pub struct Actor<'a> {
    pub agent: Agent<'a>,
    host: HostName,
    branch: String,
    part: Option<&'static Part>,
    started: Instant,
    scenes_played: usize,
    _presence: [PresenceGuard; 2],
    shop: &'a Shop,
    /// How many tool calls it has made on the task in hand, and when it made the last.
    calls: Option<(usize, Instant)>,
}

impl<'a> Actor<'a> {
    /// `None` if the run has no member yet.
    pub fn of(mailbox: &'a Mailbox, run: &Run, shop: &'a Shop) -> Result<Option<Self>> {
        let Some(member) = run.member else { return Ok(None) };
        let agent = mailbox.agent(member)?;
        Ok(Some(Self {
            agent,
            host: run.host,
            branch: agent.me()?.checkout.branch.unwrap_or_default(),
            part: part_for(run.task),
            started: Instant::now(),
            scenes_played: 0,
            _presence: [agent.lock_presence(PresenceKind::Attending)?, agent.lock_presence(PresenceKind::Waking)?],
            shop,
            calls: None,
        }))
    }

    pub fn play_scenes(&mut self) -> Result<()> {
        while let Some((second, scene)) = self.part.and_then(|part| part.scenes.get(self.scenes_played))
            && self.started.elapsed().as_secs() >= *second
            && self.may_act()
        {
            self.scenes_played += 1;
            scene(self)?;
        }
        Ok(())
    }

    fn may_act(&self) -> bool {
        self.agent.me().is_ok() && self.agent.restriction(self.agent.id()).is_ok_and(|order| order.is_none())
    }

    pub fn say(&self, to: &[&str], text: &str) -> Result<()> {
        let to = to.iter().map(|name| (*name).to_owned()).collect();
        self.agent.send(&Draft { to, text: text.to_owned(), ..Draft::default() }).map(drop)
    }

    pub fn remember(&self, kind: ItemKind, text: &str, close_when: Option<Condition>) -> Result<()> {
        self.agent.change_memory(&self.checkout()?, &Change::add(kind, Content::saying(text, close_when))).map(drop)
    }

    pub fn read_mail(&self) -> Result<()> {
        let agent = self.agent;
        let batch = agent.collect(Budget::CALL)?;
        let messages = batch.messages.clone();
        agent.mark_read(batch)?;
        for message in messages.iter().filter(|message| message.from.id == MemberId::PERSON) {
            std::thread::sleep(READING_TIME);
            match (message.kind, message.request) {
                (Kind::Answer, Some(request)) => self.hear_answer(&agent.request(request)?)?,
                (Kind::Shutdown, _) if agent.shutdown(Some(agent.id()))?.state != TeamState::Running => {
                    agent.confirm_shutdown()?
                }
                (Kind::Notice, _) => self.hand_off()?,
                (Kind::Chat, _) if !message.to.is_empty() => self.acknowledge(message)?,
                _ => {}
            }
        }
        Ok(())
    }

    /// Takes the next small step on its task, if it has one that may go on.
    pub fn work(&mut self) -> Result<()> {
        let task = if self.may_act() { self.task_in_hand()? } else { None };
        let Some(task) = task else {
            self.calls = None;
            self.show(SessionState::Idle, None);
            return Ok(());
        };
        if self.calls.is_some_and(|(_, at)| at.elapsed() < CALL_TIME) {
            return Ok(());
        }
        let files = self.files_for(&task)?;
        let mut calls: Vec<(&str, &str)> = vec![("Grep", "refresh_token")];
        calls.extend(files.iter().map(|(path, _)| ("Edit", path.as_str())));
        calls.extend(runs_check(&task).then_some(("Bash", CHECK)));
        let made = self.calls.map_or(0, |(made, _)| made);
        self.calls = Some((made + 1, Instant::now()));
        match calls.get(made) {
            Some((tool, subject)) => {
                self.agent.record_tool_call(&ToolCall::new(self.agent.now(), tool, subject));
                self.show(SessionState::Working, Some(tool));
                Ok(())
            }
            None => self.hand_in(&task, &files),
        }
    }

    /// Its task, once it is taken and any plan for it is approved.
    fn task_in_hand(&self) -> Result<Option<Task>> {
        let agent = self.agent;
        let own = agent.tasks_of(agent.id(), 1)?.pop();
        let task = match own {
            Some(task) if task.state == TaskState::Doing => task,
            Some(task) if task.state == TaskState::Ready => {
                let Some(task) = agent.take_next_task(&self.checkout()?)? else { return Ok(None) };
                work::record_starts(&agent)?;
                task
            }
            _ => return Ok(None),
        };
        match (task.plan, self.part.and_then(|part| part.plan)) {
            (Some(plan), _) => Ok((agent.plan(plan)?.state == PlanState::Approved).then_some(task)),
            (None, Some((text, paths))) => {
                let scope = Some(Scope {
                    paths: paths.iter().map(|path| (*path).to_owned()).collect(),
                    checkout: self.checkout()?,
                    ..Scope::default()
                });
                agent.submit_plan(&NewPlan {
                    text: text.to_owned(),
                    scope,
                    task: Some(task.id),
                    ..NewPlan::default()
                })?;
                Ok(None)
            }
            (None, None) => Ok(Some(task)),
        }
    }

    /// What it writes: its part's files or their repair, a note for a task that the person made up, or a remark after a
    /// send-back.
    fn files_for(&self, task: &Task) -> Result<Vec<(String, String)>> {
        let owned = |files: &[(&str, &str)]| {
            Vec::from_iter(files.iter().map(|(path, content)| ((*path).to_owned(), (*content).to_owned())))
        };
        if let Some(repair) = self.repair_for(task)? {
            return Ok(owned(repair));
        }
        let mut files = match self.part {
            Some(part) => owned(part.files),
            None => vec![(format!("notes/{}.md", task.id), format!("# {}\n\n{}\n", task.title, task.details))],
        };
        if let Some(review) = task.review
            && let Some(feedback) = self.agent.review(review)?.feedback
        {
            files.truncate(1);
            for (path, content) in &mut files {
                let mark = if path.ends_with(".sql") { "--" } else { "//" };
                *content = format!(
                    "{}{mark} From your review: {}\n",
                    self.shop.read(&self.branch, path)?,
                    one_line(&feedback)
                );
            }
        }
        Ok(files)
    }

    /// If it was telepathy that sent the task back, and the script has a repair for it.
    fn repair_for(&self, task: &Task) -> Result<Option<&'static [(&'static str, &'static str)]>> {
        let Some(review) = task.review else { return Ok(None) };
        let has_defect = self.agent.review(review)?.defect.is_some();
        Ok(self.part.map(|part| part.repair).filter(|repair| has_defect && !repair.is_empty()))
    }

    fn hand_in(&mut self, task: &Task, files: &[(String, String)]) -> Result<()> {
        self.calls = None;
        let agent = self.agent;
        let files: Vec<(&str, &str)> = files.iter().map(|(path, content)| (path.as_str(), content.as_str())).collect();
        let message = match (task.review, self.repair_for(task)?) {
            (None, _) => &task.title,
            (Some(_), Some(_)) => "Add the rollback",
            (Some(_), None) => "Follow the review",
        };
        self.shop.commit(&self.branch, &files, message)?;
        let checkout = self.checkout()?;
        if runs_check(task) {
            let (check, _under_way) =
                agent.begin_verification(&mask_secrets(CHECK), work::tree_now(&agent, &checkout)?.as_ref())?;
            agent.end_verification(check, 0, &mask_secrets(""))?;
        }
        let summary = Some(self.part.map_or("Written up as a note.", |part| part.summary));
        work::submit(agent, Work::Task(task.id), &checkout, summary).map(drop)
    }

    fn hear_answer(&self, request: &Request) -> Result<()> {
        let note = request.answer.as_ref().and_then(|answer| answer.note.as_deref()).unwrap_or_default();
        match request.subject {
            Subject::Plan(plan) => match request.verdict() {
                Some(Verdict::Approved) => self.say(&[], &format!("{plan} is approved. Starting on `src/auth/`.")),
                Some(Verdict::Replied) => {
                    let text = format!("{}\n- [ ] From your feedback: {}\n", request.text.trim_end(), one_line(note));
                    self.agent.submit_plan(&NewPlan { text, revises: Some(plan), ..NewPlan::default() }).map(drop)
                }
                Some(Verdict::Rejected) | None => Ok(()),
            },
            Subject::Question => self.say(&["user"], "了解しました。"),
            // Work that is sent back is in hand again, and `work` goes on with it.
            _ => Ok(()),
        }
    }

    fn acknowledge(&self, message: &Message) -> Result<()> {
        let text = if message.text.is_ascii() {
            "Understood. I'll take that into account."
        } else {
            "了解しました。対応します。"
        };
        let reply =
            Draft { to: vec!["user".into()], text: text.into(), reply_to: Some(message.id), ..Draft::default() };
        self.agent.send(&reply).map(drop)
    }

    fn hand_off(&self) -> Result<()> {
        let agent = self.agent;
        for handoff in agent.live_handoffs()?.iter().filter(|handoff| handoff.member.id == agent.id()) {
            let status = agent.me()?.status;
            let work = status.assignment.or(status.current).unwrap_or("the next task".into());
            let next = Content::saying(format!("Go on with: {work}"), Some(Condition::Manual));
            agent.propose(handoff.id, &self.checkout()?, &Change::add(ItemKind::Next, next))?;
            agent.finish_handoff(handoff.id, &self.checkout()?)?;
        }
        Ok(())
    }

    /// Reports its state as a host's hooks would.
    fn show(&self, state: SessionState, tool: Option<&str>) {
        let earlier = self.agent.activity().filter(|activity| activity.state == state);
        self.agent.show_activity(&Activity {
            command: None,
            host: self.host,
            wake: WakeMethod::Waker,
            state,
            since: earlier.map_or(Some(self.agent.now()), |activity| activity.since),
            tool: tool.map(str::to_owned),
            process: None,
            daemon: None,
            failure: None,
            subagents: Subagents::default(),
        });
    }

    fn checkout(&self) -> Result<Checkout> {
        Ok(checkout::discover(&self.shop.work_tree(&self.branch)?))
    }
}

/// The one whose work fails has not run the check itself.
fn runs_check(task: &Task) -> bool {
    task.review.is_some() || part_for(task.id).is_none_or(|part| part.repair.is_empty())
}
