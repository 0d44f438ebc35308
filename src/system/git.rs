//! The repository around a folder. Finding it reads git's files, since starting git would cost
//! more than the rest of a send.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use super::merge::Change;
use super::program;
use super::reflog::Move;
use super::snapshot::Store;
use crate::team::condition::BranchCondition;
use crate::team::time::Time;

const TIMEOUT: Duration = Duration::from_secs(5);

/// Inherited from a git hook, these would point git at another repository than the one that we name.
const LOCATION_VARIABLES: [&str; 4] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"];

/// A git that works only where the caller tells it to.
pub(super) fn command() -> Command {
    let mut git = Command::new("git");
    for inherited in LOCATION_VARIABLES {
        git.env_remove(inherited);
    }
    git
}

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
        if !git_dir.join("HEAD").exists() {
            return None;
        }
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

    /// When a linked worktree was added.
    pub fn made_at(&self) -> Option<Time> {
        modified(&self.git_dir.join("commondir"))
    }

    /// When the main checkout last changed branches.
    pub fn main_switched_at(&self) -> Option<Time> {
        modified(&self.common_dir.join("HEAD"))
    }

    /// What git has stopped in the middle of.
    pub fn unfinished(&self) -> Option<&'static str> {
        let signs = [
            ("rebase-merge", "rebase"),
            ("rebase-apply", "rebase"),
            ("MERGE_HEAD", "merge"),
            ("CHERRY_PICK_HEAD", "cherry-pick"),
            ("REVERT_HEAD", "revert"),
        ];
        signs.iter().find(|(file, _)| self.git_dir.join(file).exists()).map(|(_, operation)| *operation)
    }

    pub fn index(&self) -> PathBuf {
        self.git_dir.join("index")
    }

    /// Whether this is a linked worktree, and not the main checkout.
    pub fn is_worktree(&self) -> bool {
        self.git_dir.join("commondir").exists()
    }
}

/// The short hash and the subject of the commit that is checked out.
pub fn last_commit(work_tree: &Path) -> Option<String> {
    let arguments = ["log", "-1", "--no-show-signature", "--format=%h %s"];
    let line = program::output(Command::new("git").current_dir(work_tree).args(arguments), "", TIMEOUT).ok()?;
    Some(crate::text::headline(&line))
}

/// The files that a commit in `work_tree` would take: the staged ones, or with `all` every change.
pub fn about_to_commit(work_tree: &Path, all: bool) -> Vec<String> {
    let against = if all { "HEAD" } else { "--cached" };
    let arguments = ["diff", against, "--name-only", "--no-renames", "-z"];
    let listed =
        program::output(Command::new("git").current_dir(work_tree).args(arguments), "", TIMEOUT).unwrap_or_default();
    listed.split_terminator('\0').map(str::to_owned).collect()
}

/// Changes whenever a ref such as `refs/heads/main` has moved, and costs no run of git.
pub fn ref_stamp(common_dir: &Path, name: &str) -> String {
    fs::read_to_string(common_dir.join(name)).unwrap_or_else(|_| {
        let changed = |file| fs::metadata(common_dir.join(file)).and_then(|found| found.modified()).ok();
        format!("{:?}", ["packed-refs", "reftable/tables.list"].map(changed))
    })
}

/// What git says about a branch condition.
pub enum BranchState {
    Met,
    NotMet,
    /// Not met, since this tip has commits that the base lacks.
    Unmerged(String),
}

/// `None` when git cannot tell. `unmerged_tip` is from an earlier check, and shows whether a branch
/// that has since been deleted was merged. Nothing is fetched.
pub fn branch_state(
    store: &Store,
    git_dir: &Path,
    condition: &BranchCondition,
    unmerged_tip: Option<&str>,
) -> Option<BranchState> {
    let git = |arguments: &[&str]| ask(git_dir, arguments);
    let commit = |name: &str| git(&["rev-parse", "--verify", "--quiet", &format!("{name}^{{commit}}")]);
    let prefix = ref_prefix(git_dir, condition.remote)?;
    let branch = format!("{prefix}/{}", condition.name);
    let Some(base) = &condition.merged_into else {
        // This succeeds without the branch, so a failure of git is not taken for a deletion.
        let listed = git(&["for-each-ref", "--format=%(refname)", &branch])?;
        let exists = listed.lines().any(|listed| listed == branch);
        return Some(if exists { BranchState::NotMet } else { BranchState::Met });
    };
    let base = commit(&format!("{prefix}/{base}")).or_else(|| commit(base))?;
    let is_merged = |tip: &str| is_merged(store, tip, &base);
    let Some(tip) = commit(&branch) else {
        return is_merged(unmerged_tip?)?.then_some(BranchState::Met);
    };
    if !is_merged(&tip)? {
        return Some(BranchState::Unmerged(tip));
    }
    // A branch with no commits of its own is part of its base too, and is not what anyone waits for.
    let had_commits = unmerged_tip.is_some() || may_have_own_commits(store, &condition.name);
    Some(if had_commits { BranchState::Met } else { BranchState::NotMet })
}

fn is_merged(store: &Store, tip: &str, base: &str) -> Option<bool> {
    let Ok(fork) = store.ask(&["merge-base", tip, base]) else {
        // They share no history, unless git itself has failed.
        return store.commit(tip).map(|_| false);
    };
    if fork == tip {
        return Some(true);
    }
    let paths = store.differing_paths(&fork, tip).ok()?;
    let tree = store.tree_of(Some(tip)).ok()?;
    let change = Change { tree: &tree, head: Some(tip), paths: paths.iter().map(String::as_str).collect() };
    // Commits that change nothing are in every branch, and in none.
    Some(!paths.is_empty() && store.contains(base, &change).ok()?)
}

fn ref_prefix(git_dir: &Path, remote: bool) -> Option<String> {
    if !remote {
        ask(git_dir, &["rev-parse", "--git-dir"])?;
        return Some("refs/heads".to_owned());
    }
    let remotes = ask(git_dir, &["remote"])?;
    let remote = remotes.lines().find(|name| *name == "origin").or(remotes.lines().next())?;
    Some(format!("refs/remotes/{remote}"))
}

fn may_have_own_commits(store: &Store, branch: &str) -> bool {
    let moves = store.reflog(&format!("refs/heads/{branch}"));
    // The local reflog says nothing about the commits of someone else's branch.
    let was_fetched = moves.is_empty() || moves.iter().any(|each| each.message.ends_with(&format!("/{branch}")));
    was_fetched || moves.iter().any(Move::made_a_commit)
}

fn modified(file: &Path) -> Option<Time> {
    Some(Time(0) + file.metadata().ok()?.modified().ok()?.duration_since(std::time::UNIX_EPOCH).ok()?)
}

fn ask(git_dir: &Path, arguments: &[&str]) -> Option<String> {
    let output = program::output(command().arg("--git-dir").arg(git_dir).args(arguments), "", TIMEOUT);
    output.ok().map(|text| text.trim().to_owned())
}
