//! The repository around a folder. Finding it reads git's files, since starting git would cost
//! more than the rest of a send.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use super::program;
use crate::team::condition::BranchCondition;

const TIMEOUT: Duration = Duration::from_secs(5);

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

    /// The branch that is checked out or being rebased. `None` on a detached head.
    pub fn branch(&self) -> Option<String> {
        let named = ["HEAD", "rebase-merge/head-name", "rebase-apply/head-name"].iter().find_map(|file| {
            let head = fs::read_to_string(self.git_dir.join(file)).ok()?;
            Some(head.trim().trim_start_matches("ref: ").strip_prefix("refs/heads/")?.to_owned())
        });
        // With reftable storage, HEAD holds only this placeholder.
        match named.as_deref() {
            Some(".invalid") => ask(&self.git_dir, &["symbolic-ref", "--short", "HEAD"]),
            _ => named,
        }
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
    let arguments = ["diff", against, "--name-only", "--no-renames", "-z"];
    let listed =
        program::output(Command::new("git").current_dir(work_tree).args(arguments), "", TIMEOUT).unwrap_or_default();
    listed.split_terminator('\0').map(str::to_owned).collect()
}

/// Whether a branch is merged or deleted, if that can be told, and its tip while it is not merged.
/// `unmerged_tip` is such a tip from an earlier look, which outlasts the branch. Nothing is fetched.
pub fn judge(
    repository: &Path,
    condition: &BranchCondition,
    unmerged_tip: Option<&str>,
) -> (Option<bool>, Option<String>) {
    let BranchCondition { name, merged_into, remote } = condition;
    let git = |arguments: &[&str]| ask(repository, arguments);
    let judged = || {
        let folder = if *remote {
            let remotes = git(&["remote"])?;
            format!("refs/remotes/{}", remotes.lines().find(|name| *name == "origin").or(remotes.lines().next())?)
        } else {
            git(&["rev-parse", "--git-dir"]).map(|_| "refs/heads".to_owned())?
        };
        let commit = |name: &str| git(&["rev-parse", "--verify", "--quiet", &format!("{name}^{{commit}}")]);
        let (branch, tip) = (format!("{folder}/{name}"), commit(&format!("{folder}/{name}")));
        let Some(base) = merged_into else {
            // A failure to look is no deletion, so this asks in a way that succeeds without the branch.
            let listed = git(&["for-each-ref", "--format=%(refname)", &branch])?;
            return Some((listed.lines().all(|listed| listed != branch), None));
        };
        let base = commit(&format!("{folder}/{base}")).or_else(|| commit(base))?;
        let is_merged =
            |tip: &str| git(&["rev-list", "--max-count=1", tip, "--not", &base]).map(|ahead| ahead.is_empty());
        match tip {
            Some(tip) if !is_merged(&tip)? => Some((false, Some(tip))),
            // A branch with no commits of its own is part of its base too, and is not what anyone waits for.
            Some(_) => {
                let moves = git(&["reflog", "show", "--format=%gs", &format!("refs/heads/{name}")]).unwrap_or_default();
                let is_work =
                    |line: &str| ["commit", "cherry-pick", "revert", "am"].iter().any(|verb| line.starts_with(verb));
                // With no local record, as for someone else's branch, being part of the base is all there is to go by.
                let was_fetched = moves.is_empty() || moves.lines().any(|line| line.ends_with(&format!("/{name}")));
                Some((unmerged_tip.is_some() || was_fetched || moves.lines().any(is_work), None))
            }
            None => is_merged(unmerged_tip?)?.then_some((true, None)),
        }
    };
    judged().map_or((None, None), |(met, tip)| (Some(met), tip))
}

fn ask(git_dir: &Path, arguments: &[&str]) -> Option<String> {
    let output = program::output(Command::new("git").arg("--git-dir").arg(git_dir).args(arguments), "", TIMEOUT);
    output.ok().map(|text| text.trim().to_owned())
}
