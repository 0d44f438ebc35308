//! Handing unread mail to an agent. Mail counts as read only once it has been written out.

use crate::mailbox::store::lock::Lock;
use crate::mailbox::{Agent, Tx};
use crate::team::error::{Code, Result};
use crate::team::id::{MemberId, MessageId, RequestId};
use crate::team::mail::message::{Budget, Discard, Kind, Message};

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

impl Agent<'_> {
    pub fn has_mail(&self) -> Result<bool> {
        self.value("SELECT EXISTS (SELECT 1 FROM deliveries WHERE member = ? AND state = 'queued')", [self.id])
    }

    /// Unread mail that stays unread.
    pub fn preview(&self, budget: Budget) -> Result<UnreadBatch> {
        // An oversized message goes alone and is cut, or it would block all the others.
        self.select(budget, |message| estimated_bytes(message).min(budget.bytes))
    }

    fn select(&self, budget: Budget, cost: impl Fn(&Message) -> usize) -> Result<UnreadBatch> {
        self.read_transaction(|| {
            let total: usize =
                self.value("SELECT count(*) FROM deliveries WHERE member = ? AND state = 'queued'", [self.id])?;
            let query = format!(
                "SELECT id FROM deliveries CROSS JOIN messages ON id = message WHERE member = ? AND state = 'queued'
                 ORDER BY {URGENCY}, id LIMIT ?"
            );
            let mut messages = Vec::new();
            let mut spent = 0;
            for id in self.values(&query, (self.id, budget.messages))? {
                let message = self.message(id)?;
                spent += cost(&message);
                if spent > budget.bytes {
                    break;
                }
                messages.push(message);
            }
            let remaining = total - messages.len();
            if remaining == 0 {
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
        let lock = Lock::wait(&self.mail_lock(), "reading this member's mail")?;
        Ok(UnreadBatch { lock: Some(lock), ..self.preview(budget)? })
    }

    /// For a hook, which must not wait: nothing, if another reader is at the member's mail.
    /// `cost` is how many bytes the caller will print for a message.
    pub fn collect_unless_busy(&self, bytes: usize, cost: impl Fn(&Message) -> usize) -> Result<UnreadBatch> {
        if !self.has_mail()? {
            return Ok(UnreadBatch::default());
        }
        match Lock::attempt(&self.mail_lock())? {
            Some(lock) => Ok(UnreadBatch { lock: Some(lock), ..self.select(Budget::of_bytes(bytes), cost)? }),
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

    fn mail_lock(&self) -> std::path::PathBuf {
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
