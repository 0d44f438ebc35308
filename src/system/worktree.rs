//! Adding, inspecting and removing git worktrees. Nothing here forces, and no hook of the repository runs.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{git, program};
use crate::team::error::Result;

/// Long, because a checkout that is cut off leaves a work tree half made.
const TIMEOUT: Duration = Duration::from_mins(5);
const OVERRIDES: [&str; 3] = ["core.hooksPath=/dev/null", "core.fsmonitor=false", "submodule.recurse=false"];

pub struct Listed {
    pub folder: PathBuf,
    pub branch: Option<String>,
}

/// What a work tree has that no commit does.
#[derive(Default)]
pub struct Leftovers {
    pub uncommitted: Vec<String>,
    /// Each ignored file, or folder that is ignored whole, with how many files it stands for.
    pub ignored: BTreeMap<String, usize>,
    /// The repositories and worktrees among the ignored files.
    pub repositories: Vec<String>,
}

/// The main checkout, and then every linked worktree, even one whose folder is gone.
pub fn list(work_tree: &Path) -> Result<Vec<Listed>> {
    let listing = git(work_tree, &["worktree", "list", "--porcelain", "-z"])?;
    let records = listing.split("\0\0").filter_map(|record| {
        let field = |name| record.split('\0').find_map(|field| field.strip_prefix(name));
        Some(Listed { folder: field("worktree ")?.into(), branch: field("branch refs/heads/").map(str::to_owned) })
    });
    Ok(records.collect())
}

pub fn is_branch_name(work_tree: &Path, name: &str) -> bool {
    // git also expands names such as @{-1} here.
    git(work_tree, &["check-ref-format", "--branch", name]).is_ok_and(|expanded| expanded.trim_end() == name)
}

/// Whether the repository has a branch of this name, or one of its remotes does.
pub fn knows_branch(work_tree: &Path, name: &str) -> Result<bool> {
    let [local, remote] = [format!("refs/heads/{name}"), format!("refs/remotes/*/{name}")];
    let found = git(work_tree, &["for-each-ref", "--format=%(refname)", &local, &remote])?;
    Ok(found.lines().any(|found| found == local || found.starts_with("refs/remotes/")))
}

/// Checks `branch` out in `folder`. A new branch starts at the commit that `work_tree` is on.
pub fn add(work_tree: &Path, folder: &Path, branch: &str, is_new: bool) -> Result<()> {
    let folder = folder.to_string_lossy();
    let what: &[&str] = if is_new { &["--no-track", "-b", branch, &folder, "HEAD"] } else { &[&folder, branch] };
    git(work_tree, &[&["worktree", "add", "--quiet"], what].concat()).map(drop)
}

/// The untracked files that match the patterns in `list`, which is written like a `.gitignore`.
pub fn untracked_matching(work_tree: &Path, list: &str) -> Result<Vec<String>> {
    let listing = git(work_tree, &["ls-files", "-z", "--others", "--ignored", "--exclude-from", list])?;
    Ok(listing.split_terminator('\0').map(str::to_owned).collect())
}

pub fn leftovers(work_tree: &Path) -> Result<Leftovers> {
    let status = ["status", "--porcelain", "-z", "--no-renames", "-uall", "--ignored=matching"];
    let listing = git(work_tree, &[&["--no-optional-locks"][..], &status, &["--ignore-submodules=none"]].concat())?;
    let mut leftovers = Leftovers::default();
    for (state, path) in listing.split('\0').filter_map(|entry| entry.split_at_checked(3)) {
        if state == "!! " {
            leftovers.ignored.insert(path.to_owned(), 0);
        } else {
            leftovers.uncommitted.push(path.to_owned());
        }
    }
    // git does not look at a file that is marked assume-unchanged or skip-worktree.
    let tracked = git(work_tree, &["ls-files", "-z", "-v", "--stage"])?;
    for (facts, path) in tracked.split('\0').filter_map(|entry| entry.split_once('\t')) {
        let is_overlooked = facts.starts_with(|tag: char| tag == 'S' || tag.is_ascii_lowercase());
        if is_overlooked && work_tree.join(path).is_file() {
            let blob = git(work_tree, &["hash-object", "--", path])?;
            if !facts.contains(blob.trim()) {
                leftovers.uncommitted.push(path.to_owned());
            }
        }
    }
    let each_ignored = git(work_tree, &["ls-files", "-z", "--others", "--ignored", "--exclude-standard"])?;
    for path in each_ignored.split_terminator('\0') {
        // git lists a folder only if it is a repository or a worktree.
        if path.ends_with('/') {
            leftovers.repositories.push(path.to_owned());
        }
        let folders = path.match_indices('/').map(|(at, _)| &path[..=at]);
        if let Some(entry) = folders.chain([path]).find(|entry| leftovers.ignored.contains_key(*entry)) {
            *leftovers.ignored.entry(entry.to_owned()).or_default() += 1;
        }
    }
    Ok(leftovers)
}

/// This deletes ignored files without a word, so the caller has shown them.
pub fn remove(common_dir: &Path, folder: &str) -> Result<()> {
    git(common_dir, &["worktree", "remove", folder]).map(drop)
}

fn git(folder: &Path, arguments: &[&str]) -> Result<String> {
    let mut git = git::command();
    git.arg("-C").arg(folder).args(OVERRIDES.iter().flat_map(|setting| ["-c", setting]));
    program::output(git.args(arguments), "", TIMEOUT)
}
