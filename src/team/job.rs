//! Slow work. It is stored, so it holds up no command and outlives the console that runs it.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::id::{HandoverId, ItemId, JobId, ReviewId, RunId};
use super::members::launch::LaunchJob;
use super::members::session::Process;
use super::time::Time;
use super::work::removal::Removal;

/// A job that has been cut off this often may be what kills the console, so it is given up.
pub const MOST_STARTS: u32 = 3;

/// Each is safe to run again after it was cut off. Its JSON is part of the mailbox's format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Job {
    Check(ReviewId),
    Land(ReviewId),
    /// Runs `post-merge`, and tidies the worktree that the review came from.
    AfterLanding(ReviewId),
    Remove(Removal),
    /// Writes a confirmed decision to its destination.
    Publish(ItemId),
    /// Closes the window of the member with this name.
    CloseWindow(String),
    Launch(Box<LaunchJob>),
    /// Relaunches the members with these names, or else all who are offline.
    Relaunch(Vec<String>),
    /// Prepares a worktree for one of autopilot's tasks, and launches its agent there. Relaunches one that is parked.
    StartAgent(RunId),
    /// Ends such an agent's host while its work waits for GitHub.
    ParkAgent(RunId),
    /// Ends such an agent, and takes it off the roster.
    EndAgent(RunId),
    /// Ends the process of the member with this name.
    Kill(String, Process),
    /// Moves the work of the member with this name, once its command has ended.
    HandOver(HandoverId, String),
    /// Removes the snapshots that nothing needs.
    PruneSnapshots,
    /// Stored only while it fails.
    Routine(Routine),
}

word_enum! {
    /// Polls for something that no write to the mailbox announces, for as long as there may be something to find.
    Routine {
        Timers = "timers",
        Starts = "starts",
        Panes = "panes",
        Launches = "launches",
        Usage = "usage",
        Conditions = "conditions",
        Merges = "merges",
        PullRequests = "pull_requests",
        Autopilot = "autopilot",
    }
}

/// The jobs of one lane run in order, one at a time. No lane waits for another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Lane {
    Landings,
    Worktrees,
    Decisions,
    Windows,
    Launches,
    Relaunches,
    Autopilot,
    Handovers,
    Snapshots,
    Routine(Routine),
}

impl Job {
    pub const fn lane(&self) -> Lane {
        match self {
            // They share the landing worktree.
            Self::Check(_) | Self::Land(_) => Lane::Landings,
            Self::AfterLanding(_) | Self::Remove(_) => Lane::Worktrees,
            Self::Publish(_) => Lane::Decisions,
            Self::CloseWindow(_) | Self::EndAgent(_) | Self::Kill(..) => Lane::Windows,
            Self::StartAgent(_) | Self::ParkAgent(_) => Lane::Autopilot,
            Self::HandOver(..) => Lane::Handovers,
            Self::Launch(_) => Lane::Launches,
            Self::Relaunch(_) => Lane::Relaunches,
            Self::PruneSnapshots => Lane::Snapshots,
            Self::Routine(routine) => Lane::Routine(*routine),
        }
    }
}

impl fmt::Display for Job {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Check(review) => write!(f, "checking {review}"),
            Self::Land(review) => write!(f, "landing {review}"),
            Self::AfterLanding(review) => write!(f, "tidying up after {review}"),
            Self::Remove(removal) => write!(f, "removing the {removal}"),
            Self::Publish(item) => write!(f, "publishing {item}"),
            Self::CloseWindow(name) => write!(f, "closing the window of {name}"),
            Self::Launch(launch) => write!(f, "launching {}", launch.name),
            Self::Relaunch(names) if names.is_empty() => f.write_str("bringing the team back"),
            Self::Relaunch(names) => write!(f, "bringing back {}", names.join(", ")),
            Self::StartAgent(_) => f.write_str("starting an agent"),
            Self::ParkAgent(_) | Self::EndAgent(_) => f.write_str("ending an agent"),
            Self::HandOver(_, name) => write!(f, "handing over the work of {name}"),
            Self::Kill(name, _) => write!(f, "killing {name}"),
            Self::PruneSnapshots => f.write_str("removing old snapshots"),
            Self::Routine(Routine::Timers) => f.write_str("running a timer"),
            Self::Routine(Routine::Starts) => f.write_str("recording where work starts"),
            Self::Routine(Routine::Panes) => f.write_str("typing mail into panes"),
            Self::Routine(Routine::Launches) => f.write_str("watching launches"),
            Self::Routine(Routine::Usage) => f.write_str("reading transcripts"),
            Self::Routine(Routine::Conditions) => f.write_str("checking memory's conditions"),
            Self::Routine(Routine::Merges) => f.write_str("looking for merged work"),
            Self::Routine(Routine::PullRequests) => f.write_str("watching pull requests"),
            Self::Routine(Routine::Autopilot) => f.write_str("running autopilot"),
        }
    }
}

word_enum! {
    JobState {
        Queued = "queued",
        Running = "running",
        Done = "done",
        Failed = "failed",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct StoredJob {
    pub id: JobId,
    pub job: Job,
    pub state: JobState,
    pub since: Time,
    pub starts: u32,
    /// What came of it, or why it failed and what to do. Empty if there is nothing to tell.
    pub news: String,
}

impl StoredJob {
    pub const fn is_unfinished(&self) -> bool {
        matches!(self.state, JobState::Queued | JobState::Running)
    }
}
