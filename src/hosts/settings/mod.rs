//! What telepathy adds to a host's settings, and how to add it to a text or take it out. `setup` writes the files.

mod edit;
mod entry;
mod json;
mod target;
mod toml;

pub use edit::{Edit, SCRIPT_MARK};
pub use entry::{Entry, is_our_hook_group};
pub use json::read as read_json;
pub use target::SetupTarget;

use crate::team::error::{Code, Error};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Add,
    Remove,
}

fn unparsable(cause: impl std::fmt::Display) -> Error {
    Code::BadInput.error(cause.to_string(), "No file was changed. Repair that one, then run setup again.")
}
