//! Launching a member: what is asked for, its window, and watching until it joins.
//!
//! `telepathy launch` checks and records a launch. `telepathy launch --prepared` then becomes the host.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use clap::{Args, FromArgMatches};
use serde_json::Value;

use super::locate::env;
use super::panes;
use crate::mailbox::Mailbox;
use crate::system::{multiplexer, process, program, tmux};
use crate::team::error::{Code, Context, Result};
use crate::team::id::{MemberId, TaskId};
use crate::team::launch::{JOINS_WITHIN, Launch};
use crate::team::pane::PaneAddress;
use crate::team::presence::MemberState;
use crate::team::session::HostName;

/// A window gets the tmux server's environment. These decide which host runs, and with which settings.
const PASSED_TO_WINDOW: [&str; 11] = [
    "PATH",
    "TELEPATHY_UNATTENDED",
    "TELEPATHY_CLOCK_SKEW",
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
    "XDG_STATE_HOME",
    "CLAUDE_CONFIG_DIR",
    "CODEX_HOME",
    "COPILOT_HOME",
    "GEMINI_CLI_HOME",
    "FACTORY_HOME_OVERRIDE",
];
const LAUNCH_CHECK: Duration = Duration::from_secs(1);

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
    /// Reads what follows `:launch`.
    pub fn parse(line: &str) -> Result<Self> {
        let usage = "Write: :launch HOST NAME [--role R] [--worktree [BRANCH]] [--task ID] [-- ARGUMENT…]";
        let mut words = split_words(line)?;
        // A third word with no flag is the role.
        if words.get(2).is_some_and(|word| !word.starts_with('-')) && !words[1].starts_with('-') {
            words.insert(2, "--role".to_owned());
        }
        let parser = Self::augment_args(clap::Command::new("launch").no_binary_name(true).disable_help_flag(true));
        parser.try_get_matches_from(words).and_then(|matches| Self::from_arg_matches(&matches)).map_err(|error| {
            let text = error.to_string();
            let cause = text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
            Code::BadInput.error(cause.split_whitespace().collect::<Vec<_>>().join(" "), usage)
        })
    }

    fn words(&self) -> Vec<String> {
        let mut words = vec![self.host.to_string(), self.name.clone(), "--window".to_owned()];
        words.extend(self.role.as_ref().map(|role| format!("--role={role}")));
        words.extend(self.task.map(|task| format!("--task={task}")));
        match &self.worktree {
            Some(Some(branch)) => words.push(format!("--worktree={branch}")),
            Some(None) => words.push("--worktree".to_owned()),
            None => {}
        }
        words.push("--".to_owned());
        words.extend(self.arguments.clone());
        words
    }
}

/// As a shell would, and also at the wide space that Japanese input types.
pub fn split_words(line: &str) -> Result<Vec<String>> {
    shell_words::split(&line.replace('\u{3000}', " "))
        .map_err(|_| Code::BadInput.error("a quote is not closed", "Close it, or put a backslash before it."))
}

/// For the console, which leaves what is known of hosts to `telepathy`. Returns what to tell the person.
pub fn in_new_window(mailbox: &Path, spec: &LaunchSpec) -> Result<String> {
    crate::team::name::check(&spec.name)?;
    run_telepathy(mailbox, "launch", &spec.words())
}

/// The same for `telepathy up`, which returns once each member has joined or had its time.
pub fn bring_back(mailbox: &Path, names: &[String]) -> Result<String> {
    run_telepathy(mailbox, "up", &[&["--".to_owned()], names].concat())
}

fn run_telepathy(mailbox: &Path, subcommand: &str, words: &[String]) -> Result<String> {
    let mut command = Command::new(program::telepathy());
    command.arg("--json").arg("--mailbox").arg(mailbox).arg(subcommand).args(words);
    let output = command.output().context(format_args!("run telepathy {subcommand}"))?;
    let reply: Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
    let text = |field: &str| reply[field].as_str().unwrap_or_default();
    if let Some(notes) = reply["notes"].as_array() {
        return Ok(notes.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(" "));
    }
    if reply.is_null() {
        let message = format!("telepathy {subcommand} failed: {}", output.status);
        return Err(Code::System.error(message, "Run `telepathy doctor`."));
    }
    Err(Code::WrongState.error(text("message"), text("hint")))
}

