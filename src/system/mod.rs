//! The operating system, other programs, and the files they keep.

pub mod codex;
pub mod contents;
pub mod disk;
pub mod editor;
pub mod gh;
pub mod git;
pub mod herdr;
pub mod multiplexer;
pub mod notifications;
pub mod private;
pub mod process;
pub mod program;
pub mod shell;
mod styled;
pub mod tail;
pub mod tee;
pub mod tmux;

/// An environment variable, unless it is empty.
pub fn env(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}
