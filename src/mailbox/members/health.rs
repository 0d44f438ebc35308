//! Gathers the record in which Health looks for mistakes.

use std::time::Duration;

use crate::mailbox::{Agent, Mailbox};
use crate::team::error::Result;
use crate::team::id::MemberId;
use crate::team::job::JobState;
use crate::team::members::health::{ChatMessage, Finding, HealthFacts};
use crate::team::members::member::Member;
use crate::team::next_step::{Guidance, NextStep};
use crate::team::work::landing::QueueWait;

/// Health looks back this far and no further, so that its cost does not grow with the mailbox.
const RECENT_MESSAGES: usize = 200;
const RECENT: Duration = Duration::from_hours(24);

impl Mailbox {
    pub fn findings(&self, roster: Vec<Member>) -> Result<Vec<Finding>> {
        self.read_transaction(|| {
            let failed_jobs = self.jobs()?.into_iter().filter(|stored| stored.state == JobState::Failed).collect();
            let is_queue_held =
                self.landing_queue()?.iter().any(|entry| matches!(entry.wait, Some(QueueWait::BrokenCheck(_))));
            let record = self.health_record(roster, self.recent_chat(None)?)?;
            Ok(Finding::grouped(HealthFacts { failed_jobs, is_queue_held, ..record }.findings()))
        })
    }

    fn health_record(&self, roster: Vec<Member>, chat: Vec<ChatMessage>) -> Result<HealthFacts> {
        // Committing work that has been handed in needs no new plan.
        let unplanned = "SELECT id FROM members WHERE id NOT IN (
                             SELECT author FROM plans WHERE state = 'approved'
                             UNION SELECT author FROM requests WHERE state = 'open' AND kind IN ('review', 'landing')
                         )";
        Ok(HealthFacts {
            now: self.now(),
            roster,
            failed_jobs: Vec::new(),
            is_queue_held: false,
            chat,
            conversations: self.conversations()?,
            blockers: self.blockers()?,
            open_requests: self.open_requests()?,
            stop: self.maybe("SELECT message FROM shutdowns ORDER BY id DESC LIMIT 1", ())?,
            unplanned: if self.rules()?.gate { self.values(unplanned, ())? } else { Vec::new() },
        })
    }

    /// With `only`, what that member has sent or has yet to answer.
    fn recent_chat(&self, only: Option<MemberId>) -> Result<Vec<ChatMessage>> {
        let oldest = (self.newest_message()?.0 - RECENT_MESSAGES as i64)
            .max(self.setting(crate::mailbox::store::import::IMPORTED_UP_TO)?);
        // A row for each open delivery, or one for a message that has none.
        let mut chat = self.rows(
            "SELECT id, sender, at, direct, wants_ack,
                 octet_length(text) < 2000 AND (instr(text, '?') OR instr(text, '？')), member, state
             FROM messages LEFT JOIN deliveries
                 ON message = id AND (direct OR wants_ack) AND state IN ('queued', 'read')
             WHERE id > ?1 AND kind = 'chat' AND at > ?2 AND (?3 IS NULL OR ?3 IN (sender, member)) ORDER BY id DESC",
            (oldest, self.now() - RECENT, only),
            |row| {
                let (id, from, at) = (row.get(0)?, row.get(1)?, row.get(2)?);
                let open = Vec::from_iter(Option::zip(row.get(6)?, row.get(7)?));
                Ok(ChatMessage { id, from, at, direct: row.get(3)?, wants_ack: row.get(4)?, asks: row.get(5)?, open })
            },
        )?;
        chat.dedup_by(|row, first| {
            let is_same = row.id == first.id;
            if is_same {
                first.open.append(&mut row.open);
            }
            is_same
        });
        Ok(chat)
    }
}

impl Agent<'_> {
    /// One line on the most serious finding that concerns this member.
    pub fn hint(&self) -> Result<Option<Guidance>> {
        self.read_transaction(|| {
            let me = self.me()?;
            if me.left {
                let text = "You have left the team and show as offline.";
                return Ok(Some(Guidance::new(text, NextStep::Rejoin(me.name))));
            }
            // Every send and wait asks, and the other members are the part whose cost grows with the team.
            let mut record = self.health_record(vec![me.clone()], self.recent_chat(Some(self.id))?)?;
            if record.needs_roster(&me) {
                record.roster = self.roster()?;
                record.chat = self.recent_chat(None)?;
            }
            Ok(record.findings().iter().find_map(|finding| finding.hint(self.id)))
        })
    }
}
