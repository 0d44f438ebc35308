//! Freezes finished work, and finds what changed since it began.

use std::collections::HashSet;
use std::path::Path;

use super::beginning::begin_in_hindsight;
use super::store;
use crate::mailbox::{Finishing, Mailbox};
use crate::services::workplace;
use crate::system::git::Repository;
use crate::system::snapshot::Store;
use crate::team::authorship;
use crate::team::claim::Workplace;
use crate::team::error::{Code, Result};
use crate::team::id::MemberId;
use crate::team::review::{Changes, MOST_LISTED, ReviewFile, Start};
use crate::team::time::Time;

/// The work tree as it is. `None` outside git, or if it is gone.
pub fn tree_now(mailbox: &Mailbox, place: &Workplace) -> Result<Option<String>> {
    let work_tree = Path::new(&place.work_tree);
    match Repository::around(work_tree) {
        Some(repository) if work_tree.is_absolute() && repository.work_tree == work_tree => {
            store(mailbox, place).freeze(&repository, mailbox.path()).map(Some)
        }
        _ => Ok(None),
    }
}

/// What the author has changed, looked for where it is now and then where it began. `None` outside git.
pub fn changes(mailbox: &Mailbox, finishing: &Finishing, here: &Workplace) -> Result<Option<Changes>> {
    let start = match &finishing.start {
        Some(start) => start.clone(),
        None if here.repository.is_empty() => return Ok(None),
        None => begin_in_hindsight(mailbox, finishing, here)?,
    };
    let earlier = finishing.review.as_ref().map_or(&start.place, |review| &review.changes.place);
    let mut places = vec![here.clone()];
    if earlier.work_tree != here.work_tree {
        // An agent that only stepped into another tree has not done the work there, whatever is dirty in it.
        places.retain(|here| here.repository == earlier.repository && is_own_worktree(here, finishing));
        if Path::new(&earlier.work_tree).is_dir() {
            places.push(workplace::around(Path::new(&earlier.work_tree)));
        } else if places.is_empty() {
            let hint = "Nothing was changed. Check the work out in a worktree again, and finish it from there.";
            return Err(Code::WrongState.error(format!("the work tree {} is gone", earlier.work_tree), hint));
        }
    }
    let mut found = None;
    for place in places {
        found = changes_in(mailbox, finishing, &start, place)?.or(found);
        if found.as_ref().is_some_and(|changes| changes.authors_files().next().is_some()) {
            break;
        }
    }
    Ok(found)
}

fn is_own_worktree(place: &Workplace, finishing: &Finishing) -> bool {
    Repository::around(Path::new(&place.work_tree)).is_some_and(|found| found.is_worktree())
        && !finishing.others_work_trees.contains(&place.work_tree)
}

fn changes_in(mailbox: &Mailbox, finishing: &Finishing, start: &Start, place: Workplace) -> Result<Option<Changes>> {
    let Some(tree) = tree_now(mailbox, &place)? else { return Ok(None) };
    let store = store(mailbox, &place);
    let head = store.commit("HEAD");
    let base_branch = start.base_branch.clone();
    let fork = base_branch.as_deref().and_then(|base| newest_shared(&store, base, &place));
    let base = if start.place.work_tree == place.work_tree {
        brought_up_to_date(&store, start, fork.as_deref())?
    } else {
        // A worktree that was made after the work began has none of what was dirty then.
        let shared = start.head.as_ref().and_then(|began_at| store.ask(&["merge-base", "HEAD", began_at]).ok());
        let clean = Start { tree: store.tree_of(shared.as_deref())?, head: shared, ..start.clone() };
        brought_up_to_date(&store, &clean, fork.as_deref())?
    };
    let mut files = store.changed_files(&base, &tree)?;
    set_apart(mailbox, finishing.author, &place, start.at, &mut files)?;
    files.sort_by_key(|file| !file.is_authors());
    let mut changes = Changes { place, base_branch, head, base, tree, files, unlisted: 0, untouched: Vec::new() };
    changes.judge_scope(finishing.plan.as_ref().map_or(&[], |plan| &plan.scope.paths));
    changes.unlisted = changes.files.iter().skip(MOST_LISTED).filter(|file| file.is_authors()).count();
    changes.files.truncate(MOST_LISTED);
    Ok(Some(changes))
}

/// The newest commit that the work shares with its base branch, or with what that branch pulls from.
fn newest_shared(store: &Store, base: &str, place: &Workplace) -> Option<String> {
    let mut sources = Vec::from_iter(store.commit(&format!("{base}@{{upstream}}")));
    if place.branch.as_deref() != Some(base) {
        sources.extend(store.commit(&format!("refs/heads/{base}")));
    }
    if sources.is_empty() {
        return None;
    }
    let arguments = ["merge-base", "HEAD"].into_iter().chain(sources.iter().map(String::as_str));
    store.ask(&Vec::from_iter(arguments)).ok()
}

/// The starting tree with whatever the author has since merged from the base branch, which is not its work.
/// `fork` is the newest commit that the two branches share.
fn brought_up_to_date(store: &Store, start: &Start, fork: Option<&str>) -> Result<String> {
    let (Some(fork), Some(began_at)) = (fork, start.head.as_deref()) else { return Ok(start.tree.clone()) };
    let gained = store.ask(&["rev-list", fork, "--not", began_at])?;
    // An author who has merged its own commits into the base branch still has them reviewed.
    if gained.is_empty() || !commits_made_here(store).is_disjoint(&gained.lines().map(str::to_owned).collect()) {
        return Ok(start.tree.clone());
    }
    match store.merge(&start.tree, Some(began_at), fork)? {
        (merged, conflicts) if conflicts.is_empty() => Ok(merged),
        _ => store.tree_of(Some(fork)),
    }
}

fn commits_made_here(store: &Store) -> HashSet<String> {
    let reflog = store.ask(&["reflog", "show", "--format=%H %gs", "HEAD", "--"]).unwrap_or_default();
    let makes_one = |action: &str| {
        ["commit", "cherry-pick", "revert", "am", "(pick)"]
            .iter()
            .any(|verb| action.starts_with(verb) || action.ends_with(verb))
    };
    let entries = reflog.lines().filter_map(|line| line.split_once(':')?.0.split_once(' '));
    entries.filter(|(_, action)| makes_one(action)).map(|(commit, _)| commit.to_owned()).collect()
}

/// Names the owner of each file that is another member's work.
pub(super) fn set_apart(
    mailbox: &Mailbox,
    author: MemberId,
    place: &Workplace,
    since: Time,
    files: &mut [ReviewFile],
) -> Result<()> {
    let (author, others) = mailbox.footprints(author, &place.work_tree, since)?;
    for file in files {
        file.belongs_to = authorship::owner(file, &author, &others).map(str::to_owned);
    }
    Ok(())
}
