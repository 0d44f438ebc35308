//! A host that telepathy started for a member.

use std::time::Duration;

use super::id::{MemberId, TaskId};
use super::pane::PaneAddress;
use super::session::{HostName, Process};
use super::time::Time;

/// A host that has not joined by then is probably showing a dialog.
pub const JOINS_WITHIN: Duration = Duration::from_secs(20);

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
    /// The host's own.
    pub arguments: Vec<String>,
    /// The host's id for the conversation that it is to resume.
    pub conversation: Option<String>,
    pub at: Time,
    /// `None` until its window has opened.
    pub process: Option<Process>,
    pub terminal: Option<PaneAddress>,
    /// We opened its window, and so may close it.
    pub own_window: bool,
    /// It made the member, whose join is therefore not a return.
    pub is_first: bool,
    pub joined: bool,
}
