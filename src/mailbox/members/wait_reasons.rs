//! Finds what keeps each member from going on with its work.

use crate::mailbox::Mailbox;
use crate::mailbox::store::sql::who;
use crate::team::error::Result;
use crate::team::id::MemberId;
use crate::team::members::member::{Member, WaitReason, Who};
use crate::team::requests::RequestKind;

impl Mailbox {
    pub fn find_wait_reasons(&self, members: &mut [Member]) -> Result<()> {
        let awaited = self.awaited_answers()?;
        let with_blockers: Vec<MemberId> = self.values("SELECT DISTINCT member FROM blockers", ())?;
        for member in members {
            member.wait_reason = if let Some((_, from)) = awaited.iter().find(|(author, _)| *author == member.id) {
                Some(WaitReason::Answer(from.clone()))
            } else if with_blockers.contains(&member.id) {
                Some(WaitReason::Blocker)
            } else if self.has_only_blocked_tasks(member)? {
                Some(WaitReason::EarlierTask)
            } else {
                None
            };
        }
        Ok(())
    }

    /// Each author of an open request, and who is to answer. The person comes first.
    fn awaited_answers(&self) -> Result<Vec<(MemberId, Who)>> {
        let query = "SELECT DISTINCT addressee, name, author, kind FROM requests
                     CROSS JOIN members ON members.id = addressee WHERE state = 'open'";
        let mut open: Vec<(RequestKind, MemberId, Who)> =
            self.rows(query, (), |row| Ok((row.get("kind")?, row.get("author")?, who(row, 0)?)))?;
        // The other kinds are raised about a member, and not by it.
        open.retain(|(kind, ..)| kind.policy().in_brief);
        open.sort_by_key(|(_, _, addressee)| addressee.id);
        Ok(open.into_iter().map(|(_, author, addressee)| (author, addressee)).collect())
    }

    /// Work that it names in its own words counts as work in hand.
    fn has_only_blocked_tasks(&self, member: &Member) -> Result<bool> {
        if member.status.assignment.is_none() || member.status.current.is_some() {
            return Ok(false);
        }
        self.value(
            "SELECT EXISTS (SELECT 1 FROM tasks WHERE owner = ?1 AND state = 'blocked')
                AND NOT EXISTS (SELECT 1 FROM tasks WHERE owner = ?1 AND state IN ('ready', 'doing'))",
            [member.id],
        )
    }
}
