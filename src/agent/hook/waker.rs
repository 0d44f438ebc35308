//! Wakes an idle session when mail comes for it. A wake only says that mail waits.

use std::io::Write;
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode, Stdio};
use std::time::Duration;

use serde_json::json;

use super::Hook;
use crate::agent::hosts::Wake;
use crate::agent::stdio::warn;
use crate::agent::waking::await_mail;
use crate::system::program;
use crate::team::error::{Context, Result};

/// Starts a waker, for a host that does not run one itself.
pub(super) fn start_if_ours(hook: &Hook<'_>) -> Result<()> {
    if !matches!(hook.host.wake, Wake::ByQueue(_)) {
        return Ok(());
    }
    let mut waker = Command::new(program::telepathy());
    waker.args(["hook", hook.host.name.word(), hook.event_name, "--wake", "--mailbox"]).arg(hook.agent.path());
    // The host waits for our output to close, and may end our process group.
    waker.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).process_group(0);
    let input = json!({"session_id": hook.input.session_id, "cwd": hook.input.cwd.to_string_lossy()}).to_string();
    let stdin = waker.spawn().context("start a waker")?.stdin;
    stdin.map_or(Ok(()), |mut stdin| stdin.write_all(input.as_bytes())).context("start a waker")
}

pub(super) fn run(hook: &Hook<'_>) -> Result<ExitCode> {
    if (hook.host.quirks.is_headless)() {
        return Ok(ExitCode::SUCCESS);
    }
    let Some(news) = await_mail(hook.agent, Some(hook.session.id))? else { return Ok(ExitCode::SUCCESS) };
    let Wake::ByQueue(queue) = hook.host.wake else {
        warn(&news);
        return Ok(ExitCode::from(2));
    };
    program::output(&mut queue(&hook.input.session_id, &news), "", Duration::from_secs(60)).map(|_| ExitCode::SUCCESS)
}
