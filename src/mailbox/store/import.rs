//! Loading history into a new mailbox. It is only history: read, and part of no request.

use std::collections::HashMap;

use crate::mailbox::{System, Tx};
use crate::team::error::{Code, Result};
use crate::team::id::{MemberId, MessageId};
use crate::team::mail::archive::Archived;
use crate::team::mail::message::Kind;
use crate::team::members::name;
use crate::team::next_step::NextStep;

/// Only an empty mailbox takes an import, so one id marks them all.
pub const IMPORTED_UP_TO: &str = "imported_up_to";
const INDEX_BATCH: usize = 4096;

impl System<'_> {
    /// All or nothing. Returns how many messages there were, and how many members they named.
    pub fn import(&self, messages: impl Iterator<Item = Result<Archived>>) -> Result<(usize, usize)> {
        self.write(|tx| {
            if tx.value("SELECT EXISTS (SELECT 1 FROM sqlite_sequence WHERE name = 'messages')", ())? {
                return Err(Code::WrongState
                    .error("this mailbox is not empty", "Nothing was imported.")
                    .then(NextStep::NameMailbox));
            }
            let mut members = HashMap::new();
            let mut renumbered = HashMap::new();
            let mut count = 0;
            let mut newest = 0;
            for message in messages {
                let message = message?;
                let id = message.id.filter(|id| *id > newest).unwrap_or(newest + 1);
                let parent = message.reply_to.map(|parent| renumbered.get(&parent).copied().unwrap_or(parent));
                if let Some(given) = message.id
                    && given != id
                {
                    renumbered.insert(given, id);
                }
                tx.insert_imported(id, parent, &message, &mut members)?;
                count += 1;
                newest = id;
                if count % INDEX_BATCH == 0 {
                    tx.index_up_to(MessageId(id))?;
                }
            }
            tx.index_up_to(MessageId(newest))?;
            tx.set(IMPORTED_UP_TO, newest)?;
            Ok((count, tx.member_count()?))
        })
    }
}

impl Tx<'_> {
    fn insert_imported(
        &self,
        id: i64,
        parent: Option<i64>,
        message: &Archived,
        members: &mut HashMap<String, MemberId>,
    ) -> Result<()> {
        let mut member = |name: &String| -> Result<MemberId> {
            if let Some(known) = members.get(name) {
                return Ok(*known);
            }
            let id = self.imported_member(name)?;
            members.insert(name.clone(), id);
            Ok(id)
        };
        self.run(
            "INSERT INTO messages (id, kind, sender, direct, at, reply_to, text)
             VALUES (?, ?, ?, ?, ?, (SELECT id FROM messages WHERE id = ?), ?)",
            (
                id,
                message.kind.unwrap_or(Kind::Chat),
                member(&message.from)?,
                !message.to.is_empty(),
                message.at,
                parent,
                &message.text,
            ),
        )?;
        for name in &message.to {
            self.run(
                "INSERT OR IGNORE INTO deliveries (message, member, state, addressed) VALUES (?, ?, 'read', 1)",
                (id, member(name)?),
            )?;
        }
        Ok(())
    }

    /// A new one is offline until a session joins under its name.
    fn imported_member(&self, name: &str) -> Result<MemberId> {
        if name::reserved(name).is_some() || self.agent_id(name)?.is_some() {
            return self.find_anyone(name);
        }
        let id = self.add_member(name)?;
        self.run("UPDATE members SET left_at = joined_at WHERE id = ?", [id])?;
        Ok(id)
    }
}
