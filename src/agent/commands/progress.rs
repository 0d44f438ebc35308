//! How far a long job has got, on standard error. A quick one says nothing.

use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

const QUIET_AT_FIRST: Duration = Duration::from_millis(500);

pub struct ProgressBar {
    doing: &'static str,
    on_terminal: bool,
    due: Instant,
    shown: bool,
}

impl ProgressBar {
    pub fn new(doing: &'static str) -> Self {
        Self { doing, on_terminal: io::stderr().is_terminal(), due: Instant::now() + QUIET_AT_FIRST, shown: false }
    }

    /// With a `total` of 0, `done` is a count of bytes.
    pub fn show(&mut self, done: usize, total: usize) {
        if Instant::now() < self.due {
            return;
        }
        let amount = (done * 100)
            .checked_div(total)
            .map_or_else(|| format!("{} MB", done / 1_000_000), |share| format!("{}%", share.min(100)));
        let (end, pause) = if self.on_terminal { ('\r', 100) } else { ('\n', 2000) };
        let _ = write!(io::stderr(), "{}… {amount}{end}", self.doing);
        self.due = Instant::now() + Duration::from_millis(pause);
        self.shown = true;
    }
}

impl Drop for ProgressBar {
    fn drop(&mut self) {
        if self.shown && self.on_terminal {
            let _ = write!(io::stderr(), "\x1b[K");
        }
    }
}
