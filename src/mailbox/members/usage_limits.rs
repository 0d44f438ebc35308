//! The hosts that are at a usage limit. A limit is the account's, so it holds for every session of the host.

use crate::mailbox::{Mailbox, Tx};
use crate::team::error::Result;
use crate::team::members::session::HostName;
use crate::team::time::Time;

impl Mailbox {
    /// Each with the time at which its limit resets.
    pub fn limited_hosts(&self) -> Result<Vec<(HostName, Time)>> {
        self.rows("SELECT host, resets_at FROM host_limits WHERE resets_at > ?", [self.now()], |row| row.try_into())
    }
}

impl Tx<'_> {
    pub(in crate::mailbox) fn record_limit(&self, host: HostName, resets_at: Time) -> Result<()> {
        self.run("REPLACE INTO host_limits (host, resets_at) VALUES (?, ?)", (host, resets_at)).map(drop)
    }

    pub(in crate::mailbox) fn lift_limit(&self, host: HostName) -> Result<()> {
        self.run("DELETE FROM host_limits WHERE host = ?", [host]).map(drop)
    }
}
