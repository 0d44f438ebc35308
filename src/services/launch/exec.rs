//! Replacing this process with the host of a recorded launch.

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use super::arguments::split_off_masked;
use super::{daemon, defaults, ports, recorded};
use crate::hosts::{self, Host};
use crate::mailbox::Mailbox;
use crate::services::locate::Team;
use crate::services::panes;
use crate::system::disk::resolved;
use crate::system::{env, process};
use crate::team::error::{Error, Result};
use crate::team::id::MemberId;
use crate::team::members::launch::Launch;
use crate::team::work::task::Task;
use crate::text::defuse;

/// Returns only if the host could not be started, or another process has started it already.
/// Without the `unmasked` arguments, the host gets those recorded ones that are whole.
pub fn become_host(mailbox: &Mailbox, member: MemberId, unmasked: Option<Vec<String>>, unattended: bool) -> Result<()> {
    let mut launch = recorded(mailbox, member)?;
    launch.arguments = unmasked.unwrap_or_else(|| split_off_masked(&launch.arguments).0);
    if !mailbox.as_system().locate_launch(member, process::own(), panes::own_address().as_ref())? {
        return Ok(());
    }
    launch.arguments = defaults::merged(&launch.arguments, &defaults::of(launch.host)?);
    if let Some(variable) = hosts::get(launch.host).settings_variable {
        mailbox.as_system().keep_settings_folder(member, launch.host, env(variable).as_deref())?;
    }
    let task = mailbox.run_of(member)?.map(|run| mailbox.task(run.task)).transpose()?;
    let mut command = host_command(mailbox, &launch, task.as_ref(), unattended)?;
    if let Some(mark) = process::own().map(process::Mark::of) {
        mark.put_on(std::process::id());
        command.envs([mark.variable()]);
    }
    let failure = command.exec();
    Err(Error::io(format_args!("start {} in {}", launch.host.program(), launch.folder), &failure))
}

/// Gives one of the host's commands the member's account.
pub(super) fn set_environment(command: &mut Command, mailbox: &Mailbox, member: MemberId, host: &Host) -> Result<()> {
    // Started from an agent's shell, it must not pass for that one.
    for variable in hosts::ALL.iter().filter_map(|host| host.session_variable).chain(hosts::SESSION_VARIABLES) {
        command.env_remove(variable);
    }
    if let (Some(variable), Some(kept)) = (host.settings_variable, mailbox.settings_folder(member, host.name)?) {
        match kept {
            Some(folder) => command.env(variable, folder),
            None => command.env_remove(variable),
        };
    }
    Ok(())
}

fn host_command(mailbox: &Mailbox, launch: &Launch, task: Option<&Task>, unattended: bool) -> Result<Command> {
    let host = hosts::get(launch.host);
    let name = &mailbox.who(launch.member)?.name;
    let folder = Path::new(&launch.folder);
    let mut command = Command::new(launch.host.program());
    command.current_dir(folder).env("PWD", folder);
    set_environment(&mut command, mailbox, launch.member, host)?;
    let ports = ports::variables(folder);
    let team = team_variables(mailbox, folder, unattended);
    // A daemon can give variables to one session's commands, but not to its hooks, which need the team's.
    let in_daemon = match (team.is_empty(), ports.is_empty()) {
        (true, true) => Some(Vec::new()),
        (true, false) => daemon::arguments_for(mailbox, launch, &ports),
        (false, _) => None,
    };
    let placement = in_daemon.unwrap_or_else(|| {
        command.envs(ports).envs(team);
        let no_daemon = host.quirks.no_daemon_flag.filter(|flag| !launch.arguments.iter().any(|given| given == flag));
        no_daemon.map(str::to_owned).into_iter().collect()
    });
    if !host.quirks.shares_a_daemon {
        command.env("TELEPATHY_NAME", name).env("TELEPATHY_ROLE", launch.role.as_deref().unwrap_or_default());
    }
    let mut prompt = first_prompt(name, launch.role.as_deref());
    if let (Some(resume), Some(conversation)) = (&host.resume, &launch.conversation) {
        command.args([resume.word, conversation]);
        prompt =
            format!("You were restarted, and this is your own conversation. {prompt} Carry on with any work in hand.");
    } else if let Some(task) = task {
        prompt = format!("{prompt}\n\n{}", only_task(task));
    }
    command.args(placement);
    // The prompt goes first, or an option that takes a list would swallow it.
    command.args(host.prompt_flag).arg(prompt).args(&launch.arguments);
    Ok(command)
}

fn first_prompt(name: &str, role: Option<&str>) -> String {
    let role = role.map(|role| format!(" and role \"{role}\"")).unwrap_or_default();
    format!(
        "Join the telepathy team: call the telepathy_start tool with name \"{name}\"{role} (or run `telepathy join`), \
         then do as its answer and the telepathy skill say."
    )
}

/// For an agent that autopilot has started.
fn only_task(task: &Task) -> String {
    let text = format!(
        "You were started for one task, {id}. Take it (`telepathy task take {id}`), do it in this folder, and hand it \
         in (`telepathy task done {id}`). Then end your turn: you are told if it comes back. A server of yours may use \
         the ports in $TELEPATHY_PORTS.\n\n{}\n{}",
        task.label(),
        task.details,
        id = task.id
    );
    defuse(text.trim_end()).to_string()
}

/// What a new session in `folder` would not find out by itself.
fn team_variables(mailbox: &Mailbox, folder: &Path, unattended: bool) -> Vec<(&'static str, OsString)> {
    let mut variables = Vec::new();
    if Team::Around(folder.to_owned()).folder().map(|usual| resolved(&usual)).ok() != Some(resolved(mailbox.path())) {
        variables.push(("TELEPATHY_MAILBOX", mailbox.path().into()));
    }
    if unattended {
        variables.push(("TELEPATHY_UNATTENDED", "1".into()));
    }
    variables
}
