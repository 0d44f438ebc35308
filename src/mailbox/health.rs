//! Gathers the record in which Health looks for mistakes.

use std::time::Duration;

use super::{Agent, Mailbox};
use crate::team::*;

/// Health looks back this far and no further, so that its cost does not grow with the mailbox.
const RECENT_MESSAGES: usize = 200;
const RECENT: Duration = Duration::from_hours(24);

impl Mailbox {
    pub fn findings(&self) -> Result<Vec<Finding>> {
        self.at_one_moment(|| {
            let unplanned =
                "SELECT id FROM members WHERE id NOT IN (SELECT author FROM plans WHERE state = 'approved')";
            let record = Record {
                now: self.now(),
                roster: self.roster()?,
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
        let oldest =
            (self.newest_message()?.0 - RECENT_MESSAGES as i64).max(self.setting(super::import::IMPORTED_UP_TO)?);
        let mut chat = self.rows(
            "SELECT id, sender, at, direct, wants_ack, octet_length(text) < 2000 AND text GLOB '*[?？]*' FROM messages
             WHERE id > ? AND kind = 'chat' AND at > ? ORDER BY id DESC",
            (oldest, self.now() - RECENT),
            |row| {
                let (id, from, at) = (row.get(0)?, row.get(1)?, row.get(2)?);
                Ok(Said {
                    id,
                    from,
                    at,
                    direct: row.get(3)?,
                    wants_ack: row.get(4)?,
                    asks: row.get(5)?,
                    open: Vec::new(),
                })
            },
        )?;
        for said in chat.iter_mut().filter(|said| said.direct || said.wants_ack) {
            let open = "SELECT member, state FROM deliveries WHERE message = ? AND state IN ('queued', 'read')";
            said.open = self.rows(open, [said.id], |row| Ok((row.get(0)?, row.get(1)?)))?;
        }
        Ok(chat)
    }
}

impl Agent<'_> {
    /// One line on the most serious finding that concerns this member.
    pub fn hint(&self) -> Result<Option<String>> {
        if self.value("SELECT left_at IS NOT NULL FROM members WHERE id = ?", [self.id])? {
            return Ok(Some(
                "You have left the team and show as offline. `telepathy join NAME` brings you back.".into(),
            ));
        }
        Ok(self.findings()?.iter().find_map(|finding| finding.hint(self.id)))
    }
}
