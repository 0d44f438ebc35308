//! Starting a host as a member, here or in a window of its own.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;

use super::operation::{Access, Command, Context, Operation};
use crate::agent::reply::Reply;
use crate::agent::stdio::warn;
use crate::agent::waiting::Output;
use crate::services::launch::{self, LaunchSpec, Launched};
use crate::system::tmux;
use crate::team::error::Result;
use crate::team::id::MemberId;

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
    /// Has the prepared launch's arguments, where the recorded ones are masked
    #[arg(long, hide = true, requires = "prepared")]
    arguments_file: Option<PathBuf>,
}

impl Operation for LaunchCommand {
    const ACCESS: Access = Access::RESTRICTED;

    fn run(self, context: &Context) -> Result<Output> {
        let Self { spec, prepared, arguments_file } = self;
        if prepared {
            tmux::keep_own_pane_on_failure();
            let unmasked = arguments_file.as_deref().map(launch::take_arguments).transpose()?;
            return become_host(context, context.call()?.mailbox.find_agent(&spec.name)?, unmasked);
        }
        let folder = &context.caller.cwd;
        launch::check(&spec, folder, &context.caller.mailbox_folder_to_join(&context.location)?)?;
        let launched = launch::launch(context.call_creating()?.mailbox, &spec, folder, warn)?;
        let Some(pane) = &launched.pane else {
            notes(&launched).for_each(|note| warn(&note));
            return become_host(context, launched.member.id, Some(spec.arguments));
        };
        let attach = launched.attach_command();
        Ok(Reply::default()
            .notes([format!("Started {} in a new tmux window.", launched.member)])
            .notes(notes(&launched))
            .notes(attach.as_ref().map(|command| format!("To see it, run: {command}")))
            .with("name", &launched.member)
            .with("folder", &launched.folder)
            .with("pane", &pane.id)
            .with("attach", attach)
            .into())
    }
}

fn notes(launched: &Launched) -> impl Iterator<Item = String> {
    let elsewhere = launched.former_work_tree.as_ref().map(|work_tree| {
        format!("{} last worked in {work_tree}. `telepathy up` would have resumed it there.", launched.member)
    });
    launched.worktree_notes.iter().cloned().chain(elsewhere)
}

fn become_host(context: &Context, member: MemberId, unmasked: Option<Vec<String>>) -> Result<Output> {
    launch::become_host(context.call()?.mailbox, member, unmasked, context.caller.environment.unattended)?;
    Ok(Output::Exit(ExitCode::SUCCESS))
}
