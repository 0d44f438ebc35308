//! OpenCode. It has no command hooks, so a small plugin calls ours.

use serde_json::{Value, json};

use super::{Host, Moment, Response, Wake};
use crate::agent::setup::{Edit, Entry, Site};
use crate::team::HostName;

const PLUGIN: &str = include_str!("../../../assets/hosts/opencode-plugin.js");

pub const HOST: Host = Host {
    name: HostName::OpenCode,
    // Our plugin sets it.
    session_variable: Some("TELEPATHY_OPENCODE_SESSION"),
    markers: &["OPENCODE_PID"],
    events: &[
        ("session.created", Moment::Start),
        ("chat.message", Moment::Prompt),
        ("tool.execute.before", Moment::BeforeTool),
        ("tool.execute.after", Moment::AfterTool),
        ("session.compacted", Moment::Compacting),
        ("session.idle", Moment::Stop),
        ("session.deleted", Moment::End),
    ],
    shell_tool: "bash",
    edit_tools: &["write", "edit", "multiedit", "patch", "apply_patch"],
    context_bytes: 9500,
    wake: Wake::OnExit,
    reply,
    prompt_flag: Some("--prompt"),
    edits,
    steps: &[],
};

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
    let config = Some(folder.join("opencode.jsonc"))
        .filter(|file| file.exists())
        .unwrap_or_else(|| folder.join("opencode.json"));
    let command = [site.program.as_slice(), &["mcp".to_owned()]].concat();
    vec![
        Edit::json(config, vec![Entry::value(&["mcp", "telepathy"], json!({"type": "local", "command": command}))]),
        Edit::whole(plugins.join("telepathy.js"), PLUGIN.replace(r#"["telepathy"]"#, &json!(site.program).to_string())),
        site.shared_skill(),
    ]
}
