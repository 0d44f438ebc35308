//! What the console reads from other programs, and only while it is on screen: a pane, and a review's diffs.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::mpsc::UnboundedSender;

use super::watcher::{Watch, Watched, Watcher};
use crate::console::event::Event;
use crate::console::review::diff::{self, Patch, Round, Shown};
use crate::console::state::State;
use crate::mailbox::Mailbox;
use crate::services::{panes, reviews};
use crate::team::error::Result;
use crate::team::id::{MemberId, ReviewId};
use crate::team::review::{ReviewFile, ReviewStatus};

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
    patch: Watcher<(ReviewId, ReviewFile)>,
}

impl Watchers {
    pub fn new(mailbox: &Mailbox, events: &UnboundedSender<Event>) -> Self {
        let path = mailbox.path();
        Self {
            pane: Watch { interval: PANE_INTERVAL, read: pane, event: Event::PaneRead }.of(path, events),
            status: Watch { interval: STATUS_INTERVAL, read: status, event: Event::ReviewStatusRead }.of(path, events),
            files_since: Watch { interval: ONCE, read: files_since, event: Event::FilesSinceRead }.of(path, events),
            patch: Watch { interval: ONCE, read: patch, event: Event::PatchRead }.of(path, events),
        }
    }

    pub fn follow(&mut self, state: &State) -> Result<()> {
        let review = diff::shown(state);
        self.pane.watch(state.watched_pane())?;
        self.status.watch(review.map(Shown::round))?;
        self.files_since.watch(review.filter(|shown| shown.detail.review.previous.is_some()).map(Shown::round))?;
        self.patch.watch(review.and_then(Shown::wanted_patch))
    }
}

fn pane(mailbox: &Mailbox, member: &MemberId) -> Result<Vec<String>> {
    panes::screen_of(mailbox, *member)
}

fn status(mailbox: &Mailbox, (id, _): &Round) -> Result<ReviewStatus> {
    Ok(reviews::status(mailbox, &mailbox.review(*id)?))
}

fn files_since(mailbox: &Mailbox, (id, _): &Round) -> Result<Vec<ReviewFile>> {
    let review = mailbox.review(*id)?;
    review.previous.as_ref().map_or(Ok(Vec::new()), |round| reviews::files_since(mailbox, &review, &round.tree))
}

fn patch(mailbox: &Mailbox, (id, file): &(ReviewId, ReviewFile)) -> Result<Arc<Patch>> {
    Ok(Arc::new(Patch::parse(&reviews::patch(mailbox, &mailbox.review(*id)?, file)?)))
}
