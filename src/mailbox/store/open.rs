//! Opening, creating and migrating the database. A file that is not ours to change is left alone.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::Duration;

use rusqlite::functions::FunctionFlags;
use rusqlite::{Connection, OpenFlags, Transaction, TransactionBehavior};

use super::lock;
use super::log::Log;
use super::sql::Json;
use crate::mailbox::{Clock, Folder, Lock, Mailbox};
use crate::system::{disk, private};
use crate::team::error::{Code, Context, Error, Result};
use crate::team::next_step::NextStep;
use crate::text::{mask_arguments, mask_secrets, normalize};

/// The schema version is the number of these that have run. Never edit a released one.
const MIGRATIONS: &[&str] = &[
    include_str!("migrations/001_mail.sql"),
    include_str!("migrations/002_protocol.sql"),
    include_str!("migrations/003_sessions.sql"),
    include_str!("migrations/004_search.sql"),
    include_str!("migrations/005_memory.sql"),
    include_str!("migrations/006_panes.sql"),
    include_str!("migrations/007_choices.sql"),
    include_str!("migrations/008_host_traits.sql"),
    include_str!("migrations/009_review.sql"),
    include_str!("migrations/010_supervision.sql"),
    include_str!("migrations/011_tasks.sql"),
    include_str!("migrations/012_launches.sql"),
    include_str!("migrations/013_attention.sql"),
    include_str!("migrations/014_jobs.sql"),
    include_str!("migrations/015_restrictions.sql"),
    include_str!("migrations/016_masking.sql"),
    include_str!("migrations/017_work.sql"),
    include_str!("migrations/018_checkouts.sql"),
    include_str!("migrations/019_checks.sql"),
    include_str!("migrations/020_comments.sql"),
    include_str!("migrations/021_autopilot.sql"),
    include_str!("migrations/022_backlog.sql"),
    include_str!("migrations/023_handovers.sql"),
    include_str!("migrations/024_worktrees.sql"),
    include_str!("migrations/025_pull_requests.sql"),
    include_str!("migrations/026_issues.sql"),
    include_str!("migrations/027_steps.sql"),
];
/// "TLPY", in the file's header.
const APPLICATION_ID: i32 = 0x544c_5059;
const PURE: FunctionFlags = FunctionFlags::SQLITE_UTF8.union(FunctionFlags::SQLITE_DETERMINISTIC);

impl Mailbox {
    pub fn open(path: &Path) -> Result<Self> {
        let folder = Folder::new(path);
        let metadata = match fs::metadata(folder.database()) {
            Ok(metadata) => metadata,
            Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => return Err(missing(&folder)),
            Err(cause) => return Err(Error::io(format_args!("open {}", folder.database().display()), &cause)),
        };
        folder.check_writable()?;
        let sql = connect(&folder.database()).map_err(|error| located(error, &folder))?;
        if sql.pragma_query_value(None, "application_id", |row| row.get::<_, i32>(0))? != APPLICATION_ID {
            return Err(located(damaged("it is not a telepathy mailbox"), &folder));
        }
        // A copy that was put here by hand may have another journal mode, and be open to other users.
        sql.pragma_update(None, "journal_mode", "WAL")?;
        let version = check_not_newer(&sql, &folder)?;
        if metadata.mode() & private::OTHERS != 0 {
            folder.make_private();
        }
        if version < MIGRATIONS.len() {
            let _lock = folder.lock_for_writing()?;
            if migrate(&sql, &folder)? {
                erase_old_content(&sql);
            }
        }
        let log = Log::of(&folder.database())?;
        let mailbox = Self { sql, log, folder, inode: metadata.ino(), clock: Clock::from_env() };
        mailbox.restore_packs()?;
        mailbox.follow_home()?;
        Ok(mailbox)
    }

