//! Sending and receiving mail.

use std::time::Duration;

use clap::Args;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer};

use super::arguments::{MessageRef, Text, Timeout};
use super::board::Update;
use super::operation::{Access, Command, Context, Operation, Tool, bad_arguments};
use crate::agent::advice::{self, Topic};
use crate::agent::reply::{Outcome, Receipt, Reply};
use crate::agent::session::Call;
use crate::agent::waiting::{Awaited, Output, Wait};
use crate::agent::{waking, wording};
use crate::mailbox::{Agent, Sent, UnreadBatch};
use crate::services::panes;
use crate::team::error::Result;
use crate::team::id::{MemberId, MessageId, PlanId, ReviewId};
use crate::team::mail::message::{Budget, Discard, Draft};
use crate::team::members::member::{Member, Who};
use crate::team::members::presence::PresenceState;
use crate::team::members::shutdown::TeamState;
use crate::team::next_step::{Guidance, NextStep};
use crate::team::rules::{AfterTimeout, Phase};
use crate::team::work::board::BoardUpdate;
use crate::text::{counted, headline, normalize};

const HEAD_BYTES: usize = Budget::CALL.bytes - Budget::FRAME_BYTES;

pub const COMMANDS: &[Command] = &[
    Command::new::<SendTo>("send", "Send a message: direct with --to, else to everyone"),
    Command::new::<WaitFor>("wait", "Print unread mail, waiting for some if there is none"),
    Command::new::<Read>("read", "Print unread mail and mark it as read"),
    Command::new::<Unread>("unread", "Preview unread mail without marking it"),
    Command::new::<Ack>("ack", "Acknowledge messages"),
];

pub const TOOLS: &[Tool] = &[
    Tool::new::<Outgoing>("send", "Broadcast. Only for what changes everyone's work."),
    Tool::new::<SendTo>("send_to", "Send a direct message."),
    Tool::new::<WaitFor>("wait", "Return unread mail, waiting for some if there is none."),
    Tool::new::<Read>("read", "Return unread mail and mark it as read."),
    Tool::new::<Unread>("unread", "Preview unread mail without marking it."),
    Tool::new::<Ack>("ack", "Mark unread mail as read without showing it (target), or acknowledge messages (ids)."),
];

#[derive(Args, Deserialize, JsonSchema)]
#[command(after_help = "Example:\n  telepathy send --to ren - <<'EOF'\n  `Token` now has an expiry.\n  EOF")]
struct SendTo {
    /// Members or groups, or user, leader or all
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    #[serde(deserialize_with = "comma_separated")]
    #[schemars(with = "String", description = "Names or groups with commas, leader, or user (the person)")]
    to: Vec<String>,
    #[command(flatten)]
    #[serde(flatten)]
    message: Outgoing,
    /// Remember this until the reply
    #[arg(long, value_name = "WHAT", num_args = 0..=1, default_missing_value = "")]
    #[arg(help = "Remember that you wait for the reply, in these words if you give any")]
    note: Option<String>,
}

fn comma_separated<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    Ok(String::deserialize(deserializer)?.split(',').map(str::to_owned).collect())
}

#[derive(Args, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Outgoing {
    #[command(flatten)]
    content: Text,
    /// Answer this message; the answer to a direct one is direct
    #[arg(long, value_name = "ID")]
    #[schemars(description = "Message id")]
    reply_to: Option<MessageRef>,
    /// Ask for an acknowledgement
    #[arg(long)]
    #[serde(default)]
    ack: bool,
    /// Makes a retry harmless
    #[arg(long, value_name = "K", help = "Makes a retry harmless: the same key sends only once")]
    key: Option<String>,
    #[arg(skip)]
    #[serde(flatten)]
    update: Update,
}

impl Operation for SendTo {
    const ACCESS: Access = Access::ESSENTIAL;

    fn run(self, context: &Context) -> Result<Output> {
        let Self { to, message, mut note } = self;
        let Outgoing { content, reply_to, ack, key, update } = message;
        // In `send --note TEXT`, the only text is the message.
        let text = content.or_else(|| note.as_mut().map(std::mem::take)).read("the message")?;
        let draft = Draft { to, text, reply_to: reply_to.map(|id| id.0), wants_ack: ack, key };
        send(context.call()?, &draft, update.into(), note.as_deref()).map(Output::from)
    }
}

