//! Issues and pull requests, through GitHub's `gh`.

mod issues;
mod pull_requests;

pub use pull_requests::{GitHub, GitHubComment, PullRequestEntry};

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use serde::Deserialize;

use super::{git, program};
use crate::team::error::{Code, Error, Result};
use crate::team::memory::reference::Ticket;

const VIEW_TIMEOUT: Duration = Duration::from_secs(5);
const COMMENT_TIMEOUT: Duration = Duration::from_secs(20);

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum State {
    Open,
    Closed,
    Merged,
}

pub fn state(folder: &Path, ticket: &Ticket) -> Result<State> {
    #[derive(Deserialize)]
    struct View {
        state: State,
    }
    let json = program::output(command(folder, ticket, "view").args(["--json", "state"]), "", VIEW_TIMEOUT)?;
    let unclear = |_| Code::System.error(format!("gh gave no state for {ticket}"), "Check that gh is up to date.");
    serde_json::from_str(&json).map(|View { state }| state).map_err(unclear)
}

pub fn has_comment_with(folder: &Path, ticket: &Ticket, word: &str) -> Result<bool> {
    program::output(command(folder, ticket, "view").args(["--json", "comments"]), "", COMMENT_TIMEOUT)
        .map(|json| json.contains(word))
}

pub fn comment(folder: &Path, ticket: &Ticket, body: &str) -> Result<()> {
    program::output(command(folder, ticket, "comment").args(["--body-file", "-"]), body, COMMENT_TIMEOUT).map(drop)
}

fn command(folder: &Path, ticket: &Ticket, action: &str) -> Command {
    let mut command = gh(folder);
    command.args([ticket.kind.word(), action, &ticket.number.to_string()]);
    command.args(ticket.repository.iter().flat_map(|repository| ["--repo", repository]));
    command
}

fn gh(folder: &Path) -> Command {
    let mut command = Command::new("gh");
    command.current_dir(folder).env("GH_PROMPT_DISABLED", "1").env("NO_COLOR", "1");
    git::clear_variables(&mut command);
    // These would colour its JSON, or put other lines before its error.
    for variable in ["CLICOLOR_FORCE", "GH_FORCE_TTY", "GH_DEBUG", "DEBUG"] {
        command.env_remove(variable);
    }
    command
}

/// Whether the host of `HOST/OWNER/NAME` is GitHub, as far as its name says.
pub fn is_github(repository: &str) -> bool {
    let host = repository.split('/').next().unwrap_or_default();
    host.starts_with("github.") || host.ends_with(".ghe.com") || std::env::var("GH_HOST").is_ok_and(|own| own == host)
}

/// How gh, git and ssh say that they got no connection.
const OFFLINE: [&str; 8] = [
    "error connecting to",
    "dial tcp",
    "could not resolve host",
    "connection refused",
    "failed to connect",
    "network is unreachable",
    "timed out",
    "gave no answer",
];
const RECONNECT: &str = "Check the network, and try again.";

fn says(words: &str, signs: &[&str]) -> bool {
    let words = words.to_ascii_lowercase();
    signs.iter().any(|sign| words.contains(sign))
}

/// gh exits with 1 for nearly everything, so only its words tell what the next step is.
fn failure(stderr: &str) -> Error {
    let (cause, hint) = if says(stderr, &["rate limit"]) {
        ("GitHub's rate limit is reached", "Try again when it has been reset, which is within the hour.")
    } else if says(stderr, &["gh auth login", "http 401", "bad credentials"]) {
        ("gh is not logged in", "Run `gh auth login`, and try again.")
    } else if says(stderr, &["already exists"]) {
        ("its branch has a pull request already", "Land it again, and telepathy follows that one.")
    } else if says(stderr, &OFFLINE) {
        ("GitHub cannot be reached", RECONNECT)
    } else {
        ("gh failed", "Fix that and try again.")
    };
    Code::System.error(format!("{cause}: {}", crate::text::clip_bytes(stderr.trim(), 2000)), hint)
}

/// Gives a failure of git to reach a remote its next step, which is `otherwise` if there was a connection.
pub fn remote_failure(error: Error, otherwise: &str) -> Error {
    Error { hint: if says(&error.message, &OFFLINE) { RECONNECT } else { otherwise }.to_owned(), ..error }
}
