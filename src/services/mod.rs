//! Work that the console and agents both need, and that joins the mailbox with files and other programs.

pub mod alerts;
pub mod autopilot;
pub mod checkout;
pub mod conditions;
pub mod files;
pub mod handover;
pub mod hook_log;
pub mod jobs;
pub mod launch;
pub mod locate;
pub mod panes;
pub mod phrasing;
pub mod promotion;
pub mod registry;
pub mod teams;
pub mod usage;
pub mod when;
pub mod work;
pub mod worktrees;
