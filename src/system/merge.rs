//! Whether a branch has some code, and putting it there. Nothing here forces or pushes.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::git::{self, Repository};
use super::snapshot::Store;
use super::{program, worktree};
use crate::team::error::{Code, Result};

/// Long, because a checkout that is cut off leaves a work tree half changed.
const TIMEOUT: Duration = Duration::from_mins(5);
/// How far back a squashed copy is looked for, among the commits that touch the code's files.
const MOST_CANDIDATES: &str = "--max-count=20";
/// Any of a change's files leads to its squashed copy, so a command line need not take them all.
const MOST_PATHSPECS: usize = 100;

/// A change to some files, as a tree that was made on the commit `head`.
pub struct Change<'a> {
    pub tree: &'a str,
    pub head: Option<&'a str>,
    pub paths: Vec<&'a str>,
}

impl Store {
    /// Whether `commit` has the change, however it got there: merged, rebased, picked or squashed.
    ///
    /// It has if merging the change would add nothing, either to `commit` or to a commit before it. The second
    /// finds a squashed copy whose lines have been edited since.
    pub fn contains(&self, commit: &str, change: &Change<'_>) -> Result<bool> {
        if self.would_add_nothing(commit, change)? {
            return Ok(true);
        }
        let mut arguments = vec!["--literal-pathspecs", "rev-list", "--full-history", MOST_CANDIDATES, commit, "--not"];
        arguments.extend(change.head);
        arguments.push("--");
        arguments.extend(change.paths.iter().take(MOST_PATHSPECS));
        for earlier in self.ask(&arguments)?.lines() {
            if earlier != commit && self.would_add_nothing(earlier, change)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn would_add_nothing(&self, commit: &str, change: &Change<'_>) -> Result<bool> {
        let (merged, conflicts) = self.merge(change.tree, change.head, commit)?;
        let differing: HashSet<String> = self.differing_paths(commit, &merged)?.into_iter().chain(conflicts).collect();
        Ok(!change.paths.iter().any(|path| differing.contains(*path)))
    }

    /// Every path that a commit in `tip`, and not in `base`, has added.
    pub fn ever_added(&self, base: &str, tip: &str) -> Result<Vec<String>> {
        let log = ["log", "-z", "--format=", "--name-only", "--no-renames", "--no-show-signature", "--diff-filter=A"];
        let listed = self.output(&[&log[..], &[tip, "--not", base, "--"]].concat(), "")?;
        Ok(listed.split('\0').filter(|path| !path.is_empty()).map(str::to_owned).collect())
    }

    pub fn differing_paths(&self, from: &str, to: &str) -> Result<Vec<String>> {
        let listed =
            self.output(&["diff-tree", "-r", "-z", "--name-only", "--ignore-submodules=none", from, to], "")?;
        Ok(listed.split_terminator('\0').map(str::to_owned).collect())
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum History {
    Kept,
    Squashed,
}

/// A local branch as it was when it was looked at.
pub struct Branch<'a> {
    common_dir: &'a Path,
    name: &'a str,
    tip: &'a str,
    /// The work tree that has it checked out.
    pub checkout: Option<PathBuf>,
}

impl<'a> Branch<'a> {
    pub fn new(common_dir: &'a Path, name: &'a str, tip: &'a str) -> Result<Self> {
        let has_it = |folder: &PathBuf| {
            let found = Repository::around(folder).filter(|found| found.work_tree == *folder);
            found.and_then(|found| found.branch()).as_deref() == Some(name)
        };
        let checkout = worktree::list(common_dir)?.into_iter().map(|listed| listed.folder).find(has_it);
        // A branch that is being rebased belongs to its work tree, though that is not on it.
        if let Some(folder) = &checkout
            && git(folder, &["symbolic-ref", "--quiet", "HEAD"]).is_err()
        {
            let message = format!("{name} is being rebased in {}", folder.display());
            return Err(Code::WrongState.error(message, "Finish that, and land again."));
        }
        Ok(Self { common_dir, name, tip, checkout })
    }

    /// The files of its checkout that are changed, staged, untracked or ignored.
    pub fn uncommitted_paths(&self) -> Result<HashSet<String>> {
        let Some(folder) = &self.checkout else { return Ok(HashSet::new()) };
        let status =
            ["--no-optional-locks", "status", "--porcelain", "-z", "--no-renames", "-uall", "--ignored=matching"];
        Ok(git(folder, &status)?.split('\0').filter_map(|entry| entry.get(3..)).map(str::to_owned).collect())
    }

    /// Merges `commit`, which does not conflict. The merge commit is made apart from any work tree, so the
    /// checkout only fast-forwards, and git refuses that whole if anything is in the way or the branch has moved.
    pub fn merge(&self, commit: &str, history: History, message: &str) -> Result<()> {
        let in_repository = |arguments: &[&str]| git(self.common_dir, arguments).map(|out| out.trim().to_owned());
        let new_tip = if history == History::Kept && in_repository(&["merge-base", self.tip, commit])? == self.tip {
            commit.to_owned()
        } else {
            let tree = in_repository(&["merge-tree", "--write-tree", "--no-messages", self.tip, commit])?;
            let mut arguments = vec!["commit-tree", &tree, "-m", message, "-p", self.tip];
            if history == History::Kept {
                arguments.extend(["-p", commit]);
            }
            in_repository(&arguments)?
        };
        match &self.checkout {
            Some(folder) => git(folder, &[&FAST_FORWARD[..], &[&new_tip]].concat()),
            None => {
                in_repository(&["update-ref", "-m", message, &format!("refs/heads/{}", self.name), &new_tip, self.tip])
            }
        }
        .map(drop)
    }
}

/// Whatever the user's settings say, nothing is stashed, squashed or overwritten.
const FAST_FORWARD: [&str; 6] =
    ["merge", "--quiet", "--ff-only", "--no-squash", "--no-autostash", "--no-overwrite-ignore"];

fn git(folder: &Path, arguments: &[&str]) -> Result<String> {
    program::output(git::command().arg("-C").arg(folder).args(arguments), "", TIMEOUT)
}
