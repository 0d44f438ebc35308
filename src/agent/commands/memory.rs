//! Reading and writing memory.

use clap::{Args, Subcommand};
use schemars::JsonSchema;
use serde::Deserialize;

use super::handoff;
use super::operation::{Access, Command, Context, Operation, Tool, bad_arguments};
use crate::agent::reply::{Outcome, Reply};
use crate::agent::session::Call;
use crate::agent::waiting::Output;
use crate::agent::wording;
use crate::mailbox::{Agent, Written};
use crate::services::checkout;
use crate::services::conditions::{self, Sources};
use crate::team::error::{Code, Result};
use crate::team::id::{HandoffId, ItemId};
use crate::team::memory::condition::Condition;
use crate::team::memory::item::{Change, Content, Item, ItemKind, ItemState, Mode, scope_name};
use crate::team::memory::suggestion::{Suggestion, suggestions};
use crate::team::next_step::{Guidance, NextStep};
use crate::team::work::checkout::Checkout;
use crate::text::{counted, fingerprint};

const CLOSED_LISTED: usize = 200;

pub const COMMANDS: &[Command] =
    &[Command::new::<Mem>("mem", "Keep what a later session cannot read back from files, git or issues")];

pub const TOOLS: &[Tool] = &[Tool::new::<Mem>(
    "mem",
    "Keep what a later session cannot read from files, git or issues. In a handoff, give its request \
     with add, update and close to propose them, then call done.",
)];

#[derive(Args, Deserialize, JsonSchema)]
#[command(after_help = "Example:\n  telepathy mem now 'Rotating refresh tokens'")]
struct Mem {
    #[command(subcommand)]
    #[serde(flatten)]
    command: MemCommand,
    #[command(flatten)]
    #[serde(flatten)]
    scope: BranchArgument,
    // On the command line, a change with a request is `handoff propose`.
    #[arg(skip)]
    request: Option<HandoffId>,
}

#[derive(Args, Deserialize, JsonSchema)]
pub struct BranchArgument {
    #[arg(long, global = true, value_name = "NAME", display_order = 99)]
    #[arg(help = "Use this branch's memory [default: the one checked out]")]
    branch: Option<String>,
}

