//! Messages, and finding them again.

pub mod archive;
pub mod digest;
pub mod message;
pub mod search;
