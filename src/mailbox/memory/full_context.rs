//! Asks the person whether a member whose context is nearly full should hand off.

use crate::mailbox::mail::post::Post;
use crate::mailbox::requests::queue::NewRequest;
use crate::mailbox::{Mailbox, System, Tx};
use crate::team::error::Result;
use crate::team::id::MemberId;
use crate::team::mail::message::Kind;
use crate::team::memory::item::Mode;
use crate::team::requests::{Answer, Request, Subject, Verdict};

impl Mailbox {
    /// Whether the member is there, has memory to write to, and is not at it already.
    fn could_hand_off(&self, member: MemberId) -> Result<bool> {
        let record = self.member(member)?;
        Ok(record.presence.offline_since.is_none()
            && self.memory_mode(record.checkout.branch.as_deref())? == Mode::On
            && self.live_handoffs()?.iter().all(|handoff| handoff.member.id != member))
    }

    /// The request is obsolete when the conversation is compacted, cleared or over.
    pub(in crate::mailbox) fn is_handoff_request_obsolete(&self, request: &Request) -> Result<bool> {
        let is_nearly_full = self.usage(request.author.id).is_some_and(|usage| usage.is_nearly_full());
        Ok(!is_nearly_full || !self.could_hand_off(request.author.id)?)
    }
}

impl System<'_> {
    /// Says whether the person need not be asked again.
    pub fn ask_for_handoff(&self, member: MemberId, percent: u64) -> Result<bool> {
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
    pub fn apply_context_answer(&self, request: &Request, answer: &Answer) -> Result<()> {
        if answer.verdict == Verdict::Approved {
            self.request_handoff(request.author.id)?;
        }
        let Some(note) = &answer.note else { return Ok(()) };
        self.post(Post::direct(Kind::Answer, MemberId::PERSON, request.author.id, note).about(request.id)).map(drop)
    }
}
