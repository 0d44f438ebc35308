//! Printing replies and failures, as text or as JSON.

use std::process::ExitCode;

use clap::error::{ContextKind, ErrorKind};

use crate::agent::commands;
use crate::agent::reply::before_answering;
use crate::agent::reply::{Reply, failure_json, failure_text};
use crate::agent::stdio::{print_json, print_line, warn};
use crate::mailbox::Mailbox;
use crate::services::hook_log;
use crate::services::phrasing::Phrasing;
use crate::team::error::{Code, Error, Result};

const ONE_ARGUMENT: &str = "Put text in quotes, as one argument, and check the spelling of the options before it.";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Plain,
    Json,
}

impl Format {
    pub fn print(self, reply: Reply, mailbox: Option<&Mailbox>) -> Result<ExitCode> {
        mailbox.inspect(|mailbox| before_answering(mailbox));
        match self {
            Self::Plain => print_line(&reply.text(Phrasing::Commands))?,
            Self::Json => print_json(&format!("{:#}", reply.json()))?,
        }
        if let (Some(receipt), Some(mailbox)) = (reply.receipt, mailbox)
            && let Err(error) = receipt.confirm(mailbox)
        {
            warn(&format!("This mail could not be marked as read, so it will come again: {error}"));
        }
        Ok(ExitCode::from(reply.outcome.exit_code()))
    }

    pub fn fail(self, error: &Error) -> ExitCode {
        if self == Self::Plain || print_json(&format!("{:#}", failure_json(error))).is_err() {
            warn(&failure_text(error, Phrasing::Commands));
        }
        ExitCode::from(error.code.exit())
    }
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
        return Format::Json.fail(&Code::BadInput.error(message, hint));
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
