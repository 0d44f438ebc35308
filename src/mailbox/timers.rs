//! Rules that come due with time. There is no daemon, so whoever is running carries them out.
//!
//! A timer that fails is undone and shows in Health. The others, and the operation that ran them, go on.

use super::{Mailbox, System, Tx};
use crate::team::error::{Error, Result};
use crate::team::id::{MemberId, RequestId};
use crate::team::job::Routine;
use crate::team::members::member::Member;
use crate::team::memory::handoff::Handoff;
use crate::team::requests::{Request, RequestState, Subject};
use crate::team::rules::{CLAIM_GRACE, QUESTION_GRACE};

enum Timer {
    AskWhoLeads(Box<Member>),
    AskAboutOwner(Box<Member>),
    OfferTasks,
    Withdraw(RequestId),
    ExpireDialog(RequestId),
    Escalate(Box<Request>),
    ExpireClaims(MemberId),
    RestoreClaims(MemberId),
    EndFailure(MemberId),
    Retry(MemberId),
    EndHandoff(Handoff),
}

/// The timers that are due, and an error for each rule that could not tell.
#[derive(Default)]
struct Due(Vec<Result<Timer>>);

impl Due {
    fn add<T>(&mut self, found: Result<impl IntoIterator<Item = T>>, timer: impl Fn(T) -> Timer) {
        match found {
            Ok(found) => self.0.extend(found.into_iter().map(timer).map(Ok)),
            Err(error) => self.0.push(Err(error)),
        }
    }
}

impl Mailbox {
    /// Whether a timer could come due with no further write.
    pub fn has_running_timers(&self) -> Result<bool> {
        let query = "SELECT EXISTS (SELECT 1 FROM requests WHERE state = 'open') OR EXISTS (SELECT 1 FROM failures)";
        Ok(self.value(query, ())?
            || self.timers_need_roster()?
            || self.leader()?.is_agent()
            || !self.live_handoffs()?.is_empty())
    }

    fn timers_need_roster(&self) -> Result<bool> {
        self.value(
            "SELECT EXISTS (SELECT 1 FROM claims) OR EXISTS (SELECT 1 FROM expired_claims)
                 OR EXISTS (SELECT 1 FROM tasks WHERE state IN ('ready', 'doing'))",
            (),
        )
    }

    /// Reads the member only if it has retired.
    pub(super) fn member_in(&self, roster: &[Member], id: MemberId) -> Result<Member> {
        roster.iter().find(|member| member.id == id).cloned().map_or_else(|| self.member(id), Ok)
    }

    fn due_timers(&self) -> Result<Vec<Result<Timer>>> {
        // Reading the roster costs more than the timers do.
        let roster = if self.timers_need_roster()? { self.roster()? } else { Vec::new() };
        let mut due = Due::default();
        due.add(self.succession_is_due(), |lead| Timer::AskWhoLeads(lead.into()));
        due.add(self.absent_owners(&roster), |owner| Timer::AskAboutOwner(owner.into()));
        due.add(self.due_offer(&roster), |_| Timer::OfferTasks);
        due.add(self.abandoned_dialogs(), Timer::ExpireDialog);
        due.add(self.due_retries(), Timer::Retry);
        due.add(self.gone_after_failing(), Timer::EndFailure);
        due.add(self.overdue_handoffs(), Timer::EndHandoff);
        for request in self.open_requests()? {
            due.0.extend(self.request_timer(request).transpose());
        }
        due.add(self.returned_holders(&roster), Timer::RestoreClaims);
        due.add(self.offline_holders(&roster), Timer::ExpireClaims);
        Ok(due.0)
    }

    fn overdue_handoffs(&self) -> Result<Vec<Handoff>> {
        Ok(self.live_handoffs()?.into_iter().filter(|handoff| self.now() > handoff.deadline).collect())
    }

    fn offline_holders(&self, roster: &[Member]) -> Result<Vec<MemberId>> {
        let mut offline = Vec::new();
        for holder in self.values("SELECT DISTINCT member FROM claims", ())? {
            let member = self.member_in(roster, holder)?;
            if !member.is_suspended() && member.presence.offline_for(CLAIM_GRACE, self.now()) {
                offline.push(holder);
            }
        }
        Ok(offline)
    }

    fn request_timer(&self, request: Request) -> Result<Option<Timer>> {
        let is_obsolete = match request.subject {
            Subject::Question => {
                let is_overdue = request.addressee.id.is_agent()
                    && (self.now().since(request.asked_at) >= QUESTION_GRACE
                        || request.addressee.id != self.leader()?);
                return Ok(is_overdue.then(|| Timer::Escalate(request.into())));
            }
            Subject::Terminal => self.is_terminal_dialog_stale(&request) && !self.awaits_join(request.author.id),
            Subject::AbsentOwner(owner) => !self.needs_new_owner(owner)?,
            Subject::DroppedTask(task) => !self.has_dependants(task)?,
            Subject::FailedStarts(task) => !self.is_in_the_queue(task)?,
            Subject::GitHub => !self.has_github_error()?,
            Subject::Lead(_) => self.missing_lead()?.is_none(),
            Subject::Context => self.is_handoff_request_obsolete(&request)?,
            Subject::Emergency
            | Subject::Permission
            | Subject::Form
            | Subject::Failure
            | Subject::Conversation(_)
            | Subject::Check
            | Subject::Plan(_)
            | Subject::Review(_)
            | Subject::Landing(_)
            | Subject::Handoff(_)
            | Subject::Proposal(_)
            | Subject::Decision(_)
            | Subject::Reflection(_) => false,
        };
        Ok(is_obsolete.then_some(Timer::Withdraw(request.id)))
    }
}

impl System<'_> {
    /// Writes nothing, and takes no lock, unless something is due or has ceased to fail.
    pub fn run_due_timers(&self) -> Result<()> {
        if self.due_timers()?.is_empty() && self.routine_failure(Routine::Timers)?.is_none() {
            return Ok(());
        }
        self.write(|tx| tx.run_due_timers())
    }
}

impl Tx<'_> {
    pub(super) fn run_due_timers(&self) -> Result<()> {
        let mut failure: Option<Error> = None;
        for timer in self.due_timers()? {
            let outcome = self.savepoint(|| self.run_timer(timer?))?;
            failure = failure.or(outcome.err());
        }
        self.record_routine(Routine::Timers, failure.as_ref())
    }

    fn run_timer(&self, timer: Timer) -> Result<()> {
        match timer {
            Timer::AskWhoLeads(lead) => self.ask_who_leads(&lead),
            Timer::AskAboutOwner(owner) => self.ask_about_owner(&owner),
            Timer::OfferTasks => self.offer_tasks(),
            Timer::Withdraw(request) => self.close_request(request, RequestState::Withdrawn),
            Timer::ExpireDialog(request) => self.expire_dialog(request),
            Timer::Escalate(question) => self.escalate_question(&question),
            Timer::EndFailure(member) => self.end_failure(member),
            Timer::Retry(member) => self.retry_at_reset(member),
            Timer::ExpireClaims(holder) => self.expire_claims(holder),
            Timer::RestoreClaims(holder) => self.restore_claims(holder),
            Timer::EndHandoff(handoff) => self.end_handoff(&handoff, "ran out of time").map(drop),
        }
    }
}
