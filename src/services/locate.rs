//! Decides which mailbox a process means.

use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;

use crate::system::env;
use crate::system::git::Repo;
use crate::system::private;
use crate::team::error::{Code, Context, Result};

#[derive(Clone, Debug, Default, clap::Args)]
pub struct Location {
    /// The mailbox's folder [default: telepathy/ in the git folder]
    #[arg(long, global = true, value_name = "DIR", display_order = 102)]
    pub mailbox: Option<PathBuf>,
    /// A named mailbox, for a team that spans repositories
    #[arg(long, global = true, value_name = "NAME", display_order = 103)]
    pub team: Option<String>,
}

/// The team that a process means.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Team {
    /// The one whose mailbox is in this folder.
    Mailbox(PathBuf),
    Named(String),
    /// That of the repository around this folder, or else the default team.
    Around(PathBuf),
}

impl Location {
    pub fn in_environment() -> Self {
        let mailbox = std::env::var_os("TELEPATHY_MAILBOX").filter(|folder| !folder.is_empty());
        Self { mailbox: mailbox.map(PathBuf::from), team: env("TELEPATHY_TEAM") }
    }

    pub const fn names_a_team(&self) -> bool {
        self.mailbox.is_some() || self.team.is_some()
    }

    /// These flags come first, then the environment, then the folder.
    pub fn choose(&self, environment: &Self, folder: &Path) -> Team {
        for location in [self, environment] {
            if let Some(mailbox) = &location.mailbox {
                return Team::Mailbox(mailbox.clone());
            }
            if let Some(name) = &location.team {
                return Team::Named(name.clone());
            }
        }
        Team::Around(folder.to_owned())
    }

    /// The mailbox's folder, for a process that is no agent's session.
    pub fn folder(&self, cwd: &Path) -> Result<PathBuf> {
        self.choose(&Self::in_environment(), cwd).folder()
    }
}

impl Team {
    pub fn mailbox_in(repository: &Repo) -> PathBuf {
        repository.common_dir.join("telepathy")
    }

    pub fn folder(self) -> Result<PathBuf> {
        match self {
            Self::Mailbox(folder) => Ok(folder),
            Self::Named(name) => team_folder(&name),
            Self::Around(folder) => match Repo::discover(&folder) {
                Some(repository) => Ok(Self::mailbox_in(&repository)),
                None => team_folder("default"),
            },
        }
    }
}

/// The working folder. Only the shell still knows the path of one that was deleted.
pub fn cwd() -> PathBuf {
    std::env::current_dir().unwrap_or_else(|_| Path::new("/").join(env("PWD").unwrap_or_default()))
}

fn user_folders() -> Result<impl BaseStrategy> {
    etcetera::choose_base_strategy()
        .map_err(|_| Code::System.error("there is no home folder", "Set HOME, or name a folder with --mailbox."))
}

/// Where the person's config, themes and pane profiles are.
pub fn config_folder() -> PathBuf {
    user_folders().map(|folders| folders.config_dir().join("telepathy")).unwrap_or_default()
}

/// For what can be made again.
pub fn cache_folder() -> Result<PathBuf> {
    let folder = user_folders()?.cache_dir().join("telepathy");
    private::create_dir_all(&folder).context(format_args!("make {}", folder.display()))?;
    Ok(folder)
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
