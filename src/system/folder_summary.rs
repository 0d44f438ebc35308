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
    let mut summary = FolderSummary::default();
    let mut pending = vec![path.to_owned()];
    while let Some(path) = pending.pop() {
        let metadata = path.symlink_metadata()?;
        if metadata.is_dir() {
            for entry in fs::read_dir(&path)? {
                pending.push(entry?.path());
            }
            continue;
        }
        // Not the time of the last status change, which moves when a hard link elsewhere is removed.
        let identity = (&path, metadata.ino(), metadata.len(), metadata.mtime(), metadata.mtime_nsec());
        summary.files += 1;
        summary.bytes = summary.bytes.saturating_add(metadata.len());
        summary.stamp = summary.stamp.wrapping_add(fingerprint(&format!("{identity:?}")));
    }
    Ok(summary)
}
