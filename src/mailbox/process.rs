//! Processes as signs of presence: which ones a caller descends from, and whether one still runs.
//!
//! Linux tells this in `/proc`. Elsewhere nothing is known, and session ids have to do.

use std::fs;
use std::os::unix::fs::MetadataExt;

use crate::team::Process;

/// Programs that only stand between a host and what it runs.
const GO_BETWEENS: &[&str] = &["sh", "bash", "dash", "zsh", "fish", "ksh", "env", "timeout", "telepathy"];

pub struct Ancestor {
    pub process: Process,
    pub name: String,
    parent: i32,
}

/// This process's ancestors, nearest first.
pub fn ancestors() -> impl Iterator<Item = Ancestor> {
    let namespace = own_namespace();
    let parent = read(std::os::unix::process::parent_id().cast_signed(), namespace);
    std::iter::successors(parent, move |child| read(child.parent, namespace))
}

/// The program that started this one, looking past shells.
pub fn starter() -> Option<Ancestor> {
    ancestors().find(|ancestor| !GO_BETWEENS.contains(&ancestor.name.as_str()))
}

/// `None` when there is no telling from here.
pub fn is_running(process: Process) -> Option<bool> {
    let namespace = own_namespace();
    (namespace == process.namespace).then(|| read(process.pid, namespace).is_some_and(|now| now.process == process))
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
    let (parent, start) = (fields.next()?.parse().ok()?, fields.nth(17)?.parse().ok()?);
    Some(Ancestor { process: Process { pid, start, namespace }, name: name.to_owned(), parent })
}
