//! Ends the command that a member is running when the person stops it. Its waker looks out for that.

use crate::hosts::{self, CommandEnd};
use crate::mailbox::Agent;
use crate::system::process;
use crate::team::error::Result;
use crate::team::members::command::RunningCommand;
use crate::team::members::session::{Activity, Process, SessionId};

/// The activity of a member that is stopped, and whose command still runs.
pub fn overdue(agent: Agent<'_>) -> Result<Option<Activity>> {
    let Some(activity) = agent.activity().filter(|activity| activity.command.is_some()) else { return Ok(None) };
    Ok(agent.is_suspended(agent.id())?.then_some(activity))
}

/// If this fails, the roster goes on saying that the command runs, and the next look tries again.
pub fn end_overdue_command(agent: Agent<'_>, session: SessionId) -> Result<()> {
    let Some(Activity { host, command: Some(command), .. }) = overdue(agent)? else { return Ok(()) };
    let host = hosts::get(host);
    let Some(session) = agent.session(session)?.filter(|_| host.quirks.command_end == CommandEnd::ByWaker) else {
        return Ok(());
    };
    let Some(process) = session.process else { return Ok(()) };
    match host.daemon().filter(|daemon| (daemon.is_daemon)(&process::arguments(process))) {
        // A daemon's children may be any session's, so the daemon is asked to end the command.
        Some(daemon) => {
            if let (Some(id), Some(turn)) = (&session.host_id, &command.turn) {
                let _ = (daemon.interrupt)(id, turn);
            }
        }
        None => end_child(process, &command),
    }
    Ok(())
}

fn end_child(host: Process, command: &RunningCommand) {
    for child in process::children(host) {
        if child.process.start >= command.start && command.is_run_by(&child.arguments) {
            process::end_tree(child.process, process::Orphans::default(), |_| false);
        }
    }
}
