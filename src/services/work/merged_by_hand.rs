//! Notices accepted work that reached its base branch some other way.
//!
//! Every `task` command looks, so most work is ruled out by one run of git for all of it, and with nothing written.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::repo;
use crate::mailbox::{Mailbox, ParentState};
use crate::system::git::Repo;
use crate::team::error::Result;
use crate::team::work::landing::Obstacle;
use crate::team::work::lifecycle::Event;
use crate::team::work::oid::Oid;
use crate::team::work::review::{Changes, Review, ReviewFile};

/// How many files of a round are looked at to rule it out.
const MOST_SAMPLES: usize = 3;

/// For each mailbox, the stamp of this process's last complete search, so that an idle console runs no git.
static LAST_STAMPS: Mutex<BTreeMap<PathBuf, String>> = Mutex::new(BTreeMap::new());

/// Says whether any accepted work still waits.
pub fn detect_merges(mailbox: &Mailbox) -> Result<bool> {
    let last_stamps = || LAST_STAMPS.lock().unwrap_or_else(PoisonError::into_inner);
    loop {
        let accepted = mailbox.accepted_reviews()?;
        let mut waiting = Vec::new();
        for review in accepted.iter().filter(|review| review.changes.base_branch.is_some()) {
            // Work that undoes a part of its parent would seem to be in a base that has neither.
            let is_due = matches!(mailbox.parent_of(review)?, ParentState::InBase);
            // With pull requests, the local branch says nothing of what is done.
            waiting.extend((is_due && !mailbox.goes_by_pull_request(review.attempt)?).then_some(review));
        }
        waiting.sort_by_key(|review| target(review));
        let groups = || waiting.chunk_by(|one, other| target(one) == target(other));
        let stamp: String = groups().map(stamp).collect();
        if waiting.is_empty() || last_stamps().get(mailbox.path()) == Some(&stamp) {
            return Ok(!accepted.is_empty());
        }

        let (mut is_complete, mut has_found) = (true, false);
        for group in groups() {
            for review in not_ruled_out(group) {
                match check_if_merged(mailbox, review) {
                    Ok(is_merged) => has_found |= is_merged,
                    // That is no answer, and no reason to fail the command that looked.
                    Err(_) => is_complete = false,
                }
            }
        }
        if is_complete {
            last_stamps().insert(mailbox.path().to_owned(), stamp);
        }
        // What was built on merged work may have come with it.
        if !has_found {
            return Ok(true);
        }
    }
}

/// The repository and the branch that it is for.
fn target(review: &Review) -> (&Path, &str) {
    (Path::new(&review.changes.checkout.repository), review.changes.base_branch.as_deref().unwrap_or_default())
}

/// Changes whenever these reviews, which have one target, need another look.
fn stamp(reviews: &[&Review]) -> String {
    let (repository, base) = target(reviews[0]);
    let rounds = Vec::from_iter(reviews.iter().map(|review| (review.id, review.round)));
    format!("{rounds:?}{}", Repo::open(repository).branch_stamp(base))
}

/// Rules out each round of which the base still has a file's old version. All have one target.
fn not_ruled_out<'a>(reviews: &[&'a Review]) -> Vec<&'a Review> {
    let (repository, base) = target(reviews[0]);
    let paths = Vec::from_iter(reviews.iter().flat_map(|review| samples(&review.changes)).map(path_before));
    let mut left = reviews.to_vec();
    if let Ok(found) = Repo::open(repository).objects_at(base, &paths) {
        let is_as_before =
            |file: &ReviewFile| found.get(path_before(file)).map(Oid::as_str) == file.old_blob.as_deref();
        left.retain(|review| !samples(&review.changes).any(is_as_before));
    }
    left
}

/// Files that the author has renamed or written, and that git can be asked for by name.
fn samples(changes: &Changes) -> impl Iterator<Item = &ReviewFile> {
    let is_telling = |file: &&ReviewFile| {
        (file.old_blob != file.blob || file.old_path.is_some())
            && !path_before(file).contains(char::REPLACEMENT_CHARACTER)
    };
    changes.authors_files().filter(is_telling).take(MOST_SAMPLES)
}

fn path_before(file: &ReviewFile) -> &str {
    file.old_path.as_deref().unwrap_or(&file.path)
}

/// Says whether it has been found to be merged.
fn check_if_merged(mailbox: &Mailbox, review: &Review) -> Result<bool> {
    let Changes { checkout, start, tree, .. } = &review.changes;
    let (system, repo) = (mailbox.as_system(), repo(mailbox, checkout));
    let tip = repo.branch_tip(target(review).1)?;
    let Some(tip) = tip.filter(|tip| Some(tip) != looked_at(review)) else { return Ok(false) };
    if repo.provably_has(&tip, start, tree)? {
        return system.report_landing(review, Event::Merged);
    }
    if !was_asked_if_merged(review) && looks_merged(&repo, review, &tip)? {
        system.report_landing(review, Event::Obstructed(Obstacle::LooksMerged))?;
    }
    system.record_unmerged_at(review, &tip).map(|()| false)
}

pub(super) fn looks_merged(repo: &Repo, review: &Review, tip: &Oid) -> Result<bool> {
    let Changes { start, tree, head, .. } = &review.changes;
    // The base always once had what a revert brings back.
    Ok(!review.is_revert() && repo.once_had(tip, start, tree, head.as_ref(), looked_at(review))?)
}

pub(super) fn was_asked_if_merged(review: &Review) -> bool {
    review.landing.as_ref().is_some_and(|landing| landing.obstacle == Some(Obstacle::LooksMerged))
}

fn looked_at(review: &Review) -> Option<&Oid> {
    review.landing.as_ref()?.looked_at.as_ref()
}
