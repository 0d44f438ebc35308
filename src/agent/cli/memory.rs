//! Commands for memory, briefs, handoffs and checks.

use std::process::ExitCode;

use clap::{Args, Subcommand};

use super::Run;
use super::child::{self, Child};
use crate::agent::commands::{brief, memory};
use crate::agent::reply::Reply;
use crate::agent::session::Call;
use crate::agent::stdio::warn;
use crate::team::error::Result;
use crate::team::id::{HandoffId, ItemId};
use crate::team::memory::{Change, Content, ItemKind};
use crate::text::secret_in;

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Keep what a later session cannot read back from files, git or issues
    #[command(after_help = "Example:\n  telepathy mem now 'Rotating refresh tokens'")]
    Mem {
        #[command(subcommand)]
        command: Mem,
        #[command(flatten)]
        scope: Scope,
    },
    /// Print what you need in order to pick the work up
    #[command(after_help = "Example:\n  telepathy brief --budget 8192")]
    Brief {
        /// At most this many bytes, from 1024 to 49152
        #[arg(long, value_name = "BYTES", default_value_t = brief::DEFAULT_BUDGET)]
        budget: usize,
        /// Leave nothing out
        #[arg(long, conflicts_with = "budget")]
        all: bool,
        #[command(flatten)]
        scope: Scope,
    },
    /// Answer the person's request for a handoff
    #[command(after_help = "Example:\n  telepathy handoff done --request hnd-001")]
    Handoff {
        #[command(subcommand)]
        command: Handoff,
        #[command(flatten)]
        scope: Scope,
    },
    /// Run a check and record its numbered result; exits as the command does
    #[command(after_help = "Example:\n  telepathy verify -- cargo test")]
    Verify(Child),
}

#[derive(Args)]
pub struct Scope {
    /// Use this branch's memory [default: the one checked out]
    #[arg(long, global = true, value_name = "NAME", display_order = 99)]
    branch: Option<String>,
}

#[derive(Subcommand)]
pub enum Mem {
    /// Show whether memory is on, derived or off; only the person changes that
    #[command(after_help = "Example:\n  telepathy mem mode --json")]
    Mode,
    /// Say what you are doing, in place of what you said before
    #[command(after_help = "Example:\n  telepathy mem now 'Rotating refresh tokens' --evidence 'issue:#41'")]
    Now {
        /// At most 100 characters
        text: String,
        #[command(flatten)]
        links: Links,
        /// Makes a retry harmless
        #[arg(long)]
        key: Option<String>,
    },
    /// Add an item; read `mem list` first, and update a near one instead
    #[command(after_help = "Example:\n  telepathy mem add --kind waiting --text 'Review' --close-when 'pr:#41'")]
    Add {
        #[command(flatten)]
        new: New,
        #[command(flatten)]
        decision: Decided,
    },
    /// Change an item of yours
    #[command(after_help = "Example:\n  telepathy mem update mem-003 --if-version 1 --text 'Migrate, then deploy'")]
    Update {
        #[command(flatten)]
        update: Rewording,
        #[command(flatten)]
        version: IfVersion,
        #[command(flatten)]
        decision: Decided,
    },
    /// Close an item of yours
    #[command(after_help = "Example:\n  telepathy mem close mem-003 --reason 'Deployed'")]
    Close {
        #[command(flatten)]
        close: Closing,
        #[command(flatten)]
        version: IfVersion,
    },
    /// List the branch's items
    #[command(after_help = "Example:\n  telepathy mem list --kind decision")]
    List {
        /// Only this kind
        #[arg(long)]
        kind: Option<ItemKind>,
        /// Also the last 200 that were closed
        #[arg(long)]
        all: bool,
    },
    /// Say which of your items to look at again; exits 57 if there are any
    #[command(after_help = "Example:\n  telepathy mem check --suggest --quiet")]
    Check {
        /// What it does anyway
        #[arg(long)]
        suggest: bool,
        /// Always exit 0, and print one line only when there is something new
        #[arg(long)]
        quiet: bool,
    },
    /// Refused: only the person purges, in the console
    #[command(after_help = "Example:\n  telepathy mem close mem-003   # what an agent does instead of purge")]
    Purge {
        #[arg(hide = true, allow_hyphen_values = true)]
        anything: Vec<String>,
    },
}

