//! What a change is from: how the checkout stood when the work began, with what has entered it from elsewhere since.

use std::collections::{HashMap, HashSet};

use super::merge_base::{Sides, find_merge_base};
use super::{base, repo};
use crate::mailbox::Mailbox;
use crate::system::git::{Merged, Repo, Snapshot};
use crate::team::error::Result;
use crate::team::work::attempt::{Attempt, OutsideTree, Start};
use crate::team::work::checkout::Checkout;
use crate::team::work::oid::Oid;
use crate::team::work::review::Changes;

/// Records every start that is pending. A snapshot that fails is not repeated, since a later one could hide some work.
pub fn record_starts(mailbox: &Mailbox) -> Result<()> {
    let mut starts = HashMap::new();
    for Attempt { id, checkout, .. } in mailbox.pending_attempts()? {
        let start = starts
            .entry(checkout.work_tree.clone())
            .or_insert_with(|| initial_start(mailbox, &checkout).ok().flatten());
        mailbox.as_system().record_start(id, start.as_ref())?;
    }
    Ok(())
}

/// The work tree as it is. `None` outside git, or if it is gone.
pub fn tree_now(mailbox: &Mailbox, checkout: &Checkout) -> Result<Option<Oid>> {
    let repo = repo(mailbox, checkout);
    repo.work_tree.is_some().then(|| Ok(repo.snapshot(mailbox.path())?.tree)).transpose()
}

fn initial_start(mailbox: &Mailbox, checkout: &Checkout) -> Result<Option<Start>> {
    let repo = repo(mailbox, checkout);
    if repo.work_tree.is_none() {
        return Ok(None);
    }
    let mut start = current_start(mailbox, &repo, &repo.snapshot(mailbox.path())?, base_branch(mailbox, checkout)?)?;
    if let Some(earlier) = before_unreviewed_commits(mailbox, checkout, &start)? {
        start = earlier;
    }
    repo.keep(&[&start.tree])?;
    Ok(Some(start))
}

/// Moves the start back before any commits on the branch that no round has shown. The work depends on them, so its
/// review has to show them.
fn before_unreviewed_commits(mailbox: &Mailbox, checkout: &Checkout, now: &Start) -> Result<Option<Start>> {
    let (Some(head), Some(base)) = (&now.head, &now.base_commit) else { return Ok(None) };
    if head == base {
        return Ok(None);
    }
    let repo = repo(mailbox, checkout);
    for Changes { checkout: shown_in, head: shown_head, snapshot, .. } in mailbox.last_rounds_in(checkout)? {
        let Some(shown_head) = shown_head else { continue };
        if shown_head == *head {
            return Ok(None);
        }
        if repo.resolve(shown_head.as_str())?.is_none() || repo.has_lost(&[&snapshot])? {
            continue;
        }
        let has_its_commits = repo.is_ancestor(&shown_head, head)? && !repo.is_ancestor(&shown_head, base)?;
        if has_its_commits || shown_in.branch == now.branch {
            let base_commit = repo.merge_base(&shown_head, &[base])?;
            let shown = Start { tree: snapshot, base_commit, head: Some(shown_head), ..now.clone() };
            return Ok(Some(follow_base(mailbox, checkout, &shown, &HashSet::new())?.unwrap_or(shown)));
        }
    }
    let tree = repo.apply(head, base, &now.tree)?.map_or_else(|| repo.tree_of(Some(base)), Ok)?;
    Ok(Some(Start { tree, head: Some(base.clone()), ..now.clone() }))
}

/// The start of work that would begin now.
pub(super) fn current_start(
    mailbox: &Mailbox,
    repo: &Repo,
    snapshot: &Snapshot,
    base_branch: Option<String>,
) -> Result<Start> {
    let head = repo.head()?;
    let branches = repo.branch_tips()?;
    let base_tip = base_branch.as_ref().and_then(|base| branches.get(base));
    let remote_tip = base_branch.as_ref().map(|base| base::remote_tip(mailbox, repo, base)).transpose()?.flatten();
    let base_commit = match (&head, base_tip) {
        (Some(head), Some(tip)) => repo.merge_base(head, &Vec::from_iter(remote_tip.iter().chain([tip])))?,
        _ => None,
    };
    let surroundings = OutsideTree {
        reflog_mark: repo.reflog_mark()?,
        branches,
        stashes: repo.stashes()?.into_iter().map(|stash| stash.commit).collect(),
        worktrees: repo.worktrees()?.iter().map(|listed| listed.folder.to_string_lossy().into_owned()).collect(),
        left_out: snapshot.left_out.clone(),
        shared_with: None,
    };
    let tree = snapshot.tree.clone();
    Ok(Start { tree, base_branch, base_commit, head, branch: repo.branch(), surroundings: Some(surroundings) })
}

