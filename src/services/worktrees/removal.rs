//! Removing a worktree whose work has landed. Only the person's answer does it, and everything is checked again then.

use std::path::Path;

use crate::mailbox::{Mailbox, Person};
use crate::services::{locate, reviews, workplace};
use crate::system::git::Repository;
use crate::system::merge::Change;
use crate::system::worktree;
use crate::team::error::{Code, Error, Result};
use crate::team::id::ReviewId;
use crate::team::request::{NewAnswer, Revision};
use crate::team::review::Review;
use crate::text::{counted, fenced, one_line};

const LISTED: usize = 1000;

/// Offers to remove the worktree of each review that has just landed, if nothing else is in it.
pub fn offer_removals(mailbox: &Mailbox) -> Result<()> {
    for id in mailbox.just_landed()? {
        let offer = describe(mailbox, &mailbox.review(id)?).ok();
        mailbox.upkeep().offer_removal(id, offer.as_deref())?;
    }
    Ok(())
}

/// Carries out a yes to the offer `seen`, and returns the folder that is gone.
pub fn remove(person: Person<'_>, id: ReviewId, seen: Revision, answer: &NewAnswer) -> Result<String> {
    let request = person.request(seen.request)?;
    request.check_answerable(seen)?;
    let review = person.review(id)?;
    let place = &review.changes.place;
    if let Some(name) = person.running_in(&place.work_tree)? {
        return Err(refusal(format!("{name} is still running there"), "End its session first."));
    }
    if workplace::resolved(&locate::cwd()).starts_with(&place.work_tree) {
        return Err(refusal("this console runs in it".into(), "Open the console in the main tree."));
    }
    let offer = describe(&person, &review)?;
    if offer != request.text {
        person.upkeep().offer_removal(id, Some(&offer))?;
        return Err(refusal("its ignored files have changed".into(), "Read the new list, then answer again."));
    }
    worktree::remove(Path::new(&place.repository), &place.work_tree)?;
    person.answer(seen, answer)?;
    Ok(place.work_tree.clone())
}

/// What removing the worktree would delete, or why it has to stay.
fn describe(mailbox: &Mailbox, review: &Review) -> Result<String> {
    let place = &review.changes.place;
    let folder = Path::new(&place.work_tree);
    if !Repository::around(folder).is_some_and(|found| found.work_tree == folder && found.is_worktree()) {
        return Err(refusal("it is no longer a worktree".into(), "Reject this offer."));
    }
    if workplace::resolved(mailbox.path()).starts_with(folder) {
        return Err(refusal("the mailbox is in it".into(), "Reject this offer."));
    }
    if mailbox.has_work_in(&place.work_tree)? {
        return Err(refusal("work there is still under way".into(), "It is offered again at the next landing."));
    }
    let leftovers = worktree::leftovers(folder)?;
    if let Some(first) = leftovers.uncommitted.first() {
        let count = counted(leftovers.uncommitted.len(), "uncommitted file");
        return Err(refusal(format!("it has {count}, such as {first}"), "Commit or delete what is there."));
    }
    if let Some(inner) = leftovers.repositories.first() {
        return Err(refusal(
            format!("{inner} in it is a repository or a worktree of its own"),
            "Move or remove that first.",
        ));
    }
    if !is_all_landed(mailbox, review)? {
        return Err(refusal("it has commits that have not landed".into(), "Land them first."));
    }

    let describe = |(path, files): (&String, &usize)| {
        one_line(&if path.ends_with('/') { format!("{path} ({})", counted(*files, "file")) } else { path.clone() })
    };
    let mut ignored: Vec<String> = leftovers.ignored.iter().take(LISTED).map(describe).collect();
    if leftovers.ignored.len() > LISTED {
        ignored.push(format!("and {} more", leftovers.ignored.len() - LISTED));
    }
    let deletes = if ignored.is_empty() {
        "It has no ignored files.\n".to_owned()
    } else {
        format!(
            "These ignored files are in no commit, and would be deleted for good:\n\n{}",
            fenced("", &ignored.join("\n"))
        )
    };
    Ok(format!(
        "All the work in this worktree has landed.\n\n{}\n{deletes}\nIts branch is kept. A session that still runs there has to end first.",
        fenced("", &place.work_tree)
    ))
}

fn is_all_landed(mailbox: &Mailbox, review: &Review) -> Result<bool> {
    let store = reviews::store(mailbox, &review.changes.place);
    let base = review.changes.base_branch.as_ref().and_then(|base| store.branch_tip(base));
    let (Some(base), Some(head)) = (base, store.commit("HEAD")) else { return Ok(false) };
    let paths = store.differing_paths(&store.ask(&["merge-base", &base, &head])?, &head)?;
    let paths = paths.iter().map(String::as_str).collect();
    store.contains(&base, &Change { tree: &store.tree_of(Some(&head))?, head: Some(&head), paths })
}

fn refusal(cause: String, hint: &str) -> Error {
    Code::WrongState.error(format!("the worktree was not removed: {cause}"), hint)
}
