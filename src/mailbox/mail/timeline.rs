//! The person's view of everything, a page at a time, and what they have yet to see.

use std::collections::HashMap;

use crate::mailbox::{Mailbox, Person, Tx};
use crate::team::error::Result;
use crate::team::id::{MemberId, MessageId, TaskId};
use crate::team::mail::message::{DeliveryState, Message, Query, SenderAction};
use crate::team::members::member::Who;
use crate::team::requests::{RequestState, Verdict};
use crate::team::time::Time;
use crate::team::work::task::Task;
use crate::text::normalize;

/// Messages loaded on each side of the place being read: more than fit on a screen.
const PAGE_RADIUS: usize = 80;
/// Bounds the cost of a page that is mostly runs of prompts.
const MAX_MESSAGES: usize = 2000;
/// Enough of a message to quote its first line.
const PREVIEW_CHARS: usize = 300;
/// The timeline collapses long messages, so it never needs more of one than this.
const HEAD_CHARS: usize = 3000;
/// A task's page shows this many of its newest steps.
const MAX_STEPS: usize = 200;

/// Which part of the timeline to load.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TimelineWindow {
    /// Only what this member wrote or was written, with no steps folded.
    pub member: Option<MemberId>,
    /// `None` is the newest.
    pub around: Option<MessageId>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct TimelinePage {
    pub window: TimelineWindow,
    pub entries: Vec<TimelineEntry>,
    pub has_older: bool,
    pub has_newer: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct TimelineEntry {
    /// Its deliveries are only those to the members that it names, and not all of a broadcast's.
    pub message: Message,
    /// How far it has got with each agent.
    pub receipts: Vec<DeliveryState>,
    pub unseen: bool,
    /// The text is only the head of the message.
    pub clipped: bool,
    /// A run of permission prompts is one entry, whose message is that of the last.
    pub prompts: Vec<PromptLine>,
    pub task: Option<TaskId>,
    /// The routine steps of a task are one entry too, whose message is that of the first.
    pub steps: Option<FoldedSteps>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct FoldedSteps {
    pub task: TaskId,
    pub title: String,
    pub count: usize,
    /// The agent that took the latest of them.
    pub worker: Option<Who>,
}

/// A permission prompt, and what became of it.
#[derive(Clone, Debug, PartialEq)]
pub struct PromptLine {
    pub message: MessageId,
    pub from: Who,
    pub state: RequestState,
    pub verdict: Option<Verdict>,
    pub unseen: bool,
}

/// Of the message that a page is loaded around, which counts among the older ones.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Older,
    Newer,
}

/// A message's place in the timeline, before it is loaded.
struct Slot {
    id: MessageId,
    prompt: Option<PromptLine>,
}

impl Slot {
    const fn folds_with(&self, other: &Self) -> bool {
        self.prompt.is_some() && other.prompt.is_some()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct UnseenCounts {
    /// Leaves out what only announces a request, since Needs you counts that.
    pub for_person: usize,
    /// The agents' talk among themselves.
    pub talk: usize,
}

impl std::iter::Sum for UnseenCounts {
    fn sum<I: Iterator<Item = Self>>(counts: I) -> Self {
        counts.fold(Self::default(), |a, b| Self { for_person: a.for_person + b.for_person, talk: a.talk + b.talk })
    }
}

impl Mailbox {
    /// Every entry that has not been on the person's screen.
    pub fn unseen_count(&self) -> Result<usize> {
        self.value("SELECT count(*) FROM unseen", ())
    }

    /// Counts by sender.
    pub fn unseen(&self) -> Result<HashMap<MemberId, UnseenCounts>> {
        let query = "SELECT sender, for_person, talk FROM unseen_counts WHERE for_person + talk > 0";
        let counts =
            self.rows(query, (), |row| Ok((row.get(0)?, UnseenCounts { for_person: row.get(1)?, talk: row.get(2)? })))?;
        Ok(counts.into_iter().collect())
    }
}

impl Person<'_> {
    pub fn timeline_page(&self, window: TimelineWindow) -> Result<TimelinePage> {
        let pivot = window.around.unwrap_or(MessageId(i64::MAX));
        let (mut slots, has_older) = self.slots(window, pivot, Side::Older)?;
        let (newer, has_newer) = self.slots(window, pivot, Side::Newer)?;
        slots.reverse();
        slots.extend(newer);
        let mut entries = Vec::new();
        for run in slots.chunk_by(Slot::folds_with) {
            let prompts: Vec<PromptLine> = run.iter().filter_map(|slot| slot.prompt.clone()).collect();
            let entry = self.entry(run[run.len() - 1].id)?;
            entries.push(TimelineEntry {
                unseen: entry.unseen || prompts.iter().any(|prompt| prompt.unseen),
                prompts,
                steps: if window.member.is_none() { self.folded_steps(&entry)? } else { None },
                ..entry
            });
        }
        Ok(TimelinePage { window, entries, has_older, has_newer })
    }

    /// Enough for one side of a page, from `pivot` outwards, and whether there is more beyond.
    fn slots(&self, window: TimelineWindow, mut pivot: MessageId, side: Side) -> Result<(Vec<Slot>, bool)> {
        let mut slots: Vec<Slot> = Vec::new();
        let mut entries = 0;
        loop {
            let ids = self.timeline_ids(window, pivot, side)?;
            for &id in &ids {
                let slot = Slot { id, prompt: self.prompt_line(id)? };
                entries += usize::from(!slots.last().is_some_and(|last| last.folds_with(&slot)));
                if entries > PAGE_RADIUS || slots.len() == MAX_MESSAGES {
                    return Ok((slots, true));
                }
                slots.push(slot);
            }
            let Some(last) = ids.get(PAGE_RADIUS) else { return Ok((slots, false)) };
            pivot = MessageId(last.0 - i64::from(side == Side::Older));
        }
    }

    /// The steps that are folded into `entry`, if it is the first of several.
    fn folded_steps(&self, entry: &TimelineEntry) -> Result<Option<FoldedSteps>> {
        let Some(task) = entry.task else { return Ok(None) };
        let query = "SELECT count(*) FROM messages WHERE is_step AND task = ?1 HAVING min(id) = ?2 AND count(*) > 1";
        let Some(count) = self.maybe(query, (task, entry.message.id))? else { return Ok(None) };
        let query = "SELECT sender FROM messages WHERE is_step AND task = ? AND sender > 2 ORDER BY id DESC LIMIT 1";
        let worker = self.maybe(query, [task])?.map(|member| self.who(member)).transpose()?;
        let title = self.maybe("SELECT title FROM tasks WHERE id = ?", [task])?.unwrap_or_default();
        Ok(Some(FoldedSteps { task, title, count, worker }))
    }

    /// The task, and its steps, oldest first.
    pub fn steps(&self, task: TaskId) -> Result<(Task, Vec<TimelineEntry>)> {
        let query = "SELECT id FROM messages WHERE is_step AND task = ? ORDER BY id DESC LIMIT ?";
        let entries = self.values(query, (task, MAX_STEPS))?.into_iter().rev().map(|id| self.entry(id));
        Ok((self.task(task)?, entries.collect::<Result<_>>()?))
    }

    fn prompt_line(&self, message: MessageId) -> Result<Option<PromptLine>> {
        self.row(
            "SELECT m.sender, name, r.state, verdict,
                    EXISTS (SELECT 1 FROM unseen WHERE message = m.id) AS unseen
             FROM messages m CROSS JOIN requests r ON r.id = m.request CROSS JOIN members ON members.id = m.sender
             WHERE m.id = ? AND m.kind = 'question' AND r.kind = 'permission'",
            [message],
            |row| {
                let from = Who { id: row.get("sender")?, name: row.get("name")? };
                Ok(PromptLine {
                    message,
                    from,
                    state: row.get("state")?,
                    verdict: row.get("verdict")?,
                    unseen: row.get("unseen")?,
                })
            },
        )
    }

    fn timeline_ids(&self, window: TimelineWindow, pivot: MessageId, side: Side) -> Result<Vec<MessageId>> {
        let (beyond, order) = if side == Side::Older { ("<=", "DESC") } else { (">", "ASC") };
        let limit = format!("ORDER BY 1 {order} LIMIT {}", PAGE_RADIUS + 1);
        match window.member {
            // A step that a search has led to shows in its own place.
            None => self.values(
                &format!(
                    "SELECT id FROM messages m WHERE id {beyond} ?1
                     AND (NOT is_step OR id IS ?2 OR id = (SELECT min(id) FROM messages WHERE is_step AND task = m.task))
                     AND NOT (sender = 2 AND EXISTS (SELECT 1 FROM deliveries WHERE message = id AND echo)) {limit}"
                ),
                (pivot, window.around),
            ),
            Some(member) => self.values(
                &format!(
                    "SELECT id FROM messages WHERE sender = ?2 AND id {beyond} ?1
                     UNION SELECT message FROM deliveries WHERE member = ?2 AND addressed AND NOT echo
                     AND message {beyond} ?1 {limit}"
                ),
                (pivot, member),
            ),
        }
    }

    pub(in crate::mailbox) fn entry(&self, id: MessageId) -> Result<TimelineEntry> {
        // With a large team, naming every recipient of each broadcast would be most of a page's cost.
        let message = self.message_with(id, HEAD_CHARS, false)?;
        let receipts =
            self.rows("SELECT state FROM deliveries WHERE message = ? AND member > 2", [id], |row| row.get(0))?;
        let query = "SELECT EXISTS (SELECT 1 FROM unseen WHERE message = id), task FROM messages WHERE id = ?";
        let (unseen, task) = self.row(query, [id], |row| row.try_into())?.unwrap_or_default();
        let clipped = message.text.len() >= HEAD_CHARS && message.text.chars().count() == HEAD_CHARS;
        Ok(TimelineEntry { message, receipts, unseen, clipped, prompts: Vec::new(), task, steps: None })
    }

    /// The matches, newest first, each cut down by `excerpt`. An event matches only on what the person is shown of it,
    /// which `event_of` gives, and not on its text for agents.
    pub fn search(
        &self,
        query: &Query,
        event_of: impl Fn(&Message) -> Option<SenderAction>,
        excerpt: impl Fn(&str) -> String,
    ) -> Result<Vec<Message>> {
        let term = normalize(&query.text);
        self.read_transaction(|| {
            let mut hits = Vec::new();
            for id in self.matches(query, Some(MemberId::PERSON))? {
                let message = self.message(id)?;
                let text = match &event_of(&message) {
                    Some(SenderAction { did, words }) => {
                        let words = words.as_deref().unwrap_or_default();
                        if !normalize(did).contains(&term) && !normalize(words).contains(&term) {
                            continue;
                        }
                        excerpt(words)
                    }
                    None => excerpt(&message.text),
                };
                hits.push(Message { text, ..message });
            }
            Ok(hits)
        })
    }

    /// The heads of all messages that share a root with this one, oldest first.
    pub fn thread(&self, message: MessageId) -> Result<Vec<Message>> {
        let ids = self.values(
            "WITH RECURSIVE
                 up (id, parent) AS (SELECT id, reply_to FROM messages WHERE id = ?
                     UNION SELECT m.id, reply_to FROM messages m JOIN up ON m.id = parent),
                 down (id) AS (SELECT min(id) FROM up UNION SELECT m.id FROM messages m JOIN down ON reply_to = down.id)
             SELECT id FROM down WHERE id NOT NULL ORDER BY id LIMIT 100",
            [message],
        )?;
        ids.into_iter().map(|id| self.message_head(id, PREVIEW_CHARS)).collect()
    }

    /// The head of the newest message that is addressed to the person.
    pub fn latest_for_person(&self) -> Result<Option<Message>> {
        let id = self
            .maybe("SELECT message FROM deliveries WHERE member = 1 AND addressed ORDER BY message DESC LIMIT 1", ())?;
        id.map(|id| self.message_head(id, PREVIEW_CHARS)).transpose()
    }

    pub fn oldest_unseen(&self, from: Option<MemberId>) -> Result<Option<(MessageId, Time)>> {
        self.row(
            "SELECT id, at FROM unseen JOIN messages ON id = message WHERE ?1 IS NULL OR unseen.sender = ?1
             ORDER BY message LIMIT 1",
            [from],
            |row| Ok((row.get(0)?, row.get(1)?)),
        )
    }

    pub fn mark_seen(&self, messages: &[MessageId]) -> Result<()> {
        self.write(|tx| messages.iter().try_for_each(|message| tx.mark_seen(*message)))
    }

    /// Only up to what the console has heard of: a message that arrives meanwhile stays unread.
    pub fn mark_all_seen(&self, up_to: MessageId) -> Result<()> {
        self.write(|tx| {
            tx.run("DELETE FROM unseen WHERE message <= ?", [up_to])?;
            let update = "UPDATE deliveries SET state = 'read' WHERE member = 1 AND state = 'queued' AND message <= ?";
            tx.run(update, [up_to]).map(drop)
        })
    }
}

impl Tx<'_> {
    pub fn mark_seen(&self, message: MessageId) -> Result<()> {
        self.run("DELETE FROM unseen WHERE message = ?", [message])?;
        self.mark_read(MemberId::PERSON, message)
    }
}
