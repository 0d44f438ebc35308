//! The person's comments on a request. No agent sees one until an answer sends it.

use rusqlite::Row;

use crate::mailbox::{Mailbox, Person, Tx};
use crate::team::error::Result;
use crate::team::id::RequestId;
use crate::team::limits;
use crate::team::request::{Comment, CommentId, Revision};

const COMMENT: &str = "SELECT * FROM comments WHERE request = ?1";
const IN_ORDER: &str = "ORDER BY revision, path, start_line, id";

impl Mailbox {
    /// Those that went with the answer to one revision, or with any.
    pub fn sent_comments(&self, request: RequestId, answered: Option<u32>) -> Result<Vec<Comment>> {
        let query = format!("{COMMENT} AND sent_with = coalesce(?2, sent_with) {IN_ORDER}");
        self.rows(&query, (request, answered), read_comment)
    }

    fn unsent_comments(&self, request: RequestId) -> Result<Vec<Comment>> {
        self.rows(&format!("{COMMENT} AND sent_with IS NULL {IN_ORDER}"), [request], read_comment)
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
                tx.run("DELETE FROM comments WHERE id = ? AND sent_with IS NULL", [id])?;
            }
            if comment.text.trim().is_empty() {
                return Ok(());
            }
            tx.run(
                "INSERT INTO comments (request, revision, start_line, end_line, quote, text, path, removed)
                 VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                (
                    request,
                    comment.revision,
                    comment.lines.start,
                    comment.lines.end,
                    &comment.quote,
                    &comment.text,
                    &comment.path,
                    comment.removed,
                ),
            )?;
            // They have to fit in one answer, and it is better to hear so now.
            limits::body("the comments", &Comment::append(None, &tx.unsent_comments(request)?).unwrap_or_default())
        })
    }
}

impl Tx<'_> {
    /// Marks the unsent comments as sent with the answer to `seen`, and returns them.
    pub fn send_comments(&self, seen: Revision) -> Result<Vec<Comment>> {
        let comments = self.unsent_comments(seen.request)?;
        self.run(
            "UPDATE comments SET sent_with = ? WHERE request = ? AND sent_with IS NULL",
            (seen.number, seen.request),
        )?;
        Ok(comments)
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
        text: row.get("text")?,
        sent: sent_with.is_some(),
    })
}
