//! What a checkout and its base have in common.
//!
//! A landing is a new commit, so git does not know that the base has the checkout's work. Merging from the trees that
//! landed, and not from the last shared commit, keeps that work from conflicting with itself or outliving a revert.

use super::{base_tip, repo};
use crate::mailbox::Mailbox;
use crate::system::git::Repo;
use crate::team::error::Result;
use crate::team::id::ReviewId;
use crate::team::work::attempt::Attempt;
use crate::team::work::checkout::Checkout;
use crate::team::work::oid::Oid;
use crate::team::work::review::{Changes, Review};

pub(super) struct MergeBase {
    /// The last shared commit, with the work that has landed since.
    pub tree: Oid,
    /// That work, oldest first.
    pub landed: Vec<Landed>,
}

pub(super) struct Landed {
    pub review: ReviewId,
    /// `None` if only the person's word says that it has landed, or if the commit may have others' changes too.
    pub commit: Option<Oid>,
}

/// A checkout's `files`, which have the branch `base` as far as `fork`, and a later `commit` of that branch.
pub(super) struct Sides<'a> {
    pub base: &'a str,
    pub fork: &'a Oid,
    pub commit: &'a Oid,
    pub files: &'a Oid,
}

pub(super) fn find_merge_base(mailbox: &Mailbox, checkout: &Checkout, sides: &Sides<'_>) -> Result<MergeBase> {
    let Sides { base, fork, files, .. } = *sides;
    let repo = repo(mailbox, checkout);
    let mut merge_base = MergeBase { tree: repo.tree_of(Some(fork))?, landed: Vec::new() };
    let Some(tip) = base_tip(mailbox, &repo, base)? else { return Ok(merge_base) };
    let mut since_fork = Vec::new();
    for id in mailbox.last_landed_from(checkout, base)? {
        let review = mailbox.review(id)?;
        let commit = match landing_commit(&review) {
            Some(commit) if repo.has_commit(fork, commit)? => break,
            Some(commit) => Some(commit.clone()),
            None => repo.first_with_change(fork, &tip, &review.changes.start, &review.changes.tree)?,
        };
        if repo.has_commit(sides.commit, commit.as_ref().unwrap_or(&tip))? {
            since_fork.push((review, commit));
        }
    }
    let mut reached = fork.clone();
    for (review, commit) in since_fork.into_iter().rev() {
        let Changes { start, tree, head, .. } = &review.changes;
        if let Some(head) = head
            && let Some(further) =
                merged_into_files(&repo, &mailbox.attempt(review.attempt)?, &Sides { fork: &reached, ..*sides })?
            && !repo.has_commit(head, &further)?
        {
            merge_base.tree =
                repo.apply(&reached, &further, &merge_base.tree)?.map_or_else(|| repo.tree_of(Some(&further)), Ok)?;
            reached = further;
        }
        let is_left_behind = repo.apply(tree, start, files)?.as_ref() == Some(files);
        let with_it = repo.apply(start, tree, &merge_base.tree)?;
        if let Some(with_it) = with_it.filter(|with_it| *with_it != merge_base.tree && !is_left_behind) {
            merge_base.tree = with_it;
            let commit = commit.filter(|_| review.pull_request.is_none());
            merge_base.landed.push(Landed { review: review.id, commit });
        }
    }
    Ok(merge_base)
}

/// The commit past the fork that `attempt` has merged into the files, if they still have it. No commit of the checkout
/// records such a merge.
pub(super) fn merged_into_files(repo: &Repo, attempt: &Attempt, sides: &Sides<'_>) -> Result<Option<Oid>> {
    let Sides { fork, commit, files, .. } = *sides;
    let Some(merged) = attempt.start.as_ref().and_then(|start| start.base_commit.as_ref()) else { return Ok(None) };
    let is_further = merged != fork && repo.has_commit(commit, merged)? && repo.has_commit(merged, fork)?;
    Ok((is_further && repo.apply(merged, fork, files)?.as_ref() != Some(files)).then(|| merged.clone()))
}

/// `None` for work that was merged by hand, or needed no landing.
pub(super) fn landing_commit(review: &Review) -> Option<&Oid> {
    review.landing.as_ref()?.commit.as_ref()
}
