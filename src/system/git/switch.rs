//! Moves a worktree to another commit, with other files and perhaps on a new branch.
//!
//! The files change first, then the index, and `HEAD` last. So a move that is cut off leaves the worktree on its old
//! branch with some of the new files, which the next move merges like any other edit.

use std::fs;

use super::Repo;
use super::refs::branch_ref;
use super::snapshot::{ScratchIndex, copy_index};
use crate::team::error::{Code, Context, Result};
use crate::team::work::oid::Oid;
use crate::text::first_few;

const REFLOG_MESSAGE: &str = "telepathy: catch up with the base";
const NAMED: usize = 5;

pub struct Move<'a> {
    pub old_head: &'a Oid,
    pub new_head: &'a Oid,
    /// A snapshot of the worktree, and the tree that it is to have.
    pub old_files: &'a Oid,
    pub new_files: &'a Oid,
    /// With none, the branch that is checked out moves.
    pub new_branch: Option<&'a str>,
}

impl Repo {
    /// Ignored files stay as they are. An error leaves everything as it was.
    pub fn move_worktree(&self, step: &Move<'_>) -> Result<()> {
        let Move { old_head, new_head, old_files, new_files, .. } = *step;
        self.check_nothing_in_the_way(old_files, new_files)?;
        self.copy_from_store(&[old_files, new_files], &[old_head, new_head])?;
        let staged = self.git_write(["write-tree"]).oid()?;
        self.back_up(step, &staged)?;
        let moved = self.replace_files(old_files, new_files).and_then(|()| {
            let moved = self.set_index(new_head).and_then(|()| self.set_head(step));
            moved.inspect_err(|_| drop(self.replace_files(new_files, old_files)))
        });
        moved.inspect_err(|_| drop(self.set_index(&staged)))
    }

    /// Changes the files from the snapshot `old` to `new`, and writes nothing to the git folder.
    pub(super) fn write_files(&self, old: &Oid, new: &Oid) -> Result<()> {
        self.check_nothing_in_the_way(old, new)?;
        let index = ScratchIndex::new(self, self.scratch_folder())?;
        copy_index(&self.git_dir.join("index"), &index.file()).context("copy git's index")?;
        index.git(["read-tree", "--reset", old.as_str()]).run()?;
        index.git(["update-index", "-q", "--refresh"]).run()?;
        index.git(["read-tree", "-m", "-u", old.as_str(), new.as_str()]).config("submodule.recurse=false").run()
    }

    /// As it is in Codex's sandbox.
    pub fn is_read_only(&self) -> bool {
        tempfile::tempfile_in(&self.git_dir).is_err()
    }

    /// `old` is a snapshot, so whatever is in the way is ignored.
    fn check_nothing_in_the_way(&self, old: &Oid, new: &Oid) -> Result<()> {
        let paths = self.untracked_in_the_way(&self.changed(old, new)?);
        if paths.is_empty() {
            return Ok(());
        }
        let message =
            format!("it would overwrite ignored files: {}", first_few(paths.iter().map(|path| path.display()), NAMED));
        Err(Code::WrongState.error(message, "Move them away first."))
    }

    /// `filter` is as `--diff-filter` takes it.
    fn filtered_paths(&self, filter: &str, old: &Oid, new: &Oid) -> Result<Vec<String>> {
        let diff = self.git(["diff-tree", "-r", "-z", "--name-only", &format!("--diff-filter={filter}")]);
        diff.args([old.as_str(), new.as_str()]).fields()
    }

    /// Keeps what is in no commit under a ref, as a commit of the files on top of a commit of the index.
    fn back_up(&self, step: &Move<'_>, staged: &Oid) -> Result<()> {
        let committed = self.tree_of(Some(step.old_head))?;
        if *staged == committed && *step.old_files == committed {
            return Ok(());
        }
        let commit = |tree: &Oid, parent: &Oid, message| {
            let commit = self.git_write(["commit-tree", "--no-gpg-sign", tree.as_str(), "-p", parent.as_str()]);
            commit.args(["-m", message]).config("user.name=telepathy").config("user.email=telepathy@localhost").oid()
        };
        let index = commit(staged, step.old_head, "The index before the worktree moved")?;
        let files = commit(step.old_files, &index, "The files before the worktree moved")?;
        self.git_write(["update-ref", "--create-reflog", "-m", REFLOG_MESSAGE, &self.backup_ref(), files.as_str()])
            .run()
    }

    fn backup_ref(&self) -> String {
        format!("refs/telepathy/before-move/{}", self.git_dir.file_name().unwrap_or_default().to_string_lossy())
    }

    /// Makes a branch of the files as they were before the last move, whose backup the next move would replace.
    pub fn create_branch_from_backup(&self, branch: &str) -> Result<()> {
        self.create_branch(branch, &self.backup_ref())
    }

    pub fn create_branch(&self, branch: &str, commit: &str) -> Result<()> {
        self.git_write(["update-ref", "-m", REFLOG_MESSAGE, &branch_ref(branch), commit, ""]).run()
    }

    /// git refuses this whole if a file that it would write has been edited since the snapshot.
    fn replace_files(&self, old: &Oid, new: &Oid) -> Result<()> {
        let read_tree =
            || self.git_write(["read-tree", "-m", "-u", old.as_str(), new.as_str()]).config("submodule.recurse=false");
        self.set_index(old)?;
        read_tree().args(["--dry-run"]).run()?;
        read_tree().run().inspect_err(|_| drop(self.put_back(old, new)))
    }

    /// After a failure among the writes, such as a full disk. The index still has `old`.
    fn put_back(&self, old: &Oid, new: &Oid) -> Result<()> {
        for added in self.filtered_paths("A", old, new)? {
            let _ = fs::remove_file(self.folder().join(added));
        }
        let others: String = self.filtered_paths("a", old, new)?.iter().map(|path| format!("{path}\0")).collect();
        self.git_write(["checkout-index", "--force", "-z", "--stdin"]).input(others.as_bytes()).run()
    }

    fn set_index(&self, tree: &Oid) -> Result<()> {
        self.git_write(["read-tree", "--reset", tree.as_str()]).run()?;
        self.git_write(["update-index", "-q", "--refresh"]).run()
    }

    fn set_head(&self, Move { old_head, new_head, new_branch, .. }: &Move<'_>) -> Result<()> {
        let update = |name: &str, expected: &str| {
            self.git_write(["update-ref", "-m", REFLOG_MESSAGE, name, new_head.as_str(), expected]).run()
        };
        let Some(branch) = new_branch.map(branch_ref) else { return update("HEAD", old_head.as_str()) };
        if self.head()?.as_ref() != Some(old_head) {
            return Err(Code::WrongState.error("a commit was made there meanwhile", "Try again."));
        }
        update(&branch, "")?;
        self.git_write(["symbolic-ref", "-m", REFLOG_MESSAGE, "HEAD", &branch]).run()
    }
}
