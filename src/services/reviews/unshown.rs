//! Work that is not in the tree where it is handed in. It must not pass for no work at all.

use crate::mailbox::{Finishing, Mailbox};
use crate::services::workplace;
use crate::system::snapshot::Store;
use crate::system::worktree;
use crate::team::claim::Workplace;
use crate::team::error::{Code, Result};
use crate::team::review::{Changes, Start};
use crate::team::time::Time;

/// The worktrees that were made since the work began, and that no other member works in.
pub fn new_worktrees(finishing: &Finishing, start: &Start) -> Result<Vec<Workplace>> {
    let listed = worktree::list(workplace::folder(&start.place))?;
    let mut places: Vec<Workplace> = listed.iter().skip(1).map(|each| workplace::around(&each.folder)).collect();
    places.retain(|place| {
        let made_at = workplace::repository(place).and_then(|found| found.made_at());
        made_at >= Some(start.at) && !finishing.others_work_trees.contains(&place.work_tree)
    });
    Ok(places)
}

/// Where a branch of its own left its base, if it has commits since then that no review has shown.
pub fn unreviewed_fork(
    mailbox: &Mailbox,
    store: &Store,
    finishing: &Finishing,
    changes: &Changes,
) -> Result<Option<String>> {
    let Some(base) = changes.lands_in() else { return Ok(None) };
    let Ok(fork) = store.ask(&["merge-base", "HEAD", &format!("refs/heads/{base}")]) else { return Ok(None) };
    let (author, others) = mailbox.footprints(finishing.author, &changes.place, Time(0))?;
    let mut files = store.changed_files(&fork, "HEAD")?;
    files.retain(|file| !others.iter().chain([&author]).any(|member| member.has_submitted(file)));
    Ok((!files.is_empty()).then_some(fork))
}

/// Refuses work that its author has stashed, or committed on a branch that it has since left. In the main checkout
/// these may be the person's.
pub fn check_none_put_aside(store: &Store, start: &Start, place: &Workplace) -> Result<()> {
    if !workplace::repository(place).is_some_and(|found| found.is_worktree()) {
        return Ok(());
    }
    let refusal =
        |message: String, hint| Err(Code::WrongState.error(format!("nothing has changed here, but {message}"), hint));
    for made in store.reflog("HEAD").iter().filter(|each| each.made_a_commit() && each.is_since(start.at)) {
        let contains = format!("--contains={}", made.commit);
        let branches = store.ask(&["for-each-ref", "--format=%(refname:short)", &contains, "refs/heads"])?;
        let is_in_view =
            |branch| [&place.branch, &start.base_branch].iter().any(|each| each.as_deref() == Some(branch));
        if let Some(branch) = branches.lines().next()
            && !branches.lines().any(is_in_view)
        {
            return refusal(
                format!("you have made commits on {branch}"),
                "Check that branch out, and hand it in from there.",
            );
        }
    }
    let on_branch = format!("n {}:", place.branch.as_deref().unwrap_or("(no branch)"));
    if store.reflog("refs/stash").iter().any(|each| each.is_since(start.at) && each.message.contains(&on_branch)) {
        return refusal(
            "you have stashed some changes".into(),
            "Run `git stash pop`, or drop them, and hand it in again.",
        );
    }
    Ok(())
}
