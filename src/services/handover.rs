//! `:handover`: a member's work goes on with another member, or with a new one on some host.

use std::path::Path;
use std::time::{Duration, Instant};

use super::{checkout, launch, usage, work};
use crate::mailbox::{ChangedFiles, Mailbox, Person};
use crate::team::error::{Code, Result};
use crate::team::id::{HandoverId, MemberId};
use crate::team::members::launch::NewLaunch;
use crate::team::members::member::Member;
use crate::team::members::name::AT_SIGNS;
use crate::team::members::presence::PresenceState;
use crate::team::members::session::HostName;
use crate::team::work::attempt::Attempt;
use crate::team::work::checkout::Checkout;
use crate::team::work::handover::{Handover, Successor, Workload};
use crate::team::work::review::ReviewFile;
use crate::text::normalize;

/// How long the former owner's command gets to end.
const COMMAND_TIMEOUT: Duration = Duration::from_secs(10);
const POLL: Duration = Duration::from_millis(50);

/// `to` names a member or, if no other member has that name, a host.
pub fn ask(person: Person<'_>, name: &str, to: &str) -> Result<()> {
    let former = person.find_agent(name.trim_start_matches(AT_SIGNS))?;
    let successor = match (person.find_agent(to.trim_start_matches(AT_SIGNS)), normalize(to).parse()) {
        (Ok(member), host) if member != former || host.is_err() => Successor::Member(member),
        (_, Ok(host)) => {
            let folder = folder_of(&person, former, &person.workload(&person.who(former)?, None)?)?;
            launch::check_window_host(host, Path::new(&folder), person.path())?;
            Successor::Host(host)
        }
        (_, Err(_)) => {
            let message = format!("\"{to}\" is neither a member nor a host");
            return Err(Code::NoSuchMember.error(message, "Write it like :handover mika codex, or :handover mika ren."));
        }
    };
    person.ask_for_handover(former, successor, None)
}

/// The hosts other than `own` that could be launched in `folder`.
pub fn other_hosts(mailbox: &Mailbox, own: HostName, folder: &Path) -> Vec<HostName> {
    let can_start = |host: &HostName| *host != own && launch::check_window_host(*host, folder, mailbox.path()).is_ok();
    HostName::ALL.iter().copied().filter(can_start).collect()
}

/// The job. Returns what to tell the person.
pub fn carry_out(mailbox: &Mailbox, id: HandoverId) -> Result<String> {
    let handover = mailbox.handover(id)?;
    if !handover.is_done {
        move_work(mailbox, &handover)?;
    }
    let Handover { former, host, successor: Some(successor), .. } = mailbox.handover(id)? else {
        return Ok(String::new());
    };
    if host.is_some() {
        launch::open_unless_started(mailbox, successor)?;
    }
    let Member { name, presence, .. } = mailbox.member(successor)?;
    let mut news = format!("{name} has taken over from {former}, who is stopped");
    if presence.state == PresenceState::Offline {
        news += &format!(". {name} is offline, so the work waits until it is back");
    }
    Ok(news)
}

fn move_work(mailbox: &Mailbox, handover: &Handover) -> Result<()> {
    wait_for_command_to_end(mailbox, handover.former.id)?;
    // Some hosts have the last words only in their transcripts.
    usage::follow_all(mailbox)?;
    work::record_starts(mailbox)?;
    let workload = mailbox.workload(&handover.former, handover.task)?;
    let changed: ChangedFiles =
        workload.attempts.iter().filter_map(|attempt| Some((attempt.id, changed_files(mailbox, attempt)?))).collect();
    let launch = handover.host.map(|host| new_launch(mailbox, handover, &workload, host)).transpose()?;
    mailbox.as_system().complete_handover(handover, launch.as_ref(), &changed)
}

/// Two agents must never change one checkout at once.
fn wait_for_command_to_end(mailbox: &Mailbox, former: MemberId) -> Result<()> {
    let began = Instant::now();
    while mailbox.member(former)?.presence.runs_command {
        if began.elapsed() > COMMAND_TIMEOUT {
            let name = mailbox.who(former)?;
            return Err(Code::WrongState.error(
                format!("{name} is stopped, but its command still runs, so it keeps its work"),
                format!("Hand it over again once that has ended, or after :kill {name}."),
            ));
        }
        std::thread::sleep(POLL);
    }
    Ok(())
}

/// A failure of git is no reason to leave the work stranded, so the brief says that this is not known.
fn changed_files(mailbox: &Mailbox, attempt: &Attempt) -> Option<Vec<ReviewFile>> {
    let now = work::tree_now(mailbox, &attempt.checkout).ok()??;
    work::repo(mailbox, &attempt.checkout).changed_files(&attempt.start.as_ref()?.tree, &now).ok()
}

fn new_launch(
    mailbox: &Mailbox,
    handover: &Handover,
    work: &Workload,
    host: HostName,
) -> Result<(NewLaunch, Checkout)> {
    let former = mailbox.member(handover.former.id)?;
    let folder = folder_of(mailbox, former.id, work)?;
    launch::check_window_host(host, Path::new(&folder), mailbox.path())?;
    let checkout = checkout::discover(Path::new(&folder));
    let launch = NewLaunch {
        name: mailbox.name_for(host, work.tasks.first().map(|task| task.id))?,
        host,
        folder,
        role: (!former.is_lead()).then_some(former.role),
        arguments: Vec::new(),
        conversation: None,
        task: None,
        own_window: true,
    };
    Ok((launch, checkout))
}

/// The checkout of the first task, or else of any of the work, or else the member's own.
fn folder_of(mailbox: &Mailbox, former: MemberId, work: &Workload) -> Result<String> {
    let first = work.tasks.first().map(|task| task.id);
    let folder = match work.attempts.iter().find(|attempt| attempt.task == first).or(work.attempts.first()) {
        Some(attempt) => attempt.checkout.work_tree.clone(),
        None => mailbox.member(former)?.checkout.work_tree,
    };
    if Path::new(&folder).is_dir() {
        return Ok(folder);
    }
    Err(Code::WrongState.error(format!("the work's folder {folder} is gone"), "Put its task back in the queue."))
}
