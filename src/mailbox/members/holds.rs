//! A session that loses its member while the gate or a stop is on is held: the rules still bind it.

use super::sessions::may_be_running;
use crate::mailbox::mail::post::Post;
use crate::mailbox::{Mailbox, Person, Tx};
use crate::team::error::{Code, Result};
use crate::team::id::MemberId;
use crate::team::session::Session;
use crate::team::shutdown::TeamState;
use crate::text::normalize;

impl Mailbox {
    /// Those that may still be running, oldest first.
    pub fn held_sessions(&self) -> Result<Vec<Session>> {
        let mut sessions = self.open_sessions_where("held_as NOT NULL")?;
        sessions.retain(may_be_running);
        sessions.reverse();
        Ok(sessions)
    }

    /// By a session's label, or by the name that it had.
    pub(super) fn sessions_held_as(&self, name: &str) -> Result<Vec<Session>> {
        let wanted = normalize(name);
        let mut sessions = self.held_sessions()?;
        sessions.retain(|session| {
            session.label() == wanted || session.held_as.as_ref().is_some_and(|was| normalize(&was.name) == wanted)
        });
        Ok(sessions)
    }

    /// The sessions that would be held if their member left or was removed now.
    pub fn sessions_to_hold(&self) -> Result<Vec<Session>> {
        let gate = self.rules()?.gate;
        let is_anyone_stopped = self.announced_state()? != TeamState::Running
            || self.value(
                "SELECT EXISTS (SELECT 1 FROM sessions CROSS JOIN members m ON m.id = member
                                WHERE NOT ended AND halted_at NOT NULL)",
                (),
            )?;
        let mut sessions = Vec::new();
        if !gate && !is_anyone_stopped {
            return Ok(sessions);
        }
        for session in self.open_sessions()? {
            if let Some(member) = session.member
                && (gate || self.stop_order(member)?.is_some())
                && may_be_running(&session)
            {
                sessions.push(session);
            }
        }
        Ok(sessions)
    }
}

impl Person<'_> {
    /// Makes guests of the held sessions that have this label or had this name.
    pub fn free(&self, name: &str) -> Result<()> {
        self.write(|tx| {
            let sessions = tx.sessions_held_as(name)?;
            if sessions.is_empty() {
                let message = format!("no session is still bound as {name}");
                return Err(Code::NoSuchMember.error(message, "The roster marks those that are."));
            }
            for session in sessions {
                tx.run("UPDATE sessions SET held_as = NULL WHERE id = ?", [session.id])?;
                tx.post(Post::status(MemberId::PERSON, &format!("freed {} from the team's rules", session.label())))?;
            }
            Ok(())
        })
    }
}

impl Tx<'_> {
    /// Parts a member from its sessions. Every way out comes through here, so none is a way around the rules.
    pub fn unbind(&self, member: MemberId) -> Result<()> {
        for session in self.sessions_to_hold()?.iter().filter(|session| session.member == Some(member)) {
            self.run("UPDATE sessions SET held_as = member WHERE id = ?", [session.id])?;
        }
        self.run("UPDATE sessions SET member = NULL WHERE member = ?", [member]).map(drop)
    }
}
