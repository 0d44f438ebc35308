//! Closing the windows that launches opened, each once its member has confirmed a shutdown.

use crate::mailbox::{Mailbox, Person, Tx};
use crate::team::error::Result;
use crate::team::id::MemberId;
use crate::team::job::Job;

const CLOSING: &str = "closing_windows";

impl Mailbox {
    /// The members whose windows have yet to be closed, if the person has asked for that.
    pub fn closing_windows(&self) -> Result<Option<Vec<MemberId>>> {
        self.setting(CLOSING)
    }
}

impl Person<'_> {
    pub fn set_closing_windows(&self, members: Option<&[MemberId]>) -> Result<()> {
        self.write(|tx| {
            tx.set(CLOSING, members)?;
            tx.close_confirmed_windows()
        })
    }
}

impl Tx<'_> {
    pub(super) fn close_confirmed_windows(&self) -> Result<()> {
        let Some(mut closing) = self.closing_windows()? else { return Ok(()) };
        let shutdown = self.shutdown(None)?;
        for member in closing.extract_if(.., |member| shutdown.is_over_for(*member)) {
            self.queue_job(&Job::CloseWindow(self.who(member)?.name))?;
        }
        self.set(CLOSING, closing)
    }

    pub(super) fn keep_windows(&self) -> Result<()> {
        self.set(CLOSING, ())
    }
}