    pub fn open_or_create(path: &Path) -> Result<Self> {
        let folder = Folder::new(path);
        if !folder.database().exists() {
            folder.create()?;
            folder.check_writable()?;
            let _lock = folder.lock_for_writing()?;
            if !folder.database().exists() {
                create(&folder)?;
            }
        }
        Self::open(path)
    }

    /// For a process that is about to end. Only the last connection has work to do in closing.
    pub fn close_for_exit(self) {
        if self.log.is_shared() {
            std::mem::forget(self);
        }
    }

    /// For a process that ends with connections open. It moves the log into `mailbox.db`, unless others are using it.
    pub fn checkpoint(self) -> Result<()> {
        self.sql.busy_timeout(Duration::ZERO)?;
        self.rows("PRAGMA wal_checkpoint(TRUNCATE)", (), |_| Ok(())).map(drop)
    }

    /// The first commit to an empty log has to sync its header. A process with time to spare can pay for that.
    pub fn start_log(&self) -> Result<()> {
        if self.log.is_empty()
            && let Some(_lock) = Lock::attempt(&self.folder.lock_file("write"))?
        {
            self.sql.pragma_update(None, "application_id", APPLICATION_ID)?;
        }
        Ok(())
    }

    pub fn check_integrity(&self) -> Result<()> {
        let verdict: String = self.value("PRAGMA quick_check(1)", ())?;
        if verdict == "ok" { Ok(()) } else { Err(located(damaged(verdict), &self.folder)) }
    }

    /// The kind of network file system that the mailbox is on, if it is on one.
    pub fn network_file_system(&self) -> Option<String> {
        disk::network_file_system(self.path())
    }

    /// For long-lived processes: moves on to the file that is at the path now. Says whether it did.
    pub fn follow_replacement(&mut self) -> Result<bool> {
        let replaced = self.check_in_place().is_err();
        if replaced {
            *self = Self::open(self.path())?;
        }
        Ok(replaced)
    }

    pub const fn is_same_file_as(&self, other: &Self) -> bool {
        self.inode == other.inode
    }

    /// SQLite would go on using a deleted file, and everything written to it would be lost.
    pub fn check_in_place(&self) -> Result<()> {
        if fs::metadata(self.folder.database()).is_ok_and(|metadata| metadata.ino() == self.inode) {
            return Ok(());
        }
        Err(Code::MailboxReplaced
            .error(
                format!("the mailbox at {} was deleted or replaced while in use", self.path().display()),
                "Nothing was written. Try again; if the mailbox is gone, join again.",
            )
            .then(NextStep::Join))
    }
}

pub fn connect(database: &Path) -> Result<Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let sql = Connection::open_with_flags(database, flags)?;
    sql.busy_timeout(lock::TIMEOUT)?;
    sql.set_prepared_statement_cache_capacity(64);
    // NORMAL leaves the sync after a commit to `Mailbox::write`.
    sql.execute_batch("PRAGMA synchronous = NORMAL; PRAGMA fullfsync = ON; PRAGMA foreign_keys = ON")?;
    // For a table that might spill to a file, even one row of a subquery, SQLite first sets up twenty pages of cache.
    sql.pragma_update(None, "temp_store", "MEMORY")?;
    // A slow reader, such as a stalled export, makes the log grow. This cuts it back afterwards.
    sql.pragma_update(None, "journal_size_limit", 4 << 20)?;
    sql.create_scalar_function("normalize", 1, PURE, |call| Ok(normalize(call.get_raw(0).as_str()?)))?;
    Ok(sql)
}

