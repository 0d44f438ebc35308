//! Claims of a member that stays offline end, so that others can go on. It gets back those that nobody has taken.

use crate::mailbox::mail::post::Post;
use crate::mailbox::{Mailbox, Tx};
use crate::team::error::Result;
use crate::team::id::MemberId;
use crate::team::mail::message::Kind;
use crate::team::members::member::Member;
use crate::team::rules::CLAIM_GRACE;

impl Mailbox {
    /// The members that are back, and have yet to get their claims.
    pub(in crate::mailbox) fn returned_holders(&self, roster: &[Member]) -> Result<Vec<MemberId>> {
        let mut returned = Vec::new();
        for member in roster.iter().filter(|member| member.presence.online) {
            if self.value("SELECT EXISTS (SELECT 1 FROM expired_claims WHERE member = ?)", [member.id])? {
                returned.push(member.id);
            }
        }
        Ok(returned)
    }
}

impl Tx<'_> {
    pub fn expire_claims(&self, holder: MemberId) -> Result<()> {
        self.run(
            "REPLACE INTO expired_claims (member, checkout, path, branch, issue, plan)
             SELECT member, checkout, path, branch, issue, plan FROM claims WHERE member = ?",
            [holder],
        )?;
        let paths: Vec<String> = self.values("DELETE FROM claims WHERE member = ? RETURNING path", [holder])?;
        let minutes = CLAIM_GRACE.as_secs() / 60;
        let text = format!("has been offline for {minutes} minutes, so others may claim {}", paths.join(", "));
        self.post(Post::status(holder, &text)).map(drop)
    }

    /// The holder hears only of those that it has lost.
    pub fn restore_claims(&self, holder: MemberId) -> Result<()> {
        let query =
            "SELECT checkout, repository, path FROM expired_claims JOIN checkouts ON id = checkout WHERE member = ?";
        let expired: Vec<(i64, String, String)> = self.rows(query, [holder], |row| row.try_into())?;
        if expired.is_empty() {
            return Ok(());
        }
        let claims = self.claims()?;
        let mut restored = Vec::new();
        for (checkout, repository, path) in expired {
            if let Some(taken) =
                claims.iter().find(|claim| claim.member.id != holder && claim.overlaps(&repository, &path))
            {
                let text = format!(
                    "Your claim on {path} has ended: {} claimed {} while you were offline.",
                    taken.member, taken.path
                );
                self.post(Post::direct(Kind::Notice, MemberId::TELEPATHY, holder, &text))?;
                continue;
            }
            if !claims.iter().any(|claim| claim.checkout.repository == repository && claim.path == path) {
                self.run(
                    "INSERT INTO claims (checkout, path, member, branch, issue, plan, since)
                     SELECT checkout, path, member, branch, issue, plan, ? FROM expired_claims
                     WHERE member = ? AND checkout = ? AND path = ?",
                    (self.now, holder, checkout, &path),
                )?;
            }
            restored.push(path);
        }
        self.run("DELETE FROM expired_claims WHERE member = ?", [holder])?;
        if !restored.is_empty() {
            self.post(Post::status(holder, &format!("holds {} again", restored.join(", "))))?;
        }
        Ok(())
    }
}
