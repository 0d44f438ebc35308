//! The `telepathy` program: every operation, and the commands that belong to a transport.

use std::process::ExitCode;

use clap::Args;
use clap_complete::Shell;

use super::commands::operation::{Access, Command, Context, Operation};
use super::stdio::print_line;
use super::waiting::Output;
use super::{cli, commands, hook, mcp};
use crate::team::error::Result;

const TRANSPORT_COMMANDS: &[Command] = &[
    Command::new::<Mcp>("mcp", "Serve MCP on standard input and output; hosts run this"),
    Command::new::<Hook>("hook", "Handle one event of a host's session; hosts run this"),
    Command::new::<Completions>("completions", "Print a completion script for a shell"),
];

/// Runs the `telepathy` program with this process's arguments.
pub fn run_cli() -> ExitCode {
    cli::run(&all_commands())
}

/// The arguments of `telepathy`, for completions and man pages.
pub fn cli_parser() -> clap::Command {
    cli::parser(&all_commands())
}

fn all_commands() -> Vec<&'static Command> {
    commands::all().chain(TRANSPORT_COMMANDS).collect()
}

#[derive(Args)]
#[command(after_help = "Example:\n  ssh build-box telepathy --mailbox /srv/shop/.git/telepathy mcp")]
struct Mcp;

impl Operation for Mcp {
    const ACCESS: Access = Access::RESTRICTED;

    fn run(self, context: &Context) -> Result<Output> {
        // A bad team name is reported at once, and not by each call.
        context.caller.mailbox_folder_to_join(&context.location)?;
        mcp::serve(context.caller.clone(), context.location.clone())?;
        Ok(Output::Exit(ExitCode::SUCCESS))
    }
}

#[derive(Args)]
#[command(after_help = "Example:\n  echo '{\"session_id\": \"a1\"}' | telepathy hook claude SessionStart")]
struct Hook {
    #[command(flatten)]
    arguments: hook::Arguments,
}

impl Operation for Hook {
    const ACCESS: Access = Access::RESTRICTED;

    fn run(self, context: &Context) -> Result<Output> {
        Ok(Output::Exit(hook::run(&self.arguments, &context.location)))
    }
}

#[derive(Args)]
#[command(after_help = "Example:\n  telepathy completions bash > ~/.local/share/bash-completion/completions/telepathy")]
struct Completions {
    /// The shell
    shell: Shell,
}

impl Operation for Completions {
    const ACCESS: Access = Access::RESTRICTED;

    fn run(self, _: &Context) -> Result<Output> {
        // Into memory first, since the generator panics on a closed pipe.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut cli_parser(), "telepathy", &mut script);
        print_line(&String::from_utf8_lossy(&script))?;
        Ok(Output::Exit(ExitCode::SUCCESS))
    }
}
