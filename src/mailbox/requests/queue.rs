//! The one queue of things that wait for an answer, and the one way to answer them.

use rusqlite::Row;

use crate::mailbox::store::sql::{Json, json, who};
use crate::mailbox::{Mailbox, Person, Tx};
use crate::team::error::{Code, Result};
use crate::team::id::{MemberId, RequestId};
use crate::team::limits;
use crate::team::request::{Answer, Request, RequestKind, RequestState, Revision, Verdict};

/// `?1` is how many characters of the text to read.
const REQUEST: &str = "
    SELECT r.id, kind, revision, state, author, a.name, addressee, b.name, subject, verdict, c.name,
        asked_at, closed_at, title, options, answer, substr(text, 1, ?1)
    FROM requests r JOIN members a ON a.id = author JOIN members b ON b.id = addressee
    LEFT JOIN members c ON c.id = answered_by";

pub struct NewRequest<'a> {
    pub kind: RequestKind,
    pub author: MemberId,
    pub addressee: MemberId,
    pub title: &'a str,
    pub text: &'a str,
    pub options: &'a [String],
    pub subject: Option<i64>,
}

impl<'a> NewRequest<'a> {
    pub const fn the_person(kind: RequestKind, author: MemberId, title: &'a str, text: &'a str) -> Self {
        Self { kind, author, addressee: MemberId::PERSON, title, text, options: &[], subject: None }
    }
}

impl Mailbox {
    pub fn request(&self, id: RequestId) -> Result<Request> {
        self.row(&format!("{REQUEST} WHERE r.id = ?2"), (i32::MAX, id), read_request)?
            .ok_or_else(|| Code::NoSuchItem.error(format!("there is no {id}"), "Use the id as it was printed."))
    }

    /// Most urgent and then oldest first, without their text.
    pub fn open_requests(&self) -> Result<Vec<Request>> {
        let mut open = self.rows(&format!("{REQUEST} WHERE state = 'open'"), [0], read_request)?;
        open.sort_by_key(|request| (request.kind, request.asked_at, request.id));
        Ok(open)
    }

    /// Every request but the plans, oldest first, with its text.
    pub fn requests_besides_plans(&self) -> Result<Vec<Request>> {
        self.rows(&format!("{REQUEST} WHERE kind != 'plan' ORDER BY r.id"), [i32::MAX], read_request)
    }

    /// The most recently closed first, without their text.
    pub fn closed_requests(&self, limit: usize) -> Result<Vec<Request>> {
        let query = format!("{REQUEST} WHERE closed_at IS NOT NULL ORDER BY closed_at DESC LIMIT ?2");
        self.rows(&query, (0, limit), read_request)
    }
}

impl Person<'_> {
    pub fn answer(&self, seen: Revision, answer: &Answer) -> Result<Request> {
        self.write(|tx| tx.answer(MemberId::PERSON, seen, answer))
    }
}

impl Tx<'_> {
    pub fn ask(&self, new_request: &NewRequest<'_>) -> Result<RequestId> {
        let NewRequest { kind, author, addressee, title, text, options, subject } = *new_request;
        self.insert(
            "INSERT INTO requests (kind, author, addressee, subject, asked_at, title, options, text)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            (kind, author, addressee, subject, self.now, title, Json(options), text),
        )
        .map(RequestId)
    }

    /// Opens a request again with new content. Answers to the earlier revision no longer count.
    pub fn ask_again(&self, id: RequestId, new_request: &NewRequest<'_>) -> Result<()> {
        self.run("DELETE FROM dialogs WHERE request = ?", [id])?;
        self.run(
            "UPDATE requests SET revision = revision + 1, state = 'open', addressee = ?, asked_at = ?, title = ?,
                 text = ?, options = '[]', verdict = NULL, answer = NULL, answered_by = NULL, closed_at = NULL
             WHERE id = ?",
            (new_request.addressee, self.now, new_request.title, new_request.text, id),
        )
        .map(drop)
    }

    /// The caller has checked that `by` may answer.
    pub fn answer(&self, by: MemberId, seen: Revision, answer: &Answer) -> Result<Request> {
        let before = self.request(seen.request)?;
        if !(by == MemberId::PERSON && before.revision() == seen && self.can_overrule(&before)?) {
            before.check_answerable(seen)?;
        }
        if self.abandoned_dialogs()?.contains(&seen.request) {
            return Err(
                Code::WrongState.error(format!("{} no longer waits for this", before.author), "Nothing changed.")
            );
        }
        if answer.verdict == Verdict::Replied || answer.text.is_some() {
            limits::body("the reply", answer.text.as_deref().unwrap_or_default())?;
        }
        self.record_answer(by, seen.request, answer)?;
        let request = self.request(seen.request)?;
        self.retire_request_mail(by, request.id)?;
        match request.kind {
            RequestKind::Plan => self.settle_plan(by, &request, answer)?,
            RequestKind::Question => self.settle_question(by, &request, answer)?,
            RequestKind::Conversation => self.settle_conversation(&request, answer)?,
            RequestKind::Permission => self.settle_permission(&request, answer)?,
            RequestKind::Lead => self.settle_succession(answer)?,
            RequestKind::Emergency => self.settle_emergency_request(by, &request, answer)?,
            RequestKind::Handoff | RequestKind::Proposal => self.settle_proposal(&request, answer)?,
            RequestKind::Decision | RequestKind::Reflection => self.settle_decision(&request, answer)?,
        }
        self.settle_conditions()?;
        Ok(request)
    }

    pub fn record_answer(&self, by: MemberId, request: RequestId, answer: &Answer) -> Result<()> {
        self.run(
            "UPDATE requests SET state = 'answered', verdict = ?, answer = ?, answered_by = ?, closed_at = ?
             WHERE id = ?",
            (answer.verdict, &answer.text, by, self.now, request),
        )
        .map(drop)
    }

    /// Ends an open request without an answer.
    pub fn close_request(&self, id: RequestId, state: RequestState) -> Result<()> {
        let update = "UPDATE requests SET state = ?, closed_at = ? WHERE id = ? AND state = 'open'";
        self.run(update, (state, self.now, id)).map(drop)
    }

    pub fn close_requests(&self, state: RequestState, which: impl Fn(&Request) -> bool) -> Result<()> {
        let open = self.open_requests()?;
        open.iter().filter(|request| which(request)).try_for_each(|request| self.close_request(request.id, state))
    }

    /// Whoever answered a request has read the mail that announced it.
    pub fn retire_request_mail(&self, by: MemberId, request: RequestId) -> Result<()> {
        for message in self.values("SELECT id FROM messages WHERE request = ?", [request])? {
            self.acknowledge(by, message)?;
            if by == MemberId::PERSON {
                self.mark_seen(message)?;
            }
        }
        Ok(())
    }
}

fn read_request(row: &Row<'_>) -> rusqlite::Result<Request> {
    Ok(Request {
        id: row.get(0)?,
        kind: row.get(1)?,
        revision: row.get(2)?,
        state: row.get(3)?,
        author: who(row, 4)?,
        addressee: who(row, 6)?,
        subject: row.get(8)?,
        verdict: row.get(9)?,
        answered_by: row.get(10)?,
        asked_at: row.get(11)?,
        closed_at: row.get(12)?,
        title: row.get(13)?,
        options: json(row, 14)?,
        answer: row.get(15)?,
        text: row.get(16)?,
    })
}
