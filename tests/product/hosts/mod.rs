//! Hooks, dialogs, the MCP server and setup.

mod dialogs;
mod hooks;
mod mcp;
mod questions;
mod setup;
mod setup_safety;

use crate::support::*;

const ALL_HOSTS: &str = "claude codex gemini copilot droid opencode cursor";

/// What a `PermissionRequest` hook tells its host.
#[track_caller]
fn decision(hook: Running) -> Value {
    hook.finish().exits(0).json()["hookSpecificOutput"]["decision"].take()
}
