//! Other processes: which ones a caller descends from, whether one still runs, and ending one with all that it started.

mod mark;
#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "other.rs")]
mod platform;
mod table;
mod tree;

use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

pub use mark::Mark;
pub use platform::bytes_written;
pub use tree::{Descendant, Orphans, end_tree};

use super::program;
use crate::team::members::session::Process;

/// Programs that only stand between a host and what it runs.
const WRAPPERS: &[&str] = &["env", "timeout", "telepathy"];
pub const SHELLS: &[&str] =
    &["sh", "ash", "bash", "dash", "zsh", "fish", "ksh", "mksh", "csh", "tcsh", "nu", "elvish", "xonsh", "pwsh"];
const PS_TIMEOUT: Duration = Duration::from_secs(5);

pub struct Ancestor {
    pub process: Process,
    pub name: String,
    parent: Option<i32>,
}

/// This process's ancestors, nearest first.
pub fn ancestors() -> impl Iterator<Item = Ancestor> {
    let mut next = Some(std::os::unix::process::parent_id().cast_signed());
    std::iter::from_fn(move || {
        let ancestor = table::find(next?)?;
        next = ancestor.parent;
        Some(ancestor)
    })
}

/// The program that started this one, looking past shells.
pub fn starter() -> Option<Ancestor> {
    ancestors().find(|ancestor| !WRAPPERS.iter().chain(SHELLS).any(|name| *name == ancestor.name))
}

/// `None` for a process of another pid namespace, where its id means something else, and for one that is there but
/// cannot be inspected, as happens on macOS.
pub fn is_running(process: Process) -> Option<bool> {
    if process.namespace != platform::own_namespace() {
        return None;
    }
    match table::find(process.pid) {
        Some(found) => Some(found.process == process),
        None if !table::is_listed(process.pid) && takes_signals(process.pid) => None,
        None => Some(false),
    }
}

fn takes_signals(pid: i32) -> bool {
    rustix::process::Pid::from_raw(pid.max(0)).is_some_and(|pid| rustix::process::test_kill_process(pid).is_ok())
}

pub fn working_folder(process: Process) -> Option<PathBuf> {
    if is_running(process)? { table::working_folder(process.pid) } else { None }
}

pub fn working_folders() -> Vec<PathBuf> {
    table::working_folders()
}

/// The variables that a process was started with, or none if they cannot be read.
pub fn environment(process: Process) -> Vec<(String, String)> {
    table::environment(process.pid).unwrap_or_default()
}

pub fn own() -> Option<Process> {
    table::find(std::process::id().cast_signed()).map(|found| found.process)
}

/// As by Ctrl+Z. It keeps its locks, but does nothing until it is continued.
pub fn is_suspended(process: Process) -> bool {
    process.namespace == platform::own_namespace() && table::is_stopped(process.pid)
}

/// The arguments of each child of `parent` that is no older than this process.
pub fn younger_children(parent: Process) -> Vec<Vec<String>> {
    let Some(own) = own() else { return Vec::new() };
    children(parent).into_iter().filter(|child| child.process.start >= own.start).map(|child| child.arguments).collect()
}

/// None for a process that has ended, or is in another pid namespace.
pub fn children(parent: Process) -> Vec<Running> {
    if is_running(parent) != Some(true) {
        return Vec::new();
    }
    table::children(parent.pid).into_iter().filter_map(describe).collect()
}

pub fn arguments(process: Process) -> Vec<String> {
    table::command_line(process.pid).map(|(_, arguments)| arguments).unwrap_or_default()
}

pub struct Running {
    pub process: Process,
    pub arguments: Vec<String>,
    pub working_folder: Option<PathBuf>,
}

/// Every process of this name that can be inspected.
pub fn named(name: &str) -> Vec<Running> {
    table::named(name).into_iter().filter_map(describe).collect()
}

fn describe(pid: i32) -> Option<Running> {
    let (_, arguments) = table::command_line(pid)?;
    Some(Running { process: table::find(pid)?.process, arguments, working_folder: table::working_folder(pid) })
}

/// The program that reads a terminal.
pub struct Foreground {
    pub process: Process,
    pub executable: String,
    /// A shell that runs whatever it is given, as opposed to one that runs a script.
    pub is_shell: bool,
}

/// What reads the terminal that `pid` is on, looking past `sh -c`.
pub fn foreground(pid: i32) -> Option<Foreground> {
    let mut pid = foreground_group(pid)?;
    loop {
        let (executable, arguments) = table::command_line(pid)?;
        let is_shell = SHELLS.contains(&executable.rsplit('/').next()?);
        if is_shell
            && only_starts_a_program(&arguments)
            && let [child] = table::children(pid)[..]
        {
            pid = child;
            continue;
        }
        let process = table::find(pid)?.process;
        return Some(Foreground { process, executable, is_shell: is_shell && is_interactive(&arguments) });
    }
}

/// sysinfo does not report this, and `tcgetpgrp` answers only for the caller's own terminal.
fn foreground_group(pid: i32) -> Option<i32> {
    let arguments = ["-o", "tpgid=", "-p", &pid.to_string()];
    program::output(Command::new("ps").args(arguments), "", PS_TIMEOUT).ok()?.trim().parse().ok()
}

/// A `-c` script that reads the terminal itself is the program, whatever it runs meanwhile.
fn only_starts_a_program(shell_arguments: &[String]) -> bool {
    has_flag(shell_arguments, 'c') && !shell_arguments.iter().any(|word| word.contains("read "))
}

fn is_interactive(shell_arguments: &[String]) -> bool {
    let has_script = shell_arguments.iter().any(|word| !word.starts_with('-'));
    let has_startup_file = shell_arguments.iter().any(|word| word == "--rcfile" || word == "--init-file");
    !has_script || has_startup_file || has_flag(shell_arguments, 'i')
}

fn has_flag(arguments: &[String], flag: char) -> bool {
    arguments.iter().any(|word| word.starts_with('-') && !word.starts_with("--") && word.contains(flag))
}

#[cfg(test)]
mod tests {
    use std::process::Stdio;

    use super::*;

    fn own_process() -> Process {
        own().unwrap()
    }

    #[test]
    fn a_process_runs_until_it_ends() {
        let mut child = Command::new("cat").stdin(Stdio::piped()).spawn().unwrap();
        let process = table::find(child.id().cast_signed()).unwrap().process;
        assert_eq!(is_running(process), Some(true));
        child.wait().unwrap();
        assert_eq!(is_running(process), Some(false));
    }

    #[test]
    fn a_reused_id_is_another_process_and_another_namespace_is_not_judged() {
        let own = own_process();
        assert_eq!(is_running(Process { start: own.start + 100, ..own }), Some(false));
        assert_eq!(is_running(Process { namespace: own.namespace + 1, ..own }), None);
    }
}
