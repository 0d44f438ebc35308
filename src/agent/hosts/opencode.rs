//! OpenCode. It has no command hooks, so a small plugin calls ours.

use std::path::Path;

use serde_json::{Value, json};

use super::{HookEvent, Host, Quirks, Response, Wake};
use crate::agent::setup::{Edit, Entry, Site};
use crate::team::session::HostName;

const PLUGIN: &str = include_str!("../../../assets/hosts/opencode-plugin.js");

pub const HOST: Host = Host {
    name: HostName::OpenCode,
    // Our plugin sets it.
    session_variable: Some("TELEPATHY_OPENCODE_SESSION"),
    events: &[
        ("session.created", HookEvent::Start),
        ("chat.message", HookEvent::Prompt),
        ("tool.execute.before", HookEvent::BeforeTool),
        ("tool.execute.after", HookEvent::AfterTool),
        ("session.compacted", HookEvent::Compacting),
        ("session.idle", HookEvent::Stop),
        ("session.deleted", HookEvent::End),
    ],
    shell_tool: "bash",
    edit_tools: &["write", "edit", "multiedit", "patch", "apply_patch"],
    context_bytes: 9500,
    wake: Wake::OnExit,
    reply,
    prompt_flag: Some("--prompt"),
    edits,
    steps: &[],
    quirks: Quirks { marker_variable: Some("OPENCODE_PID"), keeps_plans_at, ..Quirks::NONE },
};

/// In the project, or outside git in its own data folder.
fn keeps_plans_at(file: &Path, _cwd: &Path) -> bool {
    file.parent().is_some_and(|folder| folder.ends_with(".opencode/plans") || folder.ends_with("opencode/plans"))
}

fn reply(event: &str, response: Response<'_>) -> Option<Value> {
    match response {
        Response::Context(text) if event != "session.created" => Some(json!({"context": text})),
        Response::Deny(reason) => Some(json!({"deny": reason})),
        _ => None,
    }
}

fn edits(site: &Site) -> Vec<Edit> {
    let (folder, plugins) = if site.in_project {
        (site.root.clone(), site.root.join(".opencode/plugins"))
    } else {
        let folder = site.folder("XDG_CONFIG_HOME", ".config").join("opencode");
        (folder.clone(), folder.join("plugins"))
    };
    let with_comments = folder.join("opencode.jsonc");
    let config = if with_comments.exists() { with_comments } else { folder.join("opencode.json") };
    let command = [site.program.as_slice(), &["mcp".to_owned()]].concat();
    vec![
        Edit::json(config, vec![Entry::value(&["mcp", "telepathy"], json!({"type": "local", "command": command}))]),
        Edit::whole(plugins.join("telepathy.js"), PLUGIN.replace(r#"["telepathy"]"#, &json!(site.program).to_string())),
        site.shared_skill(),
    ]
}
