//! Ending a process together with its descendants.

use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};

use super::{Mark, is_running, own, table};
use crate::team::members::session::Process;

/// How long processes get after each signal.
const GRACE: Duration = Duration::from_secs(3);
const POLL: Duration = Duration::from_millis(20);

pub struct Descendant {
    pub process: Process,
    pub name: String,
    pub arguments: Vec<String>,
}

/// Which processes end with a root although they have lost their parents. By default, none.
#[derive(Clone, Copy, Default)]
pub struct Orphans {
    /// Those in the session that the root leads.
    pub in_session: bool,
    /// Those that carry the root's [`Mark`].
    pub marked: bool,
}

/// Asks first, and then forces. A descendant that is `spared` keeps its own descendants too, as does this process.
/// Says whether all the others have ended.
pub fn end_tree(root: Process, orphans: Orphans, spared: impl Fn(&Descendant) -> bool) -> bool {
    let is_alive = |process: &Process| is_running(*process) == Some(true);
    let spared = |each: &Descendant| Some(each.process) == own() || spared(each);
    let mut tree = vec![root];
    // The id of a root that has ended may be another's by now.
    let has_session = orphans.in_session && is_alive(&root);
    for signal in [Signal::TERM, Signal::KILL] {
        tree.retain(is_alive);
        if orphans.marked {
            add(&mut tree, marked(root, spared), spared);
        }
        if has_session {
            add(&mut tree, table::orphans_in_session(root.pid), spared);
        }
        // Before any is signalled, since an orphan no longer shows whose it was.
        add_descendants(&mut tree, spared);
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

/// None if one of them is spared. That one passes the mark on to what it runs for others.
fn marked(root: Process, spared: impl Fn(&Descendant) -> bool) -> Vec<i32> {
    let pids = Mark::of(root).carriers();
    if pids.iter().copied().filter_map(describe).any(|each| spared(&each)) { Vec::new() } else { pids }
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
    for each in pids.into_iter().filter_map(describe) {
        if !tree.contains(&each.process) && !spared(&each) {
            tree.push(each.process);
        }
    }
}

fn describe(pid: i32) -> Option<Descendant> {
    let found = table::find(pid)?;
    Some(Descendant { process: found.process, name: found.name, arguments: super::arguments(found.process) })
}
