//! Joining, roles, presence, stops and launching.

mod enforcement;
mod health;
mod identity;
mod launching;
mod presence;
mod relaunch;
mod roles;
mod roster;
mod shutdown;
mod suspension;
mod usage;
