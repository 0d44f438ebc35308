//! Autopilot's setting, and the facts that it decides by. `runs` records what is decided.

mod runs;

use rusqlite::Params;

use crate::mailbox::mail::post::Post;
use crate::mailbox::work::attempts::UNFINISHED;
use crate::mailbox::{Mailbox, Person};
use crate::system::process;
use crate::team::error::{Code, Result};
use crate::team::id::{MemberId, RunId, TaskId};
use crate::team::job::Job;
use crate::team::members::member::LEAD_ROLE;
use crate::team::members::presence::PresenceState;
use crate::team::members::shutdown::TeamState;
use crate::team::requests::plan::PlanState;
use crate::team::requests::{RequestKind, RequestState};
use crate::team::work::autopilot::{
    Autopilot, AutopilotStatus, Facts, LONGEST_IDLE, MOST_FAILED_STARTS, NextTask, Pause, Run, RunState, RunStatus,
};
use crate::team::work::lifecycle::Stage;
use crate::team::work::task::OFFER_GRACE;

const SETTING: &str = "autopilot";
const STATUS: &str = "autopilot_status";

impl Mailbox {
    /// As it was last turned on, even if it is off.
    pub fn autopilot(&self) -> Result<Option<Autopilot>> {
        self.setting(SETTING)
    }

    /// What it last decided to wait for. `None` while it is off.
    pub fn autopilot_status(&self) -> Result<Option<AutopilotStatus>> {
        self.setting(STATUS)
    }

    pub fn autopilot_run(&self, id: RunId) -> Result<Run> {
        let missing = || Code::NoSuchItem.error("autopilot has no record of that agent", "Nothing changed.");
        self.runs_where("id = ?", [id])?.pop().ok_or_else(missing)
    }

    /// `None` unless autopilot started the member, and has yet to end it.
    pub fn run_of(&self, member: MemberId) -> Result<Option<Run>> {
        Ok(self.runs_where("member = ? AND +state != 'ended'", [member])?.pop())
    }

    /// The task that autopilot started it for, also once that run has ended.
    pub(in crate::mailbox) fn started_for(&self, member: MemberId) -> Result<Option<TaskId>> {
        Ok(self.runs_where("member = ?", [member])?.pop().map(|run| run.task))
    }

    /// Whether it is offline only until autopilot needs it again.
    pub(in crate::mailbox) fn is_parked(&self, member: MemberId) -> Result<bool> {
        Ok(self.run_of(member)?.is_some_and(|run| matches!(run.state, RunState::Parked | RunState::Returning)))
    }

    pub fn live_runs(&self) -> Result<Vec<Run>> {
        self.runs_where("state != 'ended'", ())
    }

    fn runs_where(&self, condition: &str, params: impl Params) -> Result<Vec<Run>> {
        self.rows(&format!("SELECT * FROM runs WHERE {condition}"), params, |row| {
            Ok(Run {
                id: row.get("id")?,
                task: row.get("task")?,
                host: row.get("host")?,
                state: row.get("state")?,
                member: row.get("member")?,
            })
        })
    }

    pub fn autopilot_pause(&self, autopilot: &Autopilot) -> Result<Option<Pause>> {
        Ok(match (self.announced_state()?, autopilot.console) {
            (TeamState::Emergency, _) => Some(Pause::Emergency),
            (TeamState::FinalCheck | TeamState::ShutDown, _) => Some(Pause::Shutdown),
            (TeamState::Running, None) => Some(Pause::Off),
            (TeamState::Running, Some(console)) => {
                (process::is_running(console) == Some(false)).then_some(Pause::ConsoleClosed)
            }
        })
    }

