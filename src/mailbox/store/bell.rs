//! Wakes other processes after a commit.
//!
//! The database's own files change before a commit is visible, so watching them wakes readers
//! too early and then never again. The bell is a file written after the commit.

use std::os::unix::fs::FileExt;
use std::time::Duration;

use notify::{Config, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

use super::folder::{Folder, open_small};
use crate::mailbox::Mailbox;
use crate::system::private;

/// A sender can die between its commit and the bell, so listeners also look this often.
const RECHECK: Duration = Duration::from_secs(1);
/// How often to look when the system has no watcher left to give.
const POLL: Duration = Duration::from_millis(50);

/// A failure is no reason to fail a write that is already on disk: listeners recheck.
pub fn ring(folder: &Folder) {
    let _ = open_small(&folder.bell_dir().join("bell")).and_then(|bell| bell.write_at(b"!", 0));
}

fn watch(folder: &Folder, on_commit: impl Fn() + Send + 'static) -> notify::Result<RecommendedWatcher> {
    let bell_dir = folder.bell_dir();
    let _ = private::create_dir(&bell_dir);
    // The default mask also reports opens, which listeners would cause themselves.
    let config = Config::default().with_event_kinds(EventKindMask::CORE);
    let mut watcher = RecommendedWatcher::new(move |_| on_commit(), config)?;
    watcher.watch(&bell_dir, RecursiveMode::NonRecursive)?;
    Ok(watcher)
}

/// Listens until dropped. Start listening, then query, then block.
pub struct Bell {
    watcher: Option<RecommendedWatcher>,
}

impl Bell {
    /// The longest a listener may block before it looks for itself.
    pub const fn poll_interval(&self) -> Duration {
        if self.watcher.is_some() { RECHECK } else { POLL }
    }
}

impl Mailbox {
    /// Rings the bell, and says whether that could be heard.
    pub fn bell_works(&self) -> bool {
        let (heard, hearing) = std::sync::mpsc::channel();
        let _bell = self.listen(move || heard.send(()).unwrap_or_default());
        ring(&self.folder);
        hearing.recv_timeout(RECHECK).is_ok()
    }

    /// Calls `on_commit` from another thread after each commit.
    pub fn listen(&self, on_commit: impl Fn() + Send + 'static) -> Bell {
        if std::env::var_os("TELEPATHY_POLL").is_some() {
            return Bell { watcher: None };
        }
        Bell { watcher: watch(&self.folder, on_commit).ok() }
    }
}
