//! Keeps the composer's text on disk as it changes, since a closing terminal gives no warning.

use std::fs;
use std::path::{Path, PathBuf};

pub struct DraftFile {
    path: PathBuf,
    saved: String,
}

impl DraftFile {
    pub fn open(mailbox: &Path) -> Self {
        let path = mailbox.join("draft.txt");
        Self { saved: fs::read_to_string(&path).unwrap_or_default(), path }
    }

    pub fn text(&self) -> &str {
        &self.saved
    }

    /// A failure leaves the last good copy, and the next call tries again.
    pub fn save(&mut self, text: String) {
        if text == self.saved {
            return;
        }
        let fresh = self.path.with_extension(std::process::id().to_string());
        match fs::write(&fresh, &text).and_then(|()| fs::rename(&fresh, &self.path)) {
            Ok(()) => self.saved = text,
            Err(_) => drop(fs::remove_file(fresh)),
        }
    }
}
