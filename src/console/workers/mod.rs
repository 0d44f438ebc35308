//! The threads that use the mailbox. Reading, writing and searching each have their own, so a write that waits for a
//! lock freezes neither the keys nor the timeline. The writer runs no other program: it stores a job for that.

#![expect(clippy::disallowed_methods, reason = "this is where the console speaks as the person")]

mod command;
mod highlighter;
mod import;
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

pub use command::{Command, CommandOutput};
pub use highlighter::CodeOnScreen;
pub use import::ImportSource;
#[cfg(test)]
pub use searcher::search;
pub use searcher::{Hit, SearchResult};
pub use snapshot::{RequestDetail, ReviewDetail, Snapshot, SnapshotQuery};
pub use tasks::{TaskChange, TaskGroup, TaskLimits};
pub use teams::{TeamActivity, TeamSummary, TeamsQuery, TeamsWorker};
pub use watcher::Watched;
pub use watchers::PaneScreen;
#[cfg(test)]
pub use watchers::{match_counts, patch};

use super::event::Event;
use crate::mailbox::Mailbox;
use crate::services::worktrees;
use crate::team::error::{Context, Result};

/// How long quitting waits for commands that are still queued.
const DRAIN_TIMEOUT: Duration = Duration::from_secs(1);

pub struct Workers {
    query: SnapshotQuery,
    reader: Sender<reader::Signal>,
    writer: Sender<WriterMessage>,
    pub watchers: watchers::Watchers,
    pub searcher: searcher::Searcher,
}

enum WriterMessage {
    Execute(Command),
    /// In turn with the commands, so that it sees the tasks that they add.
    PreviewImport(ImportSource),
    FindFinished,
    /// The screen has moved on to a mailbox that replaced this one.
    Reopen,
    /// Dropped when the messages before it are done.
    Marker(#[expect(dead_code, reason = "only its drop matters")] Sender<()>),
}

impl Workers {
    pub fn start(mailbox: Mailbox, query: SnapshotQuery, events: UnboundedSender<Event>) -> Result<Self> {
        let (writer, inbox) = mpsc::channel();
        let writing = Mailbox::open(mailbox.path())?;
        let outcomes = events.clone();
        spawn("writer", move || write(writing, &inbox, &outcomes))?;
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
        let _ = self.writer.send(WriterMessage::Execute(command));
    }

    pub fn preview_import(&self, source: ImportSource) {
        let _ = self.writer.send(WriterMessage::PreviewImport(source));
    }

    pub fn find_finished(&self) {
        let _ = self.writer.send(WriterMessage::FindFinished);
    }

    /// Says whether every command has finished.
    pub fn drain(&self) -> bool {
        let (marker, reached) = mpsc::channel();
        let _ = self.writer.send(WriterMessage::Marker(marker));
        reached.recv_timeout(DRAIN_TIMEOUT) != Err(RecvTimeoutError::Timeout)
    }
}

fn write(mut mailbox: Mailbox, inbox: &Receiver<WriterMessage>, events: &UnboundedSender<Event>) {
    for message in inbox {
        match message {
            WriterMessage::Execute(command) if command.needs_this_terminal() => {
                run_aside("panes", &mailbox, events, |mailbox| Ok(execute(mailbox, command)));
            }
            // The command is about the mailbox on screen, so a replacement is not followed here.
            WriterMessage::Execute(command) => drop(events.send(execute(&mailbox, command))),
            WriterMessage::PreviewImport(source @ ImportSource::Issues(_)) => {
                run_aside("issues", &mailbox, events, move |mailbox| {
                    source.preview(mailbox).map(Event::ImportPreviewed)
                });
            }
            WriterMessage::PreviewImport(source) => {
                drop(events.send(source.preview(&mailbox).map_or_else(Event::Failed, Event::ImportPreviewed)));
            }
            WriterMessage::FindFinished => {
                run_aside("clean", &mailbox, events, |mailbox| worktrees::finished(mailbox).map(Event::FinishedFound));
            }
            WriterMessage::Reopen => drop(mailbox.follow_replacement()),
            WriterMessage::Marker(_) => {}
        }
    }
}

fn execute(mailbox: &Mailbox, command: Command) -> Event {
    let outcome = command.execute(mailbox.as_person());
    Event::CommandFinished(command, outcome)
}

/// For what runs other programs. It gets a thread and a connection of its own, and so holds up no command.
fn run_aside(
    name: &str,
    mailbox: &Mailbox,
    events: &UnboundedSender<Event>,
    work: impl FnOnce(&Mailbox) -> Result<Event> + Send + 'static,
) {
    let folder = mailbox.path().to_owned();
    let outcomes = events.clone();
    let run = move || {
        let outcome = Mailbox::open(&folder).and_then(|mailbox| work(&mailbox));
        let _ = outcomes.send(outcome.unwrap_or_else(Event::Failed));
    };
    if let Err(error) = spawn(name, run) {
        let _ = events.send(Event::Failed(error));
    }
}

fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> Result<()> {
    std::thread::Builder::new().name(name.to_owned()).spawn(work).map(drop).context("start a thread")
}
