//! Reads what stops a member, and suspends or resumes one. The team's own stops are announced in `shutdown`.

use rusqlite::Row;

use crate::mailbox::mail::post::Post;
use crate::mailbox::{Mailbox, Person, Tx};
use crate::team::error::{Code, Result};
use crate::team::id::MemberId;
use crate::team::limits;
use crate::team::mail::message::Kind;
use crate::team::members::restriction::{Restriction, RestrictionKind, Restrictions};
use crate::team::members::shutdown::TeamState;
use crate::team::next_step::NextStep;

/// The columns that [`read`] needs, from `members` and [`JOIN`].
pub(super) const COLUMNS: &str =
    "shut_down, suspended_at, suspension_reason, announced, is_end, announced_at, announced_reason";

/// The newest announcement that stops or resumes. A final check does neither.
pub(super) const JOIN: &str = "LEFT JOIN (
    SELECT state AS announced, is_end, at AS announced_at, reason AS announced_reason
    FROM shutdowns WHERE state != 'final_check' ORDER BY id DESC LIMIT 1)";

pub(super) fn read(row: &Row<'_>) -> rusqlite::Result<Restrictions> {
    let team_stop = match row.get("announced")? {
        Some(TeamState::Emergency) => Some(RestrictionKind::Emergency),
        _ if !row.get("shut_down")? => None,
        Some(TeamState::ShutDown) if row.get("is_end")? => Some(RestrictionKind::Ended),
        Some(TeamState::ShutDown) => Some(RestrictionKind::ShutDown),
        Some(TeamState::Running | TeamState::FinalCheck) | None => None,
    };
    let mut all = Vec::new();
    if let Some(kind) = team_stop {
        all.push(Restriction { kind, since: row.get("announced_at")?, reason: row.get("announced_reason")? });
    }
    if let Some(since) = row.get("suspended_at")? {
        all.push(Restriction { kind: RestrictionKind::Suspended, since, reason: row.get("suspension_reason")? });
    }
    Ok(Restrictions(all))
}

impl Mailbox {
    /// Also of a member that was removed, whose session they still bind.
    pub(in crate::mailbox) fn restrictions(&self, member: MemberId) -> Result<Restrictions> {
        Ok(self.row(&format!("SELECT {COLUMNS} FROM members {JOIN} WHERE id = ?"), [member], read)?.unwrap_or_default())
    }

    /// The one that `member` has to obey.
    pub fn restriction(&self, member: MemberId) -> Result<Option<Restriction>> {
        Ok(self.restrictions(member)?.strongest().cloned())
    }

    pub fn is_suspended(&self, member: MemberId) -> Result<bool> {
        Ok(self.restrictions(member)?.suspension().is_some())
    }
}

impl Tx<'_> {
    pub(in crate::mailbox) fn suspend(&self, member: MemberId, reason: Option<&str>) -> Result<()> {
        let update = "UPDATE members SET suspended_at = ?, suspension_reason = ? WHERE id = ?";
        self.run(update, (self.now, reason, member)).map(drop)
    }

    pub fn check_not_stopped(&self, member: MemberId, consequence: &str) -> Result<()> {
        let cause = match self.restriction(member)? {
            None => return Ok(()),
            Some(own) if own.kind == RestrictionKind::Suspended => "the person has stopped you".to_owned(),
            Some(team_stop) => format!("the team's state is {}", team_stop.headline()),
        };
        let hint = "Stop working. Only the person can resume you; messages still go through.";
        Err(Code::WrongState.error(format!("{cause}, so {consequence}"), hint))
    }
}

impl Person<'_> {
    pub fn stop_member(&self, name: &str, reason: Option<&str>) -> Result<()> {
        if let Some(reason) = reason {
            limits::body("the reason", reason)?;
        }
        self.write(|tx| {
            let member = tx.find_agent(name)?;
            tx.suspend(member, reason)?;
            let why = reason.map(|reason| format!(": {reason}")).unwrap_or_default();
            let text = format!("Stop{why}\nChange nothing and end your turn. You keep your plan, task and claims.");
            tx.post(
                Post::direct(Kind::Shutdown, MemberId::PERSON, member, &text)
                    .done_as(format!("stopped {}", tx.who(member)?), reason),
            )
            .map(drop)
        })
    }

    pub fn resume_member(&self, name: &str) -> Result<()> {
        self.write(|tx| {
            if tx.agent_id(name)?.is_none() && !tx.detached_sessions_named(name)?.is_empty() {
                let message = format!("{name} was removed, and its session is still bound");
                return Err(Code::NoSuchMember.with_step(message, NextStep::Free(name.to_owned())));
            }
            let member = tx.who(tx.find_agent(name)?)?;
            tx.check_no_emergency()?;
            if !tx.is_suspended(member.id)? {
                let hint = "With no name, the command resumes a team that was shut down.";
                return Err(Code::WrongState.error(format!("{member} was not stopped on its own"), hint));
            }
            tx.run("UPDATE members SET suspended_at = NULL, suspension_reason = NULL WHERE id = ?", [member.id])?;
            let text = match tx.restriction(member.id)? {
                Some(_) => "Your own stop is lifted, but the team is shut down.",
                None => "Your stop is lifted. Go on with your work.",
            };
            tx.post(
                Post::direct(Kind::Shutdown, MemberId::PERSON, member.id, text)
                    .done_as(format!("resumed {}", member.name), None),
            )
            .map(drop)
        })
    }
}
