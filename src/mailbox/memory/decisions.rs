//! A decision's way from an agent's record to the source of truth. Only the person moves one.
//!
//! Confirming and writing to the destination cannot be one transaction, so confirming only marks
//! the item, and a console then writes it out and finishes the step, even after a crash.

use std::time::Duration;

use crate::mailbox::mail::post::Post;
use crate::mailbox::requests::queue::NewRequest;
use crate::mailbox::store::lock::Lock;
use crate::mailbox::store::sql::Json;
use crate::mailbox::{Person, Tx};
use crate::team::error::{Code, Error, Result};
use crate::team::id::{ItemId, MemberId};
use crate::team::memory::{Content, Item, ItemKind, ItemState};
use crate::team::message::Kind;
use crate::team::request::{Answer, Request, RequestKind, RequestState, Verdict};
use crate::text::{fenced, headline};

const CHANGES_SPEC: &str = "Confirm. It changes the spec, so work on it waits until I have updated that";
const CHANGES_NO_SPEC: &str = "Confirm. It changes no spec";

impl Person<'_> {
    /// Hands each confirmed decision to `publish`, which has to tolerate a repeat, and finishes those it takes.
    pub fn publish_decisions(&self, publish: impl Fn(&Item) -> Result<()>) -> Result<()> {
        let confirmed = || self.items_where("state != 'closed' AND kind = 'decision' AND confirmed_as NOT NULL", ());
        if confirmed()?.is_empty() {
            return Ok(());
        }
        // Two consoles must not both find the destination without it.
        let Some(_lock) = Lock::wait_up_to(&self.folder.lock_file("publish"), Duration::from_secs(1))? else {
            return Ok(());
        };
        confirmed()?.iter().try_for_each(|item| match publish(item) {
            Ok(()) => self.write(|tx| tx.advance(item, item.confirmed_as.unwrap_or(item.state))),
            Err(failure) => {
                self.write(|tx| {
                    tx.run("UPDATE memory SET confirmed_as = NULL WHERE id = ?", [item.id])?;
                    tx.ask_to_confirm(&tx.item(item.id)?)
                })?;
                Err(Error {
                    message: format!("{} was not published, and is open again: {}", item.id, failure.message),
                    ..failure
                })
            }
        })
    }

    /// The person says that the source of truth has a recorded decision.
    pub fn promote(&self, id: ItemId) -> Result<()> {
        self.write(|tx| tx.promote(&tx.item(id)?))
    }
}

impl Tx<'_> {
    /// Puts an open decision before the person, in place of any earlier wording of it.
    pub fn ask_to_confirm(&self, item: &Item) -> Result<()> {
        if item.kind != ItemKind::Decision || item.state != ItemState::Open {
            return Ok(());
        }
        let (title, text) = (headline(&item.content.text), confirmation(item));
        let new_request = NewRequest {
            subject: Some(item.id.0),
            ..NewRequest::the_person(RequestKind::Decision, item.author.id, &title, &text)
        };
        let request = match self.maybe("SELECT id FROM requests WHERE kind = 'decision' AND subject = ?", [item.id])? {
            Some(request) => self.ask_again(request, &new_request).map(|()| request)?,
            None => {
                let request = self.ask(&new_request)?;
                let news = format!("recorded {} as your decision, for you to confirm", item.id);
                self.post(Post::direct(Kind::Notice, item.author.id, MemberId::PERSON, &news).about(request))?;
                request
            }
        };
        self.run("UPDATE requests SET options = ? WHERE id = ?", (Json([CHANGES_SPEC, CHANGES_NO_SPEC]), request))
            .map(drop)
    }

    pub fn settle_decision(&self, request: &Request, answer: &Answer) -> Result<()> {
        let item = self.item(ItemId(request.subject.unwrap_or_default()))?;
        let note = answer.text.as_deref().filter(|text| ![CHANGES_SPEC, CHANGES_NO_SPEC].contains(text));
        let tell = |news: &str| self.tell_author(&item, format!("{news}\n{}", note.unwrap_or_default()).trim_end());
        match (request.kind, answer.verdict) {
            (RequestKind::Reflection, Verdict::Approved) => self.promote(&item),
            (RequestKind::Reflection, _) => tell("is still not in the source of truth."),
            (_, Verdict::Rejected) => self
                .close_item(item.id, "the person rejected it")
                .and_then(|()| tell("is not the person's decision, and is closed.")),
            (_, Verdict::Replied) => tell("needs correcting. Change it with `telepathy mem update`."),
            (_, Verdict::Approved) => {
                let changes_spec = answer.text.as_deref() != Some(CHANGES_NO_SPEC);
                let state = if changes_spec { ItemState::Recorded } else { ItemState::Promoted };
                note.map_or(Ok(()), |_| tell("has a note from the person."))?;
                match item.content.promote_to {
                    Some(_) => self.run("UPDATE memory SET confirmed_as = ? WHERE id = ?", (state, item.id)).map(drop),
                    None => self.advance(&item, state),
                }
            }
        }
    }

    pub fn withdraw_requests_about(&self, item: ItemId) -> Result<()> {
        self.close_requests(RequestState::Withdrawn, |request| {
            matches!(request.kind, RequestKind::Decision | RequestKind::Reflection) && request.subject == Some(item.0)
        })
    }

    fn promote(&self, item: &Item) -> Result<()> {
        if item.state != ItemState::Recorded {
            let hint = "Only a recorded decision is promoted. Confirm an open one in Needs you.";
            return Err(Code::WrongState.error(format!("{} is {}", item.id, item.state), hint));
        }
        let is_about_it =
            |request: &&Request| request.kind == RequestKind::Reflection && request.subject == Some(item.id.0);
        for reflection in self.open_requests()?.iter().filter(is_about_it) {
            self.record_answer(MemberId::PERSON, reflection.id, &Answer::new(Verdict::Approved, ""))?;
        }
        self.advance(item, ItemState::Promoted)
    }

    fn advance(&self, item: &Item, state: ItemState) -> Result<()> {
        self.move_item(item.id, state)?;
        if state == ItemState::Promoted {
            return self.tell_author(item, "is promoted. Work that depends on it may go on.");
        }
        let title = format!("In the spec yet? {}", headline(&item.content.text));
        let text = format!(
            "Work that depends on this decision waits until the source of truth (the issue's body, the design \
             document) says the same. Approve once it does.\n{}",
            fenced("", &item.content.text)
        );
        self.ask(&NewRequest {
            subject: Some(item.id.0),
            ..NewRequest::the_person(RequestKind::Reflection, item.author.id, &title, &text)
        })?;
        self.tell_author(item, "is confirmed, but not in the source of truth yet. Hold work that depends on it.")
    }

    fn tell_author(&self, item: &Item, news: &str) -> Result<()> {
        self.post(Post::direct(Kind::Answer, MemberId::PERSON, item.author.id, &format!("Decision {} {news}", item.id)))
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
