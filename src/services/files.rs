//! Reading other people's files, and writing them without ever leaving half of one.

use std::fs::{self, File, Permissions};
use std::io::{self, Read};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use tempfile::{Builder, NamedTempFile};

use crate::system::disk::resolved;
use crate::system::private;
use crate::team::error::{Code, Context, Result};
use crate::team::limits;
use crate::text::decode;

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// At most a message's worth. `name` is for errors.
pub fn read_text(source: io::Result<impl Read>, name: &str) -> Result<String> {
    // Room for a byte order mark, and for one byte that shows there is more.
    const MOST: usize = limits::BODY_BYTES + 3;
    let mut bytes = Vec::new();
    source.and_then(|source| source.take(MOST as u64 + 1).read_to_end(&mut bytes)).map_err(|cause| {
        Code::BadInput.error(format!("could not read {name}: {cause}"), "Check that it is a readable text file.")
    })?;
    if bytes.len() > MOST {
        return Err(limits::too_large(name));
    }
    decode(&bytes).ok_or_else(|| limits::binary(name))
}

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

/// Replaces a file in one step. A link stays a link, and the file keeps its mode. A new one follows the umask.
pub fn replace(path: &Path, write: impl FnOnce(&mut File) -> io::Result<()>) -> Result<()> {
    replace_with_mode(path, 0o644, |draft| {
        let keep_mode = fs::metadata(path).map_or(Ok(()), |old| draft.as_file().set_permissions(old.permissions()));
        keep_mode.and_then(|()| write(draft.as_file_mut())).context(format_args!("write {}", path.display()))
    })
}

/// Like [`replace`], for a copy of what the mailbox holds, which only its owner may read.
pub fn replace_privately<T>(path: &Path, write: impl FnOnce(&mut NamedTempFile) -> Result<T>) -> Result<T> {
    replace_with_mode(path, private::FILE_MODE, write)
}

fn replace_with_mode<T>(path: &Path, mode: u32, write: impl FnOnce(&mut NamedTempFile) -> Result<T>) -> Result<T> {
    let doing = format!("write {}", path.display());
    let target = target(path);
    let folder = target.parent().unwrap_or(&target);
    fs::create_dir_all(folder).context(&doing)?;
    let mut draft = Builder::new().permissions(Permissions::from_mode(mode)).tempfile_in(folder).context(&doing)?;
    let written = write(&mut draft)?;
    let finish = || {
        draft.as_file().sync_all()?;
        draft.persist(&target)?;
        File::open(folder)?.sync_all()
    };
    finish().context(&doing).map(|()| written)
}
