//! Sessions of agent hosts. A session is a guest until it is bound to a member.

use serde::{Deserialize, Serialize};

use super::id::MemberId;
use super::time::Time;

words! {
    HostName {
        Claude = "claude",
        Codex = "codex",
        Gemini = "gemini",
        Copilot = "copilot",
        Droid = "droid",
        OpenCode = "opencode",
        Cursor = "cursor",
    }
}

impl HostName {
    pub const fn program(self) -> &'static str {
        match self {
            Self::Cursor => "cursor-agent",
            host => host.word(),
        }
    }

    /// Its sessions share one process and one environment, so only session ids tell them apart.
    pub const fn shares_a_daemon(self) -> bool {
        matches!(self, Self::Codex)
    }

    /// Why an idle session that has no waker cannot be woken.
    pub const fn why_no_wake(self) -> &'static str {
        match self {
            Self::Claude | Self::Codex | Self::OpenCode => "its waker is not running; see `telepathy doctor`",
            Self::Copilot => "it has not started `telepathy wait --idle`",
            Self::Gemini | Self::Droid | Self::Cursor => "its host has no way to be woken",
        }
    }
}

/// One run of a program. The start time tells it from a later one with the same id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Process {
    pub pid: i32,
    /// In ticks, rounded down to a whole second.
    #[serde(deserialize_with = "Process::deserialize_start")]
    pub start: u64,
    /// Ids mean nothing in another namespace, such as a sandbox's.
    pub namespace: u64,
}

impl Process {
    pub const TICKS_PER_SECOND: u64 = 100;

    /// Format 6 stored the exact tick, which is more than can be read portably.
    fn deserialize_start<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<u64, D::Error> {
        u64::deserialize(deserializer).map(|ticks| ticks - ticks % Self::TICKS_PER_SECOND)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SessionId(pub i64);

#[derive(Clone, Debug, PartialEq)]
pub struct Session {
    pub id: SessionId,
    pub host: Option<HostName>,
    pub host_id: Option<String>,
    pub member: Option<MemberId>,
    pub process: Option<Process>,
    pub work_tree: String,
    pub introduced: bool,
    pub started_at: Time,
    pub ended: bool,
}

impl Session {
    /// What a guest is called, such as `claude-3`.
    pub fn label(&self) -> String {
        format!("{}-{}", self.host.map_or("guest", HostName::word), self.id.0)
    }
}

/// A session as its caller describes it, whether or not the mailbox knows it yet.
#[derive(Clone, Debug, Default)]
pub struct SessionSpec {
    pub known: Option<SessionId>,
    pub host: Option<HostName>,
    pub host_id: Option<String>,
    pub process: Option<Process>,
    pub work_tree: String,
}

words! {
    /// What a session's last hook found it doing.
    SessionState {
        Working = "working",
        Idle = "idle",
        Prompting = "prompting",
        Ended = "ended",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Activity {
    pub host: HostName,
    #[serde(rename = "stance")]
    pub state: SessionState,
    pub tool: Option<String>,
    /// The member is there for as long as this runs.
    pub process: Option<Process>,
}
