//! Merges accepted work into the branch that it started from, and notices work that got there another way.

use std::collections::HashSet;
use std::path::Path;

use super::reading::changed_since;
use super::store;
use crate::mailbox::{Mailbox, Person};
use crate::services::{workplace, worktrees};
use crate::system::git;
use crate::system::merge::{Branch, Change};
use crate::system::snapshot::Store;
use crate::team::error::{Code, Error, Result};
use crate::team::id::{MemberId, ReviewId};
use crate::team::landing::{self, Refusal};
use crate::team::review::{Changes, Review, ReviewFile};
use crate::team::task::Task;

/// Returns the branch that now has the work. A refusal changes nothing, and is mail to the author.
pub fn land(person: Person<'_>, id: ReviewId) -> Result<String> {
    let review = person.review(id)?;
    let base = review.landing_branch()?;
    let store = store(&person, &review.changes.place);
    let base_tip = store.commit(&format!("refs/heads/{base}")).ok_or_else(|| no_branch(base))?;
    if !store.contains(&base_tip, &change_of(&review.changes))?
        && let Some(refusal) = merge(&person, &store, &review, base, &base_tip)?
    {
        person.tell_author(&review, &refusal.for_author(&review, base))?;
        return Err(refusal.for_person(&review, base));
    }
    person.upkeep().record_landing(id, review.round, MemberId::PERSON)?;
    // Other accepted work on the same branch came along.
    notice_landed(&person)?;
    Ok(base.to_owned())
}

fn merge(mailbox: &Mailbox, store: &Store, review: &Review, base: &str, base_tip: &str) -> Result<Option<Refusal>> {
    let place = &review.changes.place;
    let accepted = mailbox.accepted_on(place)?;
    let newest = accepted.last().unwrap_or(review);
    let is_checked_out = workplace::around(Path::new(&place.work_tree)) == *place;
    if is_checked_out && let Some(changed) = changed_since(mailbox, newest)?.filter(|files| !files.is_empty()) {
        return Ok(Some(Refusal::Changed(changed)));
    }

    let tip = match &place.branch {
        Some(branch) => store.commit(&format!("refs/heads/{branch}")).ok_or_else(|| no_branch(branch))?,
        None if is_checked_out => store.commit("HEAD").ok_or_else(|| no_branch("HEAD"))?,
        None => newest.changes.head.clone().ok_or_else(|| no_branch("HEAD"))?,
    };
    let unlanded = accepted.iter().filter(|each| !each.landed);
    let shown: HashSet<&str> = unlanded.flat_map(|each| change_of(&each.changes).paths).collect();
    let mut differing = store.differing_paths(&tip, &newest.changes.tree)?;
    differing.retain(|path| shown.contains(path.as_str()));
    if !differing.is_empty() {
        return Ok(Some(if is_checked_out { Refusal::Uncommitted(differing) } else { Refusal::Changed(differing) }));
    }

    let (merged, conflicts) = store.merge(&store.tree_of(Some(&tip))?, Some(&tip), base_tip)?;
    if !conflicts.is_empty() {
        return Ok(Some(Refusal::Conflicts(conflicts)));
    }
    let on_branch = store.changed_files(&store.ask(&["merge-base", base_tip, &tip])?, &tip)?;
    let unaccepted = landing::unaccepted(&on_branch, accepted.iter().flat_map(|each| each.changes.authors_files()));
    if !unaccepted.is_empty() {
        return Ok(Some(Refusal::Unaccepted(unaccepted)));
    }

    let target = Branch::new(Path::new(&place.repository), base, base_tip)?;
    let uncommitted = target.uncommitted_paths()?;
    let mut in_the_way = store.differing_paths(base_tip, &merged)?;
    in_the_way.retain(|path| uncommitted.contains(path));
    if let Some(folder) = &target.checkout
        && !in_the_way.is_empty()
    {
        return Ok(Some(Refusal::WouldOverwrite(folder.display().to_string(), in_the_way)));
    }
    target.merge(&tip, &format!("Merge {}: {}", review.id, review.title))?;
    Ok(None)
}

fn no_branch(name: &str) -> Error {
    Code::WrongState.error(format!("there is no branch {name}"), "Restore it, or merge the work by hand.")
}

/// Finishes the accepted work whose code has reached its base branch, and says whether any still waits.
/// It runs git only where that branch has moved since the last look.
pub fn notice_landed(mailbox: &Mailbox) -> Result<bool> {
    let mut is_any_left = false;
    for waiting in mailbox.awaiting_landing()? {
        let branch = format!("refs/heads/{}", waiting.base_branch);
        let stamp = git::ref_stamp(Path::new(&waiting.repository), &branch);
        if waiting.looked_at.as_ref() != Some(&stamp) {
            let review = mailbox.review(waiting.review)?;
            if is_in(&store(mailbox, &review.changes.place), &branch, &review.changes) == Some(true) {
                mailbox.upkeep().record_landing(review.id, review.round, MemberId::TELEPATHY)?;
                continue;
            }
            mailbox.upkeep().record_look(review.id, review.round, &stamp)?;
        }
        is_any_left = true;
    }
    worktrees::offer_removals(mailbox)?;
    Ok(is_any_left)
}

/// The reviews of what `task` comes after, whose code the commit in `work_tree` lacks.
pub fn lacking(mailbox: &Mailbox, task: &Task, work_tree: &str) -> Result<Vec<Review>> {
    let here = workplace::around(Path::new(work_tree));
    let mut lacking = Vec::new();
    for earlier in &task.after {
        let Some(review) = mailbox.task(*earlier)?.review else { continue };
        let review = mailbox.review(review)?;
        let place = &review.changes.place;
        // Work that was done in this very tree is here, committed or not.
        if place.repository == here.repository
            && *place != here
            && is_in(&store(mailbox, &here), "HEAD", &review.changes) == Some(false)
        {
            lacking.push(review);
        }
    }
    Ok(lacking)
}

/// `None` if git cannot tell.
fn is_in(store: &Store, name: &str, changes: &Changes) -> Option<bool> {
    store.contains(&store.commit(name)?, &change_of(changes)).ok()
}

fn change_of(changes: &Changes) -> Change<'_> {
    let paths = changes.authors_files().flat_map(ReviewFile::paths).collect();
    Change { tree: &changes.tree, head: changes.head.as_deref(), paths }
}
