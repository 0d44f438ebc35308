//! Starting a host for the console.

use std::path::Path;

use crate::system::{program, tmux};
use crate::team::error::{Code, Result};
use crate::team::name;
use crate::team::session::HostName;

pub fn check(host: HostName, member: &str) -> Result<()> {
    name::check(member)?;
    if program::on_path(host.program()).is_none() {
        return Err(
            Code::NoSuchItem.error(format!("{} is not on PATH", host.program()), "Install it, or name another host.")
        );
    }
    Ok(())
}

/// Runs `telepathy launch` in a new tmux window.
pub fn in_new_window(mailbox: &Path, host: HostName, member: &str, role: Option<&str>) -> Result<()> {
    check(host, member)?;
    let telepathy = program::telepathy().to_string_lossy().into_owned();
    let mailbox = format!("--mailbox={}", mailbox.display());
    let role = role.map(|role| format!("--role={role}"));
    let mut argv = vec![&*telepathy, &mailbox, "launch", host.word(), member];
    argv.extend(role.as_deref());
    tmux::new_window(member, &argv)
}
