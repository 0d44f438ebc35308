//! The counterpart of `linux.rs`, for systems with no pid namespaces and no count of terminal output.

pub const fn own_namespace() -> u64 {
    0
}

/// Start times are dates here, and stay as they are when the clock is set.
pub const fn start_epoch() -> u64 {
    0
}

pub const fn bytes_written(_pid: i32) -> Option<u64> {
    None
}
