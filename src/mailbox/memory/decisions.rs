//! A decision's way from an agent's record to the source of truth. Only the person moves one.
//!
//! Confirming and writing to the destination cannot be one transaction, so confirming only marks
//! the item, and a job then writes it out and finishes the step.

use crate::mailbox::mail::post::Post;
use crate::mailbox::requests::queue::NewRequest;
use crate::mailbox::{Person, System, Tx};
use crate::team::error::{Code, Error, Result};
use crate::team::id::{ItemId, MemberId};
use crate::team::job::Job;
use crate::team::mail::message::Kind;
use crate::team::memory::item::{Content, Item, ItemKind, ItemState};
use crate::team::next_step::{Guidance, NextStep};
use crate::team::requests::{Answer, Choice, ChoiceKey, RequestState, Subject, Verdict};
use crate::text::{fenced, headline};

impl Person<'_> {
    /// The newest that are not closed, oldest first.
    pub fn newest_decision_items(&self, limit: usize) -> Result<Vec<Item>> {
        let mut items =
            self.items_where("state != 'closed' AND kind = 'decision' ORDER BY i.id DESC LIMIT ?", [limit])?;
        items.reverse();
        Ok(items)
    }

    /// The person says that the source of truth has a recorded decision.
    pub fn promote(&self, id: ItemId) -> Result<()> {
        self.write(|tx| tx.promote(&tx.item(id)?))
    }
}

impl System<'_> {
    /// Hands a confirmed decision to `publish`, which has to tolerate a repeat.
    pub fn publish_decision(&self, id: ItemId, publish: impl Fn(&Item) -> Result<()>) -> Result<()> {
        let Some(item) = self.items_where("i.id = ?", [id])?.pop() else { return Ok(()) };
        let Some(state) = item.confirmed_as else { return Ok(()) };
        let Err(failure) = publish(&item) else { return self.write(|tx| tx.advance(&item, state)) };
        self.write(|tx| {
            tx.run("UPDATE memory SET confirmed_as = NULL WHERE id = ?", [id])?;
            tx.ask_to_confirm(&tx.item(id)?)
        })?;
        Err(Error { message: format!("{id} was not published, and is open again: {}", failure.message), ..failure })
    }
}

