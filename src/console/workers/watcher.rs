//! Reads something slow on a thread of its own, again and again for as long as the person looks at it.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;

use tokio::sync::mpsc::UnboundedSender;

use crate::console::event::Event;
use crate::mailbox::Mailbox;
use crate::team::error::Result;

/// What was looked at, and what was found there.
#[derive(Clone, Debug, PartialEq)]
pub struct Watched<Q, T> {
    pub query: Q,
    pub found: Result<T>,
}

impl<Q: PartialEq, T> Watched<Q, T> {
    /// What was found, unless it is for something else than `query`.
    pub fn found_for<'a>(watched: Option<&'a Self>, query: &Q) -> Option<&'a Result<T>> {
        watched.filter(|watched| watched.query == *query).map(|watched| &watched.found)
    }
}

pub struct WatchSpec<Q, T> {
    pub interval: Duration,
    pub read: fn(&Mailbox, &Q) -> Result<T>,
    /// Sent when what was found has changed, and with `None` when nothing is watched any more.
    pub event: fn(Option<Watched<Q, T>>) -> Event,
}

pub struct Watcher<Q> {
    query: Option<Q>,
    queries: Sender<Option<Q>>,
    /// Starts the thread, once there is something to watch.
    start: Option<Box<dyn FnOnce() -> Result<()>>>,
}

impl<Q: Clone + PartialEq + Send + 'static, T: Clone + PartialEq + 'static> WatchSpec<Q, T> {
    pub fn bind(self, mailbox: &Path, events: &UnboundedSender<Event>) -> Watcher<Q> {
        let (queries, inbox) = mpsc::channel();
        let mailbox = PathBuf::from(mailbox);
        let events = events.clone();
        let start = move || {
            let mailbox = Mailbox::open(&mailbox)?;
            super::spawn("watcher", move || self.run(mailbox, &inbox, &events))
        };
        Watcher { query: None, queries, start: Some(Box::new(start)) }
    }

    fn run(self, mut mailbox: Mailbox, inbox: &Receiver<Option<Q>>, events: &UnboundedSender<Event>) {
        let mut watched = None;
        let mut last = None;
        loop {
            match inbox.recv_timeout(if watched.is_some() { self.interval } else { Duration::MAX }) {
                Ok(query) => watched = inbox.try_iter().last().unwrap_or(query),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return,
            }
            let now = watched.clone().map(|query| {
                let found = mailbox.follow_replacement().and_then(|_| (self.read)(&mailbox, &query));
                Watched { query, found }
            });
            if now != last {
                last.clone_from(&now);
                let _ = events.send((self.event)(now));
            }
        }
    }
}

impl<Q: Clone + PartialEq> Watcher<Q> {
    /// `None` lets it rest.
    pub fn watch(&mut self, query: Option<Q>) -> Result<()> {
        if query == self.query {
            return Ok(());
        }
        self.query.clone_from(&query);
        let _ = self.queries.send(query);
        self.start.take().map_or(Ok(()), |start| start())
    }
}
