//! Handing unread mail to an agent. Mail counts as read only once it has been written out.

use crate::mailbox::store::lock::Lock;
use crate::mailbox::{Agent, Tx};
use crate::team::error::{Code, Result};
use crate::team::id::{MemberId, MessageId};
use crate::team::message::{Budget, Discard, Message};

/// What a message costs beside its text, whichever way it is written out.
const ENVELOPE_BYTES: usize = 250;
const RECEIPT_BYTES: usize = 75;

/// Unread mail, oldest first.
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
        self.read_transaction(|| {
            let unread = "FROM deliveries WHERE member = ?1 AND state = 'queued'";
            let total: usize = self.value(&format!("SELECT count(*) {unread}"), [self.id])?;
            let ids =
                self.values(&format!("SELECT message {unread} ORDER BY message LIMIT ?2"), (self.id, budget.messages))?;
            let mut messages = Vec::new();
            let mut spent = 0;
            for id in ids {
                let message = self.message(id)?;
                spent += cost(&message);
                // The first always goes, or one oversized message would block all the others.
                if spent > budget.bytes && !messages.is_empty() {
                    break;
                }
                messages.push(message);
            }
            Ok(UnreadBatch { remaining: total - messages.len(), messages, lock: None })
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
    pub fn collect_unless_busy(&self, budget: Budget) -> Result<UnreadBatch> {
        if !self.has_mail()? {
            return Ok(UnreadBatch::default());
        }
        match Lock::attempt(&self.mail_lock())? {
            Some(lock) => Ok(UnreadBatch { lock: Some(lock), ..self.preview(budget)? }),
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

    pub fn mark_message_read(&self, message: MessageId) -> Result<()> {
        self.write(|tx| tx.mark_read(self.id, message))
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

/// Line breaks and control codes grow when they are quoted or defused.
fn cost(message: &Message) -> usize {
    let growth = message.text.bytes().filter(|byte| byte.is_ascii_control() || matches!(byte, b'"' | b'\\')).count();
    ENVELOPE_BYTES + RECEIPT_BYTES * message.deliveries.len() + message.text.len() + 4 * growth
}
