//! tmux, through its command line.

mod capture;
mod windows;

use std::path::Path;
use std::process::Command;
use std::time::Duration;

pub use windows::{attach_command, keep_own_pane_on_failure, open_window};

use super::multiplexer::{Multiplexer, PaneFacts};
use super::program;
use crate::team::error::Result;
use crate::team::panes::pane::{BlockReason, PaneAddress, PaneScope};
use crate::team::panes::screen::Screen;

const TIMEOUT: Duration = Duration::from_secs(5);
const HISTORY_LINES: &str = "-10000";
const ENLARGED_ROWS: &str = "2000";
/// Starts a format, to show whether this tmux escapes dollar signs.
const PROBE: &str = "$_ ";
/// The fields that may hold anything come last.
const FACTS: &str = "#{pid}\t#{session_id}\t#{pane_id}\t#{pane_pid}\t\
    #{pane_dead}#{?pane_in_mode,1,0}#{?pane_synchronized,1,0}#{pane_input_off}\t\
    #{window_index}.#{pane_index}\t#{session_name}\t#{pane_current_command}\t#{pane_current_path}";

pub struct Tmux<'a> {
    pub socket: &'a str,
    pub server: i32,
    pub session: &'a str,
}

/// The pane that this process is in, as its environment says. That costs no call to tmux.
pub fn own_pane() -> Option<PaneAddress> {
    let variable = std::env::var("TMUX").ok()?;
    let mut parts = variable.rsplitn(3, ',');
    let session = format!("${}", parts.next()?);
    let server = parts.next()?.parse().ok()?;
    let socket = parts.next()?.to_owned();
    Some(PaneAddress {
        scope: PaneScope::Tmux { socket, server, session },
        id: std::env::var("TMUX_PANE").unwrap_or_default(),
    })
}

/// Sets the clipboard of the terminal that shows this process's pane. By default, tmux lets no program do that itself.
pub fn copy(text: &str) -> Result<()> {
    run(None, &[&["load-buffer", "-w", "-"]], text).map(drop)
}

/// The session that has `target` now: a pane's id, or a session's name and a colon.
pub fn session_of(socket: Option<&str>, target: &str) -> Result<PaneScope> {
    let format = format!("{PROBE}#{{pid}} #{{session_id}} #{{socket_path}}");
    let listed = run(socket, &[&["list-panes", "-t", target, "-F", &format]], "")?;
    let line = unescaped(listed.lines().next().unwrap_or_default());
    let mut parts = line.splitn(3, ' ');
    let mut next = || parts.next().unwrap_or_default().to_owned();
    let server = next().parse().unwrap_or(0);
    let session = next();
    let reported = next();
    Ok(PaneScope::Tmux { socket: socket.map_or(reported, str::to_owned), server, session })
}

fn run(socket: Option<&str>, commands: &[&[&str]], input: &str) -> Result<String> {
    program::output(&mut command(socket, commands), input, TIMEOUT)
}

/// One call for all the commands, so that nothing comes between them.
fn command(socket: Option<&str>, commands: &[&[&str]]) -> Command {
    let mut tmux = Command::new("tmux");
    // A server that this call starts would hand these to every later pane.
    for (variable, _) in std::env::vars_os().filter(|(name, _)| name.as_encoded_bytes().starts_with(b"TELEPATHY_")) {
        tmux.env_remove(variable);
    }
    // Outside a UTF-8 locale, tmux would print other scripts as underscores.
    tmux.arg("-u").args(socket.into_iter().flat_map(|socket| ["-S", socket]));
    for (index, command) in commands.iter().enumerate() {
        if index > 0 {
            tmux.arg(";");
        }
        tmux.args(command.iter().map(|argument| literal(argument)));
    }
    tmux
}

/// tmux takes an argument that ends in `;` for the end of a command.
fn literal(argument: &str) -> String {
    argument.strip_suffix(';').map_or_else(|| argument.to_owned(), |rest| format!(r"{rest}\;"))
}

/// For an argument that is a format, in which `#(…)` would run a command.
fn unformatted(text: &str) -> String {
    text.replace('#', "##")
}

/// A line that was printed after [`PROBE`]. tmux 3.4 puts a backslash before whatever looks like a variable.
fn unescaped(line: &str) -> String {
    let Some(escaped) = line.strip_prefix('\\').and_then(|line| line.strip_prefix(PROBE)) else {
        return line.strip_prefix(PROBE).unwrap_or(line).to_owned();
    };
    let starts_variable = |rest: &str| {
        rest.strip_prefix('$')
            .is_some_and(|name| name.starts_with(|c: char| c.is_ascii_alphabetic() || "_{".contains(c)))
    };
    escaped
        .char_indices()
        .filter(|&(at, c)| c != '\\' || !starts_variable(&escaped[at + 1..]))
        .map(|(_, c)| c)
        .collect()
}

