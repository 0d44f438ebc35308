//! Waiting until an idle member has mail worth waking it for.

use std::time::{Duration, Instant};

use super::hosts::WAKER_SECONDS;
use super::sleeper::Sleeper;
use super::wording;
use crate::mailbox::{Agent, PresenceKind};
use crate::system::process;
use crate::team::error::Result;
use crate::team::session::{SessionId, SessionState};

/// Blocks until the member is idle and has mail worth waking for, and returns the words to wake
/// it with. `None` when a newer waker has taken over, or the session is over.
pub fn await_mail(agent: Agent<'_>, session: Option<SessionId>) -> Result<Option<String>> {
    let own = std::process::id();
    agent.with_wake_state(|wake| wake.waker = own)?;
    let sleeper = Sleeper::new(&agent, Some(agent.hold(PresenceKind::Waking)?));
    let deadline = Instant::now() + Duration::from_secs(WAKER_SECONDS - 30);
    while Instant::now() < deadline && agent.check_in_place().is_ok() && is_bound(agent, session)? {
        let idle = agent.activity().is_none_or(|activity| activity.state == SessionState::Idle);
        let mail = agent.waking_mail()?.filter(|_| idle).map_or(0, |newest| newest.0);
        let (superseded, due) = agent.with_wake_state(|wake| {
            let due = wake.waker == own && mail > wake.woken_for;
            if due {
                wake.woken_for = mail;
            }
            (wake.waker != own, due)
        })?;
        if superseded {
            break;
        }
        if due {
            let unread = wording::unread_line(&agent.unread_senders(&[])?);
            return Ok(Some(format!(
                "{unread}\nThis is telepathy waking you, not an error. If the mail is not shown here, run `telepathy read`."
            )));
        }
        sleeper.sleep(Duration::MAX);
    }
    Ok(None)
}

fn is_bound(agent: Agent<'_>, session: Option<SessionId>) -> Result<bool> {
    let Some(session) = session else { return Ok(true) };
    Ok(agent.session(session)?.is_some_and(|session| {
        !session.ended
            && session.member == Some(agent.id())
            && session.process.and_then(process::is_running) != Some(false)
    }))
}
