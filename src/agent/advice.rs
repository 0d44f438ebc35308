//! An agent's next step, worked out from its tasks, plans and reviews, for replies and hooks alike. Advice that every
//! wait would repeat is given only when it changes.

use crate::hosts;
use crate::mailbox::Agent;
use crate::team::error::Result;
use crate::team::mail::message::Kind;
use crate::team::next_step::{Guidance, NextStep};
use crate::team::requests::plan::PlanState;
use crate::team::rules::Phase;
use crate::team::work::review::{Review, ReviewState};
use crate::team::work::task::{Task, TaskState};
use crate::text::fingerprint;

pub const ONE_TASK: &str =
    "You were started for one task. Once it is handed in, end your turn: you are told if it comes back.";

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

pub fn has_one_task(agent: Agent<'_>) -> Result<bool> {
    Ok(agent.run_of(agent.id())?.is_some())
}

pub fn for_phase(agent: Agent<'_>, phase: Phase) -> Result<Guidance> {
    Ok(if has_one_task(agent)? { ONE_TASK.into() } else { phase.guidance(agent.leader()? == agent.id()) })
}

/// The next step of a task that the member has taken.
pub fn for_task(agent: Agent<'_>, task: &Task) -> Result<Guidance> {
    let sent_back = review_in_state(agent, task, ReviewState::ChangesRequested)?;
    if let Some(review) = &sent_back
        && !agent.unread_about(review.request, Kind::Answer)?.is_empty()
    {
        return Ok(Guidance::new(format!("{} was sent back, and your mail says why.", review.id), NextStep::Read));
    }
    let rules = agent.rules()?;
    let plan = task.plan.map(|plan| agent.plan(plan)).transpose()?;
    let plan = plan.filter(|plan| !matches!(plan.state, PlanState::Withdrawn | PlanState::Revoked));
    Ok(match plan.map(|plan| (plan.id, plan.state)) {
        Some((plan, PlanState::Rejected)) => Guidance::new(
            format!("{plan} was rejected, so get another plan approved first, or release the task."),
            NextStep::PlanTask(task.id),
        ),
        Some((plan, PlanState::Pending)) => NextStep::WaitForPlan(plan).into(),
        Some((plan, PlanState::ChangesRequested)) => NextStep::RevisePlan(plan).into(),
        None if rules.gate => {
            Guidance::new("The gate is on, so get a plan approved first.", NextStep::PlanTask(task.id))
        }
        None if rules.plans && sent_back.is_none() => {
            Guidance::new("Get a plan approved first.", NextStep::PlanTask(task.id))
        }
        _ => NextStep::FinishTask(task.id).into(),
    })
}

fn review_in_state(agent: Agent<'_>, task: &Task, state: ReviewState) -> Result<Option<Review>> {
    Ok(task.review.map(|review| agent.review(review)).transpose()?.filter(|review| review.state == state))
}

/// The step of the task that the member is doing, or else of one that it can take.
pub fn work_at_hand(agent: Agent<'_>) -> Result<Option<Guidance>> {
    let own = agent.tasks_of(agent.id(), 1)?.pop();
    Ok(match own {
        Some(task) if task.state == TaskState::Doing => {
            Some(match review_in_state(agent, &task, ReviewState::Rejected)? {
                Some(Review { id, .. }) => when_idle(agent, NextStep::Wait)
                    .prefaced(&format!("{id} was rejected. Do not go on with {} unless you are told to.", task.id)),
                None => for_task(agent, &task)?.prefaced(&format!("Go on with {}.", task.id)),
            })
        }
        Some(Task { state: TaskState::InReview, review: Some(review), .. }) if !has_one_task(agent)? => {
            Some(NextStep::WaitForReview(review).into())
        }
        Some(task) if task.state == TaskState::Ready => Some(NextStep::TakeTask(task.id).into()),
        // The lead coordinates.
        _ if agent.leader()? == agent.id() => None,
        _ => agent.next_task_for(&agent.me()?)?.map(|_| NextStep::NextTask.into()),
    })
}

/// For a member whose work has been accepted, or needed no review.
pub fn after_finishing(agent: Agent<'_>) -> Result<Guidance> {
    Ok(match agent.step_after_work(agent.id())? {
        Some(step) => step.into(),
        None if has_one_task(agent)? => ONE_TASK.into(),
        None => work_at_hand(agent)?.unwrap_or_default(),
    })
}

/// For a member that found no task to take, or has lost the one that it had.
pub fn with_no_task(agent: Agent<'_>) -> Result<Guidance> {
    if let Some(step) = work_at_hand(agent)? {
        return Ok(step);
    }
    if has_one_task(agent)? {
        return Ok(ONE_TASK.into());
    }
    let me = agent.me()?;
    let more_may_come = agent.task_counts()?.contains_key(&TaskState::Blocked);
    if agent.phase()? == Phase::During && !more_may_come && !me.status.done && !me.is_lead() {
        return Ok(NextStep::ReportDone.into());
    }
    Ok(when_idle(agent, NextStep::Wait))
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
