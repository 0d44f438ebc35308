//! The mailbox's files: formats, faults and maintenance.

mod ageing;
mod cleanup;
mod faults;
mod formats;
mod mailbox;
mod maintenance;
mod secrets;
