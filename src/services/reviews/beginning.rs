//! Records how a work tree stands as work begins, so that what was already dirty stays out of the review.

use std::path::Path;

use super::{store, tree_now};
use crate::mailbox::{Finishing, Mailbox};
use crate::services::workplace;
use crate::system::git::Repository;
use crate::system::snapshot::Store;
use crate::team::claim::Workplace;
use crate::team::error::Result;
use crate::team::id::{MemberId, PlanId};
use crate::team::review::{Start, Work};
use crate::team::time::Time;

/// Does nothing outside git, with reviews off, or if the member has begun this work before.
pub fn begin(mailbox: &Mailbox, work: Work, member: MemberId, work_tree: &str) -> Result<()> {
    if !mailbox.rules()?.reviews || mailbox.start(work, member)?.is_some() {
        return Ok(());
    }
    let place = workplace::around(Path::new(work_tree));
    let at = mailbox.now();
    let Some(tree) = tree_now(mailbox, &place)? else { return Ok(()) };
    let store = store(mailbox, &place);
    let start = Start { base_branch: base_branch(mailbox, &place), head: store.commit("HEAD"), place, tree, at };
    mailbox.upkeep().record_start(work, member, &start)
}

/// Comes before the approval, since the author may start the moment it hears. If git fails, the approval still
/// counts, and the start is worked out in hindsight.
pub fn before_approval(mailbox: &Mailbox, plan: PlanId) {
    let record = || {
        let plan = mailbox.plan(plan)?;
        let mut place = plan.scope.place;
        if place.work_tree.is_empty() {
            place = mailbox.member(plan.author.id)?.place;
        }
        begin(mailbox, Work::Plan(plan.id), plan.author.id, &place.work_tree)
    };
    let _ = record();
}

/// For work whose start was not recorded, such as an assigned task that its owner never took. git remembers which
/// commit was checked out then, but not what was dirty, so the review has that too.
pub(super) fn begin_in_hindsight(mailbox: &Mailbox, finishing: &Finishing, place: &Workplace) -> Result<Start> {
    let store = store(mailbox, place);
    let at = finishing.began_at;
    let head = head_at(&store, at);
    let tree = store.tree_of(head.as_deref())?;
    let start = Start { base_branch: base_branch(mailbox, place), place: place.clone(), head, tree, at };
    mailbox.upkeep().record_start(finishing.work, finishing.author, &start)?;
    Ok(mailbox.start(finishing.work, finishing.author)?.unwrap_or(start))
}

fn head_at(store: &Store, time: Time) -> Option<String> {
    let moves = store.reflog("HEAD");
    match moves.iter().find(|each| !each.is_since(time)).or(moves.last()) {
        Some(first) if first.action() == "commit (initial)" && first.at > time => None,
        Some(found) => Some(found.commit.clone()),
        None => store.commit("HEAD"),
    }
}

/// Work in the main checkout is for the branch that is checked out there. A worktree's is for the branch that its
/// own was made from.
pub fn base_branch(mailbox: &Mailbox, place: &Workplace) -> Option<String> {
    let repository = workplace::repository(place)?;
    let store = store(mailbox, place);
    if !repository.is_worktree() {
        let at_head = ["for-each-ref", "--count=1", "--points-at=HEAD", "--format=%(refname:short)", "refs/heads"];
        return place.branch.clone().or_else(|| store.ask(&at_head).ok().filter(|branch| !branch.is_empty()));
    }
    let remembered = mailbox.base_branch(place).ok().flatten();
    // A base that has itself been merged and deleted is no place to land.
    let remembered = remembered.filter(|base| store.branch_tip(base).is_some());
    let made_from = remembered.or_else(|| made_from(&store, place.branch.as_deref()?));
    made_from.or_else(|| checked_out_when_made(mailbox, &repository))
}

/// The branch that the main checkout was on when a worktree was added, or else is on now.
fn checked_out_when_made(mailbox: &Mailbox, worktree: &Repository) -> Option<String> {
    let main = Store::new(mailbox.objects(), &worktree.common_dir, &worktree.common_dir);
    let made_at = worktree.made_at()?;
    let mut moves = if worktree.main_switched_at() > Some(made_at) { main.reflog("HEAD") } else { Vec::new() };
    moves.retain(|each| each.is_since(made_at));
    let left =
        moves.iter().rev().find_map(|each| each.message.strip_prefix("checkout: moving from ")?.split(' ').next());
    let left = left.filter(|branch| main.branch_tip(branch).is_some());
    left.map(str::to_owned).or_else(|| main.ask(&["symbolic-ref", "--short", "HEAD"]).ok())
}

fn made_from(store: &Store, branch: &str) -> Option<String> {
    let made = store.reflog(&format!("refs/heads/{branch}")).pop()?;
    let source = made.message.strip_prefix("branch: Created from ")?;
    let source = source.trim_start_matches("refs/heads/").trim_start_matches("refs/remotes/");
    // A remote's branch stands for the local one of the same name.
    let names = [Some(source), source.split_once('/').map(|(_, name)| name)];
    let is_other_branch = |name: &&str| *name != branch && store.branch_tip(name).is_some();
    names.into_iter().flatten().find(is_other_branch).map(str::to_owned)
}
