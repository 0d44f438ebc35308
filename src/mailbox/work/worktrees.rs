//! What the mailbox knows of worktrees: the branch that each is for, who uses it, and what has landed from it.

use std::path::Path;
use std::time::Duration;

use super::attempts::UNFINISHED;
use super::tasks::UNFINISHED_TASK;
use crate::mailbox::mail::post::Post;
use crate::mailbox::store::lock::Lock;
use crate::mailbox::{Mailbox, System, Tx};
use crate::system::process;
use crate::team::error::Result;
use crate::team::id::{MemberId, ReviewId};
use crate::team::members::presence::PresenceState;
use crate::team::work::attempt::Attempt;
use crate::team::work::checkout::Checkout;
use crate::team::work::removal::LandedRound;

/// Work that was merged by hand has no commit to say how far back to look.
const MOST_LANDINGS: usize = 50;

impl Mailbox {
    pub fn base_branch(&self, checkout: &Checkout) -> Result<Option<String>> {
        let query =
            "SELECT base FROM base_branches JOIN checkouts ON id = checkout WHERE repository = ? AND branch = ?";
        self.maybe(query, (&checkout.repository, &checkout.branch))
    }

    /// Whether telepathy made it, and so may move it.
    pub fn is_our_worktree(&self, checkout: &Checkout) -> Result<bool> {
        let query = "SELECT EXISTS (SELECT 1 FROM checkouts WHERE repository = ? AND work_tree = ? AND is_ours)";
        self.value(query, (&checkout.repository, &checkout.work_tree))
    }

    /// Waits for the right to move a worktree.
    pub fn lock_checkout(&self, checkout: &Checkout, timeout: Duration) -> Result<Option<Lock>> {
        Lock::wait_up_to(&self.folder.lock_file_for("checkout", &checkout.work_tree), timeout)
    }

    /// Waits for the right to add a worktree to a repository.
    pub fn lock_new_worktrees(&self, repository: &str, timeout: Duration) -> Result<Option<Lock>> {
        Lock::wait_up_to(&self.folder.lock_file_for("worktrees", repository), timeout)
    }

    /// The reviews of a checkout's work that have landed in `base`, newest first.
    pub fn last_landed_from(&self, checkout: &Checkout, base: &str) -> Result<Vec<ReviewId>> {
        self.values(
            "SELECT n.review FROM checkouts c JOIN rounds n ON n.checkout = c.id JOIN landings l ON l.round = n.id
             WHERE repository = ? AND work_tree = ? AND base_branch = ? AND landed_at NOT NULL
             ORDER BY landed_at DESC, n.review DESC LIMIT ?",
            (&checkout.repository, &checkout.work_tree, base, MOST_LANDINGS),
        )
    }

