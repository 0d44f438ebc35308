//! Issues and pull requests, through GitHub's `gh`.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use serde::Deserialize;

use super::program;
use crate::team::error::{Code, Result};
use crate::team::reference::Ticket;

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
    let mut command = Command::new("gh");
    command.current_dir(folder).env("GH_PROMPT_DISABLED", "1").env("NO_COLOR", "1");
    // These would colour its JSON, or put other lines before its error.
    for variable in ["CLICOLOR_FORCE", "GH_FORCE_TTY", "GH_DEBUG", "DEBUG"] {
        command.env_remove(variable);
    }
    command.args([ticket.kind.word(), action, &ticket.number.to_string()]);
    command.args(ticket.repository.iter().flat_map(|repository| ["--repo", repository]));
    command
}
