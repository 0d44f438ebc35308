//! The phase of the work, and the count of waits that brought nothing.

use std::time::Duration;

use super::post::Post;
use crate::mailbox::{Agent, Mailbox, Tx};
use crate::team::error::Result;
use crate::team::id::{MemberId, MessageId};
use crate::team::mail::message::Kind;
use crate::team::requests::Question;
use crate::team::rules::{AfterTimeout, Phase};

const BEGUN: &str = "work_begun";

impl Mailbox {
    pub fn phase(&self) -> Result<Phase> {
        Ok(Phase::of(&self.roster()?, self.setting(BEGUN)?, self.has_ended()?, self.has_owned_tasks()?))
    }
}

impl Agent<'_> {
    /// Counts a wait for mail that timed out, and does what the rules say follows.
    pub fn count_timeout(&self, waited: Duration) -> Result<AfterTimeout> {
        self.write(|tx| {
            let counts = tx.row(
                "UPDATE members SET timeouts = timeouts + 1, waited_millis = waited_millis + ? WHERE id = ?
                 RETURNING timeouts, waited_millis",
                (u32::try_from(waited.as_millis()).unwrap_or(u32::MAX), self.id),
                |row| Ok((row.get(0)?, Duration::from_millis(row.get(1)?))),
            )?;
            let (in_a_row, in_all) = counts.unwrap_or_default();
            let step = tx.rules()?.after_timeout(in_a_row, in_all);
            let leader = tx.leader()?;
            match step {
                // Waiting is most of a lead's work.
                AfterTimeout::CheckIn if leader == self.id => return Ok(AfterTimeout::WaitAgain),
                AfterTimeout::CheckIn => tx.check_in(self.id, leader, in_a_row)?,
                AfterTimeout::Escalate => {
                    let text = format!(
                        "I have stopped waiting for mail ({} min in all, {in_a_row} timeouts in a row). What next?",
                        in_all.as_secs() / 60
                    );
                    tx.put_question(self.id, &Question { text, escalate: true, ..Question::default() })?;
                    tx.restart_waiting(self.id)?;
                }
                AfterTimeout::WaitAgain => {}
            }
            Ok(step)
        })
    }
}

impl Tx<'_> {
    pub fn set_work_begun(&self, begun: bool) -> Result<()> {
        self.set(BEGUN, begun)
    }

    /// Mail resets the count of timeouts, but not the time waited.
    pub fn got_mail(&self, member: MemberId) -> Result<()> {
        self.run("UPDATE members SET timeouts = 0, check_in = NULL WHERE id = ? AND timeouts > 0", [member]).map(drop)
    }

    pub fn restart_waiting(&self, member: MemberId) -> Result<()> {
        self.run("UPDATE members SET timeouts = 0, waited_millis = 0, check_in = NULL WHERE id = ?", [member]).map(drop)
    }

    /// A repeat rewrites the first request and makes it unread again, so there is only ever one.
    fn check_in(&self, member: MemberId, leader: MemberId, timeouts: u32) -> Result<()> {
        let text = format!("No mail in {timeouts} waits. Are there instructions for me?");
        let earlier: Option<MessageId> = self.maybe(
            "UPDATE deliveries SET state = 'queued'
             WHERE member = ?2 AND message = (SELECT check_in FROM members WHERE id = ?1) RETURNING message",
            (member, leader),
        )?;
        match earlier {
            Some(message) => {
                self.run("UPDATE messages SET text = ? WHERE id = ?", (text, message))?;
                self.run("INSERT OR IGNORE INTO unseen SELECT ?1, ?2, 1 WHERE ?3 = 1", (message, member, leader))?;
            }
            None => {
                let message = self.post(Post::direct(Kind::Notice, member, leader, &text))?;
                self.run("UPDATE members SET check_in = ? WHERE id = ?", (message, member))?;
            }
        }
        Ok(())
    }
}
