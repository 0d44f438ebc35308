//! The mailbox's files: formats, faults and maintenance.

mod cleanup;
mod faults;
mod formats;
mod mailbox;
mod maintenance;
mod secrets;
