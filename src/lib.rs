//! Lead a team of coding agents from one console, over a shared SQLite file.
//!
//! The library is the two programs' entry points and nothing else. Imports point down the
//! list below; `console` and `agent` never import each other.
//!
//! | Module | Owns |
//! |---|---|
//! | `console` | the person's side |
//! | `agent` | the agents' side: CLI, MCP server and hooks |
//! | `services` | work that joins the mailbox with other programs |
//! | `mailbox` | all SQL, the bell, locks and presence |
//! | `system` | the operating system and other programs: processes, git, gh, tmux, herdr |
//! | `team` | plain types and rules, with no I/O and no clock |
//! | `text` | wrapping, cutting and defusing text |

mod agent;
mod console;
mod mailbox;
mod services;
mod system;
mod team;
#[cfg(test)]
mod testing;
mod text;

pub use agent::run_cli;
pub use console::run_console;
