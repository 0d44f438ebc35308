//! The one queue of things that wait for an answer, and the one way to answer them.

use rusqlite::Row;

use crate::mailbox::store::sql::Json;
use crate::mailbox::{Mailbox, Person, Tx};
use crate::team::error::{Code, Result};
use crate::team::id::{MemberId, RequestId};
use crate::team::limits;
use crate::team::member::Who;
use crate::team::request::{
    Answer, Choice, Comment, FormReply, NewAnswer, Request, RequestKind, RequestState, Revision, Subject, Verdict,
};

/// `?1` is how many characters of the text to read.
const REQUEST: &str = "
    SELECT r.id, kind, subject, revision, state, author, a.name AS author_name, addressee, b.name AS addressee_name,
        verdict, choice, note, answered_by, c.name AS answered_by_name, asked_at, closed_at, title, choices,
        substr(text, 1, ?1) AS text
    FROM requests r JOIN members a ON a.id = author JOIN members b ON b.id = addressee
    LEFT JOIN members c ON c.id = answered_by";

#[derive(Clone, Copy)]
pub struct NewRequest<'a> {
    pub subject: Subject,
    pub author: MemberId,
    pub addressee: MemberId,
    pub title: &'a str,
    pub text: &'a str,
    pub choices: &'a [Choice],
}

impl<'a> NewRequest<'a> {
    pub const fn for_person(subject: Subject, author: MemberId, title: &'a str, text: &'a str) -> Self {
        Self { subject, author, addressee: MemberId::PERSON, title, text, choices: &[] }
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
        open.sort_by_key(|request| (request.policy().priority, request.asked_at, request.id));
        Ok(open)
    }

    /// Those that the Markdown export lists, oldest first, with their text.
    pub fn reported_requests(&self) -> Result<Vec<Request>> {
        let kinds: Vec<_> = RequestKind::ALL.iter().filter(|kind| kind.policy().in_report).collect();
        let query = format!("{REQUEST} WHERE kind IN (SELECT value FROM json_each(?2)) ORDER BY r.id");
        self.rows(&query, (i32::MAX, Json(kinds)), read_request)
    }

    /// The most recently closed first, without their text.
    pub fn closed_requests(&self, limit: usize) -> Result<Vec<Request>> {
        let query = format!("{REQUEST} WHERE closed_at IS NOT NULL ORDER BY closed_at DESC LIMIT ?2");
        self.rows(&query, (0, limit), read_request)
    }

    /// The other open requests that ask exactly what this one asks, without their text.
    pub fn identical_requests(&self, id: RequestId) -> Result<Vec<Request>> {
        let query = format!(
            "{REQUEST} WHERE state = 'open' AND r.id != ?2
             AND (kind, title, choices, r.text) = (SELECT kind, title, choices, text FROM requests WHERE id = ?2)
             ORDER BY r.id"
        );
        self.rows(&query, (0, id), read_request)
    }

    /// Open or not, oldest first, without their text.
    pub(in crate::mailbox) fn requests_about(&self, subject: Subject) -> Result<Vec<Request>> {
        let query = format!("{REQUEST} WHERE kind = ?2 AND subject IS ?3 ORDER BY r.id");
        self.rows(&query, (0, subject.kind(), subject_id(subject)), read_request)
    }
}

impl Person<'_> {
    /// Unsent comments go with the answer, whatever its verdict.
    pub fn answer(&self, seen: Revision, answer: &NewAnswer) -> Result<Request> {
        self.write(|tx| {
            let note = Comment::append(answer.note.as_deref(), &tx.send_comments(seen)?);
            tx.answer(MemberId::PERSON, seen, &NewAnswer { note, ..answer.clone() })
        })
    }
}

