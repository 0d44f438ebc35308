//! Requests that stand for a member that cannot go on: its model's API has refused it, or its host shows
//! a dialog that only its own terminal can answer. Both close by themselves once it does go on.

use super::queue::NewRequest;
use crate::mailbox::mail::post::Post;
use crate::mailbox::{Agent, Mailbox, Tx};
use crate::team::error::{Code, Result};
use crate::team::failure::Failure;
use crate::team::id::{MemberId, RequestId};
use crate::team::message::Kind;
use crate::team::presence::MemberState;
use crate::team::request::{Answer, Request, RequestKind, RequestState, Subject, Verdict};
use crate::team::session::SessionId;
use crate::text::{clip_bytes, fenced, headline, mask_secrets};

const MOST_BYTES: usize = 4000;
const RETRY: &str = "Your last turn failed at the model's API. Try again from where you were.";

impl Mailbox {
    /// Members that failed and have since gone, so that there is nothing left to retry.
    pub(in crate::mailbox) fn gone_after_failing(&self) -> Result<Vec<MemberId>> {
        let mut failed: Vec<MemberId> = self.values("SELECT member FROM failures", ())?;
        failed.retain(|id| !self.member(*id).is_ok_and(|member| member.presence.offline_since.is_none()));
        Ok(failed)
    }

    /// Whether the dialog that a request points to has gone from its terminal.
    pub(in crate::mailbox) fn terminal_has_moved_on(&self, request: &Request) -> bool {
        !self.member(request.author.id).is_ok_and(|member| member.presence.state == MemberState::Prompting)
    }

    fn terminal_request(&self, member: MemberId) -> Result<Option<RequestId>> {
        let query = "SELECT id FROM requests WHERE state = 'open' AND kind = ? AND author = ?";
        self.maybe(query, (RequestKind::Terminal, member))
    }

    fn failure_request(&self, member: MemberId) -> Result<Option<RequestId>> {
        self.maybe("SELECT request FROM failures WHERE member = ?", [member])
    }
}

impl Agent<'_> {
    /// Raises a request, or joins the one that another member raised for the same cause.
    pub fn fail(&self, failure: &Failure) -> Result<()> {
        let cause = failure.title();
        let words = clip_bytes(&mask_secrets(&failure.words), MOST_BYTES).to_owned();
        self.write(|tx| {
            let query = "SELECT request FROM failures JOIN requests ON id = request WHERE cause = ? AND state = 'open'";
            let shared: Option<RequestId> = tx.maybe(query, [&cause])?;
            if shared.is_none() || shared != tx.failure_request(self.id)? {
                tx.end_failure(self.id)?;
            }
            let request = match shared {
                Some(request) => request,
                None => tx.ask(&NewRequest::for_person(Subject::Failure, self.id, &cause, &words))?,
            };
            let record = "REPLACE INTO failures (member, request, cause, words) VALUES (?, ?, ?, ?)";
            tx.run(record, (self.id, request, &cause, &words))?;
            tx.post(Post::status(self.id, &format!("failed: {}", headline(&words))))?;
            tx.describe_failure(request, shared.is_some())
        })
    }

    /// The model has answered again. Writes only if the member had failed.
    pub fn recover(&self) -> Result<()> {
        if self.failure_request(self.id)?.is_some() { self.write(|tx| tx.end_failure(self.id)) } else { Ok(()) }
    }

    /// Whether a request stands for a dialog of the session, be it answerable or not.
    pub fn is_asking(&self, session: SessionId) -> Result<bool> {
        Ok(!self.dialogs_of(session, None)?.is_empty() || self.terminal_request(self.id)?.is_some())
    }

    /// Points the person to the dialog in the member's terminal, unless one there can be answered from the console.
    pub fn ask_in_terminal(&self, session: SessionId, dialog: &str) -> Result<()> {
        let dialog = clip_bytes(&mask_secrets(clip_bytes(dialog, 2 * MOST_BYTES)), MOST_BYTES).to_owned();
        let title = format!("Answer in its terminal: {}", headline(&dialog));
        let text = format!("Its host shows a dialog that cannot be answered from here.\n\n{}", fenced("", &dialog));
        let request = NewRequest::for_person(Subject::Terminal, self.id, &title, &text);
        self.write(|tx| match tx.terminal_request(self.id)? {
            _ if !tx.dialogs_of(session, None)?.is_empty() => Ok(()),
            Some(open) if tx.request(open)?.text == text => Ok(()),
            Some(open) => tx.ask_again(open, &request),
            None => tx.ask(&request).map(drop),
        })
    }
}

impl Tx<'_> {
    pub(in crate::mailbox) fn end_failure(&self, member: MemberId) -> Result<()> {
        let Some(request) = self.failure_request(member)? else { return Ok(()) };
        self.run("DELETE FROM failures WHERE member = ?", [member])?;
        self.describe_failure(request, true)
    }

    /// Rewrites an open request to name the members that are still failing, or withdraws it if none is.
    fn describe_failure(&self, request: RequestId, is_revision: bool) -> Result<()> {
        let query = "SELECT member, name, cause, words FROM failures JOIN members ON id = member WHERE request = ?";
        let failed: Vec<(MemberId, String, String, String)> = self.rows(query, [request], |row| {
            Ok((row.get("member")?, row.get("name")?, row.get("cause")?, row.get("words")?))
        })?;
        let Some((author, _, cause, _)) = failed.first() else {
            return self.close_request(request, RequestState::Withdrawn);
        };
        let names: Vec<&str> = failed.iter().map(|(_, name, ..)| name.as_str()).collect();
        let title = format!("{} failed: {cause}", names.join(", "));
        let text: Vec<String> =
            failed.iter().map(|(_, name, _, words)| format!("{name}:\n{}", fenced("", words))).collect();
        self.run(
            "UPDATE requests SET author = ?, title = ?, text = ?, revision = revision + ? WHERE id = ? AND state = 'open'",
            (author, title, text.join("\n\n"), is_revision, request),
        )?;
        Ok(())
    }

    /// A retry is mail from the person, which is what wakes a member that has failed.
    pub fn settle_failure(&self, request: &Request, answer: &Answer) -> Result<()> {
        let text = match (answer.verdict, &answer.note) {
            (Verdict::Rejected, _) => return Ok(()),
            (_, Some(note)) => format!("{RETRY}\n{note}"),
            (_, None) => RETRY.to_owned(),
        };
        for member in self.values("SELECT member FROM failures WHERE request = ?", [request.id])? {
            self.post(
                Post::direct(Kind::Answer, MemberId::PERSON, member, &text)
                    .done_as(format!("asked {} to try again", self.who(member)?), answer.note.as_deref()),
            )?;
        }
        Ok(())
    }
}

/// It can be put out of the way, but no answer from here would reach the dialog.
pub fn settle_terminal_dialog(request: &Request, answer: &Answer) -> Result<()> {
    if answer.verdict == Verdict::Rejected {
        return Ok(());
    }
    Err(Code::WrongState.error(format!("only the terminal of {} can answer this", request.author), "Go there."))
}