impl BranchArgument {
    pub fn call(self, context: &Context, make: impl FnOnce(Call<'_>) -> Result<Reply>) -> Result<Output> {
        context.call()?.on_branch(self.branch, make).map(Output::from)
    }
}

#[derive(Subcommand, Deserialize, JsonSchema)]
#[serde(tag = "action", rename_all = "kebab-case")]
enum MemCommand {
    /// Show whether memory is on, derived or off; only the person changes that
    #[command(after_help = "Example:\n  telepathy mem mode --json")]
    Mode,
    /// Say what you are doing, in place of what you said before
    #[command(after_help = "Example:\n  telepathy mem now 'Rotating refresh tokens' --evidence 'issue:#41'")]
    Now {
        #[arg(help = "At most 100 characters")]
        text: String,
        #[command(flatten)]
        #[serde(flatten)]
        links: LinkArguments,
        #[arg(long, help = "Makes a retry harmless")]
        key: Option<String>,
        #[arg(skip)]
        #[serde(flatten)]
        decision: DecisionArguments,
    },
    /// Add an item; read `mem list` first, and update a near one instead
    #[command(after_help = "Example:\n  telepathy mem add --kind waiting --text 'Review' --close-when 'pr:#41'")]
    Add {
        #[command(flatten)]
        #[serde(flatten)]
        new: NewItem,
        #[command(flatten)]
        #[serde(flatten)]
        decision: DecisionArguments,
    },
    /// Change an item of yours
    #[command(after_help = "Example:\n  telepathy mem update mem-003 --if-version 1 --text 'Migrate, then deploy'")]
    Update {
        #[command(flatten)]
        #[serde(flatten)]
        update: ItemEdit,
        #[command(flatten)]
        #[serde(flatten)]
        version: IfVersion,
        #[command(flatten)]
        #[serde(flatten)]
        decision: DecisionArguments,
    },
    /// Close an item of yours
    #[command(after_help = "Example:\n  telepathy mem close mem-003 --reason 'Deployed'")]
    Close {
        #[command(flatten)]
        #[serde(flatten)]
        close: ItemClose,
        #[command(flatten)]
        #[serde(flatten)]
        version: IfVersion,
    },
    /// List the branch's items
    #[command(after_help = "Example:\n  telepathy mem list --kind decision")]
    List {
        #[arg(long, help = "Only this kind")]
        kind: Option<ItemKind>,
        /// Closed ones too
        #[arg(long, help = "Also the last 200 that were closed")]
        #[serde(default)]
        all: bool,
    },
    /// Say which of your items to look at again; exits 57 if there are any
    #[command(after_help = "Example:\n  telepathy mem check --suggest --quiet")]
    Check {
        /// What it does anyway
        #[arg(long)]
        #[serde(skip)]
        suggest: bool,
        /// Always exit 0, and print one line only when there is something new
        #[arg(long)]
        #[serde(skip)]
        quiet: bool,
    },
    /// Refused: only the person purges, in the console
    #[command(after_help = "Example:\n  telepathy mem close mem-003   # what an agent does instead of purge")]
    #[serde(skip)]
    Purge {
        #[arg(hide = true, allow_hyphen_values = true)]
        anything: Vec<String>,
    },
    // On the command line this is `handoff done`.
    #[command(skip)]
    Done,
}

#[derive(Args, Deserialize, JsonSchema)]
pub struct NewItem {
    #[arg(long, help = "now, waiting, next, external, decision or note")]
    kind: ItemKind,
    #[arg(long, allow_hyphen_values = true, help = "At most 1,000 characters")]
    text: String,
    #[command(flatten)]
    #[serde(flatten)]
    links: LinkArguments,
    #[arg(long, help = "Makes a retry harmless")]
    key: Option<String>,
}

#[derive(Args, Deserialize, JsonSchema)]
pub struct ItemEdit {
    #[arg(help = "Such as mem-003")]
    id: ItemId,
    #[arg(long, allow_hyphen_values = true, help = "The new text")]
    text: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    links: LinkArguments,
}

#[derive(Args, Deserialize, JsonSchema)]
pub struct ItemClose {
    #[arg(help = "Such as mem-003")]
    id: ItemId,
    #[arg(long, allow_hyphen_values = true, help = "At most 300 characters")]
    reason: Option<String>,
}

#[derive(Args, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct IfVersion {
    #[arg(long, value_name = "N", help = "The version that you read; exits 51 if there is a newer one")]
    if_version: Option<u32>,
}

// These stay text until we parse them, since clap's errors would repeat a secret.
#[derive(Args, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct LinkArguments {
    /// manual, replaced, issue:#N, pr:#N, branch:NAME?merged=REF, branch:NAME?deleted, session:verify:N, plan:ID, reply:ID or at:TIME
    #[arg(long, value_name = "CONDITION")]
    #[schemars(description = "manual, issue:#N, pr:#N, branch:B?merged=REF, plan:ID, at:TIME…")]
    close_when: Option<String>,
    /// path:REL[:LINE], commit:HEX, issue:#N, pr:#N or url:URL (up to 5)
    #[arg(long, value_name = "REFERENCE")]
    #[serde(default)]
    #[schemars(description = "path:REL, commit:HEX, issue:#N…")]
    evidence: Vec<String>,
}

#[derive(Args, Default, Deserialize, JsonSchema)]
#[command(next_help_heading = "Decisions")]
#[serde(rename_all = "camelCase")]
pub struct DecisionArguments {
    /// The person's own words, unchanged
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    quote: Option<String>,
    /// ISO 8601
    #[arg(long, value_name = "TIME", help = "When they said them, in ISO 8601 with an offset")]
    quote_at: Option<String>,
    /// Where confirming writes it: issue:#N, pr:#N or path:REL.md
    #[arg(long, value_name = "PLACE")]
    promote_to: Option<String>,
}

