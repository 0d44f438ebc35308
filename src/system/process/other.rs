//! The counterpart of `linux.rs`, for systems that have none of that.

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

pub const fn set_unused_limit(_pid: i32, _value: u64) {}

pub const fn with_unused_limit(_value: u64) -> Vec<i32> {
    Vec::new()
}
