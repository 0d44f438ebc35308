//! Tasks, plans, claims, reviews, landings and worktrees.

mod autopilot;
mod board;
mod checks;
mod claims;
mod clean;
mod git;
mod handovers;
mod import;
mod landing;
mod model;
mod new_worktrees;
mod plans;
mod pull_requests;
mod reviews;
mod scopes;
mod snapshots;
mod tasks;
mod whole_loop;
mod worktrees;
