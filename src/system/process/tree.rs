//! Ending a process together with its descendants.

use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};

use super::{is_running, own, table};
use crate::team::members::session::Process;

/// How long processes get after each signal.
const GRACE: Duration = Duration::from_secs(3);
const POLL: Duration = Duration::from_millis(20);

pub struct Descendant {
    pub process: Process,
    pub name: String,
    pub arguments: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    Descendants,
    /// Also those that have lost their parents, and are still in the session that the root leads.
    Session,
}

/// Asks first, and then forces. A descendant that is `spared` keeps its own descendants too, as does this process.
/// Says whether all the others have ended.
pub fn end_tree(root: Process, reach: Reach, spared: impl Fn(&Descendant) -> bool) -> bool {
    let is_alive = |process: &Process| is_running(*process) == Some(true);
    let mut tree = vec![root];
    // The id of a root that has ended may be another's by now.
    let has_session = reach == Reach::Session && is_alive(&root);
    for signal in [Signal::TERM, Signal::KILL] {
        tree.retain(is_alive);
        if has_session {
            add(&mut tree, table::orphans_in_session(root.pid), &spared);
        }
        // Before any is signalled, since an orphan no longer shows whose it was.
        add_descendants(&mut tree, &spared);
        for pid in tree.iter().filter(|process| is_alive(process)).filter_map(|process| Pid::from_raw(process.pid)) {
            // One that refuses is found below.
            let _ = kill_process(pid, signal);
        }
        let began = Instant::now();
        while began.elapsed() < GRACE {
            if !tree.iter().any(is_alive) {
                return true;
            }
            std::thread::sleep(POLL);
        }
    }
    false
}

fn add_descendants(tree: &mut Vec<Process>, spared: impl Fn(&Descendant) -> bool) {
    let parents = table::parents();
    let mut next = 0;
    while let Some(parent) = tree.get(next).copied() {
        next += 1;
        add(tree, parents.iter().filter(|(_, of)| *of == parent.pid).map(|(pid, _)| *pid), &spared);
    }
}

fn add(tree: &mut Vec<Process>, pids: impl IntoIterator<Item = i32>, spared: impl Fn(&Descendant) -> bool) {
    for found in pids.into_iter().filter_map(table::find) {
        let arguments = table::command_line(found.process.pid).map(|(_, arguments)| arguments).unwrap_or_default();
        let child = Descendant { process: found.process, name: found.name, arguments };
        if Some(child.process) != own() && !tree.contains(&child.process) && !spared(&child) {
            tree.push(child.process);
        }
    }
}
