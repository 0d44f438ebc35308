//! Factory's Droid.

use serde_json::json;

use super::{HookEvent, Host, Quirks, Resume, TurnEnd, Wake, do_not_continue, nested_reply};
use crate::agent::setup::{Edit, Entry, Site};
use crate::team::session::HostName;
use crate::team::transcript::Format;

pub const HOST: Host = Host {
    name: HostName::Droid,
    session_variable: None,
    events: &[
        ("SessionStart", HookEvent::Start),
        ("UserPromptSubmit", HookEvent::Prompt),
        ("PreToolUse", HookEvent::BeforeTool),
        ("PostToolUse", HookEvent::AfterTool),
        ("Notification", HookEvent::Notification),
        ("Stop", HookEvent::Stop),
        ("SessionEnd", HookEvent::End),
    ],
    shell_tool: "Execute",
    edit_tools: &["Create", "Edit", "MultiEdit", "ApplyPatch"],
    context_bytes: 9500,
    wake: Wake::Never,
    reply: nested_reply,
    prompt_flag: None,
    resume: Some(Resume { word: "--resume", rivals: &[("--resume", true), ("-r", true)] }),
    edits,
    steps: &[],
    quirks: Quirks {
        transcript: Some(Format::Droid),
        last_words_field: None,
        process_name: Some("droid"),
        dialog_tools: &["AskUser", "ExitSpecMode"],
        session_meta_field: Some("assemblySessionId"),
        turn_end: TurnEnd::ByReply(do_not_continue),
        ..Quirks::NONE
    },
};

fn edits(site: &Site) -> Vec<Edit> {
    let folder = site.root.join(".factory");
    // Under an outer "hooks" key, as the other hosts have it, none would run.
    let hooks = site.nested_hooks(&HOST, &[], |event, seconds| vec![site.hook(&HOST, event, seconds)]);
    vec![
        Edit::json(
            folder.join("mcp.json"),
            vec![Entry::value(&["mcpServers", "telepathy"], site.server(json!({"type": "stdio"})))],
        ),
        Edit::json(folder.join("hooks.json"), hooks),
        site.shared_skill(),
    ]
}