    fn autopilot_facts(&self, autopilot: &Autopilot) -> Result<Facts> {
        let mut runs = Vec::new();
        for run in self.live_runs()? {
            runs.extend(self.run_status(&run)?.map(|run_status| (run.id, run_status)));
        }
        // A start that keeps failing counts, so that a broken host or command cannot go through the whole backlog.
        let query = format!(
            "SELECT count(*) FROM (
                 SELECT id FROM tasks WHERE state IN ('doing', 'in_review', 'accepted')
                 EXCEPT SELECT task FROM attempts WHERE {UNFINISHED} AND stage = 'pull_request'
                 UNION SELECT task FROM runs CROSS JOIN tasks t ON t.id = task
                       WHERE runs.state != 'ended' AND t.state = 'ready'
                 UNION SELECT subject FROM requests WHERE state = 'open' AND kind = ?
             )"
        );
        let open = self.value(&query, [RequestKind::FailedStarts])?;
        Ok(Facts {
            now: self.now(),
            pause: self.autopilot_pause(autopilot)?,
            runs,
            open,
            next_task: self.next_task()?,
            last_host: self.maybe("SELECT host FROM runs ORDER BY id DESC LIMIT 1", ())?,
            limited: self.limited_hosts()?,
        })
    }

    /// `None` for one that is being ended.
    fn run_status(&self, run: &Run) -> Result<Option<RunStatus>> {
        let member = match (run.state, run.member) {
            (RunState::Ending | RunState::Ended, _) => return Ok(None),
            (RunState::Starting | RunState::Returning, _) | (_, None) => return Ok(Some(RunStatus::AtWork)),
            (RunState::Launched | RunState::Parked, Some(member)) => member,
        };
        if self.tasks_of(member, 1)?.is_empty() {
            return Ok(Some(RunStatus::Finished));
        }
        let member = match self.member(member) {
            Err(error) if error.code == Code::NoSuchMember => return Ok(Some(RunStatus::Finished)),
            found => found?,
        };
        let stage =
            self.attempt_of_task(run.task)?.filter(|attempt| attempt.owner == member.id).map(|attempt| attempt.stage);
        match (run.state, stage) {
            (RunState::Parked, Some(Stage::SentBack)) => return Ok(Some(RunStatus::Needed)),
            (RunState::Parked, _) => return Ok(Some(RunStatus::Waiting)),
            (_, Some(Stage::PullRequest)) => return Ok(Some(RunStatus::OnGitHub)),
            _ => {}
        }
        if member.presence.state == PresenceState::Offline {
            let never_joined = self.launch_of(member.id)?.is_some_and(|launch| launch.is_first && !launch.joined);
            return Ok(Some(if never_joined { RunStatus::NeverJoined } else { RunStatus::Waiting }));
        }
        let is_at_work = match (stage, member.presence.state) {
            (_, PresenceState::Failed) => false,
            (Some(Stage::Working | Stage::SentBack), PresenceState::Idle) => {
                member.presence.since.is_none_or(|since| self.now().since(since) < LONGEST_IDLE)
                    || self.live_plans(member.id)?.iter().any(|plan| plan.state == PlanState::Pending)
            }
            (stage, _) => matches!(stage, Some(Stage::Working | Stage::SentBack | Stage::Checking)),
        };
        Ok(Some(if is_at_work { RunStatus::AtWork } else { RunStatus::Waiting }))
    }

    fn next_task(&self) -> Result<NextTask> {
        const READY: &str = "FROM tasks WHERE state = 'ready' AND owner IS NULL";
        const OFFERED: &str = "SELECT task FROM task_offers WHERE at > ?1";
        const RUNNING: &str = "SELECT task FROM runs WHERE state != 'ended'";
        let offered_since = self.now() - OFFER_GRACE;
        let first = format!(
            "SELECT id FROM tasks INDEXED BY tasks_endorsed
             WHERE state = 'ready' AND owner IS NULL AND is_endorsed AND role IS NOT ?2
             AND id NOT IN ({OFFERED}) AND id NOT IN ({RUNNING})
             AND (SELECT count(*) FROM runs WHERE task = tasks.id AND failure NOT NULL) < ?3
             ORDER BY position LIMIT 1"
        );
        Ok(if let Some(task) = self.maybe(&first, (offered_since, LEAD_ROLE, MOST_FAILED_STARTS))? {
            NextTask::Ready(task)
        } else if self.value(&format!("SELECT EXISTS ({OFFERED})"), [offered_since])? {
            NextTask::OfferedToMember
        } else if self.value(
            &format!("SELECT EXISTS (SELECT 1 {READY} AND id NOT IN ({RUNNING}) AND (is_endorsed OR author = ?))"),
            [MemberId::PERSON],
        )? {
            NextTask::LeftAlone
        } else if self.value(&format!("SELECT EXISTS (SELECT 1 {READY} AND NOT is_endorsed)"), ())? {
            NextTask::AddedByMembers
        } else {
            NextTask::Empty
        })
    }
}

impl Person<'_> {
    /// Whatever had failed is tried again, since the person may have dealt with the cause.
    pub fn turn_autopilot_on(&self, autopilot: &Autopilot) -> Result<()> {
        self.write(|tx| {
            tx.set(SETTING, autopilot)?;
            tx.run("UPDATE runs SET failure = NULL WHERE failure NOT NULL", ())?;
            tx.close_requests(RequestState::Withdrawn, |request| request.kind() == RequestKind::FailedStarts)?;
            for run in tx.live_runs()?.into_iter().filter(|run| run.state == RunState::Ending) {
                tx.queue_job(&Job::EndAgent(run.id))?;
            }
            tx.post(Post::status(MemberId::PERSON, "turned autopilot on"))?;
            tx.steer_autopilot()
        })
    }

    /// Its agents go on, and each is still ended once its task has landed.
    pub fn turn_autopilot_off(&self) -> Result<()> {
        self.write(|tx| {
            let Some(autopilot @ Autopilot { console: Some(_), .. }) = tx.autopilot()? else { return Ok(()) };
            tx.set(SETTING, Autopilot { console: None, ..autopilot })?;
            tx.post(Post::status(MemberId::PERSON, "turned autopilot off"))?;
            tx.steer_autopilot()
        })
    }
}
