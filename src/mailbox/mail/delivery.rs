//! Handing unread mail to an agent. Mail counts as read only once it has been written out.

use crate::mailbox::store::lock::Lock;
use crate::mailbox::store::sql::Json;
use crate::mailbox::{Agent, Mailbox, Tx};
use crate::team::error::{Code, Result};
use crate::team::id::{MemberId, MessageId, RequestId, TaskId};
use crate::team::mail::message::{Budget, Discard, Kind, Message, UnreadCount};
use crate::team::next_step::NextStep;

/// What a message costs beside its text, whichever way it is written out.
const ENVELOPE_BYTES: usize = 250;
const STEP_BYTES: usize = 300;
const RECEIPT_BYTES: usize = 75;

/// Ranks a row of `messages`: stops, then the person's mail and verdicts, then the rest. The lead's verdicts
/// share a rank with the person's, so that one which overrules another still comes after it.
pub(in crate::mailbox) const URGENCY: &str = "
    CASE WHEN kind = 'shutdown' AND (sender = 1 OR NOT direct) THEN 0
         WHEN sender = 1 OR kind = 'answer' THEN 1
         ELSE 2 END";

/// Unread mail: oldest first if this is all of it, else the most urgent first.
#[derive(Default)]
pub struct UnreadBatch {
    pub messages: Vec<Message>,
    pub remaining: usize,
    /// Keeps other readers out until this one has marked the mail, or died.
    lock: Option<Lock>,
}

/// The part of a member's unread mail that a reader takes.
#[derive(Clone, Copy)]
enum Selection {
    All,
    /// What names the member, but for the answers to this request.
    Addressed(RequestId),
}

impl Selection {
    fn condition(self) -> String {
        match self {
            Self::All => "true".to_owned(),
            // The + keeps SQLite to the index of unread mail. That of addressed mail has the member's whole history.
            Self::Addressed(request) => format!("+addressed AND NOT (kind = 'answer' AND request IS {})", request.0),
        }
    }
}

impl Mailbox {
    /// What will be unread once `delivered` is marked, by the count that triggers keep.
    pub fn count_unread(&self, member: MemberId, delivered: &[MessageId]) -> Result<UnreadCount> {
        // Every reply asks, so the cheaper query goes first.
        if self.unread_total(member)? == 0 {
            return Ok(UnreadCount { messages: 0, senders: Vec::new() });
        }
        let query = "SELECT d.message, reader.unread, sender.name FROM members reader
                     CROSS JOIN deliveries d ON d.member = reader.id AND d.state = 'queued'
                     CROSS JOIN messages m ON m.id = d.message CROSS JOIN members sender ON sender.id = m.sender
                     WHERE reader.id = ? AND reader.unread > 0 ORDER BY d.message DESC LIMIT +?";
        let newest: Vec<(MessageId, usize, String)> =
            self.rows(query, (member, UnreadCount::LOOKED_AT + delivered.len()), |row| row.try_into())?;
        let total = newest.first().map_or(0, |(_, total, _)| *total);
        // Another reader may have marked some of `delivered` already, which shows only if these are all.
        let is_all = newest.len() == total;
        let left = Vec::from_iter(newest.into_iter().rev().filter(|(message, ..)| !delivered.contains(message)));
        let messages = if is_all { left.len() } else { total.saturating_sub(delivered.len()) };
        let mut senders = Vec::new();
        for (_, _, name) in left {
            if !senders.contains(&name) {
                senders.push(name);
            }
        }
        Ok(UnreadCount { messages, senders })
    }

    fn unread_total(&self, member: MemberId) -> Result<usize> {
        self.value("SELECT unread FROM members WHERE id = ?", [member])
    }
}

