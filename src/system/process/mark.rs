//! How a process is known to be part of a check or a launch after it has lost its parent and left its session.

use std::hash::{BuildHasher, RandomState};

use super::{platform, table};
use crate::team::members::session::Process;

const VARIABLE: &str = "PROCESS_TREE_ID";
/// No system has larger process ids.
const PID_BITS: u32 = 22;

/// A number that every descendant inherits: in a variable, and on Linux also in a resource limit, which outlasts a
/// cleared environment. A child subreaper would keep orphans too, but a host would never reap them.
#[derive(Clone, Copy)]
pub struct Mark(u64);

impl Mark {
    pub fn random() -> Self {
        // The largest limits mean "unlimited".
        Self(RandomState::new().hash_one(std::process::id()) >> 2)
    }

    /// The one for all that `root` starts.
    pub const fn of(root: Process) -> Self {
        Self(root.start << PID_BITS | root.pid.cast_unsigned() as u64)
    }

    /// For the environment of the first process. That also needs [`Self::put_on`].
    pub fn variable(self) -> (&'static str, String) {
        (VARIABLE, self.0.to_string())
    }

    /// For a process that has started no other yet.
    pub fn put_on(self, pid: u32) {
        platform::set_unused_limit(pid.cast_signed(), self.0);
    }

    /// This reads every process.
    pub(super) fn carriers(self) -> Vec<i32> {
        let mut pids = table::with_variable(&format!("{VARIABLE}={}", self.0));
        pids.extend(platform::with_unused_limit(self.0));
        pids
    }
}
