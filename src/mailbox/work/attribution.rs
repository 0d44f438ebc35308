//! Who has worked on which files of a work tree.
//!
//! Hooks append each edit to a file of their member's, so that they write no SQL.

use std::collections::BTreeSet;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::mailbox::store::folder::open_small;
use crate::mailbox::store::sql::{Json, json};
use crate::mailbox::work::attempts::UNFINISHED;
use crate::mailbox::work::claims::case_in;
use crate::mailbox::{Agent, Mailbox};
use crate::system::private;
use crate::team::error::Result;
use crate::team::id::MemberId;
use crate::team::time::Time;
use crate::team::work::attempt::Attempt;
use crate::team::work::attribution::{Attribution, SubmittedFiles};
use crate::team::work::checkout::{Case, Checkout};
use crate::team::work::review::ReviewFile;

/// A log of edits that reaches this size is set aside, in place of the one before it.
const LOG_BYTES: u64 = 512 * 1024;
/// Some file systems round a file's time down by this much.
const TIME_PRECISION: Duration = Duration::from_secs(2);
const SET_ASIDE: &str = "old";
/// The latest rounds that were handed in from the work tree `?2` since `?3`, and were not turned down.
const HANDED_IN_SINCE: &str = "
    FROM checkouts c CROSS JOIN rounds n ON n.checkout = c.id CROSS JOIN reviews v ON v.id = n.review
    CROSS JOIN requests r ON r.id = v.request AND n.number = r.revision
    CROSS JOIN attempts a ON a.id = v.attempt AND a.review = v.id
    WHERE work_tree = ?2 AND asked_at >= ?3
    AND stage IN ('checking', 'in_review', 'accepted', 'queued', 'landing', 'pull_request', 'done')";

impl Agent<'_> {
    /// `file` is a resolved path. An edit that goes unrecorded is reviewed with whoever finishes first.
    pub fn log_edit(&self, file: &Path) {
        let log = self.edit_log(self.id);
        if open_small(&log).and_then(|log| log.metadata()).is_ok_and(|log| log.len() > LOG_BYTES) {
            let _ = fs::rename(&log, log.with_extension(SET_ASIDE));
        }
        let line = format!("{}\n", serde_json::json!([self.now().0, file.to_string_lossy()]));
        let _ = private::file().append(true).open(log).and_then(|mut log| {
            log.write_all(line.as_bytes())?;
            log.set_modified(self.now().into())
        });
    }
}

impl Mailbox {
    /// What is known of the author's work in a checkout since an attempt began, and of each other member who may
    /// have worked there. Those who had the task before count as the author.
    pub fn attributions(&self, attempt: &Attempt, checkout: &Checkout) -> Result<(Attribution, Vec<Attribution>)> {
        let of = |member| self.attribution(member, &checkout.work_tree, case_in(checkout), attempt);
        let others = format!(
            "SELECT id FROM members WHERE id IN (
                 SELECT value FROM json_each(?4)
                 UNION SELECT owner FROM attempts JOIN checkouts c ON c.id = checkout WHERE {UNFINISHED} AND work_tree = ?2
                 UNION SELECT owner {HANDED_IN_SINCE}
             )
             AND +folded IS NOT NULL AND id != ?1
             AND id NOT IN (SELECT value FROM attempts, json_each(former_owners) WHERE attempts.id = ?5)"
        );
        let editors = Json(self.editors_since(attempt.began_at));
        self.read_transaction(|| {
            let others =
                self.values(&others, (attempt.owner, &checkout.work_tree, attempt.began_at, &editors, attempt.id))?;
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
            &format!(
                "SELECT files, stage NOT IN ('checking', 'in_review') AS is_accepted {HANDED_IN_SINCE} AND owner = ?1
                 ORDER BY a.id DESC LIMIT 20"
            ),
            (member, work_tree, since),
            |row| {
                let own = json::<Vec<ReviewFile>>(row, "files")?.into_iter().filter(ReviewFile::is_authors);
                Ok(SubmittedFiles {
                    files: own.map(|file| (file.path, file.blob)).collect(),
                    is_accepted: row.get("is_accepted")?,
                })
            },
        )?;
        let query = format!(
            "SELECT EXISTS (SELECT 1 FROM attempts a JOIN checkouts c ON c.id = a.checkout
             LEFT JOIN plans p ON p.id = a.plan
             WHERE {UNFINISHED} AND stage IN ('working', 'sent_back') AND owner = ? AND c.work_tree = ?
             AND (task NOT NULL OR p.state = 'approved'))"
        );
        let is_at_work = self.value(&query, (member, work_tree))?;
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

    /// The members whose logs may have an edit since then. Former members' logs stay, and are too many to read.
    fn editors_since(&self, since: Time) -> Vec<i64> {
        let is_recent = |log: &fs::DirEntry| {
            log.metadata().and_then(|log| log.modified()).is_ok_and(|at| at >= SystemTime::from(since - TIME_PRECISION))
        };
        let logs = fs::read_dir(self.folder.edits()).into_iter().flatten().flatten().filter(is_recent);
        logs.filter_map(|log| log.path().file_stem()?.to_str()?.parse().ok()).collect()
    }

    fn edit_log(&self, member: MemberId) -> PathBuf {
        self.folder.edits().join(member.0.to_string())
    }
}
