//! Work that the console and agents both need, and that joins the mailbox with files and other programs.

pub mod alerts;
pub mod conditions;
pub mod files;
pub mod journal;
pub mod known;
pub mod launch;
pub mod locate;
pub mod panes;
pub mod promotion;
pub mod reviews;
pub mod teams;
pub mod transcripts;
pub mod when;
pub mod workplace;
pub mod worktrees;
