//! Tells that a mailbox may have changed, without the cost of keeping it open.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::folder::Folder;

/// The files of one mailbox that a commit, a replacement or damage would touch.
pub struct StampedFiles([PathBuf; 2]);

/// Two writes within one tick of the system's clock can leave the same stamp.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stamp([Option<(u64, SystemTime)>; 2]);

impl StampedFiles {
    pub fn of(mailbox: &Path) -> Self {
        let folder = Folder::new(mailbox);
        Self([folder.database(), folder.bell_dir().join("bell")])
    }

    pub fn stamp(&self) -> Stamp {
        Stamp(self.0.each_ref().map(|file| {
            let metadata = fs::metadata(file).ok()?;
            Some((metadata.ino(), metadata.modified().ok()?))
        }))
    }
}

impl Stamp {
    pub fn is_of_same_database(self, other: Self) -> bool {
        self.0[0].map(|(inode, _)| inode) == other.0[0].map(|(inode, _)| inode)
    }
}
