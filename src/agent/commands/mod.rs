//! Every operation, stated once: its arguments, its rules of use and its code. A file holds a topic,
//! and lists the commands and tools that offer it.

mod arguments;
pub mod board;
pub mod brief;
mod child;
mod claims;
mod export_markdown;
mod handoff;
mod history;
mod launch;
pub mod mail;
mod maintenance;
pub mod members;
pub mod memory;
pub mod operation;
mod panes;
pub mod plans;
mod progress;
pub mod questions;
mod report;
mod review_text;
pub mod reviews;
mod setup;
mod shutdown;
pub mod tasks;
mod up;
mod verify;

use operation::{Access, Command, Tool};

/// In the order of `--help`.
pub fn all() -> impl Iterator<Item = &'static Command> {
    [
        members::COMMANDS,
        mail::COMMANDS,
        history::COMMANDS,
        board::COMMANDS,
        tasks::COMMANDS,
        plans::COMMANDS,
        reviews::COMMANDS,
        report::COMMANDS,
        questions::COMMANDS,
        claims::COMMANDS,
        shutdown::COMMANDS,
        memory::COMMANDS,
        brief::COMMANDS,
        handoff::COMMANDS,
        verify::COMMANDS,
        panes::COMMANDS,
        setup::COMMANDS,
        launch::COMMANDS,
        up::COMMANDS,
        maintenance::COMMANDS,
    ]
    .into_iter()
    .flatten()
}

pub fn tools() -> impl Iterator<Item = &'static Tool> {
    [
        members::TOOLS,
        mail::TOOLS,
        history::TOOLS,
        board::TOOLS,
        tasks::TOOLS,
        plans::TOOLS,
        reviews::TOOLS,
        questions::TOOLS,
        claims::TOOLS,
        shutdown::TOOLS,
        memory::TOOLS,
        brief::TOOLS,
    ]
    .into_iter()
    .flatten()
}

pub fn access_of_command(name: &str) -> Option<Access> {
    all().find(|command| command.name == name).map(|command| command.access)
}

/// `name` is what follows `telepathy_`.
pub fn access_of_tool(name: &str) -> Option<Access> {
    tools().find(|tool| tool.name == name).map(|tool| tool.access)
}

/// The subcommands that `setup` tells hosts to run without asking.
pub fn pre_allowed() -> impl Iterator<Item = &'static str> {
    all().filter(|command| command.access.pre_allowed).map(|command| command.name)
}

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