pub fn check_installed(name: &str) -> Result<()> {
    match program::on_path(name) {
        Some(_) => Ok(()),
        None => Err(Code::NoSuchItem.error(format!("{name} is not on PATH"), "Install it, or put it on PATH.")),
    }
}

/// Starts the launch that is recorded for `member` in a window of its own.
pub fn open_window(mailbox: &Mailbox, member: MemberId) -> Result<PaneAddress> {
    let launch = recorded(mailbox, member)?;
    let name = mailbox.who(member)?.name;
    let mut argv = vec!["env".to_owned()];
    argv.extend(PASSED_TO_WINDOW.iter().filter_map(|variable| Some(format!("{variable}={}", env(variable)?))));
    argv.push(program::telepathy().to_string_lossy().into_owned());
    argv.push(format!("--mailbox={}", mailbox.path().display()));
    argv.extend(["launch", launch.host.word(), &name, "--prepared"].map(str::to_owned));
    let opened = tmux::open_window(&name, &launch.folder, &argv, &session_name(mailbox.path()));
    match &opened {
        Ok(pane) => mailbox.upkeep().locate_launch(member, None, Some(pane))?,
        // It ends with this process, so that its name is free for another try.
        Err(_) => mailbox.upkeep().locate_launch(member, process::own(), None)?,
    }
    opened
}

pub fn recorded(mailbox: &Mailbox, member: MemberId) -> Result<Launch> {
    let missing = || Code::NoSuchItem.error("that member was never launched", "Launch it first.");
    mailbox.launch_of(member)?.ok_or_else(missing)
}

/// Closes a window that we opened, and says whether it was still there.
pub fn close_window(launch: &Launch) -> Result<bool> {
    let Launch { own_window: true, terminal: Some(pane), process: Some(host), .. } = launch else { return Ok(false) };
    let multiplexer = multiplexer::of(&pane.scope);
    // The person may have put the pane to another use.
    let is_ours = multiplexer.panes()?.iter().any(|facts| facts.id == pane.id && facts.pid == Some(host.pid));
    if is_ours {
        multiplexer.kill(&pane.id)?;
    }
    Ok(is_ours)
}

/// Before a new launch under this name, which would leave the last one's window with nobody to close it.
pub fn close_failed_window(mailbox: &Mailbox, name: &str) {
    if let Ok(Some(launch)) = mailbox.find_agent(name).and_then(|member| mailbox.launch_of(member))
        && launch.process.and_then(process::is_running) == Some(false)
    {
        // Its tmux server may be long gone.
        let _ = close_window(&launch);
    }
}

/// Tells the person of launches that have exited or are late. Returns how soon to look again, if at all.
pub fn watch(mailbox: &Mailbox) -> Result<Option<Duration>> {
    let launches = mailbox.unreported_launches()?;
    for launch in &launches {
        let has_exited = mailbox.member(launch.member)?.presence.state != MemberState::Starting;
        if has_exited || mailbox.now().since(launch.at) >= JOINS_WITHIN {
            let screen = panes::screen_of(mailbox, launch.member).ok().map(|lines| last_screen(&lines));
            mailbox.upkeep().report_launch(launch, screen.as_deref())?;
        }
    }
    Ok((!launches.is_empty()).then_some(LAUNCH_CHECK))
}

/// The end of a pane, with each run of blank lines as one.
fn last_screen(lines: &[String]) -> String {
    const MOST_LINES: usize = 40;
    let mut lines: Vec<&str> = lines.iter().map(|line| line.trim_end()).skip_while(|line| line.is_empty()).collect();
    lines.dedup_by(|line, above| line.is_empty() && above.is_empty());
    lines[lines.len().saturating_sub(MOST_LINES)..].join("\n")
}

/// After the repository, or the named team.
fn session_name(mailbox: &Path) -> String {
    let mut folders = mailbox.iter().rev().map(|folder| folder.to_string_lossy());
    let team = folders.find(|folder| folder != "telepathy" && folder != ".git");
    format!("telepathy-{}", team.unwrap_or_default())
}
