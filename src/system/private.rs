//! Files and folders that only their owner can read, whatever the umask and the folder around them.

use std::fs::{self, DirBuilder, File, OpenOptions, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt};
use std::path::Path;

use tempfile::NamedTempFile;

pub const FILE_MODE: u32 = 0o600;
const FOLDER_MODE: u32 = 0o700;
/// The bits of a mode that are for the group and for everyone else.
pub const OTHERS: u32 = 0o077;

/// Options that create the file if it is not there.
pub fn file() -> OpenOptions {
    let mut options = File::options();
    options.create(true).mode(FILE_MODE);
    options
}

pub fn create_dir(path: &Path) -> io::Result<()> {
    DirBuilder::new().mode(FOLDER_MODE).create(path)
}

pub fn create_dir_all(path: &Path) -> io::Result<()> {
    DirBuilder::new().mode(FOLDER_MODE).recursive(true).create(path)
}

/// Replaces the file in one step, so that a reader needs no lock.
pub fn write(path: &Path, content: impl AsRef<[u8]>) -> io::Result<()> {
    let mut draft = NamedTempFile::new_in(path.parent().ok_or(io::ErrorKind::InvalidInput)?)?;
    draft.write_all(content.as_ref())?;
    draft.persist(path)?;
    Ok(())
}

/// Like [`write`], making the folders on the way.
pub fn write_with_folders(path: &Path, content: impl AsRef<[u8]>) -> io::Result<()> {
    path.parent().map_or(Ok(()), create_dir_all)?;
    write(path, content)
}

/// Takes away all access but the owner's.
pub fn restrict(path: &Path) -> io::Result<()> {
    fs::set_permissions(path, Permissions::from_mode(fs::metadata(path)?.permissions().mode() & !OTHERS))
}
