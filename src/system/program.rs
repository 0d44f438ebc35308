//! Finding and running other programs, without a shell.

use std::io::{self, Write};
use std::path::{Component, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::time::Duration;

use process_control::{ChildExt, Control};
use rustix::process::{Pid, Signal, kill_process};
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

use crate::team::error::{Code, Context, Result};
use crate::text::headline;

pub fn on_path(program: &str) -> Option<PathBuf> {
    which::which(program).ok()
}

/// The `telepathy` that belongs with the running program.
pub fn telepathy() -> PathBuf {
    let beside = std::env::current_exe().ok().map(|own| own.with_file_name("telepathy")).filter(|path| path.exists());
    beside.unwrap_or_else(|| "telepathy".into())
}

/// The path to write into other programs' settings. A package manager keeps a link where it is across upgrades,
/// and removes the versioned folder that the link leads to.
pub fn lasting_telepathy() -> PathBuf {
    let own = telepathy();
    let Ok(real) = own.canonicalize() else { return own };
    let as_called = std::env::args_os().next().and_then(|path| std::path::absolute(path).ok());
    let mut links = which::which_all("telepathy").into_iter().flatten().chain(as_called);
    let leads_here = |link: &PathBuf| {
        let is_plain = link.ends_with("telepathy") && link.components().all(|part| part != Component::ParentDir);
        is_plain && *link != real && link.canonicalize().is_ok_and(|target| target == real)
    };
    links.find(leads_here).unwrap_or(own)
}

/// Runs a command with `input`, and returns its output if it succeeds within `timeout`.
pub fn output(command: &mut Command, input: &str, timeout: Duration) -> Result<String> {
    outcome(command, input, timeout)?.map_err(|stderr| {
        let message = format!("{} failed: {}", command.get_program().display(), headline(&stderr));
        Code::System.error(message, "Fix that and try again.")
    })
}

/// Like [`output`], and gives the standard error of a command that fails.
pub fn outcome(command: &mut Command, input: &str, timeout: Duration) -> Result<Result<String, String>> {
    let name = command.get_program().to_string_lossy().into_owned();
    let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = piped.spawn().map_err(|cause| {
        Code::System.error(format!("could not run {name}: {cause}"), format!("Install {name}, or put it on PATH."))
    })?;
    if let Some(mut stdin) = child.stdin.take()
        && !input.is_empty()
    {
        // From a thread, since a program that does not read would block the write past the timeout.
        let input = input.to_owned();
        std::thread::Builder::new().spawn(move || stdin.write_all(input.as_bytes())).context("start a thread")?;
    }
    let ended = child.controlled_with_output().time_limit(timeout).terminate_for_timeout().wait();
    let Some(output) = ended.context(format_args!("wait for {name}"))? else {
        return Err(Code::System.error(format!("{name} gave no answer in {} s", timeout.as_secs()), "Try again."));
    };
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    Ok(if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) })
}

/// Runs a command on our own terminal. A signal that would end us is passed on to it, and we stay
/// until it has ended, so that whatever we hold for it is not let go too soon.
pub fn run_to_end(command: &mut Command) -> io::Result<ExitStatus> {
    let mut signals = Signals::new([SIGCHLD, SIGHUP, SIGINT, SIGTERM])?;
    let mut child = command.spawn()?;
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok(status);
        }
        for signal in signals.wait().filter(|signal| *signal != SIGCHLD).filter_map(Signal::from_named_raw) {
            let _ = kill_process(Pid::from_child(&child), signal);
        }
    }
}

/// Quotes one word for a POSIX shell. The commands in hosts' settings are compared as text, so the
/// quoting has to stay the same from release to release.
pub fn shell_word(word: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "/._-+:=,@".contains(c);
    if !word.is_empty() && word.chars().all(is_plain) {
        word.to_owned()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}
