//! What the team is working on.

pub mod board;
pub mod claims;
pub mod lapsed_claims;
pub mod moves;
pub mod scopes;
pub mod tasks;
pub mod worktrees;
