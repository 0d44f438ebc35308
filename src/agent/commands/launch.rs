//! Starting a host as a member, here or in a window of its own.

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::Path;

use clap::Args;

use super::operation::{Access, Command, Context, Operation};
use crate::agent::reply::Reply;
use crate::agent::stdio::warn;
use crate::agent::waiting::Step;
use crate::agent::{hosts, setup};
use crate::mailbox::Mailbox;
use crate::services::launch::{self, LaunchSpec};
use crate::services::locate::Team;
use crate::services::workplace::{self, resolved};
use crate::services::{known, panes, worktrees};
use crate::system::{process, tmux};
use crate::team::error::{Code, Error, Result};
use crate::team::id::MemberId;
use crate::team::launch::{Launch, NewLaunch};
use crate::team::member::Member;
use crate::team::name;
use crate::team::session::HostName;

pub const COMMANDS: &[Command] =
    &[Command::new::<LaunchCommand>("launch", "Start an agent host with a first prompt that joins the team")];

#[derive(Args)]
#[command(after_help = "Example:\n  telepathy launch claude mika --worktree --task tsk-001 --window -- --model opus")]
struct LaunchCommand {
    #[command(flatten)]
    spec: LaunchSpec,
    /// What a new window runs: start the launch that is recorded under this name
    #[arg(long, hide = true)]
    prepared: bool,
}

impl Operation for LaunchCommand {
    const ACCESS: Access = Access::RESTRICTED;

    fn run(self, context: &Context) -> Result<Step> {
        let Self { spec, prepared } = self;
        if prepared {
            tmux::keep_own_pane_on_failure();
            let mailbox = context.call()?.mailbox;
            return become_host(context, mailbox, mailbox.find_agent(&spec.name)?);
        }
        name::check(&spec.name)?;
        check_host(context, spec.host, &context.caller.cwd)?;
        if spec.window {
            launch::check_installed("tmux")?;
        }
        let LaunchSpec { host, name, role, worktree, task, window, arguments } = spec;
        let mailbox = context.call_creating()?.mailbox;
        let folder = context.caller.cwd.to_string_lossy().into_owned();
        let mut new = NewLaunch { name, host, folder, role, arguments, conversation: None, task, own_window: window };
        mailbox.check_launch(&new)?;
        let mut notes = Vec::new();
        if let Some(branch) = worktree {
            let worktree = worktrees::prepare(mailbox, &context.caller.cwd, &new.name, branch.as_deref())?;
            // Settings that `setup --project` wrote are there only if they are committed or copied.
            check_host(context, host, &worktree.folder).map_err(|error| Error {
                message: format!("{} in the worktree {}", error.message, worktree.folder.display()),
                hint: format!("{} Or list the project's settings in .worktreeinclude.", error.hint),
                ..error
            })?;
            new.folder = worktree.folder.to_string_lossy().into_owned();
            notes = worktree.notes;
        }
        let place = workplace::around(Path::new(&new.folder));
        if let Ok(Member { name, place: earlier, .. }) = mailbox.find_agent(&new.name).and_then(|id| mailbox.member(id))
            && earlier.work_tree != place.work_tree
            && Path::new(&earlier.work_tree).is_dir()
        {
            notes.push(format!(
                "{name} last worked in {}. `telepathy up` would have resumed it there.",
                earlier.work_tree
            ));
        }
        launch::close_failed_window(mailbox, &new.name);
        let member = mailbox.upkeep().record_launch(&new, &place)?;
        known::remember_team(mailbox.path());
        if !window {
            notes.iter().for_each(|note| warn(note));
            return become_host(context, mailbox, member.id);
        }
        let pane = launch::open_window(mailbox, member.id)?;
        let attach = tmux::attach_command(&pane);
        Ok(Reply::default()
            .notes([format!("Started {member} in a new tmux window.")])
            .notes(notes)
            .notes(attach.as_ref().map(|command| format!("To see it, run: {command}")))
            .with("name", member)
            .with("folder", new.folder)
            .with("pane", pane.id)
            .with("attach", attach)
            .into())
    }
}

/// Refuses a host that is missing, or that would start in `folder` without telepathy's tools and hooks.
pub fn check_host(context: &Context, host: HostName, folder: &Path) -> Result<()> {
    launch::check_installed(host.program())?;
    if setup::is_set_up_for(hosts::get(host), &context.location, folder) {
        return Ok(());
    }
    Err(Code::WrongState.error(format!("{host} is not set up for telepathy"), format!("Run `telepathy setup {host}`.")))
}

/// Returns only if the host could not be started.
fn become_host(context: &Context, mailbox: &Mailbox, member: MemberId) -> Result<Step> {
    let launch = launch::recorded(mailbox, member)?;
    mailbox.upkeep().locate_launch(member, process::own(), panes::own_address().as_ref())?;
    let team = team_variables(context, mailbox, Path::new(&launch.folder));
    let failure = host_command(&launch, &mailbox.who(member)?.name, team).exec();
    Err(Error::io(format_args!("start {} in {}", launch.host.program(), launch.folder), &failure))
}

fn host_command(launch: &Launch, name: &str, team: Vec<(&str, OsString)>) -> std::process::Command {
    let host = hosts::get(launch.host);
    let mut command = std::process::Command::new(launch.host.program());
    command.current_dir(&launch.folder).env("PWD", &launch.folder);
    // Started from an agent's shell, the new session must not pass for that one.
    for variable in hosts::ALL.iter().filter_map(|host| host.session_variable).chain(hosts::SESSION_VARIABLES) {
        command.env_remove(variable);
    }
    // Every later session of a daemon would get these variables, so one that needs them runs on its own.
    let no_daemon = if team.is_empty() { None } else { host.quirks.no_daemon_flag };
    command.envs(team);
    if !host.quirks.shares_a_daemon {
        command.env("TELEPATHY_NAME", name).env("TELEPATHY_ROLE", launch.role.as_deref().unwrap_or_default());
    }
    let mut prompt = first_prompt(name, launch.role.as_deref());
    if let (Some(resume), Some(conversation)) = (&host.resume, &launch.conversation) {
        command.args([resume.word, conversation]);
        prompt =
            format!("You were restarted, and this is your own conversation. {prompt} Carry on with any work in hand.");
    }
    command.args(no_daemon.filter(|flag| !launch.arguments.iter().any(|given| given == flag)));
    // The prompt goes first, or an option that takes a list would swallow it.
    command.args(host.prompt_flag).arg(prompt).args(&launch.arguments);
    command
}

fn first_prompt(name: &str, role: Option<&str>) -> String {
    let role = role.map(|role| format!(" and role \"{role}\"")).unwrap_or_default();
    format!(
        "Join the telepathy team: call the telepathy_start tool with name \"{name}\"{role} (or run `telepathy join`), \
         then do as its answer and the telepathy skill say."
    )
}

/// What a new session in `folder` would not find out by itself.
fn team_variables(context: &Context, mailbox: &Mailbox, folder: &Path) -> Vec<(&'static str, OsString)> {
    let mut variables = Vec::new();
    if Team::Around(folder.to_owned()).folder().map(|usual| resolved(&usual)).ok() != Some(resolved(mailbox.path())) {
        variables.push(("TELEPATHY_MAILBOX", mailbox.path().into()));
    }
    if context.caller.environment.unattended {
        variables.push(("TELEPATHY_UNATTENDED", "1".into()));
    }
    variables
}
