//! What only Linux has, and sysinfo therefore leaves out.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::sync::LazyLock;

use procfs::process::{LimitValue, Process, all_processes};
use rustix::process::{Pid, Resource, Rlimit, getrlimit, prlimit};

/// Identifies this process's pid namespace. A sandbox has its own.
pub fn own_namespace() -> u64 {
    static OWN: LazyLock<Option<u64>> = LazyLock::new(|| Some(fs::metadata("/proc/self/ns/pid").ok()?.ino()));
    OWN.unwrap_or(0)
}

/// Linux counts start times from boot. As dates, they would move whenever the clock is set.
pub fn start_epoch() -> u64 {
    sysinfo::System::boot_time().unwrap_or(0)
}

/// How many bytes a process and its descendants have written so far, to a terminal or anywhere else.
pub fn bytes_written(pid: i32) -> Option<u64> {
    let process = Process::new(pid).ok()?;
    let mut total = process.io().ok()?.wchar;
    for thread in process.tasks().ok()?.flatten() {
        for child in thread.children().unwrap_or_default() {
            total += bytes_written(child.cast_signed())?;
        }
    }
    Some(total)
}

/// Sets the soft limit on file locks, which the kernel passes on to children but does not enforce.
pub fn set_unused_limit(pid: i32, value: u64) {
    let limit = Rlimit { current: Some(value), ..getrlimit(Resource::Locks) };
    // Under a lower hard limit, the mark's variable has to do.
    let _ = prlimit(Pid::from_raw(pid), Resource::Locks, limit);
}

pub fn with_unused_limit(value: u64) -> Vec<i32> {
    let has_it = |process: &Process| {
        process
            .limits()
            .is_ok_and(|all| matches!(all.max_file_locks.soft_limit, LimitValue::Value(own) if own == value))
    };
    all_processes().into_iter().flatten().flatten().filter(has_it).map(|process| process.pid).collect()
}
