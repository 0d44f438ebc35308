//! Drives the real binaries against real SQLite files. One test binary, so that it links once.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic, reason = "a test fails by panicking")]

mod console;
mod input;
mod mail;
mod mailbox;
mod main_job;
mod members;
mod plans;
mod shutdown;
mod support;
