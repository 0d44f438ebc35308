//! Reads a round's files for the rule that finds its changes to tests.

use crate::mailbox::Mailbox;
use crate::system::git::Repo;
use crate::team::error::Result;
use crate::team::work::review::{Changes, HUGE_BYTES, ReviewFile};
use crate::team::work::test_changes::{self, Scripts, TestChange, Versions};
use crate::text::{counted, first_few};

/// How much source code one hand-in reads.
const MOST_BYTES: u64 = 16 * HUGE_BYTES;

/// What cannot be read is listed as unknown, and holds up no hand-in.
pub fn find(mailbox: &Mailbox, repo: &Repo, changes: &Changes) -> Vec<TestChange> {
    examine(mailbox, repo, changes).unwrap_or_else(|error| vec![TestChange::unknown(&error.message)])
}

fn examine(mailbox: &Mailbox, repo: &Repo, changes: &Changes) -> Result<Vec<TestChange>> {
    let settings = mailbox.work_settings()?;
    let command = Vec::from_iter([settings.prepare, settings.check].into_iter().flatten()).join("\n");
    let scripts = Scripts::of_command(&command, |paths| {
        let names = Vec::from_iter(paths.iter().map(|path| format!("{}:{path}", changes.start)));
        Ok(repo.texts(&names, HUGE_BYTES, MOST_BYTES)?.into_iter().map(Option::unwrap_or_default).collect())
    })?;

    let needs_text = |file: &&ReviewFile| test_changes::needs_text(file, &scripts);
    let blobs = changes.authors_files().filter(needs_text).flat_map(|file| [&file.old_blob, &file.blob]);
    let texts = repo.texts(&Vec::from_iter(blobs.flatten().cloned()), HUGE_BYTES, MOST_BYTES)?;
    let mut texts = texts.iter().map(Option::as_deref);
    let (mut files, mut unread) = (Vec::new(), Vec::new());
    for file in changes.authors_files() {
        let mut text =
            |blob: &Option<String>| if blob.is_some() && needs_text(&file) { texts.next()? } else { Some("") };
        let (old, new) = text(&file.old_blob).zip(text(&file.blob)).unwrap_or_else(|| {
            unread.push(&file.path);
            ("", "")
        });
        files.push(Versions { file, old, new });
    }

    let mut found = test_changes::find(&files, &scripts);
    if !unread.is_empty() {
        found.push(TestChange::unknown(&format!("too large or unreadable: {}", first_few(unread, 3))));
    }
    if changes.unlisted > 0 {
        found.push(TestChange::unknown(&format!("{} not read", counted(changes.unlisted, "unlisted file"))));
    }
    Ok(found)
}
