//! Finding and running other programs, always without a shell and never for ever.

use std::io::{self, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

use crate::team::error::{Code, Context, Result};
use crate::text::headline;

pub fn on_path(program: &str) -> Option<PathBuf> {
    let is_executable =
        |path: &PathBuf| path.metadata().is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0);
    std::env::split_paths(&std::env::var_os("PATH")?).map(|folder| folder.join(program)).find(is_executable)
}

/// The `telepathy` that belongs with the running program.
pub fn telepathy() -> PathBuf {
    let beside = std::env::current_exe().ok().map(|own| own.with_file_name("telepathy")).filter(|path| path.exists());
    beside.unwrap_or_else(|| "telepathy".into())
}

/// Runs a command with `input`, and returns its output if it succeeds within `patience`.
pub fn output(command: &mut Command, input: &str, timeout: Duration) -> Result<String> {
    let name = command.get_program().to_string_lossy().into_owned();
    let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = piped.spawn().map_err(|cause| {
        Code::System.error(format!("could not run {name}: {cause}"), format!("Install {name}, or put it on PATH."))
    })?;
    let (stdin, input) = (child.stdin.take(), input.to_owned());
    let (done, outputs) = mpsc::channel();
    let collect = |index: usize, stream: Option<Box<dyn Read + Send>>| {
        let done = done.clone();
        std::thread::Builder::new().spawn(move || {
            let mut bytes = Vec::new();
            let _ = stream.map(|mut stream| stream.read_to_end(&mut bytes));
            done.send((index, String::from_utf8_lossy(&bytes).into_owned()))
        })
    };
    std::thread::Builder::new()
        .spawn(move || stdin.map(|mut stdin| stdin.write_all(input.as_bytes())))
        .context("start a thread")?;
    collect(0, child.stdout.take().map(|stream| Box::new(stream) as _)).context("start a thread")?;
    collect(1, child.stderr.take().map(|stream| Box::new(stream) as _)).context("start a thread")?;
    let mut texts = [String::new(), String::new()];
    for _ in 0..texts.len() {
        let Ok((index, text)) = outputs.recv_timeout(timeout) else {
            let _ = child.kill().and_then(|()| child.wait());
            return Err(Code::System.error(format!("{name} gave no answer in {} s", timeout.as_secs()), "Try again."));
        };
        texts[index] = text;
    }
    let [out, err] = texts;
    if child.wait().context(format_args!("wait for {name}"))?.success() {
        return Ok(out);
    }
    Err(Code::System.error(format!("{name} failed: {}", headline(&err)), "Fix that and try again."))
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

/// One word for a POSIX shell, for the places where a host insists on one.
pub fn shell_word(word: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "/._-+:=,@".contains(c);
    if !word.is_empty() && word.chars().all(is_plain) {
        word.to_owned()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}
