//! What each call does and says, whichever front end it came through.

pub mod board;
pub mod brief;
pub mod claims;
pub mod mail;
pub mod maintenance;
pub mod members;
pub mod memory;
pub mod panes;
pub mod plans;
pub mod questions;
pub mod report;
pub mod shutdown;

/// The subcommand among a call's arguments, found without parsing the rest.
pub fn subcommand(mut arguments: impl Iterator<Item = String>) -> Option<String> {
    loop {
        match arguments.next()? {
            flag if matches!(flag.as_str(), "--as" | "--mailbox" | "--team") => drop(arguments.next()),
            flag if matches!(flag.as_str(), "-h" | "--help") => return None,
            flag if flag.starts_with('-') => {}
            subcommand => return Some(subcommand),
        }
    }
}
