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

use crate::support::*;

/// Puts `script` on PATH as `claude`, and sets it up. `$TELEPATHY` in it is the program under test.
fn install_claude(team: &Team, script: &str) {
    team.script("claude", &format!("TELEPATHY='{CLI}'\n{script}"));
    team.ok("setup claude");
}
