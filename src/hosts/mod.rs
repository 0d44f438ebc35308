//! What differs between agent hosts: a file for each, with every quirk of that host.

mod claude;
mod codex;
mod copilot;
mod cursor;
mod droid;
mod gemini;
mod opencode;
pub mod settings;
pub mod transcript;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use self::settings::{Edit, SetupTarget};
use self::transcript::TranscriptFormat;
use crate::system::{disk, env};
use crate::team::error::Result;
use crate::team::members::failure::Failure;
use crate::team::members::session::{HostName, HostTraits, WakeMethod};
use crate::team::members::usage::Usage;
use crate::team::next_step::{Guidance, NextStep};
use crate::team::requests::ChoiceKey;
use crate::team::time::Time;

/// Where a host runs inside another, both set their variables. The likelier inner one comes first.
pub const ALL: [&Host; HostName::ALL.len()] =
    [&codex::HOST, &copilot::HOST, &opencode::HOST, &claude::HOST, &gemini::HOST, &droid::HOST, &cursor::HOST];

/// What belongs to one session or one team, and so must not reach a daemon that others will share.
pub const SESSION_VARIABLES: [&str; 5] =
    ["TELEPATHY_MAILBOX", "TELEPATHY_TEAM", "TELEPATHY_NAME", "TELEPATHY_ROLE", "TELEPATHY_UNATTENDED"];

/// Long enough for a request to outlast a lunch break.
pub const DIALOG_SECONDS: u64 = 4 * 60 * 60;
pub const WAKER_SECONDS: u64 = 24 * 60 * 60;

pub struct Host {
    pub name: HostName,
    /// Holds the session's id in the host's shell.
    pub session_variable: Option<&'static str>,
    /// Moves its settings away from the home folder.
    pub settings_variable: Option<&'static str>,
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
    pub resume: Option<Resume>,
    /// The changes that `setup` makes to its settings.
    pub edits: fn(&SetupTarget) -> Vec<Edit>,
    /// What is left to the person after `setup`.
    pub steps: &'static [&'static str],
    pub quirks: Quirks,
}

/// How its command line names the conversation to go on with.
pub struct Resume {
    /// The flag or subcommand that the conversation's id follows.
    pub word: &'static str,
    /// Its other flags that choose a conversation, and whether each takes a value.
    pub conflicting_flags: &'static [(&'static str, bool)],
}

impl Resume {
    /// Remembered arguments, without any that would choose another conversation.
    pub fn without_conflicting_flags(&self, arguments: &[String]) -> Vec<String> {
        let mut kept = Vec::new();
        let mut words = arguments.iter().peekable();
        while let Some(word) = words.next() {
            let flag = word.split('=').next().unwrap_or_default();
            match self.conflicting_flags.iter().find(|(conflicting, _)| *conflicting == flag) {
                Some((_, true)) if flag == word => drop(words.next_if(|value| !value.starts_with('-'))),
                Some(_) => {}
                None => kept.push(word.clone()),
            }
        }
        kept
    }
}

/// What only some hosts do.
pub struct Quirks {
    /// A variable that shows the host, where it gives no id.
    pub marker_variable: Option<&'static str>,
    /// The name of its process, where no variable shows it.
    pub process_name: Option<&'static str>,
    /// Tells a hook the folder that the session was started in.
    pub project_variable: Option<&'static str>,
    /// Holds the session's id in the `_meta` of each MCP call.
    pub session_meta_field: Option<&'static str>,
    /// Its MCP server keeps the id that it started with when the session gets a new one.
    pub server_id_goes_stale: bool,
    /// Its sessions share one process and one environment, so only their ids tell them apart.
    pub shares_a_daemon: bool,
    /// Runs a session outside the daemon, with an environment of its own.
    pub no_daemon_flag: Option<&'static str>,
    /// The tool that runs a subagent, where nothing else tells its events from its parent's.
    pub subagent_tool: Option<&'static str>,
    /// Tools that put a dialog to the user, which no hook can answer without hiding it.
    pub dialog_tools: &'static [&'static str],
    /// Rewrites a hook's input in the spelling that the other hosts use.
    pub normalize_input: fn(&mut Value),
    /// Whether a hook's input comes from another host that reads this one's settings.
    pub is_foreign_input: fn(&Value) -> bool,
    /// Whether this run would never exit while a waker waits.
    pub is_headless: fn() -> bool,
    /// It tells its model that what comes with a wake is not from the user and approves nothing.
    pub distrusts_wakes: bool,
    pub turn_end: TurnEnd,
    pub command_end: CommandEnd,
    /// When the usage limit resets, given the input of a failure's hook.
    pub limit_reset: fn(&Value) -> Option<Time>,
    /// The tool that finds MCP tools, which are hidden until then.
    pub tool_search: Option<&'static str>,
    /// Arguments of its own that it adds to every tool, and passes on in MCP calls.
    pub added_arguments: &'static [&'static str],
    /// Whether its plan mode writes drafts at this resolved path.
    pub keeps_plans_at: fn(file: &Path, cwd: &Path) -> bool,
    /// How to read the file that a hook's `transcript_path` names.
    pub transcript: Option<TranscriptFormat>,
    /// The folder in which a transcript's subagents write their own.
    pub subagent_transcripts: fn(transcript: &Path) -> Option<PathBuf>,
    /// The usage in a hook's input, where there is no transcript.
    pub reported_usage: fn(&Value) -> Option<Usage>,
    /// Holds the model's last words in a stop hook's input. Without one, they come from the transcript.
    pub last_words_field: Option<&'static str>,
    pub plan_dialog: Option<PlanDialog>,
    /// Only where its own dialog stays on screen while a hook waits.
    pub question_dialog: Option<QuestionDialog>,
    /// Whether a dialog's input offers to accept edits for the rest of the session.
    pub can_accept_edits: fn(&Value) -> bool,
    /// The rule that a dialog's "don't ask again" would add, as the host spells it.
    pub standing_rule: fn(&Value) -> Option<String>,
    /// Whether the host will put this dialog to a reviewer of its own, which a hook would get ahead of.
    pub has_own_reviewer: fn(&Value) -> bool,
    /// What comes before a shell command in the arguments of the process that runs it.
    pub runs_commands_after: Option<&'static str>,
    /// Why a permission dialog came up, in words.
    pub reason_for_asking: fn(input: &Value, arguments: &Value) -> Option<String>,
    /// The decision that approves a dialog.
    pub approve: fn(Approval<'_>) -> Value,
}