impl Tx<'_> {
    /// Puts an open decision before the person, in place of any earlier wording of it.
    pub fn ask_to_confirm(&self, item: &Item) -> Result<()> {
        if item.kind != ItemKind::Decision || item.state != ItemState::Open {
            return Ok(());
        }
        let title = headline(&item.content.text);
        let text = confirmation(item);
        let choices = [
            Choice::new(
                ChoiceKey::ChangesSpec,
                "Confirm. It changes the spec, so work on it waits until I have updated that",
            ),
            Choice::new(ChoiceKey::KeepsSpec, "Confirm. It changes no spec"),
        ];
        let subject = Subject::Decision(item.id);
        let new_request =
            NewRequest { choices: &choices, ..NewRequest::for_person(subject, item.author.id, &title, &text) };
        if let Some(earlier) = self.requests_about(subject)?.first() {
            return self.ask_again(earlier.id, &new_request);
        }
        let request = self.ask(&new_request)?;
        let news = format!("recorded {} as your decision, for you to confirm", item.id);
        self.post(Post::direct(Kind::Notice, item.author.id, MemberId::PERSON, &news).about(request)).map(drop)
    }

    pub fn apply_decision_answer(&self, id: ItemId, answer: &Answer) -> Result<()> {
        let item = self.item(id)?;
        match answer.verdict {
            Verdict::Approved => self.confirm(&item, answer),
            Verdict::Replied => self.tell_author(
                &item,
                Guidance::new("needs correcting.", NextStep::UpdateItem),
                answer.note.as_deref(),
            ),
            Verdict::Rejected => {
                self.close_item(id, "the person rejected it")?;
                self.tell_author(&item, "is not the person's decision, and is closed.", answer.note.as_deref())
            }
        }
    }

    fn confirm(&self, item: &Item, answer: &Answer) -> Result<()> {
        let state = if answer.key() == Some(ChoiceKey::KeepsSpec) { ItemState::Promoted } else { ItemState::Recorded };
        if answer.note.is_some() {
            self.tell_author(item, "has a note from the person.", answer.note.as_deref())?;
        }
        if item.content.promote_to.is_none() {
            return self.advance(item, state);
        }
        self.run("UPDATE memory SET confirmed_as = ? WHERE id = ?", (state, item.id))?;
        self.queue_job(&Job::Publish(item.id))
    }

    pub fn apply_reflection_answer(&self, id: ItemId, answer: &Answer) -> Result<()> {
        let item = self.item(id)?;
        match answer.verdict {
            Verdict::Approved => self.promote(&item),
            Verdict::Replied | Verdict::Rejected => {
                self.tell_author(&item, "is still not in the source of truth.", answer.note.as_deref())
            }
        }
    }

    pub fn withdraw_requests_about(&self, item: ItemId) -> Result<()> {
        let subjects = [Subject::Decision(item), Subject::Reflection(item)];
        self.close_requests(RequestState::Withdrawn, |request| subjects.contains(&request.subject))
    }

    fn promote(&self, item: &Item) -> Result<()> {
        if item.state != ItemState::Recorded {
            let hint = "Only a recorded decision is promoted. Confirm an open one in Needs you.";
            return Err(Code::WrongState.error(format!("{} is {}", item.id, item.state), hint));
        }
        let approval = Answer { verdict: Verdict::Approved, choice: None, note: None, by: self.who(MemberId::PERSON)? };
        for request in self.open_requests()? {
            if request.subject == Subject::Reflection(item.id) {
                self.record_answer(request.id, &approval)?;
                self.close_items_awaiting(request.id)?;
            }
        }
        self.advance(item, ItemState::Promoted)
    }

    fn advance(&self, item: &Item, state: ItemState) -> Result<()> {
        self.move_item(item.id, state)?;
        if state == ItemState::Promoted {
            return self.tell_author(item, "is promoted. Work that depends on it may go on.", None);
        }
        let title = format!("In the spec yet? {}", headline(&item.content.text));
        let text = format!(
            "Work that depends on this decision waits until the source of truth (the issue's body, the design \
             document) says the same. Approve once it does.\n{}",
            fenced("", &item.content.text)
        );
        self.ask(&NewRequest::for_person(Subject::Reflection(item.id), item.author.id, &title, &text))?;
        self.tell_author(item, "is confirmed, but not in the source of truth yet. Pause work that depends on it.", None)
    }

    fn tell_author(&self, item: &Item, news: impl Into<Guidance>, note: Option<&str>) -> Result<()> {
        let Guidance { text: news, next } = news.into();
        let text = format!("Decision {} {news}\n{}", item.id, note.unwrap_or_default());
        let did = format!("answered on the decision {}", item.id);
        self.post(
            Post::direct(Kind::Answer, MemberId::PERSON, item.author.id, text.trim_end()).then(next).done_as(did, note),
        )
        .map(drop)
    }
}

/// The agent's words are fenced, so that none of them can pass for a part of this page.
fn confirmation(item: &Item) -> String {
    let Content { text, quote, quote_at, promote_to, .. } = &item.content;
    let quoted = match quote.as_ref().zip(*quote_at) {
        Some((quote, at)) => {
            format!("**Your words at {at}, as the agent quotes them (unverified)**\n{}", fenced("", quote))
        }
        None => "**The agent quotes no words of yours (unverified).**\n\n".to_owned(),
    };
    let change = match promote_to {
        Some(destination) => {
            let verb = if destination.path().is_some() { "appends" } else { "posts, with gh," };
            let diff = format!("{destination}\n{}", crate::text::prefixed("+ ", &item.record()));
            format!("**Confirming {verb} exactly this**\n{}", fenced("diff", &diff))
        }
        None => "It names no destination, so confirming writes nothing outside the mailbox.".to_owned(),
    };
    format!("{quoted}**The agent's summary**\n{}{change}", fenced("", text))
}
