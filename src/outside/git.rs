//! The repository around a folder. Finding it reads git's files, since starting git would cost
//! more than the rest of a send.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

#[derive(Clone, Debug)]
pub struct Repository {
    pub work_tree: PathBuf,
    git_dir: PathBuf,
    /// Shared by every worktree.
    pub common_dir: PathBuf,
}

impl Repository {
    pub fn around(folder: &Path) -> Option<Self> {
        folder.ancestors().find_map(Self::at)
    }

    fn at(work_tree: &Path) -> Option<Self> {
        let dot_git = work_tree.join(".git");
        let git_dir = if fs::metadata(&dot_git).ok()?.is_dir() {
            dot_git
        } else {
            work_tree.join(fs::read_to_string(&dot_git).ok()?.strip_prefix("gitdir:")?.trim())
        };
        git_dir.join("HEAD").exists().then_some(())?;
        let common = fs::read_to_string(git_dir.join("commondir")).unwrap_or_default();
        let common_dir = git_dir.join(common.trim()).canonicalize().ok()?;
        Some(Self { work_tree: work_tree.to_owned(), git_dir, common_dir })
    }

    /// `None` on a detached head.
    pub fn branch(&self) -> Option<String> {
        let head = fs::read_to_string(self.git_dir.join("HEAD")).ok()?;
        Some(head.trim().strip_prefix("ref: refs/heads/")?.to_owned())
    }

    /// The main checkout's folder name.
    pub fn name(&self) -> Option<String> {
        let main = if self.common_dir.ends_with(".git") { self.common_dir.parent()? } else { &self.common_dir };
        Some(main.file_name()?.to_string_lossy().into_owned())
    }
}

/// The files that a commit in `work_tree` would take: the staged ones, or with `all` every change.
pub fn about_to_commit(work_tree: &Path, all: bool) -> Vec<String> {
    let against = if all { "HEAD" } else { "--cached" };
    let output = Command::new("git")
        .current_dir(work_tree)
        .args(["diff", against, "--name-only", "--no-renames", "-z"])
        .output();
    let listed = output.map(|output| String::from_utf8_lossy(&output.stdout).into_owned()).unwrap_or_default();
    listed.split_terminator('\0').map(str::to_owned).collect()
}
