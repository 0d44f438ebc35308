//! Finds a repository's checkouts from git's files. `git worktree list` names the git folder in place of a main
//! checkout that lies apart from it, and no branch for one that is being rebased.

use std::fs;
use std::path::{Path, PathBuf};

use super::Repo;
use crate::team::error::{Code, Result};

impl Repo {
    /// Those that are there, the main one first.
    pub fn checkouts(&self, known_folders: &[PathBuf]) -> Vec<Self> {
        let linked = self.linked_git_dirs().filter_map(|git_dir| {
            let dot_git = git_dir.join(fs::read_to_string(git_dir.join("gitdir")).ok()?.trim_end_matches('\n'));
            self.seen_from(&dot_git.parent()?.canonicalize().ok()?)
        });
        self.main_checkout(known_folders).into_iter().chain(linked).collect()
    }

    /// Nothing leads from a separate git folder back to its checkout, so that has to be among `known_folders`.
    pub fn main_checkout(&self, known_folders: &[PathBuf]) -> Option<Self> {
        let main_at = |folder: &Path| self.seen_from(folder).filter(|found| !found.is_worktree());
        let as_submodule = || {
            let config = self.git(["config", "--file"]).args([self.common_dir.join("config")]);
            let folder = config.args(["--get", "core.worktree"]).found().ok()??;
            main_at(&self.common_dir.join(folder).canonicalize().ok()?)
        };
        known_folders
            .iter()
            .map(PathBuf::as_path)
            .chain(self.common_dir.parent())
            .find_map(main_at)
            .or_else(as_submodule)
    }

    /// The checkout that has a branch, or is rebasing it. Fails if there is one that cannot be found.
    pub fn checkout_of(&self, branch: &str, known_folders: &[PathBuf]) -> Result<Option<Self>> {
        let mut checkouts = self.checkouts(known_folders);
        let has_branch = |checkout: &Self| checkout.branch().as_deref() == Some(branch);
        if let Some(index) = checkouts.iter().position(has_branch) {
            return Ok(Some(checkouts.swap_remove(index)));
        }
        let main = Self::open(&self.common_dir);
        if checkouts.first().is_none_or(Self::is_worktree) && has_branch(&main) && !main.is_bare()? {
            let message =
                format!("{branch} is checked out in a folder that is not known. Open the console in that folder");
            return Err(Code::WrongState.error(message, "Then try again."));
        }
        Ok(None)
    }

    /// This repository, with its store, from the work tree in `folder`. `None` if that is not one of its own.
    pub(super) fn seen_from(&self, folder: &Path) -> Option<Self> {
        let found = Self::at(folder).filter(|found| found.common_dir == self.common_dir)?;
        Some(Self { store: self.store.clone(), ..found })
    }

    pub(super) fn linked_git_dirs(&self) -> impl Iterator<Item = PathBuf> {
        fs::read_dir(self.common_dir.join("worktrees")).into_iter().flatten().flatten().map(|entry| entry.path())
    }

    fn is_bare(&self) -> Result<bool> {
        Ok(self.git(["config", "--type=bool", "--get", "core.bare"]).found()?.as_deref() == Some("true"))
    }
}
