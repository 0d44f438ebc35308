//! Commands for mail and its history.

use std::process::ExitCode;

use clap::Subcommand;

use super::input::{Text, Timeout};
use super::{Run, blocking};
use crate::agent::commands::mail;
use crate::agent::reply::Reply;
use crate::agent::waking;
use crate::services::when;
use crate::team::board::Report;
use crate::team::error::Result;
use crate::team::id::MessageId;
use crate::team::message::{Discard, Draft, Kind, Query};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Send a message: direct with --to, else to everyone
    #[command(after_help = "Example:\n  telepathy send --to ren - <<'EOF'\n  `Token` now has an expiry.\n  EOF")]
    Send {
        /// Members or groups, or user, leader or all
        #[arg(long, value_name = "A,B", value_delimiter = ',')]
        to: Vec<String>,
        /// Answer this message; the answer to a direct one is direct
        #[arg(long, value_name = "ID")]
        reply_to: Option<MessageId>,
        /// Ask the recipients to acknowledge it
        #[arg(long)]
        ack: bool,
        /// Makes a retry harmless: the same key sends only once
        #[arg(long, value_name = "K")]
        key: Option<String>,
        /// Remember that you wait for the reply, in these words if you give any
        #[arg(long, value_name = "WHAT", num_args = 0..=1, default_missing_value = "")]
        note: Option<String>,
        #[command(flatten)]
        text: Text,
    },
    /// Print unread mail, waiting for some if there is none
    #[command(
        after_help = "Exits 3 on a timeout and 5 when the work is over.\n\nExample:\n  telepathy wait --timeout 50"
    )]
    Wait {
        /// Wait for the answer to this question or plan instead
        #[arg(long = "for", value_name = "ID")]
        awaited: Option<String>,
        /// For a background shell: exit once there is mail worth waking for, and mark nothing
        #[arg(long, conflicts_with_all = ["awaited", "timeout"])]
        idle: bool,
        #[command(flatten)]
        timeout: Timeout,
    },
    /// Print unread mail and mark it as read
    #[command(after_help = "Example:\n  telepathy read --limit 10")]
    Read {
        /// At most this many [default and most: 50]
        #[arg(long, value_name = "N")]
        limit: Option<usize>,
        /// Mark without showing
        #[arg(long, value_name = "broadcast|dm|all", conflicts_with = "limit")]
        discard: Option<Discard>,
    },
    /// Preview unread mail without marking it
    #[command(after_help = "Example:\n  telepathy unread")]
    Unread {
        /// At most this many [default and most: 50]
        #[arg(long, value_name = "N")]
        limit: Option<usize>,
    },
    /// Acknowledge messages
    #[command(after_help = "Example:\n  telepathy ack 7 9")]
    Ack {
        /// The messages' ids
        #[arg(required = true, value_name = "ID")]
        ids: Vec<MessageId>,
    },
    /// Print one message whole, with how far it has got
    #[command(after_help = "Example:\n  telepathy show 7")]
    Show {
        /// The message's id
        id: MessageId,
    },
    /// Print past messages: the newest matches, oldest first
    #[command(after_help = "Example:\n  telepathy history --search 認証 --from ren --since 2h")]
    History {
        /// Literal text, whatever its case or width
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        search: Option<String>,
        /// Only from this member
        #[arg(long, value_name = "NAME")]
        from: Option<String>,
        /// Only to this member
        #[arg(long, value_name = "NAME")]
        to: Option<String>,
        /// chat, plan, question, answer, status, shutdown or notice
        #[arg(long)]
        kind: Option<Kind>,
        /// Such as 30m, 7d, 2026-12-25 or an ISO 8601 time
        #[arg(long, value_name = "TIME")]
        since: Option<String>,
        /// Only older than this message
        #[arg(long, value_name = "ID")]
        before: Option<MessageId>,
        /// At most this many
        #[arg(long, value_name = "N", default_value_t = 20)]
        limit: usize,
    },
    /// Print messages as they come, marking none
    #[command(after_help = "Example:\n  telepathy watch --json")]
    Watch,
}

impl Command {
    pub fn run(self, run: &Run) -> Result<ExitCode> {
        match self {
            Self::Send { to, reply_to, ack, key, mut note, text } => {
                // In `send --note TEXT`, the only text is the message.
                let text = text.or_else(|| note.as_mut().map(std::mem::take));
                let draft = Draft { to, text: text.read("the message")?, reply_to, wants_ack: ack, key };
                run.finish(mail::send(run.call()?, &draft, Report::default(), note.as_deref())?)
            }
            Self::Wait { idle: true, .. } => {
                let call = run.call()?;
                let news = waking::await_mail(
                    call.agent()?,
                    call.session()?.filter(|session| session.member.is_some()).map(|session| session.id),
                )?;
                run.finish(Reply::new(news.clone().unwrap_or_default()).with("mail", news.is_some()))
            }
            Self::Wait { awaited, timeout, .. } => {
                run.finish(mail::wait(run.call()?, awaited.as_deref(), timeout.or_default())?)
            }
            Self::Read { discard: Some(which), .. } => run.finish(mail::discard(run.call()?, which)?),
            Self::Read { limit, .. } => run.finish(mail::read(run.call()?, limit)?),
            Self::Unread { limit } => run.finish(mail::unread(run.call()?, limit)?),
            Self::Ack { ids } => run.finish(mail::acknowledge(run.call()?, &ids)?),
            Self::Show { id } => run.finish(mail::show(run.call()?, id)?),
            Self::History { search, from, to, kind, since, before, limit } => {
                let call = run.call()?;
                let since = since.map(|since| when::parse(&since, call.mailbox.now())).transpose()?;
                let query = Query { text: search.unwrap_or_default(), from, to, kind, since, before, limit };
                run.finish(mail::history(call, &query)?)
            }
            Self::Watch => blocking::watch(run.call()?, run.format),
        }
    }
}
