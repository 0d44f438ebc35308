//! Runs a command whose output goes on to ours as it comes, and keeps the end of it.

use std::fs::File;
use std::io::{self, PipeReader, PipeWriter, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::{Mutex, PoisonError};
use std::thread;

use rustix::event::{PollFd, PollFlags, poll};
use rustix::fs::fstat;
use rustix::io::retry_on_intr;

use super::program::{read_waiting, run_to_end};
use super::tail::Tail;

/// Like [`run_to_end`]. The command's standard output goes to `out`, and its errors to ours.
pub fn run(mut command: Command, out: BorrowedFd<'_>, tail: &mut Tail) -> io::Result<ExitStatus> {
    let tail = Mutex::new(tail);
    let (exited, running) = io::pipe()?;
    thread::scope(|scope| {
        // Moved in, so that any return stops the relays.
        let _running = running;
        let relay_to = |target: BorrowedFd<'_>| -> io::Result<PipeWriter> {
            let (pipe, writer) = io::pipe()?;
            let (target, exited, tail) = (File::from(target.try_clone_to_owned()?), &exited, &tail);
            thread::Builder::new().spawn_scoped(scope, move || relay(pipe, target, exited, tail))?;
            Ok(writer)
        };
        let errors = relay_to(io::stderr().as_fd())?;
        // Two streams that go to one place keep their order only in one pipe.
        let identity = |fd: BorrowedFd<'_>| fstat(fd).map(|stat| (stat.st_dev, stat.st_ino));
        let output =
            if identity(out)? == identity(io::stderr().as_fd())? { errors.try_clone()? } else { relay_to(out)? };
        let status = run_to_end(command.stdout(output).stderr(errors));
        // It has our ends of the pipes.
        drop(command);
        status
    })
}

/// If `target` is closed, so is the pipe, and the command learns of it as it would have without us.
fn relay(mut pipe: PipeReader, mut target: File, exited: &PipeReader, tail: &Mutex<&mut Tail>) -> io::Result<()> {
    loop {
        let mut watched = [PollFd::new(&pipe, PollFlags::IN), PollFd::new(exited, PollFlags::IN)];
        retry_on_intr(|| poll(&mut watched, None))?;
        let is_closed = watched[0].revents().contains(PollFlags::HUP);
        let has_exited = !watched[1].revents().is_empty();
        let mut bytes = Vec::new();
        read_waiting(&mut pipe, &mut bytes)?;
        tail.lock().unwrap_or_else(PoisonError::into_inner).push(&bytes);
        target.write_all(&bytes)?;
        if is_closed {
            return Ok(());
        }
        if has_exited {
            // A background child still has the pipe, and would die at its next write once we are gone.
            return Command::new("cat").stdin(pipe).stdout(target).stderr(Stdio::null()).spawn().map(drop);
        }
    }
}
