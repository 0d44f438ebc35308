//! Codex.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::process::Command;

use serde_json::{Value, json};

use super::{Daemon, HookEvent, Host, Quirks, Resume, SESSION_VARIABLES, TurnEnd, TurnRecord, Wake, nested_reply};
use crate::agent::setup::{Edit, Entry, Site};
use crate::system::codex;
use crate::team::error::Context;
use crate::team::failure::Failure;
use crate::team::session::HostName;
use crate::team::transcript::Format;

pub const HOST: Host = Host {
    name: HostName::Codex,
    session_variable: Some("CODEX_THREAD_ID"),
    events: &[
        ("SessionStart", HookEvent::Start),
        ("UserPromptSubmit", HookEvent::Prompt),
        ("PreToolUse", HookEvent::BeforeTool),
        ("PostToolUse", HookEvent::AfterTool),
        ("PermissionRequest", HookEvent::Dialog),
        ("Stop", HookEvent::Stop),
        ("Interrupt", HookEvent::Interrupt),
        ("SessionEnd", HookEvent::End),
    ],
    shell_tool: "Bash",
    edit_tools: &["apply_patch"],
    // About 2,500 tokens, and Japanese takes one for every three bytes.
    context_bytes: 7000,
    wake: Wake::ByQueue(&DAEMON),
    reply: nested_reply,
    prompt_flag: None,
    resume: Some(Resume { word: "resume", rivals: &[] }),
    edits,
    steps: &[
        "Start Codex and trust the new hooks when it asks (or with /hooks). Until then it skips them silently.",
        "Codex runs commands in a login shell, so telepathy has to be on that shell's PATH.",
    ],
    quirks: Quirks {
        transcript: Some(Format::Codex),
        session_meta_field: Some("threadId"),
        shares_a_daemon: true,
        dialog_tools: &["request_user_input"],
        no_daemon_flag: Some("--no-daemon"),
        tool_search: Some("tool_search"),
        has_own_reviewer,
        // Codex puts its reason among the arguments.
        reason_for_asking: |_, arguments| arguments["description"].as_str().map(str::to_owned),
        turn_end: TurnEnd::ByRequest(interrupt),
        ..Quirks::NONE
    },
};

/// A hook's input does not say who reviews. The transcript does, at the start of each turn.
fn has_own_reviewer(input: &Value) -> bool {
    let Some(Ok(transcript)) = input["transcript_path"].as_str().map(File::open) else { return false };
    let lines = BufReader::new(transcript).lines().map_while(Result::ok);
    let settings = lines.filter(|line| line.contains(r#""type":"turn_context""#)).last();
    let settings: Value = serde_json::from_str(&settings.unwrap_or_default()).unwrap_or_default();
    settings["payload"]["approvals_reviewer"].as_str().is_some_and(|reviewer| reviewer != "user")
}

fn interrupt(input: &Value) -> std::io::Result<()> {
    // A subagent's turn is in a thread of its own.
    let thread = input["agent_id"].as_str().or(input["session_id"].as_str());
    let (Some(thread), Some(turn)) = (thread, input["turn_id"].as_str()) else { return Ok(()) };
    codex::interrupt(thread, turn)
}

const DAEMON: Daemon = Daemon {
    queue,
    start_queue: |thread| codex::start_queue(thread).context("start Codex's queue"),
    loaded_sessions: || codex::loaded_threads().context("list Codex's threads"),
    is_window,
    resumes,
    turn_record,
};

fn is_window(arguments: &[String], in_folder: bool) -> bool {
    let is_helper = arguments.iter().any(|word| ["app-server", "queue", "sandbox"].contains(&word.as_str()));
    let names_a_folder = arguments.iter().any(|word| word.starts_with("-C") || word.starts_with("--cd"));
    !is_helper && (in_folder || names_a_folder)
}

/// With no thread named, the user picks one, which may be this.
fn resumes(arguments: &[String], thread: &str) -> bool {
    arguments.iter().any(|word| word == thread)
        || arguments.last().is_some_and(|last| last == "resume" || last == "--last")
}

fn turn_record(record: &Value) -> Option<TurnRecord> {
    let event = &record["payload"];
    Some(match (event["type"].as_str()?, &event["error"]) {
        ("task_started", _) => TurnRecord::Started,
        ("turn_aborted", _) => TurnRecord::Interrupted,
        ("task_complete", Value::Null) => TurnRecord::Completed,
        ("task_complete", error) => {
            let words = error["message"].as_str().unwrap_or_default();
            TurnRecord::Failed(Failure::new(HOST.name, error_kind(&error["codex_error_info"]), words))
        }
        _ => return None,
    })
}

/// It is a word, or an object whose one key is the word.
fn error_kind(info: &Value) -> &str {
    match info.as_object().and_then(|fields| fields.iter().next()) {
        Some((_, details)) if details["http_status_code"] == 429 => "rate limit",
        Some((kind, _)) => kind,
        None => info.as_str().unwrap_or_default(),
    }
}

fn queue(thread: &str, prompt: &str) -> Command {
    let mut command = Command::new(HOST.name.program());
    command.args(["queue", "--thread", thread, "--message", prompt]);
    // This may be what starts the daemon.
    for variable in SESSION_VARIABLES {
        command.env_remove(variable);
    }
    command
}

fn edits(site: &Site) -> Vec<Edit> {
    let folder = site.folder("CODEX_HOME", ".codex");
    // Codex passes a server only the variables that it is told to.
    let passed = [
        "TELEPATHY_MAILBOX",
        "TELEPATHY_TEAM",
        "TELEPATHY_UNATTENDED",
        "XDG_DATA_HOME",
        "XDG_STATE_HOME",
        "CODEX_HOME",
    ];
    let server = site.server(json!({"default_tools_approval_mode": "approve", "env_vars": passed}));
    let config = vec![
        Entry::value(&["mcp_servers", "telepathy"], server),
        site.mailbox_root(&["sandbox_workspace_write", "writable_roots"]),
    ];
    let hooks = site.nested_hooks(&HOST, &["hooks"], |event, seconds| vec![site.hook(&HOST, event, seconds)]);
    vec![
        Edit::toml(folder.join("config.toml"), config),
        Edit::json(folder.join("hooks.json"), hooks),
        site.shared_skill(),
    ]
}
