//! Bringing members back after a reboot: each in its own folder and conversation, one at a time.

use std::path::Path;
use std::time::{Duration, Instant};

use clap::Args;
use serde::Serialize;

use super::launch::check_host;
use super::operation::{Access, Command, Context, Operation};
use crate::agent::hosts;
use crate::agent::next_step::Phrasing;
use crate::agent::reply::{Outcome, Reply};
use crate::agent::sleeper::Sleeper;
use crate::agent::waiting::Step;
use crate::mailbox::Mailbox;
use crate::services::{launch, workplace};
use crate::system::tmux;
use crate::team::claim::Workplace;
use crate::team::error::{Code, Result};
use crate::team::id::MemberId;
use crate::team::launch::{JOINS_WITHIN, NewLaunch};
use crate::team::member::{Member, Who};
use crate::team::next_step::NextStep;
use crate::team::presence::MemberState;
use crate::team::shutdown::TeamState;
use crate::team::words;
use crate::text::one_line;

/// A host that exits rings no bell.
const EXIT_CHECK: Duration = Duration::from_millis(200);

const OTHER_UP_ENDS_WITHIN: Duration = Duration::from_mins(5);

pub const COMMANDS: &[Command] =
    &[Command::new::<Up>("up", "Resume the members that are offline, each in a tmux window")];

#[derive(Args)]
#[command(after_help = "Exits 1 if any member could not be started.\n\nExample:\n  telepathy up mika ren")]
struct Up {
    /// [default: all who are offline and have not left]
    #[arg(value_name = "NAME")]
    names: Vec<String>,
}

words! {
    Comeback {
        Resumed = "resumed",
        Afresh = "afresh",
        /// Its host runs, and has not joined yet.
        Starting = "starting",
        /// It was there already.
        Running = "running",
        Failed = "failed",
    }
}

#[derive(Serialize)]
struct Report {
    name: Who,
    outcome: Comeback,
    text: String,
}

impl Operation for Up {
    const ACCESS: Access = Access::RESTRICTED;

    fn run(self, context: &Context) -> Result<Step> {
        let mailbox = context.call()?.mailbox;
        let busy = || Code::MailboxBusy.error("another `up` is still starting members", "Try again when it has ended.");
        let _lock = mailbox.upkeep().lock_comebacks(OTHER_UP_ENDS_WITHIN)?.ok_or_else(busy)?;
        let wanted = if self.names.is_empty() {
            mailbox.to_bring_back(&mailbox.members()?)?
        } else {
            self.names.iter().map(|name| mailbox.who(mailbox.find_agent(name)?)).collect::<Result<_>>()?
        };
        let mut reports = Vec::new();
        let mut attach = None;
        for name in wanted {
            let (outcome, text) = match bring_back(context, mailbox, name.id) {
                Ok(done) => done,
                Err(error) if error.code == Code::NameTaken => (Comeback::Running, format!("{error}.")),
                Err(error) => {
                    (Comeback::Failed, format!("{name} was not started: {error}. {}", Phrasing::Commands.hint(&error)))
                }
            };
            if attach.is_none() && !matches!(outcome, Comeback::Running | Comeback::Failed) {
                attach = launch::recorded(mailbox, name.id)?.terminal.as_ref().and_then(tmux::attach_command);
            }
            let text = one_line(&text);
            if outcome != Comeback::Running {
                mailbox.upkeep().tell_of_comeback(&text)?;
            }
            reports.push(Report { name, outcome, text });
        }
        let mut notes: Vec<String> = reports.iter().map(|report| report.text.clone()).collect();
        if reports.is_empty() {
            notes.push("Nobody with a known host is offline, so nothing was started.".to_owned());
        }
        notes.extend(attach.as_ref().map(|command| format!("To see them, run: {command}")));
        let has_failed = reports.iter().any(|report| report.outcome == Comeback::Failed);
        let reply = Reply::default().notes(notes).with("members", reports).with("attach", attach);
        Ok(reply.outcome(if has_failed { Outcome::Failed } else { Outcome::Done }).into())
    }
}

