//! Rules that come due with time. There is no daemon, so whoever is running carries them out.

use super::{Mailbox, Tx, Upkeep};
use crate::team::error::Result;
use crate::team::handoff::Handoff;
use crate::team::id::{MemberId, RequestId};
use crate::team::member::Member;
use crate::team::protocol::{CLAIM_GRACE, QUESTION_GRACE};
use crate::team::request::{Request, RequestKind, RequestState, Subject};

enum Timer {
    AskWhoLeads(Box<Member>),
    AskAboutOwner(Box<Member>),
    OfferTasks,
    Withdraw(RequestId),
    ExpireDialog(RequestId),
    Escalate(Box<Request>),
    EndClaims(MemberId),
    RestoreClaims(MemberId),
    EndFailure(MemberId),
    EndHandoff(Handoff),
}

impl Mailbox {
    pub fn has_due_timers(&self, roster: &[Member]) -> Result<bool> {
        Ok(!self.timers(roster)?.is_empty())
    }

    /// The roster, or nobody if no claim or task needs it, since reading it costs more than the timers do.
    fn roster_for_timers(&self) -> Result<Vec<Member>> {
        let is_needed = self.value(
            "SELECT EXISTS (SELECT 1 FROM claims) OR EXISTS (SELECT 1 FROM lapsed_claims)
                 OR EXISTS (SELECT 1 FROM tasks WHERE state IN ('ready', 'doing'))",
            (),
        )?;
        if is_needed { self.roster() } else { Ok(Vec::new()) }
    }

    /// Reads the member only if it has retired.
    pub(super) fn member_in(&self, roster: &[Member], id: MemberId) -> Result<Member> {
        roster.iter().find(|member| member.id == id).cloned().map_or_else(|| self.member(id), Ok)
    }

    fn timers(&self, roster: &[Member]) -> Result<Vec<Timer>> {
        let now = self.now();
        let mut timers = Vec::new();
        if let Some(lead) = self.succession_is_due()? {
            timers.push(Timer::AskWhoLeads(lead.into()));
        }
        timers.extend(self.absent_owners(roster)?.into_iter().map(|owner| Timer::AskAboutOwner(owner.into())));
        timers.extend(self.due_offer(roster)?.map(|_| Timer::OfferTasks));
        for request in self.abandoned_dialogs()? {
            timers.push(Timer::ExpireDialog(request));
        }
        timers.extend(self.gone_after_failing()?.into_iter().map(Timer::EndFailure));
        for handoff in self.live_handoffs()? {
            if now > handoff.deadline {
                timers.push(Timer::EndHandoff(handoff));
            }
        }
        for request in self.open_requests()? {
            if let Subject::Worktree(review) = request.subject
                && self.is_removal_moot(review)?
            {
                timers.push(Timer::Withdraw(request.id));
            }
            match request.kind() {
                RequestKind::Terminal
                    if self.terminal_has_moved_on(&request) && !self.awaits_join(request.author.id) =>
                {
                    timers.push(Timer::Withdraw(request.id))
                }
                RequestKind::AbsentOwner | RequestKind::DroppedTask if self.is_task_request_moot(&request)? => {
                    timers.push(Timer::Withdraw(request.id))
                }
                RequestKind::Lead if self.missing_lead()?.is_none() => timers.push(Timer::Withdraw(request.id)),
                RequestKind::Context if self.is_offer_moot(&request)? => timers.push(Timer::Withdraw(request.id)),
                RequestKind::Question
                    if request.addressee.id.is_agent()
                        && (now.since(request.asked_at) >= QUESTION_GRACE
                            || request.addressee.id != self.leader()?) =>
                {
                    timers.push(Timer::Escalate(request.into()));
                }
                _ => {}
            }
        }
        timers.extend(self.returned_holders(roster)?.into_iter().map(Timer::RestoreClaims));
        for holder in self.values("SELECT DISTINCT member FROM claims", ())? {
            let member = self.member_in(roster, holder)?;
            if member.halt.is_none() && member.presence.offline_for(CLAIM_GRACE, now) {
                timers.push(Timer::EndClaims(holder));
            }
        }
        Ok(timers)
    }
}

impl Upkeep<'_> {
    /// Writes nothing, and takes no lock, unless something is due.
    pub fn run_due_timers(&self) -> Result<()> {
        if self.has_due_timers(&self.roster_for_timers()?)? { self.write(|tx| tx.run_due_timers()) } else { Ok(()) }
    }
}

impl Tx<'_> {
    pub(super) fn run_due_timers(&self) -> Result<()> {
        let roster = self.roster_for_timers()?;
        self.timers(&roster)?.into_iter().try_for_each(|timer| match timer {
            Timer::AskWhoLeads(lead) => self.ask_who_leads(&lead),
            Timer::AskAboutOwner(owner) => self.ask_about_owner(&owner),
            Timer::OfferTasks => self.offer_tasks(),
            Timer::Withdraw(request) => self.close_request(request, RequestState::Withdrawn),
            Timer::ExpireDialog(request) => self.expire_dialog(request),
            Timer::Escalate(question) => self.escalate_question(&question),
            Timer::EndFailure(member) => self.end_failure(member),
            Timer::EndClaims(holder) => self.lapse_claims(holder),
            Timer::RestoreClaims(holder) => self.restore_claims(holder),
            Timer::EndHandoff(handoff) => self.end_handoff(&handoff, "ran out of time").map(drop),
        })
    }
}
