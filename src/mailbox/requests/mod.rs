//! Whatever waits for an answer.

pub mod dialogs;
pub mod plans;
pub mod questions;
pub mod queue;
