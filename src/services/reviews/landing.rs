//! Merges accepted work into the branch that it started from, and notices work that got there another way.

use std::collections::HashSet;
use std::path::Path;

use super::reading::changed_since;
use super::store;
use crate::mailbox::{Mailbox, Person};
use crate::services::{workplace, worktrees};
use crate::system::git;
use crate::system::merge::{Branch, Change, History};
use crate::system::snapshot::Store;
use crate::team::error::{Code, Error, Result};
use crate::team::id::{MemberId, ReviewId};
use crate::team::landing::{self, Refusal};
use crate::team::review::{Changes, Review, ReviewFile};
use crate::team::task::Task;

const BY_HAND: &str = "If you have landed it yourself, pick \"Merge nothing\" on its offer.";
/// How many commits after a review are searched for the one that has its code.
const MOST_LATER_COMMITS: usize = 20;

/// Returns the branch that now has the work. A refusal changes nothing, and is mail to the author.
pub fn land(person: Person<'_>, id: ReviewId) -> Result<String> {
    let review = person.review(id)?;
    let base = review.landing_branch()?;
    let store = store(&person, &review.changes.place);
    let base_tip = store.branch_tip(base).ok_or_else(|| no_branch(base))?;
    let by_hand = |error: Error| Error { hint: BY_HAND.to_owned(), ..error };
    if !store.contains(&base_tip, &change_of(&review.changes)).map_err(by_hand)? {
        let landing = Landing { person, store, review: &review, base, base_tip: &base_tip };
        if let Err(refusal) = landing.run()? {
            person.tell_author(&review, &refusal.for_author(&review, base))?;
            return Err(refusal.for_person(&review, base));
        }
    }
    person.upkeep().record_landing(id, review.round, MemberId::PERSON)?;
    // Other accepted work on the same branch came along.
    notice_landed(&person)?;
    Ok(base.to_owned())
}

struct Landing<'a> {
    person: Person<'a>,
    store: Store,
    review: &'a Review,
    base: &'a str,
    base_tip: &'a str,
}

/// A refusal is an outcome, and an error is git's or the mailbox's failure.
type OrRefusal<T> = Result<std::result::Result<T, Refusal>>;

impl Landing<'_> {
    fn run(&self) -> OrRefusal<()> {
        let accepted = self.person.accepted_on(&self.review.changes.place)?;
        match self.accepted_commit(&accepted)? {
            Ok(commit) => self.merge(&commit, &accepted),
            Err(refusal) => Ok(Err(refusal)),
        }
    }

    /// The commit that has the accepted code: the branch's tip, unless the author has gone on to other work.
    fn accepted_commit(&self, accepted: &[Review]) -> OrRefusal<String> {
        let newest = accepted.last().unwrap_or(self.review);
        let unlanded = accepted.iter().filter(|each| !each.landed);
        let shown: HashSet<&str> = unlanded.flat_map(|each| change_of(&each.changes).paths).collect();
        let differing_at = |commit: &str| -> Result<Vec<String>> {
            let paths = self.store.differing_paths(commit, &newest.changes.tree)?;
            Ok(paths.into_iter().filter(|path| shown.contains(path.as_str())).collect())
        };
        let (tip, is_checked_out) = self.tip(newest)?;
        let differing = differing_at(&tip)?;

        if self.person.has_later_work(newest)? {
            let head = newest.changes.head.as_deref().unwrap_or(&tip);
            let later = self.store.ask(&["rev-list", "--reverse", "--first-parent", &tip, "--not", head])?;
            for commit in std::iter::once(head).chain(later.lines().take(MOST_LATER_COMMITS)) {
                if differing_at(commit)?.is_empty() {
                    return Ok(Ok(commit.to_owned()));
                }
            }
            return Ok(Err(Refusal::Mixed(differing)));
        }
        let changed =
            if is_checked_out { changed_since(&self.person, newest)?.unwrap_or_default() } else { Vec::new() };
        Ok(if !changed.is_empty() {
            Err(Refusal::Changed(changed))
        } else if differing.is_empty() {
            Ok(tip)
        } else if is_checked_out {
            Err(Refusal::Uncommitted(differing))
        } else {
            Err(Refusal::Changed(differing))
        })
    }

    /// The tip of the work's branch, and whether its work tree is still on it, by whatever name.
    fn tip(&self, newest: &Review) -> Result<(String, bool)> {
        let place = &newest.changes.place;
        let now = workplace::around(Path::new(&place.work_tree));
        let named = place.branch.as_ref().and_then(|branch| self.store.branch_tip(branch));
        let is_checked_out = (&now.repository, &now.work_tree) == (&place.repository, &place.work_tree)
            && (now.branch == place.branch || named.is_none());
        let tip = if is_checked_out { self.store.commit("HEAD") } else { named.or(newest.changes.head.clone()) };
        Ok((tip.ok_or_else(|| no_branch(place.branch.as_deref().unwrap_or("HEAD")))?, is_checked_out))
    }

    fn merge(&self, commit: &str, accepted: &[Review]) -> OrRefusal<()> {
        let Self { store, review, base_tip, .. } = self;
        let (merged, conflicts) = store.merge(&store.tree_of(Some(commit))?, Some(commit), base_tip)?;
        if !conflicts.is_empty() {
            return Ok(Err(Refusal::Conflicts(conflicts)));
        }
        let accepted_files = || accepted.iter().flat_map(|each| each.changes.authors_files());
        let fork = store.ask(&["merge-base", base_tip, commit])?;
        let unaccepted = landing::unaccepted(&store.changed_files(&fork, commit)?, accepted_files());
        if !unaccepted.is_empty() {
            self.person.review_next_from(accepted.last().unwrap_or(review), &fork, &store.tree_of(Some(&fork))?)?;
            return Ok(Err(Refusal::Unaccepted(unaccepted)));
        }

        let target = Branch::new(Path::new(&review.changes.place.repository), self.base, base_tip)?;
        let uncommitted = target.uncommitted_paths()?;
        let mut in_the_way = store.differing_paths(base_tip, &merged)?;
        in_the_way.retain(|path| uncommitted.contains(path));
        if let Some(folder) = &target.checkout
            && !in_the_way.is_empty()
        {
            return Ok(Err(Refusal::WouldOverwrite(folder.display().to_string(), in_the_way)));
        }

        // A file that was committed and then removed, such as one with a key, was in no review.
        let shown: HashSet<&str> = accepted_files().flat_map(ReviewFile::paths).collect();
        let hides_files = store.ever_added(base_tip, commit)?.iter().any(|path| !shown.contains(path.as_str()));
        let history = if hides_files { History::Squashed } else { History::Kept };
        target.merge(commit, history, &format!("Merge {}: {}", review.id, review.title)).map(Ok)
    }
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