/// The branch that work in a checkout is for. `None` if nothing on record says, so that the person is asked.
pub fn base_branch(mailbox: &Mailbox, checkout: &Checkout) -> Result<Option<String>> {
    let repo = repo(mailbox, checkout);
    let branch = repo.branch();
    // A base that has itself been merged and deleted is no place to land.
    if let Some(base) = mailbox.base_branch(&Checkout { branch: branch.clone(), ..checkout.clone() })?
        && repo.branch_tip(&base)?.is_some()
    {
        return Ok(Some(base));
    }
    if !repo.is_worktree() && branch.is_some() {
        return Ok(branch);
    }
    if let Some(base) = branch.as_deref().map(|branch| repo.made_from(branch)).transpose()?.flatten() {
        return Ok(Some(base));
    }
    // The main checkout may have been on any branch when this one began, unless only one is in question.
    let choices = base_choices(&repo)?;
    let default = repo.default_branch()?;
    let is_default = |branch: &&String| Some(*branch) == default.as_ref();
    Ok(branch
        .iter()
        .chain(choices.first())
        .find(is_default)
        .or(choices.first().filter(|_| choices.len() == 1))
        .cloned())
}

/// The branches that work could be for: the main checkout's, the default one, and others that no worktree has.
pub(super) fn base_choices(repo: &Repo) -> Result<Vec<String>> {
    const MOST: usize = 8;
    let in_main_checkout = Repo::open(&repo.common_dir).branch();
    let mut taken: HashSet<String> = repo.worktrees()?.into_iter().skip(1).filter_map(|listed| listed.branch).collect();
    taken.extend(repo.branch());
    let default = repo.default_branch()?;
    let mut choices: Vec<String> = repo.branch_tips()?.into_keys().collect();
    choices.retain(|name| {
        !taken.contains(name) || (Some(name) == default.as_ref() && Some(name) != repo.branch().as_ref())
    });
    choices.sort_by_key(|name| (Some(name) != in_main_checkout.as_ref(), Some(name) != default.as_ref()));
    choices.truncate(MOST);
    Ok(choices)
}

/// `start` with the commits that the author has merged, pulled or rebased in from the base. It never moves past one of
/// `own`, the commits made in this checkout, since work that its author has merged or pushed is still to be reviewed.
pub(super) fn follow_base(
    mailbox: &Mailbox,
    checkout: &Checkout,
    start: &Start,
    own: &HashSet<Oid>,
) -> Result<Option<Start>> {
    let repo = repo(mailbox, checkout);
    let (Some(base), Some(head)) = (&start.base_branch, repo.head()?) else { return Ok(None) };
    let mut sources = Vec::from_iter(repo.upstream_tip(base)?);
    if repo.branch().as_ref() != Some(base) {
        sources.extend(repo.branch_tip(base)?);
    }
    if sources.is_empty() {
        return Ok(None);
    }
    let Some(shared) = repo.merge_base(&head, &Vec::from_iter(&sources))? else { return Ok(None) };
    follow_base_to(mailbox, checkout, start, &shared, own)
}

/// The same, for files that have the base as far as `commit`.
pub(super) fn follow_base_to(
    mailbox: &Mailbox,
    checkout: &Checkout,
    start: &Start,
    commit: &Oid,
    own: &HashSet<Oid>,
) -> Result<Option<Start>> {
    let repo = repo(mailbox, checkout);
    let (Some(base), Some(was)) = (&start.base_branch, &start.base_commit) else { return Ok(None) };
    if repo.resolve(was.as_str())?.is_none() {
        return Ok(None);
    }
    let Some(newest) = repo.newest_without(was, commit, own)? else { return Ok(None) };
    let from = repo.merge_base(was, &[&newest])?.unwrap_or_else(|| was.clone());
    let merge_base =
        find_merge_base(mailbox, checkout, &Sides { base, fork: &from, commit: &newest, files: &start.tree })?;
    // Where the two conflict, the start has the base's version, so that the resolution is shown.
    let Merged { tree, conflicts, .. } = repo.merge_trees(&merge_base.tree, &start.tree, &newest)?;
    let tree = repo.with_files_of(&tree, &newest, conflicts.iter().map(String::as_str))?;
    Ok(Some(Start { tree, base_commit: Some(newest), ..start.clone() }))
}

/// Keeps a landing out of the work that is under way in the checkout that it has just changed.
pub(super) fn follow_landing(mailbox: &Mailbox, checkout: &Checkout, old_tip: &Oid, new_tip: &Oid) -> Result<()> {
    for attempt in mailbox.unfinished_in(checkout)? {
        let Some(start) = &attempt.start else { continue };
        if let Some(tree) = repo(mailbox, checkout).apply(old_tip, new_tip, &start.tree)? {
            mailbox.as_system().move_start(&attempt, &Start { tree, ..start.clone() })?;
        }
    }
    Ok(())
}
