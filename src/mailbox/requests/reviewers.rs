//! Who answers plans and reviews: the person, and the lead where the person allows it.

use crate::mailbox::mail::post::Audience;
use crate::mailbox::{Mailbox, Tx};
use crate::team::error::{Code, Result};
use crate::team::id::{MemberId, RequestId};
use crate::team::next_step::NextStep;
use crate::team::requests::{Request, Subject};
use crate::team::rules::Approvals;

impl Mailbox {
    /// Whether there is a lead agent who may answer for this author.
    pub fn lead_reviews(&self, author: MemberId) -> Result<bool> {
        Ok(self.rules()?.approvals == Approvals::Leader && ![MemberId::PERSON, author].contains(&self.leader()?))
    }
}

impl Tx<'_> {
    pub fn reviewers(&self, author: MemberId) -> Result<Audience> {
        if self.lead_reviews(author)? { self.leadership() } else { Ok(Audience::Only([MemberId::PERSON].into())) }
    }

    /// `noun` is what is being answered, such as `plan`.
    pub fn check_may_review(&self, reviewer: MemberId, author: MemberId, noun: &str) -> Result<()> {
        let refusal = |message| Code::NotAllowed.error(message, "The person answers it in the console.");
        if self.rules()?.approvals != Approvals::Leader {
            return Err(refusal(format!("only the person answers {noun}s")).then(NextStep::LetLeadApprove));
        }
        if self.leader()? != reviewer {
            return Err(refusal(format!("only the lead agent or the person answers {noun}s")));
        }
        if author == reviewer {
            return Err(refusal(format!("nobody answers their own {noun}")));
        }
        Ok(())
    }

    /// The current revision, unless `reader` has not heard that it replaced another.
    pub fn revision_known_to(&self, reader: MemberId, request: RequestId) -> Result<u32> {
        let unheard: bool = self.value(
            "SELECT EXISTS (SELECT 1 FROM deliveries WHERE member = ? AND state = 'queued'
             AND message = (SELECT max(id) FROM messages WHERE request = ? AND kind IN ('plan', 'review')))",
            (reader, request),
        )?;
        let current = self.request(request)?.revision;
        Ok(if unheard && current > 1 { current - 1 } else { current })
    }

    pub fn can_overrule(&self, request: &Request) -> Result<bool> {
        if !request.is_overrulable() || self.restriction(request.author.id)?.is_some() {
            return Ok(false);
        }
        match request.subject {
            Subject::Review(review) => self.can_be_sent_back(review),
            Subject::Plan(_) => self.value(
                "SELECT EXISTS (SELECT 1 FROM plans WHERE request = ? AND state IN ('approved', 'changes_requested'))",
                [request.id],
            ),
            Subject::Emergency
            | Subject::Permission
            | Subject::Form
            | Subject::Failure
            | Subject::Terminal
            | Subject::Lead(_)
            | Subject::Question
            | Subject::Conversation(_)
            | Subject::AbsentOwner(_)
            | Subject::DroppedTask(_)
            | Subject::FailedStarts(_)
            | Subject::Landing(_)
            | Subject::Handoff(_)
            | Subject::Proposal(_)
            | Subject::Decision(_)
            | Subject::Reflection(_)
            | Subject::Check
            | Subject::GitHub
            | Subject::Context => Ok(false),
        }
    }
}
