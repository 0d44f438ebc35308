//! Processes as signs of presence: which ones a caller descends from, and whether one still runs.
//!
//! Linux tells this in `/proc`. Elsewhere nothing is known, and session ids have to do.

use std::fs;
use std::os::unix::fs::MetadataExt;

use crate::team::session::Process;

/// Programs that only stand between a host and what it runs.
const GO_BETWEENS: &[&str] = &["env", "timeout", "telepathy"];
pub const SHELLS: &[&str] =
    &["sh", "ash", "bash", "dash", "zsh", "fish", "ksh", "mksh", "csh", "tcsh", "nu", "elvish", "xonsh", "pwsh"];

pub struct Ancestor {
    pub process: Process,
    pub name: String,
    parent: i32,
    /// The process group that has its terminal.
    foreground: i32,
}

/// This process's ancestors, nearest first.
pub fn ancestors() -> impl Iterator<Item = Ancestor> {
    let namespace = own_namespace();
    let parent = read(std::os::unix::process::parent_id().cast_signed(), namespace);
    std::iter::successors(parent, move |child| read(child.parent, namespace))
}

/// The program that started this one, looking past shells.
pub fn starter() -> Option<Ancestor> {
    ancestors().find(|ancestor| !GO_BETWEENS.iter().chain(SHELLS).any(|name| *name == ancestor.name))
}

/// `None` when there is no telling from here.
pub fn is_running(process: Process) -> Option<bool> {
    let namespace = own_namespace();
    (namespace == process.namespace).then(|| read(process.pid, namespace).is_some_and(|now| now.process == process))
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
    let namespace = own_namespace();
    let mut pid = read(pid, namespace)?.foreground;
    loop {
        let executable = fs::read_link(format!("/proc/{pid}/exe")).ok()?;
        let executable = executable.to_string_lossy().trim_end_matches(" (deleted)").to_owned();
        let is_shell = SHELLS.contains(&executable.rsplit('/').next()?);
        let line = fs::read(format!("/proc/{pid}/cmdline")).ok()?;
        let line = String::from_utf8_lossy(&line);
        let arguments: Vec<&str> = line.split_terminator('\0').skip(1).collect();
        let has_flag =
            |flag| arguments.iter().any(|word| word.starts_with('-') && !word.starts_with("--") && word.contains(flag));
        // A script that reads the terminal itself is the program, whatever it runs meanwhile.
        let only_starts = is_shell && has_flag('c') && !arguments.iter().any(|word| word.contains("read "));
        match children(pid)[..] {
            [child] if only_starts => pid = child,
            _ => {
                let has_script = arguments.iter().any(|word| !word.starts_with('-'));
                let takes_commands = !has_script
                    || has_flag('i')
                    || arguments.contains(&"--rcfile")
                    || arguments.contains(&"--init-file");
                return Some(Foreground {
                    process: read(pid, namespace)?.process,
                    executable,
                    is_shell: is_shell && takes_commands,
                });
            }
        }
    }
}

/// How many bytes a process and its descendants have written so far.
pub fn bytes_written(pid: i32) -> Option<u64> {
    let counters = fs::read_to_string(format!("/proc/{pid}/io")).ok()?;
    let own: u64 = counters.lines().find_map(|line| line.strip_prefix("wchar: "))?.parse().ok()?;
    children(pid).into_iter().try_fold(own, |sum, child| Some(sum + bytes_written(child)?))
}

fn children(pid: i32) -> Vec<i32> {
    let threads = fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
    let lists: String = threads.filter_map(|thread| fs::read_to_string(thread.path().join("children")).ok()).collect();
    lists.split_whitespace().filter_map(|child| child.parse().ok()).collect()
}

fn own_namespace() -> u64 {
    fs::metadata("/proc/self/ns/pid").map_or(0, |namespace| namespace.ino())
}

fn read(pid: i32, namespace: u64) -> Option<Ancestor> {
    let stat = fs::read(format!("/proc/{pid}/stat")).ok()?;
    let stat = String::from_utf8_lossy(&stat);
    // The name is in brackets, and may have brackets and spaces of its own.
    let (name, rest) = stat.split_once('(')?.1.rsplit_once(')')?;
    let mut fields = rest.split_whitespace();
    fields.next().filter(|state| *state != "Z")?;
    let (parent, foreground) = (fields.next()?.parse().ok()?, fields.nth(3)?.parse().ok()?);
    let start = fields.nth(13)?.parse().ok()?;
    Some(Ancestor { process: Process { pid, start, namespace }, name: name.to_owned(), parent, foreground })
}
