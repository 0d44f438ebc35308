//! Looking at mail without marking any of it.

use std::process::ExitCode;
use std::time::Duration;

use clap::Args;
use schemars::JsonSchema;
use serde::Deserialize;

use super::arguments::MessageRef;
use super::operation::{Access, Command, Context, Operation, Tool};
use crate::agent::reply::{Reply, unread_after};
use crate::agent::session::Call;
use crate::agent::sleeper::Sleeper;
use crate::agent::stdio::{print_json, print_json_list, print_line};
use crate::agent::waiting::Output;
use crate::agent::wording;
use crate::mailbox::PresenceKind;
use crate::services::phrasing::Phrasing;
use crate::services::when;
use crate::team::error::{Code, Result};
use crate::team::mail::message::{Kind, Query};
use crate::team::next_step::{Guidance, NextStep};

const HISTORY_HEAD_BYTES: usize = 4000;
const HISTORY_LIMIT: usize = 1000;
const DEFAULT_LIMIT: usize = 20;

pub const COMMANDS: &[Command] = &[
    Command::new::<Show>("show", "Print one message whole, with how far it has got"),
    Command::new::<History>("history", "Print past messages: the newest matches, oldest first"),
    Command::new::<Watch>("watch", "Print messages as they come, marking none"),
];

pub const TOOLS: &[Tool] = &[Tool::new::<History>("history", "Past messages, or one whole (id).")];

#[derive(Args)]
#[command(after_help = "Example:\n  telepathy show 7")]
struct Show {
    /// The message's id
    id: MessageRef,
}

impl Operation for Show {
    const ACCESS: Access = Access::ESSENTIAL.read_only();

    fn run(self, context: &Context) -> Result<Output> {
        let call = context.call()?;
        let reader = call.reader()?;
        let message = call.mailbox.message_for(self.id.0, reader)?;
        Ok(Reply::default()
            .messages(std::slice::from_ref(&message), reader, usize::MAX)
            .line(wording::receipts(&message))
            .with("message", wording::message_json(&message, reader))
            .into())
    }
}

#[derive(Args, Deserialize, JsonSchema)]
#[command(after_help = "Example:\n  telepathy history --search 認証 --from ren --since 2h")]
struct History {
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, help = "Literal text, whatever its case or width")]
    search: Option<String>,
    #[arg(long, value_name = "NAME", help = "Only from this member")]
    from: Option<String>,
    #[arg(long, value_name = "NAME", help = "Only to this member")]
    to: Option<String>,
    #[arg(long, help = "chat, plan, review, question, answer, status, shutdown or notice")]
    kind: Option<Kind>,
    /// Such as 2h
    #[arg(long, value_name = "TIME", help = "Such as 30m, 7d, 2026-12-25 or an ISO 8601 time")]
    since: Option<String>,
    /// Only older than this message
    #[arg(long, value_name = "ID")]
    before: Option<MessageRef>,
    #[arg(long, value_name = "N", help = "At most this many [default: 20]")]
    limit: Option<usize>,
    #[arg(skip)]
    id: Option<MessageRef>,
}

impl Operation for History {
    const ACCESS: Access = Access::ESSENTIAL.read_only();

    fn run(self, context: &Context) -> Result<Output> {
        if let Some(id) = self.id {
            return Show { id }.run(context);
        }
        let call = context.call()?;
        let query = Query {
            text: self.search.unwrap_or_default(),
            from: self.from,
            to: self.to,
            kind: self.kind,
            since: self.since.map(|since| when::parse(&since, call.mailbox.now())).transpose()?,
            before: self.before.map(|id| id.0),
            limit: self.limit.unwrap_or(DEFAULT_LIMIT),
        };
        history(call, &query, context.json)
    }
}

/// Whole messages can come to a gigabyte, so only one is held at a time.
fn history(call: Call<'_>, query: &Query, as_json: bool) -> Result<Output> {
    if query.limit > HISTORY_LIMIT {
        let message = format!("history returns at most {HISTORY_LIMIT} messages at a time");
        return Err(Code::TooLarge.error(message, "Ask for fewer, and page back from the oldest."));
    }
    let reader = call.reader()?;
    let mailbox = call.mailbox;
    let ids = mailbox.history_ids(query, reader)?;
    let mut messages = ids.iter().filter_map(|&id| match mailbox.message_for(id, reader) {
        Err(pruned) if pruned.code == Code::NoSuchItem => None,
        found => Some(found),
    });
    if as_json {
        let unread = unread_after(mailbox, reader, &[]);
        print_json_list("messages", unread, messages.map(|message| Ok(wording::message_json(&message?, reader))))?;
        return Ok(Output::Exit(ExitCode::SUCCESS));
    }
    let reply = messages.try_fold(Reply::default(), |reply, message| {
        message.map(|message| reply.messages(&[message], reader, HISTORY_HEAD_BYTES))
    })?;
    let next = match ids.first() {
        None => "No messages match.".into(),
        Some(&oldest) if ids.len() == query.limit => NextStep::ListMessagesBefore(oldest).into(),
        Some(_) => Guidance::default(),
    };
    let left_out = reader.is_none().then(|| Guidance::new("Direct messages are left out.", NextStep::Identify));
    Ok(reply.line(next).lines(left_out).into())
}

#[derive(Args)]
#[command(after_help = "Example:\n  telepathy watch --json")]
struct Watch;

impl Operation for Watch {
    const ACCESS: Access = Access::RESTRICTED;

    fn run(self, context: &Context) -> Result<Output> {
        let call = context.call()?;
        let mailbox = call.mailbox;
        let reader = call.reader()?;
        let mut last = mailbox.newest_message()?;
        let presence =
            reader.map(|reader| mailbox.agent(reader)?.lock_presence(PresenceKind::Attending)).transpose()?;
        let sleeper = Sleeper::new(mailbox, presence);
        loop {
            mailbox.check_in_place()?;
            let messages = mailbox.messages_after(last)?;
            for message in messages.iter().filter(|message| message.is_visible_to(reader)) {
                if context.json {
                    print_json(&wording::message_json(message, reader).to_string())?;
                } else {
                    print_line(&wording::message(message, reader, usize::MAX, Phrasing::Commands))?;
                }
            }
            match messages.last() {
                Some(message) => last = message.id,
                None => sleeper.sleep(Duration::MAX),
            }
        }
    }
}
