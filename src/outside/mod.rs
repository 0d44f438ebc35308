//! Other programs, and the files they keep.

pub mod git;
pub mod program;
pub mod tmux;
