//! Loads a snapshot whenever the mailbox, someone's presence or the query has changed.

use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use tokio::sync::mpsc::UnboundedSender;

use super::{Snapshot, SnapshotQuery, WriterMessage};
use crate::console::event::Event;
use crate::mailbox::{Bell, Mailbox, PresenceGuard};
use crate::team::error::Result;
use crate::team::id::RequestId;
use crate::team::members::member::{Member, Who};
use crate::team::members::presence::Presence;
use crate::team::members::usage::Usage;
use crate::team::time::Time;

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
    writer: Sender<WriterMessage>,
    bell: Bell,
    console_open: PresenceGuard,
    loaded: Option<(Fingerprint, Instant)>,
    /// How many members were long offline at the last count, and those of them whom `:up` would start.
    long_offline: (usize, Vec<Who>),
}

pub fn start(
    mailbox: Mailbox,
    query: SnapshotQuery,
    events: UnboundedSender<Event>,
    writer: Sender<WriterMessage>,
) -> Result<Sender<Signal>> {
    let (signals, inbox) = mpsc::channel();
    let (bell, console_open) = listen(&mailbox, &signals)?;
    let reader = Reader {
        mailbox,
        query,
        signals: signals.clone(),
        writer,
        bell,
        console_open,
        loaded: None,
        long_offline: Default::default(),
    };
    super::spawn("reader", move || reader.run(&inbox, &events))?;
    Ok(signals)
}

fn listen(mailbox: &Mailbox, signals: &Sender<Signal>) -> Result<(Bell, PresenceGuard)> {
    let signals = signals.clone();
    Ok((mailbox.listen(move || drop(signals.send(Signal::Bell))), mailbox.as_person().mark_console_open()?))
}

impl Reader {
    fn run(mut self, inbox: &Receiver<Signal>, events: &UnboundedSender<Event>) {
        while !events.is_closed() {
            match self.load_if_changed() {
                Ok(None) => {}
                Ok(Some(snapshot)) => {
                    let _ = events.send(Event::Loaded(Box::new(snapshot)));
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

    fn load_if_changed(&mut self) -> Result<Option<Snapshot>> {
        if self.mailbox.follow_replacement()? {
            let _ = self.writer.send(WriterMessage::Reopen);
            (self.bell, self.console_open) = listen(&self.mailbox, &self.signals)?;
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
        self.console_open.refresh();
        let mut snapshot = Snapshot::load(self.mailbox.as_person(), &self.query)?;
        if self.query.to_relaunch && snapshot.shutdown.is_none() {
            self.add_long_offline(&mut snapshot)?;
        }
        let presence = presence_of(&snapshot.members);
        self.loaded = Some((Fingerprint { query: self.query.clone(), version, presence, abandoned }, Instant::now()));
        Ok(Some(snapshot))
    }

    /// There may be very many, so they are read again only when their number changes.
    fn add_long_offline(&mut self, snapshot: &mut Snapshot) -> Result<()> {
        if self.long_offline.0 != snapshot.long_offline {
            let mut members = self.mailbox.members()?;
            members.retain(|member| snapshot.member(member.id).is_none());
            self.long_offline = (snapshot.long_offline, self.mailbox.to_relaunch(&members)?);
        }
        snapshot.to_relaunch.extend_from_slice(&self.long_offline.1);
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
