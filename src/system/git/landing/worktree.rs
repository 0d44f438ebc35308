//! The landing worktree: a lasting checkout of telepathy's own, for whatever needs the code as files.

use std::fs;
use std::io;
use std::path::PathBuf;

use super::LockedRepo;
use crate::system::git::worktree::LANDING_LOCK_REASON;
use crate::system::git::{Merged, Repo, Tip};
use crate::system::private;
use crate::team::error::{Code, Context, Result};
use crate::team::work::oid::Oid;

impl LockedRepo<'_> {
    /// What `git merge` would make of the change from `from` to `to` on `branch`. That depends on the attributes and
    /// the merge drivers of a checkout of the branch.
    pub fn merge(&self, branch: &str, tip: &Tip, from: &Oid, to: &Oid) -> Result<Merged> {
        let checkout = match self.repo.checkout_of(branch, &self.known_folders)? {
            _ if *from == tip.tree => self.repo.clone(),
            Some(checkout) if !checkout.git_dir.join("info/sparse-checkout").exists() => checkout,
            _ => self.check_out(&tip.commit)?,
        };
        checkout.merge_trees(from, &tip.tree, to)
    }

    /// The landing worktree, detached at `commit`. Only ignored files are left of what it had before.
    pub fn check_out(&self, commit: &Oid) -> Result<Repo> {
        let reset = |worktree: Repo| self.reset(&worktree, commit).map(|()| worktree);
        // Nothing in it is worth keeping, so one that fails in any way is made again.
        self.existing_worktree().and_then(reset).or_else(|_| reset(self.make_worktree(commit)?))
    }

    /// The landing worktree's folder, with exactly `tree` in it, and its submodules.
    pub fn check_out_tree(&self, tree: &Oid, parent: Option<&Oid>) -> Result<PathBuf> {
        let tree = self.repo.tree_of(Some(tree))?;
        self.repo.copy_from_store(&[&tree], &[&self.repo.tree_of(parent)?])?;
        let commit = Repo::open(&self.repo.common_dir).trial_commit(&tree, parent)?;
        self.check_out_submodules(&self.check_out(&commit)?, &self.repo.checkouts(&self.known_folders))?;
        Ok(self.worktree.clone())
    }

    pub(super) fn reset(&self, checkout: &Repo, commit: &Oid) -> Result<()> {
        self.git(checkout, ["checkout", "--quiet", "--force", "--detach", commit.as_str()]).run()?;
        self.git(checkout, ["clean", "--quiet", "-ffd"]).run()
    }

    fn existing_worktree(&self) -> Result<Repo> {
        let gone = || Code::System.error(format!("{} is not a worktree", self.worktree.display()), "Try again.");
        self.repo.seen_from(&self.worktree).ok_or_else(gone)
    }

    fn make_worktree(&self, commit: &Oid) -> Result<Repo> {
        self.clear_worktree().context(format_args!("make {}", self.worktree.display()))?;
        let options =
            ["worktree", "add", "--quiet", "--detach", "--no-checkout", "--lock", "--reason", LANDING_LOCK_REASON];
        let add = self.git(&Repo::open(&self.repo.common_dir), options).config("core.sparseCheckout=false");
        add.args([self.worktree.as_os_str(), commit.as_str().as_ref()]).run()?;
        self.existing_worktree()
    }

    /// `git worktree remove` refuses a broken one. In a copy of the repository, the one on record is the original's.
    fn clear_worktree(&self) -> io::Result<()> {
        for git_dir in self.repo.linked_git_dirs() {
            if fs::read_to_string(git_dir.join("locked")).is_ok_and(|reason| reason.trim() == LANDING_LOCK_REASON) {
                fs::remove_dir_all(git_dir)?;
            }
        }
        if self.worktree.exists() {
            fs::remove_dir_all(&self.worktree)?;
        }
        private::create_dir_all(&self.worktree)
    }
}