fn content(
    text: String,
    links: LinkArguments,
    DecisionArguments { quote, quote_at, promote_to }: DecisionArguments,
) -> Result<Content> {
    Ok(Content {
        text,
        close_when: links.close_when.map(|text| text.parse()).transpose()?,
        evidence: links.evidence.iter().map(|text| text.parse()).collect::<Result<_>>()?,
        quote,
        quote_at: quote_at.map(|text| text.parse()).transpose()?,
        promote_to: promote_to.map(|text| text.parse()).transpose()?,
    })
}

impl NewItem {
    pub fn change(self, decision: DecisionArguments) -> Result<Change> {
        Ok(Change::Add { kind: self.kind, content: content(self.text, self.links, decision)?, key: self.key })
    }
}

impl ItemEdit {
    pub fn change(self, version: Option<u32>, decision: DecisionArguments) -> Result<Change> {
        Ok(Change::Update {
            id: self.id,
            version,
            content: content(self.text.unwrap_or_default(), self.links, decision)?,
        })
    }
}

impl ItemClose {
    pub fn change(self, version: Option<u32>) -> Change {
        Change::Close { id: self.id, version, reason: self.reason }
    }
}

impl Operation for Mem {
    const ACCESS: Access = Access::ROUTINE;

    fn run(self, context: &Context) -> Result<Output> {
        let Self { command, scope, request } = self;
        if let MemCommand::Check { quiet: true, .. } = command {
            let nudged =
                scope.call(context, |call| Ok(Reply::default().notes(nudge(call.agent()?, &call.memory_checkout()?))));
            // Hooks of the user's own run this, so it never fails.
            return Ok(nudged.unwrap_or_else(|_| Reply::default().with("notes", [(); 0]).into()));
        }
        scope.call(context, |call| command.call(call, request))
    }
}

impl MemCommand {
    fn call(self, call: Call<'_>, request: Option<HandoffId>) -> Result<Reply> {
        let wanted = match self {
            Self::Mode => return mode(call),
            Self::List { kind, all } => return list(call, kind, all),
            Self::Check { .. } => return check(call),
            Self::Purge { .. } => {
                let message = "only the person purges memory, in the console";
                return Err(Code::NotAllowed.with_step(message, NextStep::CloseItem));
            }
            Self::Done => return handoff::finish(call, request.ok_or_else(|| bad_arguments("request is missing"))?),
            Self::Now { text, links, key, decision } => {
                NewItem { kind: ItemKind::Now, text, links, key }.change(decision)?
            }
            Self::Add { new, decision } => new.change(decision)?,
            Self::Update { update, version, decision } => update.change(version.if_version, decision)?,
            Self::Close { close, version } => close.change(version.if_version),
        };
        match request {
            Some(request) => handoff::propose(call, request, &wanted),
            None => change(call, &wanted),
        }
    }
}

fn mode(call: Call<'_>) -> Result<Reply> {
    scope(call).map(|(branch, mode)| mode_reply(branch.as_deref(), mode))
}

/// The caller's branch, and its mode.
fn scope(call: Call<'_>) -> Result<(Option<String>, Mode)> {
    call.reader()?;
    let branch = call.memory_checkout()?.branch;
    call.mailbox.memory_mode(branch.as_deref()).map(|mode| (branch, mode))
}

fn mode_reply(branch: Option<&str>, mode: Mode) -> Reply {
    Reply::new(format!("Memory is {mode} for {}.", scope_name(branch))).with("mode", mode).with("branch", branch)
}

fn list(call: Call<'_>, kind: Option<ItemKind>, with_closed: bool) -> Result<Reply> {
    let (branch, mode) = scope(call)?;
    let branch = branch.as_deref();
    let is_on = mode == Mode::On;
    let mut items = Vec::new();
    if is_on {
        conditions::check(call.mailbox, branch, Sources::Network)?;
        items = call.mailbox.items_on(branch)?;
        items.extend(call.mailbox.closed_items(branch, if with_closed { CLOSED_LISTED } else { 0 })?);
        items.retain(|item| kind.is_none_or(|kind| item.kind == kind));
    }
    Ok(mode_reply(branch, mode)
        .line(if !is_on {
            "Items are listed only while it is on."
        } else if items.is_empty() {
            "No items."
        } else {
            ""
        })
        .lines(items.iter().map(wording::item))
        .with("items", items))
}

