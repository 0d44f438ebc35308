//! Advice that would end every wait is given only when it changes.

use crate::hosts;
use crate::mailbox::Agent;
use crate::team::error::Result;
use crate::team::next_step::{Guidance, NextStep};
use crate::text::fingerprint;

#[derive(Clone, Copy)]
pub enum Topic {
    /// What its role attends to now.
    Phase,
    /// What to do when no mail comes.
    Waiting,
}

/// What its host wants of an agent that has nothing to do. One without hooks takes the step `otherwise`.
pub fn when_idle(agent: Agent<'_>, otherwise: NextStep) -> Guidance {
    agent.activity().map_or_else(|| otherwise.into(), |activity| hosts::get(activity.host).when_idle())
}

pub fn is_new(agent: Agent<'_>, topic: Topic, advice: &Guidance) -> Result<bool> {
    agent.with_wake_state(|state| state.advised[topic as usize] != key(advice))
}

/// The advice, unless it is what the agent was last told on this topic.
pub fn once(agent: Agent<'_>, topic: Topic, advice: Guidance) -> Result<Option<Guidance>> {
    let last = agent.with_wake_state(|state| std::mem::replace(&mut state.advised[topic as usize], key(&advice)))?;
    Ok((last != key(&advice)).then_some(advice))
}

/// For a session that starts with no context.
pub fn forget(agent: Agent<'_>) -> Result<()> {
    agent.with_wake_state(|state| state.advised = [0; 2])
}

fn key(advice: &Guidance) -> u64 {
    fingerprint(&format!("{advice:?}"))
}
