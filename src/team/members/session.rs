//! Sessions of agent hosts. A session is a guest until it is bound to a member.

use serde::{Deserialize, Serialize};

use super::command::RunningCommand;
use super::member::Who;
use crate::team::id::MemberId;
use crate::team::time::Time;

word_enum! {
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
    /// Its name on `PATH`.
    pub const fn program(self) -> &'static str {
        match self {
            Self::Cursor => "cursor-agent",
            Self::Claude | Self::Codex | Self::Gemini | Self::Copilot | Self::Droid | Self::OpenCode => self.word(),
        }
    }
}

/// What the team's rules have to know about a session's host. It is stored with the session.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct HostTraits {
    /// Its sessions share one process, which outlives them.
    pub shares_a_daemon: bool,
    pub wake: WakeMethod,
    pub has_no_hooks: bool,
}

/// What has to be running for mail to wake an idle session.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum WakeMethod {
    /// A waker that its hooks start.
    #[default]
    Waker,
    /// A wait that the agent starts in the background.
    IdleWait,
    Never,
}

impl WakeMethod {
    /// Why an idle session cannot be woken, when nothing of the kind is running.
    pub const fn why_not(self) -> &'static str {
        match self {
            Self::Waker => "its waker is not running",
            Self::IdleWait => "it has started no wait in the background",
            Self::Never => "its host has no way to be woken",
        }
    }
}

/// One run of a program. The start time tells it from a later one with the same id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Process {
    pub pid: i32,
    /// In ticks, rounded down to a whole second.
    pub start: u64,
    /// Ids mean nothing in another namespace, such as a sandbox's.
    pub namespace: u64,
}

impl Process {
    pub const TICKS_PER_SECOND: u64 = 100;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SessionId(pub i64);

#[derive(Clone, Debug, PartialEq)]
pub struct Session {
    pub id: SessionId,
    pub host: Option<HostName>,
    pub traits: HostTraits,
    pub host_id: Option<String>,
    pub member: Option<MemberId>,
    /// The member that it was, if it left or was removed under the gate or a stop and is not yet free.
    pub former_member: Option<Who>,
    /// The session whose shell started it, for as long as the team's rules bind that one.
    pub parent: Option<Parent>,
    /// How many are running, for a host whose hooks do not mark them.
    pub subagents: i64,
    pub process: Option<Process>,
    pub work_tree: String,
    pub introduced: bool,
    pub started_at: Time,
    pub ended: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parent {
    pub session: SessionId,
    pub member: MemberId,
}

impl Session {
    /// What a guest is called, such as `claude-3`.
    pub fn label(&self) -> String {
        format!("{}-{}", self.host.map_or("guest", HostName::word), self.id.0)
    }

    /// The member whose rules bind it.
    pub fn bound_to(&self) -> Option<MemberId> {
        self.member.or(self.former_member.as_ref().map(|was| was.id))
    }

    /// The process that ends when the session does. A daemon is no such process.
    pub const fn own_process(&self) -> Option<Process> {
        if self.traits.shares_a_daemon { None } else { self.process }
    }
}

/// A session as its caller describes it, whether or not the mailbox knows it yet.
#[derive(Clone, Debug, Default)]
pub struct SessionSpec {
    pub known: Option<SessionId>,
    pub host: Option<HostName>,
    pub traits: Option<HostTraits>,
    pub host_id: Option<String>,
    pub process: Option<Process>,
    pub work_tree: String,
}

impl SessionSpec {
    pub fn known(session: SessionId) -> Self {
        Self { known: Some(session), ..Self::default() }
    }
}

word_enum! {
    /// What a session's last hook found it doing.
    SessionState {
        Working = "working",
        Idle = "idle",
        /// Idle, because someone stopped its turn on purpose.
        Interrupted = "interrupted",
        /// Idle, because the model's API refused its turn.
        Failed = "failed",
        Prompting = "prompting",
        Ended = "ended",
    }
}

impl SessionState {
    /// Whether it is between turns.
    pub const fn is_at_rest(self) -> bool {
        matches!(self, Self::Idle | Self::Interrupted | Self::Failed)
    }

    /// Whether only the person's mail may start its next turn.
    pub const fn waits_for_person(self) -> bool {
        matches!(self, Self::Interrupted | Self::Failed)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Activity {
    pub host: HostName,
    pub wake: WakeMethod,
    #[serde(rename = "stance")]
    pub state: SessionState,
    /// When this state began.
    pub since: Option<Time>,
    /// The last tool of the turn that is under way.
    pub tool: Option<String>,
    pub command: Option<RunningCommand>,
    /// The member is there for as long as this runs.
    pub process: Option<Process>,
    /// The member is gone once this has ended, and may be gone long before.
    pub daemon: Option<Process>,
    /// The kind of error, after a turn that failed.
    pub failure: Option<String>,
    pub subagents: Subagents,
}

/// What a session's subagents are doing. Its own state says nothing about them, since they may outlast its turn.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Subagents {
    /// The one that made the session's latest tool call, if any did.
    pub calling: Option<SubagentId>,
    pub prompting: Vec<SubagentId>,
}

/// A hash of the host's id, since an [`Activity`] has to fit in a record of fixed size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SubagentId(u32);

impl SubagentId {
    pub fn new(host_id: &str) -> Self {
        Self(crate::text::fingerprint(host_id) as u32)
    }
}

impl Subagents {
    const MOST_PROMPTING: usize = 6;

    pub fn set_prompting(&mut self, subagent: SubagentId, is_prompting: bool) {
        self.prompting.retain(|each| *each != subagent);
        if is_prompting {
            self.prompting.insert(0, subagent);
            self.prompting.truncate(Self::MOST_PROMPTING);
        }
    }
}

impl Activity {
    /// Whether its host shows a dialog, for the session or for one of its subagents.
    pub fn is_prompting(&self) -> bool {
        self.state == SessionState::Prompting || !self.subagents.prompting.is_empty()
    }

    pub fn new(host: HostName, session: &Session, state: SessionState, now: Time) -> Self {
        let process = session.own_process();
        let daemon = if process.is_none() { session.process } else { None };
        Self {
            host,
            wake: session.traits.wake,
            state,
            since: Some(now),
            tool: None,
            command: None,
            process,
            daemon,
            failure: None,
            subagents: Subagents::default(),
        }
    }
}
