//! Lead a team of coding agents from one console, over a shared SQLite file.
//!
//! The library is only the programs' entry points and argument parsers. Imports point down the
//! list below; `console` and `agent` never import each other.
//!
//! | Module | Owns |
//! |---|---|
//! | `console` | the person's side |
//! | `agent` | the agents' side: CLI, MCP server and hooks |
//! | `services` | work that joins the mailbox with other programs |
//! | `hosts` | what differs between agent hosts, with a file for each |
//! | `mailbox` | all SQL, the bell, locks and presence |
//! | `system` | the operating system and other programs: processes, git, gh, tmux, herdr |
//! | `team` | plain types and rules, with no I/O, and the time as an argument |
//! | `text` | decoding, measuring, defusing and phrasing text |

// Everything else is left out, so that this is the only error.
#[cfg(not(unix))]
compile_error!("telepathy runs on Linux and macOS. On Windows, install it inside WSL2.");

#[cfg(unix)]
mod agent;
#[cfg(unix)]
mod console;
#[cfg(unix)]
mod hosts;
#[cfg(unix)]
mod mailbox;
#[cfg(unix)]
mod services;
#[cfg(unix)]
mod system;
#[cfg(unix)]
mod team;
#[cfg(all(unix, test))]
mod testing;
#[cfg(unix)]
mod text;

#[cfg(all(unix, feature = "test-support"))]
pub use console::headless::run_headless;
#[cfg(unix)]
pub use {
    agent::{cli_parser, run_cli},
    console::{console_parser, run_console},
};
