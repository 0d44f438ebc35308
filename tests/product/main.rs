//! Drives the real binaries against real SQLite files. One test binary, so that it links once.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic, reason = "a test fails by panicking")]

mod asking;
mod board;
mod claims;
mod console;
mod health;
mod input;
mod mail;
mod mailbox;
mod main_job;
mod members;
mod plans;
mod roles;
mod shutdown;
mod support;