impl Operation for Outgoing {
    const ACCESS: Access = SendTo::ACCESS;

    fn run(self, context: &Context) -> Result<Output> {
        SendTo { to: Vec::new(), message: self, note: None }.run(context)
    }
}

#[derive(Args, Deserialize, JsonSchema)]
#[command(after_help = "Exits 3 on a timeout and 5 when the work is over.\n\nExample:\n  telepathy wait --timeout 50")]
struct WaitFor {
    /// Wait for the answer to this question, plan or review
    #[arg(long = "for", value_name = "ID")]
    #[serde(rename = "for")]
    awaited: Option<String>,
    /// For a background shell: exit once there is mail worth waking for, with no timeout, and mark nothing
    #[arg(long, conflicts_with_all = ["awaited", "timeout"])]
    #[serde(skip)]
    idle: bool,
    #[command(flatten)]
    #[serde(default)]
    #[schemars(description = "Seconds, at most 55")]
    timeout: Timeout,
}

impl Operation for WaitFor {
    const ACCESS: Access = Access::ESSENTIAL.read_only();

    fn run(self, context: &Context) -> Result<Output> {
        let call = context.call()?;
        if self.idle {
            let agent = call.agent()?;
            let session = call.session()?.filter(|session| session.member.is_some());
            let news = waking::await_mail(agent, session.map(|session| session.id))?;
            return Ok(Reply::default().with("mail", news.is_some()).lines(news).into());
        }
        let awaited = match self.awaited.as_deref().map(normalize) {
            None => Awaited::Mail,
            Some(id) if id.starts_with(PlanId::PREFIX) => Awaited::Verdict(id.parse()?),
            Some(id) if id.starts_with(ReviewId::PREFIX) => Awaited::Review(id.parse()?),
            Some(id) => Awaited::Answer(id.parse()?),
        };
        Ok(Wait::new(call.agent()?, awaited, self.timeout.or_default()).into())
    }
}

#[derive(Args, Deserialize, JsonSchema)]
#[command(after_help = "Example:\n  telepathy read --limit 10")]
struct Read {
    #[arg(long, value_name = "N", help = "At most this many [default and most: 50]")]
    limit: Option<usize>,
    /// Mark without showing
    #[arg(long, value_name = "broadcast|dm|all", conflicts_with = "limit")]
    #[serde(skip)]
    discard: Option<Discard>,
}

impl Operation for Read {
    const ACCESS: Access = Access::ESSENTIAL.read_only();

    fn run(self, context: &Context) -> Result<Output> {
        let call = context.call()?;
        if let Some(which) = self.discard {
            return discard(call, which).map(Output::from);
        }
        let agent = call.agent()?;
        let batch = agent.collect(Budget::CALL.at_most(self.limit))?;
        let nothing = batch.messages.is_empty() && batch.remaining == 0;
        let stop = agent.restriction(agent.id())?;
        Ok(mail_reply(agent, batch)
            .line(if nothing { "No unread mail." } else { "" })
            .notes(stop.iter().map(wording::restriction))
            .hinted(agent)
            .into())
    }
}

#[derive(Args, Deserialize, JsonSchema)]
#[command(after_help = "Example:\n  telepathy unread")]
struct Unread {
    #[arg(long, value_name = "N", help = "At most this many [default and most: 50]")]
    limit: Option<usize>,
}

impl Operation for Unread {
    const ACCESS: Access = Access::ESSENTIAL.read_only();

    fn run(self, context: &Context) -> Result<Output> {
        let agent = context.call()?.agent()?;
        let batch = agent.preview(Budget::CALL.at_most(self.limit))?;
        let total = batch.messages.len() + batch.remaining;
        let next =
            if total == 0 { "No unread mail.".into() } else { Guidance::new("This was a preview.", NextStep::Read) };
        Ok(listing(Some(agent.id()), &batch).line(next).into())
    }
}

#[derive(Args, Deserialize, JsonSchema)]
#[command(after_help = "Example:\n  telepathy ack 7 9")]
struct Ack {
    #[arg(required = true, value_name = "ID", help = "The messages' ids")]
    ids: Option<Vec<MessageRef>>,
    #[arg(skip)]
    target: Option<Discard>,
}

impl Operation for Ack {
    const ACCESS: Access = Access::ESSENTIAL;

