//! What each call does and says, whichever front end it came through.

pub mod board;
pub mod brief;
pub mod claims;
pub mod mail;
pub mod maintenance;
pub mod members;
pub mod memory;
pub mod panes;
pub mod plans;
pub mod questions;
pub mod report;
pub mod shutdown;
