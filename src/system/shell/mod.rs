//! Runs a shell line that the person has set, such as the check: with no terminal and no keys, for a limited time,
//! and leaving nothing running. It is no sandbox.

mod environment;

use std::io::{self, PipeReader, Write};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::retry_on_intr;

use super::process::Mark;
use super::program::{read_waiting, spawn_in_session};
use super::tail::Tail;
use crate::team::error::{Code, Context, Result};
use crate::text::Masked;

/// Runs its argument once it gets a line, so that nothing starts before it is marked and watched.
const RUN_WHEN_TOLD: &str = r#"read -r _ && exec sh -c "$1" < /dev/null"#;
const PROGRESS_INTERVAL: Duration = Duration::from_secs(1);
/// How soon an exit is noticed while a background child holds the pipe open.
const LONGEST_POLL: Timespec = Timespec { tv_sec: 0, tv_nsec: 100_000_000 };
/// After a read smaller than this, the pipe is left to fill for a moment. Waking for every line would cost a core.
const BATCH_BYTES: usize = 16 * 1024;
const BATCH_PAUSE: Duration = Duration::from_millis(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// With 128 + n for signal n, as shells have it.
    Exited(i32),
    TimedOut,
    Cancelled,
}

pub struct ShellResult {
    pub ending: Ending,
    /// The end of its standard output and error.
    pub output: Masked,
}

/// `progress` gets the end of the output about once a second, and cancels the run by returning false.
pub fn run(line: &str, folder: &Path, limit: Duration, progress: &mut dyn FnMut(&str) -> bool) -> Result<ShellResult> {
    if !folder.is_dir() {
        return Err(Code::System.error(format!("the folder {} is gone", folder.display()), "Try again."));
    }
    let mark = Mark::random();
    let mut watchdog = Watchdog::start(mark)?;
    let (pipe, writer) = io::pipe().context("make a pipe")?;
    let mut shell = spawn_in_session(
        Command::new("sh")
            .args(["-c", RUN_WHEN_TOLD, "sh", line])
            .current_dir(folder)
            .env_clear()
            .envs(environment::variables(folder, std::env::var_os))
            .envs([mark.variable()])
            .stdin(Stdio::piped())
            .stdout(writer.try_clone().context("make a pipe")?)
            .stderr(writer),
    )?;
    let mut output = Output { pipe, tail: Tail::default() };
    mark.put_on(shell.id());
    let started = tell(&mut watchdog.process, shell.id()).and_then(|()| tell(&mut shell, "go"));
    let ending = started.and_then(|()| follow(&mut shell, &mut output, limit, progress));
    drop(watchdog);
    // In case something has killed the watchdog.
    let _ = shell.kill();
    shell.wait().and_then(|_| output.read()).context("wait for sh")?;
    Ok(ShellResult { ending: ending.context("wait for sh")?, output: output.tail.masked().clone() })
}

fn tell(child: &mut Child, line: impl std::fmt::Display) -> io::Result<()> {
    writeln!(child.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?, "{line}")
}

fn follow(
    shell: &mut Child,
    output: &mut Output,
    limit: Duration,
    progress: &mut dyn FnMut(&str) -> bool,
) -> io::Result<Ending> {
    let began = Instant::now();
    let mut reported_at = began;
    loop {
        retry_on_intr(|| poll(&mut [PollFd::new(&output.pipe, PollFlags::IN)], Some(&LONGEST_POLL)))?;
        if output.read()? < BATCH_BYTES {
            thread::sleep(BATCH_PAUSE);
        }
        if let Some(status) = shell.try_wait()? {
            return Ok(Ending::Exited(status.code().unwrap_or(128 + status.signal().unwrap_or_default())));
        }
        if began.elapsed() >= limit {
            return Ok(Ending::TimedOut);
        }
        if reported_at.elapsed() >= PROGRESS_INTERVAL {
            if !progress(output.tail.masked()) {
                return Ok(Ending::Cancelled);
            }
            reported_at = Instant::now();
        }
    }
}

/// A process that ends the line and all its children when it is dropped, or when we are killed.
struct Watchdog {
    process: Child,
}

impl Watchdog {
    fn start(mark: Mark) -> Result<Self> {
        let (variable, number) = mark.variable();
        let process = spawn_in_session(
            Command::new("sh")
                .args(["-c", include_str!("watchdog.sh"), "telepathy-watchdog", variable, &number])
                .env_clear()
                .envs(std::env::var_os("PATH").map(|path| ("PATH", path)))
                .stdin(Stdio::piped())
                .stdout(Stdio::null())
                .stderr(Stdio::null()),
        )?;
        Ok(Self { process })
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        // Waiting closes its input, which sets it off.
        let _ = self.process.wait();
    }
}

struct Output {
    pipe: PipeReader,
    tail: Tail,
}

impl Output {
    fn read(&mut self) -> io::Result<usize> {
        let mut bytes = Vec::new();
        read_waiting(&mut self.pipe, &mut bytes).inspect(|_| self.tail.push(&bytes))
    }
}

#[cfg(test)]
mod tests;
