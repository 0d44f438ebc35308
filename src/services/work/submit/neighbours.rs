//! Keeps a round apart from the other unfinished work in its checkout, so that each change is shown once.

use std::cmp::Reverse;

use super::RoundBuilder;
use crate::services::work::start::current_start;
use crate::team::error::Result;
use crate::team::work::attempt::{Attempt, Start};
use crate::team::work::oid::Oid;
use crate::team::work::review::{Changes, Review, ReviewFile};

/// Work in the same checkout that the round is not built on.
pub(super) struct Neighbour {
    attempt: Attempt,
    last_round: Option<Review>,
    is_built_on_this: bool,
}

impl RoundBuilder<'_> {
    /// The newest comes first. Work that was handed in from another branch is not in the work tree, and is left out.
    pub(super) fn neighbours(&self) -> Result<Vec<Neighbour>> {
        let Self { mailbox, submission, checkout, .. } = self;
        let own = submission.attempt.id;
        let ancestors = mailbox.ancestors(own)?;
        let mut neighbours = Vec::new();
        for attempt in mailbox.unfinished_in(checkout)? {
            if attempt.id == own || ancestors.contains(&attempt.id) {
                continue;
            }
            let last_round = mailbox.last_review_of(attempt.id)?;
            if last_round.as_ref().is_none_or(|review| review.changes.checkout.branch == checkout.branch) {
                let is_built_on_this = mailbox.ancestors(attempt.id)?.contains(&own);
                neighbours.push(Neighbour { attempt, last_round, is_built_on_this });
            }
        }
        neighbours.sort_by_key(|neighbour| Reverse(neighbour.last_round.as_ref().map(|review| review.id)));
        Ok(neighbours)
    }

    /// The work tree without what was built on this work and handed in since. What cannot be taken out stays, and is shown.
    pub(super) fn without_later_work(&self, neighbours: &[Neighbour]) -> Result<Oid> {
        let Self { mailbox, submission, repo, snapshot, .. } = self;
        let mut tree = snapshot.tree.clone();
        let Some(own) = mailbox.last_review_of(submission.attempt.id)? else { return Ok(tree) };
        for later in neighbours.iter().filter(|each| each.is_built_on_this).filter_map(|each| each.last_round.as_ref())
        {
            let Some(without) = repo.apply(&later.changes.tree, &later.changes.start, &tree)? else { continue };
            // A round that came after the request for changes may have those changes in it.
            let may_be_mended = mailbox.came_after_refusal(later, &own)?;
            let own_files = own.changes.authors_files().filter(|_| may_be_mended);
            tree = repo.with_files_of(&without, &tree, own_files.flat_map(ReviewFile::paths))?;
        }
        Ok(tree)
    }

    /// Adds what this round brings to the neighbours' starts. Another member's work in hand keeps its start, since the two
    /// are told apart by their files.
    pub(super) fn other_starts(
        &self,
        neighbours: Vec<Neighbour>,
        first: &Start,
        changes: &Changes,
    ) -> Result<Vec<(Attempt, Start)>> {
        let Self { mailbox, submission, repo, snapshot, .. } = self;
        let own = &submission.attempt;
        let before = submission.review.as_ref().map_or(&first.tree, |review| &review.changes.tree);
        let others_files = changes.files.iter().filter(|file| !file.is_authors());
        let mut here = None;
        let mut starts = Vec::new();
        for Neighbour { attempt, last_round, is_built_on_this } in neighbours {
            let Some(start) = attempt.start.clone() else { continue };
            let is_unbegun = last_round.is_none() && !mailbox.is_active(&attempt)?;
            if attempt.owner != own.owner && !is_built_on_this && !is_unbegun {
                continue;
            }
            let after = repo.with_files_of(&changes.tree, before, others_files.clone().flat_map(ReviewFile::paths))?;
            // Work that began later than this may have part of the change in its start already.
            let tree = match repo.apply(before, &after, &start.tree)? {
                Some(tree) => tree,
                None if last_round.is_none() && attempt.id > own.id => snapshot.tree.clone(),
                None => continue,
            };
            if last_round.is_some() || start.base_branch != first.base_branch {
                starts.push((attempt, Start { tree, ..start }));
                continue;
            }
            let now = match &here {
                Some(now) => now,
                None => here.insert(current_start(self.mailbox, repo, snapshot, first.base_branch.clone())?),
            };
            starts.push((attempt, Start { tree, ..now.clone().keeping_shared_with(&start) }));
        }
        Ok(starts)
    }
}
