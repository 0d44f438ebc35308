//! Which mail is worth waking an idle agent for, and keeping each wake to one.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::mailbox::store::folder::{read_record, write_record};
use crate::mailbox::store::lock::Lock;
use crate::mailbox::{Agent, Mailbox};
use crate::team::error::{Context, Result};
use crate::team::id::{MemberId, MessageId};

/// What has been done to get a member's attention. It is a file, so that it is kept even when the
/// database cannot be written.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct WakeState {
    /// The newest waker's process id. An older one that finds another here steps down.
    pub waker: u32,
    /// The newest mail that a wake has announced.
    pub woken_for: i64,
    /// The newest mail that a stop was blocked for, and how many stops in a row have been.
    pub blocked_for: i64,
    pub blocks: u32,
    /// A fingerprint of the memory suggestions that it was last told of.
    pub suggested: u64,
    /// Fingerprints of what a wait last told it about the phase of the work, and about waiting again.
    pub advised: [u64; 2],
}

impl Mailbox {
    /// Among the presence files, which a new mailbox starts without.
    pub(in crate::mailbox) fn wake_state_file(&self, member: MemberId) -> PathBuf {
        self.folder.presence().join(format!("nudges.{}", member.0))
    }
}

impl Agent<'_> {
    /// The newest unread message that should wake the member: one addressed to it, a shutdown,
    /// or a broadcast by the person or the lead. Under a stop of its own, only the person's words do.
    pub fn waking_mail(&self) -> Result<Option<MessageId>> {
        if self.is_suspended(self.id)? {
            return self.value(
                "SELECT max(message) FROM deliveries JOIN messages ON id = message
                 WHERE member = ? AND state = 'queued' AND +addressed AND sender = 1 AND kind = 'chat'",
                [self.id],
            );
        }
        self.value(
            "SELECT max(message) FROM deliveries JOIN messages ON id = message WHERE member = ? AND state = 'queued'
             AND NOT quiet AND (addressed OR kind = 'shutdown' OR sender IN (SELECT id FROM members WHERE id = 1 OR role = 'leader'))",
            [self.id],
        )
    }

    /// The same for a member that was interrupted or has failed, which no agent's mail may set going again.
    pub fn waking_mail_from_person(&self) -> Result<Option<MessageId>> {
        if self.is_suspended(self.id)? {
            return self.waking_mail();
        }
        self.value(
            "SELECT max(message) FROM deliveries JOIN messages ON id = message
             WHERE member = ? AND state = 'queued' AND sender = 1",
            [self.id],
        )
    }

    /// Whether it has unread mail that is not quiet.
    pub fn has_news(&self) -> Result<bool> {
        self.value(
            "SELECT EXISTS (SELECT 1 FROM deliveries WHERE member = ? AND state = 'queued' AND NOT quiet)",
            [self.id],
        )
    }

    /// Whether its unread mail has anything from the person, or the answer to a request.
    pub fn has_binding_mail(&self) -> Result<bool> {
        self.value(
            "SELECT EXISTS (SELECT 1 FROM deliveries JOIN messages ON id = message
             WHERE member = ? AND state = 'queued' AND (sender = 1 OR kind = 'answer'))",
            [self.id],
        )
    }

    pub fn has_waker(&self) -> bool {
        self.signals_of(self.id).has_waker
    }

    /// Who the unread mail is from, and how much of it there is.
    pub fn unread_senders(&self) -> Result<Vec<(String, usize)>> {
        self.rows(
            "SELECT name, count(*) FROM deliveries JOIN messages ON messages.id = message JOIN members ON members.id = sender
             WHERE member = ? AND state = 'queued' GROUP BY sender ORDER BY min(message)",
            [self.id],
            |row| Ok((row.get(0)?, row.get(1)?)),
        )
    }

    pub fn with_wake_state<T>(&self, change: impl FnOnce(&mut WakeState) -> T) -> Result<T> {
        let lock = Lock::wait(&self.wake_state_file(self.id), "waking this member")?;
        let before: WakeState = read_record(lock.file()).unwrap_or_default();
        let mut wake = before.clone();
        let result = change(&mut wake);
        if wake != before {
            write_record(lock.file(), &wake).context("record a wake")?;
        }
        Ok(result)
    }
}
