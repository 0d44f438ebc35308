//! The one queue of things that wait for an answer, and the one way to answer them.

use rusqlite::Row;

use crate::mailbox::mail::post::Post;
use crate::mailbox::store::sql::Json;
use crate::mailbox::{Mailbox, Person, Tx};
use crate::team::error::{Code, Error, Result};
use crate::team::id::{MemberId, RequestId};
use crate::team::limits;
use crate::team::mail::message::Kind;
use crate::team::members::member::Who;
use crate::team::requests::{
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
        let mut request = self
            .row(&format!("{REQUEST} WHERE r.id = ?2"), (i32::MAX, id), read_request)?
            .ok_or_else(|| Code::NoSuchItem.error(format!("there is no {id}"), "Use the id as it was printed."))?;
        self.unmask_prompt(&mut request)?;
        Ok(request)
    }

    /// Most urgent and then oldest first, without their text.
    pub fn open_requests(&self) -> Result<Vec<Request>> {
        // Every send and wait asks, so the cheaper query goes first.
        if !self.value::<bool>("SELECT EXISTS (SELECT 1 FROM requests WHERE state = 'open')", ())? {
            return Ok(Vec::new());
        }
        let mut open = self.rows(&format!("{REQUEST} WHERE state = 'open'"), [0], read_request)?;
        open.sort_by_key(|request| (request.policy().priority, request.asked_at, request.id));
        Ok(open)
    }

    /// Those that the Markdown export lists, oldest first, with their text.
    pub fn reported_requests(&self) -> Result<Vec<Request>> {
        let kinds = RequestKind::with_policy(|policy| policy.in_export);
        let query = format!("{REQUEST} WHERE kind IN (SELECT value FROM json_each(?2)) ORDER BY r.id");
        self.rows(&query, (i32::MAX, Json(kinds)), read_request)
    }

    /// The most recently closed first, without their text.
    pub fn closed_requests(&self, limit: usize) -> Result<Vec<Request>> {
        let query = format!("{REQUEST} WHERE closed_at IS NOT NULL ORDER BY closed_at DESC LIMIT ?2");
        self.rows(&query, (0, limit), read_request)
    }

    /// The other open requests that ask exactly what this one asks.
    pub fn identical_requests(&self, id: RequestId) -> Result<Vec<Request>> {
        let query = "SELECT id FROM requests WHERE state = 'open' AND id != ?1
             AND (kind, title, choices, text) = (SELECT kind, title, choices, text FROM requests WHERE id = ?1)
             ORDER BY id";
        let mut alike: Vec<Request> =
            self.values(query, [id])?.into_iter().map(|other| self.request(other)).collect::<Result<_>>()?;
        // Prompts that are stored alike may differ in their secrets.
        let text = self.request(id)?.text;
        alike.retain(|other| other.text == text);
        Ok(alike)
    }

    /// Open or not, oldest first, without their text.
    pub(in crate::mailbox) fn requests_about(&self, subject: Subject) -> Result<Vec<Request>> {
        let query = format!("{REQUEST} WHERE kind = ?2 AND subject IS ?3 ORDER BY r.id");
        self.rows(&query, (0, subject.kind(), subject_id(subject)), read_request)
    }
}

impl Person<'_> {
    /// The person's unsent comments go with the answer, whatever its verdict.
    pub fn answer(&self, seen: Revision, answer: &NewAnswer) -> Result<Request> {
        self.write(|tx| {
            let note = Comment::append(answer.note.as_deref(), &tx.send_comments(seen, answer.sends_back())?);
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

    /// For a request of telepathy's own, which no message of a member announces.
    pub fn ask_with_notice(&self, request: &NewRequest<'_>) -> Result<()> {
        let notice = Post::direct(Kind::Notice, MemberId::TELEPATHY, MemberId::PERSON, request.title);
        self.post(notice.about(self.ask(request)?)).map(drop)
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
        self.mark_request_mail_read(by, request.id)?;
        self.apply_answer(&request, &answer, &new.replies)?;
        self.close_items_awaiting(request.id)?;
        self.request(request.id)
    }

    fn apply_answer(&self, request: &Request, answer: &Answer, replies: &[FormReply]) -> Result<()> {
        match request.subject {
            Subject::Emergency => self.apply_emergency_answer(request, answer),
            Subject::Permission => self.apply_permission_answer(request, answer),
            Subject::Form => self.apply_form_answer(request, answer, replies),
            Subject::Failure => self.apply_failure_answer(request, answer),
            Subject::Terminal => super::failures::apply_terminal_dialog_answer(request, answer),
            Subject::Lead(_) => self.apply_succession_answer(answer),
            Subject::Question => self.apply_question_answer(request, answer),
            Subject::Conversation(partner) => self.apply_conversation_answer(partner, request, answer),
            Subject::AbsentOwner(owner) => self.apply_absent_owner_answer(owner, request, answer),
            Subject::DroppedTask(task) => self.apply_dropped_task_answer(task, answer),
            Subject::FailedStarts(task) => self.apply_failed_starts_answer(task, answer),
            Subject::Check => self.apply_check_answer(answer),
            Subject::GitHub => self.apply_github_answer(answer),
            Subject::Plan(plan) => self.apply_plan_answer(plan, request, answer),
            Subject::Review(review) => self.apply_review_answer(review, answer),
            Subject::Landing(review) => self.apply_landing_answer(review, answer),
            Subject::Handoff(handoff) => self.apply_proposals_answer(handoff, request, answer),
            Subject::Proposal(handoff) => self.apply_proposal_answer(handoff, request, answer),
            Subject::Decision(item) => self.apply_decision_answer(item, answer),
            Subject::Reflection(item) => self.apply_reflection_answer(item, answer),
            Subject::Context => self.apply_context_answer(request, answer),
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
        self.remove_dialog_file(id);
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
    pub fn mark_request_mail_read(&self, by: MemberId, request: RequestId) -> Result<()> {
        for message in self.values("SELECT id FROM messages WHERE request = ?", [request])? {
            self.acknowledge(by, message)?;
            if by == MemberId::PERSON {
                self.mark_seen(message)?;
            }
        }
        Ok(())
    }
}

/// For words in answer to a request that only a choice can answer.
pub fn choice_needed() -> Error {
    Code::BadInput.error("this takes one of its options, not words", "Pick one, or reject it.")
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
        | Subject::Check
        | Subject::GitHub
        | Subject::Context => None,
        Subject::Lead(member) | Subject::Conversation(member) => Some(member.0),
        Subject::AbsentOwner(owner) => Some(owner.0),
        Subject::DroppedTask(task) | Subject::FailedStarts(task) => Some(task.0),
        Subject::Plan(plan) => Some(plan.0),
        Subject::Review(review) | Subject::Landing(review) => Some(review.0),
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
        RequestKind::FailedStarts => Subject::FailedStarts(row.get("subject")?),
        RequestKind::Check => Subject::Check,
        RequestKind::GitHub => Subject::GitHub,
        RequestKind::Plan => Subject::Plan(row.get("subject")?),
        RequestKind::Review => Subject::Review(row.get("subject")?),
        RequestKind::Landing => Subject::Landing(row.get("subject")?),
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
        dependent_count: 0,
        blocked_tasks: Vec::new(),
    })
}