#[derive(Subcommand)]
pub enum Handoff {
    /// Propose one change to memory, for the person to approve
    #[command(
        after_help = "Example:\n  telepathy handoff propose --request hnd-001 add --kind note --text 'CI needs TZ=UTC'"
    )]
    Propose {
        #[command(flatten)]
        request: Asked,
        #[command(subcommand)]
        proposal: Proposal,
    },
    /// Say that there are no more proposals
    #[command(after_help = "Example:\n  telepathy handoff done --request hnd-001")]
    Done(Asked),
}

#[derive(Subcommand)]
pub enum Proposal {
    /// Propose a new item
    #[command(
        after_help = "Example:\n  telepathy handoff propose --request hnd-001 add --kind note --text 'CI needs TZ=UTC'"
    )]
    Add(New),
    /// Propose new content for an item of yours
    #[command(
        after_help = "Example:\n  telepathy handoff propose --request hnd-001 update mem-003 --base-version 1 --text Deploy"
    )]
    Update {
        #[command(flatten)]
        update: Rewording,
        #[command(flatten)]
        version: BaseVersion,
    },
    /// Propose closing an item of yours
    #[command(after_help = "Example:\n  telepathy handoff propose --request hnd-001 close mem-003 --base-version 1")]
    Close {
        #[command(flatten)]
        close: Closing,
        #[command(flatten)]
        version: BaseVersion,
    },
}

#[derive(Args)]
pub struct Asked {
    /// The request= of the person's message
    #[arg(long, value_name = "ID")]
    request: HandoffId,
}

#[derive(Args)]
pub struct New {
    /// now, waiting, next, external, decision or note
    #[arg(long)]
    kind: ItemKind,
    /// At most 1,000 characters
    #[arg(long, allow_hyphen_values = true)]
    text: String,
    #[command(flatten)]
    links: Links,
    /// Makes a retry harmless
    #[arg(long)]
    key: Option<String>,
}

#[derive(Args)]
pub struct Rewording {
    /// Such as mem-003
    id: ItemId,
    /// The new text
    #[arg(long, allow_hyphen_values = true)]
    text: Option<String>,
    #[command(flatten)]
    links: Links,
}

#[derive(Args)]
pub struct Closing {
    /// Such as mem-003
    id: ItemId,
    /// At most 300 characters
    #[arg(long, allow_hyphen_values = true)]
    reason: Option<String>,
}

#[derive(Args)]
pub struct IfVersion {
    /// The version that you read; exits 51 if there is a newer one
    #[arg(long, value_name = "N")]
    if_version: Option<u32>,
}

#[derive(Args)]
pub struct BaseVersion {
    /// The version that you read; exits 51 if there is a newer one
    #[arg(long, value_name = "N")]
    base_version: u32,
}

// These stay text until we parse them, since clap's errors would repeat a secret.
#[derive(Args)]
pub struct Links {
    /// manual, replaced, issue:#N, pr:#N, branch:NAME?merged=REF, branch:NAME?deleted, session:verify:N, plan:ID, reply:ID or at:TIME
    #[arg(long, value_name = "CONDITION")]
    close_when: Option<String>,
    /// path:REL[:LINE], commit:HEX, issue:#N, pr:#N or url:URL (up to 5)
    #[arg(long, value_name = "REFERENCE")]
    evidence: Vec<String>,
}

#[derive(Args, Default)]
#[command(next_help_heading = "Decisions")]
pub struct Decided {
    /// The person's own words, unchanged
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    quote: Option<String>,
    /// When they said them, in ISO 8601 with an offset
    #[arg(long, value_name = "TIME")]
    quote_at: Option<String>,
    /// Where confirming writes it: issue:#N, pr:#N or path:REL.md
    #[arg(long, value_name = "PLACE")]
    promote_to: Option<String>,
}

