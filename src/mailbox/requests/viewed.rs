//! Which files of a review the person has viewed. A mark is for one version, so it lapses when the file changes.

use std::collections::HashSet;

use crate::mailbox::Person;
use crate::team::error::Result;
use crate::team::id::RequestId;

impl Person<'_> {
    /// Each as its path and its blob, which is empty for a deleted file.
    pub fn viewed_files(&self, request: RequestId) -> Result<HashSet<(String, String)>> {
        let query = "SELECT path, blob FROM viewed_files WHERE request = ?";
        Ok(self.rows(query, [request], |row| Ok((row.get("path")?, row.get("blob")?)))?.into_iter().collect())
    }

    pub fn mark_viewed(&self, request: RequestId, path: &str, blob: &str) -> Result<()> {
        self.write(|tx| tx.run("INSERT OR IGNORE INTO viewed_files VALUES (?, ?, ?)", (request, path, blob)).map(drop))
    }
}
