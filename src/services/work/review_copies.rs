//! Read-only copies of reviewed trees, for the person's editor.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use tempfile::TempDir;

use super::repo;
use super::snapshots::explain_loss;
use crate::mailbox::Mailbox;
use crate::team::error::{Context, Result};
use crate::team::work::oid::Oid;
use crate::team::work::review::Review;

/// They last until this is dropped, since an editor with a window of its own outlives its command.
#[derive(Default)]
pub struct ReviewCopies(HashMap<Oid, TempDir>);

impl ReviewCopies {
    pub fn folder_of(&mut self, mailbox: &Mailbox, review: &Review) -> Result<&Path> {
        let copy = match self.0.entry(review.changes.tree.clone()) {
            Entry::Occupied(copy) => copy.into_mut(),
            Entry::Vacant(entry) => {
                let copy = tempfile::Builder::new()
                    .prefix(&format!("{}-read-only-", review.id))
                    .permissions(Permissions::from_mode(0o700))
                    .tempdir()
                    .context("make a folder for a copy of the reviewed tree")?;
                repo(mailbox, &review.changes.checkout)
                    .export_read_only(entry.key(), copy.path())
                    .map_err(|error| explain_loss(mailbox, review, error))?;
                entry.insert(copy)
            }
        };
        Ok(copy.path())
    }
}
