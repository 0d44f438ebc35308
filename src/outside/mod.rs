//! Other programs, and the files they keep.

pub mod git;