fn content(text: String, links: Links, Decided { quote, quote_at, promote_to }: Decided) -> Result<Content> {
    Ok(Content {
        text,
        close_when: links.close_when.map(|text| text.parse()).transpose()?,
        evidence: links.evidence.iter().map(|text| text.parse()).collect::<Result<_>>()?,
        quote,
        quote_at: quote_at.map(|text| text.parse()).transpose()?,
        promote_to: promote_to.map(|text| text.parse()).transpose()?,
    })
}

impl New {
    fn change(self, decision: Decided) -> Result<Change> {
        Ok(Change::Add { kind: self.kind, content: content(self.text, self.links, decision)?, key: self.key })
    }
}

impl Rewording {
    fn change(self, version: Option<u32>, decision: Decided) -> Result<Change> {
        Ok(Change::Update {
            id: self.id,
            version,
            content: content(self.text.unwrap_or_default(), self.links, decision)?,
        })
    }
}

impl Closing {
    fn change(self, version: Option<u32>) -> Change {
        Change::Close { id: self.id, version, reason: self.reason }
    }
}

impl Command {
    pub fn run(self, run: &Run) -> Result<ExitCode> {
        run.finish(match self {
            Self::Verify(child) => return verify(run, &child),

            Self::Mem { command: Mem::Check { quiet: true, .. }, scope } => {
                let line =
                    scope.call(run, |call| Ok(memory::nudge(call.agent()?, &call.memory_place()?))).ok().flatten();
                Reply::default().notes(line)
            }
            Self::Mem { command, scope } => scope.call(run, |call| command.call(call))?,
            Self::Brief { budget, all, scope } => {
                scope.call(run, |call| brief::brief(call, (!all).then_some(budget)))?
            }
            Self::Handoff { command, scope } => scope.call(run, |call| command.call(call))?,
        })
    }
}

impl Scope {
    fn call<T>(self, run: &Run, make: impl FnOnce(Call<'_>) -> Result<T>) -> Result<T> {
        run.call()?.on_branch(self.branch, make)
    }
}

impl Mem {
    fn call(self, call: Call<'_>) -> Result<Reply> {
        let change = match self {
            Self::Mode => return memory::mode(call),
            Self::List { kind, all } => return memory::list(call, kind, all),
            Self::Check { .. } => return memory::check(call),
            Self::Purge { .. } => return Err(memory::purge()),
            Self::Now { text, links, key } => {
                New { kind: ItemKind::Now, text, links, key }.change(Decided::default())?
            }
            Self::Add { new, decision } => new.change(decision)?,
            Self::Update { update, version, decision } => update.change(version.if_version, decision)?,
            Self::Close { close, version } => close.change(version.if_version),
        };
        memory::change(call, &change)
    }
}

impl Handoff {
    fn call(self, call: Call<'_>) -> Result<Reply> {
        let (Asked { request }, proposal) = match self {
            Self::Done(Asked { request }) => return memory::finish_handoff(call, request),
            Self::Propose { request, proposal } => (request, proposal),
        };
        let change = match proposal {
            Proposal::Add(new) => new.change(Decided::default())?,
            Proposal::Update { update, version } => update.change(Some(version.base_version), Decided::default())?,
            Proposal::Close { close, version } => close.change(Some(version.base_version)),
        };
        memory::propose(call, request, &change)
    }
}

fn verify(run: &Run, child: &Child) -> Result<ExitCode> {
    let agent = run.call()?.agent()?;
    let holds_a_secret = secret_in(&child.words.join(" ".as_ref()).to_string_lossy()).is_some();
    let command = if holds_a_secret { "(a command that seems to hold a secret)".to_owned() } else { child.summary() };
    let (begun, _under_way) = agent.begin_verification(&command)?;
    warn(&format!(
        "verify {0} has started. An item can wait for it with --close-when session:verify:{0}",
        begun.number
    ));
    let code = child.run(run.format);
    let ended = agent.end_verification(begun, code.clone().unwrap_or(127))?;
    child::finish(run, Reply::new(ended.summary()).with("verify", ended), code?)
}
