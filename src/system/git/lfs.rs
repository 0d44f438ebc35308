//! Git LFS, which keeps a file's content apart from git's objects. A tree has only a pointer to it.

use std::fs;
use std::path::{Path, PathBuf};

use super::Repo;
use super::store::files_in;
use crate::system::disk::{identity, is_read_only};
use crate::team::error::{Context, Result};

const LFS: &str = "lfs";

impl Repo {
    /// Has LFS put content in the store, where it cannot write to the repository, as in Codex's sandbox.
    pub(super) fn lfs_setting(&self) -> Option<String> {
        let waiting = self.waiting_folder().filter(|_| is_read_only(&self.common_dir))?;
        Some(format!("lfs.storage={}", waiting.display()))
    }

    /// Moves to the repository the content that was put in the store for it, so that its pointers can be checked out.
    /// From then on it is LFS's to prune.
    pub fn take_lfs_content(&self) -> Result<()> {
        let Some(waiting) = self.waiting_folder() else { return Ok(()) };
        let files = Vec::from_iter(
            files_in(&waiting.join("objects")).flat_map(|first| files_in(&first)).flat_map(|second| files_in(&second)),
        );
        if files.is_empty() || is_read_only(&self.common_dir) {
            return Ok(());
        }
        let storage = self.git(["config", "--get", "lfs.storage"]).found()?;
        let storage = self.common_dir.join(storage.as_deref().unwrap_or(LFS));
        for file in &files {
            let Ok(name) = file.strip_prefix(&waiting) else { continue };
            move_file(file, &storage.join(name)).context("move a file of Git LFS to the repository")?;
        }
        Ok(())
    }

    /// A team may span repositories. This one is known by its identity, which a move leaves as it is.
    fn waiting_folder(&self) -> Option<PathBuf> {
        Some(self.store.as_ref()?.join(LFS).join(identity(&self.common_dir)?))
    }
}

/// Also from one disk to another.
fn move_file(from: &Path, to: &Path) -> std::io::Result<()> {
    to.parent().map_or(Ok(()), fs::create_dir_all)?;
    let draft = to.with_extension("tmp");
    fs::copy(from, &draft)?;
    fs::rename(draft, to)?;
    fs::remove_file(from)
}
