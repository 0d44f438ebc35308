//! What no hook reports about a session in a daemon: a turn that failed, and a window that was closed.
//! Its waker, which runs for as long as the session does, looks out for both.

use std::time::{Duration, Instant};

use super::Hook;
use crate::hosts::transcript::last_records;
use crate::hosts::{Daemon, TurnRecord};
use crate::system::disk::resolved;
use crate::system::process::{self, Running};
use crate::team::error::Result;
use crate::team::members::session::{Process, SessionState};

/// Looking for a resumed window reads every process.
const SEARCH_EVERY: Duration = Duration::from_secs(2);

pub struct DaemonWatcher<'a> {
    hook: &'a Hook<'a>,
    daemon: &'a Daemon,
    /// The transcript's length when it was last read.
    read_at: u64,
    /// The daemon does not say which program shows a session, so these are all that might. Empty if that is unknown.
    windows: Vec<Process>,
    searched: Option<Instant>,
}

impl<'a> DaemonWatcher<'a> {
    pub fn new(hook: &'a Hook<'a>, daemon: &'a Daemon) -> Result<Self> {
        let mut watcher = Self { hook, daemon, read_at: 0, windows: Vec::new(), searched: None };
        watcher.windows = match hook.agent.running_launch(&hook.agent.me()?.name)?.and_then(|launch| launch.process) {
            Some(window) => vec![window],
            None => watcher.find_windows(|_| true),
        };
        Ok(watcher)
    }

    pub fn look(&mut self) -> Result<()> {
        let Some(state) = self.hook.agent.activity().map(|activity| activity.state) else { return Ok(()) };
        if matches!(state, SessionState::Working | SessionState::Prompting) {
            return match self.latest_turn_record() {
                Some(TurnRecord::Failed(failure)) => self.hook.failed(&failure),
                Some(TurnRecord::Interrupted) => self.hook.interrupted(),
                Some(TurnRecord::Started | TurnRecord::Completed) | None => Ok(()),
            };
        }
        if !self.windows.is_empty() && self.windows.iter().all(|window| process::is_running(*window) == Some(false)) {
            self.follow_closed_window(state);
        }
        Ok(())
    }

    /// The daemon keeps a closed session for a while, but its name is free at once, unless it is resumed.
    fn follow_closed_window(&mut self, state: SessionState) {
        let was_closed = self.searched.is_some();
        if state == SessionState::Ended && self.searched.is_some_and(|at| at.elapsed() < SEARCH_EVERY) {
            return;
        }
        // A turn that was run since then shows that some window has it again, however that was opened.
        let has_run_since = was_closed && state != SessionState::Ended;
        let id = &self.hook.input.session_id;
        let found = self.find_windows(|arguments| has_run_since || (self.daemon.resumes)(arguments, id));
        self.searched = found.is_empty().then(Instant::now);
        match (found.is_empty(), state) {
            (true, SessionState::Ended) => {}
            (true, _) => self.hook.show_afresh(SessionState::Ended),
            (false, SessionState::Ended) => self.hook.show_afresh(SessionState::Idle),
            (false, _) => {}
        }
        if !found.is_empty() {
            self.windows = found;
        }
    }

    fn find_windows(&self, counts: impl Fn(&[String]) -> bool) -> Vec<Process> {
        let folder = resolved(&self.hook.input.cwd);
        let mut running = process::named(self.hook.host.name.program());
        running.retain(|Running { arguments, working_folder, .. }| {
            (self.daemon.is_window)(arguments, working_folder.as_ref() == Some(&folder)) && counts(arguments)
        });
        running.into_iter().map(|window| window.process).collect()
    }

    /// `None` if the transcript has not grown since the last look.
    fn latest_turn_record(&mut self) -> Option<TurnRecord> {
        let transcript = self.hook.agent.source(self.hook.agent.id())?.transcript?;
        let length = transcript.path.metadata().ok().filter(|metadata| metadata.is_file())?.len();
        if std::mem::replace(&mut self.read_at, length) == length {
            return None;
        }
        (self.daemon.latest_turn)(&last_records(&transcript.path))
    }
}
