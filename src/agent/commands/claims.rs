//! Working in parallel: claims, and the turn to commit.

use std::ffi::OsString;

use clap::Args;
use schemars::JsonSchema;
use serde::Deserialize;

use super::arguments::Timeout;
use super::child::Child;
use super::operation::{Access, Command, Context, Operation, Tool};
use crate::agent::reply::{Outcome, Reply};
use crate::agent::session::Call;
use crate::agent::stdio::warn;
use crate::agent::waiting::Output;
use crate::agent::wording;
use crate::services::checkout;
use crate::system::git::Repo;
use crate::team::error::{Code, Result};
use crate::team::next_step::{Guidance, NextStep};
use crate::team::work::checkout::Checkout;
use crate::team::work::claim::NewClaim;
use crate::text::{counted, one_line};

pub const COMMANDS: &[Command] = &[
    Command::new::<Claim>("claim", "Declare the files or folders that you will edit; the first claim wins"),
    Command::new::<Release>("release", "End your claims"),
    Command::new::<List>("claims", "List everyone's claims"),
    Command::new::<Turn>("turn", "Run a commit when nobody else in this work tree is; exits as the command does"),
];

pub const TOOLS: &[Tool] =
    &[Tool::new::<ClaimTool>("claim", "Claim files or folders before you edit them; the first claim wins.")];

#[derive(Deserialize, JsonSchema)]
#[serde(tag = "action", rename_all = "kebab-case")]
enum ClaimTool {
    Claim(Claim),
    Release(Release),
    List(List),
}

impl Operation for ClaimTool {
    const ACCESS: Access = Access::ROUTINE;

    fn run(self, context: &Context) -> Result<Output> {
        match self {
            Self::Claim(claim) => claim.run(context),
            Self::Release(release) => release.run(context),
            Self::List(list) => list.run(context),
        }
    }
}

#[derive(Args, Deserialize, JsonSchema)]
#[command(after_help = "Example:\n  telepathy claim src/auth tests/auth.rs --issue '#41'")]
struct Claim {
    /// Absolute, if you have changed folder
    #[arg(required = true, value_name = "PATH", help = "Files or folders, which need not exist yet")]
    #[serde(default)]
    paths: Vec<String>,
    #[arg(long, help = "The issue that the work is for")]
    issue: Option<String>,
    /// As the lead: give them to this member, whoever has them
    #[arg(long = "for", value_name = "NAME")]
    #[serde(rename = "for")]
    for_member: Option<String>,
}

impl Operation for Claim {
    const ACCESS: Access = Access::ROUTINE;

    fn run(self, context: &Context) -> Result<Output> {
        let Self { paths, issue, for_member } = self;
        let call = context.call()?;
        if paths.is_empty() {
            return Err(Code::BadInput.error("no path was given", "Name the files or folders to claim."));
        }
        let agent = call.agent()?;
        let checkout = call.checkout()?;
        let holder =
            agent.claim(&NewClaim { paths: in_work_tree(call, &checkout, &paths)?, checkout, issue, for_member })?;
        let claims = agent.claims_of(holder)?;
        Ok(Reply::new(wording::section("Claimed", claims.iter().map(wording::claim)))
            .line(NextStep::Release)
            .with("claims", claims)
            .hinted(agent)
            .into())
    }
}

#[derive(Args, Deserialize, JsonSchema)]
#[command(after_help = "Example:\n  telepathy release --pr https://example.com/shop/pull/41")]
struct Release {
    #[arg(value_name = "PATH", help = "[default: all]")]
    #[serde(default)]
    paths: Vec<String>,
    /// Announce the released work with this URL
    #[arg(long, value_name = "URL")]
    pr: Option<String>,
}

impl Operation for Release {
    const ACCESS: Access = Access::ROUTINE;

    fn run(self, context: &Context) -> Result<Output> {
        let call = context.call()?;
        let released =
            call.agent()?.release(&in_work_tree(call, &call.checkout()?, &self.paths)?, self.pr.as_deref())?;
        let told = if self.pr.is_some() { " The team has been told of the PR." } else { "" };
        Ok(Reply::new(format!("Released {}.{told}", counted(released.len(), "claim")))
            .with("released", released)
            .into())
    }
}

#[derive(Args, Deserialize, JsonSchema)]
#[command(after_help = "Example:\n  telepathy claims")]
struct List {}

impl Operation for List {
    const ACCESS: Access = Access::ROUTINE.read_only().for_subagents();

    fn run(self, context: &Context) -> Result<Output> {
        let call = context.call()?;
        call.reader()?;
        call.mailbox.as_system().run_due_timers()?;
        let claims = call.mailbox.claims()?;
        Ok(Reply::new(if claims.is_empty() {
            Guidance::new("Nothing is claimed.", NextStep::Claim)
        } else {
            Guidance::default()
        })
        .lines(claims.iter().map(wording::claim))
        .with("claims", claims)
        .into())
    }
}

#[derive(Args)]
#[command(after_help = "Example:\n  telepathy turn -- git commit -m 'Rotate refresh tokens'")]
struct Turn {
    #[command(flatten)]
    timeout: Timeout,
    #[command(flatten)]
    child: Child,
}

impl Operation for Turn {
    // A subagent that commits has to wait like anyone else.
    const ACCESS: Access = Access::RESTRICTED.for_subagents();

    fn run(self, context: &Context) -> Result<Output> {
        let Self { timeout, child } = self;
        let call = context.call()?;
        let agent = call.agent()?;
        let checkout = call.checkout()?;
        let Some(lock) = agent.lock_commits(&checkout.work_tree, timeout.or_default())? else {
            let reply = Reply::new("Another member still has the turn, so nothing was run. Try again.");
            return Ok(reply.with("timedOut", true).outcome(Outcome::TimedOut).into());
        };
        let mut claims = agent.claims()?;
        claims.retain(|claim| claim.member.id != agent.id());
        let mut warnings = Vec::new();
        let repo = Repo::of(&checkout);
        for file in repo.about_to_commit(child.words.iter().any(commits_all)).unwrap_or_default() {
            if let Some(claim) = claims.iter().find(|claim| claim.overlaps(&checkout.repository, &file)) {
                let warning = one_line(&format!("warning: {file} is staged, but {} has claimed it", claim.member));
                warn(&warning);
                warnings.push(warning);
            }
        }
        let before = repo.last_commit().ok();
        let code = child.run(context)?;
        let commit = repo.last_commit().ok().filter(|commit| Some(commit) != before.as_ref());
        drop(lock);
        let text = match commit {
            Some(commit) if code == 0 => format!("finished its turn at commit {commit}"),
            _ => format!("finished its turn: `{}` exited {code}", child.summary()),
        };
        // The commit is made, so its exit code matters more than a failure to say so.
        if let Err(error) = agent.report_commit(&checkout.work_tree, &text) {
            warn(&format!("The team could not be told: {error}"));
        }
        let reply = Reply::default().with("warnings", warnings).with("exitCode", code);
        Ok(reply.document().outcome(Outcome::Child(code)).into())
    }
}

/// `--all`, `-a` or `-am`.
fn commits_all(word: &OsString) -> bool {
    let is_short_flags = |word: &str| word.starts_with('-') && word[1..].chars().all(|c| c.is_ascii_alphabetic());
    word.to_str().is_some_and(|word| word == "--all" || (is_short_flags(word) && word.contains('a')))
}

fn in_work_tree(call: Call<'_>, checkout: &Checkout, paths: &[String]) -> Result<Vec<String>> {
    checkout::paths_inside(checkout, &call.caller.cwd, paths)
}
