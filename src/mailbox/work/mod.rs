//! What the team is working on.

pub mod board;
pub mod claims;
pub mod moves;
pub mod scopes;
pub mod tasks;
