//! A host's own questions. The hook that waits carries their answers back.

use super::queue::NewRequest;
use crate::mailbox::mail::post::Post;
use crate::mailbox::store::sql::Json;
use crate::mailbox::{Mailbox, Tx};
use crate::team::error::Result;
use crate::team::id::{MemberId, RequestId};
use crate::team::limits;
use crate::team::mail::message::Kind;
use crate::team::requests::{Answer, Dialog, Form, FormReply, Request, Subject, Verdict};

impl Mailbox {
    /// The questions, and the replies once they are given.
    pub fn form(&self, request: RequestId) -> Result<Option<(Form, Vec<FormReply>)>> {
        self.row("SELECT questions, replies FROM forms WHERE request = ?", [request], |row| {
            let Json(form) = row.get("questions")?;
            let Json(replies) = row.get("replies")?;
            Ok((form, replies))
        })
    }
}

impl Tx<'_> {
    pub fn ask_form(&self, author: MemberId, dialog: &Dialog, form: &Form) -> Result<RequestId> {
        limits::body("the questions", &dialog.text)?;
        let request = self.ask(&NewRequest::for_person(Subject::Form, author, &dialog.title, &dialog.text))?;
        self.run("INSERT INTO forms (request, questions) VALUES (?, ?)", (request, Json(form)))?;
        self.post(Post::direct(Kind::Question, author, MemberId::PERSON, &dialog.text).about(request))?;
        Ok(request)
    }

    /// Anything but declining needs a reply to every question. They become the answer's note too.
    pub fn apply_form_answer(&self, request: &Request, answer: &Answer, replies: &[FormReply]) -> Result<()> {
        let Some((form, _)) = self.form(request.id)? else { return Ok(()) };
        if answer.verdict == Verdict::Rejected {
            return Ok(());
        }
        let summary = form.summary(replies)?;
        limits::body("the answers", &summary)?;
        self.run("UPDATE forms SET replies = ? WHERE request = ?", (Json(replies), request.id))?;
        self.record_answer(request.id, &Answer { note: Some(summary), ..answer.clone() })
    }
}
