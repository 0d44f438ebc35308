//! Adding to the timeline: who gets a message is decided here, once, when it is sent.

use std::collections::BTreeSet;

use crate::mailbox::store::sql::Json;
use crate::mailbox::{Agent, Mailbox, Person, Tx};
use crate::team::error::{Code, Result};
use crate::team::id::{MemberId, MessageId, RequestId, TaskId};
use crate::team::limits;
use crate::team::mail::message::{DeliveryState, Draft, Kind, Message, SenderAction};
use crate::team::members::name::{self, Reserved};
use crate::team::memory::condition::Condition;
use crate::team::memory::item::{Change, Content, ItemKind};
use crate::team::next_step::NextStep;
use crate::team::work::board::BoardUpdate;
use crate::team::work::update::WorkUpdate;
use crate::text::normalize;

#[derive(Clone, Debug, PartialEq)]
pub enum Audience {
    /// Only the timeline: never unread, and wakes nobody.
    Nobody,
    Everyone,
    Only(BTreeSet<MemberId>),
}

pub struct Post<'a> {
    pub kind: Kind,
    pub from: MemberId,
    pub to: Audience,
    pub text: &'a str,
    pub reply_to: Option<MessageId>,
    pub wants_ack: bool,
    pub request: Option<RequestId>,
    pub key: Option<&'a str>,
    pub event: Option<SenderAction>,
    pub work: Option<&'a WorkUpdate>,
    pub next: Option<NextStep>,
    /// It wakes nobody, and comes along with whatever does.
    pub quiet: bool,
    /// It tells an agent what another entry tells the person, so the console leaves it out.
    pub echo: bool,
    pub task: Option<TaskId>,
    /// It is routine, so the console folds it with the other steps of its task.
    pub is_step: bool,
}

impl<'a> Post<'a> {
    pub const fn new(kind: Kind, from: MemberId, to: Audience, text: &'a str) -> Self {
        Self {
            kind,
            from,
            to,
            text,
            reply_to: None,
            wants_ack: false,
            request: None,
            key: None,
            event: None,
            work: None,
            next: None,
            quiet: false,
            echo: false,
            task: None,
            is_step: false,
        }
    }

    pub const fn status(from: MemberId, text: &'a str) -> Self {
        Self::new(Kind::Status, from, Audience::Nobody, text)
    }

    pub fn direct(kind: Kind, from: MemberId, to: MemberId, text: &'a str) -> Self {
        Self::new(kind, from, Audience::Only([to].into()), text)
    }

    /// What the console shows in place of the text, which is worded for agents.
    pub fn done_as(self, did: impl Into<String>, words: Option<&str>) -> Self {
        Self { event: Some(SenderAction { did: did.into(), words: words.map(str::to_owned) }), ..self }
    }

    pub fn then(self, next: impl Into<Option<NextStep>>) -> Self {
        Self { next: next.into(), ..self }
    }

    pub fn about(self, request: RequestId) -> Self {
        Self { request: Some(request), ..self }
    }

    pub fn naming(self, task: TaskId) -> Self {
        Self { task: Some(task), ..self }
    }

    /// With no task there is nothing to fold it into, so it stays a line of its own.
    pub fn step_of(self, task: impl Into<Option<TaskId>>) -> Self {
        let task = task.into();
        Self { task, is_step: task.is_some(), ..self }
    }
}

pub struct Sent {
    pub message: Message,
    /// The key had been used for this same message, so nothing new was stored.
    pub replayed: bool,
}

impl Agent<'_> {
    pub fn send(&self, draft: &Draft) -> Result<Sent> {
        self.send_and_report(draft, &BoardUpdate::default())
    }

    /// The message and the changes to the board land together, or neither does.
    pub fn send_and_report(&self, draft: &Draft, report: &BoardUpdate) -> Result<Sent> {
        let stored = self.write(|tx| {
            let stored = tx.send(self.id, draft)?;
            if stored.replayed {
                return Ok(stored);
            }
            tx.report(self.id, report)?;
            if let Some((checkout, text)) = &report.awaiting {
                let content = Content::saying(text, Some(Condition::Reply(stored.id)));
                tx.change_memory(self.id, checkout, &Change::add(ItemKind::Waiting, content))?;
            }
            Ok(stored)
        })?;
        stored.read_back(self)
    }
}

impl Person<'_> {
    pub fn send(&self, draft: &Draft) -> Result<Sent> {
        self.write(|tx| tx.send(MemberId::PERSON, draft))?.read_back(self)
    }
}

pub struct Stored {
    id: MessageId,
    replayed: bool,
}

