//! Who has worked on which files of a work tree.
//!
//! Hooks append each edit to a file of their member's, so that they write no SQL.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use crate::mailbox::store::folder::open_small;
use crate::mailbox::store::sql::json;
use crate::mailbox::work::claims::case_in;
use crate::mailbox::{Agent, Mailbox};
use crate::team::authorship::{Footprint, Submitted};
use crate::team::claim::{Case, Workplace};
use crate::team::error::Result;
use crate::team::id::MemberId;
use crate::team::review::ReviewFile;
use crate::team::time::Time;

/// A log of edits that reaches this size is set aside, in place of the one before it.
const LOG_BYTES: u64 = 512 * 1024;
const SET_ASIDE: &str = "old";

impl Agent<'_> {
    /// `file` is a resolved path. An edit that goes unrecorded is reviewed with whoever finishes first.
    pub fn log_edit(&self, file: &Path) {
        let log = self.edit_log(self.id);
        if open_small(&log).and_then(|log| log.metadata()).is_ok_and(|log| log.len() > LOG_BYTES) {
            let _ = fs::rename(&log, log.with_extension(SET_ASIDE));
        }
        let line = format!("{}\n", serde_json::json!([self.now().0, file.to_string_lossy()]));
        let _ = File::options().append(true).create(true).open(log).and_then(|mut log| log.write_all(line.as_bytes()));
    }
}

impl Mailbox {
    /// The author's footprint in a work tree since a time, and every other member's.
    pub fn footprints(&self, author: MemberId, place: &Workplace, since: Time) -> Result<(Footprint, Vec<Footprint>)> {
        let (work_tree, case) = (&place.work_tree, case_in(place));
        self.read_transaction(|| {
            let others = self.values("SELECT id FROM members WHERE folded IS NOT NULL AND id != ?", [author])?;
            let others = others.into_iter().map(|other| self.footprint(other, work_tree, case, since));
            Ok((self.footprint(author, work_tree, case, since)?, others.collect::<Result<_>>()?))
        })
    }

    fn footprint(&self, member: MemberId, work_tree: &str, case: Case, since: Time) -> Result<Footprint> {
        let reserved = self.values(
            "SELECT path FROM claims WHERE member = ?1 AND work_tree = ?2
             UNION SELECT value FROM plans, json_each(paths) WHERE author = ?1 AND work_tree = ?2 AND state = 'approved'",
            (member, work_tree),
        )?;
        // What was landed meanwhile came from another work tree.
        let submitted = self.rows(
            "SELECT files, state != 'open' AS is_accepted FROM reviews JOIN requests ON requests.id = request
             WHERE author = ?1 AND (state = 'answered' AND verdict = 'approved' OR state = 'open' AND work_tree = ?2)
             AND (work_tree != ?2 OR asked_at >= ?3) ORDER BY reviews.id DESC LIMIT 20",
            (member, work_tree, since),
            |row| {
                let own = json::<Vec<ReviewFile>>(row, "files")?.into_iter().filter(ReviewFile::is_authors);
                Ok(Submitted {
                    files: own.map(|file| (file.path, file.blob)).collect(),
                    is_accepted: row.get("is_accepted")?,
                })
            },
        )?;
        let is_at_work = self.value(
            "SELECT EXISTS (SELECT 1 FROM starts LEFT JOIN tasks t ON t.id = starts.task LEFT JOIN plans p ON p.id = starts.plan
             WHERE member = ? AND starts.work_tree = ? AND (t.state = 'doing' AND t.owner = member OR p.state = 'approved'))",
            (member, work_tree),
        )?;
        Ok(Footprint {
            name: self.who(member)?.name,
            edited: self.edits(member, Path::new(work_tree), since).into_iter().collect(),
            reserved,
            case,
            submitted,
            is_at_work,
        })
    }

    fn edits(&self, member: MemberId, work_tree: &Path, since: Time) -> Vec<String> {
        let log = self.edit_log(member);
        let logged: String = [log.with_extension(SET_ASIDE), log].iter().flat_map(fs::read_to_string).collect();
        let edits = logged.lines().flat_map(serde_json::from_str::<(i64, PathBuf)>).filter(|(at, _)| *at >= since.0);
        edits.filter_map(|(_, file)| Some(file.strip_prefix(work_tree).ok()?.to_str()?.to_owned())).collect()
    }

    fn edit_log(&self, member: MemberId) -> PathBuf {
        self.folder.edits().join(member.0.to_string())
    }
}
