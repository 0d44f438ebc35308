//! The person's comments on a request, and colleagues' on a review. No agent sees one until an answer sends it.

use rusqlite::Row;
use serde_json::json;

use crate::mailbox::{Mailbox, Person, Tx};
use crate::team::error::Result;
use crate::team::id::RequestId;
use crate::team::limits;
use crate::team::requests::{Comment, CommentId, Revision, Subject};
use crate::text::mask_secrets;

const IN_ORDER: &str = "ORDER BY revision, path, start_line, id";
/// Colleagues' comments are kept with a review, and show with whatever asks about its landing too.
const UNSENT: &str = "sent_with IS NULL AND (request = ?1 OR colleague NOT NULL AND request = (
    SELECT v.request FROM requests r JOIN reviews v ON v.id = r.subject WHERE r.id = ?1 AND r.kind = 'landing'
))";

impl Mailbox {
    /// Those that went with the answer to one revision, or with any.
    pub fn sent_comments(&self, request: RequestId, answered: Option<u32>) -> Result<Vec<Comment>> {
        let query =
            format!("SELECT * FROM comments WHERE request = ?1 AND sent_with = coalesce(?2, sent_with) {IN_ORDER}");
        self.rows(&query, (request, answered), read_comment)
    }

    fn unsent_comments(&self, request: RequestId) -> Result<Vec<Comment>> {
        self.rows(&format!("SELECT * FROM comments WHERE {UNSENT} {IN_ORDER}"), [request], read_comment)
    }

    /// How many are neither sent nor dropped.
    pub(in crate::mailbox) fn colleagues_comments(&self, request: RequestId) -> Result<usize> {
        self.value(&format!("SELECT count(*) FROM comments WHERE {UNSENT} AND colleague NOT NULL"), [request])
    }
}

impl Person<'_> {
    /// Those that went with the answer to revision `answered`, and then those that are not sent yet.
    pub fn comments(&self, request: RequestId, answered: Option<u32>) -> Result<Vec<Comment>> {
        let sent = if answered.is_some() { self.sent_comments(request, answered)? } else { Vec::new() };
        Ok([sent, self.unsent_comments(request)?].concat())
    }

    /// Adds or changes an unsent comment. One with no text is deleted.
    pub fn save_comment(&self, request: RequestId, comment: &Comment) -> Result<()> {
        self.write(|tx| {
            if let Some(CommentId(id)) = comment.id {
                if comment.colleague.is_some() && !comment.text.trim().is_empty() {
                    limits::body("the comment", &comment.text)?;
                    let update = "UPDATE comments SET text = ? WHERE id = ? AND sent_with IS NULL";
                    return tx.run(update, (&comment.text, id)).map(drop);
                }
                tx.run("DELETE FROM comments WHERE id = ? AND sent_with IS NULL", [id])?;
            }
            if comment.text.trim().is_empty() {
                return Ok(());
            }
            tx.add_comment(request, comment)?;
            // They have to fit in one answer, and it is better to hear so now.
            limits::body("the comments", &Comment::append(None, &tx.unsent_comments(request)?).unwrap_or_default())
        })
    }
}

impl Tx<'_> {
    pub(in crate::mailbox) fn add_comment(&self, request: RequestId, comment: &Comment) -> Result<()> {
        let is_prompt = self.request(request)?.subject == Subject::Permission;
        let quote = if is_prompt { mask_secrets(&comment.quote).to_string() } else { comment.quote.clone() };
        // A prompt is never revised, and its other lines may hold secrets.
        let surroundings = if is_prompt { json!({}) } else { json!(comment.surroundings) }.to_string();
        self.run(
            "INSERT INTO comments (request, revision, start_line, end_line, quote, text, path, removed, surroundings,
                 colleague)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (
                request,
                comment.revision,
                comment.lines.start,
                comment.lines.end,
                quote,
                &comment.text,
                &comment.path,
                comment.removed,
                surroundings,
                &comment.colleague,
            ),
        )?;
        Ok(())
    }

    /// Marks the unsent comments as sent with the answer to `seen`, and returns them.
    pub fn send_comments(&self, seen: Revision, with_colleagues: bool) -> Result<Vec<Comment>> {
        let mut comments = self.unsent_comments(seen.request)?;
        comments.retain(|comment| with_colleagues || comment.colleague.is_none());
        let update =
            format!("UPDATE comments SET request = ?1, sent_with = ?2 WHERE {UNSENT} AND (?3 OR colleague IS NULL)");
        self.run(&update, (seen.request, seen.number, with_colleagues))?;
        Ok(comments)
    }

    pub(in crate::mailbox) fn drop_colleagues_comments(&self, request: RequestId) -> Result<()> {
        self.run(&format!("DELETE FROM comments WHERE {UNSENT} AND colleague NOT NULL"), [request]).map(drop)
    }
}

fn read_comment(row: &Row<'_>) -> rusqlite::Result<Comment> {
    let sent_with: Option<u32> = row.get("sent_with")?;
    Ok(Comment {
        id: Some(CommentId(row.get("id")?)),
        revision: row.get("revision")?,
        path: row.get("path")?,
        removed: row.get("removed")?,
        lines: row.get("start_line")?..row.get("end_line")?,
        quote: row.get("quote")?,
        surroundings: serde_json::from_str(&row.get::<_, String>("surroundings")?).unwrap_or_default(),
        text: row.get("text")?,
        colleague: row.get("colleague")?,
        sent: sent_with.is_some(),
    })
}
