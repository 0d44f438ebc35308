//! The files in a mailbox's folder.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::lock::Lock;
use crate::system::disk::is_read_only;
use crate::system::private;
use crate::team::error::{Code, Error, Result};
use crate::team::next_step::NextStep;

#[derive(Clone, Debug)]
pub struct Folder(PathBuf);

impl Folder {
    pub fn new(path: &Path) -> Self {
        Self(std::path::absolute(path).unwrap_or_else(|_| path.to_owned()))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn database(&self) -> PathBuf {
        self.0.join("mailbox.db")
    }

    /// The bell has a folder to itself, so that watching it reports nothing else.
    pub fn bell_dir(&self) -> PathBuf {
        self.0.join("bell")
    }

    pub fn presence(&self) -> PathBuf {
        self.0.join("presence")
    }

    pub fn edits(&self) -> PathBuf {
        self.0.join("edits")
    }

    pub fn usage(&self) -> PathBuf {
        self.0.join("usage")
    }

    pub fn enforcement_gaps(&self) -> PathBuf {
        self.0.join("lapses")
    }

    pub fn lock_file(&self, name: &str) -> PathBuf {
        self.0.join("locks").join(name)
    }

    /// A lock for something whose name will not do as a file's, such as a path.
    pub fn lock_file_for(&self, purpose: &str, name: &str) -> PathBuf {
        self.lock_file(&format!("{purpose}-{:016x}", crate::text::fingerprint(name)))
    }

    /// Writers queue here, which is fairer than SQLite's sleep and retry.
    pub fn lock_for_writing(&self) -> Result<Lock> {
        Lock::wait(&self.lock_file("write"), "writing to the mailbox")
    }

    pub fn create(&self) -> Result<()> {
        private::create_dir_all(&self.0).map_err(|cause| match cause.kind() {
            ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => self.read_only(),
            _ => Error::io(format_args!("create the mailbox folder {}", self.0.display()), &cause),
        })
    }

    /// Closes what is ours to other users. The folder itself may have been chosen by the person, and hold more.
    pub fn make_private(&self) {
        let is_ours = |name: &str| {
            ["bell", "edits", "lapses", "locks", "objects", "presence", "usage"].contains(&name)
                || name.starts_with("mailbox.db")
                || name == "draft.txt"
        };
        for entry in fs::read_dir(&self.0).into_iter().flatten().flatten() {
            if entry.file_name().to_str().is_some_and(is_ours) {
                // Not every file system has modes.
                let _ = private::restrict(&entry.path());
            }
        }
    }

    /// Asks before anything is touched.
    pub fn check_writable(&self) -> Result<()> {
        if is_read_only(&self.0) || is_read_only(&self.database()) { Err(self.read_only()) } else { Ok(()) }
    }

    fn read_only(&self) -> Error {
        Code::MailboxReadOnly
            .error(format!("the mailbox at {} is read-only", self.0.display()), "Make it writable.")
            .then(NextStep::SetUp)
    }
}

/// Opens a small file in one of the mailbox's subfolders, which are made on first use.
/// The mailbox's own folder never is: a deleted mailbox stays deleted.
pub fn open_small(path: &Path) -> io::Result<File> {
    let open = || private::file().read(true).write(true).open(path);
    open().or_else(|cause| match path.parent() {
        Some(parent) if cause.kind() == ErrorKind::NotFound => {
            // Another process may make it first; the second open tells.
            let _ = private::create_dir(parent);
            open()
        }
        _ => Err(cause),
    })
}

/// A record is JSON padded to this size, so that one write replaces it whole.
const RECORD_BYTES: usize = 512;

pub fn write_record(file: &File, record: &impl Serialize) -> io::Result<()> {
    let mut bytes = serde_json::to_vec(record)?;
    bytes.resize(RECORD_BYTES, b' ');
    file.write_all_at(&bytes, 0)
}

pub fn read_record<T: DeserializeOwned>(file: &File) -> Option<T> {
    let mut bytes = [0; RECORD_BYTES];
    let length = file.read_at(&mut bytes, 0).ok()?;
    serde_json::from_slice(&bytes[..length]).ok()
}
