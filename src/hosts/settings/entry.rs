//! One thing that we add to a settings file, and how to tell it from the user's.

use std::path::Path;

use serde_json::Value;

use super::Direction;
use crate::team::members::session::HostName;

#[derive(Clone)]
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
    /// Those mailboxes whose path names telepathy. With no record, any other folder may be the user's own entry.
    NamedMailboxes,
}

impl Entry {
    pub fn value(at: &[&'static str], value: Value) -> Self {
        Self::Value { at: at.to_vec(), value }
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

    /// For a file whose original is not known. Every other kind of entry names telepathy as it is.
    pub const fn only_named(mut self) -> Self {
        if let Self::Items { ours: ours @ Ours::Mailboxes, .. } = &mut self {
            *ours = Ours::NamedMailboxes;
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
            (Self::NamedMailboxes, _) => {
                item.as_str().is_some_and(|path| path.split('/').any(|part| part == "telepathy"))
                    && Self::Mailboxes.drops(item, items, direction)
            }
            _ if items.contains(item) => direction == Direction::Remove,
            (Self::Hooks, _) => is_our_hook_group(item),
            (Self::Mailboxes, Direction::Remove) => item.as_str().is_some_and(is_mailbox),
            _ => false,
        }
    }
}

/// A mailbox that has been deleted is recognised by its path.
fn is_mailbox(path: &str) -> bool {
    path.ends_with(".git/telepathy")
        || path.contains("/telepathy/teams/")
        || Path::new(path).join("mailbox.db").exists()
}

/// Whether it runs `telepathy hook HOST EVENT`, from any folder and for any mailbox.
pub fn is_our_hook(hook: &Value) -> bool {
    let line = hook["command"].as_str().unwrap_or_default();
    let words: Vec<&str> = line.trim_end_matches(" --wake").rsplitn(4, ' ').collect();
    let [_event, host, "hook", program] = words[..] else { return false };
    program.contains("telepathy") && HostName::ALL.iter().any(|name| name.word() == host)
}

pub fn is_our_hook_group(group: &Value) -> bool {
    group["hooks"].as_array().is_some_and(|hooks| !hooks.is_empty() && hooks.iter().all(is_our_hook))
}
