//! The agents' side. The CLI parses and prints; what a command does and says is in `calls`.

mod calls;
mod cli;
mod identity;
mod reply;
mod waiting;
mod wording;

pub use cli::run_cli;
