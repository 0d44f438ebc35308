//! Starts one team's jobs as they come due, each lane on a thread of its own.
//!
//! Stored jobs run under the team's lock, which is taken only while there are some, so a console that is idle or
//! suspended keeps no other from them. Routines need no lock, since agents run them too. A quiet team has no thread
//! and no open mailbox.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

use super::{Executor, SECOND, least_interval, run_routine, run_stored};
use crate::mailbox::{Lock, Mailbox};
use crate::services::conditions;
use crate::team::error::{Context, Result};
use crate::team::job::{Lane, Routine};

/// Presence can change with nothing written, so every routine runs this often.
const LONGEST_INTERVAL: Duration = Duration::from_mins(1);
/// A connection that no job has needed for this long is closed.
const CONNECTION_KEPT_FOR: Duration = Duration::from_secs(6);
/// Most routines end within this, so the next one waits for that connection. Each more costs half a megabyte.
const CONNECTION_WAIT: Duration = Duration::from_millis(20);

pub struct Runner {
    folder: PathBuf,
    execute: Executor,
    /// Asks for a tick.
    wake: Arc<dyn Fn() + Send + Sync>,
    /// Each running job has it, so it lasts until they have ended, even if the runner does not.
    lock: Weak<Lock>,
    busy: Vec<Lane>,
    ended: (Sender<Ended>, Receiver<Ended>),
    schedules: HashMap<Routine, Schedule>,
    conditions: Arc<Mutex<conditions::Watch>>,
    /// When to look for stored jobs.
    next_poll: Instant,
    /// The idle connections, with when each was last used.
    connections: Vec<(Mailbox, Instant)>,
    last_start: Instant,
}

struct Schedule {
    earliest: Instant,
    due: Instant,
}

struct Ended {
    lane: Lane,
    mailbox: Mailbox,
    /// How soon the lane has to run again.
    again: Option<Duration>,
}

impl Runner {
    pub fn new(folder: &Path, execute: Executor, wake: impl Fn() + Send + Sync + 'static) -> Self {
        let now = Instant::now();
        Self {
            folder: folder.to_owned(),
            execute,
            wake: Arc::new(wake),
            lock: Weak::new(),
            busy: Vec::new(),
            ended: mpsc::channel(),
            schedules: Routine::ALL.iter().map(|routine| (*routine, Schedule { earliest: now, due: now })).collect(),
            conditions: Arc::default(),
            next_poll: now,
            connections: Vec::new(),
            last_start: now,
        }
    }

    /// The mailbox or someone's presence has changed.
    pub fn note_change(&mut self) {
        self.next_poll = Instant::now();
        for schedule in self.schedules.values_mut() {
            schedule.due = schedule.earliest;
        }
    }

    /// Starts what is due, and returns when more will be. It never waits for a job, nor for the mailbox's lock.
    pub fn tick(&mut self) -> Instant {
        let now = Instant::now();
        self.collect_ended(now);
        if self.start_stored(now).and_then(|()| self.start_routines(now)).is_err() {
            // Whoever reads the mailbox says why it cannot be used.
            return now + SECOND;
        }
        self.connections.retain(|(_, used)| now < *used + CONNECTION_KEPT_FOR);
        self.next_routine().map_or(self.next_poll, |(_, at)| at.min(self.next_poll))
    }

    /// The idle routine that is due first, and when it may start.
    fn next_routine(&self) -> Option<(Routine, Instant)> {
        let idle = self.schedules.iter().filter(|(routine, _)| !self.busy.contains(&Lane::Routine(**routine)));
        let (routine, Schedule { due, .. }) = idle.min_by_key(|(_, schedule)| schedule.due)?;
        let all_are_in_use = self.connections.is_empty() && !self.busy.is_empty();
        Some((*routine, if all_are_in_use { (self.last_start + CONNECTION_WAIT).max(*due) } else { *due }))
    }

    fn collect_ended(&mut self, now: Instant) {
        for Ended { lane, mailbox, again } in self.ended.1.try_iter() {
            self.busy.retain(|busy| *busy != lane);
            self.connections.push((mailbox, now));
            let schedule = if let Lane::Routine(routine) = lane { self.schedules.get_mut(&routine) } else { None };
            let due = schedule.map_or(&mut self.next_poll, |schedule| &mut schedule.due);
            *due = (*due).min(now + again.unwrap_or(LONGEST_INTERVAL));
        }
    }

    fn start_stored(&mut self, now: Instant) -> Result<()> {
        if now < self.next_poll {
            return Ok(());
        }
        let mailbox = self.connection()?;
        let mut lock = self.lock.upgrade();
        let mut jobs = mailbox.jobs()?;
        jobs.retain(|stored| stored.is_unfinished());
        if lock.is_none() && !jobs.is_empty() {
            lock = mailbox.lock_jobs()?.map(Arc::new);
        }
        self.connections.push((mailbox, now));
        // The death of the console that has the lock rings no bell.
        self.next_poll = now + if jobs.is_empty() { LONGEST_INTERVAL } else { SECOND };
        let Some(lock) = lock else { return Ok(()) };
        self.lock = Arc::downgrade(&lock);
        let execute = self.execute;
        for stored in jobs {
            let lock = Arc::clone(&lock);
            self.start(stored.job.lane(), move |mailbox| {
                let _lock = lock;
                Some(run_stored(mailbox, &stored, execute).map_or(SECOND, |()| Duration::ZERO))
            })?;
        }
        Ok(())
    }

    fn start_routines(&mut self, now: Instant) -> Result<()> {
        while let Some((routine, _)) = self.next_routine().filter(|(_, at)| *at <= now) {
            let watch = Arc::clone(&self.conditions);
            self.start(Lane::Routine(routine), move |mailbox| run_routine(mailbox, routine, &watch))?;
            let schedule = Schedule { earliest: now + least_interval(routine), due: now + LONGEST_INTERVAL };
            self.schedules.insert(routine, schedule);
        }
        Ok(())
    }

    /// Does nothing if the lane is busy.
    fn start(&mut self, lane: Lane, work: impl FnOnce(&Mailbox) -> Option<Duration> + Send + 'static) -> Result<()> {
        if self.busy.contains(&lane) {
            return Ok(());
        }
        let mailbox = self.connection()?;
        let ended = self.ended.0.clone();
        let wake = Arc::clone(&self.wake);
        let run = move || {
            let again = work(&mailbox);
            let _ = ended.send(Ended { lane, mailbox, again });
            wake();
        };
        std::thread::Builder::new().name("job".to_owned()).spawn(run).context("start a thread")?;
        self.busy.push(lane);
        self.last_start = Instant::now();
        Ok(())
    }

    fn connection(&mut self) -> Result<Mailbox> {
        match self.connections.pop() {
            Some((mailbox, _)) if mailbox.check_in_place().is_ok() => Ok(mailbox),
            _ => Mailbox::open(&self.folder),
        }
    }
}
