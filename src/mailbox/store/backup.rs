//! Copying the whole mailbox while it is in use.
//!
//! A backup is one file, so it carries the packs of its snapshots in a table that only a backup has. Opening it as a
//! mailbox moves them out.

use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use rusqlite::Connection;
use rusqlite::backup::{Backup, StepResult};

use super::open;
use crate::mailbox::Mailbox;
use crate::system::private;
use crate::team::error::{Context, Result};

const PAGES_PER_STEP: i32 = 2048;
/// A pack may be larger than SQLite lets a value be.
const PART_BYTES: u64 = 8 << 20;

impl Mailbox {
    /// Fills the empty file at `target`, telling `progress` how many pages are done, and of how many. `packs` are
    /// the files for its store of snapshots, in the order in which they are to be written there.
    pub fn copy_to(&self, target: &Path, packs: &[PathBuf], mut progress: impl FnMut(usize, usize)) -> Result<()> {
        let mut copy = open::connect(target)?;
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
        if !packs.is_empty() {
            add_packs(&mut copy, packs)?;
        }
        Ok(copy.close().map_err(|(_, cause)| cause)?)
    }

    /// Does nothing unless this is a backup that is opened for the first time. If it is cut off, it starts again.
    pub(super) fn restore_packs(&self) -> Result<()> {
        if !self.sql.table_exists(None, "packs")? {
            return Ok(());
        }
        let _lock = self.folder.lock_for_writing()?;
        // Only a query notices that another process has dropped it meanwhile.
        if !self.value::<bool>("SELECT EXISTS (SELECT 1 FROM sqlite_schema WHERE name = 'packs')", ())? {
            return Ok(());
        }
        let folder = self.objects().join("pack");
        let doing = "restore the backup's snapshots";
        private::create_dir_all(&folder).context(doing)?;
        for name in self.values::<String>("SELECT name FROM packs GROUP BY name ORDER BY min(id)", ())? {
            let name_alone = Path::new(&name).file_name().ok_or_else(|| open::damaged("a pack has no name"))?;
            let mut draft = tempfile::NamedTempFile::new_in(&folder).context(doing)?;
            for id in self.values::<i64>("SELECT id FROM packs WHERE name = ? ORDER BY id", [&name])? {
                draft.write_all(&self.value::<Vec<u8>>("SELECT part FROM packs WHERE id = ?", [id])?).context(doing)?;
            }
            draft.as_file().sync_all().context(doing)?;
            draft.persist(folder.join(name_alone)).map_err(std::io::Error::from).context(doing)?;
        }
        File::open(&folder).and_then(|folder| folder.sync_all()).context(doing)?;
        self.sql.execute_batch("DROP TABLE packs")?;
        self.rows("PRAGMA incremental_vacuum", (), |_| Ok(())).map(drop)
    }
}

fn add_packs(copy: &mut Connection, packs: &[PathBuf]) -> Result<()> {
    let transaction = copy.transaction()?;
    transaction
        .execute_batch("CREATE TABLE packs (id INTEGER PRIMARY KEY, name TEXT NOT NULL, part BLOB NOT NULL) STRICT")?;
    for path in packs {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let file = File::open(path).context("read a pack")?;
        let mut part = Vec::new();
        while (&file).take(PART_BYTES).read_to_end(&mut part).context("read a pack")? > 0 {
            transaction.execute("INSERT INTO packs (name, part) VALUES (?, ?)", (&name, &part))?;
            part.clear();
        }
    }
    Ok(transaction.commit()?)
}
