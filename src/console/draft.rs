//! Keeps the composer's text on disk as it changes, since a closing terminal gives no warning.

use std::fs;
use std::path::{Path, PathBuf};

use crate::services::locate::state_file;
use crate::text::fingerprint;

pub struct DraftFile {
    path: PathBuf,
    /// Among the user's own files, for when the mailbox is gone or its disk is full.
    spare: Option<PathBuf>,
    saved: String,
}

impl DraftFile {
    pub fn open(mailbox: &Path) -> Self {
        let name = format!("draft-{:016x}.txt", fingerprint(&mailbox.to_string_lossy()));
        let (path, spare) = (mailbox.join("draft.txt"), state_file(&name));
        let saved = spare.iter().chain([&path]).find_map(|path| fs::read_to_string(path).ok()).unwrap_or_default();
        Self { path, spare, saved }
    }

    pub fn text(&self) -> &str {
        &self.saved
    }

    /// Says whether the text is on disk. A failure leaves the last good copy, and the next call tries again.
    pub fn save(&mut self, text: &str) -> bool {
        let is_kept = || text.is_empty() || self.spare.iter().chain([&self.path]).any(|path| path.exists());
        if text == self.saved && is_kept() {
            return true;
        }
        let is_written = match (write(&self.path, text), &self.spare) {
            (true, Some(spare)) => !spare.exists() || fs::remove_file(spare).is_ok(),
            (false, Some(spare)) => {
                spare.parent().is_some_and(|folder| fs::create_dir_all(folder).is_ok()) && write(spare, text)
            }
            (is_written, None) => is_written,
        };
        if is_written {
            text.clone_into(&mut self.saved);
        }
        is_written
    }
}

fn write(path: &Path, text: &str) -> bool {
    let fresh = path.with_extension(std::process::id().to_string());
    fs::write(&fresh, text)
        .and_then(|()| fs::rename(&fresh, path))
        .inspect_err(|_| drop(fs::remove_file(&fresh)))
        .is_ok()
}
