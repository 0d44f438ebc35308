//! Wakes an idle session when mail comes for it. A wake only says that mail waits.

use std::process::ExitCode;
use std::time::Duration;

use super::Hook;
use super::daemon::DaemonWatcher;
use crate::agent::interrupt;
use crate::agent::sleeper::Sleeper;
use crate::agent::stdio::warn;
use crate::agent::waking::{self, Waker, await_mail};
use crate::hosts::{Daemon, HookEvent};
use crate::system::{process, program};
use crate::team::error::Result;
use crate::team::members::session::SessionState;

/// Starts a waker, for a host that does not run one itself. One serves the whole session.
pub(super) fn start_if_ours(hook: &Hook<'_>) -> Result<()> {
    let Some(stop) = hook.host.event_name(HookEvent::Stop) else { return Ok(()) };
    if hook.host.daemon().is_none() || hook.agent.has_waker() {
        return Ok(());
    }
    // It outlives this hook.
    waking::start_waker(hook.agent, hook.host, stop, &hook.input.session_id, &hook.input.cwd).map(drop)
}

pub(super) fn run(hook: &Hook<'_>, event: HookEvent) -> Result<ExitCode> {
    if event == HookEvent::BeforeTool {
        return await_stop(hook);
    }
    // One that starts after a tool call is only for a session that has joined during this turn.
    if (hook.host.quirks.is_headless)() || (event == HookEvent::AfterTool && hook.agent.has_waker()) {
        return Ok(ExitCode::SUCCESS);
    }
    if let Some(daemon) = hook.host.daemon() {
        if event == HookEvent::Start {
            hook.show_afresh(SessionState::Idle);
        }
        return serve_in_daemon(hook, daemon).map(|()| ExitCode::SUCCESS);
    }
    let Some(news) = await_mail(hook.agent, Some(hook.session.id))? else { return Ok(ExitCode::SUCCESS) };
    warn(&news);
    Ok(ExitCode::from(2))
}

/// For a host that ends a command itself, when this exits 2. It ends this process once the command is over.
fn await_stop(hook: &Hook<'_>) -> Result<ExitCode> {
    let sleeper = Sleeper::new(&hook.agent, None);
    let host_runs = || hook.session.process.and_then(process::is_running) != Some(false);
    while host_runs() && hook.agent.activity().is_some_and(|activity| activity.command.is_some()) {
        if interrupt::overdue(hook.agent)?.is_some() {
            return Ok(ExitCode::from(2));
        }
        sleeper.sleep(Duration::MAX);
    }
    Ok(ExitCode::SUCCESS)
}

/// Keeps running after a wake, since its lock is the only sign that the member is online.
fn serve_in_daemon(hook: &Hook<'_>, daemon: &Daemon) -> Result<()> {
    let session_id = &hook.input.session_id;
    let waker = Waker::new(hook.agent, Some(hook.session.id))?;
    let mut watcher = DaemonWatcher::new(hook, daemon)?;
    while waker.is_wanted()? {
        watcher.look()?;
        interrupt::end_overdue_command(hook.agent, hook.session.id)?;
        if let Some(news) = waker.news()? {
            program::output(&mut (daemon.queue)(session_id, &news), "", Duration::from_secs(60))?;
            if hook.agent.activity().is_some_and(|activity| activity.state == SessionState::Interrupted) {
                (daemon.start_queue)(session_id)?;
            }
        }
        waker.sleep();
    }
    Ok(())
}
