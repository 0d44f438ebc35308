//! GitHub Copilot CLI.

use std::path::Path;

use serde_json::{Value, json};

use super::settings::{Edit, Entry, SetupTarget};
use super::transcript::{TranscriptFormat, add_reply, tokens};
use super::{HookEvent, Host, Quirks, Response, Resume, Wake, is_under_variable, nested_reply};
use crate::team::members::session::HostName;
use crate::team::members::transcript::Reading;
use crate::text::parse_bounded;

const SETTINGS_VARIABLE: &str = "COPILOT_HOME";

pub const HOST: Host = Host {
    name: HostName::Copilot,
    session_variable: Some("COPILOT_AGENT_SESSION_ID"),
    settings_variable: Some(SETTINGS_VARIABLE),
    // permissionRequest is left out: it fires even for calls that are already allowed.
    events: &[
        ("sessionStart", HookEvent::Start),
        ("userPromptSubmitted", HookEvent::Prompt),
        ("preToolUse", HookEvent::BeforeTool),
        ("postToolUse", HookEvent::AfterTool),
        ("notification", HookEvent::Notification),
        ("preCompact", HookEvent::Compacting),
        ("agentStop", HookEvent::Stop),
        ("sessionEnd", HookEvent::End),
    ],
    shell_tool: "bash",
    edit_tools: &["create", "edit", "apply_patch"],
    context_bytes: 9500,
    wake: Wake::ByAgent,
    reply,
    prompt_flag: Some("--interactive"),
    resume: Some(Resume {
        word: "--resume",
        conflicting_flags: &[("--resume", true), ("--session-id", true), ("--continue", false)],
    }),
    edits,
    steps: &[
        "Start it with `--allow-tool telepathy --allow-tool 'shell(telepathy:*)'`, or allow the tools when it asks.",
    ],
    quirks: Quirks {
        transcript: Some(TRANSCRIPT),
        last_words_field: None,
        normalize_input,
        dialog_tools: &["ask_user", "exit_plan_mode"],
        keeps_plans_at,
        ..Quirks::NONE
    },
};

/// Its fields are in camel case, and a tool's arguments may be JSON in a string.
/// A subagent has a session id of its own, where other hosts give the parent's.
fn normalize_input(input: &mut Value) {
    let Some(fields) = input.as_object_mut() else { return };
    let spellings = [
        ("parentAgentId", "session_id"),
        ("sessionId", "session_id"),
        ("agentId", "agent_id"),
        ("toolName", "tool_name"),
        ("toolArgs", "tool_input"),
        ("transcriptPath", "transcript_path"),
    ];
    for (own, usual) in spellings {
        if let Some(value) = fields.remove(own).filter(|value| !value.is_null()) {
            fields.entry(usual).or_insert(value);
        }
    }
    if let Some(arguments) = fields.get_mut("tool_input")
        && let Some(json) = arguments.as_str()
        && let Ok((parsed, _)) = parse_bounded(json.as_bytes())
    {
        *arguments = parsed;
    }
}

/// Each session has a folder of its own, with one plan in it.
fn keeps_plans_at(file: &Path, _cwd: &Path) -> bool {
    let in_usual_place = file.ancestors().nth(2).is_some_and(|folder| folder.ends_with(".copilot/session-state"));
    file.ends_with("plan.md") && (in_usual_place || is_under_variable(file, SETTINGS_VARIABLE, "session-state"))
}

fn reply(event: &str, response: Response<'_>) -> Option<Value> {
    match response {
        Response::Context(text) => Some(json!({"additionalContext": text})),
        Response::Deny(reason) => Some(json!({"permissionDecision": "deny", "permissionDecisionReason": reason})),
        other => nested_reply(event, other),
    }
}

fn edits(target: &SetupTarget) -> Vec<Edit> {
    let folder = target.folder(SETTINGS_VARIABLE, ".copilot");
    let (servers, hooks) = if target.in_project {
        (target.root.join(".mcp.json"), target.root.join(".github/hooks"))
    } else {
        (folder.join("mcp-config.json"), folder.join("hooks"))
    };
    let events = HOST.events.iter().map(|(event, _)| {
        // Copilot denies a tool whose hook fails, as it would once telepathy is uninstalled.
        let command = format!("{} || true", target.hook_command(&HOST, event));
        ((*event).to_owned(), json!([{"type": "command", "bash": command, "timeoutSec": 30}]))
    });
    let file = json!({"version": 1, "hooks": Value::Object(events.collect())});
    vec![
        Edit::json(servers, vec![Entry::value(&["mcpServers", "telepathy"], target.server(json!({})))]),
        Edit::whole(hooks.join("telepathy.json"), format!("{file:#}\n"), " hook copilot "),
        target.shared_skill(),
    ]
}

const TRANSCRIPT: TranscriptFormat =
    TranscriptFormat { keywords: &["\"session.usage_record\"", "\"assistant.message\""], count, words };

fn count(record: &Value, reading: &mut Reading) {
    if record["type"] != "session.usage_record" {
        return;
    }
    let usage = &record["data"]["usage"];
    let tokens = tokens(&usage["inputTokens"], &usage["outputTokens"]);
    let is_side_call = usage["interactionType"].as_str().is_some_and(|kind| kind != "conversation-agent");
    add_reply(reading, &usage["apiCallId"], tokens, is_side_call, usage["maxPromptTokens"].as_u64());
}

fn words(record: &Value) -> Option<String> {
    let is_own_message = record["type"] == "assistant.message" && record["agentId"].is_null();
    record["data"]["content"].as_str().filter(|_| is_own_message).map(str::to_owned)
}
