//! Questions, which go to the leader and on to the person.

use super::queue::NewRequest;
use crate::mailbox::mail::post::Post;
use crate::mailbox::{Agent, Mailbox, Tx};
use crate::team::error::{Code, Result};
use crate::team::id::{MemberId, RequestId};
use crate::team::limits;
use crate::team::mail::message::Kind;
use crate::team::memory::condition::Condition;
use crate::team::memory::item::{Change, Content, Item, ItemKind};
use crate::team::next_step::NextStep;
use crate::team::requests::{Answer, Choice, NewAnswer, Question, Request, Subject, Verdict};
use crate::team::work::checkout::Checkout;
use crate::text::{headline, one_line};

impl Mailbox {
    pub fn question(&self, id: RequestId) -> Result<Request> {
        let request = self.request(id)?;
        if request.subject != Subject::Question {
            return Err(
                Code::NoSuchItem.error(format!("{id} is not a question"), "Use the id that the question was given.")
            );
        }
        Ok(request)
    }
}

impl Agent<'_> {
    pub fn ask(&self, question: &Question) -> Result<Request> {
        limits::body("the question", &question.text)?;
        limits::lines("an option", &question.options)?;
        self.write(|tx| {
            tx.check_not_stopped(self.id, "new questions are refused")?;
            tx.request(tx.put_question(self.id, question)?)
        })
    }

    /// With nobody there to answer: leaves the question for the person, and as a `next` item if memory takes it.
    pub fn leave_question(&self, question: &Question, checkout: Option<&Checkout>) -> Result<(Request, Option<Item>)> {
        let asked = self.ask(&Question { escalate: true, ..question.clone() })?;
        let message = self.value("SELECT min(id) FROM messages WHERE request = ?", [asked.id])?;
        let text =
            format!("Question for the person ({}): {}", asked.id, crate::text::truncate(question.text.trim(), 900));
        let next = Change::add(ItemKind::Next, Content::saying(text, Some(Condition::Reply(message))));
        let written = checkout.and_then(|checkout| self.change_memory(checkout, &next).ok());
        Ok((asked, written.map(|written| written.item)))
    }

    /// Only the agent that a question was put to may answer it.
    pub fn answer_question(&self, id: RequestId, text: &str) -> Result<Request> {
        self.write(|tx| {
            self.check_own_powers()?;
            let question = tx.question(id)?;
            let was_asked: bool = tx.value(
                "SELECT EXISTS (SELECT 1 FROM messages JOIN deliveries ON message = id
                 WHERE request = ? AND kind = 'question' AND member = ?)",
                (id, self.id),
            )?;
            if !was_asked || tx.leader()? != self.id {
                let message = format!("{id} was put to {}, not to you", question.addressee);
                return Err(Code::NotAllowed.error(message, "You can still write to its author.").then(NextStep::Send));
            }
            tx.answer(self.id, question.revision(), &NewAnswer::new(Verdict::Replied, text))
        })
    }
}

impl Tx<'_> {
    pub fn put_question(&self, author: MemberId, question: &Question) -> Result<RequestId> {
        let leader = self.leader()?;
        let addressee = if question.escalate || leader == author { MemberId::PERSON } else { leader };
        let title = headline(&question.text);
        let new_request = NewRequest::for_person(Subject::Question, author, &title, &question.text);
        let id = self.ask(&NewRequest { addressee, choices: &Choice::numbered(&question.options), ..new_request })?;
        let options: String = question.options.iter().map(|option| format!("\n- {}", one_line(option))).collect();
        let text = format!("{}{options}", question.text.trim_end());
        self.post(Post::direct(Kind::Question, author, addressee, &text).about(id))?;
        Ok(id)
    }

    pub fn escalate_question(&self, question: &Request) -> Result<()> {
        self.run("UPDATE requests SET addressee = ? WHERE id = ?", (MemberId::PERSON, question.id))?;
        let text = format!("{} has not answered {}: {}", question.addressee, question.author, question.title);
        self.post(Post::direct(Kind::Notice, MemberId::TELEPATHY, MemberId::PERSON, &text).about(question.id)).map(drop)
    }

    pub fn apply_question_answer(&self, question: &Request, answer: &Answer) -> Result<()> {
        let Request { id, title, .. } = question;
        let heading = if answer.verdict == Verdict::Rejected { "Declined to answer" } else { "Answer to" };
        let verb = if answer.verdict == Verdict::Rejected { "declined" } else { "answered" };
        let did = format!("{verb} {}'s question: {title}", question.author);
        let text = answer.appended_to(&format!("{heading} {id} ({title})"));
        self.post(
            Post::direct(Kind::Answer, answer.by.id, question.author.id, text.trim_end())
                .done_as(did, answer.words().as_deref())
                .about(*id),
        )
        .map(drop)
    }
}
