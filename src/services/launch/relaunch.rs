//! Bringing members back after a reboot: each in its own folder and conversation, one at a time.

use std::fmt;
use std::path::Path;
use std::time::{Duration, Instant};

use super::arguments::split_off_masked;
use super::{check_host, check_installed, record, recorded, window};
use crate::hosts;
use crate::mailbox::Mailbox;
use crate::services::checkout;
use crate::system::{env, tmux};
use crate::team::error::{Code, Error, Result};
use crate::team::id::MemberId;
use crate::team::members::launch::{JOINS_WITHIN, NewLaunch};
use crate::team::members::member::{Member, Who};
use crate::team::members::presence::PresenceState;
use crate::team::members::shutdown::TeamState;
use crate::team::next_step::NextStep;
use crate::team::panes::pane::PaneAddress;
use crate::team::word_enum;
use crate::team::work::checkout::Checkout;
use crate::text::one_line;

/// A host that exits rings no bell.
const JOIN_CHECK: Duration = Duration::from_millis(100);

const OTHER_RELAUNCH_ENDS_WITHIN: Duration = Duration::from_mins(5);

word_enum! {
    RelaunchOutcome {
        Resumed = "resumed",
        NewSession = "afresh",
        /// Its host runs, and has not joined yet.
        Starting = "starting",
        /// It was there already.
        Running = "running",
        Failed = "failed",
    }
}

/// What came of one member.
pub struct Relaunch {
    pub member: Who,
    result: Result<Started>,
}

struct Started {
    has_joined: bool,
    has_conversation: bool,
    was_shut_down: bool,
    checkout: Checkout,
    /// The branch that it last joined on, if another is checked out now.
    former_branch: Option<String>,
    /// The options that it was started without, since their secrets were not kept.
    dropped_options: Vec<String>,
    pane: Option<PaneAddress>,
}

impl Relaunch {
    pub const fn outcome(&self) -> RelaunchOutcome {
        match &self.result {
            Ok(Started { has_joined: false, .. }) => RelaunchOutcome::Starting,
            Ok(Started { has_conversation: true, .. }) => RelaunchOutcome::Resumed,
            Ok(_) => RelaunchOutcome::NewSession,
            Err(Error { code: Code::NameTaken, .. }) => RelaunchOutcome::Running,
            Err(_) => RelaunchOutcome::Failed,
        }
    }

    /// The shell command that shows its new window, unless this process is in that tmux server.
    pub fn attach_command(&self) -> Option<String> {
        tmux::attach_command(self.result.as_ref().ok()?.pane.as_ref()?)
    }

    /// One line, in which `hint` words what to do about a failure.
    pub fn describe(&self, hint: impl Fn(&Error) -> String) -> String {
        let name = &self.member;
        let text = match &self.result {
            Ok(started) => format!("{name} {started}"),
            Err(error) if self.outcome() == RelaunchOutcome::Running => format!("{error}."),
            Err(error) => format!("{name} was not started: {error}. {}", hint(error)),
        };
        one_line(text.trim_end())
    }
}

impl fmt::Display for Started {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let at = format!("{}{}", self.checkout.work_tree, self.checkout.on_branch());
        match (self.has_joined, self.has_conversation) {
            (false, _) => write!(f, "has not joined yet in {at}: its host is probably asking something.")?,
            (true, true) => write!(f, "is back in {at}, with its conversation.")?,
            (true, false) => write!(f, "is back in {at}.")?,
        }
        if self.was_shut_down {
            write!(f, " It had been shut down, which joining undoes.")?;
        }
        if !self.has_conversation {
            write!(f, " Its conversation could not be resumed, so it starts afresh with its brief.")?;
        }
        if let Some(branch) = &self.former_branch {
            write!(f, " It last joined on {branch}, which is no longer checked out there.")?;
        }
        if !self.dropped_options.is_empty() {
            write!(f, " {}", secrets_not_kept(&self.dropped_options))?;
        }
        Ok(())
    }
}

fn secrets_not_kept(options: &[String]) -> String {
    format!("It was started without {}, since secrets are not kept. Launch it to give them again.", options.join(", "))
}

