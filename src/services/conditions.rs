//! Asks git and gh about the conditions of memory items, and closes those that are met.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use super::{checkout, work};
use crate::mailbox::{ConditionCheck, Mailbox};
use crate::system::gh;
use crate::system::git::{RefStamps, Repo};
use crate::team::error::Result;
use crate::team::memory::condition::{BranchCondition, Condition, ConditionState};
use crate::team::memory::item::Item;
use crate::team::work::oid::Oid;

/// An answer from gh, or its failure, stands for this long.
const CACHED_FOR: Duration = Duration::from_mins(1);
/// After this long, the tickets that are left wait for the next check.
const NETWORK_TIME: Duration = Duration::from_secs(4);

/// What may be asked about a condition.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sources {
    /// For hooks, which must not wait for another program.
    Mailbox,
    /// Also git.
    Local,
    /// Also gh.
    Network,
}

/// Checks the items of one branch.
pub fn check(mailbox: &Mailbox, branch: Option<&str>, sources: Sources) -> Result<()> {
    let mut items = mailbox.awaiting_on(branch)?;
    let mut checks = mailbox.check_own_conditions(&items)?;
    if sources != Sources::Mailbox {
        for item in &mut items {
            // git may have failed for a reason that has passed.
            if item.condition == Some(ConditionState::Unknown) {
                item.refs_stamp = None;
            }
        }
        checks.extend(check_branches(mailbox, &items, &mut RefStamps::default()));
    }
    if sources == Sources::Network {
        checks.extend(check_tickets(mailbox, items));
    }
    mailbox.as_system().record_conditions(&checks)
}

/// Checks every branch's items, again and again, for as long as a console is open.
#[derive(Default)]
pub struct Watch {
    /// How each repository's refs stood at the last look.
    repositories: HashMap<String, String>,
}

impl Watch {
    /// Says whether any item still waits for something outside the mailbox.
    pub fn check(&mut self, mailbox: &Mailbox) -> Result<bool> {
        // The mailbox's other conditions are closed by the write that meets them. A run that is killed writes nothing.
        let sessions = mailbox.awaiting_kind("session")?;
        let mut checks = mailbox.check_own_conditions(&sessions)?;
        let mut stamps = RefStamps::default();
        let mut repositories = HashMap::new();
        for (repository, has_new_items) in mailbox.repositories_awaited()? {
            let stamp = stamps.of_all(&repository);
            if has_new_items || self.repositories.get(&repository) != Some(&stamp) {
                let mut items = mailbox.awaiting_kind("branch")?;
                items.retain(|item| item.checkout.repository == repository);
                checks.extend(check_branches(mailbox, &items, &mut stamps));
            }
            repositories.insert(repository, stamp);
        }
        let tickets = [mailbox.awaiting_kind("issue")?, mailbox.awaiting_kind("pr")?].concat();
        let is_any_waiting = !(sessions.is_empty() && repositories.is_empty() && tickets.is_empty());
        checks.extend(check_tickets(mailbox, tickets));
        mailbox.as_system().record_conditions(&checks)?;
        self.repositories = repositories;
        Ok(is_any_waiting)
    }
}

/// Runs git only for the items whose refs have moved since it last did.
fn check_branches(mailbox: &Mailbox, items: &[Item], stamps: &mut RefStamps) -> Vec<ConditionCheck> {
    let mut checks = Vec::new();
    for item in items {
        let Some(Condition::Branch(branch)) = item.awaited() else { continue };
        let refs_stamp = Some(stamps.of_condition(&item.checkout.repository, branch));
        if item.refs_stamp == refs_stamp {
            continue;
        }
        let repo = work::repo(mailbox, &item.checkout);
        let (met, unmerged_tip) = match branch_state(&repo, branch, item.unmerged_tip.as_ref()) {
            Some(BranchState::Met) => (Some(true), None),
            Some(BranchState::NotMet) => (Some(false), None),
            Some(BranchState::Unmerged(tip)) => (Some(false), Some(tip)),
            None => (None, None),
        };
        checks.push(ConditionCheck { unmerged_tip, refs_stamp, ..ConditionCheck::new(item, met.into()) });
    }
    checks
}

/// What git says about a branch condition.
enum BranchState {
    Met,
    NotMet,
    /// Not met, since this tip has commits that the base lacks.
    Unmerged(Oid),
}

/// `None` when git cannot tell. `unmerged_tip` is from an earlier check, and shows whether a branch
/// that has since been deleted was merged. Nothing is fetched.
fn branch_state(repo: &Repo, condition: &BranchCondition, unmerged_tip: Option<&Oid>) -> Option<BranchState> {
    let remote = if condition.remote { Some(repo.default_remote().ok()??) } else { None };
    let tip_of = |branch| match &remote {
        Some(remote) => repo.remote_tip(remote, branch).ok(),
        None => repo.branch_tip(branch).ok(),
    };
    let tip = tip_of(&condition.name)?;
    let Some(base) = &condition.merged_into else {
        return Some(if tip.is_some() { BranchState::NotMet } else { BranchState::Met });
    };
    // The base may be any revision, but a branch of that name comes first.
    let base = tip_of(base)?.or_else(|| repo.branch_tip(base).ok()?).or_else(|| repo.resolve(base).ok()?)?;
    let Some(tip) = tip else {
        return is_merged(repo, unmerged_tip?, &base).ok()?.then_some(BranchState::Met);
    };
    if !is_merged(repo, &tip, &base).ok()? {
        return Some(BranchState::Unmerged(tip));
    }
    // A branch with no commits of its own is part of its base too, and is not what anyone waits for.
    let had_commits = unmerged_tip.is_some() || repo.may_have_own_commits(&condition.name).ok()?;
    Some(if had_commits { BranchState::Met } else { BranchState::NotMet })
}

fn is_merged(repo: &Repo, tip: &Oid, base: &Oid) -> Result<bool> {
    let Some(fork) = repo.merge_base(tip, &[base])? else { return Ok(false) };
    if fork == *tip {
        return Ok(true);
    }
    // Every base has an empty change, so that proves no merge.
    Ok(!repo.differing_paths(&fork, tip)?.is_empty() && repo.has_change(base, &fork, tip)?)
}

fn check_tickets(mailbox: &Mailbox, mut items: Vec<Item>) -> Vec<ConditionCheck> {
    let mut checks = Vec::new();
    let mut states = HashMap::new();
    let began = Instant::now();
    items.sort_by_key(|item| item.checked_at);
    for item in &items {
        let Some(condition @ (Condition::Closed(ticket) | Condition::Merged(ticket))) = item.awaited() else {
            continue;
        };
        let is_fresh = item.checked_at.is_some_and(|at| at <= mailbox.now() && mailbox.now().since(at) < CACHED_FOR);
        if is_fresh || began.elapsed() >= NETWORK_TIME {
            continue;
        }
        let key = (&item.checkout.repository, ticket.clone());
        let state = states.entry(key).or_insert_with(|| gh::state(checkout::folder(&item.checkout), ticket));
        let unknown_because = state.as_ref().err().map(|error| error.message.clone());
        let any_end = matches!(condition, Condition::Closed(_));
        let met =
            state.as_ref().ok().map(|&state| state == gh::State::Merged || (any_end && state == gh::State::Closed));
        checks.push(ConditionCheck { unknown_because, ..ConditionCheck::new(item, met.into()) });
    }
    checks
}
