//! Finds the session that a hook belongs to, and records a new one as a guest.

use super::input::Input;
use crate::agent::hosts::{HookEvent, Host};
use crate::mailbox::Mailbox;
use crate::services::locate::env;
use crate::services::workplace;
use crate::system::process;
use crate::team::error::Result;
use crate::team::member::JoinParams;
use crate::team::session::{Process, Session, SessionSpec};

/// `None` for the end of a session that was never heard of.
pub fn find(mailbox: &Mailbox, host: &Host, moment: HookEvent, input: &Input) -> Result<Option<Session>> {
    let known = mailbox.session_called(&input.session_id)?;
    let running = moment != HookEvent::Start && known.as_ref().is_some_and(|session| !session.ended);
    if moment == HookEvent::End || (running && known.as_ref().is_some_and(|session| session.process.is_some())) {
        return Ok(known);
    }
    let process = process::starter().map(|starter| starter.process);
    if running && process.is_none() {
        return Ok(known);
    }
    let is_news = known.is_none() || moment == HookEvent::Start;
    let known = match known {
        Some(session) => Some(session),
        None => predecessor(mailbox, host, input, process)?,
    };
    let place = workplace::around(&input.cwd);
    let (host_id, work_tree) = (Some(input.session_id.clone()), place.work_tree.clone());
    let session = mailbox.upkeep().record_session(&SessionSpec {
        known: known.map(|session| session.id),
        host: Some(host.name),
        host_id,
        process,
        work_tree,
    })?;
    match env("TELEPATHY_NAME").filter(|_| is_news && session.member.is_none() && !host.name.shares_a_daemon()) {
        Some(name) => join_by_environment(
            mailbox,
            &session,
            &JoinParams {
                name,
                role: env("TELEPATHY_ROLE"),
                place,
                terminal: crate::services::panes::own_address(),
                ..JoinParams::default()
            },
            input,
        ),
        None => Ok(Some(session)),
    }
}

/// The session that this process had before `/clear`, or joined as before any hook ran.
fn predecessor(mailbox: &Mailbox, host: &Host, input: &Input, process: Option<Process>) -> Result<Option<Session>> {
    if host.name.shares_a_daemon() || process.is_none() {
        return Ok(None);
    }
    let mut sessions = mailbox.open_sessions()?.into_iter().filter(|session| session.process == process);
    Ok(sessions.find(|session| session.host_id.is_none() || (continues(input) && session.host == Some(host.name))))
}

fn continues(input: &Input) -> bool {
    matches!(input.source.as_str(), "clear" | "resume" | "compact")
}

fn join_by_environment(
    mailbox: &Mailbox,
    session: &Session,
    params: &JoinParams,
    input: &Input,
) -> Result<Option<Session>> {
    // Only a fresh start is a join. Anything else must not undo a shutdown.
    if continues(input) && mailbox.find_agent(&params.name).is_ok() {
        mailbox.upkeep().rebind(session.id, &params.name)?;
    } else {
        mailbox.upkeep().join(params, Some(&SessionSpec { known: Some(session.id), ..SessionSpec::default() }))?;
    }
    mailbox.session(session.id)
}