/// Starts the members that are named, or else all who are offline. Returns once each has joined or had its time.
pub fn relaunch(mailbox: &Mailbox, names: &[String]) -> Result<Vec<Relaunch>> {
    let busy = || Code::MailboxBusy.error("another `up` is still starting members", "Try again when it has ended.");
    let _lock = mailbox.as_system().lock_relaunches(OTHER_RELAUNCH_ENDS_WITHIN)?.ok_or_else(busy)?;
    let wanted = if names.is_empty() {
        mailbox.to_relaunch(&mailbox.members()?)?
    } else {
        names.iter().map(|name| mailbox.who(mailbox.find_agent(name)?)).collect::<Result<_>>()?
    };
    let mut relaunches = Vec::new();
    for member in wanted {
        let relaunch = Relaunch { result: relaunch_member(mailbox, member.id), member };
        if relaunch.outcome() != RelaunchOutcome::Running {
            mailbox.as_system().announce_relaunch(&relaunch.describe(|error| error.hint.clone()))?;
        }
        relaunches.push(relaunch);
    }
    Ok(relaunches)
}

fn relaunch_member(mailbox: &Mailbox, id: MemberId) -> Result<Started> {
    let member = mailbox.member(id)?;
    if member.left {
        return Err(Code::WrongState.error("it has left", "Launch it to have it back."));
    }
    if mailbox.had_work_tree_removed(&member)? {
        return Err(Code::WrongState.error("its worktree was removed", "Launch it with --worktree for a new one."));
    }
    if mailbox.shutdown(None)?.state == TeamState::Emergency {
        return Err(Code::WrongState.with_step("an emergency stop is on", NextStep::Resume));
    }
    let Some(mut new) = mailbox.relaunch_spec(&member)? else {
        return Err(Code::WrongState.error("its host is not known", "Launch it, and that is remembered."));
    };
    mailbox.check_launch(&new)?;
    let checkout = checkout_of(&member, &new)?;
    let ours = hosts::get(new.host).settings_variable.and_then(env);
    if mailbox.settings_folder(id, new.host)?.is_some_and(|theirs| theirs != ours) {
        // This process would read another account's settings. The member's own were checked at its launch.
        check_installed(new.host.program())?;
    } else {
        check_host(new.host, Path::new(&new.folder), mailbox.path())?;
    }
    check_installed("tmux")?;

    match &hosts::get(new.host).resume {
        Some(resume) => new.arguments = resume.without_conflicting_flags(&new.arguments),
        None => new.conversation = None,
    }
    let mut state = start(mailbox, &new, &checkout)?;
    if state == PresenceState::Offline && new.conversation.take().is_some() {
        state = start(mailbox, &new, &checkout)?;
    }
    let (_, dropped_options) = split_off_masked(&new.arguments);
    if state == PresenceState::Offline {
        let cause = if dropped_options.is_empty() { String::new() } else { secrets_not_kept(&dropped_options) };
        let hint = format!("Its window says why. {cause}");
        return Err(Code::System.error(format!("{} exited before it joined", new.host), hint));
    }

    Ok(Started {
        has_joined: state != PresenceState::Starting,
        has_conversation: new.conversation.is_some(),
        was_shut_down: member.is_shut_down(),
        former_branch: member.checkout.branch.filter(|branch| checkout.branch.as_ref() != Some(branch)),
        checkout,
        dropped_options,
        pane: recorded(mailbox, id)?.terminal,
    })
}

/// Where the member worked, as it is now. A folder that has stopped being a work tree would count as part of
/// whatever repository is around it.
fn checkout_of(member: &Member, new: &NewLaunch) -> Result<Checkout> {
    let gone = |folder: &str| {
        let hint = "Restore it with `git worktree add`, or launch the member somewhere else.";
        Code::NoSuchItem.error(format!("its work tree {folder} is gone"), hint)
    };
    let work_tree = if member.checkout.work_tree.is_empty() { &new.folder } else { &member.checkout.work_tree };
    let checkout = checkout::discover(Path::new(work_tree));
    let has_lost_git = member.checkout.branch.is_some() && checkout.repository.is_empty();
    if !Path::new(work_tree).is_dir() || checkout.work_tree != *work_tree || has_lost_git {
        return Err(gone(work_tree));
    }
    if Path::new(&new.folder).is_dir() { Ok(checkout) } else { Err(gone(&new.folder)) }
}

/// Returns the member's state once it has joined, its host has exited, or it has had its time.
fn start(mailbox: &Mailbox, new: &NewLaunch, checkout: &Checkout) -> Result<PresenceState> {
    let member = record(mailbox, new, checkout)?.id;
    window::open_window(mailbox, member, &[])?;
    let deadline = Instant::now() + JOINS_WITHIN;
    loop {
        let state = mailbox.member(member)?.presence.state;
        if state != PresenceState::Starting || Instant::now() >= deadline {
            return Ok(state);
        }
        std::thread::sleep(JOIN_CHECK);
    }
}
