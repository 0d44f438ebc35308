//! Sleeping on the bell with plain threads, so that the CLI starts no runtime.

use std::process::ExitCode;
use std::time::Duration;

use super::output::{Format, print_json};
use crate::agent::commands::mail;
use crate::agent::session::Call;
use crate::agent::sleeper::Sleeper;
use crate::agent::stdio::print_line;
use crate::agent::waiting::Wait;
use crate::agent::wording;
use crate::mailbox::{Mailbox, PresenceKind};
use crate::team::error::Result;

pub fn wait(mailbox: &Mailbox, wait: &Wait, format: Format) -> Result<ExitCode> {
    if let Some(reply) = wait.look(mailbox)? {
        return format.print(reply, Some(mailbox));
    }
    let sleeper = Sleeper::new(mailbox, Some(mailbox.agent(wait.member)?.hold(PresenceKind::Waiting)?));
    // Both only save time later.
    let _ = mailbox.start_log().and_then(|()| mail::rehearse(mailbox.agent(wait.member)?));
    loop {
        if let Some(reply) = wait.look(mailbox)? {
            // Printed while the watcher is still open, as closing one takes milliseconds.
            return format.print(reply, Some(mailbox));
        }
        sleeper.sleep(wait.time_left());
    }
}

/// Prints each new message that the caller may see, and marks nothing.
pub fn watch(call: Call<'_>, format: Format) -> Result<ExitCode> {
    let (mailbox, reader) = (call.mailbox, call.reader()?);
    let mut last = mailbox.newest_message()?;
    let hold = reader.map(|reader| mailbox.agent(reader)?.hold(PresenceKind::Attending)).transpose()?;
    let sleeper = Sleeper::new(mailbox, hold);
    loop {
        mailbox.check_in_place()?;
        let messages = mailbox.messages_after(last)?;
        for message in messages.iter().filter(|message| message.is_visible_to(reader)) {
            match format {
                Format::Plain => print_line(&wording::message(message, reader, usize::MAX))?,
                Format::Json => print_json(&serde_json::json!(message).to_string())?,
            }
        }
        match messages.last() {
            Some(message) => last = message.id,
            None => sleeper.sleep(Duration::MAX),
        }
    }
}
