//! A session that loses its member while the gate or a stop is on is detached: the rules still bind it.

use super::sessions::may_be_running;
use crate::mailbox::mail::post::Post;
use crate::mailbox::{Mailbox, Person, Tx};
use crate::team::error::{Code, Result};
use crate::team::id::MemberId;
use crate::team::members::session::Session;
use crate::team::members::shutdown::TeamState;
use crate::text::normalize;

impl Mailbox {
    /// Those that may still be running, oldest first.
    pub fn detached_sessions(&self) -> Result<Vec<Session>> {
        let mut sessions = self.open_sessions_where("former_member NOT NULL")?;
        sessions.retain(may_be_running);
        sessions.reverse();
        Ok(sessions)
    }

    /// By a session's label, or by the name that it had.
    pub(super) fn detached_sessions_named(&self, name: &str) -> Result<Vec<Session>> {
        let wanted = normalize(name);
        let mut sessions = self.detached_sessions()?;
        sessions.retain(|session| {
            session.label() == wanted
                || session.former_member.as_ref().is_some_and(|was| normalize(&was.name) == wanted)
        });
        Ok(sessions)
    }

    /// The sessions that would be detached if their member left or was removed now.
    pub fn sessions_to_detach(&self) -> Result<Vec<Session>> {
        let gate = self.rules()?.gate;
        let is_anyone_stopped = self.announced_state()? != TeamState::Running
            || self.value(
                "SELECT EXISTS (SELECT 1 FROM sessions CROSS JOIN members m ON m.id = member
                                WHERE NOT ended AND suspended_at NOT NULL)",
                (),
            )?;
        let mut sessions = Vec::new();
        if !gate && !is_anyone_stopped {
            return Ok(sessions);
        }
        for session in self.open_sessions()? {
            if let Some(member) = session.member
                && (gate || self.restriction(member)?.is_some())
                && may_be_running(&session)
            {
                sessions.push(session);
            }
        }
        Ok(sessions)
    }
}

impl Person<'_> {
    /// Makes guests of the detached sessions that have this label or had this name.
    pub fn free(&self, name: &str) -> Result<()> {
        self.write(|tx| {
            let sessions = tx.detached_sessions_named(name)?;
            if sessions.is_empty() {
                let message = format!("no session is still bound as {name}");
                return Err(Code::NoSuchMember.error(message, "The roster marks those that are."));
            }
            for session in sessions {
                tx.run("UPDATE sessions SET former_member = NULL WHERE id = ?", [session.id])?;
                tx.post(Post::status(MemberId::PERSON, &format!("freed {} from the team's rules", session.label())))?;
            }
            Ok(())
        })
    }
}

impl Tx<'_> {
    /// Parts a member from its sessions. Every way out comes through here, so none is a way around the rules.
    pub fn unbind(&self, member: MemberId) -> Result<()> {
        for session in self.sessions_to_detach()?.iter().filter(|session| session.member == Some(member)) {
            self.run("UPDATE sessions SET former_member = member WHERE id = ?", [session.id])?;
        }
        self.run("UPDATE sessions SET member = NULL WHERE member = ?", [member]).map(drop)
    }
}
