//! Commands that connect agent hosts.

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::process::ExitCode;

use clap::Subcommand;

use super::Run;
use crate::agent::setup::{self, Direction, Site};
use crate::agent::{hook, hosts, mcp};
use crate::services::launch;
use crate::team::error::{Error, Result};
use crate::team::session::HostName;

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Add telepathy's MCP server, hooks and skill to agent hosts
    #[command(after_help = "Example:\n  telepathy setup claude codex --dry-run")]
    Setup {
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
    },
    /// Start an agent host with a first prompt that joins the team
    #[command(after_help = "Example:\n  telepathy launch claude mika --role reviewer -- --model opus")]
    Launch {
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
    },
    /// Check the mailbox, wake-ups, PATH and each host's settings
    #[command(after_help = "Example:\n  telepathy doctor")]
    Doctor,
    /// Serve MCP on standard input and output; hosts run this
    #[command(after_help = "Example:\n  ssh build-box telepathy --mailbox /srv/shop/.git/telepathy mcp")]
    Mcp,
    /// Handle one event of a host's session; hosts run this
    #[command(after_help = "Example:\n  echo '{\"session_id\": \"a1\"}' | telepathy hook claude SessionStart")]
    Hook(hook::Arguments),
}

impl Command {
    pub fn run(self, run: &Run) -> Result<ExitCode> {
        match self {
            Self::Setup { hosts, project, dry_run, remove } => {
                let site = Site::new(&run.location, &run.caller.cwd, project)?;
                let reply =
                    setup::run(&site, &hosts, if remove { Direction::Remove } else { Direction::Add }, dry_run)?;
                if !remove && !dry_run {
                    run.call_creating()?;
                }
                run.finish(reply)
            }
            Self::Launch { host, name, role, arguments } => become_host(run, host, &name, role.as_deref(), &arguments),
            Self::Doctor => run.finish(setup::doctor::run(&run.location, &run.caller.cwd)?),
            Self::Mcp => {
                mcp::serve(run.caller.clone(), run.location.folder(&run.caller.cwd)?).map(|()| ExitCode::SUCCESS)
            }
            Self::Hook(arguments) => Ok(hook::run(&arguments, &run.location)),
        }
    }
}

/// Returns only if the host could not be started.
fn become_host(run: &Run, host: HostName, name: &str, role: Option<&str>, arguments: &[OsString]) -> Result<ExitCode> {
    launch::check(host, name)?;
    let mut command = std::process::Command::new(host.program());
    // Started from an agent's shell, the new session must not pass for that one.
    for variable in hosts::ALL.iter().filter_map(|host| host.session_variable) {
        command.env_remove(variable);
    }
    command.env("TELEPATHY_NAME", name).env("TELEPATHY_ROLE", role.unwrap_or_default());
    if run.location.mailbox.is_some() || run.location.team.is_some() {
        command.env("TELEPATHY_MAILBOX", run.caller.cwd.join(run.location.folder(&run.caller.cwd)?));
    }
    let role = role.map(|role| format!(" and role \"{role}\"")).unwrap_or_default();
    let prompt = format!(
        "Join the telepathy team: call the telepathy_start tool with name \"{name}\"{role} (or run `telepathy join`), \
         then do as its answer and the telepathy skill say."
    );
    // The prompt goes first, or an option that takes a list would swallow it.
    let failure = command.args(hosts::get(host).prompt_flag).arg(prompt).args(arguments).exec();
    Err(Error::io(format_args!("start {}", host.program()), &failure))
}
