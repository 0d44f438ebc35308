//! Working in parallel: claims, and the turn to commit.

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

use clap::Subcommand;

use super::Run;
use super::child::{self, Child};
use super::input::Timeout;
use crate::agent::commands::claims;
use crate::agent::reply::{Outcome, Reply};
use crate::agent::stdio::warn;
use crate::system::git;
use crate::team::error::Result;
use crate::text::one_line;

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Declare the files or folders that you will edit; the first claim wins
    #[command(after_help = "Example:\n  telepathy claim src/auth tests/auth.rs --issue '#41'")]
    Claim {
        /// Files or folders, which need not exist yet
        #[arg(required = true, value_name = "PATH")]
        paths: Vec<String>,
        /// The issue that the work is for
        #[arg(long)]
        issue: Option<String>,
        /// As the lead: give them to this member, whoever has them
        #[arg(long = "for", value_name = "NAME")]
        for_member: Option<String>,
    },
    /// End your claims
    #[command(after_help = "Example:\n  telepathy release --pr https://example.com/shop/pull/41")]
    Release {
        /// [default: all]
        #[arg(value_name = "PATH")]
        paths: Vec<String>,
        /// Announce the finished work
        #[arg(long, value_name = "URL")]
        pr: Option<String>,
    },
    /// List everyone's claims
    #[command(after_help = "Example:\n  telepathy claims")]
    Claims,
    /// Run a commit when nobody else in this work tree is; exits as the command does
    #[command(after_help = "Example:\n  telepathy turn -- git commit -m 'Rotate refresh tokens'")]
    Turn {
        #[command(flatten)]
        timeout: Timeout,
        #[command(flatten)]
        child: Child,
    },
}

impl Command {
    pub fn run(self, run: &Run) -> Result<ExitCode> {
        let call = run.call()?;
        run.finish(match self {
            Self::Claim { paths, issue, for_member } => claims::claim(call, &paths, issue, for_member)?,
            Self::Release { paths, pr } => claims::release(call, &paths, pr.as_deref())?,
            Self::Claims => claims::list(call)?,
            Self::Turn { timeout, child } => return turn(run, &child, timeout.or_default()),
        })
    }
}

fn turn(run: &Run, child: &Child, timeout: Duration) -> Result<ExitCode> {
    let call = run.call()?;
    let (agent, place) = (call.agent()?, call.workplace());
    let Some(turn) = agent.lock_commits(&place.work_tree, timeout)? else {
        let reply = Reply::new("Another member still has the turn, so nothing was run. Try again.");
        return run.finish(reply.with("timedOut", true).outcome(Outcome::TimedOut));
    };
    let claims = agent.claims()?;
    let mut warnings = Vec::new();
    for file in git::about_to_commit(Path::new(&place.work_tree), child.words.iter().any(commits_all)) {
        let holder =
            claims.iter().find(|claim| claim.member.id != agent.id() && claim.overlaps(&place.repository, &file));
        warnings.extend(
            holder.map(|claim| one_line(&format!("warning: {file} is staged, but {} has claimed it", claim.member))),
        );
    }
    warnings.iter().for_each(|warning| warn(warning));
    let code = child.run(run.format)?;
    drop(turn);
    let text = format!("finished its turn: `{}` exited {code}", child.summary());
    // The commit is made, so its exit code matters more than a failure to say so.
    if let Err(error) = agent.report_commit(&place.work_tree, &text) {
        warn(&format!("The team could not be told: {error}"));
    }
    child::finish(run, Reply::default().with("warnings", warnings), code)
}

/// `--all`, `-a` or `-am`.
fn commits_all(word: &OsString) -> bool {
    let is_short_flags = |word: &str| word.starts_with('-') && word[1..].chars().all(|c| c.is_ascii_alphabetic());
    word.to_str().is_some_and(|word| word == "--all" || (is_short_flags(word) && word.contains('a')))
}
