//! Signs of work that is not in the tree that is handed in, so that such a task does not pass for unchanged.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use super::base_tip;
use super::start::tree_now;
use crate::mailbox::{Mailbox, Submission};
use crate::system::git::{Repo, Snapshot};
use crate::team::error::{Code, Result};
use crate::team::work::attempt::{HiddenWork, LeftOut, OutsideTree, Start};
use crate::team::work::checkout::Checkout;
use crate::team::work::lifecycle::Stage;
use crate::team::work::oid::Oid;

pub(super) struct Search<'a> {
    pub mailbox: &'a Mailbox,
    pub submission: &'a Submission,
    pub checkout: &'a Checkout,
    pub repo: &'a Repo,
    pub snapshot: &'a Snapshot,
    pub start: &'a Start,
    /// The tree has no file of the author's, so that any doubt has to go to a review.
    pub is_unchanged: bool,
}

impl Search<'_> {
    /// `own_commits` are those made in this checkout since the start, if git has a record of that.
    pub fn run(&self, own_commits: Option<&HashSet<Oid>>) -> Result<Vec<HiddenWork>> {
        let mut signs = self.edits_elsewhere()?;
        let Some(before) = &self.start.surroundings else { return Ok(signs) };
        let left_out = self.snapshot.left_out.iter().filter(|now| !before.left_out.contains(now));
        let is_gone = |was: &&LeftOut| self.snapshot.left_out.iter().all(|now| now.what != was.what);
        signs.extend(left_out.chain(before.left_out.iter().filter(is_gone)).map(|changed| changed.what.clone()));
        signs.extend(self.branches_and_stashes(before, own_commits)?);
        if self.is_unchanged {
            signs.extend(self.changes_where_assigned()?);
            let shared = before.shared_with.map(|review| self.mailbox.review(review)).transpose()?;
            signs.extend(
                shared.filter(|review| !review.stage.is_finished()).map(|review| HiddenWork::InReview(review.id)),
            );
        }
        if self.is_unchanged && signs.is_empty() {
            signs.extend(self.commit_left_behind(own_commits)?.map(HiddenWork::Commit));
        }
        signs.dedup();
        Ok(signs)
    }

    /// The other checkouts in which the author's hooks saw it edit a file that git does not ignore.
    fn edits_elsewhere(&self) -> Result<Vec<HiddenWork>> {
        let attempt = &self.submission.attempt;
        let mut folders = BTreeSet::new();
        for file in self.mailbox.edited_files(attempt.owner, attempt.began_at) {
            let Some(repo) = Repo::discover(&file) else { continue };
            let Some(folder) = repo.work_tree.as_deref().map(Path::to_string_lossy) else { continue };
            let is_known = folder == self.checkout.work_tree || folders.contains(&*folder);
            // The tree has a submodule's changes, and the snapshot names any other repository in it.
            let is_nested = repo.common_dir != self.repo.common_dir && file.starts_with(&self.checkout.work_tree);
            if !is_known && !is_nested && !file.starts_with(&repo.common_dir) && !repo.is_ignored(&file)? {
                folders.insert(folder.into_owned());
            }
        }
        Ok(folders.into_iter().map(HiddenWork::Checkout).collect())
    }

    /// A task that was assigned in one checkout and then taken in another may have been begun in the first.
    fn changes_where_assigned(&self) -> Result<Vec<HiddenWork>> {
        let attempt = &self.submission.attempt;
        let mut signs = Vec::new();
        for earlier in attempt.task.map_or(Ok(Vec::new()), |task| self.mailbox.attempts_on(task))? {
            if let (Stage::Released, Some(start)) = (earlier.stage, &earlier.start)
                && tree_now(self.mailbox, &earlier.checkout)?.is_some_and(|tree| tree != start.tree)
            {
                signs.push(HiddenWork::Checkout(earlier.checkout.work_tree));
            }
        }
        Ok(signs)
    }

    /// Commits on a branch that is not checked out, and stashes. If a worktree has nothing else to show, the hand-in is
    /// refused, since only the author can bring them back.
    fn branches_and_stashes(
        &self,
        before: &OutsideTree,
        own_commits: Option<&HashSet<Oid>>,
    ) -> Result<Vec<HiddenWork>> {
        let Self { repo, checkout, start, submission, .. } = self;
        let refuses = self.is_unchanged && repo.is_worktree();
        let refusal = |what: &str, hint| Code::WrongState.error(format!("nothing has changed here, but {what}"), hint);
        let checked_out: Vec<String> = repo.worktrees()?.into_iter().filter_map(|listed| listed.branch).collect();
        let head = repo.head()?;
        let mut signs = Vec::new();
        for (name, tip) in repo.branch_tips()? {
            let is_own = own_commits.is_some_and(|own| own.contains(&tip));
            let is_anothers = checked_out.contains(&name)
                || submission.others_branches.contains(&name)
                || Some(&name) == start.base_branch.as_ref();
            let is_in_doubt = !is_anothers && (self.is_unchanged || own_commits.is_none());
            let is_new_work = (is_own || is_in_doubt) && !before.branches.values().any(|known| *known == tip);
            if !is_new_work || head.as_ref().map_or(Ok(false), |head| repo.is_ancestor(&tip, head))? {
                continue;
            }
            if is_own && refuses && !is_anothers {
                return Err(refusal(
                    &format!("you have made commits on {name}"),
                    "Check that branch out, and hand it in from there.",
                ));
            }
            if is_own || !self.is_in_base(&tip)? {
                signs.push(HiddenWork::Branch(name));
            }
        }
        let branches = [&checkout.branch, &start.branch];
        if repo
            .stashes()?
            .iter()
            .any(|stash| !before.stashes.contains(&stash.commit) && branches.contains(&&stash.branch))
        {
            if refuses {
                return Err(refusal(
                    "you have stashed some changes",
                    "Run `git stash pop`, or drop them, and hand it in again.",
                ));
            }
            signs.push(HiddenWork::Stash);
        }
        Ok(signs)
    }

    /// Such as one that was made on a detached head, or whose branch has been reset since.
    fn commit_left_behind(&self, own_commits: Option<&HashSet<Oid>>) -> Result<Option<Oid>> {
        let Some(head) = self.repo.head()? else { return Ok(None) };
        for commit in own_commits.into_iter().flatten() {
            let tree = self.repo.tree_of(Some(commit))?;
            if tree != self.start.tree && tree != self.snapshot.tree && !self.repo.is_ancestor(commit, &head)? {
                return Ok(Some(commit.clone()));
            }
        }
        Ok(None)
    }

    /// True of the tip of a branch that has only just been made.
    fn is_in_base(&self, commit: &Oid) -> Result<bool> {
        let Some(base) = &self.start.base_branch else { return Ok(false) };
        base_tip(self.mailbox, self.repo, base)?.map_or(Ok(false), |tip| self.repo.is_ancestor(commit, &tip))
    }
}
