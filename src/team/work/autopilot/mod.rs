//! Autopilot starts an agent for each ready task, no faster than the person reviews. This is its setting and its
//! decision. `mailbox::work::autopilot` gathers the facts and records what is decided, and jobs carry that out.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::team::error::{Code, Error, Result};
use crate::team::id::{MemberId, RunId, TaskId};
use crate::team::members::session::{HostName, Process};
use crate::team::time::Time;
use crate::text::normalize;

/// After this many agents of one task have failed to start or have given it back, the person is asked.
pub const MOST_FAILED_STARTS: usize = 3;
/// An agent that is idle for longer, with its task unfinished and no request open, no longer counts as at work.
pub const LONGEST_IDLE: Duration = Duration::from_mins(2);
const USUAL_WORKING: usize = 2;
/// A slip of the finger must not start hundreds of agents.
const MOST_WORKING: usize = 50;

/// What follows `:auto`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AutopilotOptions {
    /// Used in turn.
    pub hosts: Vec<HostName>,
    /// The most agents at work.
    pub working: usize,
    /// The most tasks that are at work or wait for the person.
    pub open: usize,
}

impl std::str::FromStr for AutopilotOptions {
    type Err = Error;

    fn from_str(line: &str) -> Result<Self> {
        let refuse = |cause: String| Code::BadInput.error(cause, "Write it like :auto claude codex 3 6, or :auto off.");
        let line = normalize(line);
        let words: Vec<&str> = line.split([' ', ',', '、']).filter(|word| !word.is_empty()).collect();
        let named = words.iter().take_while(|word| word.starts_with(char::is_alphabetic)).count();
        let mut hosts = Vec::new();
        for word in &words[..named] {
            let host = word.parse()?;
            if !hosts.contains(&host) {
                hosts.push(host);
            }
        }
        let count = |word: &str| match word.parse() {
            Ok(number @ 1..) => Ok(number),
            _ => Err(refuse(format!("\"{word}\" is not a count of 1 or more"))),
        };
        let (working, open): (usize, _) = match words[named..] {
            _ if hosts.is_empty() => return Err(refuse("no host is named".to_owned())),
            [] => (USUAL_WORKING, None),
            [working] => (count(working)?, None),
            [working, open] => (count(working)?, Some(count(open)?)),
            _ => return Err(refuse("at most two numbers follow the hosts".to_owned())),
        };
        if working > MOST_WORKING {
            return Err(refuse(format!("at most {MOST_WORKING} agents can be at work")));
        }
        match open.unwrap_or(2 * working) {
            open if open < working => Err(refuse(format!("{working} agents cannot work on only {open} open"))),
            open => Ok(Self { hosts, working, open }),
        }
    }
}

/// Its JSON is part of the mailbox's format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Autopilot {
    #[serde(rename = "pace")]
    pub options: AutopilotOptions,
    /// Where it was turned on.
    pub folder: String,
    /// The branch that was checked out there. Every task starts from its tip, and lands in it.
    pub base: String,
    /// The console that turned it on, and with which it pauses. `None` while it is off.
    pub console: Option<Process>,
}

word_enum! {
    RunState {
        /// A job is preparing its worktree. It counts as at work already.
        Starting = "starting",
        Launched = "launched",
        /// Its work waits for GitHub, so its host is ended. It keeps its name, its task and its conversation.
        Parked = "parked",
        /// A job is relaunching it.
        Returning = "returning",
        Ending = "ending",
        Ended = "ended",
    }
}

/// One agent, started for one task.
#[derive(Clone, Debug, PartialEq)]
pub struct Run {
    pub id: RunId,
    pub task: TaskId,
    pub host: HostName,
    pub state: RunState,
    pub member: Option<MemberId>,
}

/// How a run that has not ended stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RunStatus {
    /// Also while its plan waits or its check runs, since it may go on at any moment.
    AtWork,
    /// Its work is handed in or rejected, or it cannot or does not go on.
    Waiting,
    /// Its work waits for GitHub, and its host is yet to be ended.
    OnGitHub,
    /// It is parked, and its work has come back.
    Needed,
    /// It has no unfinished task.
    Finished,
    /// Its host exited before it joined.
    NeverJoined,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Pause {
    Off,
    Emergency,
    Shutdown,
    ConsoleClosed,
}

