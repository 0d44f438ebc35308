//! Writes a tree's files to a folder that is no checkout.

use std::fs;
use std::io;
use std::path::Path;

use super::Repo;
use crate::team::error::{Context, Result};
use crate::team::work::oid::Oid;

impl Repo {
    /// A link becomes a file that names its target, so nothing can be written through it. LFS downloads nothing.
    pub fn export_read_only(&self, tree: &Oid, folder: &Path) -> Result<()> {
        let scratch = tempfile::tempdir().context("make a temporary index")?;
        for arguments in [["read-tree", tree.as_str()], ["checkout-index", "--all"]] {
            self.git(arguments)
                .config("core.splitIndex=false")
                .config("core.sparseCheckout=false")
                .config("core.symlinks=false")
                .env("GIT_INDEX_FILE", scratch.path().join("index"))
                .env("GIT_WORK_TREE", folder)
                .env("GIT_LFS_SKIP_SMUDGE", "1")
                .run()?;
        }
        protect_files(folder).context("make the copy read-only")
    }
}

/// Folders stay writable, so that the copy can be deleted.
fn protect_files(folder: &Path) -> io::Result<()> {
    fs::read_dir(folder)?.try_for_each(|entry| {
        let entry = entry?;
        let metadata = entry.metadata()?;
        if metadata.is_dir() {
            return protect_files(&entry.path());
        }
        let mut permissions = metadata.permissions();
        permissions.set_readonly(true);
        fs::set_permissions(entry.path(), permissions)
    })
}