/// Builds the file under another name, so that `mailbox.db` is either whole or absent.
fn create(folder: &Folder) -> Result<()> {
    let unfinished = folder.path().join("new.db");
    // The log of a deleted database would otherwise be replayed into this one.
    for leftover in ["new.db", "new.db-journal", "new.db-wal", "new.db-shm", "mailbox.db-wal", "mailbox.db-shm"] {
        let _ = fs::remove_file(folder.path().join(leftover));
    }
    // SQLite gives the log and its index the mode of the database.
    private::file().write(true).open(&unfinished).context("create the mailbox")?;
    let sql = connect(&unfinished)?;
    // So that pruning can give space back.
    sql.execute_batch("PRAGMA auto_vacuum = INCREMENTAL")?;
    migrate(&sql, folder)?;
    sql.execute_batch("PRAGMA journal_mode = WAL")?;
    sql.close().map_err(|(_, cause)| cause)?;
    // Presence goes by member id, and this mailbox's ids start afresh.
    let _ = fs::remove_dir_all(folder.presence());
    let _ = fs::remove_dir_all(folder.usage());
    let _ = fs::remove_dir_all(folder.edits());
    fs::rename(&unfinished, folder.database()).context("create the mailbox")?;
    fs::File::open(folder.path()).and_then(|folder| folder.sync_all()).context("create the mailbox")
}

/// Says whether there was anything to do.
fn migrate(sql: &Connection, folder: &Folder) -> Result<bool> {
    sql.create_scalar_function(
        "mask_secrets",
        1,
        PURE,
        |call| Ok(mask_secrets(call.get_raw(0).as_str()?).to_string()),
    )?;
    sql.create_scalar_function("mask_arguments", 1, PURE, |call| {
        let Json::<Vec<String>>(words) = call.get(0)?;
        Ok(serde_json::Value::from(mask_arguments(&words)).to_string())
    })?;
    let transaction = Transaction::new_unchecked(sql, TransactionBehavior::Immediate)?;
    // Read again under the lock: another process may have migrated meanwhile.
    let due = &MIGRATIONS[check_not_newer(sql, folder)?..];
    for migration in due {
        sql.execute_batch(migration)?;
    }
    sql.pragma_update(None, "application_id", APPLICATION_ID)?;
    sql.pragma_update(None, "user_version", MIGRATIONS.len() as i64)?;
    transaction.commit()?;
    Ok(!due.is_empty())
}

/// What a migration has overwritten lingers in free space and in the log. The mailbox is usable even if this fails, as
/// it does on a disk with no room for a copy.
fn erase_old_content(sql: &Connection) {
    // The copy may be too large for memory.
    let _ = sql.execute_batch("PRAGMA temp_store = FILE; VACUUM; PRAGMA temp_store = MEMORY");
    let _ = sql.query_row("PRAGMA wal_checkpoint(TRUNCATE)", (), |_| Ok(()));
}

/// The file's schema version, if this program knows it.
pub fn check_not_newer(sql: &Connection, folder: &Folder) -> Result<usize> {
    let version: i64 = sql.pragma_query_value(None, "user_version", |row| row.get(0))?;
    usize::try_from(version).ok().filter(|version| *version <= MIGRATIONS.len()).ok_or_else(|| {
        let (path, known) = (folder.path().display(), MIGRATIONS.len());
        Code::MailboxTooNew.error(
            format!("the mailbox at {path} is from a newer telepathy (format {version}; this one knows {known})"),
            "It was left untouched. Upgrade telepathy, then restart this program.",
        )
    })
}

fn missing(folder: &Folder) -> Error {
    Code::NoMailbox.with_step(format!("there is no mailbox at {}", folder.path().display()), NextStep::CreateMailbox)
}

pub fn damaged(cause: impl std::fmt::Display) -> Error {
    Code::MailboxDamaged.error(
        format!("the mailbox is damaged: {cause}"),
        // A log that is left beside it would be replayed into a backup.
        "It was left untouched. Move its folder away. Then start afresh, or put a backup in a new folder as mailbox.db.",
    )
}

fn located(error: Error, folder: &Folder) -> Error {
    Error { message: format!("{} ({})", error.message, folder.database().display()), ..error }
}

#[cfg(test)]
mod tests {
    /// Earlier versions can corrupt a WAL database that several processes write.
    #[test]
    fn the_bundled_sqlite_has_the_wal_reset_fix() {
        assert!(rusqlite::version_number() >= 3_053_000);
    }
}
