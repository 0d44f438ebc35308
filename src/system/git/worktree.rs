//! Listing, adding and removing worktrees. No hook of the repository runs.

use std::fs::File;
use std::path::{Path, PathBuf};

use super::Repo;
use super::refs::HEADS;
use crate::team::error::{Code, Result};
use crate::team::work::oid::Oid;

/// Marks the landing worktree.
pub(super) const LANDING_LOCK_REASON: &str = "telepathy makes its landings here";
/// Marks a worktree until it is whole.
const MAKING_LOCK_REASON: &str = "telepathy is making it";

pub struct WorktreeEntry {
    pub folder: PathBuf,
    pub branch: Option<String>,
    pub is_locked: bool,
    /// telepathy is still making it, or was cut off while it did.
    pub is_half_made: bool,
}

/// Where the branch of a new worktree comes from.
#[derive(PartialEq, Eq)]
pub enum BranchSource {
    Local,
    /// The full name of a remote's branch, which it will track.
    Remote(String),
    /// It starts at the commit that is checked out.
    New,
    /// It is new, and starts here.
    At(Oid),
}

impl Repo {
    /// The main checkout, and then every linked worktree, even one whose folder is gone. The landing worktree is
    /// nobody's checkout, and is left out.
    pub fn worktrees(&self) -> Result<Vec<WorktreeEntry>> {
        let listing = self.git(["worktree", "list", "--porcelain", "-z"]).text()?;
        let records = listing.split("\0\0").filter_map(|record| {
            let field = |name| record.split('\0').find_map(|field| field.strip_prefix(name));
            if field("locked ") == Some(LANDING_LOCK_REASON) {
                return None;
            }
            let branch = field("branch ").and_then(|name| name.strip_prefix(HEADS)).map(str::to_owned);
            let is_half_made = field("locked ") == Some(MAKING_LOCK_REASON);
            Some(WorktreeEntry {
                folder: field("worktree ")?.into(),
                branch,
                is_locked: field("locked").is_some(),
                is_half_made,
            })
        });
        Ok(records.collect())
    }

    /// Reads a name such as `origin/tax` as the branch `tax` and where it comes from. A local branch of that very
    /// name comes first.
    pub fn split_remote_branch(&self, name: &str) -> Result<Option<(String, BranchSource)>> {
        if !name.contains('/') || self.branch_tip(name)?.is_some() {
            return Ok(None);
        }
        let remotes = self.git(["remote"]).text()?;
        let split = remotes.lines().find_map(|remote| Some((remote, name.strip_prefix(remote)?.strip_prefix('/')?)));
        let Some((remote, branch)) = split else { return Ok(None) };
        let Some(theirs) = self.remote_tip(remote, branch)? else {
            return Err(Code::NoSuchItem.error(format!("there is no {name}"), format!("Run `git fetch {remote}`.")));
        };
        let source = match self.branch_tip(branch)? {
            None => BranchSource::Remote(format!("refs/remotes/{name}")),
            Some(ours) if self.has_commit(&ours, &theirs)? => BranchSource::Local,
            Some(_) => {
                let message = format!("the local branch {branch} lacks commits of {name}");
                return Err(Code::WrongState.error(message, format!("Update it, or name {branch} to use it as it is.")));
            }
        };
        Ok(Some((branch.to_owned(), source)))
    }

    /// Chooses as `git switch` does. Left to `git worktree add`, a tag of the same name would win over a remote.
    pub fn branch_source(&self, branch: &str) -> Result<BranchSource> {
        if self.branch_tip(branch)?.is_some() {
            return Ok(BranchSource::Local);
        }
        let listed = self.git(["for-each-ref", "--format=%(refname)", &format!("refs/remotes/*/{branch}")]).text()?;
        match listed.lines().collect::<Vec<_>>()[..] {
            [] => Ok(BranchSource::New),
            [only] => Ok(BranchSource::Remote(only.to_owned())),
            ref several => {
                let preferred = self.git(["config", "--get", "checkout.defaultRemote"]).found()?;
                let preferred = preferred.map(|remote| format!("refs/remotes/{remote}/{branch}"));
                preferred.filter(|name| several.contains(&name.as_str())).map(BranchSource::Remote).ok_or_else(|| {
                    let message = format!("several remotes have {branch}: {}", several.join(", "));
                    Code::Ambiguous.error(message, "Make a local branch from the one that you mean.")
                })
            }
        }
    }

    /// It counts as half made until [`Self::finish_worktree`]. git holds `lock`, also if it outlives this process.
    pub fn add_worktree(&self, folder: &Path, branch: &str, source: &BranchSource, lock: Option<&File>) -> Result<()> {
        let add = self.git_write(["worktree", "add", "--quiet", "--lock", "--reason", MAKING_LOCK_REASON]);
        let add = add.config("submodule.recurse=false").args([folder]);
        let add = if let Some(lock) = lock { add.holding(lock) } else { add };
        let add = match source {
            // A full name would detach the head. Here git prefers the branch to a tag.
            BranchSource::Local => add.args([branch]),
            BranchSource::Remote(start) => add.args(["--track", "-b", branch, start]),
            BranchSource::At(start) => add.args(["--no-track", "-b", branch, start.as_str()]),
            BranchSource::New => add.args(["--no-track", "-b", branch, "HEAD"]),
        };
        add.run()
    }

    pub fn finish_worktree(&self, folder: &Path) -> Result<()> {
        self.git_write(["worktree", "unlock"]).args([folder]).run()
    }

    /// git writes a new worktree's index after its last file.
    pub fn is_checked_out(&self) -> bool {
        self.git_dir.join("index").exists()
    }

    /// Only for one that is half made, and so has nobody's work.
    pub fn discard_worktree(&self, folder: &Path) -> Result<()> {
        self.git_write(["worktree", "remove", "--force", "--force"]).args([folder]).run()
    }

    /// Says which command has prepared this worktree. It is in the worktree's git folder, and so goes with it.
    pub fn prepared_file(&self) -> PathBuf {
        self.git_dir.join("telepathy-prepared")
    }

    /// Deletes it even if git does not see it as merged. git refuses one that is checked out, or is being rebased.
    pub fn delete_branch(&self, branch: &str) -> Result<()> {
        self.git_write(["branch", "--quiet", "-D", "--", branch]).run()
    }

    /// This deletes ignored files without a word, so the caller has shown them.
    pub fn remove_worktree(&self, folder: &Path) -> Result<()> {
        self.git_write(["worktree", "remove"]).args([folder]).run()
    }
}
