//! One thread that runs the jobs of every watched team, and reads what waits in those that are not on screen.
//!
//! A quiet team costs two file look-ups a second. Its mailbox is opened only to read what changed.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant, SystemTime};

use tokio::sync::mpsc::UnboundedSender;

use crate::console::demo;
use crate::console::event::Event;
use crate::mailbox::{Mailbox, PresenceGuard, Stamp, StampedFiles};
use crate::services::jobs::{self, Runner};
use crate::services::registry;
use crate::services::teams::{self, KnownTeam};
use crate::team::error::Result;
use crate::team::job::StoredJob;
use crate::team::mail::message::Message;
use crate::team::requests::Request;

const INTERVAL: Duration = Duration::from_secs(1);
/// A member can go offline with nothing written, so even an unchanged mailbox is read this often.
const PRESENCE_CHECK: Duration = Duration::from_mins(5);

#[derive(Clone, Debug, PartialEq)]
pub struct TeamSummary {
    pub team: KnownTeam,
    /// `None` for the team on screen, and while watching is off.
    pub activity: Option<Result<TeamActivity>>,
}

impl TeamSummary {
    pub fn activity(&self) -> Option<&TeamActivity> {
        self.activity.as_ref()?.as_ref().ok()
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct TeamActivity {
    pub online: usize,
    /// In the order to take them, without their text.
    pub waiting: Vec<Request>,
    pub latest_for_person: Option<Message>,
    pub jobs: Vec<StoredJob>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct TeamsQuery {
    /// The mailbox on screen, which has a reader of its own.
    pub current: PathBuf,
    /// The demo knows no other team.
    pub is_demo: bool,
    pub watch: bool,
}

enum Signal {
    Query(TeamsQuery),
    /// The team on screen has changed.
    Changed,
    JobEnded,
}

/// The console's end of the thread.
pub struct TeamsWorker {
    query: TeamsQuery,
    signals: Sender<Signal>,
}

impl TeamsWorker {
    pub fn start(query: TeamsQuery, events: UnboundedSender<Event>) -> Result<Self> {
        let (signals, inbox) = mpsc::channel();
        let watcher = TeamsWatcher {
            query: query.clone(),
            signals: signals.clone(),
            known: Vec::new(),
            listed_at: [None; 2],
            watched: HashMap::new(),
        };
        super::spawn("teams", move || watcher.run(&inbox, &events))?;
        Ok(Self { query, signals })
    }

    pub fn follow(&mut self, current: &Path, watch: bool) {
        if self.query.current != current || self.query.watch != watch {
            self.query = TeamsQuery { current: current.to_owned(), watch, ..self.query };
            let _ = self.signals.send(Signal::Query(self.query.clone()));
        }
    }

    /// Passes on what the reader has heard, so that jobs of the team on screen need not wait for the next poll.
    pub fn note_change(&self) {
        let _ = self.signals.send(Signal::Changed);
    }
}

struct TeamsWatcher {
    query: TeamsQuery,
    signals: Sender<Signal>,
    known: Vec<KnownTeam>,
    /// When the list had last changed, at each of the last two polls.
    listed_at: [Option<SystemTime>; 2],
    watched: HashMap<PathBuf, WatchedTeam>,
}

impl TeamsWatcher {
    fn run(mut self, inbox: &Receiver<Signal>, events: &UnboundedSender<Event>) {
        let mut reported = None;
        let mut next_poll = Instant::now();
        while !events.is_closed() {
            if next_poll <= Instant::now() {
                next_poll = Instant::now() + INTERVAL;
                let summaries = self.poll();
                if reported.as_ref() != Some(&summaries) {
                    let _ = events.send(Event::TeamsRead(reported.insert(summaries).clone()));
                }
            }
            let next = self.watched.values_mut().map(|team| team.runner.tick()).fold(next_poll, Instant::min);
            let first = inbox.recv_timeout(next.saturating_duration_since(Instant::now()));
            for signal in first.into_iter().chain(inbox.try_iter()) {
                match signal {
                    Signal::Query(query) => {
                        self.query = query;
                        next_poll = Instant::now();
                    }
                    Signal::Changed => {
                        self.watched.entry(self.query.current.clone()).and_modify(|team| team.runner.note_change());
                    }
                    Signal::JobEnded => {}
                }
            }
        }
    }

    fn poll(&mut self) -> Vec<TeamSummary> {
        // The list is read twice after a change, since a second one within the file clock's resolution would not show.
        let changed_at = registry::teams_changed_at();
        if !self.query.is_demo && self.listed_at != [changed_at; 2] {
            self.listed_at = [self.listed_at[1], changed_at];
            self.known = teams::known();
        }
        let others = self.known.iter().map(|team| &team.mailbox).filter(|_| self.query.watch);
        let mut wanted: Vec<&PathBuf> = others.filter(|mailbox| **mailbox != self.query.current).collect();
        wanted.push(&self.query.current);
        self.watched.retain(|mailbox, _| wanted.contains(&mailbox));
        for mailbox in wanted {
            let team = self
                .watched
                .entry(mailbox.clone())
                .or_insert_with(|| WatchedTeam::new(mailbox, self.query.is_demo, &self.signals));
            team.poll(mailbox, *mailbox == self.query.current);
        }
        let activity = |team: &KnownTeam| self.watched.get(&team.mailbox)?.activity.clone();
        self.known.iter().map(|team| TeamSummary { team: team.clone(), activity: activity(team) }).collect()
    }
}

struct WatchedTeam {
    runner: Runner,
    files: StampedFiles,
    stamp: Stamp,
    next_read: Instant,
    activity: Option<Result<TeamActivity>>,
    /// Kept for the team on screen too, so that switching never leaves a team without a console.
    console_open: Option<PresenceGuard>,
}

impl WatchedTeam {
    fn new(mailbox: &Path, is_demo: bool, signals: &Sender<Signal>) -> Self {
        let execute = if is_demo { demo::run_job } else { jobs::run };
        let signals = signals.clone();
        Self {
            runner: Runner::new(mailbox, execute, move || drop(signals.send(Signal::JobEnded))),
            files: StampedFiles::of(mailbox),
            stamp: Stamp::default(),
            next_read: Instant::now(),
            activity: None,
            console_open: None,
        }
    }

    fn poll(&mut self, folder: &Path, is_on_screen: bool) {
        let before = std::mem::replace(&mut self.stamp, self.files.stamp());
        if !self.stamp.is_of_same_database(before) {
            self.console_open = None;
        }
        if is_on_screen {
            self.activity = None;
            if self.console_open.is_none() {
                let _ = self.open(folder);
            }
            return;
        }
        let has_changed = self.stamp != before;
        if has_changed || self.activity.is_none() || self.next_read <= Instant::now() {
            self.next_read = Instant::now() + if has_changed { Duration::ZERO } else { PRESENCE_CHECK };
            self.runner.note_change();
            let activity = self.open(folder).and_then(|mailbox| read_activity(&mailbox));
            if activity.is_err() {
                self.console_open = None;
            }
            self.activity = Some(activity);
        }
    }

    fn open(&mut self, folder: &Path) -> Result<Mailbox> {
        let mailbox = Mailbox::open(folder)?;
        if self.console_open.is_none() {
            self.console_open = Some(mailbox.as_person().mark_console_open()?);
        }
        Ok(mailbox)
    }
}

fn read_activity(mailbox: &Mailbox) -> Result<TeamActivity> {
    let person = mailbox.as_person();
    person.read_transaction(|| {
        let mut waiting = person.request_queue()?;
        waiting.retain(Request::needs_person);
        Ok(TeamActivity {
            online: person.roster()?.iter().filter(|member| member.presence.online).count(),
            waiting,
            latest_for_person: person.latest_for_person()?,
            jobs: person.jobs()?,
        })
    })
}