fn bring_back(context: &Context, mailbox: &Mailbox, id: MemberId) -> Result<(Comeback, String)> {
    let member = mailbox.member(id)?;
    let name = &member.name;
    if member.left {
        return Err(Code::WrongState.error("it has left", "Launch it to have it back."));
    }
    if mailbox.had_work_tree_removed(&member)? {
        return Err(Code::WrongState
            .error("its worktree was removed after landing", "Launch it with --worktree for a new one."));
    }
    if mailbox.shutdown(None)?.state == TeamState::Emergency {
        return Err(Code::WrongState.with_step("an emergency stop is on", NextStep::Resume));
    }
    let Some(mut new) = mailbox.comeback(&member)? else {
        return Err(Code::WrongState.error("its host is not known", "Launch it, and that is remembered."));
    };
    mailbox.check_launch(&new)?;
    let place = place_of(&member, &new)?;
    check_host(context, new.host, Path::new(&new.folder))?;
    launch::check_installed("tmux")?;

    match &hosts::get(new.host).resume {
        Some(resume) => new.arguments = resume.without_rivals(&new.arguments),
        None => new.conversation = None,
    }
    let mut state = start(mailbox, &new, &place)?;
    if state == MemberState::Offline && new.conversation.take().is_some() {
        state = start(mailbox, &new, &place)?;
    }
    if state == MemberState::Offline {
        return Err(Code::System.error(format!("{} exited before it joined", new.host), "Its window says why."));
    }

    let mut warnings = String::new();
    if member.stopped {
        warnings += " It had been shut down, which joining undoes.";
    }
    if new.conversation.is_none() {
        warnings += " Its conversation could not be resumed, so it starts afresh with its brief.";
    }
    if let Some(branch) = member.place.branch.as_ref().filter(|branch| place.branch.as_ref() != Some(branch)) {
        warnings += &format!(" It last joined on {branch}, which is no longer checked out there.");
    }
    let branch = place.on_branch();
    let at = format!("{}{branch}", place.work_tree);
    let (outcome, text) = match (state, &new.conversation) {
        (MemberState::Starting, _) => {
            (Comeback::Starting, format!("{name} has not joined yet in {at}: its host is probably asking something."))
        }
        (_, Some(_)) => (Comeback::Resumed, format!("{name} is back in {at}, with its conversation.")),
        (_, None) => (Comeback::Afresh, format!("{name} is back in {at}.")),
    };
    Ok((outcome, text + &warnings))
}

/// Where the member worked, as it is now. A folder that has stopped being a work tree would count as part of
/// whatever repository is around it.
fn place_of(member: &Member, new: &NewLaunch) -> Result<Workplace> {
    let gone = |folder: &str| {
        let hint = "Restore it with `git worktree add`, or launch the member somewhere else.";
        Code::NoSuchItem.error(format!("its work tree {folder} is gone"), hint)
    };
    let work_tree = if member.place.work_tree.is_empty() { &new.folder } else { &member.place.work_tree };
    let place = workplace::around(Path::new(work_tree));
    let has_lost_git = member.place.branch.is_some() && place.repository.is_empty();
    if !Path::new(work_tree).is_dir() || place.work_tree != *work_tree || has_lost_git {
        return Err(gone(work_tree));
    }
    if Path::new(&new.folder).is_dir() { Ok(place) } else { Err(gone(&new.folder)) }
}

/// Returns the member's state once it has joined, its host has exited, or it has had its time.
fn start(mailbox: &Mailbox, new: &NewLaunch, place: &Workplace) -> Result<MemberState> {
    let sleeper = Sleeper::new(mailbox, None);
    launch::close_failed_window(mailbox, &new.name);
    let member = mailbox.upkeep().record_launch(new, place)?.id;
    launch::open_window(mailbox, member)?;
    let deadline = Instant::now() + JOINS_WITHIN;
    loop {
        let state = mailbox.member(member)?.presence.state;
        if state != MemberState::Starting || Instant::now() >= deadline {
            return Ok(state);
        }
        sleeper.sleep(EXIT_CHECK);
    }
}
