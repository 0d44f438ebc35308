//! Copying the whole mailbox while it is in use.

use std::path::Path;

use rusqlite::OpenFlags;
use rusqlite::backup::{Backup, StepResult};

use super::open;
use crate::mailbox::Mailbox;
use crate::team::error::Result;

const PAGES_PER_STEP: i32 = 2048;

impl Mailbox {
    /// Fills the empty file at `target`, telling `progress` how many pages are done, and of how many.
    pub fn copy_to(&self, target: &Path, mut progress: impl FnMut(usize, usize)) -> Result<()> {
        let mut copy = open::connect(target, OpenFlags::empty())?;
        // Outside a read transaction, each commit by another process would restart the copy.
        self.read_transaction(|| {
            self.newest_message()?;
            let backup = Backup::new(&self.sql, &mut copy)?;
            while backup.step(PAGES_PER_STEP)? != StepResult::Done {
                let rusqlite::backup::Progress { remaining, pagecount } = backup.progress();
                progress((pagecount - remaining).unsigned_abs() as usize, pagecount.unsigned_abs() as usize);
            }
            Ok(())
        })?;
        Ok(copy.close().map_err(|(_, cause)| cause)?)
    }
}
