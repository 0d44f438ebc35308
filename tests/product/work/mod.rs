//! Tasks, plans, claims, reviews, landings and worktrees.
//!
//! The project in these tests is a repository called `shop`. A topic whose tests all start from the same state builds
//! that in a `Shop` type of its own, and [`helpers`] has what the topics share.

mod autopilot;
mod board;
mod checks;
mod claims;
mod git_environment;
mod handovers;
mod helpers;
mod import;
mod landing;
mod model_based;
mod plans;
mod pull_requests;
mod reviews;
mod scopes;
mod snapshots;
mod tasks;
mod turns;
mod usage_limits;
mod whole_loop;
mod worktrees;
