//! What the console reads from other programs, and only while it is on screen: a pane, and a review's diffs.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::mpsc::UnboundedSender;

use super::highlighter::HighlightWorker;
use super::watcher::{WatchSpec, Watched, Watcher};
use crate::console::event::Event;
use crate::console::requests::review::{self, MatchCounts, PatchQuery, Round, SearchQuery, ShownReview, search};
use crate::console::state::State;
use crate::console::widgets::diff::{Arrangement, Patch};
use crate::mailbox::Mailbox;
use crate::services::{panes, work};
use crate::system::git::ContextLines;
use crate::team::error::Result;
use crate::team::id::MemberId;
use crate::team::work::review::{FileDiff, FileKind, ReviewStatus, SinceRound};

const PANE_INTERVAL: Duration = Duration::from_millis(400);
/// Long, because each check makes git scan the whole work tree.
const STATUS_INTERVAL: Duration = Duration::from_secs(5);
/// A round is frozen, so its diffs are read once.
const ONCE: Duration = Duration::MAX;

pub type PaneScreen = Watched<MemberId, Vec<String>>;

pub struct Watchers {
    pane: Watcher<MemberId>,
    status: Watcher<Round>,
    files_since: Watcher<Round>,
    patch: Watcher<PatchQuery>,
    search: Watcher<SearchQuery>,
    highlighter: HighlightWorker,
}

impl Watchers {
    pub fn new(mailbox: &Mailbox, events: &UnboundedSender<Event>) -> Self {
        let path = mailbox.path();
        Self {
            pane: WatchSpec { interval: PANE_INTERVAL, read: pane, event: Event::PaneRead }.bind(path, events),
            status: WatchSpec { interval: STATUS_INTERVAL, read: status, event: Event::ReviewStatusRead }
                .bind(path, events),
            files_since: WatchSpec { interval: ONCE, read: files_since, event: Event::FilesSinceRead }
                .bind(path, events),
            patch: WatchSpec { interval: ONCE, read: patch, event: Event::PatchRead }.bind(path, events),
            search: WatchSpec { interval: ONCE, read: match_counts, event: Event::ReviewSearched }.bind(path, events),
            highlighter: HighlightWorker::new(events.clone()),
        }
    }

    pub fn follow(&mut self, state: &State) -> Result<()> {
        let review = review::shown(state);
        self.pane.watch(state.watched_pane())?;
        self.status.watch(review.map(ShownReview::round))?;
        self.files_since
            .watch(review.filter(|shown| shown.detail.review.previous.is_some()).map(ShownReview::round))?;
        self.patch.watch(review.and_then(ShownReview::wanted_patch))?;
        self.search.watch(review.and_then(ShownReview::wanted_search))?;
        if state.preferences.theme.colours_syntax() { self.highlighter.follow(&state.drawn.code) } else { Ok(()) }
    }
}

fn pane(mailbox: &Mailbox, member: &MemberId) -> Result<Vec<String>> {
    panes::screen_of(mailbox, *member)
}

fn status(mailbox: &Mailbox, (id, _): &Round) -> Result<ReviewStatus> {
    Ok(work::status(mailbox, &mailbox.review(*id)?))
}

fn files_since(mailbox: &Mailbox, (id, _): &Round) -> Result<SinceRound> {
    let review = mailbox.review(*id)?;
    let Some(round) = &review.previous else { return Ok(SinceRound::default()) };
    let mut since = work::files_since(mailbox, &review, round)?;
    review::sort_for_reading(&mut since.files);
    Ok(since)
}

pub fn patch(mailbox: &Mailbox, query: &PatchQuery) -> Result<Arc<Patch>> {
    let (review, files) = (mailbox.review(query.review)?, [&query.file]);
    let diff = work::patches(mailbox, &review, &files, ContextLines::WholeFile).next().transpose()?;
    let FileDiff { hunks, remarks } = diff.map(|(_, diff)| diff).unwrap_or_default();
    Ok(Arc::new(Patch { remarks, ..Patch::parse(&query.file.path, &hunks, query.arrangement) }))
}

pub fn match_counts(mailbox: &Mailbox, query: &SearchQuery) -> Result<MatchCounts> {
    let review = mailbox.review(query.round.0)?;
    let since = query.is_since_last_round.then(|| files_since(mailbox, &query.round)).transpose()?;
    let files = since.as_ref().map_or(&review.changes.files, |since| &since.files);
    let is_shown = !review.changes.is_past_limit();
    let files = Vec::from_iter(files.iter().filter(|file| is_shown && file.kind != FileKind::Huge));
    let mut counts = MatchCounts::new();
    for read in work::patches(mailbox, &review, &files, ContextLines::WholeFile) {
        let (file, diff) = read?;
        let patch = Patch::parse(&file.path, &diff.hunks, Arrangement::default());
        if let count @ 1.. = search::matches(&patch, &query.term).count() {
            counts.insert(file.path.clone(), count);
        }
    }
    Ok(counts)
}
