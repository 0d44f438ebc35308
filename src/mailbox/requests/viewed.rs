//! Which files of a review the person has viewed. A mark is for one version, so it ends when the file changes.

use std::collections::HashSet;

use crate::mailbox::{Mailbox, Person};
use crate::team::error::Result;
use crate::team::id::RequestId;

impl Mailbox {
    /// Each as its path and one of its `versions`.
    pub fn viewed_files(&self, request: RequestId) -> Result<HashSet<(String, String)>> {
        let query = "SELECT path, version FROM viewed_files WHERE request = ?";
        Ok(self.rows(query, [request], |row| Ok((row.get("path")?, row.get("version")?)))?.into_iter().collect())
    }
}

impl Person<'_> {
    pub fn mark_viewed(&self, request: RequestId, path: &str, version: &str) -> Result<()> {
        self.write(|tx| {
            tx.run("INSERT OR IGNORE INTO viewed_files VALUES (?, ?, ?)", (request, path, version)).map(drop)
        })
    }
}
