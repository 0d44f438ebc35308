//! Whatever waits for an answer.

mod comments;
pub mod dialogs;
pub mod late;
pub mod plans;
pub mod questions;
pub mod queue;
