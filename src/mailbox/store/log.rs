//! SQLite's write-ahead log, as a file.
//!
//! SQLite would sync it inside each commit, while other writers queue and readers wait for the bell. We sync it after
//! the commit instead. The log is written in order, so one sync makes every earlier commit durable too, whoever made it.

use std::fs::File;
use std::path::Path;

use crate::team::error::{Code, Context, Result};

/// SQLite takes no lock on this file, so closing it releases none of SQLite's.
pub struct Log(File);

impl Log {
    /// Call it once a connection has read, since SQLite keeps the same file only for as long as one has.
    pub fn of(database: &Path) -> Result<Self> {
        let doing = "open the mailbox's log";
        // SQLite follows links, and puts the log beside the real file.
        let mut path = database.canonicalize().context(doing)?.into_os_string();
        path.push("-wal");
        let file = File::open(path).context(doing)?;
        // Without the lock, another process only closes with more care than it had to.
        let _ = file.try_lock_shared();
        Ok(Self(file))
    }

    pub fn sync(&self) -> Result<()> {
        self.0.sync_data().map_err(|cause| {
            Code::System.error(
                format!("the change was made, but the mailbox's disk did not confirm it: {cause}"),
                "Do not repeat it. Check the disk, since a restart of the machine may lose the change.",
            )
        })
    }

    pub fn is_empty(&self) -> bool {
        self.0.metadata().is_ok_and(|metadata| metadata.len() == 0)
    }

    /// Whether another connection has the mailbox open. This one may cease to count, so ask only when closing.
    pub fn is_shared(&self) -> bool {
        self.0.try_lock().is_err()
    }
}
