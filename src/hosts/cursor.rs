//! Cursor, through MCP alone.

use serde_json::json;

use super::settings::{Edit, Entry, SetupTarget};
use super::{Host, Quirks, Wake};
use crate::team::members::session::HostName;

pub const HOST: Host = Host {
    name: HostName::Cursor,
    session_variable: None,
    settings_variable: None,
    events: &[],
    shell_tool: "Shell",
    edit_tools: &[],
    context_bytes: 0,
    wake: Wake::Never,
    reply: |_, _| None,
    prompt_flag: None,
    resume: None,
    edits,
    steps: &["Enable the telepathy server when Cursor asks. It gets no hooks, so nothing is enforced there."],
    quirks: Quirks::NONE,
};

fn edits(target: &SetupTarget) -> Vec<Edit> {
    let server = Entry::value(&["mcpServers", "telepathy"], target.server(json!({"type": "stdio"})));
    vec![Edit::json(target.root.join(".cursor/mcp.json"), vec![server]), target.shared_skill()]
}
