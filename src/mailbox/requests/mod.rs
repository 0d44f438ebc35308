//! Whatever waits for an answer.

mod comments;
pub mod dialogs;
pub mod failures;
mod forms;
pub mod late_refusals;
pub mod plans;
pub mod questions;
pub mod queue;
pub mod reviewers;
mod viewed;
