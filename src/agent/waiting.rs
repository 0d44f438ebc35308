//! Calls that block. A [`Wait`] says what to look for; each front end does its own sleeping.

use std::process::ExitCode;
use std::time::{Duration, Instant};

use super::reply::{Outcome, Reply};
use super::{commands, wording};
use crate::mailbox::{Agent, Mailbox};
use crate::services::phrasing::Phrasing;
use crate::team::error::Result;
use crate::team::id::{MemberId, PlanId, RequestId, ReviewId};
use crate::team::mail::message::Budget;

pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(50);
/// Even a long verdict leaves this much room for mail.
const LEAST_MAIL_BYTES: usize = 3000;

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

/// What an operation gives its front end.
pub enum Output {
    Done(Reply),
    Wait(Wait),
    /// The call wrote its own output as it went, which only a command can do.
    Exit(ExitCode),
}

impl From<Reply> for Output {
    fn from(reply: Reply) -> Self {
        Self::Done(reply)
    }
}

impl From<Wait> for Output {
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

    /// Does ahead of time what the sender and the reply would otherwise wait for. A failure only costs that time.
    pub fn prepare(&self, agent: Agent<'_>) {
        let _ = agent.start_log();
        if self.awaited == Awaited::Mail {
            let _ = commands::mail::prepare_for_mail(agent);
        }
    }

    /// The reply, once there is one. Running out of time is one.
    pub fn look(&self, mailbox: &Mailbox) -> Result<Option<Reply>> {
        mailbox.check_in_place()?;
        let agent = mailbox.agent(self.member)?;
        let reply = match self.stopped(agent)? {
            Some(reply) => Some(reply),
            None => self.answered(agent)?,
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

    /// What was waited for, or else the mail that should not wait for it.
    fn answered(&self, agent: Agent<'_>) -> Result<Option<Reply>> {
        let mut reply = match &self.awaited {
            Awaited::Task { work_tree } => return commands::tasks::next(agent, work_tree),
            Awaited::Mail => return commands::mail::arrived(agent),
            Awaited::Review(review) => commands::reviews::verdict(agent, *review)?,
            Awaited::Verdict(plan) => commands::plans::verdict(agent, *plan)?,
            Awaited::Answer(question) => commands::questions::answered(agent, *question)?,
        };
        if reply.is_none()
            && let Some(request) = self.request_if_mail_waits(agent)?
            && agent.has_addressed_news(request)?
        {
            reply = Some(self.unanswered(agent)?);
        }
        reply.map(|reply| self.with_mail(agent, reply)).transpose()
    }

    /// Puts the member's direct mail before a reply about a request, as far as the reply leaves room.
    fn with_mail(&self, agent: Agent<'_>, reply: Reply) -> Result<Reply> {
        let Some(request) = self.request_if_mail_waits(agent)? else { return Ok(reply) };
        let bytes = Budget::CALL.bytes.saturating_sub(reply.text(Phrasing::Tools).len()).max(LEAST_MAIL_BYTES);
        let mail = agent.collect_addressed(request, Budget { bytes, ..Budget::CALL })?;
        Ok(reply.after_mail(self.member, mail, bytes - Budget::FRAME_BYTES))
    }

    /// The request that is waited on. Most looks find no mail, and need not load it.
    fn request_if_mail_waits(&self, agent: Agent<'_>) -> Result<Option<RequestId>> {
        Ok(match self.awaited {
            Awaited::Mail | Awaited::Task { .. } => None,
            _ if !agent.has_mail()? => None,
            Awaited::Review(review) => Some(agent.review(review)?.request),
            Awaited::Verdict(plan) => Some(agent.plan(plan)?.request),
            Awaited::Answer(question) => Some(question),
        })
    }

    fn stopped(&self, agent: Agent<'_>) -> Result<Option<Reply>> {
        let Some(restriction) = agent.restriction(self.member)? else { return Ok(None) };
        let mail = commands::mail::mail_reply(agent, agent.collect(Budget::CALL)?);
        let reply = match self.awaited {
            Awaited::Mail | Awaited::Task { .. } => mail,
            Awaited::Review(review) => mail.with("review", commands::reviews::as_json(&agent, &agent.review(review)?)?),
            Awaited::Verdict(plan) => mail.with("plan", agent.plan(plan)?),
            Awaited::Answer(question) => mail.with("question", agent.question(question)?),
        };
        Ok(Some(
            reply
                .with("state", restriction.team_state())
                .notes([wording::restriction(&restriction)])
                .outcome(Outcome::Stop),
        ))
    }

    fn timed_out(&self, agent: Agent<'_>) -> Result<Reply> {
        // Quiet mail ends no wait, but comes when one is over.
        if self.awaited == Awaited::Mail
            && let Some(reply) = commands::mail::unread_mail(agent)?
        {
            return Ok(reply.with("timedOut", false));
        }
        Ok(self.with_mail(agent, self.unanswered(agent)?)?.with("timedOut", true))
    }

    /// How things stand, with the step that waits again.
    fn unanswered(&self, agent: Agent<'_>) -> Result<Reply> {
        let reply = match self.awaited {
            Awaited::Task { .. } => commands::tasks::none_ready(agent)?,
            Awaited::Review(review) => commands::reviews::standing(agent, &agent.review(review)?)?,
            Awaited::Mail => commands::mail::none_arrived(agent, self.timeout)?,
            Awaited::Answer(question) => commands::questions::still_open(agent, question)?,
            Awaited::Verdict(plan) => commands::plans::still_pending(agent, plan)?,
        };
        let outcome = if reply.outcome == Outcome::Stop { Outcome::Stop } else { Outcome::TimedOut };
        Ok(reply.outcome(outcome))
    }
}
