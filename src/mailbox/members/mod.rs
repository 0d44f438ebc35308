//! Who is on the team, whether they are there, and who leads.

pub mod detached_sessions;
pub mod enforcement_gaps;
pub mod groups;
pub mod health;
pub mod launches;
pub mod lead;
pub mod presence;
pub mod relaunch;
mod restrictions;
pub mod roster;
pub mod sessions;
pub mod shutdown;
mod tool_calls;
pub mod usage;
mod usage_limits;
mod wait_reasons;
mod windows;
