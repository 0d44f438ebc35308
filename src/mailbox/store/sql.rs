//! The team's types as SQL values, SQLite's failures as ours, and short ways to run a statement.

use rusqlite::types::{Assign, FromSql, FromSqlError, FromSqlResult, ValueRef};
use rusqlite::{ErrorCode, OptionalExtension, Params, Row, ToSql};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::mailbox::{Mailbox, Tx};
use crate::team::error::{Code, Error, Result};
use crate::team::id::{
    AttemptId, HandoffId, HandoverId, ItemId, JobId, MemberId, MessageId, PlanId, RequestId, ReviewId, RunId, TaskId,
};
use crate::team::job::JobState;
use crate::team::mail::message::{DeliveryState, Kind};
use crate::team::members::member::Who;
use crate::team::members::session::{HostName, SessionId};
use crate::team::members::shutdown::{RollAnswer, TeamState};
use crate::team::memory::condition::ConditionState;
use crate::team::memory::item::{ItemKind, ItemState};
use crate::team::panes::pane::BlockReason;
use crate::team::requests::plan::PlanState;
use crate::team::requests::{RequestKind, RequestState, Verdict};
use crate::team::time::Time;
use crate::team::work::autopilot::RunState;
use crate::team::work::checkout::Checkout;
use crate::team::work::lifecycle::Stage;
use crate::team::work::oid::Oid;
use crate::team::work::task::TaskState;

impl Mailbox {
    pub(in crate::mailbox) fn rows<T>(
        &self,
        query: &str,
        params: impl Params,
        read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        Ok(self.sql.prepare_cached(query)?.query_map(params, read)?.collect::<Result<_, _>>()?)
    }

    pub(in crate::mailbox) fn row<T>(
        &self,
        query: &str,
        params: impl Params,
        read: impl FnOnce(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Option<T>> {
        Ok(self.sql.prepare_cached(query)?.query_row(params, read).optional()?)
    }

    pub(in crate::mailbox) fn values<T: FromSql>(&self, query: &str, params: impl Params) -> Result<Vec<T>> {
        self.rows(query, params, |row| row.get(0))
    }

    pub(in crate::mailbox) fn maybe<T: FromSql>(&self, query: &str, params: impl Params) -> Result<Option<T>> {
        self.row(query, params, |row| row.get(0))
    }

    /// For a query that always has a row, such as a count.
    pub(in crate::mailbox) fn value<T: FromSql>(&self, query: &str, params: impl Params) -> Result<T> {
        Ok(self.sql.prepare_cached(query)?.query_row(params, |row| row.get(0))?)
    }
}

impl Tx<'_> {
    /// Returns how many rows changed.
    pub fn run(&self, statement: &str, params: impl Params) -> Result<usize> {
        Ok(self.sql.prepare_cached(statement)?.execute(params)?)
    }

    /// Returns the new row's id.
    pub fn insert(&self, statement: &str, params: impl Params) -> Result<i64> {
        Ok(self.sql.prepare_cached(statement)?.insert(params)?)
    }
}

/// Reads a member's id at `column` and its name from the next.
pub fn who(row: &Row<'_>, column: usize) -> rusqlite::Result<Who> {
    Ok(Who { id: row.get(column)?, name: row.get(column + 1)? })
}

/// Reads a repository at `column`, and a work tree and a branch from the next two.
pub fn checkout(row: &Row<'_>, column: usize) -> rusqlite::Result<Checkout> {
    Ok(Checkout { repository: row.get(column)?, work_tree: row.get(column + 1)?, branch: row.get(column + 2)? })
}

/// A value kept as JSON text.
pub struct Json<T>(pub T);

impl<T: Serialize> ToSql for Json<T> {
    fn to_sql(&self, slot: Assign) -> rusqlite::Result<()> {
        let json = serde_json::to_string(&self.0);
        json.map_err(|cause| rusqlite::Error::ToSqlConversionFailure(cause.into()))?.into_sql(slot)
    }
}

impl<T: DeserializeOwned> FromSql for Json<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        serde_json::from_str(value.as_str()?).map(Self).map_err(FromSqlError::other)
    }
}

pub fn maybe_json<T: DeserializeOwned>(row: &Row<'_>, column: impl rusqlite::RowIndex) -> rusqlite::Result<Option<T>> {
    Ok(row.get::<_, Option<_>>(column)?.map(|Json(value)| value))
}

pub fn json<T: DeserializeOwned>(row: &Row<'_>, column: impl rusqlite::RowIndex) -> rusqlite::Result<T> {
    row.get(column).map(|Json(value)| value)
}

macro_rules! stored_as_integers {
    ($($type:ty),+) => {$(
        impl ToSql for $type {
            fn to_sql(&self, slot: Assign) -> rusqlite::Result<()> {
                self.0.to_sql(slot)
            }
        }

        impl FromSql for $type {
            fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
                value.as_i64().map(Self)
            }
        }
    )+};
}
stored_as_integers!(Time, MemberId, MessageId, PlanId, RequestId, SessionId, ItemId, HandoffId);
stored_as_integers!(AttemptId, JobId, TaskId, ReviewId, RunId, HandoverId);

macro_rules! stored_as_words {
    ($($type:ty),+) => {$(
        impl ToSql for $type {
            fn to_sql(&self, slot: Assign) -> rusqlite::Result<()> {
                self.word().to_sql(slot)
            }
        }

        impl FromSql for $type {
            fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
                value.as_str()?.parse().map_err(FromSqlError::other)
            }
        }
    )+};
}
stored_as_words!(Kind, DeliveryState, RequestKind, RequestState, Verdict, PlanState, TeamState, RollAnswer, HostName);
stored_as_words!(Stage, JobState, TaskState, ItemKind, ItemState, ConditionState, BlockReason, RunState);

impl ToSql for Oid {
    fn to_sql(&self, slot: Assign) -> rusqlite::Result<()> {
        self.as_str().to_sql(slot)
    }
}

impl FromSql for Oid {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        value.as_str()?.parse().map_err(FromSqlError::other)
    }
}

impl From<rusqlite::Error> for Error {
    fn from(cause: rusqlite::Error) -> Self {
        // On a full disk, the first thing to fail may be making room for the log's index.
        let cannot_grow_index =
            cause.sqlite_error().is_some_and(|error| error.extended_code.get() == rusqlite::ffi::SQLITE_IOERR_SHMSIZE);
        let (code, hint) = match cause.sqlite_error_code() {
            Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt) => {
                return crate::mailbox::store::open::damaged(cause);
            }
            code if code == Some(ErrorCode::DiskFull) || cannot_grow_index => {
                (Code::DiskFull, "Nothing was written. Free some disk space and try again.")
            }
            Some(ErrorCode::ReadOnly) => (Code::MailboxReadOnly, "Make the mailbox's folder and files writable."),
            Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => (
                Code::MailboxBusy,
                "Nothing was changed. Try again; if it lasts, end the program that has mailbox.db open.",
            ),
            _ => (Code::System, "Nothing was changed. Check that the mailbox's disk has room and is writable."),
        };
        code.error(format!("the mailbox failed: {cause}"), hint)
    }
}
