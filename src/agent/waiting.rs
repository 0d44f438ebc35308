//! Calls that block. A [`Wait`] says what to look for; each front end does its own sleeping.

use std::process::ExitCode;
use std::time::{Duration, Instant};

use super::reply::{Outcome, Reply};
use super::{commands, wording};
use crate::mailbox::{Agent, Mailbox};
use crate::team::error::Result;
use crate::team::id::{MemberId, PlanId, RequestId, ReviewId};
use crate::team::mail::message::Budget;

pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(50);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Awaited {
    Mail,
    Verdict(PlanId),
    Answer(RequestId),
    Review(ReviewId),
    /// A ready task, which the look that finds it takes.
    Task {
        work_tree: String,
    },
}

#[derive(Clone, Debug)]
pub struct Wait {
    pub member: MemberId,
    awaited: Awaited,
    timeout: Duration,
    began: Instant,
}

/// What a call comes to.
pub enum Step {
    Done(Reply),
    Wait(Wait),
    /// The call wrote its own output as it went, which only a command can do.
    Exit(ExitCode),
}

impl From<Reply> for Step {
    fn from(reply: Reply) -> Self {
        Self::Done(reply)
    }
}

impl From<Wait> for Step {
    fn from(wait: Wait) -> Self {
        Self::Wait(wait)
    }
}

impl Wait {
    pub fn new(agent: Agent<'_>, awaited: Awaited, timeout: Duration) -> Self {
        Self { member: agent.id(), awaited, timeout, began: Instant::now() }
    }

    pub fn time_left(&self) -> Duration {
        self.timeout.saturating_sub(self.began.elapsed())
    }

    /// The reply, once there is one. Running out of time is one.
    pub fn look(&self, mailbox: &Mailbox) -> Result<Option<Reply>> {
        mailbox.check_in_place()?;
        let agent = mailbox.agent(self.member)?;
        let reply = match (self.stopped(agent)?, self.awaited.clone()) {
            (Some(reply), _) => Some(reply),
            (None, Awaited::Task { work_tree }) => commands::tasks::next(agent, &work_tree)?,
            (None, Awaited::Review(review)) => commands::reviews::verdict(agent, review)?,
            (None, Awaited::Mail) => commands::mail::arrived(agent)?,
            (None, Awaited::Verdict(plan)) => commands::plans::verdict(agent, plan)?,
            (None, Awaited::Answer(question)) => commands::questions::answered(agent, question)?,
        };
        match reply {
            // A shutdown can land between the two looks, and what it changed is not an answer.
            Some(reply) if reply.outcome != Outcome::Stop && agent.restriction(self.member)?.is_some() => {
                drop(reply);
                self.look(mailbox)
            }
            Some(reply) => Ok(Some(reply.with("timedOut", false))),
            None => {
                mailbox.as_system().run_due_timers()?;
                crate::services::panes::serve_while_waiting(mailbox)?;
                if self.time_left().is_zero() { self.timed_out(agent).map(Some) } else { Ok(None) }
            }
        }
    }

    fn stopped(&self, agent: Agent<'_>) -> Result<Option<Reply>> {
        let Some(order) = agent.restriction(self.member)? else { return Ok(None) };
        let mail = commands::mail::hand_over(agent, agent.collect(Budget::CALL)?);
        let reply = match self.awaited {
            Awaited::Mail | Awaited::Task { .. } => mail,
            Awaited::Review(review) => mail.with("review", commands::reviews::as_json(&agent, &agent.review(review)?)?),
            Awaited::Verdict(plan) => mail.with("plan", agent.plan(plan)?),
            Awaited::Answer(question) => mail.with("question", agent.question(question)?),
        };
        Ok(Some(reply.with("state", order.team_state()).notes([wording::restriction(&order)]).outcome(Outcome::Stop)))
    }

    fn timed_out(&self, agent: Agent<'_>) -> Result<Reply> {
        // Quiet mail ends no wait, but comes when one is over.
        if self.awaited == Awaited::Mail
            && let Some(reply) = commands::mail::unread_mail(agent)?
        {
            return Ok(reply.with("timedOut", false));
        }
        let reply = match self.awaited {
            Awaited::Task { .. } => commands::tasks::none_ready(agent)?,
            Awaited::Review(review) => commands::reviews::standing(agent, &agent.review(review)?)?,
            Awaited::Mail => commands::mail::none_arrived(agent, self.timeout)?,
            Awaited::Answer(question) => commands::questions::still_open(agent, question)?,
            Awaited::Verdict(plan) => commands::plans::still_pending(agent, plan)?,
        };
        let outcome = if reply.outcome == Outcome::Stop { Outcome::Stop } else { Outcome::TimedOut };
        Ok(reply.with("timedOut", true).outcome(outcome))
    }
}