    /// Whether it is its owner's work right now: a task that it has taken, or a plan in force.
    pub fn is_active(&self, attempt: &Attempt) -> Result<bool> {
        self.value(
            "SELECT EXISTS (
                 SELECT 1 FROM attempts a LEFT JOIN tasks t ON t.id = a.task LEFT JOIN plans p ON p.id = a.plan
                 WHERE a.id = ? AND stage != 'released' AND (t.state = 'doing' OR p.state = 'approved')
             )",
            [attempt.id],
        )
    }

    /// Whether a task or a plan there is unfinished, or a member who works there has a task to come.
    pub fn has_work_in(&self, work_tree: &str) -> Result<bool> {
        let query = format!(
            "SELECT EXISTS (
                 SELECT 1 FROM tasks WHERE owner IS NOT NULL AND {UNFINISHED_TASK}
                 AND owner IN (SELECT m.id FROM members m JOIN checkouts c ON c.id = m.checkout WHERE work_tree = ?1)
             ) OR EXISTS (
                 SELECT 1 FROM attempts a JOIN checkouts c ON c.id = a.checkout LEFT JOIN plans p ON p.id = plan
                 WHERE {UNFINISHED} AND c.work_tree = ?1
                 AND (task NOT NULL OR review NOT NULL OR p.state = 'approved')
             )"
        );
        self.value(&query, [work_tree])
    }

    /// The name of a member or a guest whose session is live in a work tree.
    pub fn running_in(&self, work_tree: &str) -> Result<Option<String>> {
        let is_there = |folder: &str| Path::new(folder).starts_with(work_tree);
        let mut members = self.roster()?.into_iter();
        if let Some(member) = members.find(|member| member.presence.online && is_there(&member.checkout.work_tree)) {
            return Ok(Some(member.name));
        }
        if let Some(member) = self.starting_in(work_tree)? {
            return Ok(Some(self.who(member)?.name));
        }
        let mut running = self.open_sessions()?;
        running.retain(|session| session.own_process().and_then(process::is_running) == Some(true));
        let mut sessions = running.into_iter().chain(self.guests()?);
        Ok(sessions.find(|session| is_there(&session.work_tree)).map(|session| session.label()))
    }

    /// Every folder in which the team has been seen to work.
    pub fn known_work_trees(&self) -> Result<Vec<String>> {
        self.values("SELECT DISTINCT work_tree FROM checkouts WHERE work_tree != ''", ())
    }

    pub fn known_repositories(&self) -> Result<Vec<String>> {
        self.values("SELECT DISTINCT repository FROM checkouts WHERE repository != '' ORDER BY 1", ())
    }

    /// Newest first.
    pub fn landed_rounds(&self, repository: &str) -> Result<Vec<LandedRound>> {
        let query = "SELECT work_tree, branch, base_branch, iif(tree = snapshot, head, NULL) AS head,
                         start, old_tip, new_tip
                     FROM checkouts c JOIN rounds n ON n.checkout = c.id JOIN landings l ON l.round = n.id
                     WHERE repository = ? AND landed_at NOT NULL AND base_branch NOT NULL ORDER BY landed_at DESC";
        self.rows(query, [repository], |row| {
            Ok(LandedRound {
                work_tree: row.get("work_tree")?,
                branch: row.get("branch")?,
                base: row.get("base_branch")?,
                head: row.get("head")?,
                start: row.get("start")?,
                old_tip: row.get("old_tip")?,
                new_tip: row.get("new_tip")?,
            })
        })
    }

    /// The branches that work lands in, and those from which unfinished work was handed in.
    pub fn needed_branches(&self, repository: &str) -> Result<Vec<String>> {
        let query = format!(
            "SELECT base FROM base_branches JOIN checkouts ON id = checkout WHERE repository = ?1
             UNION SELECT base_branch FROM rounds JOIN checkouts c ON c.id = checkout
             WHERE repository = ?1 AND base_branch NOT NULL
             UNION SELECT n.branch FROM attempts a JOIN rounds n ON n.review = a.review JOIN checkouts c ON c.id = n.checkout
             WHERE repository = ?1 AND n.branch NOT NULL AND {UNFINISHED}"
        );
        self.values(&query, [repository])
    }

    /// A member whose host has been launched there, and has yet to join.
    fn starting_in(&self, work_tree: &str) -> Result<Option<MemberId>> {
        let query =
            "SELECT member, work_tree || subfolder FROM launches JOIN checkouts ON id = checkout WHERE NOT joined";
        for (member, folder) in self.rows(query, (), |row| <(MemberId, String)>::try_from(row))? {
            if Path::new(&folder).starts_with(work_tree)
                && self.member(member)?.presence.state == PresenceState::Starting
            {
                return Ok(Some(member));
            }
        }
        Ok(None)
    }
}

impl System<'_> {
    pub fn remember_base_branch(&self, checkout: &Checkout, base: &str) -> Result<()> {
        self.write(|tx| tx.remember_base_branch(checkout, base))
    }

    pub fn record_our_worktree(&self, checkout: &Checkout) -> Result<()> {
        self.write(|tx| tx.run("UPDATE checkouts SET is_ours = 1 WHERE id = ?", [tx.checkout_id(checkout)?]).map(drop))
    }

    pub fn record_removal(&self, work_tree: &str) -> Result<()> {
        self.write(|tx| {
            let is_there = "checkout IN (SELECT id FROM checkouts WHERE work_tree = ?)";
            tx.run(&format!("UPDATE members SET removed_checkout = checkout WHERE {is_there}"), [work_tree])?;
            tx.run("UPDATE checkouts SET is_ours = 0 WHERE work_tree = ?", [work_tree])?;
            for table in ["claims", "expired_claims"] {
                tx.run(&format!("DELETE FROM {table} WHERE {is_there}"), [work_tree])?;
            }
            tx.post(Post::status(MemberId::PERSON, &format!("removed the worktree {work_tree}"))).map(drop)
        })
    }
}

impl Tx<'_> {
    pub(super) fn remember_base_branch(&self, checkout: &Checkout, base: &str) -> Result<()> {
        let Some(branch) = &checkout.branch else { return Ok(()) };
        let checkout_id = self.checkout_id(checkout)?;
        let delete = "DELETE FROM base_branches WHERE branch = ? AND checkout IN (SELECT id FROM checkouts WHERE repository = ?)";
        self.run(delete, (branch, &checkout.repository))?;
        self.run("INSERT INTO base_branches (branch, checkout, base) VALUES (?, ?, ?)", (branch, checkout_id, base))
            .map(drop)
    }
}
