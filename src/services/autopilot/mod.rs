//! Turns autopilot on, and carries out what it decides. `team::work::autopilot` has the decision itself.

mod summary;
mod worktree;

use std::path::Path;
use std::time::Duration;

pub use summary::{Summary, summary};

use super::{checkout, launch};
use crate::mailbox::{Mailbox, Person};
use crate::system::process;
use crate::team::error::{Code, Error, Result};
use crate::team::id::{MemberId, RunId};
use crate::team::members::launch::NewLaunch;
use crate::team::work::autopilot::{Autopilot, AutopilotOptions, Pause, Run, RunState, WaitReason};

/// An agent's death and the end of an offer ring no bell.
const LOOK_AGAIN: Duration = Duration::from_secs(2);

/// With no options, it goes on as it was last set, on the same base branch.
pub fn turn_on(person: Person<'_>, options: Option<&AutopilotOptions>, folder: &Path) -> Result<()> {
    let console = process::own();
    let autopilot = match (options, person.autopilot()?) {
        (Some(options), _) => {
            let base = base_branch(folder)?;
            Autopilot { options: options.clone(), folder: folder.to_string_lossy().into_owned(), base, console }
        }
        (None, Some(last)) => Autopilot { console, ..last },
        (None, None) => {
            return Err(Code::BadInput.error("autopilot has no hosts yet", "Name them: :auto claude codex 3"));
        }
    };
    if let Some(pause @ (Pause::Shutdown | Pause::Emergency)) = person.autopilot_pause(&autopilot)? {
        return Err(Code::WrongState.error(format!("autopilot is {pause}"), "Type :resume first."));
    }
    for host in &autopilot.options.hosts {
        launch::check_window_host(*host, Path::new(&autopilot.folder), person.path())?;
    }
    person.turn_autopilot_on(&autopilot)
}

fn base_branch(folder: &Path) -> Result<String> {
    let checkout = checkout::discover(folder);
    if checkout.repository.is_empty() {
        let message = format!("{} is not in a git repository, and each agent needs a worktree", folder.display());
        return Err(Code::WrongState.error(message, "Open the console in the project."));
    }
    checkout.branch.ok_or_else(|| Code::WrongState.error("no branch is checked out", "Switch to the one to land in."))
}

/// Returns how soon to look again, if the answer could change with nothing written.
pub fn steer(mailbox: &Mailbox) -> Result<Option<Duration>> {
    mailbox.as_system().steer_autopilot()?;
    Ok(match mailbox.autopilot_status()?.map(|status| status.reason) {
        _ if mailbox.live_runs()?.iter().any(|run| run.state != RunState::Parked) => Some(LOOK_AGAIN),
        Some(WaitReason::OfferedToMember | WaitReason::HostsAtLimit(_)) => Some(LOOK_AGAIN),
        _ => None,
    })
}

/// A failure is recorded with the run and is no error here, since the task is tried again before the person is asked.
pub fn start(mailbox: &Mailbox, id: RunId) -> Result<()> {
    let run = mailbox.autopilot_run(id)?;
    if let (RunState::Returning, Some(member)) = (run.state, run.member) {
        launch::relaunch(mailbox, &[mailbox.who(member)?.name])?;
        return mailbox.as_system().finish_start(id, Ok(true));
    }
    if run.state != RunState::Starting {
        return Ok(());
    }
    match launch_agent(mailbox, &run) {
        Ok(is_launched) => mailbox.as_system().finish_start(id, Ok(is_launched)),
        Err(error) => give_up_start(mailbox, id, &error),
    }
}

pub fn give_up_start(mailbox: &Mailbox, id: RunId, error: &Error) -> Result<()> {
    mailbox.as_system().finish_start(id, Err(&format!("{}.\n{}", error.message.trim_end_matches('.'), error.hint)))
}

/// Says `false` if the run is no longer wanted.
fn launch_agent(mailbox: &Mailbox, run: &Run) -> Result<bool> {
    let Some(autopilot) = mailbox.autopilot()? else { return Ok(false) };
    // A start that was cut off may have got as far as recording the launch, or opening its window.
    if let Some(member) = run.member {
        if mailbox.autopilot_pause(&autopilot)?.is_some() {
            return Ok(!mailbox.as_system().abandon_launch(member)?);
        }
        return launch::open_unless_started(mailbox, member).map(|()| true);
    }
    if !mailbox.is_run_wanted(run)? {
        return Ok(false);
    }
    let folder = worktree::for_task(mailbox, &autopilot, run.task)?;
    launch::make_ready(mailbox, run.host, &folder, |_| ())?;
    let new = NewLaunch {
        name: mailbox.name_for(run.host, Some(run.task))?,
        host: run.host,
        folder: folder.to_string_lossy().into_owned(),
        role: mailbox.task(run.task)?.role,
        arguments: Vec::new(),
        conversation: None,
        task: Some(run.task),
        own_window: true,
    };
    let member = mailbox.as_system().record_run_launch(run, &new, &checkout::discover(&folder))?;
    member.map_or(Ok(false), |member| launch::open_unless_started(mailbox, member).map(|()| true))
}

/// Ends a run's host, and takes its member off the roster.
pub fn end(mailbox: &Mailbox, id: RunId) -> Result<()> {
    let mut screen = None;
    // If the person has removed it, its program is theirs.
    if let Some(member) = mailbox.autopilot_run(id)?.member.filter(|member| mailbox.agent(*member).is_ok()) {
        screen = launch::last_screen(mailbox, member);
        end_host(mailbox, member)?;
    }
    mailbox.as_system().end_run(id, screen.as_deref())
}

/// Unless its work has come back already.
pub fn park(mailbox: &Mailbox, id: RunId) -> Result<()> {
    let Run { state: RunState::Parked, member: Some(member), task, .. } = mailbox.autopilot_run(id)? else {
        return Ok(());
    };
    end_host(mailbox, member)?;
    let note =
        format!("ended {} while {task} waits for GitHub, and brings it back if it is needed", mailbox.who(member)?);
    mailbox.as_system().post_note(&note)
}

fn end_host(mailbox: &Mailbox, member: MemberId) -> Result<()> {
    if let Some(host) = launch::kill::own_process(mailbox, member)? {
        launch::kill::end_host(mailbox, member, host, launch::kill::Daemons::Keep)?;
    }
    launch::close_ended_window(mailbox, member);
    // One that stays only keeps its worktree from being used again, until the daemon drops it.
    let _ = launch::daemon::end_sessions(mailbox, member);
    Ok(())
}
