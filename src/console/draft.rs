//! Keeps the composer's text on disk as it changes, since a closing terminal gives no warning.

use std::fs;
use std::path::{Path, PathBuf};

use crate::services::locate::state_file;
use crate::text::fingerprint;

pub struct DraftFile {
    path: PathBuf,
    /// Among the user's own files, for when the mailbox is gone or its disk is full.
    fallback: Option<PathBuf>,
    saved: String,
}

impl DraftFile {
    pub fn open(mailbox: &Path) -> Self {
        let name = format!("draft-{:016x}.txt", fingerprint(&mailbox.to_string_lossy()));
        let path = mailbox.join("draft.txt");
        let fallback = state_file(&name);
        let saved = fallback.iter().chain([&path]).find_map(|path| fs::read_to_string(path).ok()).unwrap_or_default();
        Self { path, fallback, saved }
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
        let is_written = match (write(&self.path, text), &self.fallback) {
            (true, Some(fallback)) => !fallback.exists() || fs::remove_file(fallback).is_ok(),
            (false, Some(fallback)) => {
                fallback.parent().is_some_and(|folder| fs::create_dir_all(folder).is_ok()) && write(fallback, text)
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
    let temporary = path.with_extension(std::process::id().to_string());
    let is_written = fs::write(&temporary, text).is_ok() && fs::rename(&temporary, path).is_ok();
    if !is_written {
        let _ = fs::remove_file(&temporary);
    }
    is_written
}
