//! Printing replies and failures, as text or as JSON.

use std::process::ExitCode;

use clap::error::{ContextKind, ErrorKind};

use crate::agent::commands;
use crate::agent::commands::operation::Context;
use crate::agent::reply::{Reply, before_answering, failure_json, failure_text, unread_after};
use crate::agent::stdio::{print_json, print_line, warn};
use crate::agent::wording::unread_line;
use crate::services::hook_log;
use crate::services::phrasing::Phrasing;
use crate::team::error::{Code, Error, Result};
use crate::team::id::MessageId;
use crate::team::mail::message::UnreadCount;
use crate::text::defuse;

const ONE_ARGUMENT: &str = "Put text in quotes, as one argument, and check the spelling of the options before it.";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Plain,
    Json,
}

impl Format {
    pub fn print(self, reply: Reply, context: &Context) -> Result<ExitCode> {
        let mailbox = context.mailbox.get();
        mailbox.inspect(|mailbox| before_answering(mailbox));
        let unread = unread(context, &reply.delivered());
        match self {
            Self::Plain => {
                let text = reply.text(Phrasing::Commands);
                match unread.as_ref().and_then(unread_line) {
                    Some(line) if reply.is_document => print_line(&text).map(|()| warn(&line))?,
                    Some(line) => print_line(format!("{text}\n{}", defuse(&line)).trim_start_matches('\n'))?,
                    None => print_line(&text)?,
                }
            }
            Self::Json => print_json(&format!("{:#}", reply.json(unread.as_ref())))?,
        }
        if let (Some(receipt), Some(mailbox)) = (reply.receipt, mailbox)
            && let Err(error) = receipt.confirm(mailbox)
        {
            warn(&format!("This mail could not be marked as read, so it will come again: {error}"));
        }
        Ok(ExitCode::from(reply.outcome.exit_code()))
    }

    pub fn fail(self, error: &Error, unread: Option<&UnreadCount>) -> ExitCode {
        if self == Self::Plain || print_json(&format!("{:#}", failure_json(error, unread))).is_err() {
            warn(&failure_text(error, Phrasing::Commands));
            unread.and_then(unread_line).inspect(|line| warn(line));
        }
        ExitCode::from(error.code.exit())
    }
}

pub fn unread(context: &Context, delivered: &[MessageId]) -> Option<UnreadCount> {
    unread_after(context.mailbox.get()?, context.member.get(), delivered)
}

/// Prints help, or a mistake in the arguments in the format that they asked for.
pub fn usage(error: &clap::Error) -> ExitCode {
    if !error.use_stderr() {
        let _ = error.print();
        return ExitCode::SUCCESS;
    }
    let text = error.render().to_string();
    // To a host, exit 2 from a hook means "deny the tool".
    let arguments = std::env::args_os().skip(1).map(|argument| argument.to_string_lossy().into_owned());
    if commands::subcommand(arguments).is_some_and(|name| name == "hook") {
        hook_log::failed(hook_log::UNKNOWN_HOST, text.lines().next().unwrap_or_default());
        return ExitCode::SUCCESS;
    }
    if std::env::args_os().take_while(|arg| arg != "--").any(|arg| arg == "--json") {
        let message = text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
        let hint = if is_stray_word(error) { ONE_ARGUMENT } else { "Add --help to see what the command takes." };
        return Format::Json.fail(&Code::BadInput.error(message, hint), None);
    }
    warn(text.trim_end());
    if is_stray_word(error) {
        warn(ONE_ARGUMENT);
    }
    ExitCode::from(Code::BadInput.exit())
}

/// Text may start with a dash, so a misspelt option is taken for the text, and the error falls on the word after it.
fn is_stray_word(error: &clap::Error) -> bool {
    let is_word = error.get(ContextKind::InvalidArg).is_some_and(|argument| !argument.to_string().starts_with('-'));
    error.kind() == ErrorKind::UnknownArgument && is_word
}
