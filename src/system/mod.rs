//! The operating system, other programs, and the files they keep.

mod ansi;
pub mod codex;
pub mod disk;
pub mod editor;
pub mod folder_summary;
pub mod gh;
pub mod git;
pub mod herdr;
pub mod multiplexer;
pub mod notifications;
pub mod private;
pub mod process;
pub mod program;
pub mod shell;
pub mod tail;
pub mod tee;
pub mod tmux;
pub mod tty;

/// An environment variable, unless it is empty.
pub fn env(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}
