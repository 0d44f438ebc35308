//! What the mailbox knows of worktrees: the branch that each is for, who uses it, and the offer to remove it.

use std::path::Path;

use crate::mailbox::mail::post::Post;
use crate::mailbox::requests::queue::NewRequest;
use crate::mailbox::{Mailbox, Tx, Upkeep};
use crate::system::process;
use crate::team::claim::Workplace;
use crate::team::error::Result;
use crate::team::id::{MemberId, ReviewId};
use crate::team::presence::MemberState;
use crate::team::request::{Answer, RequestState, Subject, Verdict};

impl Mailbox {
    pub fn base_branch(&self, place: &Workplace) -> Result<Option<String>> {
        let query = "SELECT base FROM base_branches WHERE repository = ? AND branch = ?";
        self.maybe(query, (&place.repository, &place.branch))
    }

    /// The landed reviews whose worktrees have yet to be looked at.
    pub fn just_landed(&self) -> Result<Vec<ReviewId>> {
        self.values("SELECT id FROM reviews WHERE landed_at IS NOT NULL AND NOT removal_considered ORDER BY id", ())
    }

    /// Whether a task or a plan there is unfinished, or a member who works there has a task to come.
    pub fn has_work_in(&self, work_tree: &str) -> Result<bool> {
        self.value(
            "SELECT EXISTS (
                 SELECT 1 FROM tasks WHERE owner IS NOT NULL AND state IN ('blocked', 'ready', 'doing', 'in_review', 'accepted')
                 AND (owner IN (SELECT id FROM members WHERE work_tree = ?1)
                      OR EXISTS (SELECT 1 FROM starts WHERE task = tasks.id AND member = owner AND work_tree = ?1))
             ) OR EXISTS (
                 SELECT 1 FROM plans JOIN starts ON plan = plans.id WHERE state = 'approved' AND starts.work_tree = ?1
             ) OR EXISTS (
                 SELECT 1 FROM reviews JOIN requests r ON r.id = request WHERE work_tree = ?1 AND r.state = 'open'
             )",
            [work_tree],
        )
    }

    /// The name of a member or a guest whose session is live in a work tree.
    pub fn running_in(&self, work_tree: &str) -> Result<Option<String>> {
        let is_there = |folder: &str| Path::new(folder).starts_with(work_tree);
        let mut members = self.roster()?.into_iter();
        if let Some(member) = members.find(|member| member.presence.online && is_there(&member.place.work_tree)) {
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

    /// The offer lapses when the worktree is put to use again.
    pub(in crate::mailbox) fn is_removal_moot(&self, review: ReviewId) -> Result<bool> {
        let work_tree = self.work_tree_of(review)?;
        Ok(self.has_work_in(&work_tree)? || self.starting_in(&work_tree)?.is_some())
    }

    /// A member whose host has been launched there, and has yet to join.
    fn starting_in(&self, work_tree: &str) -> Result<Option<MemberId>> {
        let query = "SELECT member, folder FROM launches WHERE NOT joined";
        for (member, folder) in self.rows(query, (), |row| <(MemberId, String)>::try_from(row))? {
            if Path::new(&folder).starts_with(work_tree) && self.member(member)?.presence.state == MemberState::Starting
            {
                return Ok(Some(member));
            }
        }
        Ok(None)
    }

    fn work_tree_of(&self, review: ReviewId) -> Result<String> {
        self.value("SELECT work_tree FROM reviews WHERE id = ?", [review])
    }
}

impl Upkeep<'_> {
    pub fn remember_base_branch(&self, place: &Workplace, base: &str) -> Result<()> {
        let Some(branch) = &place.branch else { return Ok(()) };
        self.write(|tx| {
            tx.run("REPLACE INTO base_branches VALUES (?, ?, ?)", (&place.repository, branch, base)).map(drop)
        })
    }

    /// With no `text`, only notes that there is nothing to offer. A worktree has one offer at a time.
    pub fn offer_removal(&self, review: ReviewId, text: Option<&str>) -> Result<()> {
        self.write(|tx| {
            tx.run("UPDATE reviews SET removal_considered = 1 WHERE id = ?", [review])?;
            let Some(text) = text else { return Ok(()) };
            let work_tree = tx.work_tree_of(review)?;
            let name = Path::new(&work_tree).file_name().unwrap_or_default().to_string_lossy();
            let title = format!("Remove the worktree {name}?");
            let offer = NewRequest::for_person(Subject::Worktree(review), MemberId::TELEPATHY, &title, text);
            for request in tx.open_requests()? {
                match request.subject {
                    Subject::Worktree(same) if same == review => return tx.ask_again(request.id, &offer),
                    Subject::Worktree(other) if tx.work_tree_of(other)? == work_tree => {
                        tx.close_request(request.id, RequestState::Withdrawn)?;
                    }
                    _ => {}
                }
            }
            tx.ask(&offer).map(drop)
        })
    }
}

impl Tx<'_> {
    /// Removing takes git, so a yes is given through `services::worktrees::remove`.
    pub fn settle_removal(&self, review: ReviewId, answer: &Answer) -> Result<()> {
        if answer.verdict != Verdict::Approved {
            return Ok(());
        }
        let work_tree = self.work_tree_of(review)?;
        self.run("UPDATE members SET removed_work_tree = work_tree WHERE work_tree = ?", [&work_tree])?;
        for table in ["claims", "lapsed_claims"] {
            self.run(&format!("DELETE FROM {table} WHERE work_tree = ?"), [&work_tree])?;
        }
        self.post(Post::status(MemberId::PERSON, &format!("removed the worktree {work_tree}"))).map(drop)
    }
}
