//! Starting a host for the console.

use std::path::Path;

use crate::system::{program, tmux};
use crate::team::error::{Code, Result};
use crate::team::name;
use crate::team::session::HostName;

pub fn check(host: HostName, member: &str) -> Result<()> {
    name::check(member)?;
    let missing =
        || Code::NoSuchItem.error(format!("{} is not on PATH", host.program()), "Install it, or name another host.");
    program::on_path(host.program()).map(drop).ok_or_else(missing)
}

/// Runs `telepathy launch` in a new tmux window.
pub fn in_new_window(mailbox: &Path, host: HostName, member: &str, role: Option<&str>) -> Result<()> {
    check(host, member)?;
    let (telepathy, mailbox) = (program::telepathy(), format!("--mailbox={}", mailbox.display()));
    let (telepathy, role) = (telepathy.to_string_lossy(), role.map(|role| format!("--role={role}")));
    let argv = [&*telepathy, &mailbox, "launch", host.word(), member].into_iter().chain(role.as_deref());
    tmux::new_window(member, &argv.collect::<Vec<_>>())
}
