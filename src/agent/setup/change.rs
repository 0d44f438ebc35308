//! Writing the files: all of them, or none.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use super::originals::{self, Originals, Record};
use crate::hosts::settings::{Direction, Edit};
use crate::services::files;
use crate::system::disk;
use crate::team::error::{Code, Context, Result};
use crate::text::fingerprint;

pub struct Change {
    pub path: PathBuf,
    /// `None` is no file.
    pub before: Option<String>,
    pub after: Option<String>,
    /// Its record among the originals, and the one that it is to have.
    pub old_record: Option<Record>,
    pub new_record: Option<Record>,
    /// An entry stays that may be either ours or the user's.
    pub keeps_doubtful: bool,
    /// The user's own entry for telepathy gives way to ours.
    pub replaces_own: bool,
}

impl Change {
    /// With `unrecorded`, its host was set up before, and entries that read as `setup` writes them count as ours.
    pub fn new(edit: &Edit, direction: Direction, originals: &Originals, unrecorded: bool) -> Result<Self> {
        let before = edit.read()?;
        let old_record = originals.find(&edit.path).cloned();
        let original = match (&before, &old_record) {
            (None, _) => None,
            (Some(text), Some(record)) if record.written == fingerprint(text) => record.original.clone(),
            // The user's edits to a whole file cannot be told from the rest of it.
            (Some(text), Some(_)) if edit.is_whole_file() => Some(text.clone()),
            (Some(text), Some(record)) => edit.without_ours(text, record.original.as_deref())?,
            (Some(text), None) if direction == Direction::Remove && edit.differs_from_ours(text) => Some(text.clone()),
            (Some(text), None) if unrecorded => edit.without_unrecorded(text)?,
            (Some(text), None) => Some(text.clone()),
        };
        let is_known_edit = edit.is_whole_file() && old_record.is_some();
        let keeps_doubtful =
            !is_known_edit && original.as_deref().is_some_and(|text| edit.is_in_doubt(text, unrecorded));
        let replaces_own = direction == Direction::Add
            && !edit.is_obsolete
            && old_record.is_none()
            && before.as_deref().is_some_and(|text| edit.has_lookalike(text));
        let (after, new_record) = if direction == Direction::Add && !edit.is_obsolete {
            let text = edit.with_ours(before.as_deref().unwrap_or_default())?;
            let target = files::target(&edit.path);
            let record = Record {
                made_folders: old_record
                    .as_ref()
                    .map_or_else(|| missing_folders(&target), |old| old.made_folders.clone()),
                was_unrecorded: unrecorded && originals.shows_unrecorded_setup(edit),
                path: edit.path.clone(),
                target,
                original,
                written: fingerprint(&text),
            };
            (Some(text), Some(record))
        } else if original.as_deref().is_some_and(|text| edit.is_our_whole_file(text)) {
            // It is an edited copy. Without its record, the next `--remove` would take it for ours.
            (original, old_record.clone())
        } else {
            (original, None)
        };

        Ok(Self { path: edit.path.clone(), before, after, old_record, new_record, keeps_doubtful, replaces_own })
    }

    /// Otherwise the file is as it should be, and only its record may change.
    pub fn alters_file(&self) -> bool {
        self.before != self.after
    }

    pub const fn verb(&self, dry_run: bool) -> &'static str {
        let (done, planned) = match (&self.before, &self.after) {
            (_, None) => ("Removed", "Would remove"),
            (Some(_), _) => ("Changed", "Would change"),
            (None, _) => ("Created", "Would create"),
        };
        if dry_run { planned } else { done }
    }

    /// Replacing a file would get round its mode, which is how its owner says to leave it alone.
    pub fn check_writable(&self, hint: &str) -> Result<()> {
        let target = files::target(&self.path);
        let folder = target.ancestors().skip(1).find(|folder| folder.exists());
        if [Some(target.as_path()), folder].into_iter().flatten().any(disk::is_read_only) {
            let message = format!("{} is read-only", self.path.display());
            return Err(Code::System.error(message, format!("No file was changed. {hint}")));
        }
        Ok(())
    }

    fn apply(&self) -> Result<()> {
        let update_record = || {
            originals::replace(self.old_record.as_ref(), self.new_record.as_ref())
                .context("keep a copy of the settings in the state folder")
        };
        // The original is on record for as long as the file differs from it.
        if self.new_record.is_some() {
            update_record()?;
            self.write(self.after.as_deref())
        } else {
            self.write(self.after.as_deref())?;
            update_record()
        }
    }

    fn undo(&self) {
        let _ = self.write(self.before.as_deref());
        let _ = originals::replace(self.new_record.as_ref(), self.old_record.as_ref());
    }

    fn write(&self, text: Option<&str>) -> Result<()> {
        if !self.alters_file() {
            return Ok(());
        }
        match text {
            Some(text) => files::replace(&self.path, |file| file.write_all(text.as_bytes())),
            // A link stays, as it did when it led nowhere.
            None => fs::remove_file(files::target(&self.path)).context(format_args!("remove {}", self.path.display())),
        }
    }
}

/// If one fails, those before it are taken back.
pub fn apply(changes: &[Change]) -> Result<()> {
    for (at, change) in changes.iter().enumerate() {
        if let Err(error) = change.apply() {
            changes[..=at].iter().for_each(Change::undo);
            let begun = changes.iter().filter(|change| change.old_record.is_none());
            remove_made_folders(begun.flat_map(|change| &change.new_record));
            return Err(error);
        }
    }
    // An unrecorded `setup` left no list of its folders, but the skill's is ours by its name.
    for removed in changes.iter().filter(|change| change.before.is_some() && change.after.is_none()) {
        let is_listed = removed.old_record.as_ref().is_some_and(|record| !record.was_unrecorded);
        if !is_listed && let Some(folder) = removed.path.parent().filter(|folder| folder.ends_with("skills/telepathy"))
        {
            let _ = fs::remove_dir(folder);
        }
    }
    let ended = changes.iter().filter(|change| change.new_record.is_none());
    remove_made_folders(ended.flat_map(|change| &change.old_record));
    Ok(())
}

fn missing_folders(file: &Path) -> Vec<PathBuf> {
    file.ancestors().skip(1).take_while(|folder| !folder.exists()).map(Path::to_owned).collect()
}

fn remove_made_folders<'a>(records: impl Iterator<Item = &'a Record>) {
    let mut folders: Vec<&Path> = records.flat_map(|record| &record.made_folders).map(PathBuf::as_path).collect();
    folders.sort_by_key(|folder| std::cmp::Reverse(folder.components().count()));
    for folder in folders {
        // It fails, as it should, for one that has anything in it.
        let _ = fs::remove_dir(folder);
    }
}