impl Agent<'_> {
    pub fn has_mail(&self) -> Result<bool> {
        self.value("SELECT EXISTS (SELECT 1 FROM deliveries WHERE member = ? AND state = 'queued')", [self.id])
    }

    /// Unread mail that stays unread.
    pub fn preview(&self, budget: Budget) -> Result<UnreadBatch> {
        self.select_for_reply(Selection::All, budget)
    }

    fn select_for_reply(&self, selection: Selection, budget: Budget) -> Result<UnreadBatch> {
        // An oversized message goes alone and is cut, or it would block all the others.
        self.select(selection, budget, |message| estimated_bytes(message).min(budget.bytes))
    }

    fn select(&self, selection: Selection, budget: Budget, cost: impl Fn(&Message) -> usize) -> Result<UnreadBatch> {
        self.read_transaction(|| {
            let condition = selection.condition();
            // Without the `+`, SQLite prepares the statement again whenever its limit is bound.
            let query = format!(
                "SELECT id FROM deliveries CROSS JOIN messages ON id = message WHERE member = ? AND state = 'queued'
                 AND {condition} ORDER BY {URGENCY}, id LIMIT +?"
            );
            let mut messages = Vec::new();
            let mut spent = 0;
            // One more than fits shows whether this is all.
            let ids: Vec<MessageId> = self.values(&query, (self.id, budget.messages.saturating_add(1)))?;
            for &id in ids.iter().take(budget.messages) {
                let message = self.message(id)?;
                spent += cost(&message);
                if spent > budget.bytes {
                    break;
                }
                messages.push(message);
            }
            let remaining = self.unread_total(self.id)?.saturating_sub(messages.len());
            if messages.len() == ids.len() {
                messages.sort_by_key(|message| message.id);
            }
            Ok(UnreadBatch { messages, remaining, lock: None })
        })
    }

    /// The unread mail of one kind about a request, oldest first.
    pub fn unread_about(&self, request: RequestId, kind: Kind) -> Result<Vec<Message>> {
        let query = "SELECT id FROM messages CROSS JOIN deliveries ON message = id
                     WHERE request = ? AND kind = ? AND member = ? AND state = 'queued' ORDER BY id";
        self.read_transaction(|| {
            self.values(query, (request, kind, self.id))?.into_iter().map(|id| self.message(id)).collect()
        })
    }

    /// Unread mail to write out and then pass to [`Self::mark_read`].
    pub fn collect(&self, budget: Budget) -> Result<UnreadBatch> {
        if !self.has_mail()? {
            return Ok(UnreadBatch::default());
        }
        self.lock_and_select(Selection::All, budget)
    }

    /// Like [`Self::collect`], for a member that waits on `request`: only the mail that names it, and not that request's
    /// answers, which come with the verdict.
    pub fn collect_addressed(&self, request: RequestId, budget: Budget) -> Result<UnreadBatch> {
        if !self.has_mail()? {
            return Ok(UnreadBatch::default());
        }
        self.lock_and_select(Selection::Addressed(request), budget)
    }

    /// Whether any of what [`Self::collect_addressed`] takes is not quiet.
    pub fn has_addressed_news(&self, request: RequestId) -> Result<bool> {
        let query = format!(
            "SELECT EXISTS (SELECT 1 FROM deliveries CROSS JOIN messages ON id = message
             WHERE member = ? AND state = 'queued' AND NOT quiet AND {})",
            Selection::Addressed(request).condition()
        );
        self.value(&query, [self.id])
    }

    fn lock_and_select(&self, selection: Selection, budget: Budget) -> Result<UnreadBatch> {
        let lock = Lock::wait(&self.mail_lock(), "reading this member's mail")?;
        let batch = self.select_for_reply(selection, budget)?;
        Ok(UnreadBatch { lock: (!batch.messages.is_empty()).then_some(lock), ..batch })
    }

    /// The unread mail that tells the member to take `task`, and has nobody's own words.
    pub fn unread_calls_to_take(&self, task: TaskId) -> Result<Vec<Message>> {
        let query = "SELECT id FROM deliveries CROSS JOIN messages ON id = message
                     WHERE member = ? AND state = 'queued' AND +addressed AND next = ?";
        let ids = self.values(query, (self.id, Json(NextStep::TakeTask(task))))?;
        let mut messages = ids.into_iter().map(|id| self.message(id)).collect::<Result<Vec<_>>>()?;
        messages.retain(|message| message.event.as_ref().is_some_and(|event| event.words.is_none()));
        Ok(messages)
    }

    /// For a hook, which must not wait: nothing, if another reader is at the member's mail.
    /// `cost` is how many bytes the caller will print for a message.
    pub fn collect_unless_busy(&self, bytes: usize, cost: impl Fn(&Message) -> usize) -> Result<UnreadBatch> {
        if !self.has_mail()? {
            return Ok(UnreadBatch::default());
        }
        match Lock::attempt(&self.mail_lock())? {
            Some(lock) => {
                Ok(UnreadBatch { lock: Some(lock), ..self.select(Selection::All, Budget::of_bytes(bytes), cost)? })
            }
            None => Ok(UnreadBatch::default()),
        }
    }

    pub fn mark_read(&self, batch: UnreadBatch) -> Result<()> {
        let UnreadBatch { messages, lock: Some(_lock), .. } = batch else { return Ok(()) };
        self.write(|tx| {
            messages.iter().try_for_each(|message| tx.mark_read(self.id, message.id))?;
            tx.got_mail(self.id)
        })
    }

    pub fn mark_messages_read(&self, messages: &[MessageId]) -> Result<()> {
        if messages.is_empty() {
            return Ok(());
        }
        self.write(|tx| messages.iter().try_for_each(|&message| tx.mark_read(self.id, message)))
    }

    /// Marks unread mail without showing it, and says how much there was.
    pub fn discard(&self, which: Discard) -> Result<usize> {
        let direct = match which {
            Discard::Direct => Some(true),
            Discard::Broadcast => Some(false),
            Discard::All => None,
        };
        self.write(|tx| {
            tx.run(
                "UPDATE deliveries SET state = 'read' WHERE member = ?1 AND state = 'queued'
                 AND (?2 IS NULL OR ?2 = (SELECT direct FROM messages WHERE id = message))",
                (self.id, direct),
            )
        })
    }

    pub fn acknowledge(&self, ids: &[MessageId]) -> Result<()> {
        self.write(|tx| {
            ids.iter().try_for_each(|&id| {
                if tx.message_for(id, Some(self.id))?.delivery_to(self.id).is_none() {
                    let message = format!("message {id} was not sent to you");
                    return Err(Code::NotAllowed.error(message, "Acknowledge only mail that you received."));
                }
                tx.acknowledge(self.id, id)
            })
        })
    }

    pub(in crate::mailbox) fn mail_lock(&self) -> std::path::PathBuf {
        self.folder.lock_file(&format!("mail-{}", self.id.0))
    }
}

impl Tx<'_> {
    pub fn mark_read(&self, member: MemberId, message: MessageId) -> Result<()> {
        let update = "UPDATE deliveries SET state = 'read' WHERE message = ? AND member = ? AND state = 'queued'";
        self.run(update, (message, member)).map(drop)
    }

    pub fn acknowledge(&self, member: MemberId, message: MessageId) -> Result<()> {
        let update =
            "UPDATE deliveries SET state = 'acknowledged' WHERE message = ? AND member = ? AND state != 'held'";
        self.run(update, (message, member)).map(drop)
    }
}

/// Covers both text and JSON. Line breaks and control codes grow when they are quoted or defused.
fn estimated_bytes(message: &Message) -> usize {
    let growth = message.text.bytes().filter(|byte| byte.is_ascii_control() || matches!(byte, b'"' | b'\\')).count();
    let step = if message.next.is_some() { STEP_BYTES } else { 0 };
    ENVELOPE_BYTES + step + RECEIPT_BYTES * message.deliveries.len() + message.text.len() + 4 * growth
}
