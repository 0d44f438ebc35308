//! The person's place in Needs you, and the guard against answering what was not seen.

use std::collections::HashMap;
use std::time::Duration;

use crate::team::id::RequestId;
use crate::team::request::Revision;

/// A key pressed sooner than this after a request appeared was meant for something else.
const TIME_TO_SEE: Duration = Duration::from_millis(300);

#[derive(Default)]
pub struct Queue {
    /// Only the person's own keys move this off a request.
    pub selected: Option<RequestId>,
    pub scroll: usize,
    pub option: usize,
    /// A revised plan shows its whole text instead of its changes.
    pub whole: bool,
    /// An answer that is on its way to the mailbox.
    pub answering: Option<Revision>,
    /// Replies that were typed but not sent.
    pub notes: HashMap<RequestId, String>,
    shown: Option<(Revision, Duration)>,
}

impl Queue {
    pub fn select(&mut self, request: Option<RequestId>) {
        if request != self.selected {
            self.selected = request;
            self.scroll = 0;
            self.option = 0;
            self.whole = false;
            self.shown = None;
        }
    }

    pub fn drawn(&mut self, on_screen: Option<Revision>, uptime: Duration) {
        if self.shown.map(|(revision, _)| revision) != on_screen {
            self.shown = on_screen.map(|revision| (revision, uptime));
        }
    }

    pub fn was_read(&self, uptime: Duration) -> bool {
        self.shown.is_some_and(|(revision, _)| self.has_seen(revision, uptime))
    }

    pub fn has_seen(&self, revision: Revision, uptime: Duration) -> bool {
        self.shown.is_some_and(|(shown, since)| shown == revision && uptime >= since + TIME_TO_SEE)
    }
}
