//! Connecting agent hosts: their settings, starting one, and finding what is wrong.

use std::ffi::OsString;
use std::os::unix::process::CommandExt;

use clap::Args;

use super::operation::{Access, Command, Context, Operation};
use crate::agent::hosts;
use crate::agent::setup::{self, Direction, Site};
use crate::agent::waiting::Step;
use crate::services::locate::Team;
use crate::services::workplace::resolved;
use crate::services::{known, launch, panes};
use crate::system::process;
use crate::team::error::{Error, Result};
use crate::team::session::HostName;

pub const COMMANDS: &[Command] = &[
    Command::new::<Setup>("setup", "Add telepathy's MCP server, hooks and skill to agent hosts"),
    Command::new::<Launch>("launch", "Start an agent host with a first prompt that joins the team"),
    Command::new::<Doctor>("doctor", "Check the mailbox, wake-ups, PATH and each host's settings"),
];

#[derive(Args)]
#[command(after_help = "Example:\n  telepathy setup claude codex --dry-run")]
struct Setup {
    /// claude, codex, gemini, copilot, droid, opencode or cursor [default: those installed]
    #[arg(value_name = "HOST")]
    hosts: Vec<HostName>,
    /// Write the repository's settings instead of the user's
    #[arg(long)]
    project: bool,
    /// Only list the files that would change
    #[arg(long)]
    dry_run: bool,
    /// Take telepathy out again
    #[arg(long)]
    remove: bool,
}

impl Operation for Setup {
    const ACCESS: Access = Access::RESTRICTED;

    fn run(self, context: &Context) -> Result<Step> {
        let site = Site::new(&context.location, &context.caller.cwd, self.project)?;
        let direction = if self.remove { Direction::Remove } else { Direction::Add };
        let reply = setup::run(&site, &self.hosts, direction, self.dry_run)?;
        if !self.remove && !self.dry_run {
            context.call_creating()?;
        }
        Ok(reply.into())
    }
}

#[derive(Args)]
#[command(after_help = "Example:\n  telepathy launch claude mika --role reviewer -- --model opus")]
struct Launch {
    /// claude, codex, gemini, copilot, droid, opencode or cursor
    host: HostName,
    /// The name to join under
    name: String,
    /// leader, member or any word
    #[arg(long)]
    role: Option<String>,
    /// Passed on to the host
    #[arg(last = true, value_name = "ARGUMENT")]
    arguments: Vec<OsString>,
}

impl Operation for Launch {
    const ACCESS: Access = Access::RESTRICTED;

    /// Becomes the host, and returns only if it could not be started.
    fn run(self, context: &Context) -> Result<Step> {
        let Self { host, name, role, arguments } = self;
        launch::check(host, &name)?;
        let mut command = std::process::Command::new(host.program());
        // Started from an agent's shell, the new session must not pass for that one.
        for variable in hosts::ALL.iter().filter_map(|host| host.session_variable) {
            command.env_remove(variable);
        }
        for variable in hosts::SESSION_VARIABLES {
            command.env_remove(variable);
        }
        let team = team_variables(context)?;
        // Every later session of a daemon would get these variables, so one that needs them runs on its own.
        let no_daemon = hosts::get(host).quirks.no_daemon_flag.filter(|_| !team.is_empty());
        command.envs(team);
        if !hosts::get(host).quirks.shares_a_daemon {
            command.env("TELEPATHY_NAME", &name).env("TELEPATHY_ROLE", role.as_deref().unwrap_or_default());
        } else if let Some(process) = process::own() {
            let mailbox = context.caller.cwd.join(context.caller.mailbox_folder(&context.location)?);
            known::Launch { process, terminal: panes::own_address() }.remember(&mailbox, &name);
        }
        command.args(no_daemon.filter(|flag| !arguments.iter().any(|given| given == flag)));
        let role = role.map(|role| format!(" and role \"{role}\"")).unwrap_or_default();
        let prompt = format!(
            "Join the telepathy team: call the telepathy_start tool with name \"{name}\"{role} (or run `telepathy join`), \
         then do as its answer and the telepathy skill say."
        );
        // The prompt goes first, or an option that takes a list would swallow it.
        let failure = command.args(hosts::get(host).prompt_flag).arg(prompt).args(arguments).exec();
        Err(Error::io(format_args!("start {}", host.program()), &failure))
    }
}

/// What a new session in this folder would not find out by itself.
fn team_variables(context: &Context) -> Result<Vec<(&'static str, OsString)>> {
    let cwd = &context.caller.cwd;
    let mailbox = cwd.join(context.caller.mailbox_folder(&context.location)?);
    let mut variables = Vec::new();
    if Team::Around(cwd.clone()).folder().map(|usual| resolved(&usual)).ok() != Some(resolved(&mailbox)) {
        variables.push(("TELEPATHY_MAILBOX", mailbox.into()));
    }
    if context.caller.environment.unattended {
        variables.push(("TELEPATHY_UNATTENDED", "1".into()));
    }
    Ok(variables)
}

#[derive(Args)]
#[command(after_help = "Example:\n  telepathy doctor")]
struct Doctor;

impl Operation for Doctor {
    const ACCESS: Access = Access::RESTRICTED.for_subagents();

    fn run(self, context: &Context) -> Result<Step> {
        setup::doctor::run(&context.location, &context.caller.cwd).map(Step::from)
    }
}
