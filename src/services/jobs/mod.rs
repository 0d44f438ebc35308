//! Carries out a team's slow work. This file says what each job does, and `runner` when and where it runs.

mod exit;
mod runner;

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

pub use exit::{delay_exit, prepare_exit};
pub use runner::Runner;

use super::{autopilot, conditions, handover, launch, panes, promotion, usage, work, worktrees};
use crate::mailbox::Mailbox;
use crate::team::error::{Code, Result};
use crate::team::job::{Job, MOST_STARTS, Routine, StoredJob};

const SECOND: Duration = Duration::from_secs(1);

/// What carries a stored job out. It is [`run`], except in the demo.
pub type Executor = fn(&Mailbox, &Job) -> Result<String>;

/// Does at once, on this thread, what an open console would come to do.
#[cfg(feature = "test-support")]
pub fn run_until_idle(mailbox: &Mailbox) -> Result<()> {
    loop {
        for &routine in Routine::ALL {
            run_routine(mailbox, routine, &Mutex::default());
        }
        let Some(_lock) = mailbox.lock_jobs()? else { return Ok(()) };
        match mailbox.jobs()?.iter().find(|stored| stored.is_unfinished()) {
            Some(stored) => run_stored(mailbox, stored, run)?,
            None => return Ok(()),
        }
    }
}

/// The caller has the lock, so a job that is stored as running was cut off. Fails only if the mailbox does.
fn run_stored(mailbox: &Mailbox, stored: &StoredJob, execute: Executor) -> Result<()> {
    if !mailbox.as_system().start_job(stored.id)? {
        return Ok(());
    }
    let outcome = if stored.starts < MOST_STARTS {
        execute(mailbox, &stored.job)
    } else {
        Err(Code::System.error(format!("it was cut off {MOST_STARTS} times"), "Ask for it again."))
    };
    launch::jobs::remove_secrets(mailbox, &stored.job);
    // If even this fails, the job is left to run again, so that no work is left with nothing to move it on.
    match (&stored.job, &outcome) {
        (Job::Check(review), Err(error)) => work::give_up_check(mailbox, *review, error)?,
        (Job::Land(review), Err(error)) => work::give_up_landing(mailbox, *review, error)?,
        (Job::StartAgent(run), Err(error)) => autopilot::give_up_start(mailbox, *run, error)?,
        _ => {}
    }
    mailbox.as_system().end_job(stored.id, outcome)
}

/// Returns what to tell the person.
pub fn run(mailbox: &Mailbox, job: &Job) -> Result<String> {
    match job {
        Job::Check(review) => work::check(mailbox, *review).map(|()| String::new()),
        Job::Land(review) => work::land(mailbox, *review),
        Job::AfterLanding(review) => work::after_landing(mailbox, *review).map(|()| String::new()),
        Job::Remove(removal) => worktrees::remove(mailbox, removal),
        Job::Publish(item) => mailbox.as_system().publish_decision(*item, promotion::publish).map(|()| String::new()),
        Job::CloseWindow(name) => close_window(mailbox, name),
        Job::Launch(job) => launch::jobs::launch(mailbox, job),
        Job::Relaunch(names) => launch::jobs::relaunch(mailbox, names),
        Job::StartAgent(run) => autopilot::start(mailbox, *run).map(|()| String::new()),
        Job::ParkAgent(run) => autopilot::park(mailbox, *run).map(|()| String::new()),
        Job::EndAgent(run) => autopilot::end(mailbox, *run).map(|()| String::new()),
        Job::Kill(name, host) => launch::kill::kill(mailbox, name, *host),
        Job::HandOver(id, _) => handover::carry_out(mailbox, *id),
        Job::PruneSnapshots => work::snapshots::prune_daily(mailbox).map(|()| String::new()),
        Job::Routine(routine) => try_routine(mailbox, *routine, &Mutex::default()).map(|_| String::new()),
    }
}

fn close_window(mailbox: &Mailbox, name: &str) -> Result<String> {
    Ok(if launch::close_window(&launch::recorded(mailbox, mailbox.find_agent(name)?)?)? {
        format!("Closed the window of {name}")
    } else {
        format!("{name} no longer runs in the window that we opened")
    })
}

/// Returns how soon it has to run again even if the mailbox stays as it is.
fn run_routine(mailbox: &Mailbox, routine: Routine, watch: &Mutex<conditions::Watch>) -> Option<Duration> {
    let outcome = try_routine(mailbox, routine, watch);
    // Timers keep their own record, since any process runs them.
    if routine != Routine::Timers || outcome.is_err() {
        // If this fails too, the mailbox is at fault, and its reader says so.
        let _ = mailbox.as_system().record_routine(routine, outcome.as_ref().err());
    }
    outcome.unwrap_or(Some(10 * SECOND))
}

fn try_routine(mailbox: &Mailbox, routine: Routine, watch: &Mutex<conditions::Watch>) -> Result<Option<Duration>> {
    Ok(match routine {
        Routine::Timers => {
            mailbox.as_system().run_due_timers()?;
            mailbox.as_system().queue_daily_pruning()?;
            mailbox.has_running_timers()?.then_some(SECOND)
        }
        Routine::Starts => work::record_starts(mailbox).map(|()| None)?,
        Routine::Panes => panes::serve_all(mailbox)?.then_some(SECOND / 2),
        Routine::Launches => launch::watch(mailbox)?,
        Routine::PullRequests => work::watch_pull_requests(mailbox)?,
        Routine::Autopilot => autopilot::steer(mailbox)?,
        Routine::Usage => {
            usage::follow_all(mailbox)?;
            (!mailbox.followed_members().is_empty()).then_some(2 * SECOND)
        }
        Routine::Conditions => {
            watch.lock().unwrap_or_else(PoisonError::into_inner).check(mailbox)?.then_some(5 * SECOND)
        }
        Routine::Merges => {
            let is_any_waiting = [work::detect_merges(mailbox)?, work::watch_broken_bases(mailbox)?].contains(&true);
            is_any_waiting.then_some(SECOND)
        }
    })
}

/// However busy the team is, a routine waits this long between two starts.
const fn least_interval(routine: Routine) -> Duration {
    match routine {
        Routine::Timers | Routine::Starts | Routine::Panes | Routine::Launches | Routine::Merges => {
            Duration::from_millis(50)
        }
        Routine::Autopilot => Duration::from_millis(100),
        Routine::Usage => Duration::from_millis(500),
        Routine::PullRequests => SECOND,
        Routine::Conditions => Duration::from_secs(5),
    }
}
