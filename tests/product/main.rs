//! Drives the real binaries against real SQLite files. One test binary, so that it links once.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic, reason = "a test fails by panicking")]

mod cli;
mod console;
mod hosts;
mod mail;
mod members;
mod memory;
mod panes;
mod storage;
mod support;
mod work;
