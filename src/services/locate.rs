//! Decides which mailbox a process means.

use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;

use crate::system::git::Repository;
use crate::team::error::{Code, Result};

#[derive(Clone, Debug, Default, clap::Args)]
pub struct Location {
    /// The mailbox's folder [default: telepathy/ in the git folder]
    #[arg(long, global = true, value_name = "DIR", display_order = 102)]
    pub mailbox: Option<PathBuf>,
    /// A named mailbox, for a team that spans repositories
    #[arg(long, global = true, value_name = "NAME", display_order = 103)]
    pub team: Option<String>,
}

impl Location {
    /// Flags come first, then the environment, the repository around `cwd`, and the default team.
    pub fn folder(&self, cwd: &Path) -> Result<PathBuf> {
        if let Some(folder) = &self.mailbox {
            Ok(folder.clone())
        } else if let Some(team) = &self.team {
            team_folder(team)
        } else if let Some(folder) = std::env::var_os("TELEPATHY_MAILBOX").filter(|folder| !folder.is_empty()) {
            Ok(folder.into())
        } else if let Some(team) = env("TELEPATHY_TEAM") {
            team_folder(&team)
        } else if let Some(repository) = Repository::around(cwd) {
            Ok(repository.common_dir.join("telepathy"))
        } else {
            team_folder("default")
        }
    }
}

/// An environment variable, unless it is empty.
pub fn env(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

/// The working folder. One that was deleted is in no repository, which is all that callers ask.
pub fn cwd() -> PathBuf {
    std::env::current_dir().unwrap_or_else(|_| PathBuf::from("/"))
}

pub fn user_folders() -> Result<impl BaseStrategy> {
    etcetera::choose_base_strategy()
        .map_err(|_| Code::System.error("there is no home folder", "Set HOME, or name a folder with --mailbox."))
}

/// Where the person's config, themes and pane profiles are.
pub fn config_folder() -> PathBuf {
    user_folders().map(|folders| folders.config_dir().join("telepathy")).unwrap_or_default()
}

/// A file of ours that belongs to no mailbox.
pub fn state_file(name: &str) -> Option<PathBuf> {
    Some(user_folders().ok()?.state_dir()?.join("telepathy").join(name))
}

fn team_folder(team: &str) -> Result<PathBuf> {
    let is_plain = |c: char| c.is_alphanumeric() || "-_.".contains(c);
    if team.is_empty() || team.len() > 128 || team.starts_with('.') || !team.chars().all(is_plain) {
        let message = format!("\"{}\" cannot be a team's name", crate::text::truncate(team, 40));
        return Err(Code::BadName.error(message, "Use letters, digits, - and _. For a folder, use --mailbox."));
    }
    Ok(user_folders()?.data_dir().join("telepathy/teams").join(team))
}
