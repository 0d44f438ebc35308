//! Ends a member's host with its children, for `:kill` and for autopilot.

use super::daemon;
use super::window::close_ended_window;
use crate::hosts;
use crate::mailbox::{Mailbox, Person};
use crate::system::process::{self, Descendant, Orphans};
use crate::team::error::{Code, Error, Result};
use crate::team::id::MemberId;
use crate::team::job::Job;
use crate::team::members::session::{Process, Session};

/// What becomes of the programs that a host started and that have detached themselves.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Daemons {
    /// Only on the person's word, since a build server or a browser may be in use by others.
    End,
    Keep,
}

/// What `:kill` asks, or why it cannot be done.
pub fn question(mailbox: &Mailbox, name: &str) -> Result<String> {
    let member = mailbox.who(mailbox.find_agent(name)?)?;
    let host = own_process(mailbox, member.id)?.ok_or_else(|| nothing_to_end(&member.name))?;
    Ok(format!(
        "Kill {member}? This ends process {} and what it started, but no daemon that other sessions share. Its \
         files, tasks and mail stay.",
        host.pid
    ))
}

/// The job has the process, so that one which runs late never ends a later session of the member.
pub fn queue(person: Person<'_>, name: &str) -> Result<()> {
    let member = person.who(person.find_agent(name)?)?;
    let host = own_process(&person, member.id)?.ok_or_else(|| nothing_to_end(&member.name))?;
    person.queue_job(&Job::Kill(member.name, host))
}

/// Returns what to tell the person.
pub fn kill(mailbox: &Mailbox, name: &str, host: Process) -> Result<String> {
    let member = mailbox.find_agent(name)?;
    let was_running = process::is_running(host) == Some(true);
    end_host(mailbox, member, host, Daemons::End)?;
    close_ended_window(mailbox, member);
    let in_daemon = if was_running { daemon::end_sessions(mailbox, member) } else { Ok(()) };
    mailbox.as_system().record_kill(member)?;
    Ok(match in_daemon {
        Ok(()) => format!("Killed {name}"),
        Err(_) => format!("Killed the window of {name}. Its shared daemon kept the session, so :stop {name} as well"),
    })
}

/// The running process that is the member's alone. A launched one comes first, since it may be a wrapper of the other.
pub fn own_process(mailbox: &Mailbox, member: MemberId) -> Result<Option<Process>> {
    let launched = mailbox.launch_of(member)?.and_then(|launch| launch.process);
    let (own, others): (Vec<_>, Vec<_>) =
        mailbox.open_sessions()?.into_iter().partition(|session| session.member == Some(member));
    let is_shared =
        |process: &Process| others.iter().any(|other| other.member.is_some() && other.process == Some(*process));
    let in_pane = mailbox.pane(member)?.and_then(|pane| pane.attachment.occupant.process);
    let found = own.iter().filter_map(Session::own_process).filter(|process| !is_shared(process));
    Ok(launched.into_iter().chain(found).chain(in_pane).find(|process| process::is_running(*process) == Some(true)))
}

/// A daemon may be the child of whichever session needed it first, and so may another member that this one started.
pub fn end_host(mailbox: &Mailbox, member: MemberId, host: Process, daemons: Daemons) -> Result<()> {
    let mut others = mailbox.open_sessions()?;
    others.retain(|session| session.member.is_some_and(|other| other != member));
    let is_shared = |each: &Descendant| {
        let is_daemon = hosts::ALL.iter().any(|host| {
            each.name.starts_with(host.name.program())
                && host.daemon().is_some_and(|daemon| (daemon.is_daemon)(&each.arguments))
        });
        is_daemon || each.name.starts_with("tmux") || others.iter().any(|other| other.process == Some(each.process))
    };
    // Any other terminal may also have the person's own processes.
    let has_own_window =
        mailbox.launch_of(member)?.is_some_and(|launch| launch.own_window && launch.process == Some(host));
    let orphans = Orphans { in_session: has_own_window, marked: daemons == Daemons::End };
    if process::end_tree(host, orphans, is_shared) {
        return Ok(());
    }
    let message = format!("process {} of {} did not end", host.pid, mailbox.who(member)?);
    Err(Code::System.error(message, "It may be another user's, or be waiting for a disk."))
}

fn nothing_to_end(name: &str) -> Error {
    Code::WrongState.error(
        format!("{name} has no process of its own that is known to be running"),
        format!("If it runs in a shared daemon or a sandbox, :stop {name} ends its turn."),
    )
}
