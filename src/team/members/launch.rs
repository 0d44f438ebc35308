//! A host that telepathy started for a member.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::session::{HostName, Process};
use crate::team::id::{MemberId, TaskId};
use crate::team::panes::pane::PaneAddress;
use crate::team::time::Time;

/// A host that has not joined by then is probably showing a dialog.
pub const JOINS_WITHIN: Duration = Duration::from_secs(20);

/// A launch that the console has been asked for. Its JSON is part of the mailbox's format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LaunchJob {
    pub name: String,
    pub host: HostName,
    /// Where it was asked for, since a console somewhere else may run it.
    pub folder: String,
    pub role: Option<String>,
    pub task: Option<TaskId>,
    pub worktree: bool,
    /// The worktree's, if one was named.
    pub branch: Option<String>,
    /// With any secret masked.
    pub arguments: Vec<String>,
    /// If they had a secret, the file in the mailbox's folder that has them whole.
    pub arguments_file: Option<String>,
    /// [`Launch::at`] of the last launch under this name before the job was asked for, in milliseconds.
    pub earlier_launch: Option<i64>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct NewLaunch {
    pub name: String,
    pub host: HostName,
    pub folder: String,
    pub role: Option<String>,
    pub arguments: Vec<String>,
    pub conversation: Option<String>,
    /// Assigned to the member at once.
    pub task: Option<TaskId>,
    pub own_window: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Launch {
    pub member: MemberId,
    pub host: HostName,
    pub folder: String,
    pub role: Option<String>,
    /// The host's own, with any secret masked.
    pub arguments: Vec<String>,
    /// The host's id for the conversation that it is to resume.
    pub conversation: Option<String>,
    pub at: Time,
    /// `None` until its window has opened.
    pub process: Option<Process>,
    pub terminal: Option<PaneAddress>,
    /// We opened its window, and so may close it.
    pub own_window: bool,
    /// It created the member, so the member's join counts as its first.
    pub is_first: bool,
    pub joined: bool,
}