    fn run(self, context: &Context) -> Result<Output> {
        let call = context.call()?;
        let reply = match (self.ids, self.target) {
            (Some(ids), _) => acknowledge(call, &ids.iter().map(|id| id.0).collect::<Vec<_>>())?,
            (None, Some(which)) => discard(call, which)?,
            (None, None) => return Err(bad_arguments("target is missing")),
        };
        Ok(reply.into())
    }
}

/// With a `note`, also makes a waiting item that says so, or that sums the message up if it is empty.
pub fn send(call: Call<'_>, draft: &Draft, mut report: BoardUpdate, note: Option<&str>) -> Result<Reply> {
    let agent = call.agent()?;
    if let Some(note) = note {
        let whom = if draft.to.is_empty() { "anyone".to_owned() } else { draft.to.join(", ") };
        let text = if note.is_empty() {
            format!("A reply from {whom} to: {}", headline(&draft.text))
        } else {
            note.to_owned()
        };
        report.awaiting = Some((call.memory_checkout()?, text));
    }
    let draft = Draft { wants_ack: draft.wants_ack || note.is_some(), ..draft.clone() };
    let Sent { message, replayed } = agent.send_and_report(&draft, &report)?;
    let item = if note.is_some() { agent.item_awaiting(message.id)? } else { None };
    let undelivered = panes::deliver(&agent, &message);
    // Typing it has moved its deliveries on.
    let message = if undelivered.len() < agent.pane_members()?.len() {
        agent.message_for(message.id, Some(agent.id()))?
    } else {
        message
    };
    let mut notes = Vec::new();
    let mut offline = Vec::new();
    for Who { id, name } in &message.to {
        if !id.is_agent() {
            notes.extend(wording::no_console(&agent).map(str::to_owned));
            continue;
        }
        let Member { presence, restrictions, .. } = agent.member(*id)?;
        if !presence.online {
            let ago = agent.now().age_of(presence.last_seen);
            let absence = if presence.state == PresenceState::Offline { "is offline" } else { "gives no sign" };
            notes.push(format!("{name} {absence} (last seen {ago} ago). The message is kept for it."));
            offline.push(name);
        } else if presence.cannot_be_woken.is_some() {
            notes.push(format!("{name} is idle and cannot be woken. It gets this at its next turn."));
        }
        if restrictions.has_team_stop() {
            notes.push(format!("{name} has been shut down and may not read this. The message is kept."));
        }
    }
    let verb = if replayed { "Already sent" } else { "Sent" };
    let mut reply = Reply::new(format!("{verb} {} to {}.", message.id, wording::audience(&message)));
    if let Some(item) = item {
        reply = reply.line(format!("{} stays open until the reply.", item.id)).with("item", item);
    }
    Ok(reply
        .with("message", &message)
        .with("replayed", replayed)
        .with("offline", offline)
        .and(super::panes::undelivered(&undelivered))
        .notes(notes)
        .hinted(agent))
}

/// What ends a wait for mail before its time: some mail, or the end of the work.
pub fn arrived(agent: Agent<'_>) -> Result<Option<Reply>> {
    if agent.has_news()?
        && let Some(reply) = unread_mail(agent)?
    {
        return Ok(Some(reply));
    }
    // Once it knows, its waits last, or it could not hear a final check.
    if is_after_work(agent)? && advice::is_new(agent, Topic::Phase, &advice::for_phase(agent, Phase::After)?)? {
        return after_work(agent).map(Some);
    }
    Ok(None)
}

/// Runs the larger queries of [`unread_mail`] and drops their results, so that they are prepared when mail comes.
pub fn prepare_for_mail(agent: Agent<'_>) -> Result<()> {
    agent.preview(Budget::CALL)?;
    agent.phase()?;
    agent.hint()?;
    agent.message_for(agent.newest_message()?, Some(agent.id())).map(drop)
}

pub fn unread_mail(agent: Agent<'_>) -> Result<Option<Reply>> {
    let batch = agent.collect(Budget::CALL)?;
    if batch.messages.is_empty() {
        return Ok(None);
    }
    if batch.messages.iter().any(|message| message.next.is_some()) && agent.leader()? != agent.id() {
        // The mail's own step is the next.
        return Ok(Some(mail_reply(agent, batch).with("phase", agent.phase()?).hinted(agent)));
    }
    guided(agent, mail_reply(agent, batch)).map(Some)
}

