//! What a member said in its own terminal as a turn ended, kept on the timeline for the person alone.

use super::post::{Audience, Post};
use crate::mailbox::store::sql::Json;
use crate::mailbox::work::attempts::UNFINISHED;
use crate::mailbox::{Mailbox, Person, System, Tx};
use crate::team::error::Result;
use crate::team::id::{MemberId, PlanId};
use crate::team::mail::message::Kind;
use crate::team::requests::Request;
use crate::team::requests::plan::PlanState;
use crate::team::time::Time;
use crate::team::work::lifecycle::Stage;
use crate::team::work::task::TaskState;
use crate::text::Masked;

const MOST_BYTES: usize = 16 * 1024;
/// A member's last words are looked for among this many of its newest entries.
const RECENT_ENTRIES: usize = 50;

impl System<'_> {
    /// They are unread if the member `goes_idle` with work unfinished.
    pub fn record_last_words(&self, member: MemberId, words: &str, goes_idle: bool) -> Result<()> {
        let words = words.trim();
        if words.is_empty() {
            return Ok(());
        }
        let mut text = Masked::head(words, MOST_BYTES).to_string();
        if words.len() > MOST_BYTES {
            text += "\n\n(The rest is in its terminal.)";
        }
        self.write(|tx| {
            let needs_person = goes_idle && tx.has_unfinished_work(member)?;
            let to = if needs_person { Audience::Only([MemberId::PERSON].into()) } else { Audience::Nobody };
            let is_routine = !needs_person && !tx.owes_person_a_reply(member)?;
            let task = tx.current_task(member)?.filter(|_| is_routine);
            tx.post(Post::new(Kind::LastWords, member, to, &text).step_of(task)).map(drop)
        })
    }
}

impl Person<'_> {
    /// When a member's last turn ended, and the head of what it said.
    pub fn last_words(&self, member: MemberId) -> Result<Option<(Time, String)>> {
        self.last_words_of(member)
    }
}

impl Mailbox {
    /// No agent reads these, but for one that takes the member's work over.
    pub(in crate::mailbox) fn last_words_of(&self, member: MemberId) -> Result<Option<(Time, String)>> {
        self.row(
            "SELECT at, substr(text, 1, 2000) FROM messages
             WHERE id IN (SELECT id FROM messages WHERE sender = ? ORDER BY id DESC LIMIT ?) AND kind = 'last_words'
             ORDER BY id DESC LIMIT 1",
            (member, RECENT_ENTRIES),
            |row| Ok((row.get(0)?, row.get(1)?)),
        )
    }
}

impl Tx<'_> {
    /// Agents often answer in their own terminal, and not by mail.
    fn owes_person_a_reply(&self, member: MemberId) -> Result<bool> {
        self.value(
            "SELECT EXISTS (SELECT 1 FROM messages CROSS JOIN deliveries ON message = id
                 WHERE id IN (SELECT id FROM messages WHERE sender = ? ORDER BY id DESC LIMIT ?)
                 AND member = ? AND state = 'read' AND wants_ack)",
            (MemberId::PERSON, RECENT_ENTRIES, member),
        )
    }

    /// Whether the next move is the member's own.
    fn has_unfinished_work(&self, member: MemberId) -> Result<bool> {
        let stops_it = |request: &Request| request.author.id == member && request.policy().occupies_author;
        if self.open_requests()?.iter().any(stops_it) || self.blockers()?.iter().any(|each| each.member.id == member) {
            return Ok(false);
        }
        let task = self.tasks_of(member, 1)?.pop();
        if task.as_ref().is_some_and(|task| matches!(task.state, TaskState::Doing | TaskState::Ready)) {
            return Ok(true);
        }
        let handed_in = self.plans_of_handed_in_work(member)?;
        let in_force = self.plan_in_force(member)?;
        let newest_plan = self.maybe("SELECT state FROM plans WHERE author = ? ORDER BY id DESC LIMIT 1", [member])?;
        if (in_force.is_some() && !handed_in.contains(&in_force)) || newest_plan == Some(PlanState::ChangesRequested) {
            return Ok(true);
        }
        // Its status still names work that it has handed in, and its assignment a task that it cannot begin.
        let status = self.member(member)?.status;
        let is_assigned = status.assignment.is_some() && task.is_none();
        Ok(handed_in.is_empty()
            && !status.done
            && (status.current.is_some() || is_assigned || !status.stuck.is_empty()))
    }

    /// One for each piece of work that waits for its check, its review or its landing.
    fn plans_of_handed_in_work(&self, member: MemberId) -> Result<Vec<Option<PlanId>>> {
        let is_handed_in = |stage: &&Stage| matches!(stage.task_state(), TaskState::InReview | TaskState::Accepted);
        let stages = Vec::from_iter(Stage::ALL.iter().filter(is_handed_in).map(|stage| stage.word()));
        self.values(
            &format!(
                "SELECT v.plan FROM attempts a JOIN reviews v ON v.id = a.review
                 WHERE {UNFINISHED} AND owner = ? AND stage IN (SELECT value FROM json_each(?))"
            ),
            (member, Json(stages)),
        )
    }
}
