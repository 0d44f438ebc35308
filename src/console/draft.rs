//! Keeps the composer's text on disk as it changes, since a closing terminal gives no warning.
//! Each open console has a file of its own, and one that starts takes over a draft that another left.

use std::fs;
use std::path::{Path, PathBuf};

use crate::mailbox::{Lock, Mailbox};
use crate::services::locate::state_file;
use crate::system::private;
use crate::text::fingerprint;

const MOST_CONSOLES: usize = 16;

pub struct DraftFile {
    path: PathBuf,
    /// Among the user's own files, for when the mailbox is gone or its disk is full.
    fallback: Option<PathBuf>,
    saved: String,
    /// Keeps other consoles off this file.
    _lock: Option<Lock>,
}

impl DraftFile {
    pub fn open(mailbox: &Mailbox) -> Self {
        let mut unused = None;
        for number in 1..=MOST_CONSOLES {
            if unused.is_some() && Self::numbered(mailbox.path(), number, None).saved.is_empty() {
                continue;
            }
            let Ok(Some(lock)) = mailbox.lock_draft(number) else { continue };
            let file = Self::numbered(mailbox.path(), number, Some(lock));
            if !file.saved.is_empty() {
                return file;
            }
            unused.get_or_insert(file);
        }
        // Not even a lock can be made on a full disk.
        unused.unwrap_or_else(|| Self::numbered(mailbox.path(), 1, None))
    }

    fn numbered(mailbox: &Path, number: usize, lock: Option<Lock>) -> Self {
        let suffix = if number == 1 { String::new() } else { format!("-{number}") };
        let path = mailbox.join(format!("draft{suffix}.txt"));
        let fallback = state_file(&format!("draft-{:016x}{suffix}.txt", fingerprint(&mailbox.to_string_lossy())));
        let saved = fallback.iter().chain([&path]).find_map(|path| fs::read_to_string(path).ok()).unwrap_or_default();
        Self { path, fallback, saved, _lock: lock }
    }

    pub fn text(&self) -> &str {
        &self.saved
    }

    /// Says whether the text is on disk. A failure leaves the last good copy, and the next call tries again.
    pub fn save(&mut self, text: &str) -> bool {
        let is_kept = || text.is_empty() || self.fallback.iter().chain([&self.path]).any(|path| path.exists());
        if text == self.saved && is_kept() {
            return true;
        }
        let is_written = match (private::write(&self.path, text).is_ok(), &self.fallback) {
            (true, Some(fallback)) => !fallback.exists() || fs::remove_file(fallback).is_ok(),
            (false, Some(fallback)) => private::write_with_folders(fallback, text).is_ok(),
            (is_written, None) => is_written,
        };
        if is_written {
            text.clone_into(&mut self.saved);
        }
        is_written
    }
}
