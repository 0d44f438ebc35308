//! Who has worked on which files of a work tree.
//!
//! Hooks append each edit to a file of their member's, so that they write no SQL.

use std::collections::BTreeSet;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use crate::mailbox::store::folder::open_small;
use crate::mailbox::store::sql::json;
use crate::mailbox::work::claims::case_in;
use crate::mailbox::{Agent, Mailbox};
use crate::system::private;
use crate::team::error::Result;
use crate::team::id::MemberId;
use crate::team::time::Time;
use crate::team::work::attempt::Attempt;
use crate::team::work::authorship::{Attribution, Submitted};
use crate::team::work::claim::{Case, Checkout};
use crate::team::work::review::ReviewFile;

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
        let _ = private::file().append(true).open(log).and_then(|mut log| log.write_all(line.as_bytes()));
    }
}

impl Mailbox {
    /// What is known of the author's work in a checkout since an attempt began, and of every other member's. Those who
    /// had the task before count as the author.
    pub fn attributions(&self, attempt: &Attempt, place: &Checkout) -> Result<(Attribution, Vec<Attribution>)> {
        let of = |member| self.attribution(member, &place.work_tree, case_in(place), attempt);
        let others = "SELECT id FROM members WHERE folded IS NOT NULL AND id != ?1
                      AND id NOT IN (SELECT value FROM attempts, json_each(former_owners) WHERE attempts.id = ?2)";
        self.read_transaction(|| {
            let others = self.values(others, (attempt.owner, attempt.id))?;
            Ok((of(attempt.owner)?, others.into_iter().map(of).collect::<Result<_>>()?))
        })
    }

    fn attribution(&self, member: MemberId, work_tree: &str, case: Case, attempt: &Attempt) -> Result<Attribution> {
        let since = attempt.began_at;
        let reserved = self.values(
            "SELECT path FROM claims JOIN checkouts c ON c.id = checkout WHERE member = ?1 AND work_tree = ?2
             UNION SELECT value FROM plans JOIN checkouts c ON c.id = checkout, json_each(paths)
             WHERE author = ?1 AND work_tree = ?2 AND state = 'approved'",
            (member, work_tree),
        )?;
        let submitted = self.rows(
            "SELECT files, stage NOT IN ('checking', 'in_review') AS is_accepted
             FROM attempts a JOIN reviews v ON v.id = a.review JOIN requests r ON r.id = v.request
             JOIN rounds n ON n.review = v.id AND n.number = r.revision JOIN checkouts c ON c.id = n.checkout
             WHERE owner = ?1 AND stage IN ('checking', 'in_review', 'accepted', 'queued', 'landing', 'pull_request', 'done')
             AND work_tree = ?2 AND asked_at >= ?3 ORDER BY a.id DESC LIMIT 20",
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
            "SELECT EXISTS (SELECT 1 FROM attempts a JOIN checkouts c ON c.id = a.checkout LEFT JOIN plans p ON p.id = a.plan
             WHERE stage NOT IN ('done', 'dropped') AND stage IN ('working', 'sent_back') AND owner = ? AND c.work_tree = ?
             AND (task NOT NULL OR p.state = 'approved'))",
            (member, work_tree),
        )?;
        let edited = self.edited_files(member, since);
        let inside = edited.iter().filter_map(|file| Some(file.strip_prefix(work_tree).ok()?.to_str()?.to_owned()));
        Ok(Attribution {
            name: self.who(member)?.name,
            edited: inside.collect(),
            reserved,
            case,
            submitted,
            is_at_work,
        })
    }

    /// The files that a member's hooks have seen it edit, wherever they are.
    pub fn edited_files(&self, member: MemberId, since: Time) -> BTreeSet<PathBuf> {
        let log = self.edit_log(member);
        let logged: String = [log.with_extension(SET_ASIDE), log].iter().flat_map(fs::read_to_string).collect();
        let edits = logged.lines().flat_map(serde_json::from_str::<(i64, PathBuf)>).filter(|(at, _)| *at >= since.0);
        edits.map(|(_, file)| file).collect()
    }

    fn edit_log(&self, member: MemberId) -> PathBuf {
        self.folder.edits().join(member.0.to_string())
    }
}
