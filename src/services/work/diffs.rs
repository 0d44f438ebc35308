//! Reads a review's frozen trees, and compares them with how things stand now.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::process::Command;

use super::land::forecast_merge;
use super::snapshots::{check_kept, explain_loss};
use super::{base_tip, repo, tree_now};
use crate::mailbox::Mailbox;
use crate::system::git::{ContextLines, Merged};
use crate::team::error::Result;
use crate::team::requests::{Request, Verdict};
use crate::team::work::review::{
    Changes, EarlierRound, FileDiff, FileKind, Merge, Review, ReviewFile, ReviewStatus, SinceRound,
};
use crate::team::work::{attribution, review_markdown};

/// The earlier round's change on this round's start, conflict markers and all. What differs from that is the author's
/// part: a resolution shows as the markers going.
fn replayed(mailbox: &Mailbox, changes: &Changes, earlier: &EarlierRound) -> Result<Merged> {
    repo(mailbox, &changes.checkout).merge_trees(&earlier.start, &changes.start, &earlier.tree)
}

/// What the author has changed since an earlier round, and then the files that the person has yet to view.
pub fn files_since(mailbox: &Mailbox, review: &Review, earlier: &EarlierRound) -> Result<SinceRound> {
    let changes = &review.changes;
    check_kept(mailbox, review)?;
    let repo = repo(mailbox, &changes.checkout);
    let Merged { tree, conflicts, .. } = replayed(mailbox, changes, earlier)?;
    let viewed = mailbox.viewed_files(review.request)?;
    let is_viewed = |file: &ReviewFile| file.marks().all(|mark| viewed.contains(&mark));
    let unviewed = unviewed_paths(
        &repo.changed_files(&earlier.start, &earlier.tree)?,
        &repo.changed_files(&changes.start, &tree)?,
        is_viewed,
    );

    let mut later: BTreeMap<String, ReviewFile> =
        repo.changed_files(&tree, &changes.tree)?.into_iter().map(|file| (file.path.clone(), file)).collect();
    let touched: HashSet<String> = later.values().flat_map(ReviewFile::paths).map(str::to_owned).collect();
    let mut since = SinceRound::default();
    let mut in_full = Vec::new();
    for whole in &changes.files {
        let hides_conflict = conflicts.contains(&whole.path) && !can_have_conflict_markers(whole);
        match later.get_mut(&whole.path) {
            Some(file) if !hides_conflict => {
                (file.in_plan, file.belongs_to) = (whole.in_plan, whole.belongs_to.clone());
                // An attribute from an earlier round is the author's own.
                if (file.kind, whole.kind) == (FileKind::Generated, FileKind::Text) {
                    file.kind = FileKind::Text;
                }
                if file.paths().chain(whole.paths()).any(|path| unviewed.contains(path)) {
                    since.partly_shown.push(whole.path.clone());
                }
            }
            None if !whole.is_authors() || is_viewed(whole) => {}
            None if !conflicts.contains(&whole.path)
                && whole.paths().all(|path| !unviewed.contains(path) && !touched.contains(path)) =>
            {
                since.carried_over.push(whole.clone());
            }
            Some(_) | None => {
                later.remove(&whole.path);
                in_full.push(whole.clone());
            }
        }
    }
    since.files = later.into_values().chain(in_full).collect();
    for file in &mut since.files {
        file.resolves_conflict = conflicts.contains(&file.path);
    }
    since.files.sort_by_key(|file| !file.is_authors());
    Ok(since)
}

/// Where the earlier round's change, as it is `replayed`, was not viewed as it was `answered`. A file that the base has
/// renamed could be any of them.
fn unviewed_paths(
    answered: &[ReviewFile],
    replayed: &[ReviewFile],
    is_viewed: impl Fn(&ReviewFile) -> bool,
) -> HashSet<String> {
    let viewed: HashMap<&str, bool> = answered.iter().map(|file| (file.path.as_str(), is_viewed(file))).collect();
    let were_all_viewed = viewed.values().all(|is_viewed| *is_viewed);
    let unviewed = replayed.iter().filter(|file| !viewed.get(file.path.as_str()).unwrap_or(&were_all_viewed));
    unviewed.flat_map(ReviewFile::paths).map(str::to_owned).collect()
}