fn is_after_work(agent: Agent<'_>) -> Result<bool> {
    let me = agent.me()?;
    Ok(me.status.done && !me.is_lead() && agent.phase()? == Phase::After)
}

fn after_work(agent: Agent<'_>) -> Result<Reply> {
    let reply =
        listing(None, &UnreadBatch::default()).line("No mail, and no work is left for you. The team has not ended.");
    Ok(guided(agent, reply)?
        .notes(advice::once(agent, Topic::Waiting, advice::when_idle(agent, NextStep::Wait))?)
        .outcome(Outcome::Stop))
}

pub fn none_arrived(agent: Agent<'_>, timeout: Duration) -> Result<Reply> {
    let step = if timeout.is_zero() { AfterTimeout::WaitAgain } else { agent.count_timeout(timeout)? };
    let reply = listing(None, &UnreadBatch::default()).line(format!("No mail in {} s.", timeout.as_secs()));
    let reply = match step {
        AfterTimeout::Escalate => {
            reply.notes(["You have waited long enough, and the person has been told. Leave your wait loop."])
        }
        _ if is_after_work(agent)? => after_work(agent)?,
        AfterTimeout::WaitAgain => {
            guided(agent, reply)?.notes(advice::once(agent, Topic::Waiting, advice::when_idle(agent, NextStep::Wait))?)
        }
        AfterTimeout::CheckIn => {
            let leader = if agent.leader()?.is_agent() { "leader" } else { "person" };
            let asked = Guidance::new(format!("The {leader} has been asked for instructions."), NextStep::Wait);
            guided(agent, reply)?.notes([asked])
        }
    };
    Ok(reply.with("escalated", step == AfterTimeout::Escalate))
}

/// Tells the agent what its role attends to now, if that has changed.
fn guided(agent: Agent<'_>, reply: Reply) -> Result<Reply> {
    let phase = agent.phase()?;
    let leads = agent.leader()? == agent.id();
    let guidance = if let Some(lead) = agent.missing_lead()?
        && !agent.is_console_open()
    {
        let name = lead.name;
        format!("The lead, {name}, is gone and no console is open. Ask the person who leads now, or whether to end.")
            .into()
    } else if !leads && agent.announced_state()? == TeamState::FinalCheck {
        // Its announcement has said what to do.
        return Ok(reply.with("phase", phase).hinted(agent));
    } else if !leads && !reply.delivered().is_empty() && (phase != Phase::During || agent.me()?.status.done) {
        // The mail may be the assignment that changes the phase.
        Guidance::new("Wait again, unless this gives you work.", NextStep::RecordAssignment)
    } else if phase == Phase::During && !leads && agent.me()?.status.done {
        "Others are still at work. More may come for you, so stay reachable.".into()
    } else {
        advice::for_phase(agent, phase)?
    };
    Ok(reply.with("phase", phase).notes(advice::once(agent, Topic::Phase, guidance)?).hinted(agent))
}

/// Mail in a reply that marks it as read once written out.
pub fn mail_reply(agent: Agent<'_>, batch: UnreadBatch) -> Reply {
    listing(Some(agent.id()), &batch).receipt(Receipt::of_mail(agent.id(), batch))
}

fn listing(reader: Option<MemberId>, batch: &UnreadBatch) -> Reply {
    Reply::default()
        .messages(&batch.messages, reader, HEAD_BYTES)
        .line(wording::remaining(batch.remaining))
        .with("messages", wording::messages_json(&batch.messages, reader))
        .with("remaining", batch.remaining)
}

fn discard(call: Call<'_>, which: Discard) -> Result<Reply> {
    let agent = call.agent()?;
    let discarded = agent.discard(which)?;
    let remaining = agent.me()?.unread;
    Ok(Reply::new(format!("Marked {} as read without showing any.", counted(discarded, "message")))
        .line(wording::remaining(remaining))
        .with("discarded", discarded)
        .with("messages", [(); 0])
        .with("remaining", remaining))
}

fn acknowledge(call: Call<'_>, ids: &[MessageId]) -> Result<Reply> {
    call.agent()?.acknowledge(ids)?;
    let listed: Vec<String> = ids.iter().map(MessageId::to_string).collect();
    Ok(Reply::new(format!("Acknowledged {}.", listed.join(", "))).with("acknowledged", ids))
}
