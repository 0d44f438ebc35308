//! The threads that use the mailbox. Reading, writing, searching and background work each have their
//! own, so a write that waits for a lock freezes neither the keys nor the timeline.

#![expect(clippy::disallowed_methods, reason = "this is where the console speaks as the person")]

mod background;
mod command;
mod reader;
mod searcher;
mod snapshot;
mod tasks;
mod teams;
mod watcher;
mod watchers;

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;

use tokio::sync::mpsc::UnboundedSender;

pub use command::Command;
#[cfg(test)]
pub use searcher::search;
pub use searcher::{Hit, SearchResult};
pub use snapshot::{Detail, ReviewDetail, Snapshot, SnapshotQuery};
pub use tasks::{TaskChange, TaskGroup, TaskLimits};
pub use teams::{TeamActivity, TeamSummary, TeamsQuery, watch_teams};
pub use watcher::Watched;
pub use watchers::PaneScreen;

use super::event::Event;
use crate::mailbox::Mailbox;
use crate::team::error::{Context, Result};

/// How long quitting waits for commands that are still queued.
const DRAIN_TIMEOUT: Duration = Duration::from_secs(1);

pub struct Workers {
    query: SnapshotQuery,
    reader: Sender<reader::Signal>,
    writer: Sender<Job>,
    pub watchers: watchers::Watchers,
    pub searcher: searcher::Searcher,
}

enum Job {
    Execute(Command),
    /// The screen has moved on to a mailbox that replaced this one.
    Reopen,
    /// Dropped when the jobs before it are done.
    Marker(#[expect(dead_code, reason = "only its drop matters")] Sender<()>),
}

impl Workers {
    pub fn start(mailbox: Mailbox, query: SnapshotQuery, events: UnboundedSender<Event>) -> Result<Self> {
        let (writer, jobs) = mpsc::channel();
        let writing = Mailbox::open(mailbox.path())?;
        let outcomes = events.clone();
        spawn("writer", move || write(writing, &jobs, &outcomes))?;
        let searcher = searcher::Searcher::start(Mailbox::open(mailbox.path())?, events.clone())?;
        let watchers = watchers::Watchers::new(&mailbox, &events);
        let reader = reader::start(mailbox, query.clone(), events, writer.clone())?;
        Ok(Self { query, reader, writer, watchers, searcher })
    }

    pub fn set_query(&mut self, query: SnapshotQuery) {
        if query != self.query {
            self.query = query.clone();
            let _ = self.reader.send(reader::Signal::Query(query));
        }
    }

    pub fn command(&self, command: Command) {
        let _ = self.writer.send(Job::Execute(command));
    }

    /// Says whether every command has finished.
    pub fn drain(&self) -> bool {
        let (marker, reached) = mpsc::channel();
        let _ = self.writer.send(Job::Marker(marker));
        reached.recv_timeout(DRAIN_TIMEOUT) != Err(RecvTimeoutError::Timeout)
    }
}

fn write(mut mailbox: Mailbox, jobs: &Receiver<Job>, events: &UnboundedSender<Event>) {
    for job in jobs {
        match job {
            Job::Marker(_) => {}
            Job::Reopen => drop(mailbox.follow_replacement()),
            // It waits for each host to join, and the person may have to answer one of them meanwhile.
            Job::Execute(command @ Command::Up(_)) => {
                let (folder, outcomes) = (mailbox.path().to_owned(), events.clone());
                let started = spawn("up", move || {
                    let outcome = Mailbox::open(&folder).and_then(|mailbox| command.execute(mailbox.as_person()));
                    let _ = outcomes.send(Event::CommandFinished(command, outcome));
                });
                if let Err(error) = started {
                    let _ = events.send(Event::Failed(error));
                }
            }
            Job::Execute(command) => {
                // The command is about the mailbox on screen, so a replacement is not followed here.
                let outcome = command.execute(mailbox.as_person());
                let _ = events.send(Event::CommandFinished(command, outcome));
            }
        }
    }
}

fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> Result<()> {
    std::thread::Builder::new().name(name.to_owned()).spawn(work).map(drop).context("start a thread")
}
