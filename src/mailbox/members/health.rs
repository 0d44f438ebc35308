//! Gathers the record in which Health looks for mistakes.

use std::time::Duration;

use crate::mailbox::{Agent, Mailbox};
use crate::team::error::Result;
use crate::team::health::{FLOOD_BROADCASTS, Finding, MOST_EXCHANGES, Record, Said, UNANSWERED_AFTER};
use crate::team::id::{MemberId, MessageId};
use crate::team::member::Member;
use crate::team::message::Progress;

/// Health looks back this far and no further, so that its cost does not grow with the mailbox.
const RECENT_MESSAGES: usize = 200;
const RECENT: Duration = Duration::from_hours(24);

impl Mailbox {
    pub fn findings(&self, roster: Vec<Member>) -> Result<Vec<Finding>> {
        self.read_transaction(|| {
            let unplanned =
                "SELECT id FROM members WHERE id NOT IN (SELECT author FROM plans WHERE state = 'approved')";
            let record = Record {
                now: self.now(),
                roster,
                chat: self.recent_chat()?,
                conversations: self.conversations()?,
                blockers: self.blockers()?,
                open_requests: self.open_requests()?,
                stop: self.maybe("SELECT message FROM shutdowns ORDER BY id DESC LIMIT 1", ())?,
                unplanned: if self.rules()?.gate { self.values(unplanned, ())? } else { Vec::new() },
            };
            Ok(record.findings())
        })
    }

    fn recent_chat(&self) -> Result<Vec<Said>> {
        let oldest = (self.newest_message()?.0 - RECENT_MESSAGES as i64)
            .max(self.setting(crate::mailbox::store::import::IMPORTED_UP_TO)?);
        let mut chat = self.rows(
            "SELECT id, sender, at, direct, wants_ack, octet_length(text) < 2000 AND (instr(text, '?') OR instr(text, '？'))
             FROM messages WHERE id > ? AND kind = 'chat' AND at > ? ORDER BY id DESC",
            (oldest, self.now() - RECENT),
            |row| {
                let (id, from, at) = (row.get(0)?, row.get(1)?, row.get(2)?);
                Ok(Said { id, from, at, direct: row.get(3)?, wants_ack: row.get(4)?, asks: row.get(5)?, open: Vec::new() })
            },
        )?;
        let open: Vec<(MessageId, MemberId, Progress)> = self.rows(
            "SELECT id, member, state FROM messages CROSS JOIN deliveries ON message = id
             WHERE id > ? AND (direct OR wants_ack) AND state IN ('queued', 'read')",
            [oldest],
            |row| Ok((row.get(0)?, row.get(1)?, row.get(2)?)),
        )?;
        for (message, member, progress) in open {
            if let Ok(index) = chat.binary_search_by(|said| message.cmp(&said.id)) {
                chat[index].open.push((member, progress));
            }
        }
        Ok(chat)
    }
}

impl Agent<'_> {
    /// One line on the most serious finding that concerns this member.
    pub fn hint(&self) -> Result<Option<String>> {
        if !self.may_have_finding()? {
            return Ok(None);
        }
        if self.me()?.left {
            return Ok(Some(
                "You have left the team and show as offline. `telepathy join NAME` brings you back.".into(),
            ));
        }
        Ok(self.findings(self.roster()?)?.iter().find_map(|finding| finding.hint(self.id)))
    }

    /// Every send and wait asks, and the whole record would double what they cost. Each symptom
    /// leaves one of these traces, except silence, which the call itself has just ended.
    fn may_have_finding(&self) -> Result<bool> {
        self.value(
            "SELECT stopped OR left_at NOT NULL
                 OR (worked NOT NULL AND ?2)
                 OR EXISTS (SELECT 1 FROM conversations WHERE ?1 IN (low, high) AND (paused OR turns > ?3))
                 OR EXISTS (SELECT 1 FROM blockers WHERE member = ?1)
                 OR EXISTS (SELECT 1 FROM requests WHERE state = 'open' AND author = ?1 AND addressee > 2)
                 OR (SELECT total(sender = ?1 AND NOT direct) >= ?4
                         OR total(iif(sender = ?1, wants_ack OR instr(text, '?') OR instr(text, '？'), at <= ?5
                             AND (SELECT state = 'queued' OR (state = 'read' AND (wants_ack OR instr(text, '?') OR instr(text, '？')))
                                  FROM deliveries WHERE message = messages.id AND member = ?1)))
                     FROM messages WHERE id > (SELECT max(id) FROM messages) - ?6 AND kind = 'chat')
             FROM members WHERE id = ?1",
            (self.id, self.rules()?.gate, MOST_EXCHANGES, FLOOD_BROADCASTS, self.now() - UNANSWERED_AFTER, RECENT_MESSAGES),
        )
    }
}
