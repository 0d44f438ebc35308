//! Whatever waits for an answer.

mod comments;
pub mod dialogs;
mod forms;
pub mod late;
pub mod plans;
pub mod questions;
pub mod queue;
pub mod reviewers;
pub mod stalls;
mod viewed;
