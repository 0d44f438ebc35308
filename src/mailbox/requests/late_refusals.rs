//! A refusal that comes after the call was allowed in the host's own dialog. No host reports that answer,
//! so it shows only in the call running all the same.

use crate::mailbox::mail::post::Post;
use crate::mailbox::{Mailbox, System};
use crate::team::error::Result;
use crate::team::id::{MemberId, RequestId};
use crate::team::mail::message::Kind;
use crate::team::members::session::SessionId;
use crate::team::requests::RequestState;

impl Mailbox {
    fn refused_call(&self, session: SessionId, call: &str) -> Result<Option<RequestId>> {
        if !self.has_had_dialog(session, call)? {
            return Ok(None);
        }
        self.maybe(
            "SELECT request FROM dialogs JOIN requests ON id = request
             WHERE session = ? AND call = ? AND kind = 'permission' AND verdict != 'approved'",
            (session, call),
        )
    }
}

impl System<'_> {
    /// The session makes the call anew, so its running will say nothing about an earlier refusal.
    pub fn forget_refusal(&self, session: SessionId, call: &str) -> Result<()> {
        let Some(request) = self.refused_call(session, call)? else { return Ok(()) };
        self.write(|tx| tx.run("DELETE FROM dialogs WHERE request = ?", [request]).map(drop))
    }

    /// If the call was refused, corrects the record, and tells the person and the agent.
    pub fn note_call_ran(&self, session: SessionId, call: &str) -> Result<()> {
        if self.refused_call(session, call)?.is_none() {
            return Ok(());
        }
        self.write(|tx| {
            let Some(id) = tx.refused_call(session, call)? else { return Ok(()) };
            let request = tx.request(id)?;
            let Some(answer) = &request.answer else { return Ok(()) };
            let update = "UPDATE requests SET state = ?, verdict = NULL, answered_by = NULL WHERE id = ?";
            tx.run(update, (RequestState::TooLate, id))?;
            let (author, title) = (&request.author, &request.title);
            let to_agent =
                answer.appended_to(&format!("The person refused this, but too late to keep it from running: {title}"));
            tx.post(Post { echo: true, ..Post::direct(Kind::Answer, MemberId::TELEPATHY, author.id, &to_agent) })?;
            let to_person =
                format!("Too late: this was allowed in {author}'s terminal: {title}. {author} gets your answer.");
            tx.post(Post::direct(Kind::Notice, MemberId::TELEPATHY, MemberId::PERSON, &to_person)).map(drop)
        })
    }
}
