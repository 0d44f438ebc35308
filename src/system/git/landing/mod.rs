//! Puts a tree on a branch as one commit: first the commit is made, and then the branch moves with its checkout.

mod branch;
mod commit;
mod submodules;
mod undo;
mod worktree;

pub use branch::Moved;

use std::ffi::OsStr;
use std::fs::File;
use std::path::PathBuf;

use super::Repo;
use super::run::Git;

/// The right to land in a repository, which one process has at a time.
pub struct Turn<'a> {
    /// With the store.
    pub repo: &'a Repo,
    /// [`Repo::turn_file`], locked.
    pub lock: &'a File,
    /// Where the landing worktree is, or is to be made.
    pub worktree: PathBuf,
    /// Folders that may be the main checkout, for [`Repo::checkouts`].
    pub known_folders: Vec<PathBuf>,
}

impl Repo {
    /// It is in the repository, since several teams may land there.
    pub fn turn_file(&self) -> PathBuf {
        self.common_dir.join("telepathy-turn")
    }
}

impl<'a> Turn<'a> {
    /// A run that changes `place`. If we are killed, the turn lasts until that git has ended too.
    fn git(&self, place: &Repo, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Git<'a> {
        place.git_write(arguments).config("submodule.recurse=false").holding(self.lock)
    }
}
