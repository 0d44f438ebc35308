//! The agents' side. The CLI, the MCP server and hooks parse and print; what a call does and says is
//! in `commands`.

mod advice;
mod cli;
mod commands;
mod hook;
mod interrupt;
mod mcp;
#[cfg(test)]
mod parity;
mod program;
mod reply;
mod session;
mod setup;
mod sleeper;
mod stdio;
mod waiting;
mod waking;
mod wording;

pub use program::{cli_parser, run_cli};