/// A binary file's conflict, or a deletion's, leaves no markers to see going.
const fn can_have_conflict_markers(file: &ReviewFile) -> bool {
    !matches!(file.kind, FileKind::Binary | FileKind::Submodule) && file.old_blob.is_some() && file.blob.is_some()
}

/// Each of `files` with its change. They are read a batch at a time, as they are asked for.
pub fn patches<'a>(
    mailbox: &'a Mailbox,
    review: &'a Review,
    files: &'a [&'a ReviewFile],
    context: ContextLines,
) -> impl Iterator<Item = Result<(&'a ReviewFile, FileDiff)>> {
    const BATCH: usize = 100;
    let Changes { checkout, start, .. } = &review.changes;
    files.chunks(BATCH).flat_map(move |files| match repo(mailbox, checkout).patches(start, files, context) {
        Ok(diffs) => files.iter().copied().zip(diffs).map(Ok).collect(),
        Err(error) => vec![Err(explain_loss(mailbox, review, error))],
    })
}

/// Shows the diff, whole or since an earlier round, in the user's own pager on the caller's terminal.
pub fn pager(mailbox: &Mailbox, review: &Review, since: Option<&EarlierRound>) -> Result<Command> {
    let changes = &review.changes;
    check_kept(mailbox, review)?;
    let from = since
        .map_or(Ok(changes.start.clone()), |earlier| replayed(mailbox, changes, earlier).map(|merged| merged.tree))?;
    Ok(repo(mailbox, &changes.checkout).pager(&changes.start, &from, &changes.tree))
}

/// The review as a pull request's body.
pub fn review_markdown(mailbox: &Mailbox, review: &Review) -> Result<String> {
    let plan = review.plan.map(|plan| mailbox.plan(plan)).transpose()?;
    let request = plan.as_ref().map(|plan| mailbox.request(plan.request)).transpose()?;
    let approval = request.as_ref().filter(|request| request.verdict() == Some(Verdict::Approved));
    Ok(review_markdown::markdown(review, plan.as_ref(), approval.and_then(Request::answered_by)))
}

pub fn status(mailbox: &Mailbox, review: &Review) -> ReviewStatus {
    let merge = forecast_merge(mailbox, review)
        .unwrap_or_else(|error| Merge::Unknown(explain_loss(mailbox, review, error).message));
    ReviewStatus {
        merge,
        base_moved: base_moved(mailbox, review).ok().flatten(),
        is_stale: is_stale(mailbox, review).ok().flatten(),
    }
}

fn base_moved(mailbox: &Mailbox, review: &Review) -> Result<Option<usize>> {
    let checked_on = review.merge_check.as_ref().and_then(|check| check.base.as_ref());
    let (Some(checked_on), Some(base), false) = (checked_on, &review.changes.base_branch, review.landed) else {
        return Ok(None);
    };
    let repo = repo(mailbox, &review.changes.checkout);
    base_tip(mailbox, &repo, base)?.map(|tip| repo.count_commits(checked_on, &tip)).transpose()
}

/// Whether the author's files have changed since the review froze them. `None` if its work tree is gone.
fn is_stale(mailbox: &Mailbox, review: &Review) -> Result<Option<bool>> {
    let Changes { checkout, snapshot, .. } = &review.changes;
    let Some(now) = tree_now(mailbox, checkout)? else { return Ok(None) };
    let mut files = repo(mailbox, checkout).changed_files(snapshot, &now)?;
    let (author, others) = mailbox.attributions(&mailbox.attempt(review.attempt)?, checkout)?;
    attribution::set_apart(&mut files, &author, &others);
    let is_reviewed = |file: &ReviewFile| review.changes.authors_files().any(|reviewed| reviewed.path == file.path);
    Ok(Some(files.iter().any(|file| file.is_authors() || is_reviewed(file))))
}
