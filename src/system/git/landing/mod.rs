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

/// A repository whose landing lock this process holds, and so may check and land in.
pub struct LockedRepo<'a> {
    /// With the store.
    pub repo: &'a Repo,
    /// [`Repo::landing_lock_file`], locked.
    pub lock: &'a File,
    /// Where the landing worktree is, or is to be made.
    pub worktree: PathBuf,
    /// Folders that may be the main checkout, for [`Repo::checkouts`].
    pub known_folders: Vec<PathBuf>,
}

impl Repo {
    /// It is in the repository, since several teams may land there.
    pub fn landing_lock_file(&self) -> PathBuf {
        self.common_dir.join("telepathy-turn")
    }
}

impl<'a> LockedRepo<'a> {
    /// A run that changes `place`. If we are killed, the lock is held until that git has ended too.
    fn git(&self, repo: &Repo, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Git<'a> {
        repo.git_write(arguments).config("submodule.recurse=false").holding(self.lock)
    }
}
