//! Rules that come due with time. There is no daemon, so whoever is running carries them out.

use super::{Mailbox, Tx};
use crate::team::*;

enum Chore {
    AskWhoLeads(Box<Member>),
    Withdraw(RequestId),
    ExpireDialog(RequestId),
    Escalate(Box<Request>),
    EndClaims(MemberId),
    EndHandoff(Handoff),
}

impl Mailbox {
    pub fn has_chores(&self) -> Result<bool> {
        Ok(!self.chores()?.is_empty())
    }

    /// Writes nothing, and takes no lock, unless something is due.
    pub fn tend(&self) -> Result<()> {
        if self.has_chores()? { self.write(|tx| tx.tend()) } else { Ok(()) }
    }

    fn chores(&self) -> Result<Vec<Chore>> {
        let now = self.now();
        let mut chores = Vec::from_iter(self.succession_is_due()?.map(|lead| Chore::AskWhoLeads(lead.into())));
        chores.extend(self.abandoned_dialogs()?.into_iter().map(Chore::ExpireDialog));
        chores
            .extend(self.live_handoffs()?.into_iter().filter(|handoff| now > handoff.deadline).map(Chore::EndHandoff));
        for request in self.open_requests()? {
            match request.kind {
                RequestKind::Lead if self.missing_lead()?.is_none() => chores.push(Chore::Withdraw(request.id)),
                RequestKind::Question
                    if request.addressee.id.is_agent()
                        && (now.since(request.asked_at) >= QUESTION_GRACE
                            || request.addressee.id != self.leader()?) =>
                {
                    chores.push(Chore::Escalate(request.into()));
                }
                _ => {}
            }
        }
        for holder in self.values("SELECT DISTINCT member FROM claims", ())? {
            if self.member(holder)?.presence.offline_for(CLAIM_GRACE, now) {
                chores.push(Chore::EndClaims(holder));
            }
        }
        Ok(chores)
    }
}

impl Tx<'_> {
    pub(super) fn tend(&self) -> Result<()> {
        self.chores()?.into_iter().try_for_each(|chore| match chore {
            Chore::AskWhoLeads(lead) => self.ask_who_leads(&lead),
            Chore::Withdraw(request) => self.close_request(request, RequestState::Withdrawn),
            Chore::ExpireDialog(request) => self.expire_dialog(request),
            Chore::Escalate(question) => self.escalate_question(&question),
            Chore::EndClaims(holder) => self.lapse_claims(holder),
            Chore::EndHandoff(handoff) => self.end_handoff(&handoff, "ran out of time").map(drop),
        })
    }
}