/// How a host's agent asks the person questions.
pub struct QuestionDialog {
    pub tool: &'static str,
    /// The field of a question that allows several options.
    pub multiple_flag: &'static str,
    /// The decision that gives each question its answers.
    pub answer: fn(tool_input: &Value, answers: &[Vec<String>]) -> Value,
}

/// How a host's plan mode asks for approval.
pub struct PlanDialog {
    pub tool: &'static str,
    /// The tool's argument that holds the plan.
    pub argument: &'static str,
    /// A JSON pointer to the plan that was approved, in a hook's input after the tool has run.
    pub approved_at: &'static str,
}

#[derive(Clone, Copy, Debug)]
pub struct Approval<'a> {
    pub is_plan: bool,
    /// What the person chose. Nobody else widens a session's permissions.
    pub choice: Option<ChoiceKey>,
    pub input: &'a Value,
    pub tool_input: &'a Value,
}

impl Quirks {
    const NONE: Self = Self {
        marker_variable: None,
        process_name: None,
        project_variable: None,
        session_meta_field: None,
        server_id_goes_stale: false,
        shares_a_daemon: false,
        no_daemon_flag: None,
        subagent_tool: None,
        dialog_tools: &[],
        normalize_input: |_| {},
        is_foreign_input: |_| false,
        is_headless: || false,
        distrusts_wakes: false,
        turn_end: TurnEnd::Never,
        command_end: CommandEnd::Never,
        limit_reset: |_| None,
        tool_search: None,
        added_arguments: &[],
        keeps_plans_at: |_, _| false,
        transcript: None,
        subagent_transcripts: |_| None,
        reported_usage: |_| None,
        last_words_field: Some("last_assistant_message"),
        plan_dialog: None,
        question_dialog: None,
        can_accept_edits: |_| false,
        standing_rule: |_| None,
        has_own_reviewer: |_| false,
        runs_commands_after: None,
        reason_for_asking: |_, _| None,
        approve: |_| json!({"behavior": "allow"}),
    };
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
    /// Someone ended the turn on purpose.
    Interrupt,
    /// The model's API ended the turn.
    Failure,
    End,
}

impl HookEvent {
    /// As opposed to one step in it. A subagent's conversation is not its parent's.
    pub const fn is_about_the_conversation(self) -> bool {
        matches!(
            self,
            Self::Start | Self::Prompt | Self::Compacting | Self::Stop | Self::Interrupt | Self::Failure | Self::End
        )
    }
}

/// How a hook that denies a call also ends the turn.
#[derive(Clone, Copy, Debug)]
pub enum TurnEnd {
    /// This adds to the denial.
    ByReply(fn(denial: &mut Value, reason: &str)),
    /// This asks the host, given the hook's input.
    ByRequest(fn(&Value) -> std::io::Result<()>),
    Never,
}

/// How a stop ends the command that is running.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CommandEnd {
    /// Its waker runs during a turn too, and asks the daemon or ends the command's process.
    ByWaker,
    /// The host does, when a hook that it has started beside the command exits 2.
    OnExit,
    Never,
}

