//! Where a round starts, which is where its attempt began unless the author has moved away from that.

use std::collections::HashSet;
use std::path::Path;

use super::RoundBuilder;
use crate::services::work::start::{base_branch, current_start};
use crate::team::error::Result;
use crate::team::id::AttemptId;
use crate::team::work::attempt::{Attempt, Start};
use crate::team::work::oid::Oid;
use crate::team::work::review::Review;

pub(super) struct Origin {
    pub start: Start,
    pub parent: Option<AttemptId>,
    /// The work no longer stands on the tree that it began on, so the round starts further back.
    pub is_from_base: bool,
    /// The commits made in this checkout since. `None` if git has no record of that.
    pub own_commits: Option<HashSet<Oid>>,
}

impl RoundBuilder<'_> {
    /// The attempt's start, unless its snapshot is gone.
    pub(super) fn recorded_start<'s>(&self, attempt: &'s Attempt) -> Result<Option<&'s Start>> {
        let Some(start) = &attempt.start else { return Ok(None) };
        Ok((!self.repo.has_lost(&[&start.tree])?).then_some(start))
    }

    pub(super) fn origin(&self) -> Result<Origin> {
        let Self { mailbox, submission, checkout, repo, snapshot } = self;
        let attempt = submission.covers.as_ref().unwrap_or(&submission.attempt);
        let recorded = self.recorded_start(attempt)?;
        let is_same_checkout = attempt.checkout.work_tree == checkout.work_tree;
        let Some(start) = recorded.filter(|_| is_same_checkout) else {
            // With no start for this checkout, the work is all that it has beyond the commits that it shares with the
            // recorded start, or else with the base.
            let base =
                recorded.map_or_else(|| base_branch(mailbox, checkout), |start| Ok(start.base_branch.clone()))?;
            let now = current_start(mailbox, repo, snapshot, base)?;
            let shared = match (&now.head, recorded.and_then(|start| start.head.as_ref())) {
                (Some(head), Some(began_at)) => repo.merge_base(head, &[began_at])?,
                _ => now.base_commit.clone(),
            };
            let surroundings =
                now.surroundings.map(|now| recorded.and_then(Start::surroundings_elsewhere).unwrap_or(now));
            let tree = repo.tree_of(shared.as_ref())?;
            let start = Start { tree, base_commit: shared.clone(), head: shared, surroundings, ..now };
            // What was committed in a checkout that is gone cannot be told from the base's commits.
            let is_known = Path::new(&attempt.checkout.work_tree).is_dir();
            let own_commits = repo.commits_made_since(None)?.filter(|_| is_known);
            return Ok(Origin { start, parent: None, is_from_base: recorded.is_none(), own_commits });
        };
        let own_commits = repo.commits_made_since(start.reflog_mark())?;
        let was_from_base = submission.review.as_ref().is_some_and(|review| review.changes.is_from_base);
        if let Some(base) = &start.base_commit
            && self.has_left_behind(start, base)?
        {
            let start = Start { tree: repo.tree_of(Some(base))?, head: Some(base.clone()), ..start.clone() };
            return Ok(Origin { start, parent: None, is_from_base: true, own_commits });
        }
        let mut origin =
            Origin { start: start.clone(), parent: attempt.parent, is_from_base: was_from_base, own_commits };
        self.find_parent(&mut origin)?;
        self.include_reverted(&mut origin)?;
        self.include_dropped(attempt, &mut origin)?;
        Ok(origin)
    }

    /// What the checkout still has of the task's reverted landing is not in the base, so it is part of this change.
    fn include_reverted(&self, Origin { start, .. }: &mut Origin) -> Result<()> {
        if let Some(task) = self.submission.attempt.task
            && let Some(Review { changes, .. }) = self.mailbox.reverted_work(task)?
            && !self.repo.has_lost(&[&changes.start, &changes.tree])?
            && let Some(without_it) = self.repo.apply(&changes.tree, &changes.start, &start.tree)?
        {
            start.tree = without_it;
        }
        Ok(())
    }

    /// What a dropped task left in the files stays out of the change, but for files in which the change is built on it.
    fn include_dropped(&self, attempt: &Attempt, Origin { start, .. }: &mut Origin) -> Result<()> {
        let Self { mailbox, checkout, repo, snapshot, .. } = self;
        if checkout.branch != start.base_branch
            && let Some(dropped) = mailbox.dropped_before(attempt.id)?
            && let Some(before) = self.recorded_start(&dropped)?
            // Otherwise the two differ by the base's changes too.
            && before.base_commit == start.base_commit
        {
            let built_on = repo.merge_trees(&start.tree, &before.tree, &snapshot.tree)?.conflicts;
            start.tree = repo.with_files_of(&start.tree, &before.tree, built_on.iter().map(String::as_str))?;
        }
        Ok(())
    }

    /// Whether the author has gone on to a new branch that lacks what the work began on. Landing it from that start would
    /// take the earlier work out again. On the same branch, undoing something is a change like any other.
    fn has_left_behind(&self, start: &Start, base: &Oid) -> Result<bool> {
        let Self { checkout, repo, snapshot, .. } = self;
        if checkout.branch == start.base_branch || repo.resolve(base.as_str())?.is_none() {
            return Ok(false);
        }
        let has_its_commits = match (&start.head, repo.head()?) {
            (Some(began_at), Some(head)) => repo.has_commit(&head, began_at)?,
            _ => true,
        };
        if (has_its_commits && checkout.branch == start.branch) || start.tree == repo.tree_of(Some(base))? {
            return Ok(false);
        }
        Ok(repo.apply(&start.tree, base, &snapshot.tree)?.as_ref() == Some(&snapshot.tree))
    }

    /// The parent is the nearest work that has yet to land and that the start has. What is left of work that never will
    /// land is part of this change.
    fn find_parent(&self, origin: &mut Origin) -> Result<()> {
        let Self { mailbox, repo, .. } = self;
        while let Some(parent) = origin.parent.map(|parent| mailbox.attempt(parent)).transpose()? {
            if !mailbox.has_landed(&parent)?
                && let Some(Review { changes, .. }) = mailbox.last_review_of(parent.id)?
            {
                let without_it = repo.apply(&changes.tree, &changes.start, &origin.start.tree)?;
                let is_built_on = without_it.as_ref() != Some(&origin.start.tree);
                if is_built_on && !parent.stage.is_over() {
                    break;
                }
                if is_built_on {
                    origin.start.tree = without_it.unwrap_or(changes.start);
                    origin.is_from_base = true;
                }
            }
            origin.parent = parent.parent;
        }
        Ok(())
    }
}
