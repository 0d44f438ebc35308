//! Codex.

use std::ffi::OsString;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::process::Command;

use serde_json::{Value, json};

use super::settings::{Edit, Entry, SetupTarget};
use super::transcript::{TranscriptFormat, tokens};
use super::{
    CommandEnd, Daemon, HookEvent, Host, Quirks, Resume, SESSION_VARIABLES, TurnEnd, TurnRecord, Wake, nested_reply,
};
use crate::system::codex;
use crate::team::error::Context;
use crate::team::members::failure::Failure;
use crate::team::members::session::HostName;
use crate::team::members::transcript::Reading;
use crate::team::members::usage::{ContextUse, Quota};
use crate::team::time::Time;
use crate::text::one_line;

const SETTINGS_VARIABLE: &str = "CODEX_HOME";
/// The `limit_id` of the account's own limit. Some models have another beside it.
const MAIN_LIMIT: &str = "codex";

pub const HOST: Host = Host {
    name: HostName::Codex,
    session_variable: Some("CODEX_THREAD_ID"),
    settings_variable: Some(SETTINGS_VARIABLE),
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
    resume: Some(Resume { word: "resume", conflicting_flags: &[] }),
    edits,
    steps: &[
        "Start Codex and trust the new hooks when it asks (or with /hooks). Until then it skips them silently.",
        "Codex runs commands in a login shell, so telepathy has to be on that shell's PATH.",
    ],
    quirks: Quirks {
        transcript: Some(TRANSCRIPT),
        session_meta_field: Some("threadId"),
        shares_a_daemon: true,
        dialog_tools: &["request_user_input"],
        no_daemon_flag: Some("--no-daemon"),
        tool_search: Some("tool_search"),
        has_own_reviewer,
        // Codex puts its reason among the arguments.
        reason_for_asking: |_, arguments| arguments["description"].as_str().map(str::to_owned),
        turn_end: TurnEnd::ByRequest(interrupt),
        command_end: CommandEnd::ByWaker,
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
    start: &["app-server", "daemon", "start"],
    open_with,
    session_flags: &[
        "-m",
        "--model",
        "-s",
        "--sandbox",
        "-a",
        "--ask-for-approval",
        "--dangerously-bypass-approvals-and-sandbox",
    ],
    // Nothing else unloads a thread at once.
    end_session: &["archive", "unarchive"],
    queue,
    start_queue: |thread| codex::start_queue(thread).context("start Codex's queue"),
    loaded_sessions: || codex::loaded_threads().context("list Codex's threads"),
    is_daemon: |arguments| arguments.iter().any(|word| word == "app-server"),
    is_window,
    resumes,
    interrupt: |thread, turn| codex::interrupt(thread, turn).and_then(|()| codex::end_commands(thread)),
    latest_turn,
};

/// With `-c` alone, Codex would leave the daemon.
fn open_with(variables: &[(&str, OsString)]) -> Vec<String> {
    let mut arguments = vec!["--remote".to_owned(), "unix://".to_owned()];
    for (name, value) in variables {
        let quoted = Value::from(value.to_string_lossy());
        arguments.extend(["-c".to_owned(), format!("shell_environment_policy.set.{name}={quoted}")]);
    }
    arguments
}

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

fn latest_turn(records: &[Value]) -> Option<TurnRecord> {
    records.iter().enumerate().find_map(|(at, record)| turn_record(record, &records[at + 1..]))
}

/// When the last of the limits resets that are used up, by the newest record of each.
fn limit_reset(earlier: &[Value]) -> Option<Time> {
    let mut reading = Reading::default();
    earlier.iter().rev().for_each(|record| count(record, &mut reading));
    reading.usage.quota.iter().filter(|quota| quota.percent >= 100.0).filter_map(|quota| quota.resets_at).max()
}

fn turn_record(record: &Value, earlier: &[Value]) -> Option<TurnRecord> {
    let event = &record["payload"];
    Some(match (event["type"].as_str()?, &event["error"]) {
        ("task_started", _) => TurnRecord::Started,
        ("turn_aborted", _) => TurnRecord::Interrupted,
        ("task_complete", Value::Null) => TurnRecord::Completed,
        ("task_complete", error) => {
            let words = error["message"].as_str().unwrap_or_default();
            let kind = error_kind(&error["codex_error_info"]);
            let resets_at = limit_reset(earlier).filter(|_| kind == "usage_limit_exceeded");
            TurnRecord::Failed(Failure { resets_at, ..Failure::new(HOST.name, kind, words) })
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

fn edits(target: &SetupTarget) -> Vec<Edit> {
    let folder = target.folder(SETTINGS_VARIABLE, ".codex");
    // Codex passes a server only the variables that it is told to.
    let passed = [
        "TELEPATHY_MAILBOX",
        "TELEPATHY_TEAM",
        "TELEPATHY_UNATTENDED",
        "XDG_DATA_HOME",
        "XDG_STATE_HOME",
        SETTINGS_VARIABLE,
    ];
    let server = target.server(json!({"default_tools_approval_mode": "approve", "env_vars": passed}));
    let config = vec![
        Entry::value(&["mcp_servers", "telepathy"], server),
        target.mailbox_root(&["sandbox_workspace_write", "writable_roots"]),
    ];
    let hooks = target.nested_hooks(&HOST, &["hooks"], |event, seconds| vec![target.hook(&HOST, event, seconds)]);
    vec![
        Edit::toml(folder.join("config.toml"), config),
        Edit::json(folder.join("hooks.json"), hooks),
        target.shared_skill(),
    ]
}

const TRANSCRIPT: TranscriptFormat = TranscriptFormat { keywords: &["\"token_count\""], count, words: |_| None };

/// Codex keeps the totals itself, so nothing is added up here.
fn count(record: &Value, reading: &mut Reading) {
    let payload = &record["payload"];
    if payload["type"] != "token_count" {
        return;
    }
    let info = &payload["info"];
    // A record with `"info": null` only has news of the limits.
    if payload.get("info") != Some(&Value::Null) {
        let total = &info["total_token_usage"];
        reading.usage.tokens = tokens(&total["input_tokens"], &total["output_tokens"]).filter(|all| all.total() > 0);
        let last = info["last_token_usage"]["total_tokens"].as_u64();
        reading.usage.context = last.and_then(|last| ContextUse::new(last, info["model_context_window"].as_u64()));
    }
    let limits = &payload["rate_limits"];
    if limits.is_object() {
        // A record has one limit, and says nothing of the others.
        let id = limits["limit_id"].as_str().filter(|id| *id != MAIN_LIMIT).map(one_line);
        let all = &mut reading.usage.quota;
        all.retain(|quota| quota.limit != id);
        all.extend(["primary", "secondary"].iter().filter_map(|name| quota(id.clone(), &limits[name])));
        all.sort_by_key(|quota| quota.limit.is_some());
    }
}

fn quota(limit: Option<String>, window: &Value) -> Option<Quota> {
    Some(Quota {
        limit,
        percent: window["used_percent"].as_f64()?,
        window_minutes: window["window_minutes"].as_u64(),
        resets_at: window["resets_at"].as_i64().map(Time::from_seconds),
    })
}
