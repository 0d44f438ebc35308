//! The review of finished work: its summary, then its files one at a time.
//!
//! The mailbox lists the files. Their diffs and the state of the work tree come from git, on threads of their own.

mod files;
mod keys;
mod patch;
mod rows;
mod summary;

use std::sync::Arc;

pub use files::column;
pub use keys::{
    confirmation, hints, mark_viewed, next_file, next_hunk, open_file, open_pager, show_plan, toggle_since, unfold,
};
pub use patch::Patch;
pub use rows::file_page;
pub use summary::facts;

use super::on_screen;
use super::queue::Part;
use crate::console::state::State;
use crate::console::workers::{ReviewDetail, Watched};
use crate::team::error::Result;
use crate::team::id::ReviewId;
use crate::team::review::{EarlierRound, FileKind, ReviewFile, ReviewStatus};

/// A review, and one of its rounds.
pub type Round = (ReviewId, u32);

/// What git has said about the review on screen.
#[derive(Default)]
pub struct FromGit {
    pub status: Option<Watched<Round, ReviewStatus>>,
    pub files_since: Option<Watched<Round, Vec<ReviewFile>>>,
    pub patch: Option<Watched<(ReviewId, ReviewFile), Arc<Patch>>>,
}

/// The review on screen, as the person has chosen to see it.
#[derive(Clone, Copy)]
pub struct Shown<'a> {
    state: &'a State,
    pub detail: &'a ReviewDetail,
}

pub fn shown(state: &State) -> Option<Shown<'_>> {
    Some(Shown { state, detail: on_screen(state)?.review.as_ref()? })
}

impl<'a> Shown<'a> {
    pub const fn round(self) -> Round {
        (self.detail.review.id, self.detail.review.round)
    }

    /// The round that changes are shown from, unless they are shown from the start of the work.
    pub fn since(self) -> Option<&'a EarlierRound> {
        if self.state.queue.reading.whole { None } else { self.detail.review.previous.as_ref() }
    }

    pub fn status(self) -> Option<&'a Result<ReviewStatus>> {
        Watched::of(self.state.from_git.status.as_ref(), &self.round())
    }

    fn files_since(self) -> Option<&'a Result<Vec<ReviewFile>>> {
        Watched::of(self.state.from_git.files_since.as_ref(), &self.round())
    }

    pub fn files(self) -> &'a [ReviewFile] {
        match (self.since(), self.files_since()) {
            (None, _) => &self.detail.review.changes.files,
            (Some(_), Some(Ok(files))) => files,
            (Some(_), _) => &[],
        }
    }

    /// The open file, and its place in the list.
    pub fn file(self) -> Option<(usize, &'a ReviewFile)> {
        let Part::File(path) = &self.state.queue.reading.part else { return None };
        self.files().iter().enumerate().find(|(_, file)| file.path == *path)
    }

    /// Whether the open file's lines are to be shown.
    fn is_unfolded(self, file: &ReviewFile) -> bool {
        let is_wanted = file.kind == FileKind::Text || (can_unfold(file) && self.state.queue.reading.unfolded);
        is_wanted && !self.detail.review.changes.is_past_limit()
    }

    pub fn wanted_patch(self) -> Option<(ReviewId, ReviewFile)> {
        let (_, file) = self.file()?;
        self.is_unfolded(file).then(|| (self.detail.review.id, file.clone()))
    }

    pub fn patch(self) -> Option<&'a Result<Arc<Patch>>> {
        Watched::of(self.state.from_git.patch.as_ref(), &self.wanted_patch()?)
    }

    fn was_viewed(self, path: &str, version: &str) -> bool {
        let version = (path.to_owned(), version.to_owned());
        self.detail.viewed.contains(&version) || self.state.queue.reading.just_viewed.contains(&version)
    }

    pub fn is_viewed(self, file: &ReviewFile) -> bool {
        file.versions().all(|version| self.was_viewed(&file.path, version))
    }

    /// Whether `file` shows only a later round's changes, on top of earlier ones that were never viewed.
    fn hides_unviewed_changes(self, file: &ReviewFile) -> bool {
        let whole = self.detail.review.changes.files.iter().find(|whole| whole.path == file.path);
        let earlier_path = file.old_path.as_ref().unwrap_or(&file.path);
        whole.is_some_and(|whole| whole.old_blob != file.old_blob)
            && !self.was_viewed(earlier_path, file.old_blob.as_deref().unwrap_or_default())
    }

    /// Of the author's files in the whole review.
    pub fn unviewed(self) -> usize {
        let changes = &self.detail.review.changes;
        changes.authors_files().filter(|file| !self.is_viewed(file)).count() + changes.unlisted
    }
}

/// A huge file is left to the pager, and a binary one has no lines.
fn can_unfold(file: &ReviewFile) -> bool {
    file.kind == FileKind::Generated
}
