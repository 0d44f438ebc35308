//! The tmux window of a launch.

use std::io::{self, Write};
use std::path::Path;

use tempfile::TempPath;

use super::{arguments, recorded};
use crate::hosts;
use crate::mailbox::Mailbox;
use crate::system::{env, multiplexer, process, program, tmux};
use crate::team::error::{Context, Result};
use crate::team::id::MemberId;
use crate::team::members::launch::Launch;
use crate::team::panes::pane::PaneAddress;

/// A window gets the tmux server's environment. These, and each host's own, decide which host runs and with which
/// settings.
const PASSED_VARIABLES: [&str; 6] =
    ["PATH", "TELEPATHY_UNATTENDED", "TELEPATHY_CLOCK_SKEW", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"];

/// Starts the launch that is recorded for `member` in a window of its own. `arguments` are the host's, unmasked;
/// a relaunch has none.
pub(super) fn open_window(mailbox: &Mailbox, member: MemberId, arguments: &[String]) -> Result<PaneAddress> {
    let opened = arguments::save_if_secret(arguments, &std::env::temp_dir()).and_then(|file| {
        run_in_window(mailbox, member, file.as_deref())
            .inspect_err(|_| file.iter().for_each(|file| arguments::remove(file)))
    });
    match &opened {
        Ok(pane) => drop(mailbox.as_system().locate_launch(member, None, Some(pane))?),
        Err(_) => drop(mailbox.as_system().abandon_launch(member)?),
    }
    opened
}

fn run_in_window(mailbox: &Mailbox, member: MemberId, arguments_file: Option<&Path>) -> Result<PaneAddress> {
    let launch = recorded(mailbox, member)?;
    let name = mailbox.who(member)?.name;
    let mut script = environment_script().context("write the window's environment to a temporary file")?;
    let mut argv = vec!["/bin/sh".to_owned(), script.to_string_lossy().into_owned()];
    argv.push(program::telepathy().to_string_lossy().into_owned());
    argv.push(format!("--mailbox={}", mailbox.path().display()));
    argv.extend(["launch", launch.host.word(), &name, "--prepared"].map(str::to_owned));
    argv.extend(arguments_file.map(|file| format!("--arguments-file={}", file.display())));
    let pane = tmux::open_window(&name, &launch.folder, &argv, &session_name(mailbox.path()))?;
    script.disable_cleanup(true);
    Ok(pane)
}

/// A script that removes itself, and runs its arguments with our variables. A tmux command has room for only 16 KB.
/// What we lack is unset, since the server may have it from the launch that started it.
fn environment_script() -> io::Result<TempPath> {
    let mut file = tempfile::Builder::new().prefix("telepathy-window-").tempfile()?;
    writeln!(file, r#"command -p rm -f -- "$0""#)?;
    for variable in PASSED_VARIABLES.into_iter().chain(hosts::ALL.iter().filter_map(|host| host.settings_variable)) {
        match env(variable) {
            Some(value) => writeln!(file, "export {variable}={}", shell_words::quote(&value))?,
            None => writeln!(file, "unset {variable}")?,
        }
    }
    writeln!(file, r#"exec "$@""#)?;
    Ok(file.into_temp_path())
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

/// Closes the window that a host has left open as it ended.
pub fn close_ended_window(mailbox: &Mailbox, member: MemberId) {
    if let Ok(Some(launch)) = mailbox.launch_of(member)
        && launch.process.and_then(process::is_running) == Some(false)
    {
        // Its tmux server may be long gone.
        let _ = close_window(&launch);
    }
}

/// After the repository, or the named team.
fn session_name(mailbox: &Path) -> String {
    let mut folders = mailbox.iter().rev().map(|folder| folder.to_string_lossy());
    let team = folders.find(|folder| folder != "telepathy" && !folder.starts_with('.'));
    format!("telepathy-{}", team.unwrap_or_default())
}