impl Tmux<'_> {
    fn run(&self, commands: &[&[&str]]) -> Result<String> {
        run(Some(self.socket), commands, "")
    }

    /// `None` when tmux says that the server, the session or the pane is not there.
    fn ask(&self, commands: &[&[&str]]) -> Result<Option<String>> {
        const ABSENT: [&str; 4] = ["can't find", "no server running", "No such file", "server exited"];
        match program::outcome(&mut command(Some(self.socket), commands), "", TIMEOUT)? {
            Ok(output) => Ok(Some(output)),
            Err(stderr) if ABSENT.iter().any(|words| stderr.contains(words)) => Ok(None),
            Err(stderr) => Err(program::failed("tmux", &stderr)),
        }
    }

    /// Names the session too, so that a pane which has moved out of it is not found.
    fn target(&self, pane: &str) -> String {
        format!("{}:.{pane}", self.session)
    }

    fn facts(&self, line: &str) -> Option<PaneFacts> {
        const FLAGS: [BlockReason; 4] =
            [BlockReason::Gone, BlockReason::CopyMode, BlockReason::Synchronized, BlockReason::InputOff];
        let fields: Vec<&str> = line.splitn(9, '\t').collect();
        let [server, session, id, pid, flags, index, name, program, cwd] = fields[..] else { return None };
        if server.parse() != Ok(self.server) || session != self.session {
            return None;
        }
        Some(PaneFacts {
            id: id.to_owned(),
            aliases: vec![format!("{name}:{index}"), index.to_owned()],
            terminal: pid.to_owned(),
            pid: pid.parse().ok(),
            program: program.to_owned(),
            cwd: cwd.to_owned(),
            block_reason: flags
                .chars()
                .zip(FLAGS)
                .find_map(|(flag, block_reason)| (flag == '1').then_some(block_reason)),
            agent_block_reason: None,
        })
    }
}

impl Multiplexer for Tmux<'_> {
    fn panes(&self) -> Result<Vec<PaneFacts>> {
        let format = format!("{PROBE}{FACTS}");
        let listed = self.ask(&[&["list-panes", "-s", "-t", self.session, "-F", &format]])?.unwrap_or_default();
        Ok(listed.lines().filter_map(|line| self.facts(&unescaped(line))).collect())
    }

    fn capture(&self, pane: &str) -> Result<Option<(PaneFacts, Screen)>> {
        let target = self.target(pane);
        let output = self.ask(&[
            &["display-message", "-p", "-t", &target, capture::GEOMETRY],
            &["display-message", "-p", "-t", &target, FACTS],
            &["capture-pane", "-p", "-e", "-J", "-S", HISTORY_LINES, "-t", &target],
        ])?;
        Ok(output.and_then(|output| {
            let (geometry, rest) = output.split_once('\n')?;
            let (facts, capture) = rest.split_once('\n')?;
            Some((self.facts(facts).filter(|facts| facts.id == pane)?, capture::screen(geometry, capture)?))
        }))
    }

    fn enlarged(&self, pane: &str, read: &mut dyn FnMut()) -> Result<()> {
        let target = self.target(pane);
        let before = self.run(&[
            &["display-message", "-p", "-t", &target, "#{window_height} #{window_layout} #{window_zoomed_flag}"],
            &["show-options", "-wqv", "-t", &target, "window-size"],
        ])?;
        let [height, layout, "0", ref sizing @ ..] = before.split_whitespace().collect::<Vec<_>>()[..] else {
            return Ok(());
        };
        self.run(&[&["resize-window", "-t", &target, "-y", ENLARGED_ROWS]])?;
        read();
        let unset = if sizing.is_empty() { "-wu" } else { "-w" };
        self.run(&[
            &["resize-window", "-t", &target, "-y", height],
            &["select-layout", "-t", &target, layout],
            &[&["set-option", unset, "-t", &target, "window-size"], sizing].concat(),
        ])
        .map(drop)
    }

    /// Through a buffer, since `send-keys` reads its words as names of keys.
    fn insert(&self, pane: &str, line: &str) -> Result<()> {
        let buffer = format!("telepathy-{}{pane}", std::process::id());
        let target = self.target(pane);
        let paste = ["paste-buffer", "-d", "-p", "-r", "-b", &buffer, "-t", &target];
        run(Some(self.socket), &[&["load-buffer", "-b", &buffer, "-"], &paste], line).map(drop)
    }

    fn press(&self, pane: &str, key: &str) -> Result<()> {
        self.run(&[&["send-keys", "-t", &self.target(pane), "--", key]]).map(drop)
    }

    fn split(&self, beside: Option<&str>, cwd: &Path, argv: &[String]) -> Result<String> {
        let session = format!("{}:", self.session);
        let beside = beside.map_or_else(|| session.clone(), |pane| self.target(pane));
        let cwd = unformatted(&cwd.to_string_lossy());
        let open = |command: &str, target: &str| {
            let options = [command, "-d", "-P", "-F", "#{pane_id}", "-c", &cwd, "-t", target, "--"];
            let words: Vec<&str> = options.into_iter().chain(argv.iter().map(String::as_str)).collect();
            self.run(&[&words])
        };
        // A window may have no room for another split.
        Ok(open("split-window", &beside).or_else(|_| open("new-window", &session))?.trim().to_owned())
    }

    fn focus(&self, pane: &str) -> Result<()> {
        let target = self.target(pane);
        self.run(&[&["select-window", "-t", &target], &["select-pane", "-t", &target]])?;
        if own_pane().is_some_and(|own| matches!(own.scope, PaneScope::Tmux { server, .. } if server == self.server)) {
            // It fails when no client is attached, and then there is nobody to move.
            let _ = self.run(&[&["switch-client", "-t", self.session]]);
        }
        Ok(())
    }

    fn kill(&self, pane: &str) -> Result<()> {
        self.run(&[&["kill-pane", "-t", &self.target(pane)]]).map(drop)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_dollar_sign_reads_the_same_whether_or_not_tmux_escapes_it() {
        for (printed, meant) in
            [(r"$_ $0 /a$b/c\$d", r"$0 /a$b/c\$d"), (r"\$_ $0 /a\$b/\${c}/\$1/d\\$e", r"$0 /a$b/${c}/\$1/d\$e")]
        {
            assert_eq!(super::unescaped(printed), meant);
        }
    }
}
