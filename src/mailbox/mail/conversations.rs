//! Counts round trips between two agents, and holds their mail while they are paused.

use super::post::{Audience, Post};
use crate::mailbox::requests::queue::NewRequest;
use crate::mailbox::{Agent, Mailbox, Person, Tx};
use crate::team::error::{Code, Result};
use crate::team::id::{MemberId, MessageId};
use crate::team::mail::message::Kind;
use crate::team::members::health::{Conversation, MOST_EXCHANGES};
use crate::team::requests::{Answer, Request, RequestState, Subject, Verdict};
use crate::text::fenced;

impl Mailbox {
    pub(in crate::mailbox) fn conversations(&self) -> Result<Vec<Conversation>> {
        self.rows("SELECT low, high, turns, message, paused FROM conversations", (), |row| {
            Ok(Conversation {
                pair: [row.get(0)?, row.get(1)?],
                exchanges: row.get(2)?,
                message: row.get(3)?,
                paused: row.get(4)?,
            })
        })
    }
}

impl Agent<'_> {
    /// An edit is progress, and after a shutdown it is evidence. Most are neither, and write nothing.
    pub fn note_edit(&self, file: &str) -> Result<()> {
        let news = self.row(
            "SELECT shut_down AND coalesce(worked, 0) < (SELECT max(message) FROM shutdowns),
                 EXISTS (SELECT 1 FROM conversations WHERE ?1 IN (low, high) AND NOT paused AND turns > 2)
             FROM members WHERE id = ?1",
            [self.id],
            |row| Ok((row.get(0)?, row.get(1)?)),
        )?;
        let (first_since_stop, ends_a_loop) = news.unwrap_or_default();
        match (first_since_stop, ends_a_loop) {
            (true, _) => self.write(|tx| tx.worked(self.id, &format!("edited {file}"))),
            (false, true) => self.write(|tx| tx.made_progress(self.id)),
            (false, false) => Ok(()),
        }
    }
}

impl Person<'_> {
    pub fn set_paused(&self, names: [&str; 2], paused: bool) -> Result<()> {
        self.write(|tx| {
            let pair = [tx.find_agent(names[0])?, tx.find_agent(names[1])?];
            if pair[0] == pair[1] {
                return Err(Code::BadInput.error("a pair takes two members", "Name two different ones."));
            }
            let verb = if paused { "paused" } else { "let mail continue between" };
            let message = tx.post(Post::status(MemberId::PERSON, &format!("{verb} {} and {}", names[0], names[1])))?;
            if paused { tx.pause(pair, message) } else { tx.unpause(pair) }
        })
    }
}

impl Tx<'_> {
    /// Counts a direct message between agents, and says whether it has to be held.
    pub fn count_exchange(&self, from: MemberId, to: MemberId, message: MessageId) -> Result<bool> {
        // Two statements, since RETURNING would cost every send a temporary table.
        let pair = (from.min(to), from.max(to));
        let query = "SELECT paused, turns + (speaker != ?3) FROM conversations WHERE low = ?1 AND high = ?2";
        let counted = self.row(query, (pair.0, pair.1, from), |row| Ok((row.get(0)?, row.get(1)?)))?;
        let (paused, exchanges): (bool, u32) = counted.unwrap_or((false, 1));
        self.run(
            "REPLACE INTO conversations VALUES (?, ?, ?, ?, ?, ?)",
            (pair.0, pair.1, from, exchanges, message, paused),
        )?;
        // Other agents get Health's hint and can act on it. A pane gets none.
        let runs_on =
            !paused && exchanges > MOST_EXCHANGES && self.pane_members()?.iter().any(|pane| [from, to].contains(pane));
        if runs_on {
            self.pause([from, to], message)?;
            self.ask_to_continue(from, to, message)?;
        }
        Ok(paused || runs_on)
    }

    fn ask_to_continue(&self, from: MemberId, to: MemberId, held: MessageId) -> Result<()> {
        let held = self.message_head(held, 1000)?;
        let title = format!("Let {} and {} go on past three round trips?", held.from, self.who(to)?);
        let text = format!("{title}\n\nTheir mail is held. {} last wrote:\n\n{}", held.from, fenced("", &held.text));
        self.ask(&NewRequest::for_person(Subject::Conversation(to), from, &title, &text)).map(drop)
    }

    /// Anything but approval leaves the pair paused. The person's words go to both.
    pub fn apply_conversation_answer(&self, partner: MemberId, request: &Request, answer: &Answer) -> Result<()> {
        let pair = [request.author.id, partner];
        if let Some(words) = &answer.note {
            self.post(Post::new(Kind::Answer, MemberId::PERSON, Audience::Only(pair.into()), words).about(request.id))?;
        }
        if answer.verdict == Verdict::Approved { self.unpause(pair) } else { Ok(()) }
    }

    /// Anything but talk starts the count of a member's round trips again.
    pub fn made_progress(&self, member: MemberId) -> Result<()> {
        self.run("DELETE FROM conversations WHERE ? IN (low, high) AND NOT paused", [member]).map(drop)
    }

    /// Posts a status line that shows the member at work.
    pub fn worked(&self, member: MemberId, text: &str) -> Result<()> {
        let message = self.post_step(member, text)?;
        self.run("UPDATE members SET worked = ? WHERE id = ?", (message, member))?;
        self.made_progress(member)
    }

    /// What the member did so far is finished, or covered by a plan.
    pub fn account_for_work(&self, member: MemberId) -> Result<()> {
        self.run("UPDATE members SET worked = NULL WHERE id = ?", [member])?;
        self.made_progress(member)
    }

    pub fn pause(&self, [one, other]: [MemberId; 2], message: MessageId) -> Result<()> {
        self.run(
            "INSERT INTO conversations VALUES (min(?1, ?2), max(?1, ?2), ?1, 0, ?3, 1) ON CONFLICT DO UPDATE SET paused = 1",
            (one, other, message),
        )
        .map(drop)
    }

    pub fn unpause(&self, [one, other]: [MemberId; 2]) -> Result<()> {
        self.close_requests(RequestState::Withdrawn, |request| {
            let asked = (request.author.id, request.subject);
            asked == (one, Subject::Conversation(other)) || asked == (other, Subject::Conversation(one))
        })?;
        self.run("DELETE FROM conversations WHERE low = min(?1, ?2) AND high = max(?1, ?2)", (one, other))?;
        self.run(
            "UPDATE deliveries SET state = 'queued' WHERE state = 'held' AND member IN (?1, ?2)
             AND (SELECT sender FROM messages WHERE id = message) IN (?1, ?2)",
            (one, other),
        )
        .map(drop)
    }
}