impl Tx<'_> {
    pub fn ask(&self, request: &NewRequest<'_>) -> Result<RequestId> {
        let NewRequest { subject, author, addressee, title, text, choices } = *request;
        let id = self.insert(
            "INSERT INTO requests (kind, subject, author, addressee, asked_at, title, choices, text)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            (subject.kind(), subject_id(subject), author, addressee, self.now, title, Json(choices), text),
        )?;
        Ok(RequestId(id))
    }

    /// Opens a request again with new content. Answers to the earlier revision no longer count.
    pub fn ask_again(&self, id: RequestId, request: &NewRequest<'_>) -> Result<()> {
        self.run("DELETE FROM dialogs WHERE request = ?", [id])?;
        self.run(
            "UPDATE requests SET revision = revision + 1, state = 'open', addressee = ?, asked_at = ?, title = ?,
                 text = ?, choices = ?, verdict = NULL, choice = NULL, note = NULL, answered_by = NULL, closed_at = NULL
             WHERE id = ?",
            (request.addressee, self.now, request.title, request.text, Json(request.choices), id),
        )?;
        Ok(())
    }

    /// The caller has checked that `by` may answer.
    pub fn answer(&self, by: MemberId, seen: Revision, new: &NewAnswer) -> Result<Request> {
        let request = self.request(seen.request)?;
        let overrules = by == MemberId::PERSON && request.revision() == seen && self.can_overrule(&request)?;
        if !overrules {
            request.check_answerable(seen)?;
        }
        if self.abandoned_dialogs()?.contains(&request.id) {
            let message = format!("too late: {} no longer waits for this", request.author);
            return Err(Code::WrongState.error(message, "Nothing changed."));
        }
        if new.verdict == Verdict::Replied || new.note.is_some() {
            limits::body("the reply", new.note.as_deref().unwrap_or_default())?;
        }
        let choice = new.choice.map(|key| request.choice(key)).transpose()?;
        let answer = Answer { verdict: new.verdict, choice, note: new.note.clone(), by: self.who(by)? };
        self.record_answer(request.id, &answer)?;
        self.retire_request_mail(by, request.id)?;
        self.settle(&request, &answer, &new.replies)?;
        self.settle_conditions_on(request.id)?;
        self.request(request.id)
    }

    /// Carries an answer out.
    fn settle(&self, request: &Request, answer: &Answer, replies: &[FormReply]) -> Result<()> {
        match request.subject {
            Subject::Emergency => self.settle_emergency_request(request, answer),
            Subject::Permission => self.settle_permission(request, answer),
            Subject::Form => self.settle_form(request, answer, replies),
            Subject::Failure => self.settle_failure(request, answer),
            Subject::Terminal => super::stalls::settle_terminal_dialog(request, answer),
            Subject::Lead(_) => self.settle_succession(answer),
            Subject::Question => self.settle_question(request, answer),
            Subject::Conversation(partner) => self.settle_conversation(partner, request, answer),
            Subject::AbsentOwner(owner) => self.settle_absent_owner(owner, request, answer),
            Subject::DroppedTask(task) => self.settle_dropped_task(task, request, answer),
            Subject::Plan(plan) => self.settle_plan(plan, request, answer),
            Subject::Review(review) => self.settle_review(review, answer),
            Subject::Landing(review) => self.settle_landing(review, answer),
            Subject::Worktree(review) => self.settle_removal(review, answer),
            Subject::Handoff(handoff) => self.settle_all_proposals(handoff, request, answer),
            Subject::Proposal(handoff) => self.settle_proposal(handoff, request, answer),
            Subject::Decision(item) => self.settle_decision(item, answer),
            Subject::Reflection(item) => self.settle_reflection(item, answer),
            Subject::Context => self.settle_offer(request, answer),
        }
    }

    pub fn record_answer(&self, request: RequestId, answer: &Answer) -> Result<()> {
        self.run(
            "UPDATE requests SET state = 'answered', verdict = ?, choice = ?, note = ?, answered_by = ?, closed_at = ?
             WHERE id = ?",
            (answer.verdict, answer.choice.as_ref().map(Json), &answer.note, answer.by.id, self.now, request),
        )?;
        Ok(())
    }

    /// Ends an open request without an answer.
    pub fn close_request(&self, id: RequestId, state: RequestState) -> Result<()> {
        let update = "UPDATE requests SET state = ?, closed_at = ? WHERE id = ? AND state = 'open'";
        self.run(update, (state, self.now, id))?;
        Ok(())
    }

    pub fn close_requests(&self, state: RequestState, which: impl Fn(&Request) -> bool) -> Result<()> {
        for request in self.open_requests()? {
            if which(&request) {
                self.close_request(request.id, state)?;
            }
        }
        Ok(())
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

/// A subject is stored as its kind, and an id in the table that the kind implies.
const fn subject_id(subject: Subject) -> Option<i64> {
    match subject {
        Subject::Emergency
        | Subject::Failure
        | Subject::Terminal
        | Subject::Permission
        | Subject::Form
        | Subject::Question
        | Subject::Context => None,
        Subject::Lead(member) | Subject::Conversation(member) => Some(member.0),
        Subject::AbsentOwner(owner) => Some(owner.0),
        Subject::DroppedTask(task) => Some(task.0),
        Subject::Plan(plan) => Some(plan.0),
        Subject::Review(review) | Subject::Landing(review) | Subject::Worktree(review) => Some(review.0),
        Subject::Handoff(handoff) | Subject::Proposal(handoff) => Some(handoff.0),
        Subject::Decision(item) | Subject::Reflection(item) => Some(item.0),
    }
}

fn read_subject(row: &Row<'_>) -> rusqlite::Result<Subject> {
    Ok(match row.get("kind")? {
        RequestKind::Emergency => Subject::Emergency,
        RequestKind::Permission => Subject::Permission,
        RequestKind::Form => Subject::Form,
        RequestKind::Failure => Subject::Failure,
        RequestKind::Terminal => Subject::Terminal,
        RequestKind::Lead => Subject::Lead(row.get("subject")?),
        RequestKind::Question => Subject::Question,
        RequestKind::Context => Subject::Context,
        RequestKind::Conversation => Subject::Conversation(row.get("subject")?),
        RequestKind::AbsentOwner => Subject::AbsentOwner(row.get("subject")?),
        RequestKind::DroppedTask => Subject::DroppedTask(row.get("subject")?),
        RequestKind::Plan => Subject::Plan(row.get("subject")?),
        RequestKind::Review => Subject::Review(row.get("subject")?),
        RequestKind::Landing => Subject::Landing(row.get("subject")?),
        RequestKind::Worktree => Subject::Worktree(row.get("subject")?),
        RequestKind::Handoff => Subject::Handoff(row.get("subject")?),
        RequestKind::Proposal => Subject::Proposal(row.get("subject")?),
        RequestKind::Decision => Subject::Decision(row.get("subject")?),
        RequestKind::Reflection => Subject::Reflection(row.get("subject")?),
    })
}

pub fn read_answer(row: &Row<'_>) -> rusqlite::Result<Option<Answer>> {
    let Some(verdict) = row.get("verdict")? else { return Ok(None) };
    let choice: Option<Json<Choice>> = row.get("choice")?;
    let by = Who { id: row.get("answered_by")?, name: row.get("answered_by_name")? };
    Ok(Some(Answer { verdict, choice: choice.map(|json| json.0), note: row.get("note")?, by }))
}

fn read_request(row: &Row<'_>) -> rusqlite::Result<Request> {
    let Json(choices) = row.get("choices")?;
    Ok(Request {
        id: row.get("id")?,
        subject: read_subject(row)?,
        revision: row.get("revision")?,
        state: row.get("state")?,
        author: Who { id: row.get("author")?, name: row.get("author_name")? },
        addressee: Who { id: row.get("addressee")?, name: row.get("addressee_name")? },
        title: row.get("title")?,
        text: row.get("text")?,
        choices,
        answer: read_answer(row)?,
        asked_at: row.get("asked_at")?,
        closed_at: row.get("closed_at")?,
        holds: 0,
        stalls: Vec::new(),
    })
}
