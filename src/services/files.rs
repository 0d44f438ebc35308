//! Writing other people's files without ever leaving half of one.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use super::workplace::resolved;
use crate::team::error::{Context, Result};

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// The file that writing to `path` means, also behind a link to one that is not there yet.
pub fn target(path: &Path) -> PathBuf {
    let mut target = resolved(path);
    for _ in 0..MOST_LINKS {
        let Ok(next) = fs::read_link(&target) else { break };
        target.pop();
        target = resolved(&target.join(next));
    }
    target
}

/// Replaces a file in one step. A link stays a link, and the file keeps its mode.
pub fn replace(path: &Path, write: impl FnOnce(&mut File) -> io::Result<()>) -> Result<()> {
    let target = target(path);
    let attempt = || {
        let folder = target.parent().unwrap_or(&target);
        fs::create_dir_all(folder)?;
        let mut fresh = tempfile::NamedTempFile::new_in(folder)?;
        let mode = fs::metadata(&target).map_or_else(|_| Permissions::from_mode(0o644), |file| file.permissions());
        fresh.as_file().set_permissions(mode)?;
        write(fresh.as_file_mut())?;
        fresh.as_file().sync_all()?;
        fresh.persist(&target).map(drop).map_err(|failure| failure.error)
    };
    attempt().context(format_args!("write {}", path.display()))
}
