//! Where a hook's failure goes, since the host is told nothing: to `doctor`, and to the member's team.

use std::sync::{Mutex, PoisonError};

use crate::mailbox::HookErrorFile;
use crate::services::hook_log;
use crate::services::phrasing::Phrasing;
use crate::team::error::{Code, Error};
use crate::team::members::enforcement::EnforcementGap;
use crate::team::members::session::HostName;
use crate::text::{Masked, one_line};

const MOST_BYTES: usize = 500;

/// A static, because a panic has to find it too.
static ERROR_FILE: Mutex<Option<HookErrorFile>> = Mutex::new(None);

/// From now on a failure means that the rules are not enforced, and the team hears of it through `file`.
pub fn tell_team_through(file: Option<HookErrorFile>) {
    *ERROR_FILE.lock().unwrap_or_else(PoisonError::into_inner) = file;
}

pub fn report(host: HostName, event: &str, error: &Error) {
    hook_log::failed(host.word(), &format!("{event}: {error}"));
    if let Some(file) = &*ERROR_FILE.lock().unwrap_or_else(PoisonError::into_inner) {
        let cause = format!("its hook failed: {}", one_line(&Masked::head(&error.message, MOST_BYTES)));
        let gap = match error.code {
            Code::MailboxTooNew => EnforcementGap::outdated(host),
            _ => EnforcementGap::new(cause, Phrasing::Commands.hint(error)),
        };
        file.write(&gap);
    }
}

pub fn report_panics(host: HostName, event: String) {
    std::panic::set_hook(Box::new(move |panic| {
        report(host, &event, &Code::System.error(panic.to_string(), "This is a bug in telepathy. Please report it."));
        std::process::exit(0);
    }));
}
