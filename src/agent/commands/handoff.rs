//! Proposing changes to memory when the person asks for a handoff.

use clap::{Args, Subcommand};

use super::memory::{BranchArgument, DecisionArguments, ItemClose, ItemEdit, NewItem, checkout_for_change};
use super::operation::{Access, Command, Context, Operation};
use crate::agent::reply::Reply;
use crate::agent::session::Call;
use crate::agent::waiting::Output;
use crate::team::error::Result;
use crate::team::id::HandoffId;
use crate::team::memory::item::Change;
use crate::team::next_step::NextStep;
use crate::text::counted;

pub const COMMANDS: &[Command] = &[Command::new::<Handoff>("handoff", "Answer the person's request for a handoff")];

#[derive(Args)]
#[command(after_help = "Example:\n  telepathy handoff done --request hnd-001")]
struct Handoff {
    #[command(subcommand)]
    command: HandoffCommand,
    #[command(flatten)]
    scope: BranchArgument,
}

#[derive(Subcommand)]
enum HandoffCommand {
    /// Propose one change to memory, for the person to approve
    #[command(
        after_help = "Example:\n  telepathy handoff propose --request hnd-001 add --kind note --text 'CI needs TZ=UTC'"
    )]
    Propose {
        #[command(flatten)]
        request: RequestArgument,
        #[command(subcommand)]
        proposal: Proposal,
    },
    /// Say that there are no more proposals
    #[command(after_help = "Example:\n  telepathy handoff done --request hnd-001")]
    Done(RequestArgument),
}

#[derive(Subcommand)]
enum Proposal {
    /// Propose a new item
    #[command(
        after_help = "Example:\n  telepathy handoff propose --request hnd-001 add --kind note --text 'CI needs TZ=UTC'"
    )]
    Add(NewItem),
    /// Propose new content for an item of yours
    #[command(
        after_help = "Example:\n  telepathy handoff propose --request hnd-001 update mem-003 --base-version 1 --text Deploy"
    )]
    Update {
        #[command(flatten)]
        update: ItemEdit,
        #[command(flatten)]
        version: BaseVersion,
    },
    /// Propose closing an item of yours
    #[command(after_help = "Example:\n  telepathy handoff propose --request hnd-001 close mem-003 --base-version 1")]
    Close {
        #[command(flatten)]
        close: ItemClose,
        #[command(flatten)]
        version: BaseVersion,
    },
}

#[derive(Args)]
struct RequestArgument {
    /// The request= of the person's message
    #[arg(long, value_name = "ID")]
    request: HandoffId,
}

#[derive(Args)]
struct BaseVersion {
    /// The version that you read; exits 51 if there is a newer one
    #[arg(long, value_name = "N")]
    base_version: u32,
}

impl Operation for Handoff {
    const ACCESS: Access = Access::ROUTINE;

    fn run(self, context: &Context) -> Result<Output> {
        self.scope.call(context, |call| self.command.call(call))
    }
}

impl HandoffCommand {
    fn call(self, call: Call<'_>) -> Result<Reply> {
        let (RequestArgument { request }, proposal) = match self {
            Self::Done(RequestArgument { request }) => return finish(call, request),
            Self::Propose { request, proposal } => (request, proposal),
        };
        let change = match proposal {
            Proposal::Add(new) => new.change(DecisionArguments::default())?,
            Proposal::Update { update, version } => {
                update.change(Some(version.base_version), DecisionArguments::default())?
            }
            Proposal::Close { close, version } => close.change(Some(version.base_version)),
        };
        propose(call, request, &change)
    }
}

pub fn propose(call: Call<'_>, handoff: HandoffId, change: &Change) -> Result<Reply> {
    let proposal = call.agent()?.propose(handoff, &checkout_for_change(call, change)?, change)?;
    Ok(Reply::new(format!("Proposed as {}; nothing changes until the person approves.", proposal.id))
        .line(NextStep::FinishHandoff(handoff))
        .with("proposal", serde_json::json!({"id": proposal.id, "state": "proposed", "change": change}))
        .with("request", handoff))
}

pub fn finish(call: Call<'_>, handoff: HandoffId) -> Result<Reply> {
    let waiting = call.agent()?.finish_handoff(handoff, &call.memory_checkout()?)?;
    Ok(Reply::new(format!("{handoff} is done, with {} for the person to approve.", counted(waiting, "proposal")))
        .with("request", handoff)
        .with("proposals", waiting))
}
