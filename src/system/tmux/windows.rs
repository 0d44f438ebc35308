//! Opening a window for a program of ours.

use super::{own_pane, run, session_of, unformatted};
use crate::system::program::shell_word;
use crate::team::error::Result;
use crate::team::panes::pane::{PaneAddress, PaneScope};

/// Of a session that nobody has attached to yet. At tmux's own 80 by 24, hosts cut their dialogs.
const SIZE: [&str; 4] = ["-x", "140", "-y", "42"];

/// Runs `argv` in a new window of this process's tmux session. Outside tmux, the window is in the session called
/// `fallback`, which is made if need be.
pub fn open_window(name: &str, folder: &str, argv: &[String], fallback: &str) -> Result<PaneAddress> {
    let (name, folder) = (unformatted(name), unformatted(folder));
    let open = |command: &[&str], then: Option<&[&str]>| {
        let options = ["-d", "-P", "-F", "#{pane_id}", "-n", &name, "-c", &folder, "--"];
        let words: Vec<&str> = command.iter().copied().chain(options).chain(argv.iter().map(String::as_str)).collect();
        run(None, &[words.as_slice()].into_iter().chain(then).collect::<Vec<_>>(), "")
    };
    let id = if own_pane().is_some() {
        open(&["new-window"], None)?
    } else {
        // tmux reads some marks in a session's name as parts of a target.
        let session = fallback.replace(|c: char| !c.is_alphanumeric() && c != '-', "_");
        let target = format!("={session}:");
        // In the same call, since with this option on, tmux would end the session as soon as the call does.
        let keep = ["set-option", "-t", &target, "destroy-unattached", "off"];
        // Making it fails if it is there, also when another launch has just made it.
        open(&[["new-session", "-s", &session].as_slice(), &SIZE].concat(), Some(&keep))
            .or_else(|_| open(&["new-window", "-t", &target], None))?
    };
    let id = id.trim().to_owned();
    Ok(PaneAddress { scope: session_of(None, &id)?, id })
}

/// Keeps this process's pane, and so its last words, if it ends in failure.
pub fn keep_own_pane_on_failure() {
    if let Some(pane) = own_pane() {
        // A tmux before 3.2 has no such setting, and closes the pane.
        let _ = run(None, &[&["set-option", "-p", "-t", &pane.id, "remain-on-exit", "failed"]], "");
    }
}

/// The shell command that shows a pane. `None` from inside its server, where there is nothing to attach.
pub fn attach_command(pane: &PaneAddress) -> Option<String> {
    let PaneScope::Tmux { socket, server, .. } = &pane.scope else { return None };
    if own_pane().is_some_and(|own| matches!(own.scope, PaneScope::Tmux { server: own, .. } if own == *server)) {
        return None;
    }
    let session = run(Some(socket), &[&["display-message", "-p", "-t", &pane.id, "#{session_name}"]], "").ok()?;
    let server = if socket.ends_with("/default") { String::new() } else { format!(" -S {}", shell_word(socket)) };
    Some(format!("tmux{server} attach -t {}", shell_word(session.trim_end())))
}
