//! The operating system, other programs, and the files they keep.

pub mod codex;
pub mod diff;
pub mod disk;
pub mod editor;
pub mod gh;
pub mod git;
pub mod herdr;
pub mod merge;
pub mod multiplexer;
pub mod notifications;
pub mod process;
pub mod program;
pub mod reflog;
pub mod refs;
pub mod snapshot;
mod styled;
pub mod tmux;
pub mod worktree;
