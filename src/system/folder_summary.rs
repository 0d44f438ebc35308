//! How much a folder holds, and whether that is still the same.

use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::{fs, io};

use crate::text::fingerprint;

#[derive(Default)]
pub struct FolderSummary {
    pub files: usize,
    pub bytes: u64,
    /// Changes when a file is added, removed, renamed, replaced or written.
    pub stamp: u64,
}

/// Of a file, or of everything under a folder. No link is followed.
pub fn of(path: &Path) -> io::Result<FolderSummary> {
    let mut contents = FolderSummary::default();
    let mut pending = vec![path.to_owned()];
    while let Some(path) = pending.pop() {
        let facts = path.symlink_metadata()?;
        if facts.is_dir() {
            for entry in fs::read_dir(&path)? {
                pending.push(entry?.path());
            }
            continue;
        }
        // Not the time of the last status change, which moves when a hard link elsewhere is removed.
        let identity = (&path, facts.ino(), facts.len(), facts.mtime(), facts.mtime_nsec());
        contents.files += 1;
        contents.bytes = contents.bytes.saturating_add(facts.len());
        contents.stamp = contents.stamp.wrapping_add(fingerprint(&format!("{identity:?}")));
    }
    Ok(contents)
}
