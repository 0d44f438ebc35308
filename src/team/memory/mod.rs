//! What outlives a session.

pub mod condition;
pub mod handoff;
pub mod item;
pub mod reference;
pub mod suggestion;
