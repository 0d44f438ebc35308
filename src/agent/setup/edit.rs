//! Our part of one settings file, and the change that it comes to.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::change::Change;
use super::entry::{Entry, is_our_hook};
use super::ledger::{Ledger, Record};
use super::{Direction, json, toml, unparsable};
use crate::agent::hosts::Host;
use crate::services::files;
use crate::team::error::{Error, Result};
use crate::text::fingerprint;

const SKILL: &str = include_str!("../../../assets/skill/SKILL.md");

const SKILL_MARK: &str = "Work in a team of coding agents that a person leads from the telepathy console.";
/// How our scripts begin.
pub const SCRIPT_MARK: &str = "Written by `telepathy setup`.";

pub struct Edit {
    pub path: PathBuf,
    content: Content,
    is_retired: bool,
}

enum Content {
    Json(Vec<Entry>),
    Toml(Vec<Entry>),
    /// A file that is ours alone. Every release's version has the `mark`, and a user's file of that name has not.
    Whole {
        text: String,
        mark: &'static str,
    },
}

impl Edit {
    pub fn json(path: PathBuf, entries: Vec<Entry>) -> Self {
        let is_retired = !entries.iter().any(|entry| entry.adds(Direction::Add));
        Self { path, content: Content::Json(entries), is_retired }
    }

    pub const fn toml(path: PathBuf, entries: Vec<Entry>) -> Self {
        Self { path, content: Content::Toml(entries), is_retired: false }
    }

    pub fn whole(path: PathBuf, text: impl Into<String>, mark: &'static str) -> Self {
        Self { path, content: Content::Whole { text: text.into(), mark }, is_retired: false }
    }

    pub fn skill(folder: &Path) -> Self {
        Self::whole(folder.join("skills/telepathy/SKILL.md"), SKILL, SKILL_MARK)
    }

