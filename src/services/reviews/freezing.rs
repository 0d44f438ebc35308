//! Freezes finished work, and finds what changed since it began.

use std::path::Path;

use super::beginning::begin_in_hindsight;
use super::{baseline, store, unshown};
use crate::mailbox::{Finishing, Mailbox};
use crate::services::workplace;
use crate::system::git::Repository;
use crate::system::snapshot::Store;
use crate::team::authorship;
use crate::team::claim::Workplace;
use crate::team::error::{Code, Result};
use crate::team::id::MemberId;
use crate::team::review::{Changes, MOST_LISTED, ReviewFile, Start};
use crate::team::scope::Scope;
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
    for place in places.into_iter().chain(unshown::new_worktrees(finishing, &start)?) {
        let Some(changes) = changes_in(mailbox, finishing, &start, place)? else { continue };
        if changes.authors_files().next().is_some() {
            return Ok(Some(changes));
        }
        unshown::check_none_put_aside(&store(mailbox, &changes.place), &start, &changes.place)?;
        found = found.or(Some(changes));
    }
    let Some(unchanged) = found else { return Ok(None) };
    let store = store(mailbox, &unchanged.place);
    let Some(fork) = unshown::unreviewed_fork(mailbox, &store, finishing, &unchanged)? else {
        return Ok(Some(unchanged));
    };
    let place = unchanged.place;
    let from_fork = Start { tree: store.tree_of(Some(&fork))?, head: Some(fork), place: place.clone(), ..start };
    changes_in(mailbox, finishing, &from_fork, place)
}

fn is_own_worktree(place: &Workplace, finishing: &Finishing) -> bool {
    workplace::repository(place).is_some_and(|found| found.is_worktree())
        && !finishing.others_work_trees.contains(&place.work_tree)
}

fn changes_in(mailbox: &Mailbox, finishing: &Finishing, start: &Start, place: Workplace) -> Result<Option<Changes>> {
    let Some(tree) = tree_now(mailbox, &place)? else { return Ok(None) };
    let store = store(mailbox, &place);
    check_at_rest(&store, &place)?;
    let head = store.commit("HEAD");
    let base_branch = start.base_branch.clone();
    let changed_from = |start: &Start| {
        let base = baseline::tree(&store, start, &place)?;
        store.changed_files(&base, &tree).map(|files| (base, files))
    };
    // `git gc` may have taken what was only staged at the start.
    let (base, mut files) = changed_from(start)
        .or_else(|_| changed_from(&Start { tree: store.tree_of(start.head.as_deref())?, ..start.clone() }))?;
    if Path::new(&place.work_tree).join(".gitmodules").exists() {
        for dirty in store.dirty_submodules()? {
            match files.iter_mut().find(|file| file.path == dirty.path) {
                Some(moved) => moved.mode_change = dirty.mode_change,
                None => files.push(dirty),
            }
        }
    }
    let (author, mut others) = mailbox.footprints(finishing.author, &place, start.at)?;
    others.retain(|other| !finishing.former_owners.contains(&other.name));
    authorship::set_apart(&mut files, &author, &others);
    authorship::leave_none_unshown(&mut files, &others);
    files.sort_by_key(|file| !file.is_authors());
    let mut changes = Changes { place, base_branch, head, base, tree, files, unlisted: 0, untouched: Vec::new() };
    changes.judge_scope(finishing.plan.as_ref().map_or(&Scope::default(), |plan| &plan.scope));
    changes.unlisted = changes.files.iter().skip(MOST_LISTED).filter(|file| file.is_authors()).count();
    changes.files.truncate(MOST_LISTED);
    Ok(Some(changes))
}

/// Half a rebase is neither the old code nor the new.
fn check_at_rest(store: &Store, place: &Workplace) -> Result<()> {
    let unfinished = workplace::repository(place).and_then(|found| found.unfinished());
    let message = match unfinished {
        Some(operation) => format!("a {operation} is under way in {}", place.work_tree),
        None if store.ask(&["ls-files", "--unmerged"])?.is_empty() => return Ok(()),
        None => format!("{} has unresolved conflicts", place.work_tree),
    };
    Err(Code::WrongState.error(message, "Finish or abort it, and hand the work in again."))
}

/// Names the owner of each file that is another member's work.
pub(super) fn set_apart(
    mailbox: &Mailbox,
    author: MemberId,
    place: &Workplace,
    since: Time,
    files: &mut [ReviewFile],
) -> Result<()> {
    let (author, others) = mailbox.footprints(author, place, since)?;
    authorship::set_apart(files, &author, &others);
    Ok(())
}
