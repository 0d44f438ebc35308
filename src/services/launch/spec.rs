//! What a launch is asked to do.

use clap::{Args, FromArgMatches};

use crate::team::error::{Code, Result};
use crate::team::id::TaskId;
use crate::team::members::session::HostName;

// The arguments of `telepathy launch` and of `:launch`.
#[derive(Args, Clone, Debug, PartialEq)]
pub struct LaunchSpec {
    /// claude, codex, gemini, copilot, droid, opencode or cursor
    pub host: HostName,
    /// The name to join under
    pub name: String,
    /// leader, member or any word
    #[arg(long)]
    pub role: Option<String>,
    /// Work in a lasting worktree of its own, on this branch [default: one named after the member]
    #[arg(long, value_name = "BRANCH")]
    pub worktree: Option<Option<String>>,
    /// Assign this task to it
    #[arg(long, value_name = "ID")]
    pub task: Option<TaskId>,
    /// Open a tmux window for it; outside tmux, in a session of the team's own
    #[arg(long)]
    pub window: bool,
    /// Passed on to the host
    #[arg(last = true, value_name = "ARGUMENT")]
    pub arguments: Vec<String>,
}

impl LaunchSpec {
    /// Reads what follows `:launch`, which always opens a window.
    pub fn parse(line: &str) -> Result<Self> {
        let usage = "Write: :launch HOST NAME [--role R] [--worktree [BRANCH]] [--task ID] [-- ARGUMENT…]";
        let mut words = split_words(line)?;
        // A third word with no flag is the role.
        if words.get(2).is_some_and(|word| !word.starts_with('-')) && !words[1].starts_with('-') {
            words.insert(2, "--role".to_owned());
        }
        let parser = Self::augment_args(clap::Command::new("launch").no_binary_name(true).disable_help_flag(true));
        let spec = parser.try_get_matches_from(words).and_then(|matches| Self::from_arg_matches(&matches));
        spec.map(|spec| Self { window: true, ..spec }).map_err(|error| {
            let text = error.to_string();
            let cause = text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
            Code::BadInput.error(cause.split_whitespace().collect::<Vec<_>>().join(" "), usage)
        })
    }
}

/// As a shell would, and also at the wide space that Japanese input types.
pub fn split_words(line: &str) -> Result<Vec<String>> {
    shell_words::split(&line.replace('\u{3000}', " "))
        .map_err(|_| Code::BadInput.error("a quote is not closed", "Close it, or put a backslash before it."))
}
