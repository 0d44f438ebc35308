//! Gemini CLI.

use serde_json::{Value, json};

use super::settings::{Edit, Entry, SCRIPT_MARK, SetupTarget};
use super::transcript::{TranscriptFormat, add_reply, tokens};
use super::{
    HookEvent, Host, Quirks, Response, Resume, TurnEnd, Wake, do_not_continue, is_under_variable, nested_reply,
};
use crate::team::members::session::HostName;
use crate::team::members::transcript::Reading;

const SETTINGS_VARIABLE: &str = "GEMINI_CLI_HOME";

pub const HOST: Host = Host {
    name: HostName::Gemini,
    session_variable: None,
    settings_variable: Some(SETTINGS_VARIABLE),
    // PreCompress is left out: it fires before every model call, compressed or not.
    events: &[
        ("SessionStart", HookEvent::Start),
        ("BeforeAgent", HookEvent::Prompt),
        ("BeforeTool", HookEvent::BeforeTool),
        ("AfterTool", HookEvent::AfterTool),
        ("Notification", HookEvent::Notification),
        ("AfterAgent", HookEvent::Stop),
        ("SessionEnd", HookEvent::End),
    ],
    shell_tool: "run_shell_command",
    edit_tools: &["write_file", "replace"],
    context_bytes: 9500,
    wake: Wake::Never,
    reply,
    prompt_flag: Some("--prompt-interactive"),
    resume: Some(Resume { word: "--resume", conflicting_flags: &[("--resume", true), ("-r", true)] }),
    edits,
    steps: &["Trust the project's folder when Gemini CLI asks, or it runs no hooks there."],
    quirks: Quirks {
        transcript: Some(TRANSCRIPT),
        last_words_field: Some("prompt_response"),
        marker_variable: Some("GEMINI_CLI"),
        added_arguments: &["wait_for_previous"],
        subagent_tool: Some("invoke_agent"),
        dialog_tools: &["ask_user", "exit_plan_mode"],
        keeps_plans_at: |file, _| is_under_variable(file, "GEMINI_PLANS_DIR", ""),
        turn_end: TurnEnd::ByReply(do_not_continue),
        ..Quirks::NONE
    },
};

fn reply(event: &str, response: Response<'_>) -> Option<Value> {
    match response {
        Response::Deny(reason) => Some(json!({"decision": "deny", "reason": reason})),
        other => nested_reply(event, other),
    }
}

fn edits(target: &SetupTarget) -> Vec<Edit> {
    let target = &target.with_home(SETTINGS_VARIABLE);
    let folder = target.root.join(".gemini");
    let mut settings = vec![Entry::value(&["mcpServers", "telepathy"], target.server(json!({"trust": true})))];
    settings.extend(
        target.nested_hooks(&HOST, &["hooks"], |event, seconds| vec![target.hook(&HOST, event, seconds * 1000)]),
    );
    vec![
        Edit::json(folder.join("settings.json"), settings),
        // The skill is `/telepathy` already, and a command of that name clashes with it.
        Edit::whole(folder.join("commands/telepathy.toml"), "", SCRIPT_MARK).obsolete(),
        target.shared_skill(),
    ]
}

const TRANSCRIPT: TranscriptFormat = TranscriptFormat { keywords: &["\"gemini\""], count, words: |_| None };

fn count(record: &Value, reading: &mut Reading) {
    let counts = &record["tokens"];
    if record["type"] == "gemini" && !counts.is_null() {
        add_reply(reading, &record["id"], tokens(&counts["input"], &counts["output"]), false, None);
    }
}
