//! The review of finished work, and the offer to land it: its summary, then its files one at a time.
//!
//! The mailbox lists the files. Their diffs and the state of the work tree come from git, on threads of their own.

pub mod check;
mod editor;
mod files;
mod jump;
mod keys;
mod landing;
mod rows;
pub mod search;
mod summary;
mod test_changes;
mod tree;
mod viewed;

use std::collections::HashMap;
use std::sync::Arc;

pub use editor::open_in_editor;
pub use files::{FileList, progress, unviewed_rows};
use jump::go_to_line;
pub use jump::{JumpTarget, rearrange, seek, toggle_indentation, toggle_side_by_side};
pub use keys::{
    confirmation, continue_reading, hints, next_file, next_hunk, open_file, open_pager, show_plan, toggle_since, unfold,
};
pub use landing::{can_edit_message, edit_message, goes_to_pull_request, lands_on_acceptance};
pub use rows::file_page;
pub use search::Search;
pub use summary::facts;
pub use test_changes::next_test_change;
pub use tree::sort_for_reading;
pub use viewed::{SeenLines, mark_viewed};

use super::on_screen;
use super::queue::Part;
use crate::console::state::State;
use crate::console::widgets::diff::{Arrangement, Patch};
use crate::console::workers::{ReviewDetail, Watched};
use crate::team::error::Result;
use crate::team::id::ReviewId;
use crate::team::work::review::{EarlierRound, FileKind, ReviewFile, ReviewStatus, SinceRound};

/// A review, and one of its rounds.
pub type Round = (ReviewId, u32);

/// How many lines match in each file that has any.
pub type MatchCounts = HashMap<String, usize>;

#[derive(Clone, Debug, PartialEq)]
pub struct PatchQuery {
    pub review: ReviewId,
    pub file: ReviewFile,
    pub arrangement: Arrangement,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SearchQuery {
    pub round: Round,
    pub is_since_last_round: bool,
    pub term: String,
}

/// What git has said about the review on screen.
#[derive(Default)]
pub struct LoadedDiffs {
    pub status: Option<Watched<Round, ReviewStatus>>,
    pub files_since: Option<Watched<Round, SinceRound>>,
    pub patch: Option<Watched<PatchQuery, Arc<Patch>>>,
    pub match_counts: Option<Watched<SearchQuery, MatchCounts>>,
}

/// The review on screen, as the person has chosen to see it.
#[derive(Clone, Copy)]
pub struct ShownReview<'a> {
    state: &'a State,
    pub detail: &'a ReviewDetail,
}

pub fn shown(state: &State) -> Option<ShownReview<'_>> {
    Some(ShownReview { state, detail: on_screen(state)?.review.as_ref()? })
}

impl<'a> ShownReview<'a> {
    pub const fn round(self) -> Round {
        (self.detail.review.id, self.detail.review.round)
    }

    /// The round that changes are shown from, unless they are shown from the start of the work.
    pub fn since(self) -> Option<&'a EarlierRound> {
        if self.state.queue.reading.shows_whole { None } else { self.detail.review.previous.as_ref() }
    }

    fn base(self) -> &'a str {
        self.detail.review.changes.base_branch.as_deref().unwrap_or("its base branch")
    }

    pub fn status(self) -> Option<&'a Result<ReviewStatus>> {
        Watched::found_for(self.state.diffs.status.as_ref(), &self.round())
    }

    fn files_since(self) -> Option<&'a Result<SinceRound>> {
        Watched::found_for(self.state.diffs.files_since.as_ref(), &self.round())
    }

    pub fn awaits_files(self) -> bool {
        self.since().is_some() && self.files_since().is_none()
    }

    pub fn files(self) -> &'a [ReviewFile] {
        match (self.since(), self.files_since()) {
            (None, _) => &self.detail.review.changes.files,
            (Some(_), Some(Ok(since))) => &since.files,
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
        let is_wanted = !matches!(file.kind, FileKind::Generated | FileKind::Huge)
            || (can_unfold(file) && self.state.queue.reading.unfolded);
        is_wanted && !self.detail.review.changes.is_past_limit()
    }

    pub fn wanted_patch(self) -> Option<PatchQuery> {
        let (_, file) = self.file()?;
        let arrangement = Arrangement {
            ignores_indentation: self.state.queue.reading.ignores_indentation,
            is_side_by_side: self.state.preferences.side_by_side && self.state.queue.fits_two_columns,
        };
        self.is_unfolded(file).then(|| PatchQuery { review: self.detail.review.id, file: file.clone(), arrangement })
    }

    pub fn wanted_search(self) -> Option<SearchQuery> {
        let term = self.state.queue.reading.search.as_ref()?.term.clone();
        Some(SearchQuery { round: self.round(), is_since_last_round: self.since().is_some(), term })
    }

    fn match_counts(self) -> Option<&'a Result<MatchCounts>> {
        Watched::found_for(self.state.diffs.match_counts.as_ref(), &self.wanted_search()?)
    }

    pub fn patch(self) -> Option<&'a Result<Arc<Patch>>> {
        Watched::found_for(self.state.diffs.patch.as_ref(), &self.wanted_patch()?)
    }

    fn is_marked_viewed(self, file: &ReviewFile) -> bool {
        file.marks()
            .all(|mark| self.detail.viewed.contains(&mark) || self.state.queue.reading.just_viewed.contains(&mark))
    }

    /// The whole change of a file that may show only what is new since a round.
    fn whole<'f>(self, file: &'f ReviewFile) -> &'f ReviewFile
    where
        'a: 'f,
    {
        if self.since().is_none() {
            return file;
        }
        self.detail.review.changes.files.iter().find(|whole| whole.path == file.path).unwrap_or(file)
    }

    pub fn is_viewed(self, file: &ReviewFile) -> bool {
        self.is_marked_viewed(self.whole(file))
    }

    /// Whether `file` shows only a later round's changes, on top of earlier ones that were never viewed.
    fn hides_unviewed_changes(self, file: &ReviewFile) -> bool {
        self.since().is_some()
            && matches!(self.files_since(), Some(Ok(since)) if since.partly_shown.contains(&file.path))
    }

    /// The author's binary files that no textconv has shown.
    fn unviewed_binaries(self) -> impl Iterator<Item = &'a ReviewFile> {
        let files = self.detail.review.changes.authors_files();
        files.filter(move |file| file.kind == FileKind::Binary && !self.is_marked_viewed(file))
    }

    /// How many files the author has changed, in the whole review.
    fn file_count(self) -> usize {
        let changes = &self.detail.review.changes;
        changes.authors_files().count() + changes.unlisted
    }

    /// How many of those have not been viewed.
    pub fn unviewed(self) -> usize {
        let changes = &self.detail.review.changes;
        changes.authors_files().filter(|file| !self.is_marked_viewed(file)).count() + changes.unlisted
    }
}

/// A huge file is left to the pager.
fn can_unfold(file: &ReviewFile) -> bool {
    file.kind == FileKind::Generated
}