fn change(call: Call<'_>, change: &Change) -> Result<Reply> {
    let agent = call.agent()?;
    let checkout = checkout_for_change(call, change)?;
    let quotes = change.content().is_some_and(|content| content.quote.is_some());
    if (quotes || matches!(change, Change::Add { kind: ItemKind::Decision, .. })) && call.is_unattended()? {
        let hint = "Record your own choice as a note, marked as not approved.";
        return Err(Code::Unattended.error("nobody is here to have decided this: the session is unattended", hint));
    }
    let Written { item, replayed } = agent.change_memory(&checkout, change)?;
    // Seeing a branch now is what lets its merge be recognised after it is deleted.
    if matches!(item.awaited(), Some(Condition::Branch(_))) {
        conditions::check(&agent, item.checkout.branch.as_deref(), Sources::Local)?;
    }
    let item = agent.item(item.id)?;
    let mut notes = Vec::new();
    if item.kind == ItemKind::Decision && item.state == ItemState::Open {
        let id = item.id;
        notes.push(format!(
            "{id} waits for the person to confirm it. Pause work that depends on it until it is promoted."
        ));
        notes.extend(wording::no_console(&agent).map(str::to_owned));
    }
    Ok(Reply::new(if replayed { "Already stored:" } else { "" })
        .line(wording::item(&item))
        .with("item", item)
        .with("replayed", replayed)
        .notes(notes))
}

fn check(call: Call<'_>) -> Result<Reply> {
    let agent = call.agent()?;
    let checkout = call.memory_checkout()?;
    let found = find_suggestions(agent, &checkout, Sources::Network)?;
    Ok(Reply::new(if found.is_empty() { "Nothing to look at again." } else { "" })
        .notes(
            found
                .iter()
                .map(|each| Guidance { text: format!("- {}: {}", each.code, each.message), next: each.next_step() }),
        )
        .outcome(if found.is_empty() { Outcome::Done } else { Outcome::Suggestions })
        .with("suggestions", found))
}

/// One line, the first time that a set of suggestions is seen. Whatever goes wrong, there is none.
pub fn nudge(agent: Agent<'_>, checkout: &Checkout) -> Option<Guidance> {
    let found = find_suggestions(agent, checkout, Sources::Mailbox).ok()?;
    let state = fingerprint(&format!("{:?}{found:?}", checkout.branch));
    let is_new = agent.with_wake_state(|wake| std::mem::replace(&mut wake.suggested, state) != state).ok()?;
    if !is_new || found.is_empty() {
        return None;
    }
    let mut codes: Vec<&str> = found.iter().map(|each| each.code.word()).collect();
    codes.sort_unstable();
    codes.dedup();
    let count = counted(found.len(), "suggestion");
    Some(Guidance::new(format!("Memory has {count} ({}).", codes.join(", ")), NextStep::CheckMemory))
}

fn find_suggestions(agent: Agent<'_>, checkout: &Checkout, sources: Sources) -> Result<Vec<Suggestion>> {
    let branch = checkout.branch.as_deref();
    agent.check_memory_mode(branch, &[Mode::On])?;
    conditions::check(&agent, branch, sources)?;
    let mut own = agent.items_on(branch)?;
    own.retain(|item| item.author.id == agent.id());
    let has_evidence = |item: &Item| checkout::check_paths(checkout, &item.content).is_ok();
    Ok(suggestions(&own, agent.last_now(branch)?.as_ref(), has_evidence))
}

pub fn checkout_for_change(call: Call<'_>, change: &Change) -> Result<Checkout> {
    let checkout = call.memory_checkout()?;
    call.mailbox.check_memory_mode(checkout.branch.as_deref(), &[Mode::On])?;
    change.content().map_or(Ok(()), |content| checkout::check_paths(&checkout, content))?;
    Ok(checkout)
}
