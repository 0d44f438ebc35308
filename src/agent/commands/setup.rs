//! Connecting agent hosts: their settings, and finding what is wrong.

use clap::Args;

use super::operation::{Access, Command, Context, Operation};
use crate::agent::setup;
use crate::agent::waiting::Output;
use crate::hosts::settings::Direction;
use crate::team::error::Result;
use crate::team::members::session::HostName;

pub const COMMANDS: &[Command] = &[
    Command::new::<Setup>("setup", "Add telepathy's MCP server, hooks and skill to agent hosts"),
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

    fn run(self, context: &Context) -> Result<Output> {
        let target = setup::target(&context.location, &context.caller.cwd, self.project)?;
        let direction = if self.remove { Direction::Remove } else { Direction::Add };
        if !self.remove && !self.dry_run {
            // Whichever of the settings and the mailbox is refused, the other is not touched.
            setup::run(&target, &self.hosts, direction, true)?;
            context.call_creating()?;
        }
        setup::run(&target, &self.hosts, direction, self.dry_run).map(Output::from)
    }
}

#[derive(Args)]
#[command(after_help = "Example:\n  telepathy doctor")]
struct Doctor;

impl Operation for Doctor {
    const ACCESS: Access = Access::RESTRICTED.for_subagents();

    fn run(self, context: &Context) -> Result<Output> {
        setup::doctor::run(&context.location, &context.caller.cwd).map(Output::from)
    }
}
