//! Drives the real binaries against real SQLite files. One test binary, so that it links once.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic, reason = "a test fails by panicking")]

mod asking;
mod binding;
mod board;
mod board_tasks;
mod care;
mod claims;
mod conditions;
mod console;
mod decisions;
mod delivery;
mod dialogs;
mod faults;
mod formats;
mod handoffs;
mod health;
mod hooks;
mod host_questions;
mod input;
mod last_words;
mod mail;
mod mailbox;
mod main_job;
mod mcp;
mod members;
mod memory;
mod pane_talk;
mod panes;
mod plans;
mod preferences;
mod reading;
mod reviewing;
mod roles;
mod scopes;
mod setup;
mod shipping;
mod shown;
mod shutdown;
mod stopping;
mod support;
mod team_view;
mod true_state;
mod typing;
mod usage;
mod wandering;
