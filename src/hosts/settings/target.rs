//! Where settings go, and the pieces of them that hosts have in common.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::edit::Edit;
use super::entry::{Entry, Ours};
use crate::hosts::{DIALOG_SECONDS, HookEvent, Host};
use crate::system::env;
use crate::system::git::Repo;
use crate::system::program::{self, shell_word};
use crate::team::error::{Code, Result};

#[derive(Clone)]
pub struct SetupTarget {
    /// The home folder, or the repository's root.
    pub root: PathBuf,
    pub in_project: bool,
    /// telepathy, and any flags that name the mailbox.
    pub program: Vec<String>,
    pub mailbox: PathBuf,
    /// The subcommands that a host is to run without asking.
    pub allowed_commands: Vec<&'static str>,
}

impl SetupTarget {
    pub fn new(cwd: &Path, mailbox: &Path, in_project: bool) -> Result<Self> {
        let (root, telepathy) = if in_project {
            let outside =
                || Code::BadInput.error("--project needs a git repository", "Run it in one, or leave out --project.");
            // These files get committed, so they must not name this machine's copy.
            (Repo::discover(cwd).and_then(|repo| repo.work_tree).ok_or_else(outside)?, "telepathy".into())
        } else {
            let no_home = || Code::System.error("there is no home folder", "Set HOME, or use --project.");
            (std::env::home_dir().ok_or_else(no_home)?, program::lasting_telepathy())
        };
        let program = vec![telepathy.to_string_lossy().into_owned()];
        Ok(Self { root, in_project, program, mailbox: mailbox.to_owned(), allowed_commands: Vec::new() })
    }

    /// The user's and the project's, as far as they exist.
    pub fn both(cwd: &Path, mailbox: &Path) -> impl Iterator<Item = Self> {
        [false, true].into_iter().filter_map(|in_project| Self::new(cwd, mailbox, in_project).ok())
    }

    /// A host's settings folder, which the user may have moved with `variable`.
    pub fn folder(&self, variable: &str, usual: &str) -> PathBuf {
        match env(variable) {
            Some(moved) if !self.in_project => moved.into(),
            _ => self.root.join(usual),
        }
    }

    /// The same target, for a host whose `variable` stands in for the whole home folder.
    pub fn with_home(&self, variable: &str) -> Self {
        Self { root: self.folder(variable, ""), ..self.clone() }
    }

    /// The skill, where every host but Claude Code looks for it.
    pub fn shared_skill(&self) -> Edit {
        Edit::skill(&self.root.join(".agents"))
    }

    /// An MCP server entry, with the host's own `fields`.
    pub fn server(&self, mut fields: Value) -> Value {
        fields["command"] = self.program.first().cloned().into();
        fields["args"] = self.program.iter().skip(1).map(String::as_str).chain(["mcp"]).collect();
        fields
    }

    pub fn hook_command(&self, host: &Host, event: &str) -> String {
        let program: Vec<String> = self.program.iter().map(|word| shell_word(word)).collect();
        format!("{} hook {} {event}", program.join(" "), host.name)
    }

    pub fn hook(&self, host: &Host, event: &str, timeout: u64) -> Value {
        json!({"type": "command", "command": self.hook_command(host, event), "timeout": timeout})
    }

    /// One group of hooks for each of the host's events. `hooks` gets the event and its timeout in seconds.
    pub fn nested_hooks(
        &self,
        host: &Host,
        under: &[&'static str],
        hooks: impl Fn(&str, u64) -> Vec<Value>,
    ) -> Vec<Entry> {
        let entry = |&(name, event): &(&'static str, HookEvent)| {
            let seconds = match event {
                HookEvent::Dialog => DIALOG_SECONDS,
                // The most that Codex allows.
                HookEvent::Interrupt | HookEvent::End => 3,
                _ => 30,
            };
            Entry::Items {
                at: [under, &[name]].concat(),
                items: vec![json!({"hooks": hooks(name, seconds)})],
                ours: Ours::Hooks,
            }
        };
        host.events.iter().map(entry).collect()
    }

    /// Opens the mailbox to a sandboxed shell.
    pub fn mailbox_root(&self, at: &[&'static str]) -> Entry {
        Entry::Items { at: at.to_vec(), items: vec![self.mailbox.to_string_lossy().into()], ours: Ours::Mailboxes }
    }
}