    /// The events for which `setup` would add a hook, or `None` if this file has none of our hooks.
    ///
    /// It counts how often the file names each event, since that works for settings and for a plugin
    /// alike, and whichever program and mailbox the hooks name.
    pub fn missing_hooks(&self, host: &Host) -> Option<Vec<&'static str>> {
        let (first_event, _) = host.events.first()?;
        let before = fs::read_to_string(&self.path).ok()?;
        if self.is_retired || !before.contains("telepathy") || mentions(&before, first_event) == 0 {
            return None;
        }
        let after = self.with_ours(&before).ok()?;
        let events = host.events.iter().map(|(event, _)| *event);
        Some(events.filter(|event| mentions(&after, event) > mentions(&before, event)).collect())
    }

    /// Something that an earlier `setup` may have written, and that this one takes out.
    pub fn retired(self) -> Self {
        Self { is_retired: true, ..self }
    }

    /// Whether the file has any of our entries, whoever put them there.
    pub fn has_ours(&self) -> bool {
        let Ok(Some(text)) = self.read() else { return false };
        self.without_ours(&text, None).is_ok_and(|rest| rest.as_ref() != Some(&text))
    }

    /// Whether a `setup` wrote this file without keeping its original, as the first release did, or one on another
    /// machine. Only hooks and whole files show that, since a user may have added the rest by hand.
    pub fn shows_unrecorded_setup(&self, ledger: &Ledger) -> bool {
        if let Some(record) = ledger.find(&self.path) {
            return record.was_unrecorded;
        }
        let Ok(Some(text)) = self.read() else { return false };
        match &self.content {
            Content::Whole { mark, .. } => text.contains(mark),
            Content::Toml(_) => false,
            Content::Json(entries) => {
                let settings = json::read(&text);
                let lists = entries.iter().map(|entry| entry.at().iter().fold(&settings, |value, key| &value[key]));
                let groups = lists.filter_map(|list| list.as_array()).flatten();
                groups.filter_map(|group| group["hooks"].as_array()).flatten().any(is_our_hook)
            }
        }
    }

    pub fn is_unrecorded_whole_file(&self, ledger: &Ledger) -> bool {
        matches!(self.content, Content::Whole { .. }) && self.shows_unrecorded_setup(ledger)
    }

    /// With `unrecorded`, its host was set up before, and all entries like ours count as ours.
    pub fn change(&self, direction: Direction, ledger: &Ledger, unrecorded: bool) -> Result<Change> {
        let before = self.read()?;
        let old_record = ledger.find(&self.path).cloned();
        let original = match (&before, &old_record) {
            (None, _) => None,
            (Some(text), Some(record)) if record.written == fingerprint(text) => record.original.clone(),
            // The user's edits to a whole file cannot be told from the rest of it.
            (Some(text), Some(_)) if matches!(self.content, Content::Whole { .. }) => Some(text.clone()),
            (Some(text), Some(record)) => self.without_ours(text, record.original.as_deref())?,
            (Some(text), None) if unrecorded => self.without_ours(text, None)?,
            (Some(text), None) => Some(text.clone()),
        };
        let (after, new_record) = if direction == Direction::Add && !self.is_retired {
            let text = self.with_ours(before.as_deref().unwrap_or_default())?;
            let target = files::target(&self.path);
            let record = Record {
                made_folders: old_record
                    .as_ref()
                    .map_or_else(|| missing_folders(&target), |old| old.made_folders.clone()),
                was_unrecorded: unrecorded && self.shows_unrecorded_setup(ledger),
                path: self.path.clone(),
                target,
                original,
                written: fingerprint(&text),
            };
            (Some(text), Some(record))
        } else if original.as_deref().is_some_and(|text| self.is_our_whole_file(text)) {
            // It is an edited copy. Without its record, the next `--remove` would take it for ours.
            (original, old_record.clone())
        } else {
            (original, None)
        };

        Ok(Change { path: self.path.clone(), before, after, old_record, new_record })
    }

    fn is_our_whole_file(&self, text: &str) -> bool {
        matches!(self.content, Content::Whole { mark, .. } if text.contains(mark))
    }

    fn read(&self) -> Result<Option<String>> {
        match fs::read(&self.path) {
            Ok(bytes) => String::from_utf8(bytes).map(Some).map_err(|_| self.named(unparsable("it is not UTF-8"))),
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(cause) => Err(Error::io(format_args!("read {}", self.path.display()), &cause)),
        }
    }

    fn with_ours(&self, text: &str) -> Result<String> {
        self.edit(text, None, Direction::Add)
    }

    /// For a file that has changed since `setup`. What its `original` had stays, even if it looks like ours.
    fn without_ours(&self, text: &str, original: Option<&str>) -> Result<Option<String>> {
        if self.is_our_whole_file(text) {
            return Ok(None);
        }
        let rest = self.edit(text, original, Direction::Remove)?;
        // A file that held nothing but our entries goes with them, unless it is a link into dotfiles.
        let is_empty = rest.chars().all(|c| c.is_whitespace() || "{}".contains(c));
        let goes = is_empty && rest != text && original.is_none() && !self.path.is_symlink();
        Ok(if goes { None } else { Some(rest) })
    }

    fn edit(&self, whole: &str, original: Option<&str>, direction: Direction) -> Result<String> {
        let text = json::without_byte_order_mark(whole);
        let original = json::without_byte_order_mark(original.unwrap_or_default());
        let edited = match &self.content {
            Content::Whole { text: ours, .. } if direction == Direction::Add => return Ok(ours.clone()),
            Content::Whole { .. } => return Ok(whole.to_owned()),
            Content::Json(entries) => json::edit(text, original, entries, direction),
            Content::Toml(entries) => toml::edit(text, original, entries, direction),
        };
        let mark = &whole[..whole.len() - text.len()];
        Ok(format!("{mark}{}", edited.map_err(|error| self.named(error))?))
    }

    fn named(&self, error: Error) -> Error {
        Error { message: format!("{} cannot be parsed: {error}", self.path.display()), ..error }
    }
}

fn missing_folders(file: &Path) -> Vec<PathBuf> {
    file.ancestors().skip(1).take_while(|folder| !folder.exists()).map(Path::to_owned).collect()
}

fn mentions(text: &str, event: &str) -> usize {
    text.split(|c: char| !c.is_alphanumeric() && c != '.').filter(|word| *word == event).count()
}
