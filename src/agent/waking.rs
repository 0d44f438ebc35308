//! Waiting until an idle member has mail worth waking it for.

use std::io::Write;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::json;

use super::sleeper::Sleeper;
use super::{interrupt, wording};
use crate::hosts::{self, HookEvent, Host, WAKER_SECONDS};
use crate::mailbox::{Agent, Mailbox, PresenceKind};
use crate::system::{process, program};
use crate::team::error::{Context, Result};
use crate::team::members::session::{Activity, Session, SessionId};

/// Also tells a hook that a prompt is a wake.
pub const WAKE_NOTE: &str = "This is telepathy waking you, not an error.";
/// A daemon starts a session's server a moment before it lists the session.
const LOOKS_FOR_RESUMED: [Duration; 2] = [Duration::from_millis(500), Duration::from_secs(3)];

/// The one process that watches a member's mail. A newer one takes its place.
pub struct Waker<'a> {
    agent: Agent<'a>,
    session: Option<SessionId>,
    sleeper: Sleeper,
}

impl<'a> Waker<'a> {
    pub fn new(agent: Agent<'a>, session: Option<SessionId>) -> Result<Self> {
        agent.with_wake_state(|wake| wake.waker = std::process::id())?;
        Ok(Self { agent, session, sleeper: Sleeper::new(&agent, Some(agent.lock_presence(PresenceKind::Waking)?)) })
    }

    /// False once a newer waker has taken over, or the session is over.
    pub fn is_wanted(&self) -> Result<bool> {
        Ok(self.agent.check_in_place().is_ok()
            && self.is_bound()?
            && self.agent.with_wake_state(|wake| wake.waker == std::process::id())?)
    }

    /// The words to wake the member with, if it is at rest and has mail that no wake has announced.
    pub fn news(&self) -> Result<Option<String>> {
        let activity = self.agent.activity();
        // A waker starts beside the session's first hook, which delivers the mail that waited. So it lets that finish.
        let is_of_this_run = |activity: &Activity| activity.process.and_then(process::is_running) != Some(false);
        if self.session.is_some() && !activity.as_ref().is_some_and(is_of_this_run) {
            return Ok(None);
        }
        let mail = match activity.map(|activity| activity.state) {
            Some(state) if state.waits_for_person() => self.agent.waking_mail_from_person()?,
            Some(state) if !state.is_at_rest() => None,
            _ => self.agent.waking_mail()?,
        };
        let Some(newest) = mail else { return Ok(None) };
        let is_due = self.agent.with_wake_state(|wake| {
            let is_due = wake.waker == std::process::id() && newest.0 > wake.woken_for;
            if is_due {
                wake.woken_for = newest.0;
            }
            is_due
        })?;
        if !is_due {
            return Ok(None);
        }
        let unread = wording::unread_line(&self.agent.count_unread(self.agent.id(), &[])?).unwrap_or_default();
        Ok(Some(format!("{unread}\n{WAKE_NOTE} If the mail is not shown here, run `telepathy read`.")))
    }

    pub fn sleep(&self) {
        self.sleeper.sleep(Duration::MAX);
    }

    fn is_bound(&self) -> Result<bool> {
        let Some(session) = self.session else { return Ok(true) };
        Ok(self.agent.session(session)?.is_some_and(|session| {
            !session.ended
                && session.member == Some(self.agent.id())
                && session.process.and_then(process::is_running) != Some(false)
        }))
    }
}

/// Blocks until the member is idle and has mail worth waking for, and returns the words to wake
/// it with. `None` when a newer waker has taken over, or the session is over.
pub fn await_mail(agent: Agent<'_>, session: Option<SessionId>) -> Result<Option<String>> {
    let waker = Waker::new(agent, session)?;
    let deadline = Instant::now() + Duration::from_secs(WAKER_SECONDS - 30);
    while Instant::now() < deadline && waker.is_wanted()? {
        session.map_or(Ok(()), |session| interrupt::end_overdue_command(agent, session))?;
        if let Some(news) = waker.news()? {
            return Ok(Some(news));
        }
        waker.sleep();
    }
    Ok(None)
}

/// Runs `telepathy hook --wake` in the background, as a host would.
pub fn start_waker(agent: Agent<'_>, host: &Host, event_name: &str, session_id: &str, cwd: &Path) -> Result<Child> {
    let mut command = Command::new(program::telepathy());
    command.args(["hook", host.name.word(), event_name, "--wake", "--mailbox"]).arg(agent.path());
    // The host waits for our output to close, and may end our process group.
    command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).process_group(0);
    let input = json!({"session_id": session_id, "cwd": cwd.to_string_lossy(), "source": "resume"}).to_string();
    let mut waker = command.spawn().context("start a waker")?;
    if let Some(mut stdin) = waker.stdin.take() {
        stdin.write_all(input.as_bytes()).context("start a waker")?;
    }
    Ok(waker)
}

/// A daemon runs no hook for a resumed session before its first prompt, but it does start an MCP server.
/// That server calls this, which gives each such member a waker and lasts as long as those do.
pub fn serve_resumed_sessions(open: impl Fn() -> Result<Mailbox>, cwd: &Path) -> Result<()> {
    let Some(starter) = process::starter() else { return Ok(()) };
    let Some(host) = hosts::ALL.into_iter().find(|host| host.name.program() == starter.name) else { return Ok(()) };
    let (Some(daemon), Some(start)) = (host.daemon(), host.event_name(HookEvent::Start)) else { return Ok(()) };
    let mut wakers = Vec::new();
    for pause in LOOKS_FOR_RESUMED {
        std::thread::sleep(pause);
        let mailbox = open()?;
        for id in (daemon.loaded_sessions)()? {
            if let Some(Session { member: Some(member), ended, process, .. }) = mailbox.session_called(&id)?
                && (ended || process != Some(starter.process))
                && !mailbox.agent(member)?.has_waker()
            {
                wakers.push(start_waker(mailbox.agent(member)?, host, start, &id, cwd)?);
            }
        }
    }
    wakers.iter_mut().try_for_each(|waker| waker.wait().map(drop)).context("wait for a waker")
}
