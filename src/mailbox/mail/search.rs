//! Finding messages. Indexing is done in batches, so that a send seldom pays for it; the few
//! messages that are newer than the index are scanned.

use rusqlite::named_params;

use crate::mailbox::{Mailbox, Tx};
use crate::team::error::Result;
use crate::team::id::{MemberId, MessageId};
use crate::team::limits;
use crate::team::mail::message::Query;
use crate::team::time::Time;
use crate::text::normalize;

const INDEXED_UP_TO: &str = "indexed_up_to";
const BATCH: i64 = 64;
/// More of a term's trigrams would not narrow it further.
const MAX_TRIGRAMS: usize = 16;

impl Mailbox {
    /// Ids of the matches that `reader` may see, newest first.
    pub(in crate::mailbox) fn matches(&self, query: &Query, reader: Option<MemberId>) -> Result<Vec<MessageId>> {
        limits::optional_line("the search", Some(query.text.trim()))?;
        let term = normalize(&query.text);
        let Some((index, tokens)) = lookup(&term) else {
            return self.matches_in("messages", "id", query, &term, "", reader);
        };
        let indexed: i64 = self.setting(INDEXED_UP_TO)?;
        let mut found = self.matches_in(
            &format!("(SELECT * FROM messages WHERE id > {indexed}) AS messages"),
            "id",
            query,
            &term,
            "",
            reader,
        )?;
        let rest = Query { limit: query.limit - found.len(), ..query.clone() };
        // Ordering by the index's own rowid lets it stop at the limit.
        let source = format!("{index}(:tokens) AS hit CROSS JOIN messages ON id = hit.rowid");
        found.extend(self.matches_in(&source, "hit.rowid", &rest, &term, &tokens, reader)?);
        Ok(found)
    }

    fn matches_in(
        &self,
        source: &str,
        id: &str,
        query: &Query,
        term: &str,
        tokens: &str,
        reader: Option<MemberId>,
    ) -> Result<Vec<MessageId>> {
        let member = |name: &Option<String>| name.as_deref().map(|name| self.find_anyone(name)).transpose();
        // SQLite uses the index on senders only for a plain comparison.
        let from = if query.from.is_some() { "sender = :from" } else { ":from IS NULL" };
        let sql = format!(
            "SELECT id FROM {source} WHERE :tokens NOT NULL AND {id} < :before AND at >= :since
               AND {from}
               AND (:kind IS NULL OR kind = :kind)
               AND (:to IS NULL OR EXISTS (SELECT 1 FROM deliveries WHERE message = id AND member = :to AND addressed))
               AND (NOT direct OR :reader IN (1, sender)
                    OR EXISTS (SELECT 1 FROM deliveries WHERE message = id AND member = :reader AND state != 'held'))
               AND (kind != 'last_words' OR :reader IS 1)
               AND NOT (:reader IS 1 AND sender = 2 AND EXISTS (SELECT 1 FROM deliveries WHERE message = id AND echo))
               AND (:term = '' OR instr(normalize(messages.text), :term))
             ORDER BY {id} DESC LIMIT :limit"
        );
        self.values(
            &sql,
            named_params! {
                ":before": query.before.unwrap_or(MessageId(i64::MAX)),
                ":since": query.since.unwrap_or(Time(i64::MIN)),
                ":from": member(&query.from)?,
                ":to": member(&query.to)?,
                ":kind": query.kind,
                ":reader": reader,
                ":term": term,
                ":tokens": tokens,
                ":limit": query.limit,
            },
        )
    }

    /// Makes queries on this connection fail soon after `cancelled` turns true.
    pub fn cancel_when(&mut self, cancelled: impl FnMut() -> bool + Send + 'static) -> Result<()> {
        Ok(self.sql.progress_handler(10_000, Some(cancelled))?)
    }
}

impl Tx<'_> {
    pub fn index_if_due(&self, newest: MessageId) -> Result<()> {
        if newest.0 % BATCH == 0 { self.index_up_to(newest) } else { Ok(()) }
    }

    pub fn index_up_to(&self, newest: MessageId) -> Result<()> {
        let indexed: i64 = self.setting(INDEXED_UP_TO)?;
        let mut batch = self.sql.prepare_cached("SELECT id, text FROM messages WHERE id > ? AND id <= ?")?;
        for row in batch
            .query_map((indexed, newest), |row| Ok((row.get::<_, i64>(0)?, normalize(row.get_ref(1)?.as_str()?))))?
        {
            let (id, text) = row?;
            self.run("INSERT INTO trigrams (rowid, text) VALUES (?, ?)", (id, &text))?;
            let pairs = bigrams(&text);
            if !pairs.is_empty() {
                self.run("INSERT INTO bigrams (rowid, text) VALUES (?, ?)", (id, pairs))?;
            }
        }
        self.set(INDEXED_UP_TO, newest.0)
    }
}

/// The index that can narrow a normalized term, and the query for it. Other short terms need a scan.
fn lookup(term: &str) -> Option<(&'static str, String)> {
    let chars: Vec<char> = term.chars().collect();
    let quoted = |token: &[char]| format!("\"{}\"", String::from_iter(token).replace('"', "\"\""));
    match chars[..] {
        [one, other] if is_cjk(one) && is_cjk(other) => Some(("bigrams", quoted(&chars))),
        [] | [_] | [_, _] => None,
        _ => Some(("trigrams", chars.windows(3).take(MAX_TRIGRAMS).map(quoted).collect::<Vec<_>>().join(" "))),
    }
}

fn bigrams(normalized: &str) -> String {
    let pairs =
        normalized.chars().zip(normalized.chars().skip(1)).filter(|(one, other)| is_cjk(*one) && is_cjk(*other));
    pairs.flat_map(|(one, other)| [one, other, ' ']).collect()
}

/// Part of the mailbox's format: a change would need the index rebuilt.
const fn is_cjk(c: char) -> bool {
    matches!(c, '\u{3005}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{3ffff}')
}
