//! Sleeping on the bell with plain threads, so that the CLI and hooks start no runtime.

use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use crate::mailbox::{Bell, Mailbox, PresenceGuard};

pub struct Sleeper {
    bell: Bell,
    rung: Receiver<()>,
    presence: Option<PresenceGuard>,
}

impl Sleeper {
    pub fn new(mailbox: &Mailbox, presence: Option<PresenceGuard>) -> Self {
        let (ring, rung) = mpsc::sync_channel(1);
        let bell = mailbox.listen(move || {
            // A full channel already says that it rang.
            let _ = ring.try_send(());
        });
        Self { bell, rung, presence }
    }

    /// Returns after a commit, or when it is time to look anyway.
    pub fn sleep(&self, at_most: Duration) {
        let time = at_most.min(self.bell.poll_interval());
        if self.rung.recv_timeout(time) == Err(mpsc::RecvTimeoutError::Disconnected) {
            std::thread::sleep(time);
        }
        self.presence.iter().for_each(PresenceGuard::refresh);
    }
}
