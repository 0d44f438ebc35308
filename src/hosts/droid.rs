//! Factory's Droid.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use super::settings::{Edit, Entry, SetupTarget, is_our_hook_group, read_json};
use super::transcript::TranscriptFormat;
use super::{HookEvent, Host, Quirks, Resume, TurnEnd, Wake, do_not_continue, nested_reply};
use crate::team::members::session::HostName;

const SETTINGS_VARIABLE: &str = "FACTORY_HOME_OVERRIDE";

pub const HOST: Host = Host {
    name: HostName::Droid,
    session_variable: None,
    settings_variable: Some(SETTINGS_VARIABLE),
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
    resume: Some(Resume { word: "--resume", conflicting_flags: &[("--resume", true), ("-r", true)] }),
    edits,
    steps: &[],
    quirks: Quirks {
        transcript: Some(TRANSCRIPT),
        last_words_field: None,
        process_name: Some("droid"),
        dialog_tools: &["AskUser", "ExitSpecMode"],
        session_meta_field: Some("assemblySessionId"),
        turn_end: TurnEnd::ByReply(do_not_continue),
        ..Quirks::NONE
    },
};

/// Droid takes each event's hooks from one file only: its hooks file if that names the event, or else its settings.
/// So ours go where they hide none of the user's.
fn edits(target: &SetupTarget) -> Vec<Edit> {
    let target = &target.with_home(SETTINGS_VARIABLE);
    let folder = target.root.join(".factory");
    let settings = folder.join("settings.json");
    let (usual, older) = (folder.join("hooks.json"), folder.join("hooks/hooks.json"));
    // It reads the older place only while there is no file in the usual one.
    let uses_older = older.exists() && (!usual.exists() || is_all_ours(&read(&usual)));
    let (used, unused) = if uses_older { (older, usual) } else { (usual, older) };

    let (in_file, in_settings) = (read(&used), read(&settings));
    let goes_in_settings = |event: &str| {
        let is_free = |groups: &Value| groups.is_null() || are_our_groups(groups);
        is_free(&in_file[event]) && !is_free(&in_settings["hooks"][event])
    };
    let hooks = |under| target.nested_hooks(&HOST, under, |event, seconds| vec![target.hook(&HOST, event, seconds)]);
    let share = |under, is_settings: bool| -> Vec<Entry> {
        let belongs = |event| goes_in_settings(event) == is_settings;
        let entries = hooks(under).into_iter().zip(HOST.events);
        entries.map(|(entry, (event, _))| if belongs(event) { entry } else { entry.obsolete() }).collect()
    };
    let server = Entry::value(&["mcpServers", "telepathy"], target.server(json!({"type": "stdio"})));

    vec![
        Edit::json(folder.join("mcp.json"), vec![server]),
        // Under an outer "hooks" key, as the other hosts have it, none in a hooks file would run.
        Edit::json(used, share(&[], false)),
        Edit::json(unused, hooks(&[])).obsolete(),
        Edit::json(settings, share(&["hooks"], true)),
        target.shared_skill(),
    ]
}

fn read(file: &Path) -> Value {
    read_json(&fs::read_to_string(file).unwrap_or_default())
}

fn is_all_ours(events: &Value) -> bool {
    events.as_object().is_some_and(|events| !events.is_empty() && events.values().all(are_our_groups))
}

fn are_our_groups(groups: &Value) -> bool {
    groups.as_array().is_some_and(|groups| !groups.is_empty() && groups.iter().all(is_our_hook_group))
}

const TRANSCRIPT: TranscriptFormat = TranscriptFormat { keywords: &["\"assistant\""], count: |_, _| {}, words };

fn words(record: &Value) -> Option<String> {
    let message = &record["message"];
    let parts = message["content"].as_array().filter(|_| message["role"] == "assistant")?;
    Some(parts.iter().filter_map(|part| part["text"].as_str()).collect::<Vec<_>>().join("\n\n"))
}
