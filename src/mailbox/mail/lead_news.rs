//! Keeps the lead agent up with what passes between its members and the person.

use super::post::Post;
use crate::mailbox::Tx;
use crate::team::error::Result;
use crate::team::id::MemberId;
use crate::team::mail::message::Kind;
use crate::team::members::member::Who;
use crate::team::requests::{Answer, Verdict};

impl Tx<'_> {
    /// `what` is a plan's revision or a review's round, with its title. A lead that reviews it is asked instead.
    pub fn tell_lead_of_submission(&self, author: MemberId, what: &str) -> Result<()> {
        if self.lead_reviews(author)? {
            return Ok(());
        }
        self.tell_lead(author, &format!("{} has put this to the person: {what}", self.who(author)?), true)
    }

    /// Anything but a yes may overrule what the lead assigned, so it wakes the lead.
    pub fn tell_lead_of_verdict(&self, author: &Who, what: &str, answer: &Answer) -> Result<()> {
        if !answer.is_the_persons() {
            return Ok(());
        }
        let news = match answer.verdict {
            Verdict::Approved => format!("The person said yes to {author}'s {what}."),
            Verdict::Replied => {
                format!("The person asked {author} for changes to {what}. That goes before your own instructions.")
            }
            Verdict::Rejected => format!("The person rejected {author}'s {what}."),
        };
        self.tell_lead(author.id, &answer.appended_to(&news), answer.verdict == Verdict::Approved)
    }

    /// Says nothing if the lead is `about`, who knows.
    pub fn tell_lead(&self, about: MemberId, text: &str, quiet: bool) -> Result<()> {
        let lead = self.leader()?;
        if !lead.is_agent() || lead == about {
            return Ok(());
        }
        self.post(Post { quiet, echo: true, ..Post::direct(Kind::Notice, MemberId::TELEPATHY, lead, text) }).map(drop)
    }
}
