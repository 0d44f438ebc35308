//! Gemini CLI.

use serde_json::{Value, json};

use super::{
    HookEvent, Host, Quirks, Response, Resume, TurnEnd, Wake, do_not_continue, is_under_variable, nested_reply,
};
use crate::agent::setup::{Edit, Entry, SCRIPT_MARK, Site};
use crate::team::session::HostName;
use crate::team::transcript::Format;

pub const HOST: Host = Host {
    name: HostName::Gemini,
    session_variable: None,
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
    resume: Some(Resume { word: "--resume", rivals: &[("--resume", true), ("-r", true)] }),
    edits,
    steps: &["Trust the project's folder when Gemini CLI asks, or it runs no hooks there."],
    quirks: Quirks {
        transcript: Some(Format::Gemini),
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

fn edits(site: &Site) -> Vec<Edit> {
    let site = &site.with_home("GEMINI_CLI_HOME");
    let folder = site.root.join(".gemini");
    let mut settings = vec![Entry::value(&["mcpServers", "telepathy"], site.server(json!({"trust": true})))];
    settings
        .extend(site.nested_hooks(&HOST, &["hooks"], |event, seconds| vec![site.hook(&HOST, event, seconds * 1000)]));
    vec![
        Edit::json(folder.join("settings.json"), settings),
        // The skill is `/telepathy` already, and a command of that name clashes with it.
        Edit::whole(folder.join("commands/telepathy.toml"), "", SCRIPT_MARK).retired(),
        site.shared_skill(),
    ]
}
