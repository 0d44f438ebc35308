//! Our part of one settings file, and the change that it comes to.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{Direction, json, toml, unparsable};
use crate::agent::hosts::Host;
use crate::services::files;
use crate::team::error::{Context, Error, Result};

const SKILL: &str = include_str!("../../../assets/skill/SKILL.md");

pub struct Edit {
    pub path: PathBuf,
    content: Content,
}

enum Content {
    Json(Vec<Entry>),
    Toml(Vec<Entry>),
    /// A file that is ours alone.
    Whole(String),
}

pub enum Entry {
    /// An object under a key that is ours. Fields that the user adds to it are kept.
    Value { at: Vec<&'static str>, value: Value },
    /// Items of a list that others add to as well.
    Items { at: Vec<&'static str>, items: Vec<Value>, ours: Ours },
}

/// Which other items of a list an earlier `setup` wrote.
#[derive(Clone, Copy)]
pub enum Ours {
    NoOthers,
    /// They are replaced, as when telepathy has moved.
    Hooks,
    /// They are other repositories', and go only with `--remove`.
    Mailboxes,
}

impl Entry {
    pub fn value(at: &[&'static str], value: Value) -> Self {
        Self::Value { at: at.to_vec(), value }
    }

    pub fn items(at: &[&'static str], items: Vec<Value>) -> Self {
        Self::Items { at: at.to_vec(), items, ours: Ours::NoOthers }
    }

    pub fn at(&self) -> &[&'static str] {
        let (Self::Value { at, .. } | Self::Items { at, .. }) = self;
        at
    }
}

impl Ours {
    /// Whether an item that is in the list has to go, given the `items` that we write.
    pub fn drops(self, item: &Value, items: &[Value], direction: Direction) -> bool {
        let is_our_hook = |hook: &Value| {
            hook["command"].as_str().is_some_and(|line| line.contains("telepathy") && line.contains(" hook "))
        };
        match (self, direction) {
            _ if items.contains(item) => direction == Direction::Remove,
            (Self::Hooks, _) => {
                item["hooks"].as_array().is_some_and(|hooks| !hooks.is_empty() && hooks.iter().all(is_our_hook))
            }
            (Self::Mailboxes, Direction::Remove) => {
                item.as_str().is_some_and(|path| path.ends_with(".git/telepathy") || path.contains("/telepathy/teams/"))
            }
            _ => false,
        }
    }
}

pub struct Change {
    pub path: PathBuf,
    existed: bool,
    /// `None` deletes the file.
    text: Option<String>,
}

impl Edit {
    pub const fn json(path: PathBuf, entries: Vec<Entry>) -> Self {
        Self { path, content: Content::Json(entries) }
    }

    pub const fn toml(path: PathBuf, entries: Vec<Entry>) -> Self {
        Self { path, content: Content::Toml(entries) }
    }

    pub fn whole(path: PathBuf, text: impl Into<String>) -> Self {
        Self { path, content: Content::Whole(text.into()) }
    }

    pub fn skill(folder: &Path) -> Self {
        Self::whole(folder.join("skills/telepathy/SKILL.md"), SKILL)
    }

    /// The events for which `setup` would add a hook, or `None` if this file has none of our hooks.
    ///
    /// It counts how often the file names each event, since that works for settings and for a plugin
    /// alike, and whichever program and mailbox the hooks name.
    pub fn missing_hooks(&self, host: &Host) -> Option<Vec<&'static str>> {
        let (first_event, _) = host.events.first()?;
        let before = fs::read_to_string(&self.path).ok()?;
        if !before.contains("telepathy") || mentions(&before, first_event) == 0 {
            return None;
        }
        let Some(change) = self.change(Direction::Add).ok()? else { return Some(Vec::new()) };
        let after = change.text?;
        let events = host.events.iter().map(|(event, _)| *event);
        Some(events.filter(|event| mentions(&after, event) > mentions(&before, event)).collect())
    }

    /// `None` when the file is already as it should be.
    pub fn change(&self, direction: Direction) -> Result<Option<Change>> {
        let named =
            |error: Error| Error { message: format!("{} cannot be parsed: {error}", self.path.display()), ..error };
        let before = match fs::read(&self.path) {
            Ok(bytes) => Some(String::from_utf8(bytes).map_err(|_| named(unparsable("it is not UTF-8")))?),
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => None,
            Err(cause) => return Err(Error::io(format_args!("read {}", self.path.display()), &cause)),
        };
        let whole = before.as_deref().unwrap_or_default();
        let (mark, text) = whole.split_at(if whole.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 });
        let after = match &self.content {
            Content::Whole(_) if direction == Direction::Remove => None,
            Content::Whole(ours) => Some(ours.clone()),
            _ if before.is_none() && direction == Direction::Remove => None,
            Content::Json(entries) => Some(format!("{mark}{}", json::edit(text, entries, direction).map_err(named)?)),
            Content::Toml(entries) => Some(format!("{mark}{}", toml::edit(text, entries, direction).map_err(named)?)),
        };
        if after == before {
            return Ok(None);
        }
        // A file that held nothing but our entries goes with them, unless it is a link into dotfiles.
        let text =
            after.filter(|text| self.path.is_symlink() || !text.chars().all(|c| c.is_whitespace() || "{}".contains(c)));
        Ok(Some(Change { path: self.path.clone(), existed: before.is_some(), text }))
    }
}

fn mentions(text: &str, event: &str) -> usize {
    text.split(|c: char| !c.is_alphanumeric() && c != '.').filter(|word| *word == event).count()
}

impl Change {
    pub const fn verb(&self, dry_run: bool) -> &'static str {
        let (done, planned) = match (self.existed, &self.text) {
            (_, None) => ("Removed", "Would remove"),
            (true, _) => ("Changed", "Would change"),
            (false, _) => ("Created", "Would create"),
        };
        if dry_run { planned } else { done }
    }

    pub fn apply(&self) -> Result<()> {
        match &self.text {
            Some(text) => files::replace(&self.path, |file| file.write_all(text.as_bytes())),
            None => fs::remove_file(&self.path).context(format_args!("remove {}", self.path.display())),
        }
    }
}
