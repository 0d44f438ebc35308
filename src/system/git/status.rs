//! How a work tree and its index differ from what is committed.

use std::path::Path;

use super::Repo;
use super::run::SHORT_TIMEOUT;
use crate::team::error::Result;

const IGNORED: &str = "!! ";

/// What a work tree has that no commit does.
#[derive(Default)]
pub struct Uncommitted {
    /// Changed or untracked.
    pub files: Vec<String>,
    /// Each ignored file, or folder that is ignored whole.
    pub ignored: Vec<String>,
    /// The repositories and worktrees among the ignored files, and the submodules that have been checked out.
    pub repositories: Vec<String>,
}

impl Repo {
    /// What git has stopped in the middle of.
    pub fn operation_under_way(&self) -> Option<&'static str> {
        let signs = [
            ("rebase-merge", "rebase"),
            ("rebase-apply", "rebase"),
            ("MERGE_HEAD", "merge"),
            ("CHERRY_PICK_HEAD", "cherry-pick"),
            ("REVERT_HEAD", "revert"),
        ];
        signs.iter().find(|(file, _)| self.git_dir.join(file).exists()).map(|(_, operation)| *operation)
    }

    pub fn has_conflicts(&self) -> Result<bool> {
        Ok(!self.git(["ls-files", "--unmerged"]).bytes()?.is_empty())
    }

    pub fn is_ignored(&self, file: &Path) -> Result<bool> {
        Ok(self.git(["check-ignore", "--quiet", "--"]).args([file]).found()?.is_some())
    }

    pub fn ignored_among(&self, paths: &[String]) -> Result<Vec<String>> {
        // With `./`, git reads no name as a pattern.
        let input: String = paths.iter().flat_map(|path| ["./", path, "\0"]).collect();
        let ignored = self.git(["check-ignore", "-z", "--stdin"]).input(input.as_bytes()).found()?.unwrap_or_default();
        Ok(ignored.split('\0').filter_map(|path| path.strip_prefix("./")).map(str::to_owned).collect())
    }

    /// The files that a commit would take: the staged ones, or with `all` every change.
    pub fn about_to_commit(&self, all: bool) -> Result<Vec<String>> {
        let against = if all { "HEAD" } else { "--cached" };
        self.git(["diff", against, "--name-only", "--no-renames", "-z", "--"]).timeout(SHORT_TIMEOUT).fields()
    }

    /// The untracked files that match the patterns in `list`, which is written like a `.gitignore`.
    pub fn untracked_matching(&self, list: &str) -> Result<Vec<String>> {
        self.git(["ls-files", "-z", "--others", "--ignored", "--exclude-from", list]).fields()
    }

    pub fn uncommitted(&self) -> Result<Uncommitted> {
        let mut uncommitted = Uncommitted::default();
        for (state, path) in self.status()?.iter().filter_map(|entry| entry.split_at_checked(IGNORED.len())) {
            if state == IGNORED {
                uncommitted.ignored.push(path.to_owned());
            } else {
                uncommitted.files.push(path.to_owned());
            }
        }
        // git does not look at a file that is marked assume-unchanged or skip-worktree.
        let tracked = self.git(["ls-files", "-z", "-v", "--stage"]).fields()?;
        for (facts, path) in tracked.iter().filter_map(|entry| entry.split_once('\t')) {
            let is_submodule = facts.split(' ').nth(1) == Some("160000");
            // Its repository outlasts `submodule deinit`, and git then still refuses to remove the worktree.
            if is_submodule && (self.folder().join(path).join(".git").exists() || self.git_dir.join("modules").is_dir())
            {
                uncommitted.repositories.push(path.to_owned());
            }
            let is_overlooked = facts.starts_with(|tag: char| tag == 'S' || tag.is_ascii_lowercase());
            if is_overlooked && self.folder().join(path).is_file() {
                let blob = self.git(["hash-object", "--", path]).oid()?;
                if !facts.contains(blob.as_str()) {
                    uncommitted.files.push(path.to_owned());
                }
            }
        }
        for path in &self.git(["ls-files", "-z", "--others", "--ignored", "--exclude-standard"]).fields()? {
            // git lists a folder only if it is a repository or a worktree.
            if path.ends_with('/') {
                uncommitted.repositories.push(path.to_owned());
            }
        }
        Ok(uncommitted)
    }

    /// Each entry is two letters, a space and a path.
    fn status(&self) -> Result<Vec<String>> {
        let everything = ["-uall", "--ignored=matching", "--ignore-submodules=none"];
        self.git(["status", "--porcelain", "-z", "--no-renames"]).args(everything).fields()
    }
}
