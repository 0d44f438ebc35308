//! Reading messages back. Nothing here marks anything.

use crate::mailbox::Mailbox;
use crate::mailbox::store::sql::maybe_json;
use crate::team::error::{Code, Error, Result};
use crate::team::id::{MemberId, MessageId};
use crate::team::limits;
use crate::team::mail::message::{Delivery, Message, Query, SenderAction};
use crate::team::members::member::Who;
use crate::team::next_step::NextStep;

impl Mailbox {
    pub(in crate::mailbox) fn message(&self, id: MessageId) -> Result<Message> {
        self.message_head(id, limits::BODY_BYTES * 2)
    }

    /// A message with at most `chars` characters of its text.
    pub(in crate::mailbox) fn message_head(&self, id: MessageId, chars: usize) -> Result<Message> {
        self.message_with(id, chars, true)
    }

    /// A message whose deliveries are only those that name their recipient, unless `with_all`.
    pub(in crate::mailbox) fn message_with(&self, id: MessageId, chars: usize, with_all: bool) -> Result<Message> {
        let deliveries = self.rows(
            "SELECT member, name, state, addressed, closes FROM deliveries CROSS JOIN members ON id = member
             WHERE message = ? AND (addressed OR ?)",
            (id, with_all),
            |row| {
                let to = Who { id: row.get("member")?, name: row.get("name")? };
                Ok(Delivery {
                    to,
                    state: row.get("state")?,
                    addressed: row.get("addressed")?,
                    closes: row.get("closes")?,
                })
            },
        )?;
        let message = self.row(
            "SELECT kind, sender, name, direct, at, reply_to, wants_ack, request, substr(text, 1, ?2) AS head,
                    next, work, did, substr(words, 1, ?2) AS words,
                    messages.id <= coalesce(
                        (SELECT CAST(value AS INTEGER) FROM settings WHERE name = 'imported_up_to'), 0
                    ) AS imported
             FROM messages JOIN members ON members.id = sender LEFT JOIN events ON message = messages.id
             WHERE messages.id = ?1",
            (id, chars),
            |row| {
                let named = if row.get("direct")? { deliveries.as_slice() } else { &[] };
                Ok(Message {
                    id,
                    kind: row.get("kind")?,
                    from: Who { id: row.get("sender")?, name: row.get("name")? },
                    to: named.iter().map(|delivery| delivery.to.clone()).collect(),
                    at: row.get("at")?,
                    reply_to: row.get("reply_to")?,
                    wants_ack: row.get("wants_ack")?,
                    request: row.get("request")?,
                    text: row.get("head")?,
                    imported: row.get("imported")?,
                    event: match row.get("did")? {
                        Some(did) => Some(SenderAction { did, words: row.get("words")? }),
                        None => None,
                    },
                    work: maybe_json(row, "work")?,
                    next: maybe_json(row, "next")?,
                    deliveries,
                })
            },
        )?;
        message.ok_or_else(|| no_such_message(id))
    }

    /// Others' direct messages look absent. Only the console passes the person as `reader`.
    pub fn message_for(&self, id: MessageId, reader: Option<MemberId>) -> Result<Message> {
        let message = self.message(id)?;
        let visible = reader == Some(MemberId::PERSON) || message.is_visible_to(reader);
        if visible { Ok(message) } else { Err(no_such_message(id)) }
    }

    /// The newest matches that `reader` may see, oldest first.
    pub fn history(&self, query: &Query, reader: Option<MemberId>) -> Result<Vec<Message>> {
        self.read_transaction(|| self.history_ids(query, reader)?.into_iter().map(|id| self.message(id)).collect())
    }

    pub fn history_ids(&self, query: &Query, reader: Option<MemberId>) -> Result<Vec<MessageId>> {
        self.read_transaction(|| Ok(self.matches(query, reader)?.into_iter().rev().collect()))
    }

    pub fn newest_message(&self) -> Result<MessageId> {
        self.value("SELECT coalesce(max(id), 0) FROM messages", ())
    }

    /// The next few messages after `id`, whoever they are for, oldest first.
    pub fn messages_after(&self, id: MessageId) -> Result<Vec<Message>> {
        self.read_transaction(|| {
            let ids = self.values("SELECT id FROM messages WHERE id > ? ORDER BY id LIMIT 50", [id])?;
            ids.into_iter().map(|id| self.message(id)).collect()
        })
    }
}

fn no_such_message(id: MessageId) -> Error {
    Code::NoSuchItem.with_step(format!("there is no message {id} for you to see"), NextStep::ListMessages)
}