impl Stored {
    /// After the commit, so that the recipient does not wait for it.
    fn read_back(self, mailbox: &Mailbox) -> Result<Sent> {
        Ok(Sent { message: mailbox.message(self.id)?, replayed: self.replayed })
    }
}

impl Tx<'_> {
    pub fn send(&self, from: MemberId, draft: &Draft) -> Result<Stored> {
        limits::body("the message", &draft.text)?;
        let parent = draft.reply_to.map(|id| self.message_for(id, Some(from))).transpose()?;
        let to = self.audience(from, &draft.to, parent.as_ref())?;
        let wants_ack = draft.wants_ack || (from == MemberId::PERSON && to != Audience::Everyone);
        let chat = Post::new(Kind::Chat, from, to, &draft.text);
        let post = Post { reply_to: draft.reply_to, wants_ack, key: draft.key.as_deref(), ..chat };
        if let Some(message) = self.sent_under_key(&post)? {
            return Ok(Stored { id: message.id, replayed: true });
        }
        self.check_no_echo(&post)?;
        self.acknowledge_by_replying(&post)?;
        let id = self.post(post)?;
        if let Some(parent) = draft.reply_to {
            self.close_items_on(&Condition::Reply(parent))?;
        }
        Ok(Stored { id, replayed: false })
    }

    pub fn post(&self, post: Post<'_>) -> Result<MessageId> {
        let Post { kind, from, reply_to, wants_ack, request, key, text, next, work, .. } = &post;
        let direct = matches!(post.to, Audience::Only(_));
        let id = MessageId(self.insert(
            "INSERT INTO messages
             (kind, sender, direct, at, reply_to, wants_ack, request, key, text, next, work, task, is_step)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (
                kind,
                from,
                direct,
                self.now,
                reply_to,
                wants_ack,
                request,
                key,
                text,
                next.as_ref().map(Json),
                work.map(Json),
                post.task,
                post.is_step,
            ),
        )?);
        let recipients = self.recipients(&post)?;
        for &(member, addressed) in &recipients {
            let between_agents = direct && post.kind == Kind::Chat && post.from.is_agent() && member.is_agent();
            let held = between_agents && self.count_exchange(post.from, member, id)?;
            let state = if held { DeliveryState::Held } else { DeliveryState::Queued };
            self.run(
                "INSERT INTO deliveries (message, member, state, addressed, quiet, echo) VALUES (?, ?, ?, ?, ?, ?)",
                (id, member, state, addressed, post.quiet, post.echo),
            )?;
        }
        if post.to != Audience::Nobody && post.from != MemberId::PERSON && !post.echo && !post.is_step {
            let for_person = recipients.contains(&(MemberId::PERSON, true));
            self.run("INSERT INTO unseen (message, sender, for_person) VALUES (?, ?, ?)", (id, post.from, for_person))?;
        }
        if let Some(SenderAction { did, words }) = &post.event {
            self.run("INSERT INTO events (message, did, words) VALUES (?, ?, ?)", (id, did, words))?;
        }
        match post.kind {
            Kind::Plan | Kind::Review | Kind::Question => self.acknowledge_by_acting(post.from)?,
            Kind::LastWords => self.acknowledge_mail_from(MemberId::PERSON, post.from)?,
            _ => {}
        }
        self.index_if_due(id)?;
        Ok(id)
    }

    /// A status line that is part of whichever task the member is on.
    pub fn post_step(&self, member: MemberId, text: &str) -> Result<MessageId> {
        self.post(Post::status(member, text).step_of(self.current_task(member)?))
    }

    /// The one that it works on, or else the last that it has handed in.
    pub(super) fn current_task(&self, member: MemberId) -> Result<Option<TaskId>> {
        self.maybe(
            "SELECT id FROM tasks WHERE owner = ? AND state IN ('doing', 'in_review', 'accepted')
             ORDER BY state = 'doing' DESC, since DESC LIMIT 1",
            [member],
        )
    }

    /// Each recipient, and whether the message names it.
    fn recipients(&self, post: &Post<'_>) -> Result<Vec<(MemberId, bool)>> {
        let mut recipients = match &post.to {
            Audience::Nobody => Vec::new(),
            Audience::Only(members) => members.iter().map(|member| (*member, true)).collect(),
            Audience::Everyone => self.broadcast_recipients(post)?,
        };
        recipients.retain(|(member, _)| *member != post.from);
        Ok(recipients)
    }

    fn broadcast_recipients(&self, post: &Post<'_>) -> Result<Vec<(MemberId, bool)>> {
        let text = if post.text.contains(name::AT_SIGNS) { normalize(post.text) } else { String::new() };
        let mentions = |name: &str| name::mentions(&text, name);
        let mentioned_leader = if mentions("leader") || mentions("tl") { Some(self.leader()?) } else { None };
        // Typing to a pane costs its agent a turn, so panes are spared the agents' own broadcasts.
        let reaches_panes = !post.from.is_agent() || post.kind == Kind::Shutdown;
        let mut recipients = Vec::new();
        for member in self.roster()? {
            if member.pane.is_none() || reaches_panes {
                recipients.push((member.id, mentioned_leader == Some(member.id) || mentions(&member.name)));
            }
        }
        if mentioned_leader == Some(MemberId::PERSON) || mentions("user") || mentions("human") {
            recipients.push((MemberId::PERSON, true));
        }
        Ok(recipients)
    }

    /// The member called `name`, or else the members of the group that is.
    fn members_called(&self, name: &str) -> Result<Vec<MemberId>> {
        let unknown = match self.find_anyone(name) {
            Ok(member) => return Ok(vec![member]),
            Err(unknown) => unknown,
        };
        let group = self.group_members(name)?;
        if group.is_empty() { Err(unknown) } else { Ok(group) }
    }

    fn audience(&self, from: MemberId, names: &[String], parent: Option<&Message>) -> Result<Audience> {
        limits::lines("a recipient", names)?;
        let mut members = BTreeSet::new();
        let mut everyone = false;
        for name in names.iter().map(|name| name.trim().trim_start_matches(name::AT_SIGNS)) {
            match name::reserved(name) {
                Some(Reserved::Everyone) => everyone = true,
                _ => members.extend(self.members_called(name)?),
            }
        }
        // What was said in private is answered in private, unless the sender says otherwise.
        match parent.filter(|parent| names.is_empty() && !parent.to.is_empty()) {
            Some(parent) if parent.from.id == from => members.extend(parent.to.iter().map(|who| who.id)),
            Some(parent) => members.extend([parent.from.id]),
            None if everyone || names.is_empty() => return Ok(Audience::Everyone),
            None => {}
        }
        members.retain(|member| *member != from && *member != MemberId::TELEPATHY);
        if members.is_empty() {
            let hint = "Name another member or `user`, or leave out the recipient to tell everyone.";
            return Err(Code::BadInput.error("that message would reach nobody but you", hint));
        }
        Ok(Audience::Only(members))
    }

    fn sent_under_key(&self, post: &Post<'_>) -> Result<Option<Message>> {
        let Some(key) = post.key else { return Ok(None) };
        limits::chars("the key", key, limits::KEY_CHARS)?;
        let id = self.maybe("SELECT id FROM messages WHERE sender = ? AND key = ?", (post.from, key))?;
        let Some(id) = id else { return Ok(None) };
        let earlier = self.message(id)?;
        let audience = match earlier.to.as_slice() {
            [] => Audience::Everyone,
            named => Audience::Only(named.iter().map(|who| who.id).collect()),
        };
        let content = (earlier.text.as_str(), &audience, earlier.reply_to, earlier.wants_ack);
        if content != (post.text, &post.to, post.reply_to, post.wants_ack) {
            let message = format!("the key \"{key}\" was used for message {}, with other content", earlier.id);
            return Err(Code::KeyTaken.error(message, "Use a new key for a new message."));
        }
        Ok(Some(earlier))
    }

    /// A reply acknowledges its parent. Writing back to someone acknowledges what one has read
    /// from them, since agents seldom quote ids.
    fn acknowledge_by_replying(&self, post: &Post<'_>) -> Result<()> {
        if let Some(parent) = post.reply_to {
            self.acknowledge(post.from, parent)?;
        }
        let Audience::Only(recipients) = &post.to else { return Ok(()) };
        recipients.iter().try_for_each(|&recipient| self.acknowledge_mail_from(recipient, post.from))
    }

    /// A plan, a question or a task taken answers the instructions that a member has read.
    pub fn acknowledge_by_acting(&self, member: MemberId) -> Result<()> {
        [MemberId::PERSON, self.leader()?].into_iter().try_for_each(|sender| self.acknowledge_mail_from(sender, member))
    }

    fn acknowledge_mail_from(&self, sender: MemberId, reader: MemberId) -> Result<()> {
        // A query first, since most sends have nothing to acknowledge, and an update takes longer to prepare.
        let query = "SELECT id FROM (SELECT id, wants_ack FROM messages WHERE sender = ? ORDER BY id DESC LIMIT 20)
                     CROSS JOIN deliveries ON message = id
                     WHERE member = ? AND state = 'read' AND (addressed OR wants_ack)";
        self.values(query, (sender, reader))?.into_iter().try_for_each(|message| self.acknowledge(reader, message))
    }
}
