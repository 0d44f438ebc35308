//! Finding and running other programs, without a shell.

use std::fs::File;
use std::io::{self, PipeReader, Read, Write};
use std::os::fd::AsFd;
use std::panic::resume_unwind;
use std::path::{Component, PathBuf};
use std::process::{Child, Command, ExitStatus, Output, Stdio};
use std::thread;
use std::time::Duration;

use process_control::{ChildExt, Control};
use process_wrap::std::{CommandWrapper, ProcessSession};
use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::{ioctl_fionread, retry_on_intr};
use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

use crate::team::error::{Code, Context, Error, Result};
use crate::text::headline;

/// How long a program that has run out of time gets to tidy up.
const GRACE: Duration = Duration::from_secs(1);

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
    outcome(command, input, timeout)?.map_err(|stderr| failed(command.get_program().display(), &stderr))
}

pub fn failed(program: impl std::fmt::Display, stderr: &str) -> Error {
    Code::System.error(format!("{program} failed: {}", headline(stderr)), "Fix that and try again.")
}

/// Like [`output`], and gives the standard error of a command that fails.
pub fn outcome(command: &mut Command, input: &str, timeout: Duration) -> Result<Result<String, String>> {
    let Ended { output, timed_out } = run(command, input.as_bytes(), timeout)?;
    if timed_out {
        let message = format!("{} gave no answer in {} s", command.get_program().display(), timeout.as_secs());
        return Err(Code::System.error(message, "Try again."));
    }
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    Ok(if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) })
}

pub struct Ended {
    pub output: Output,
    pub timed_out: bool,
}

/// Runs a command in a session of its own, where nothing can prompt on our terminal. It returns when the command
/// exits, whatever that leaves running. After `timeout`, it ends the command's whole process group.
pub fn run(command: &mut Command, input: &[u8], timeout: Duration) -> Result<Ended> {
    run_in_session(command.stdin(Stdio::piped()), input, timeout)
}

/// Like [`run`], with a locked file as the input. The kernel keeps the lock for as long as either of us has it open.
pub fn run_holding(command: &mut Command, lock: &File, timeout: Duration) -> Result<Ended> {
    run_in_session(command.stdin(lock.try_clone().context("share a lock")?), &[], timeout)
}

fn run_in_session(command: &mut Command, input: &[u8], timeout: Duration) -> Result<Ended> {
    let mut child = spawn_in_session(command.stdout(Stdio::piped()).stderr(Stdio::piped()))?;
    communicate(&mut child, input, timeout).context(format_args!("wait for {}", command.get_program().display()))
}

/// The child leads a new session and process group, and has no terminal.
pub(super) fn spawn_in_session(command: &mut Command) -> Result<Child> {
    let name = command.get_program().to_string_lossy().into_owned();
    // The standard library has no safe way to start a session.
    let spawned = ProcessSession.pre_spawn(command, &Command::new(&name).into()).and_then(|()| command.spawn());
    spawned.map_err(|cause| {
        Code::System.error(format!("could not run {name}: {cause}"), format!("Install {name}, or put it on PATH."))
    })
}

fn communicate(child: &mut Child, input: &[u8], timeout: Duration) -> io::Result<Ended> {
    if let Some(mut stdin) = child.stdin.take()
        && !input.is_empty()
    {
        // From a thread, since a program that does not read would block the write past the timeout.
        let input = input.to_owned();
        thread::Builder::new().spawn(move || stdin.write_all(&input))?;
    }
    let (exited, running) = io::pipe()?;
    let (stdout, stderr) = (child.stdout.take(), child.stderr.take());
    thread::scope(|scope| {
        // Moved in, so that an early return also stops the readers.
        let running = running;
        let stdout = thread::Builder::new().spawn_scoped(scope, || read_until_exit(stdout, &exited))?;
        let stderr = thread::Builder::new().spawn_scoped(scope, || read_until_exit(stderr, &exited))?;
        let in_time = child.controlled().time_limit(timeout).wait()?.is_some();
        if !in_time {
            end_group(child)?;
        }
        let status = child.wait()?;
        drop(running);
        let [stdout, stderr] =
            [stdout, stderr].map(|reader| reader.join().unwrap_or_else(|panic| resume_unwind(panic)));
        Ok(Ended { output: Output { status, stdout: stdout?, stderr: stderr? }, timed_out: !in_time })
    })
}

/// Asks first, so that git removes its lock files.
fn end_group(leader: &mut Child) -> io::Result<()> {
    let group = Pid::from_child(leader);
    let _ = kill_process_group(group, Signal::TERM);
    let waited = leader.controlled().time_limit(GRACE).wait();
    let _ = kill_process_group(group, Signal::KILL);
    waited.map(drop)
}

/// Reads a pipe until `exited` is closed. The pipe's own end may never come, since a background child can hold it.
fn read_until_exit(pipe: Option<impl Read + AsFd + Send + 'static>, exited: &PipeReader) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let Some(mut pipe) = pipe else { return Ok(bytes) };
    loop {
        let mut watched = [PollFd::new(&pipe, PollFlags::IN), PollFd::new(exited, PollFlags::IN)];
        retry_on_intr(|| poll(&mut watched, None))?;
        let has_exited = !watched[1].revents().is_empty();
        let waiting = read_waiting(&mut pipe, &mut bytes)?;
        if has_exited {
            // Closing the pipe would kill such a child at its next write.
            thread::Builder::new().spawn(move || io::copy(&mut pipe, &mut io::sink()))?;
            return Ok(bytes);
        }
        if waiting == 0 {
            return Ok(bytes);
        }
    }
}

/// Appends what is in a pipe now, without waiting for more, and returns how much that was.
pub(super) fn read_waiting(pipe: &mut (impl Read + AsFd), bytes: &mut Vec<u8>) -> io::Result<usize> {
    let waiting = ioctl_fionread(&*pipe)?;
    pipe.take(waiting).read_to_end(bytes)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_bytes_go_in_and_come_out_whole() {
        let input: Vec<u8> = (0..=255).cycle().take(1 << 20).collect();
        let ended = run(Command::new("sh").args(["-c", "cat; exit 3"]), &input, Duration::from_mins(1)).unwrap();
        assert!(!ended.timed_out && ended.output.stdout == input);
        assert_eq!(ended.output.status.code(), Some(3));
    }

    #[test]
    fn the_time_limit_ends_the_whole_group_and_keeps_what_was_said() {
        // The child ignores the first signal.
        let script = "(trap '' TERM; exec sleep 600) & echo $! >&2; wait";
        let ended = run(Command::new("sh").args(["-c", script]), &[], Duration::from_secs(1)).unwrap();
        assert!(ended.timed_out);
        let child = String::from_utf8(ended.output.stderr).unwrap();
        assert!(child.trim().parse::<u32>().is_ok(), "{child}");
        let is_gone = || {
            let state = Command::new("ps").args(["-o", "stat=", "-p", child.trim()]).output().unwrap().stdout;
            matches!(state.trim_ascii().first(), None | Some(b'Z'))
        };
        assert!((0..1000).any(|_| is_gone()));
    }
}
