//! Who is on the team, whether they are there, and who leads.

pub mod comebacks;
pub mod groups;
pub mod halts;
pub mod health;
mod hold_ups;
pub mod holds;
pub mod lapses;
pub mod launches;
pub mod lead;
pub mod presence;
pub mod roster;
pub mod sessions;
pub mod shutdown;
mod tool_calls;
pub mod usage;
