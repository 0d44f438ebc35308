//! What the team is working on. `effects` is the one way in which a piece of work changes state.

pub mod attempts;
mod attribution;
mod autopilot;
pub mod board;
mod checkouts;
mod checks;
pub mod claims;
mod effects;
pub mod expired_claims;
pub mod handovers;
mod landing_queue;
pub mod landings;
mod pull_requests;
mod report;
mod revert;
mod reviews;
pub mod scopes;
pub mod snapshots;
pub mod submit;
pub mod tasks;
pub mod worktrees;
