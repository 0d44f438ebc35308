//! Hooks, dialogs, the MCP server and setup.

mod dialogs;
mod hooks;
mod mcp;
mod questions;
mod setup;
mod setup_safety;
