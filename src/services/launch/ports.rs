//! A range of ports for a worktree, so that the servers of two agents do not meet.
//!
//! A range is held by a link to its worktree, named after its first port, in a folder that all the user's teams share.
//! It is free again once that worktree is gone.

use std::ffi::OsString;
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::mailbox::Lock;
use crate::services::locate::state_file;
use crate::system::private;
use crate::team::error::{Code, Context, Result};

/// Below the ports that Linux and macOS give to outgoing connections.
const ALL: Range<u16> = 20_000..32_000;
const EACH: u16 = 20;

pub fn reserve(worktree: &Path) -> Result<()> {
    let homeless = || Code::System.error("there is no home folder to keep the list of ports in", "Set HOME.");
    let folder = links().ok_or_else(homeless)?;
    private::create_dir_all(&folder).context(format_args!("make {}", folder.display()))?;
    let _lock = Lock::wait(&folder.join("lock"), "reserving ports")?;
    if first_port(worktree).is_some() {
        return Ok(());
    }
    let mut all = ALL.step_by(EACH.into()).map(|port| folder.join(port.to_string()));
    let none_left = || Code::System.error("every range of ports is taken", "Remove worktrees that you do not need.");
    let link = all.find(|link| !link.exists()).ok_or_else(none_left)?;
    let _ = fs::remove_file(&link);
    std::os::unix::fs::symlink(worktree, &link).context(format_args!("make {}", link.display()))
}

/// For a host that starts in `folder`. Empty if that is in no worktree with a range.
pub(super) fn variables(folder: &Path) -> Vec<(&'static str, OsString)> {
    let Some(first) = first_port(folder) else { return Vec::new() };
    vec![("PORT", first.to_string().into()), ("TELEPATHY_PORTS", format!("{first}-{}", first + EACH - 1).into())]
}

fn first_port(folder: &Path) -> Option<u16> {
    let mut links = fs::read_dir(links()?).ok()?.flatten();
    let own = links.find(|link| fs::read_link(link.path()).is_ok_and(|worktree| folder.starts_with(worktree)))?;
    own.file_name().to_str()?.parse().ok().filter(|port| ALL.contains(port))
}

fn links() -> Option<PathBuf> {
    state_file("ports")
}
