//! The person's stop for one member. It denies what an emergency stop does, and takes nothing away.

use crate::mailbox::mail::post::Post;
use crate::mailbox::{Mailbox, Person};
use crate::team::error::{Code, Result};
use crate::team::id::MemberId;
use crate::team::limits;
use crate::team::message::Kind;
use crate::team::shutdown::{Shutdown, TeamState};

impl Mailbox {
    pub(in crate::mailbox) fn halt(&self, member: MemberId) -> Result<Option<Shutdown>> {
        self.row("SELECT halted_at, halt_reason FROM members WHERE id = ? AND halted_at IS NOT NULL", [member], |row| {
            let (at, reason) = (row.get("halted_at")?, row.get("halt_reason")?);
            Ok(Shutdown { state: TeamState::Emergency, for_one: true, at, reason, ..Shutdown::RUNNING })
        })
    }
}

impl Person<'_> {
    pub fn stop_member(&self, name: &str, reason: Option<&str>) -> Result<()> {
        if let Some(reason) = reason {
            limits::body("the reason", reason)?;
        }
        self.write(|tx| {
            let member = tx.find_agent(name)?;
            tx.run("UPDATE members SET halted_at = ?, halt_reason = ? WHERE id = ?", (tx.now, reason, member))?;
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
            if tx.agent_id(name)?.is_none() && !tx.sessions_held_as(name)?.is_empty() {
                let message = format!("{name} was removed, and its session is still bound");
                return Err(Code::NoSuchMember.error(message, format!("`:free {name}` lets it go on, as a guest.")));
            }
            let member = tx.who(tx.find_agent(name)?)?;
            tx.check_no_emergency()?;
            if tx.halt(member.id)?.is_none() {
                let hint = "With no name, the command resumes a team that was shut down.";
                return Err(Code::WrongState.error(format!("{member} was not stopped on its own"), hint));
            }
            tx.run("UPDATE members SET halted_at = NULL, halt_reason = NULL WHERE id = ?", [member.id])?;
            let text = match tx.stop_order(member.id)? {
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
