//! The only shared state: one SQLite file, with a bell, locks and presence files beside it.
//!
//! Anyone may read through a [`Mailbox`]. Changing it takes a handle: [`Agent`], [`Person`] or [`System`].
//! A transaction checks the rule, changes the state and adds the timeline entry. Work that takes several,
//! such as pruning or publishing a decision, can be cut off between any two and carried on later.

mod digest;
mod jobs;
mod mail;
mod members;
mod memory;
mod panes;
mod requests;
mod store;
#[cfg(test)]
mod tests;
mod timers;
mod work;

use std::cell::Cell;
use std::ops::Deref;
use std::path::Path;

use rusqlite::{Connection, Transaction, TransactionBehavior};

pub use mail::delivery::UnreadBatch;
pub use mail::post::Sent;
pub use mail::timeline::{FoldedSteps, PromptLine, TimelineEntry, TimelinePage, TimelineWindow, UnseenCounts};
pub use members::enforcement_gaps::HookErrorFile;
pub use members::presence::{PresenceGuard, PresenceKind};
pub use members::roster::Joined;
pub use memory::conditions::ConditionCheck;
pub use memory::items::Written;
pub use store::bell::Bell;
pub use store::clock::Clock;
use store::folder::Folder;
pub use store::lock::Lock;
use store::log::Log;
pub use store::stamp::{Stamp, StampedFiles};
use store::{bell, open};
pub use work::handovers::ChangedFiles;
pub use work::landings::ParentState;
pub use work::snapshots::NeededTrees;
pub use work::submit::{RoundSnapshot, Submission};
pub use work::tasks::usage::UsageGrowth;

use crate::team::error::Result;
use crate::team::id::MemberId;
use crate::team::time::Time;

pub struct Mailbox {
    sql: Connection,
    log: Log,
    folder: Folder,
    /// Shows whether the database has been replaced since it was opened.
    inode: u64,
    clock: Clock,
}

/// What one agent may do.
#[derive(Clone, Copy)]
pub struct Agent<'m> {
    mailbox: &'m Mailbox,
    id: MemberId,
    /// The caller is another member's session, which only gave this one's name.
    is_borrowed: bool,
}

/// What only the person may do.
#[derive(Clone, Copy)]
pub struct Person<'m> {
    mailbox: &'m Mailbox,
}

/// What any process may do, member or not: join, record what hosts and panes show, and run timers.
#[derive(Clone, Copy)]
pub struct System<'m> {
    mailbox: &'m Mailbox,
}

/// A write in progress. The steps that operations share exist only here, so none runs outside one.
struct Tx<'m> {
    mailbox: &'m Mailbox,
    now: Time,
    /// How many changes a savepoint has taken back. SQLite still counts them, but they are no news.
    undone: Cell<u64>,
}

impl Mailbox {
    /// Clippy keeps this to the console.
    pub const fn as_person(&self) -> Person<'_> {
        Person { mailbox: self }
    }

    pub const fn as_system(&self) -> System<'_> {
        System { mailbox: self }
    }

    pub fn now(&self) -> Time {
        self.clock.now()
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Changes whenever another connection commits.
    pub fn version(&self) -> Result<i64> {
        self.value("PRAGMA data_version", ())
    }

    /// Runs several queries against one moment of the mailbox.
    pub fn read_transaction<T>(&self, read: impl FnOnce() -> Result<T>) -> Result<T> {
        let _reading = self.sql.is_autocommit().then(|| self.sql.unchecked_transaction()).transpose()?;
        read()
    }

    /// When this returns, what `change` did and saw is on disk.
    fn write<T>(&self, change: impl FnOnce(&Tx<'_>) -> Result<T>) -> Result<T> {
        self.check_in_place()?;
        let lock = self.folder.lock_for_writing()?;
        let transaction = Transaction::new_unchecked(&self.sql, TransactionBehavior::Immediate)?;
        // A long-lived process may outlive an upgrade.
        open::check_not_newer(&self.sql, &self.folder)?;
        let changes_before = self.sql.total_changes();
        let tx = Tx { mailbox: self, now: self.now(), undone: Cell::new(0) };
        let result = change(&tx)?;
        transaction.commit()?;
        drop(lock);
        if self.sql.total_changes() != changes_before + tx.undone.get() {
            bell::ring(&self.folder);
        }
        // Even with no change of its own: a retried send may have found a commit whose writer died before it synced.
        self.log.sync()?;
        Ok(result)
    }
}

impl Tx<'_> {
    /// Undoes `step` alone if it fails. The outer error means that the whole transaction is lost.
    fn savepoint(&self, step: impl FnOnce() -> Result<()>) -> Result<Result<()>> {
        let kept_before = self.sql.total_changes() - self.undone.get();
        self.sql.execute_batch("SAVEPOINT step")?;
        let outcome = step();
        if outcome.is_err() {
            self.sql.execute_batch("ROLLBACK TO step")?;
            self.undone.set(self.sql.total_changes() - kept_before);
        }
        self.sql.execute_batch("RELEASE step")?;
        Ok(outcome)
    }
}

impl<'m> Agent<'m> {
    const fn new(mailbox: &'m Mailbox, id: MemberId) -> Self {
        Self { mailbox, id, is_borrowed: false }
    }

    /// This member without the lead's powers, for a session that is somebody else.
    pub const fn borrowed(self) -> Self {
        Self { is_borrowed: true, ..self }
    }

    pub const fn id(&self) -> MemberId {
        self.id
    }
}

macro_rules! reads_through_mailbox {
    ($($handle:ident),+) => {$(
        impl Deref for $handle<'_> {
            type Target = Mailbox;

            fn deref(&self) -> &Mailbox {
                self.mailbox
            }
        }
    )+};
}
reads_through_mailbox!(Agent, Person, System, Tx);
