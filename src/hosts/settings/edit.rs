//! Our part of one settings file.

use std::path::{Path, PathBuf};
use std::{fs, io};

use serde_json::Value;

use super::entry::{Entry, is_like_our_hook, is_our_hook, our_server_program};
use super::{Direction, json, toml, unparsable};
use crate::hosts::Host;
use crate::team::error::{Error, Result};

const SKILL: &str = include_str!("../../../assets/skill/SKILL.md");

const SKILL_MARK: &str = "Work in a team of coding agents that a person leads from the telepathy console.";
/// How our scripts begin.
pub const SCRIPT_MARK: &str = "Written by `telepathy setup`.";

pub struct Edit {
    pub path: PathBuf,
    content: Content,
    pub is_obsolete: bool,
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
        let is_obsolete = !entries.iter().any(|entry| entry.adds(Direction::Add));
        Self { path, content: Content::Json(entries), is_obsolete }
    }

    pub const fn toml(path: PathBuf, entries: Vec<Entry>) -> Self {
        Self { path, content: Content::Toml(entries), is_obsolete: false }
    }

    pub fn whole(path: PathBuf, text: impl Into<String>, mark: &'static str) -> Self {
        Self { path, content: Content::Whole { text: text.into(), mark }, is_obsolete: false }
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
        if self.is_obsolete || !before.contains("telepathy") || mentions(&before, first_event) == 0 {
            return None;
        }
        let after = self.with_ours(&before).ok()?;
        let events = host.events.iter().map(|(event, _)| *event);
        Some(events.filter(|event| mentions(&after, event) > mentions(&before, event)).collect())
    }

    /// Something that an earlier `setup` may have written, and that this one takes out.
    pub fn obsolete(self) -> Self {
        Self { is_obsolete: true, ..self }
    }

    /// Whether the file has any of our entries, whoever put them there.
    pub fn has_ours(&self) -> bool {
        let Ok(Some(text)) = self.read() else { return false };
        self.finds_ours_in(&text)
    }

    fn finds_ours_in(&self, text: &str) -> bool {
        self.without_ours(text, None).is_ok_and(|rest| rest.as_deref() != Some(text))
    }

    /// Whether some `setup` wrote this file. Only hooks and whole files show that, since a user may have added
    /// the rest by hand.
    pub fn shows_setup(&self) -> bool {
        let Ok(Some(text)) = self.read() else { return false };
        self.is_our_whole_file(&text) || self.has_hook(&text, is_our_hook)
    }

    /// Whether something like ours is in `text`, from which what was certainly ours has been taken. With a record,
    /// only a hook that the user has wrapped can be in doubt.
    pub fn is_in_doubt(&self, text: &str, is_unrecorded: bool) -> bool {
        self.has_hook(text, is_like_our_hook) || (is_unrecorded && self.finds_ours_in(text))
    }

    /// Whether `text` has a hook or a server, or is a whole file, that `setup` takes over, although no `setup` wrote it so.
    pub fn has_lookalike(&self, text: &str) -> bool {
        let (entries, settings) = match &self.content {
            Content::Json(entries) => (entries, json::read(text)),
            Content::Toml(entries) => (entries, ::toml::from_str(text).unwrap_or_default()),
            Content::Whole { mark, .. } => return !text.contains(mark),
        };
        let is_other_server = |entry: &Entry| {
            let found = place_of(entry, &settings);
            matches!(entry, Entry::Value { value, .. } if !found.is_null() && our_server_program(found, value).is_none())
        };
        entries.iter().any(is_other_server) || self.has_hook(text, |hook| is_like_our_hook(hook) && !is_our_hook(hook))
    }

    fn has_hook(&self, text: &str, is_wanted: fn(&Value) -> bool) -> bool {
        let Content::Json(entries) = &self.content else { return false };
        let settings = json::read(text);
        let groups = entries.iter().filter_map(|entry| place_of(entry, &settings).as_array()).flatten();
        groups.filter_map(|group| group["hooks"].as_array()).flatten().any(is_wanted)
    }

    /// The program and flags that an earlier `setup` wrote into this file's server.
    pub fn written_program(&self) -> Option<Vec<String>> {
        let Content::Json(entries) = &self.content else { return None };
        let settings = json::read(&self.read().ok()??);
        entries.iter().find_map(|entry| match entry {
            Entry::Value { value, .. } => our_server_program(place_of(entry, &settings), value),
            Entry::Items { .. } => None,
        })
    }

    /// Whether it is a whole file that `setup` would write otherwise: the user's edit of it, or another release's.
    pub fn differs_from_ours(&self, found: &str) -> bool {
        !self.is_obsolete && matches!(&self.content, Content::Whole { text, .. } if text != found)
    }

    pub const fn is_whole_file(&self) -> bool {
        matches!(self.content, Content::Whole { .. })
    }

    pub fn is_our_whole_file(&self, text: &str) -> bool {
        matches!(self.content, Content::Whole { mark, .. } if text.contains(mark))
    }

    pub fn read(&self) -> Result<Option<String>> {
        match fs::read(&self.path) {
            Ok(bytes) => String::from_utf8(bytes).map(Some).map_err(|_| self.named(unparsable("it is not UTF-8"))),
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(cause) => Err(Error::io(format_args!("read {}", self.path.display()), &cause)),
        }
    }

    pub fn with_ours(&self, text: &str) -> Result<String> {
        self.edit(text, None, Direction::Add)
    }

    /// For a file that has changed since `setup`. What its `original` had stays, even if it looks like ours.
    pub fn without_ours(&self, text: &str, original: Option<&str>) -> Result<Option<String>> {
        if self.is_our_whole_file(text) {
            return Ok(None);
        }
        let rest = self.edit(text, original, Direction::Remove)?;
        // A file that held nothing but our entries goes with them, unless it is a link into dotfiles.
        let is_empty = rest.chars().all(|c| c.is_whitespace() || "{}".contains(c));
        let goes = is_empty && rest != text && original.is_none() && !self.path.is_symlink();
        Ok(if goes { None } else { Some(rest) })
    }

    /// For a file whose original is not known. Only entries that read as `setup` writes them go.
    pub fn without_unrecorded(&self, text: &str) -> Result<Option<String>> {
        let unrecorded = |entries: &[Entry]| entries.iter().cloned().map(Entry::unrecorded).collect();
        let content = match &self.content {
            Content::Json(entries) => Content::Json(unrecorded(entries)),
            Content::Toml(entries) => Content::Toml(unrecorded(entries)),
            Content::Whole { .. } => return self.without_ours(text, None),
        };
        Self { path: self.path.clone(), content, is_obsolete: self.is_obsolete }.without_ours(text, None)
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

fn place_of<'a>(entry: &Entry, settings: &'a Value) -> &'a Value {
    entry.at().iter().fold(settings, |value, key| &value[key])
}

fn mentions(text: &str, event: &str) -> usize {
    text.split(|c: char| !c.is_alphanumeric() && c != '.').filter(|word| *word == event).count()
}
