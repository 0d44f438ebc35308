//! Asks git and gh about the conditions of memory items, and closes those that are met.

use std::collections::HashMap;
use std::path::Path;
use std::time::{Duration, Instant};

use super::{reviews, workplace};
use crate::mailbox::{ConditionCheck, Mailbox};
use crate::system::git::{self, BranchState};
use crate::system::{gh, refs};
use crate::team::condition::{Condition, ConditionState};
use crate::team::error::Result;
use crate::team::memory::Item;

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

/// Settles the items of one branch.
pub fn settle(mailbox: &Mailbox, branch: Option<&str>, sources: Sources) -> Result<()> {
    let mut items = mailbox.awaiting_on(branch)?;
    let mut checks = mailbox.check_own_conditions(&items)?;
    if sources != Sources::Mailbox {
        for item in &mut items {
            // git may have failed for a reason that has passed.
            if item.condition == Some(ConditionState::Unknown) {
                item.refs_stamp = None;
            }
        }
        checks.extend(check_branches(mailbox, &items, &mut refs::Stamps::default()));
    }
    if sources == Sources::Network {
        checks.extend(check_tickets(mailbox, items));
    }
    mailbox.upkeep().record_checks(&checks)
}

/// Settles every branch's items, again and again, for as long as a console is open.
#[derive(Default)]
pub struct Watch {
    /// How each repository's refs stood at the last look.
    repositories: HashMap<String, String>,
}

impl Watch {
    pub fn settle(&mut self, mailbox: &Mailbox) -> Result<()> {
        // The mailbox's other conditions are settled by the write that meets them. A run that is killed writes nothing.
        let mut checks = mailbox.check_own_conditions(&mailbox.awaiting_kind("session")?)?;
        let mut stamps = refs::Stamps::default();
        let mut repositories = HashMap::new();
        for (repository, has_new_items) in mailbox.repositories_awaited()? {
            let stamp = stamps.of_all(&repository);
            if has_new_items || self.repositories.get(&repository) != Some(&stamp) {
                let mut items = mailbox.awaiting_kind("branch")?;
                items.retain(|item| item.place.repository == repository);
                checks.extend(check_branches(mailbox, &items, &mut stamps));
            }
            repositories.insert(repository, stamp);
        }
        checks.extend(check_tickets(mailbox, [mailbox.awaiting_kind("issue")?, mailbox.awaiting_kind("pr")?].concat()));
        mailbox.upkeep().record_checks(&checks)?;
        self.repositories = repositories;
        Ok(())
    }
}

/// Runs git only for the items whose refs have moved since it last did.
fn check_branches(mailbox: &Mailbox, items: &[Item], stamps: &mut refs::Stamps) -> Vec<ConditionCheck> {
    let mut checks = Vec::new();
    for item in items {
        let Some(Condition::Branch(branch)) = item.awaited() else { continue };
        let refs_stamp = Some(stamps.of_condition(&item.place.repository, branch));
        if item.refs_stamp == refs_stamp {
            continue;
        }
        let git_dir = Path::new(&item.place.repository);
        let store = reviews::store(mailbox, &item.place);
        let (met, unmerged_tip) = match git::branch_state(&store, git_dir, branch, item.unmerged_tip.as_deref()) {
            Some(BranchState::Met) => (Some(true), None),
            Some(BranchState::NotMet) => (Some(false), None),
            Some(BranchState::Unmerged(tip)) => (Some(false), Some(tip)),
            None => (None, None),
        };
        checks.push(ConditionCheck { unmerged_tip, refs_stamp, ..ConditionCheck::new(item, met.into()) });
    }
    checks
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
        let key = (&item.place.repository, ticket.clone());
        let state = states.entry(key).or_insert_with(|| gh::state(workplace::folder(&item.place), ticket));
        let unknown_because = state.as_ref().err().map(|error| error.message.clone());
        let any_end = matches!(condition, Condition::Closed(_));
        let met =
            state.as_ref().ok().map(|&state| state == gh::State::Merged || (any_end && state == gh::State::Closed));
        checks.push(ConditionCheck { unknown_because, ..ConditionCheck::new(item, met.into()) });
    }
    checks
}
