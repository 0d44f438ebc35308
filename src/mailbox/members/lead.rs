//! Who leads, and what follows when the lead agent is gone.

use crate::mailbox::mail::post::{Audience, Post};
use crate::mailbox::requests::queue::NewRequest;
use crate::mailbox::{Agent, Mailbox, Person, Tx};
use crate::team::error::{Code, Error, Result};
use crate::team::id::MemberId;
use crate::team::mail::message::Kind;
use crate::team::members::member::Member;
use crate::team::members::shutdown::Announcement;
use crate::team::next_step::NextStep;
use crate::team::requests::{Answer, Choice, ChoiceKey, RequestKind, RequestState, Subject, Verdict};
use crate::team::rules::LEAD_GRACE;

impl Mailbox {
    /// The lead agent, or the person when there is none or it is gone.
    pub fn leader(&self) -> Result<MemberId> {
        Ok(self.lead()?.filter(|lead| !self.is_gone(lead)).map_or(MemberId::PERSON, |lead| lead.id))
    }

    /// `member` is `None` for one that is not on the roster yet.
    pub(super) fn check_lead_is_free_for(&self, member: Option<MemberId>) -> Result<()> {
        let leader = self.leader()?;
        if leader.is_agent() && Some(leader) != member {
            let message = format!("{} is already the lead agent", self.who(leader)?);
            return Err(Code::LeadTaken.error(message, "The person can change the lead.").then(NextStep::JoinAsMember));
        }
        Ok(())
    }

    /// A lead that went away in the middle of the work.
    pub fn missing_lead(&self) -> Result<Option<Member>> {
        Ok(self.lead()?.filter(|lead| self.is_gone(lead) && !lead.is_shut_down()))
    }

    fn lead(&self) -> Result<Option<Member>> {
        self.maybe("SELECT id FROM members WHERE role = 'leader'", ())?.map(|id| self.member(id)).transpose()
    }

    fn is_gone(&self, lead: &Member) -> bool {
        lead.left || lead.presence.offline_for(LEAD_GRACE, self.now())
    }

    /// The person is asked once for each time that the lead goes.
    pub(in crate::mailbox) fn succession_is_due(&self) -> Result<Option<Member>> {
        let Some(lead) = self.missing_lead()? else { return Ok(None) };
        let asked: bool = self.value(
            "SELECT EXISTS (SELECT 1 FROM requests WHERE kind = 'lead' AND subject = ?
                            AND (state = 'open' OR asked_at >= ?))",
            (lead.id, lead.presence.offline_since),
        )?;
        Ok((!asked).then_some(lead))
    }
}

impl Person<'_> {
    /// `user` makes the person lead.
    pub fn appoint(&self, name: &str) -> Result<()> {
        self.write(|tx| tx.appoint(tx.find_anyone(name)?))
    }
}

impl Agent<'_> {
    pub fn announce(&self, announcement: Announcement, reason: Option<&str>) -> Result<()> {
        self.write(|tx| {
            self.check_own_powers()?;
            tx.check_leads(self.id, "end the work", NextStep::RequestEmergency)?;
            tx.announce(self.id, announcement, reason)
        })
    }

    /// Refuses the lead's powers to a session that only gave the lead's name, and to a member that is suspended.
    pub(in crate::mailbox) fn check_own_powers(&self) -> Result<()> {
        if self.is_borrowed && self.leader()? == self.id {
            return Err(not_the_lead());
        }
        if self.is_suspended(self.id)? {
            return Err(
                Code::WrongState.error("the person has stopped you", "End your turn. Messages still go through.")
            );
        }
        Ok(())
    }
}

pub(super) fn not_the_lead() -> Error {
    Code::NotAllowed
        .error("this session joined as another member, so it cannot act as the lead", "Ask the leader.")
        .then(NextStep::Send)
}

impl Tx<'_> {
    pub fn check_leads(&self, member: MemberId, doing: &str, instead: NextStep) -> Result<()> {
        if member == MemberId::PERSON || self.leader()? == member {
            return Ok(());
        }
        Err(Code::NotAllowed
            .error(format!("only the lead agent or the person can {doing}"), "Ask the leader.")
            .then(instead))
    }

    /// Makes room for `member` to join as the lead.
    pub fn vacate_lead_for(&self, member: MemberId) -> Result<()> {
        self.check_lead_is_free_for(Some(member))?;
        self.vacate_lead()
    }

    fn vacate_lead(&self) -> Result<()> {
        self.run("UPDATE members SET role = 'member' WHERE role = 'leader'", ())?;
        self.close_requests(RequestState::Withdrawn, |request| request.kind() == RequestKind::Lead)
    }

    fn appoint(&self, member: MemberId) -> Result<()> {
        let text = if member.is_agent() {
            let successor = self.member(member)?;
            if self.is_gone(&successor) {
                return Err(Code::WrongState.error(format!("{} is offline", successor.name), "Name one who is here."));
            }
            format!("{} is now the lead agent.", successor.name)
        } else {
            "The person now leads the team directly.".to_owned()
        };
        self.vacate_lead()?;
        self.run("UPDATE members SET role = 'leader' WHERE id = ? AND folded IS NOT NULL", [member])?;
        self.post(Post::new(Kind::Notice, MemberId::PERSON, Audience::Everyone, &text)).map(drop)
    }

    pub fn ask_who_leads(&self, lead: &Member) -> Result<()> {
        let mut candidates = self.roster()?;
        candidates.retain(|member| member.presence.offline_since.is_none() && !member.is_restricted());
        let mut choices = vec![Choice::new(ChoiceKey::Lead(MemberId::PERSON), "Lead it yourself")];
        for member in &candidates {
            choices.push(Choice::new(ChoiceKey::Lead(member.id), format!("Make {} the lead", member.name)));
        }
        choices.push(Choice::new(ChoiceKey::EndWork, "End the work"));
        let title = format!("The lead, {}, {}", lead.name, if lead.left { "has left" } else { "is offline" });
        let text = "Who leads now? Until you choose, what was meant for the lead comes to you. Reject to wait for it.";
        let new_request = NewRequest::for_person(Subject::Lead(lead.id), MemberId::TELEPATHY, &title, text);
        self.ask_with_notice(&NewRequest { choices: &choices, ..new_request })
    }

    pub fn apply_succession_answer(&self, answer: &Answer) -> Result<()> {
        if answer.verdict == Verdict::Rejected {
            return Ok(());
        }
        match answer.key() {
            Some(ChoiceKey::Lead(member)) => self.appoint(member),
            Some(ChoiceKey::EndWork) => self.announce(MemberId::PERSON, Announcement::End, None),
            _ => self.appoint(self.find_anyone(answer.note.as_deref().unwrap_or_default().trim())?),
        }
    }

    /// The person, and the lead agent if there is one.
    pub fn leadership(&self) -> Result<Audience> {
        Ok(Audience::Only([MemberId::PERSON, self.leader()?].into()))
    }
}
