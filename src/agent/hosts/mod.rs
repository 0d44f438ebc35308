//! What differs between agent hosts, as data: a file for each.

mod claude;
mod codex;
mod copilot;
mod cursor;
mod droid;
mod gemini;
mod opencode;

use serde_json::{Value, json};

use super::setup::{Edit, Site};
use crate::team::session::HostName;

/// Where a host runs inside another, both set their variables. The likelier inner one comes first.
pub const ALL: &[&Host] =
    &[&codex::HOST, &copilot::HOST, &opencode::HOST, &claude::HOST, &gemini::HOST, &droid::HOST, &cursor::HOST];

/// Long enough for a request to outlast a lunch break.
pub const DIALOG_SECONDS: u64 = 4 * 60 * 60;
pub const WAKER_SECONDS: u64 = 24 * 60 * 60;

pub struct Host {
    pub name: HostName,
    /// Holds the session's id in the host's shell.
    pub session_variable: Option<&'static str>,
    /// Variables that show the host, where it gives no id.
    pub markers: &'static [&'static str],
    /// The host's own event names.
    pub events: &'static [(&'static str, HookEvent)],
    pub shell_tool: &'static str,
    pub edit_tools: &'static [&'static str],
    /// How much context one reply may add before the host cuts it.
    pub context_bytes: usize,
    pub wake: Wake,
    /// Words a response for one event. `None` is one that the host would ignore.
    pub reply: fn(&str, Response<'_>) -> Option<Value>,
    /// What goes before a first prompt on its command line.
    pub prompt_flag: Option<&'static str>,
    /// The changes that `setup` makes to its settings.
    pub edits: fn(&Site) -> Vec<Edit>,
    /// What is left to the person after `setup`.
    pub steps: &'static [&'static str],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HookEvent {
    Start,
    Prompt,
    BeforeTool,
    AfterTool,
    /// A permission dialog that a hook can answer.
    Dialog,
    Notification,
    /// The context is about to be lost, and no start event will say so.
    Compacting,
    Stop,
    End,
}

/// How an idle session is woken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wake {
    /// The host runs our waker, and wakes the session when that exits 2.
    OnExit,
    /// The stop hook starts our waker, which queues a prompt with the host's own command.
    ByQueue,
    /// The agent has to start `telepathy wait --idle` in the background.
    ByAgent,
    Never,
}

#[derive(Clone, Copy, Debug)]
pub enum Response<'a> {
    Context(&'a str),
    /// Context for a tool call that is about to run.
    Warn(&'a str),
    Deny(&'a str),
    /// Blocks a stop.
    KeepGoing(&'a str),
}

pub const fn get(name: HostName) -> &'static Host {
    match name {
        HostName::Claude => &claude::HOST,
        HostName::Codex => &codex::HOST,
        HostName::Gemini => &gemini::HOST,
        HostName::Copilot => &copilot::HOST,
        HostName::Droid => &droid::HOST,
        HostName::OpenCode => &opencode::HOST,
        HostName::Cursor => &cursor::HOST,
    }
}

impl Host {
    pub fn moment(&self, event: &str) -> Option<HookEvent> {
        self.events.iter().find(|(name, _)| *name == event).map(|(_, moment)| *moment)
    }

    /// What to tell an agent that has nothing to do.
    pub const fn when_idle(&self) -> &'static str {
        match self.wake {
            Wake::OnExit | Wake::ByQueue => "With nothing to do, end your turn instead of waiting: mail wakes you.",
            Wake::ByAgent => {
                "With nothing to do, start `telepathy wait --idle` as an async shell command and end your turn: \
                 it exits when there is mail for you."
            }
            Wake::Never => "Nothing can wake you once your turn ends, so with nothing to do, use `telepathy wait`.",
        }
    }
}

/// The replies that Claude Code began and others took up.
fn nested_reply(event: &str, response: Response<'_>) -> Option<Value> {
    Some(match response {
        Response::Context(text) => for_event(event, json!({"additionalContext": text})),
        Response::Deny(reason) => {
            for_event(event, json!({"permissionDecision": "deny", "permissionDecisionReason": reason}))
        }
        Response::KeepGoing(reason) => json!({"decision": "block", "reason": reason}),
        Response::Warn(_) => return None,
    })
}

pub fn for_event(event: &str, mut fields: Value) -> Value {
    fields["hookEventName"] = event.into();
    json!({"hookSpecificOutput": fields})
}
