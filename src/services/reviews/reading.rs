//! Reads a review's frozen trees, and compares them with how things stand now.

use std::process::Command;

use super::freezing::set_apart;
use super::{store, tree_now};
use crate::mailbox::Mailbox;
use crate::team::error::Result;
use crate::team::review::{Changes, Merge, Review, ReviewFile, ReviewStatus};

/// What changed between an earlier round's `tree` and this one. Files that only came along with the base branch
/// are left out.
pub fn files_since(mailbox: &Mailbox, review: &Review, tree: &str) -> Result<Vec<ReviewFile>> {
    let changes = &review.changes;
    let store = store(mailbox, &changes.place);
    let earlier = mailbox.earlier_paths(review.id)?;
    let mut files = store.changed_files(tree, &changes.tree)?;
    files.retain_mut(|file| {
        let Some(whole) = changes.files.iter().find(|whole| whole.path == file.path) else {
            return file.paths().any(|path| earlier.contains(path));
        };
        file.in_plan = whole.in_plan;
        file.belongs_to.clone_from(&whole.belongs_to);
        true
    });
    files.sort_by_key(|file| !file.is_authors());
    Ok(files)
}

/// One file's hunks in the unified format, starting at the first `@@`. Empty if only its name or mode changed.
pub fn patch(mailbox: &Mailbox, review: &Review, file: &ReviewFile) -> Result<String> {
    store(mailbox, &review.changes.place).patch(file)
}

/// Shows the diff from the tree `from` in the user's own pager, on the caller's terminal.
pub fn pager(mailbox: &Mailbox, review: &Review, from: &str) -> Command {
    let mut git = store(mailbox, &review.changes.place).git();
    // With -F, which git and many users set, less quits at once when the diff fits on the screen.
    git.env("LESS", format!("{} -R -+F", std::env::var("LESS").unwrap_or_default()));
    git.args(["--paginate", "diff", "--find-renames", from, &review.changes.tree]);
    git
}

pub fn status(mailbox: &Mailbox, review: &Review) -> ReviewStatus {
    let merge = merge(mailbox, &review.changes).unwrap_or_else(|error| Merge::Unknown(error.message));
    ReviewStatus { merge, moved_on: changed_since(mailbox, review).ok().flatten().map(|files| !files.is_empty()) }
}

fn merge(mailbox: &Mailbox, changes: &Changes) -> Result<Merge> {
    let Some(base) = &changes.base_branch else {
        return Ok(Merge::Unknown("the work began on no branch".to_owned()));
    };
    if changes.lands_in().is_none() {
        return Ok(Merge::NotNeeded);
    }
    let store = store(mailbox, &changes.place);
    let Some(tip) = store.branch_tip(base) else {
        return Ok(Merge::Unknown(format!("there is no branch {base}")));
    };
    let (_, conflicts) = store.merge(&changes.tree, changes.head.as_deref(), &tip)?;
    Ok(if conflicts.is_empty() { Merge::Clean } else { Merge::Conflicts(conflicts) })
}

/// The author's files that have changed since the review froze them. `None` if its work tree is gone.
pub(super) fn changed_since(mailbox: &Mailbox, review: &Review) -> Result<Option<Vec<String>>> {
    let Changes { place, tree, .. } = &review.changes;
    let Some(now) = tree_now(mailbox, place)? else { return Ok(None) };
    if now == *tree {
        return Ok(Some(Vec::new()));
    }
    let mut files = store(mailbox, place).changed_files(tree, &now)?;
    set_apart(mailbox, review.author.id, place, mailbox.request(review.request)?.asked_at, &mut files)?;
    let is_reviewed = |file: &ReviewFile| review.changes.authors_files().any(|reviewed| reviewed.path == file.path);
    files.retain(|file| file.is_authors() || is_reviewed(file));
    Ok(Some(files.into_iter().map(|file| file.path).collect()))
}
