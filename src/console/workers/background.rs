//! Work that waits for other programs, each kind on a thread of its own so that none holds up a command.

use std::sync::mpsc::{self, RecvTimeoutError, SyncSender};
use std::time::{Duration, Instant};

use tokio::sync::mpsc::UnboundedSender;

use crate::console::event::Event;
use crate::mailbox::{Mailbox, Person};
use crate::services::{conditions, journal, launch, panes, promotion, reviews, transcripts};
use crate::team::error::Result;

/// However busy the team is, a job waits this long between two runs.
const MIN_INTERVAL: Duration = Duration::from_millis(50);
const CONDITION_CHECK: Duration = Duration::from_secs(5);

/// A merge by hand rings no bell.
const LANDING_CHECK: Duration = Duration::from_secs(1);

const JOURNAL_CHECK: Duration = Duration::from_secs(10);

const TRANSCRIPT_CHECK: Duration = Duration::from_secs(2);

/// A pane's screen rings no bell.
const PANE_CHECK: Duration = Duration::from_millis(500);

/// A send on a job's channel makes it run again.
pub struct Jobs {
    on_any_change: Vec<SyncSender<()>>,
    /// It reads files of every member, which mail does not change.
    usage: SyncSender<()>,
}

impl Jobs {
    pub fn wake(&self, has_presence_changed: bool) {
        for job in self.on_any_change.iter().chain(has_presence_changed.then_some(&self.usage)) {
            // A full channel means that the job is already due to run.
            let _ = job.try_send(());
        }
    }
}

pub fn start(mailbox: &Mailbox, events: &UnboundedSender<Event>) -> Result<Jobs> {
    let mut checked: Option<Instant> = None;
    let mut conditions = conditions::Watch::default();
    let memory = move |person: Person<'_>| {
        person.publish_decisions(promotion::publish)?;
        if checked.is_none_or(|at| at.elapsed() >= CONDITION_CHECK) {
            checked = Some(Instant::now());
            conditions.settle(&person)?;
        }
        Ok(Some(CONDITION_CHECK))
    };

    let hooks = |person: Person<'_>| journal::note_outdated_hooks(&person).map(|()| Some(JOURNAL_CHECK));
    let landings = |person: Person<'_>| Ok(reviews::notice_landed(&person)?.then_some(LANDING_CHECK));
    let usage = |person: Person<'_>| transcripts::follow_all(&person).map(|()| Some(TRANSCRIPT_CHECK));
    let on_any_change = vec![
        repeat("hooks", mailbox, events, hooks)?,
        repeat("landings", mailbox, events, landings)?,
        repeat("launches", mailbox, events, |person: Person<'_>| launch::watch(&person))?,
        repeat("memory", mailbox, events, memory)?,
        repeat("panes", mailbox, events, serve_panes)?,
    ];
    Ok(Jobs { on_any_change, usage: repeat("usage", mailbox, events, usage)? })
}

/// For a team that is watched and not on screen: the jobs that its agents leave to an open console.
pub fn stand_in(mailbox: &Mailbox, events: &UnboundedSender<Event>) -> Result<SyncSender<()>> {
    repeat("stand-in", mailbox, events, |person| {
        Ok(serve_panes(person)?.into_iter().chain(launch::watch(&person)?).min())
    })
}

fn serve_panes(person: Person<'_>) -> Result<Option<Duration>> {
    Ok(panes::serve_all(&person)?.then_some(PANE_CHECK))
}

/// `job` returns how soon it has to run again even if nothing wakes it.
fn repeat(
    name: &str,
    mailbox: &Mailbox,
    events: &UnboundedSender<Event>,
    mut job: impl FnMut(Person<'_>) -> Result<Option<Duration>> + Send + 'static,
) -> Result<SyncSender<()>> {
    let mut mailbox = Mailbox::open(mailbox.path())?;
    let events = events.clone();
    let (wake, woken) = mpsc::sync_channel(1);
    let mut again = None;
    super::spawn(name, move || {
        while woken.recv_timeout(again.unwrap_or(Duration::MAX)) != Err(RecvTimeoutError::Disconnected) {
            // The reader reports a mailbox that is gone.
            let outcome = mailbox.follow_replacement().map_or(Ok(None), |_| job(mailbox.as_person()));
            again = outcome.unwrap_or_else(|error| {
                let _ = events.send(Event::Failed(error));
                None
            });
            std::thread::sleep(MIN_INTERVAL);
        }
    })?;
    Ok(wake)
}
