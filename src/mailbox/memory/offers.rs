//! The offer of a handoff to a member whose context is nearly full.

use crate::mailbox::mail::post::Post;
use crate::mailbox::requests::queue::NewRequest;
use crate::mailbox::{Mailbox, Tx, Upkeep};
use crate::team::error::Result;
use crate::team::id::MemberId;
use crate::team::memory::Mode;
use crate::team::message::Kind;
use crate::team::request::{Answer, Request, Subject, Verdict};
use crate::team::usage::NEARLY_FULL_PERCENT;

impl Mailbox {
    /// Whether the member is there, has memory to write to, and is not at it already.
    fn could_hand_off(&self, member: MemberId) -> Result<bool> {
        let record = self.member(member)?;
        Ok(record.presence.offline_since.is_none()
            && self.memory_mode(record.place.branch.as_deref())? == Mode::On
            && self.live_handoffs()?.iter().all(|handoff| handoff.member.id != member))
    }

    /// An offer lapses when the conversation is compacted, cleared or over.
    pub(in crate::mailbox) fn is_offer_moot(&self, offer: &Request) -> Result<bool> {
        let percent = self.usage(offer.author.id).and_then(|usage| usage.context_percent());
        Ok(percent.is_none_or(|percent| percent < NEARLY_FULL_PERCENT) || !self.could_hand_off(offer.author.id)?)
    }
}

impl Upkeep<'_> {
    /// Says whether the person has no need of another offer.
    pub fn offer_handoff(&self, member: MemberId, percent: u64) -> Result<bool> {
        if !self.could_hand_off(member)? {
            return Ok(self.live_handoffs()?.iter().any(|handoff| handoff.member.id == member));
        }
        self.write(|tx| {
            let name = tx.who(member)?;
            let title = format!("{name} has used {percent}% of its context");
            let text = "Its host will soon compact the conversation, and details will be lost.\n\n\
                        Ask it for a handoff, so that it writes down where it is first?";
            tx.ask(&NewRequest::for_person(Subject::Context, member, &title, text)).map(|_| true)
        })
    }
}

impl Tx<'_> {
    pub fn settle_offer(&self, offer: &Request, answer: &Answer) -> Result<()> {
        if answer.verdict == Verdict::Approved {
            self.request_handoff(offer.author.id)?;
        }
        let Some(note) = &answer.note else { return Ok(()) };
        self.post(Post::direct(Kind::Answer, MemberId::PERSON, offer.author.id, note).about(offer.id)).map(drop)
    }
}
