//! What each file held before `setup`, so that `--remove` can put back exactly that.
//!
//! A record is a private file in the user's state folder, and goes when telepathy is taken out.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::hosts::settings::Edit;
use crate::services::files;
use crate::services::locate::state_file;
use crate::text::fingerprint;

const FOLDER: &str = "setup";

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record {
    /// Where the host looks for the file.
    pub path: PathBuf,
    /// Where links led from there.
    pub target: PathBuf,
    /// The file without anything of ours. `None` if there was no such file.
    pub original: Option<String>,
    /// The fingerprint of what `setup` left. If the file still has it, nobody has changed it since.
    pub written: u64,
    pub made_folders: Vec<PathBuf>,
    /// Whether a `setup` that kept no record had been there first.
    pub was_unrecorded: bool,
}

pub struct Originals {
    pub records: Vec<Record>,
}

impl Originals {
    pub fn load() -> Self {
        let entries = state_file(FOLDER).and_then(|folder| fs::read_dir(folder).ok()).into_iter().flatten();
        let records = entries.filter_map(|entry| serde_json::from_slice(&fs::read(entry.ok()?.path()).ok()?).ok());
        Self { records: records.collect() }
    }

    /// Two paths may lead to one file, and a file may have moved into dotfiles since.
    pub fn find(&self, path: &Path) -> Option<&Record> {
        let target = files::target(path);
        let by_target = self.records.iter().find(|record| record.target == target);
        by_target.or_else(|| self.records.iter().find(|record| record.path == path))
    }

    /// Whether a `setup` wrote this file without keeping its original, as the first release did, or one on another
    /// machine.
    pub fn shows_unrecorded_setup(&self, edit: &Edit) -> bool {
        self.find(&edit.path).map_or_else(|| edit.shows_setup(), |record| record.was_unrecorded)
    }
}

/// Puts `new` in the place of `old`.
pub fn replace(old: Option<&Record>, new: Option<&Record>) -> io::Result<()> {
    if old == new {
        return Ok(());
    }
    let folder = state_file(FOLDER).ok_or(io::ErrorKind::NotFound)?;
    let file = |record: &Record| folder.join(format!("{:016x}", fingerprint(&record.target.to_string_lossy())));
    if let Some(new) = new {
        fs::create_dir_all(&folder)?;
        // Settings may hold keys, and only its owner can read a temporary file.
        let mut draft = tempfile::NamedTempFile::new_in(&folder)?;
        draft.write_all(&serde_json::to_vec(new)?)?;
        draft.as_file().sync_all()?;
        draft.persist(file(new))?;
    }
    match old.map(file) {
        Some(stale) if stale.exists() && new.is_none_or(|new| file(new) != stale) => fs::remove_file(stale),
        _ => Ok(()),
    }
}
