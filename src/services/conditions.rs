//! Asks git and gh about the conditions of memory items, and closes those that are met.

use std::collections::HashMap;
use std::path::Path;
use std::time::{Duration, Instant};

use super::{reviews, workplace};
use crate::mailbox::{ConditionCheck, Mailbox};
use crate::system::gh;
use crate::system::git::{self, BranchState};
use crate::team::condition::Condition;
use crate::team::error::Result;

/// An answer from gh, or its failure, stands for this long.
const CACHED_FOR: Duration = Duration::from_mins(1);
/// After this long, the tickets that are left wait for the next check.
const NETWORK_TIME: Duration = Duration::from_secs(4);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum NetworkPolicy {
    /// For hooks, which must not wait for a network.
    Local,
    Network,
}

pub fn settle(mailbox: &Mailbox, network: NetworkPolicy) -> Result<()> {
    let mut checks = mailbox.check_own_conditions()?;
    let mut states = HashMap::new();
    let began = Instant::now();
    let mut items = mailbox.awaiting_items()?;
    items.sort_by_key(|item| item.checked_at);
    for item in items {
        let is_fresh = item.checked_at.is_some_and(|at| at <= mailbox.now() && mailbox.now().since(at) < CACHED_FOR);
        let mut unknown_because = None;
        let (met, unmerged_tip) = match item.awaited() {
            Some(Condition::Branch(branch)) => {
                let git_dir = Path::new(&item.place.repository);
                let store = reviews::store(mailbox, &item.place);
                let (met, tip) = match git::branch_state(&store, git_dir, branch, item.unmerged_tip.as_deref()) {
                    Some(BranchState::Met) => (Some(true), None),
                    Some(BranchState::NotMet) => (Some(false), None),
                    Some(BranchState::Unmerged(tip)) => (Some(false), Some(tip)),
                    None => (None, None),
                };
                if item.condition == Some(met.into()) && (tip.is_none() || tip == item.unmerged_tip) {
                    continue;
                }
                (met, tip)
            }
            Some(condition @ (Condition::Closed(ticket) | Condition::Merged(ticket)))
                if network == NetworkPolicy::Network && !is_fresh && began.elapsed() < NETWORK_TIME =>
            {
                let key = (item.place.repository.clone(), ticket.clone());
                let state = states.entry(key).or_insert_with(|| gh::state(workplace::folder(&item.place), ticket));
                unknown_because = state.as_ref().err().map(|error| error.message.clone());
                let state = state.as_ref().ok().copied();
                let any_end = matches!(condition, Condition::Closed(_));
                (state.map(|state| state == gh::State::Merged || (any_end && state == gh::State::Closed)), None)
            }
            _ => continue,
        };
        checks.push(ConditionCheck { item, condition_state: met.into(), unmerged_tip, unknown_because });
    }
    mailbox.upkeep().record_checks(&checks)
}