/// The first task that autopilot may take, or why there is none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NextTask {
    Ready(TaskId),
    OfferedToMember,
    AddedByMembers,
    /// They are for the lead, or were taken back, or have failed too often.
    LeftAlone,
    Empty,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Facts {
    pub now: Time,
    pub pause: Option<Pause>,
    pub runs: Vec<(RunId, RunStatus)>,
    /// The tasks that are at work or wait for the person, whoever has them.
    pub open: usize,
    pub next_task: NextTask,
    pub last_host: Option<HostName>,
    /// The hosts that are at a usage limit, each with the time at which it resets.
    pub limited: Vec<(HostName, Time)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decision {
    Start(TaskId, HostName),
    End(RunId, EndReason),
    Park(RunId),
    Relaunch(RunId),
    Wait(WaitReason),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EndReason {
    Finished,
    NeverJoined,
}

/// Its JSON is part of the mailbox's format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum WaitReason {
    Paused(Pause),
    AllAtWork,
    /// With the number of open tasks beside those of autopilot's working agents.
    TooManyOpen(usize),
    /// Until the first reset, in milliseconds.
    HostsAtLimit(i64),
    OfferedToMember,
    AddedByMembers,
    LeftAlone,
    NoTaskReady,
}

impl Facts {
    pub fn working(&self) -> usize {
        self.runs.iter().filter(|(_, status)| *status == RunStatus::AtWork).count()
    }
}

/// One step. The caller records it and asks again, until the answer is to wait.
pub fn decide(options: &AutopilotOptions, facts: &Facts) -> Decision {
    // A roll call needs its members, so nobody is ended either.
    if let Some(stop @ (Pause::Emergency | Pause::Shutdown)) = facts.pause {
        return Decision::Wait(WaitReason::Paused(stop));
    }
    for &(run, status) in &facts.runs {
        match status {
            RunStatus::Finished => return Decision::End(run, EndReason::Finished),
            RunStatus::NeverJoined => return Decision::End(run, EndReason::NeverJoined),
            RunStatus::OnGitHub => return Decision::Park(run),
            RunStatus::Needed => return Decision::Relaunch(run),
            RunStatus::AtWork | RunStatus::Waiting => {}
        }
    }
    match next_start(options, facts) {
        Ok((task, host)) => Decision::Start(task, host),
        Err(reason) => Decision::Wait(reason),
    }
}

fn next_start(options: &AutopilotOptions, facts: &Facts) -> Result<(TaskId, HostName), WaitReason> {
    if let Some(pause) = facts.pause {
        return Err(WaitReason::Paused(pause));
    }
    let task = match facts.next_task {
        NextTask::Ready(task) => task,
        NextTask::OfferedToMember => return Err(WaitReason::OfferedToMember),
        NextTask::AddedByMembers => return Err(WaitReason::AddedByMembers),
        NextTask::LeftAlone => return Err(WaitReason::LeftAlone),
        NextTask::Empty => return Err(WaitReason::NoTaskReady),
    };
    if facts.working() >= options.working {
        return Err(WaitReason::AllAtWork);
    }
    if facts.open >= options.open {
        return Err(WaitReason::TooManyOpen(facts.open.saturating_sub(facts.working())));
    }
    let reset_of = |host: HostName| {
        facts.limited.iter().filter(|(limited, reset)| *limited == host && *reset > facts.now).map(|each| each.1).max()
    };
    let next = options.hosts.iter().position(|host| Some(*host) == facts.last_host).map_or(0, |last| last + 1);
    let mut in_turn = options.hosts[next..].iter().chain(&options.hosts[..next]).copied();
    in_turn.find(|host| reset_of(*host).is_none()).map(|host| (task, host)).ok_or_else(|| {
        WaitReason::HostsAtLimit(options.hosts.iter().filter_map(|host| reset_of(*host)).min().unwrap_or(facts.now).0)
    })
}

/// What the header says. Its JSON is part of the mailbox's format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AutopilotStatus {
    pub working: usize,
    pub reason: WaitReason,
}

impl AutopilotStatus {
    /// It will start nothing until the person does something.
    pub const fn needs_person(self) -> bool {
        matches!(
            self.reason,
            WaitReason::Paused(_) | WaitReason::TooManyOpen(_) | WaitReason::AddedByMembers | WaitReason::LeftAlone
        )
    }

    pub fn describe(self, now: Time) -> String {
        let working = if self.working == 0 { String::new() } else { format!("{} working, ", self.working) };
        let reason = match self.reason {
            WaitReason::Paused(pause) => pause.to_string(),
            WaitReason::AllAtWork => "which is the limit".to_owned(),
            WaitReason::TooManyOpen(1) => "paused: 1 waits for you or a member".to_owned(),
            WaitReason::TooManyOpen(others) => format!("paused: {others} wait for you or a member"),
            WaitReason::HostsAtLimit(reset) => format!("a usage limit resets in {}", Time(reset).age_of(now)),
            WaitReason::OfferedToMember => "left to an idle member".to_owned(),
            WaitReason::AddedByMembers => "only members' own tasks are ready".to_owned(),
            WaitReason::LeftAlone => "the ready tasks are left to you or the lead".to_owned(),
            WaitReason::NoTaskReady => "no task is ready".to_owned(),
        };
        format!("auto: {working}{reason}")
    }
}

impl fmt::Display for Pause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Off => "off",
            Self::Emergency => "paused by the emergency stop",
            Self::Shutdown => "paused by the shutdown",
            Self::ConsoleClosed => "paused since its console closed (:auto on)",
        })
    }
}

#[cfg(test)]
mod tests;
