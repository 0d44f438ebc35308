//! One thing that we add to a settings file, and how to tell it from the user's.

use std::path::Path;

use serde_json::Value;

use super::Direction;
use crate::team::members::session::HostName;

#[derive(Clone)]
pub enum Entry {
    /// An object under a key that is ours. Fields that the user adds to it are kept.
    Value {
        at: Vec<&'static str>,
        value: Value,
        /// No record says what was there before, so it goes only if it reads as `setup` writes it.
        is_unrecorded: bool,
    },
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
    /// With no record, a mailbox in any but the usual places may be the user's own entry.
    UsualMailboxes,
}

impl Entry {
    pub fn value(at: &[&'static str], value: Value) -> Self {
        Self::Value { at: at.to_vec(), value, is_unrecorded: false }
    }

    pub fn items(at: &[&'static str], items: Vec<Value>) -> Self {
        Self::Items { at: at.to_vec(), items, ours: Ours::NoOthers }
    }

    /// The same place with nothing to add, so that what an earlier `setup` put there goes.
    pub fn obsolete(mut self) -> Self {
        if let Self::Items { items, .. } = &mut self {
            items.clear();
        }
        self
    }

    /// For a file whose original is not known.
    pub const fn unrecorded(mut self) -> Self {
        match &mut self {
            Self::Value { is_unrecorded, .. } => *is_unrecorded = true,
            Self::Items { ours: ours @ Ours::Mailboxes, .. } => *ours = Ours::UsualMailboxes,
            Self::Items { .. } => {}
        }
        self
    }

    /// Whether its place has to be made if the file lacks it.
    pub fn adds(&self, direction: Direction) -> bool {
        direction == Direction::Add && !matches!(self, Self::Items { items, .. } if items.is_empty())
    }

    pub fn at(&self) -> &[&'static str] {
        let (Self::Value { at, .. } | Self::Items { at, .. }) = self;
        at
    }
}

impl Ours {
    /// Whether an item that is in the list has to go, given the `items` that we write.
    pub fn drops(self, item: &Value, items: &[Value], direction: Direction) -> bool {
        match (self, direction) {
            (Self::UsualMailboxes, _) => item.as_str().is_some_and(is_usual_mailbox),
            _ if items.contains(item) => direction == Direction::Remove,
            (Self::Hooks, _) => has_only(item, |hook| drops_hook(hook, direction)),
            (Self::Mailboxes, Direction::Remove) => {
                item.as_str().is_some_and(|path| is_usual_mailbox(path) || has_database(path.as_ref()))
            }
            _ => false,
        }
    }
}

/// A repository's or a named team's, even if it has been deleted.
fn is_usual_mailbox(path: &str) -> bool {
    let path = Path::new(path);
    let is_in_git_folder = path.ends_with("telepathy") && path.with_file_name("HEAD").exists() && has_database(path);
    is_in_git_folder
        || path.to_string_lossy().ends_with(".git/telepathy")
        || path.parent().is_some_and(|teams| teams.ends_with("telepathy/teams"))
}

fn has_database(folder: &Path) -> bool {
    folder.join("mailbox.db").exists()
}

/// `setup` replaces a hook like its own, which would otherwise run twice. `--remove` takes only its own.
pub fn drops_hook(hook: &Value, direction: Direction) -> bool {
    if direction == Direction::Add { is_like_our_hook(hook) } else { is_our_hook(hook) }
}

/// Whether it ends by running `telepathy hook HOST EVENT`, even through a wrapper.
pub fn is_like_our_hook(hook: &Value) -> bool {
    hook_program(hook).is_some_and(|words| words.iter().any(|word| word.contains("telepathy")))
}

/// Whether its command is one that `setup` writes, from any folder and for any mailbox.
pub fn is_our_hook(hook: &Value) -> bool {
    hook_program(hook).is_some_and(|words| is_our_program(&words))
}

pub fn is_our_hook_group(group: &Value) -> bool {
    has_only(group, is_our_hook)
}

fn has_only(group: &Value, is_wanted: impl Fn(&Value) -> bool) -> bool {
    group["hooks"].as_array().is_some_and(|hooks| !hooks.is_empty() && hooks.iter().all(is_wanted))
}

/// The words before `hook HOST EVENT`.
fn hook_program(hook: &Value) -> Option<Vec<String>> {
    let words = shell_words::split(hook["command"].as_str()?.trim_end_matches(" --wake")).ok()?;
    let [program @ .., subcommand, host, event] = &words[..] else { return None };
    let is_host = HostName::ALL.iter().any(|name| name.word() == host);
    (subcommand == "hook" && is_host && event.chars().all(char::is_alphanumeric)).then(|| program.to_vec())
}

/// The words before `mcp`, if `found` is a server as `setup` writes it, with no field that `ours` lacks.
pub fn our_server_program(found: &Value, ours: &Value) -> Option<Vec<String>> {
    let command = found["command"].as_array().map_or(std::slice::from_ref(&found["command"]), Vec::as_slice);
    let words = command.iter().chain(found["args"].as_array().into_iter().flatten());
    let mut words: Vec<String> = words.map(|word| word.as_str().map(str::to_owned)).collect::<Option<_>>()?;
    let has_our_fields = found.as_object()?.keys().all(|field| ours.get(field).is_some());
    (has_our_fields && words.pop()? == "mcp" && is_our_program(&words)).then_some(words)
}

/// telepathy itself, with at most a flag that names the mailbox.
fn is_our_program(words: &[String]) -> bool {
    let program = match words {
        [program] => program,
        [program, flag, _] if flag == "--mailbox" || flag == "--team" => program,
        _ => return false,
    };
    program == "telepathy" || (program.starts_with('/') && program.ends_with("/telepathy"))
}
