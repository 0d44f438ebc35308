//! The tree that a review's changes are from: how things stood at the start, with what others have added since.

use std::collections::HashSet;
use std::path::Path;

use crate::system::reflog::Move;
use crate::system::snapshot::Store;
use crate::team::claim::Workplace;
use crate::team::error::Result;
use crate::team::review::Start;

pub fn tree(store: &Store, start: &Start, place: &Workplace) -> Result<String> {
    if start.place.work_tree == place.work_tree {
        return brought_up_to_date(store, start, place);
    }
    // A worktree that was made after the work began has none of what was dirty then.
    let shared = start.head.as_ref().and_then(|began_at| store.ask(&["merge-base", "HEAD", began_at]).ok());
    let clean = Start { tree: store.tree_of(shared.as_deref())?, head: shared, ..start.clone() };
    // The log that told the author's commits from others' went with the first work tree.
    if Path::new(&start.place.work_tree).is_dir() { brought_up_to_date(store, &clean, place) } else { Ok(clean.tree) }
}

/// The starting tree with whatever has since been merged, pulled or landed into the work.
fn brought_up_to_date(store: &Store, start: &Start, place: &Workplace) -> Result<String> {
    let moves = store.reflog("HEAD");
    let (Some(fork), Some(began_at)) = (newest_shared(store, start, place, &moves), start.head.as_deref()) else {
        return Ok(start.tree.clone());
    };
    let gained = store.ask(&["rev-list", &fork, "--not", began_at])?;
    let gained: HashSet<&str> = gained.lines().collect();
    // An author who has merged or pushed its own commits still has them reviewed.
    if gained.is_empty() || moves.iter().any(|each| each.made_a_commit() && gained.contains(each.commit.as_str())) {
        return Ok(start.tree.clone());
    }
    match store.merge(&start.tree, Some(began_at), &fork)? {
        (merged, conflicts) if conflicts.is_empty() => Ok(merged),
        _ => store.tree_of(Some(&fork)),
    }
}

/// The newest commit of the work that came from its base branch, from what that branch pulls, or from a landing.
fn newest_shared(store: &Store, start: &Start, place: &Workplace, moves: &[Move]) -> Option<String> {
    let base = start.base_branch.as_deref()?;
    let mut sources = Vec::from_iter(store.commit(&format!("{base}@{{upstream}}")));
    if place.branch.as_deref() == Some(base) {
        // Only a landing merges by the commit's full id.
        let is_landing = |each: &&Move| each.action().strip_prefix("merge ") == Some(&each.commit);
        sources.extend(moves.iter().find(is_landing).map(|landing| landing.commit.clone()));
    } else {
        sources.extend(store.branch_tip(base));
    }
    if sources.is_empty() {
        return None;
    }
    let arguments = ["merge-base", "HEAD"].into_iter().chain(sources.iter().map(String::as_str));
    store.ask(&Vec::from_iter(arguments)).ok()
}