/// How an idle session is woken.
#[derive(Clone, Copy, Debug)]
pub enum Wake {
    /// The host runs our waker, and wakes the session when that exits 2.
    OnExit,
    /// A hook starts our waker, which queues a prompt in the host's daemon.
    ByQueue(&'static Daemon),
    /// The agent has to start `telepathy wait --idle` in the background.
    ByAgent,
    Never,
}

/// How to deal with a host whose sessions run in a daemon.
#[derive(Debug)]
pub struct Daemon {
    /// The arguments that start it, unless it runs.
    pub start: &'static [&'static str],
    /// The arguments that open a session in it whose commands get these variables.
    pub open_with: fn(variables: &[(&str, OsString)]) -> Vec<String>,
    /// The flags that such a session is known to obey.
    pub session_flags: &'static [&'static str],
    /// Subcommands that take a session's id, and in this order end it with its commands and keep its conversation.
    pub end_session: &'static [&'static str],
    pub queue: fn(session_id: &str, prompt: &str) -> Command,
    /// Sets a session's queue going again after an interrupt.
    pub start_queue: fn(session_id: &str) -> Result<()>,
    pub loaded_sessions: fn() -> Result<Vec<String>>,
    /// Whether a process of the host's program is the daemon itself.
    pub is_daemon: fn(arguments: &[String]) -> bool,
    /// Whether a process of the host's program may be what shows a session, given whether it is in that one's folder.
    pub is_window: fn(arguments: &[String], in_folder: bool) -> bool,
    /// Whether a window may have been opened to resume this session.
    pub resumes: fn(arguments: &[String], session_id: &str) -> bool,
    /// Ends a turn, and the commands that it runs.
    pub interrupt: fn(session_id: &str, turn: &str) -> std::io::Result<()>,
    /// The latest start or end of a turn in the transcript's last records, which come newest first.
    pub latest_turn: fn(&[Value]) -> Option<TurnRecord>,
}

pub enum TurnRecord {
    Started,
    Completed,
    Interrupted,
    Failed(Failure),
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
    pub fn event(&self, name: &str) -> Option<HookEvent> {
        self.events.iter().find(|(known, _)| *known == name).map(|(_, event)| *event)
    }

    pub fn event_name(&self, event: HookEvent) -> Option<&'static str> {
        self.events.iter().find(|(_, known)| *known == event).map(|(name, _)| *name)
    }

    pub const fn daemon(&self) -> Option<&'static Daemon> {
        if let Wake::ByQueue(daemon) = self.wake { Some(daemon) } else { None }
    }

    pub const fn traits(&self) -> HostTraits {
        let wake = match self.wake {
            Wake::OnExit | Wake::ByQueue(_) => WakeMethod::Waker,
            Wake::ByAgent => WakeMethod::IdleWait,
            Wake::Never => WakeMethod::Never,
        };
        HostTraits { shares_a_daemon: self.quirks.shares_a_daemon, wake, has_no_hooks: self.events.is_empty() }
    }

    /// Whether the user's settings, or those of the project around `folder`, have any of our entries.
    pub fn is_set_up_for(&self, folder: &Path, mailbox: &Path) -> bool {
        SetupTarget::both(folder, mailbox).any(|target| self.is_set_up(&target))
    }

    pub fn is_set_up(&self, target: &SetupTarget) -> bool {
        self.own_edits(target).iter().any(Edit::has_ours)
    }

    /// Its edits of the files that no other host shares.
    pub fn own_edits(&self, target: &SetupTarget) -> Vec<Edit> {
        let others = ALL.iter().filter(|other| other.name != self.name);
        let shared: Vec<Edit> = others.flat_map(|other| (other.edits)(target)).collect();
        (self.edits)(target).into_iter().filter(|edit| shared.iter().all(|other| other.path != edit.path)).collect()
    }

    /// What to tell an agent that has nothing to do.
    pub fn when_idle(&self) -> Guidance {
        match self.wake {
            Wake::OnExit | Wake::ByQueue(_) => {
                "With nothing to do, end your turn instead of waiting: mail wakes you.".into()
            }
            Wake::ByAgent => {
                Guidance::new("With nothing to do, let a background wait wake you.", NextStep::WaitInBackground)
            }
            Wake::Never => {
                Guidance::new("Nothing can wake you once your turn ends, so with nothing to do, wait.", NextStep::Wait)
            }
        }
    }
}

/// Whether `file` is in `subfolder` of the folder that a variable names.
fn is_under_variable(file: &Path, variable: &str, subfolder: &str) -> bool {
    env(variable).is_some_and(|folder| file.starts_with(disk::resolved(&Path::new(&folder).join(subfolder))))
}

/// Claude Code's format of reply, which most other hosts have copied.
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

fn do_not_continue(denial: &mut Value, reason: &str) {
    denial["continue"] = false.into();
    denial["stopReason"] = reason.into();
}

pub fn for_event(event: &str, mut fields: Value) -> Value {
    fields["hookEventName"] = event.into();
    json!({"hookSpecificOutput": fields})
}
