//! Loads a snapshot whenever the mailbox, someone's presence or the query has changed.

use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use tokio::sync::mpsc::UnboundedSender;

use super::background::Jobs;
use super::{Job, Snapshot, SnapshotQuery};
use crate::console::event::Event;
use crate::mailbox::{Bell, Mailbox, PresenceGuard};
use crate::team::error::Result;
use crate::team::id::RequestId;
use crate::team::member::{Member, Who};
use crate::team::presence::Presence;
use crate::team::time::Time;
use crate::team::usage::Usage;

/// Presence rings no bell, and a death has to show within a second.
const PRESENCE_CHECK: Duration = Duration::from_millis(700);
/// Some of a snapshot depends on the time alone.
const RELOAD: Duration = Duration::from_secs(10);

pub enum Signal {
    Bell,
    Query(SnapshotQuery),
}

/// Cheap to read, and different whenever a snapshot would be.
struct Fingerprint {
    query: SnapshotQuery,
    version: i64,
    presence: Vec<(Presence, Option<Usage>)>,
    abandoned: Vec<RequestId>,
}

struct Reader {
    mailbox: Mailbox,
    query: SnapshotQuery,
    signals: Sender<Signal>,
    writer: Sender<Job>,
    bell: Bell,
    _attending: PresenceGuard,
    loaded: Option<(Fingerprint, Instant)>,
    /// How many members had retired, and those of them whom `:up` would start.
    retired: (usize, Vec<Who>),
}

pub fn start(
    mailbox: Mailbox,
    query: SnapshotQuery,
    events: UnboundedSender<Event>,
    writer: Sender<Job>,
) -> Result<Sender<Signal>> {
    let (signals, inbox) = mpsc::channel();
    let (bell, attending) = attend(&mailbox, &signals)?;
    let reader = Reader {
        mailbox,
        query,
        signals: signals.clone(),
        writer,
        bell,
        _attending: attending,
        loaded: None,
        retired: Default::default(),
    };
    let background = super::background::start(&reader.mailbox, &events)?;
    super::spawn("reader", move || reader.run(&inbox, &events, &background))?;
    Ok(signals)
}

fn attend(mailbox: &Mailbox, signals: &Sender<Signal>) -> Result<(Bell, PresenceGuard)> {
    let signals = signals.clone();
    Ok((mailbox.listen(move || drop(signals.send(Signal::Bell))), mailbox.as_person().attend()?))
}

impl Reader {
    fn run(mut self, inbox: &Receiver<Signal>, events: &UnboundedSender<Event>, background: &Jobs) {
        while !events.is_closed() {
            match self.load_if_changed() {
                Ok(None) => {}
                Ok(Some((snapshot, has_presence_changed))) => {
                    let _ = events.send(Event::Loaded(Box::new(snapshot)));
                    background.wake(has_presence_changed);
                }
                Err(error) => {
                    self.loaded = None;
                    let _ = events.send(Event::LoadFailed(error));
                }
            }
            let first = inbox.recv_timeout(self.bell.poll_interval().min(PRESENCE_CHECK));
            for signal in first.into_iter().chain(inbox.try_iter()) {
                if let Signal::Query(query) = signal {
                    self.query = query;
                }
            }
        }
    }

    /// Also says whether anyone's presence has changed.
    fn load_if_changed(&mut self) -> Result<Option<(Snapshot, bool)>> {
        if self.mailbox.follow_replacement()? {
            let _ = self.writer.send(Job::Reopen);
            (self.bell, self._attending) = attend(&self.mailbox, &self.signals)?;
            self.loaded = None;
        }
        let version = self.mailbox.version()?;
        let abandoned = self.mailbox.abandoned_dialogs()?;
        if let Some((loaded, at)) = &self.loaded
            && loaded.query == self.query
            && loaded.version == version
            && loaded.abandoned == abandoned
            && at.elapsed() < RELOAD
            && loaded.presence == presence_of(&self.mailbox.roster()?)
        {
            return Ok(None);
        }
        let mut snapshot = Snapshot::load(self.mailbox.as_person(), &self.query)?;
        if self.query.offline && snapshot.shutdown.is_none() {
            self.add_retired(&mut snapshot)?;
        }
        let presence = presence_of(&snapshot.members);
        let has_presence_changed = self.loaded.as_ref().is_none_or(|(loaded, _)| loaded.presence != presence);
        self.loaded = Some((Fingerprint { query: self.query.clone(), version, presence, abandoned }, Instant::now()));
        Ok(Some((snapshot, has_presence_changed)))
    }

    /// There may be very many, so they are read again only when their number changes.
    fn add_retired(&mut self, snapshot: &mut Snapshot) -> Result<()> {
        if self.retired.0 != snapshot.retired {
            let mut members = self.mailbox.members()?;
            members.retain(|member| snapshot.member(member.id).is_none());
            self.retired = (snapshot.retired, self.mailbox.to_bring_back(&members)?);
        }
        snapshot.to_bring_back.extend_from_slice(&self.retired.1);
        Ok(())
    }
}

/// Leaves out the time last seen, so that an agent's every command does not cause a reload.
fn presence_of(members: &[Member]) -> Vec<(Presence, Option<Usage>)> {
    members
        .iter()
        .map(|member| (Presence { last_seen: Time(0), ..member.presence.clone() }, member.usage.clone()))
        .collect()
}
