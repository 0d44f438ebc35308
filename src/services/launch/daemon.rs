//! A launch whose session runs in its host's shared daemon, where neither our variables nor our signals reach it.

use std::ffi::OsString;
use std::process::Command;
use std::time::Duration;

use super::defaults;
use crate::hosts::{self, Host};
use crate::mailbox::Mailbox;
use crate::system::{process, program};
use crate::team::error::Result;
use crate::team::id::MemberId;
use crate::team::members::launch::Launch;

/// A daemon's first start installs it.
const TIMEOUT: Duration = Duration::from_mins(1);

/// Starts the daemon, and returns the arguments that open a session there whose commands get `variables`.
/// `None` if the session has to run on its own to get them.
pub(super) fn arguments_for(mailbox: &Mailbox, launch: &Launch, variables: &[(&str, OsString)]) -> Option<Vec<String>> {
    let host = hosts::get(launch.host);
    let daemon = host.daemon()?;
    let is_taken = |option: &[String]| defaults::flag(option).is_some_and(|flag| daemon.session_flags.contains(&flag));
    if !defaults::options(&launch.arguments).all(is_taken) {
        return None;
    }
    let mut start = host_command(mailbox, launch.member, host).ok()?;
    // Every later session would get them.
    for (variable, _) in variables {
        start.env_remove(variable);
    }
    program::output(start.args(daemon.start), "", TIMEOUT).ok()?;
    Some((daemon.open_with)(variables))
}

/// Ends the member's sessions in a daemon, which would go on with their turns although the window has gone.
pub fn end_sessions(mailbox: &Mailbox, member: MemberId) -> Result<()> {
    for session in mailbox.open_sessions()?.into_iter().filter(|session| session.member == Some(member)) {
        let (Some(host), Some(id), Some(process)) = (session.host.map(hosts::get), session.host_id, session.process)
        else {
            continue;
        };
        let Some(daemon) = host.daemon().filter(|daemon| (daemon.is_daemon)(&process::arguments(process))) else {
            continue;
        };
        // A step that ran out of time may still take effect, so the next one runs in any case.
        let mut outcome = Ok(());
        for step in daemon.end_session {
            let ran = program::output(host_command(mailbox, member, host)?.args([*step, id.as_str()]), "", TIMEOUT);
            outcome = outcome.and(ran.map(drop));
        }
        outcome?;
    }
    Ok(())
}

/// The host's program, with the member's account and nothing of any one session.
fn host_command(mailbox: &Mailbox, member: MemberId, host: &Host) -> Result<Command> {
    let mut command = Command::new(host.name.program());
    // A worktree in which a process runs is never used again.
    command.current_dir("/").env("PWD", "/");
    super::exec::set_environment(&mut command, mailbox, member, host)?;
    Ok(command)
}
