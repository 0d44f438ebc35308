//! OS file locks, which the kernel frees when their holder dies.

use crate::mailbox::Mailbox;
use std::fs::{File, TryLockError};
use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;

use super::folder::open_small;
use crate::team::error::{Code, Context, Result};

/// A holder may be suspended, so nobody waits for a lock for longer than this.
pub const TIMEOUT: Duration = Duration::from_secs(8);

/// Held until dropped.
#[derive(Debug)]
pub struct Lock(File);

impl Lock {
    /// `None` when another process has it.
    pub fn attempt(path: &Path) -> Result<Option<Self>> {
        let file = open(path)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Self(file))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(cause)) => Err(cause).context(format_args!("lock {}", path.display())),
        }
    }

    /// Probes with a shared lock, so that two probes never take each other for the holder.
    pub fn is_held(path: &Path) -> bool {
        File::open(path).is_ok_and(|file| file.try_lock_shared().is_err())
    }

    pub const fn file(&self) -> &File {
        &self.0
    }

    /// Queues for the lock. `purpose` says what its holder is doing, should it never let go.
    pub fn wait(path: &Path, purpose: &str) -> Result<Self> {
        Self::wait_up_to(path, TIMEOUT)?.ok_or_else(|| {
            Code::MailboxBusy.error(
                format!("another process has been {purpose} for {} seconds", TIMEOUT.as_secs()),
                "Nothing was changed. Try again; if it lasts, resume or end the suspended telepathy process.",
            )
        })
    }

    pub fn wait_up_to(path: &Path, timeout: Duration) -> Result<Option<Self>> {
        let lock = Self::attempt(path)?;
        if lock.is_some() || timeout.is_zero() {
            return Ok(lock);
        }
        // flock has no timeout. A thread that is given up on drops the lock as soon as it gets it.
        let file = open(path)?;
        let (locked, outcome) = mpsc::sync_channel(0);
        let queue = move || locked.send(file.lock().map(|()| Self(file)));
        std::thread::Builder::new().spawn(queue).context("start a thread")?;
        outcome.recv_timeout(timeout).ok().transpose().context(format_args!("lock {}", path.display()))
    }
}

impl Drop for Lock {
    /// Closing is not enough while a child that another thread forked still shares the file.
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}

impl Mailbox {
    /// `None` if another console has the draft of this number.
    pub fn lock_draft(&self, number: usize) -> Result<Option<Lock>> {
        Lock::attempt(&self.folder.lock_file(&format!("draft-{number}")))
    }
}

fn open(path: &Path) -> Result<File> {
    open_small(path).context(format_args!("open {}", path.display()))
}
