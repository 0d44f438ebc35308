//! Launching a member, for the CLI and the console alike.
//!
//! A launch is checked and recorded first. Then one process becomes its host: the caller's own, or the
//! `telepathy launch --prepared` that a new window runs. Nothing here reads the working folder.

mod arguments;
pub mod daemon;
pub mod defaults;
mod exec;
pub mod jobs;
pub mod kill;
pub mod ports;
mod prepare;
mod relaunch;
mod spec;
mod watch;
mod window;

pub use arguments::take_arguments;
pub use exec::become_host;
pub use relaunch::{Relaunch, RelaunchOutcome, relaunch};
pub use spec::{LaunchSpec, split_words};
pub use watch::{last_screen, watch};
pub use window::{close_ended_window, close_window};

use std::path::Path;

use super::{checkout, registry, worktrees};
use crate::hosts;
use crate::mailbox::Mailbox;
use crate::system::{program, tmux};
use crate::team::error::{Code, Error, Result};
use crate::team::id::MemberId;
use crate::team::members::launch::{Launch, NewLaunch};
use crate::team::members::member::Who;
use crate::team::members::name;
use crate::team::members::session::HostName;
use crate::team::panes::pane::PaneAddress;
use crate::team::work::checkout::Checkout;

pub struct Launched {
    pub member: Who,
    pub folder: String,
    /// What was done about its worktree.
    pub worktree_notes: Vec<String>,
    /// Another work tree that it last worked in, where a relaunch would have resumed it.
    pub former_work_tree: Option<String>,
    /// `None` if no window was asked for, and so the caller has to [`become_host`].
    pub pane: Option<PaneAddress>,
}

impl Launched {
    /// The shell command that shows its window, unless this process is in that tmux server.
    pub fn attach_command(&self) -> Option<String> {
        self.pane.as_ref().and_then(tmux::attach_command)
    }
}

/// The checks that come before the mailbox at `mailbox` is opened or made.
pub fn check(spec: &LaunchSpec, folder: &Path, mailbox: &Path) -> Result<()> {
    name::check(&spec.name)?;
    check_host(spec.host, folder, mailbox)?;
    if spec.window { check_installed("tmux") } else { Ok(()) }
}

/// Launches a member from `folder`, which is where it will work unless it gets a worktree. `announce` is told of a
/// step that may take minutes.
pub fn launch(mailbox: &Mailbox, spec: &LaunchSpec, folder: &Path, announce: impl Fn(&str)) -> Result<Launched> {
    check(spec, folder, mailbox.path())?;
    let mut new = new_launch(spec, folder);
    mailbox.check_launch(&new)?;
    let mut worktree_notes = Vec::new();
    if let Some(branch) = &spec.worktree {
        let worktree = worktrees::prepare(mailbox, folder, &new.name, branch.as_deref())?;
        make_ready(mailbox, spec.host, &worktree.folder, announce)?;
        new.folder = worktree.working_folder.to_string_lossy().into_owned();
        worktree_notes = worktree.notes;
    }
    let checkout = checkout::discover(Path::new(&new.folder));
    let earlier = mailbox.find_agent(&new.name).and_then(|id| mailbox.member(id)).ok();
    let former_work_tree = earlier
        .map(|member| member.checkout.work_tree)
        .filter(|work_tree| *work_tree != checkout.work_tree && Path::new(work_tree).is_dir());

    let member = record(mailbox, &new, &checkout)?;
    mailbox.as_system().forget_settings_folder(member.id, new.host)?;
    registry::remember_team(mailbox.path());
    let pane = spec.window.then(|| window::open_window(mailbox, member.id, &new.arguments)).transpose()?;
    Ok(Launched { member, folder: new.folder, worktree_notes, former_work_tree, pane })
}

/// Checks that `host` could start in a window, in `folder`.
pub fn check_window_host(host: HostName, folder: &Path, mailbox: &Path) -> Result<()> {
    check_host(host, folder, mailbox).and_then(|()| check_installed("tmux"))
}

/// Checks and prepares a worktree that `host` is about to start in.
pub fn make_ready(mailbox: &Mailbox, host: HostName, worktree: &Path, announce: impl Fn(&str)) -> Result<()> {
    // Settings that `setup --project` wrote are there only if they are committed or copied.
    check_host(host, worktree, mailbox.path()).map_err(|error| Error {
        message: format!("{} in the worktree {}", error.message, worktree.display()),
        hint: format!("{} Or list the project's settings in .worktreeinclude.", error.hint),
        ..error
    })?;
    prepare::prepare(mailbox, worktree, announce)
}

/// Opens the window of a recorded launch. It is safe to repeat, since only one window ever becomes the host.
pub fn open_unless_started(mailbox: &Mailbox, member: MemberId) -> Result<()> {
    if mailbox.as_system().renew_launch(member)? {
        window::open_window(mailbox, member, &[])?;
    }
    Ok(())
}

fn new_launch(spec: &LaunchSpec, folder: &Path) -> NewLaunch {
    let LaunchSpec { host, name, role, task, window, arguments, worktree: _ } = spec.clone();
    let folder = folder.to_string_lossy().into_owned();
    NewLaunch { name, host, folder, role, arguments, conversation: None, task, own_window: window }
}

fn record(mailbox: &Mailbox, new: &NewLaunch, checkout: &Checkout) -> Result<Who> {
    // A new launch would leave the last one's window with nobody to close it.
    if let Ok(member) = mailbox.find_agent(&new.name) {
        close_ended_window(mailbox, member);
    }
    mailbox.as_system().record_launch(new, checkout)
}

pub fn recorded(mailbox: &Mailbox, member: MemberId) -> Result<Launch> {
    let missing = || Code::NoSuchItem.error("that member was never launched", "Launch it first.");
    mailbox.launch_of(member)?.ok_or_else(missing)
}

/// Refuses a host that is missing, or that would start in `folder` without telepathy's tools and hooks.
fn check_host(host: HostName, folder: &Path, mailbox: &Path) -> Result<()> {
    check_installed(host.program())?;
    defaults::of(host)?;
    if hosts::get(host).is_set_up_for(folder, mailbox) {
        return Ok(());
    }
    Err(Code::WrongState.error(format!("{host} is not set up for telepathy"), format!("Run `telepathy setup {host}`.")))
}

fn check_installed(name: &str) -> Result<()> {
    match program::on_path(name) {
        Some(_) => Ok(()),
        None => Err(Code::NoSuchItem.error(format!("{name} is not on PATH"), "Install it, or put it on PATH.")),
    }
}
