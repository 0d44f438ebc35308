//! Where a hook's failure goes, since the host is told nothing: to `doctor`, and to the member's team.

use std::sync::{Mutex, PoisonError};

use crate::agent::next_step::Phrasing;
use crate::mailbox::FailureNote;
use crate::services::journal;
use crate::team::enforcement::Lapse;
use crate::team::error::{Code, Error};
use crate::team::session::HostName;
use crate::text::{clip_bytes, one_line};

const MOST_BYTES: usize = 500;

/// A static, because a panic has to find it too.
static NOTE: Mutex<Option<FailureNote>> = Mutex::new(None);

/// From now on a failure means that the rules are not enforced, and the team hears of it through `note`.
pub fn tell_team_through(note: Option<FailureNote>) {
    *NOTE.lock().unwrap_or_else(PoisonError::into_inner) = note;
}

pub fn report(host: HostName, event: &str, error: &Error) {
    journal::failed(host.word(), &format!("{event}: {error}"));
    if let Some(note) = &*NOTE.lock().unwrap_or_else(PoisonError::into_inner) {
        let cause = format!("its hook failed: {}", one_line(clip_bytes(&error.message, MOST_BYTES)));
        let lapse = match error.code {
            Code::MailboxTooNew => Lapse::outdated(host),
            _ => Lapse::new(cause, Phrasing::Commands.hint(error)),
        };
        note.write(&lapse);
    }
}

pub fn report_panics(host: HostName, event: String) {
    std::panic::set_hook(Box::new(move |panic| {
        report(host, &event, &Code::System.error(panic.to_string(), "This is a bug in telepathy. Please report it."));
        std::process::exit(0);
    }));
}
