//! Wakes an idle session when mail comes for it. A wake only says that mail waits.

use std::io::Write;
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode, Stdio};
use std::time::{Duration, Instant};

use serde_json::json;

use super::Hook;
use crate::agent::cli::{Sleeper, warn};
use crate::agent::hosts::{WAKER_SECONDS, Wake};
use crate::agent::wording;
use crate::mailbox::{Agent, PresenceKind};
use crate::services::locate::env;
use crate::system::process;
use crate::system::program;
use crate::team::error::{Context, Result};
use crate::team::session::{HostName, SessionId, SessionState};

/// Starts a waker, for a host that does not run one itself.
pub(super) fn start_if_ours(hook: &Hook<'_>) -> Result<()> {
    if hook.host.wake != Wake::ByQueue {
        return Ok(());
    }
    let mut waker = Command::new(program::telepathy());
    waker.args(["hook", hook.host.name.word(), hook.event, "--wake", "--mailbox"]).arg(hook.agent.path());
    // The host waits for our output to close, and may end our process group.
    waker.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).process_group(0);
    let input = json!({"session_id": hook.input.session_id, "cwd": hook.input.cwd.to_string_lossy()}).to_string();
    let stdin = waker.spawn().context("start a waker")?.stdin;
    stdin.map_or(Ok(()), |mut stdin| stdin.write_all(input.as_bytes())).context("start a waker")
}

pub(super) fn run(hook: &Hook<'_>) -> Result<ExitCode> {
    // `claude -p` waits for even a background hook, so a waker would keep it from ever exiting.
    let headless = env("CLAUDE_CODE_ENTRYPOINT").is_some_and(|entry| entry.starts_with("sdk-"));
    if headless && hook.host.name == HostName::Claude {
        return Ok(ExitCode::SUCCESS);
    }
    let Some(news) = await_mail(hook.agent, Some(hook.session.id))? else { return Ok(ExitCode::SUCCESS) };
    if hook.host.wake != Wake::ByQueue {
        warn(&news);
        return Ok(ExitCode::from(2));
    }
    let mut queue = Command::new(hook.host.name.program());
    queue.args(["queue", "--thread", &hook.input.session_id, "--message", &news]);
    program::output(&mut queue, "", Duration::from_secs(60)).map(|_| ExitCode::SUCCESS)
}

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
            let unread = wording::unread_line(&agent.unread_senders(None)?);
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
