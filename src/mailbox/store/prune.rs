//! Deleting old messages. Plans, answers, decisions and memory have their own tables, and stay.

use super::sql::{Json, who};
use crate::mailbox::mail::post::Post;
use crate::mailbox::{Mailbox, System, Tx};
use crate::team::error::Result;
use crate::team::id::{MemberId, MessageId};
use crate::team::members::member::Who;
use crate::team::memory::condition::Condition;
use crate::team::memory::item::Item;
use crate::team::time::Time;
use crate::text::counted;

/// One transaction's worth, so that the team is never held up for long.
const BATCH: usize = 1000;

/// Messages from before `?1` that nothing needs. `?2` lists those that memory waits on.
const UNNEEDED: &str = "
    FROM messages WHERE at < ?1
    AND NOT EXISTS (
        SELECT 1 FROM deliveries JOIN members ON members.id = member
        WHERE message = messages.id AND state IN ('queued', 'held') AND (folded NOT NULL OR member = 1)
    )
    AND NOT EXISTS (SELECT 1 FROM requests WHERE requests.id = request AND state = 'open')
    AND id NOT IN (SELECT value FROM json_each(?2))
    AND id NOT IN (SELECT message FROM shutdowns ORDER BY id DESC LIMIT 1)";

impl Mailbox {
    /// How many messages from before `before` would go, and how many would be kept.
    pub fn prunable(&self, before: Time) -> Result<(usize, usize)> {
        self.read_transaction(|| {
            let unneeded =
                self.value(&format!("SELECT count(*) {UNNEEDED}"), (before, Json(self.awaited_messages()?)))?;
            Ok((unneeded, self.value::<usize>("SELECT count(*) FROM messages WHERE at < ?", [before])? - unneeded))
        })
    }

    /// The members with unread mail from before `before`, and how much each has, most first.
    pub fn unread_before(&self, before: Time) -> Result<Vec<(Who, usize)>> {
        self.rows(
            "SELECT member, name, count(*) FROM deliveries CROSS JOIN members ON members.id = member
             CROSS JOIN messages ON messages.id = message
             WHERE state = 'queued' AND at < ? AND (folded NOT NULL OR member = 1) GROUP BY member ORDER BY 3 DESC",
            [before],
            |row| Ok((who(row, 0)?, row.get(2)?)),
        )
    }

    fn awaited_messages(&self) -> Result<Vec<MessageId>> {
        let awaited = |item: &Item| match item.awaited() {
            Some(Condition::Reply(message)) => Some(*message),
            _ => None,
        };
        let exchanges =
            self.panes()?.into_iter().filter_map(|pane| pane.pane_message.filter(|exchange| exchange.awaits_reply));
        Ok(self
            .awaiting_kind("reply")?
            .iter()
            .filter_map(awaited)
            .chain(exchanges.map(|exchange| exchange.message))
            .collect())
    }
}

impl System<'_> {
    /// Returns how many went, and tells `progress` the count as it grows.
    pub fn prune(&self, before: Time, mut progress: impl FnMut(usize)) -> Result<usize> {
        // Messages that come meanwhile are left alone, even if `before` is in the future.
        let newest = self.newest_message()?;
        let mut pruned = 0;
        let mut after = MessageId(0);
        loop {
            let deleted = self.write(|tx| tx.prune_batch(before, after, newest))?;
            let Some(&last) = deleted.last() else { break };
            after = last;
            pruned += deleted.len();
            progress(pruned);
        }
        self.sweep_dialog_locks()?;
        if pruned > 0 {
            let news = format!("pruned {} from before {before}", counted(pruned, "message"));
            self.write(|tx| tx.post(Post::status(MemberId::TELEPATHY, &news)))?;
        }
        Ok(pruned)
    }
}

impl Tx<'_> {
    fn prune_batch(&self, before: Time, after: MessageId, newest: MessageId) -> Result<Vec<MessageId>> {
        let batch = format!("SELECT id {UNNEEDED} AND id > ?3 AND id <= ?4 ORDER BY id LIMIT {BATCH}");
        let ids: Vec<MessageId> = self.values(&batch, (before, Json(self.awaited_messages()?), after, newest))?;
        let places = [
            // Before its message, which the trigger that counts it reads.
            ("unseen", "message"),
            ("messages", "id"),
            ("deliveries", "message"),
            ("events", "message"),
            ("trigrams", "rowid"),
            ("bigrams", "rowid"),
        ];
        for (table, column) in places {
            self.run(&format!("DELETE FROM {table} WHERE {column} IN (SELECT value FROM json_each(?))"), [Json(&ids)])?;
        }
        // It frees a page for each row that is read from it.
        self.rows("PRAGMA incremental_vacuum", (), |_| Ok(()))?;
        Ok(ids)
    }
}
