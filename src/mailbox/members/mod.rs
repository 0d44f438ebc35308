//! Who is on the team, whether they are there, and who leads.

pub mod detached_sessions;
pub mod enforcement_gaps;
pub mod groups;
pub mod health;
pub mod launches;
pub mod lead;
mod limits;
pub mod presence;
pub mod relaunch;
mod restrictions;
pub mod roster;
pub mod sessions;
pub mod shutdown;
mod tool_calls;
pub mod usage;
mod wait_reasons;
mod windows;
