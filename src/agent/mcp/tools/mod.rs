//! The tools: for each its description, its arguments and the call that it makes.

mod mail;
mod memory;
mod team;
mod work;

use super::schema::{Argument, Arguments};
use crate::agent::session::Call;
use crate::agent::waiting::Step;
use crate::team::error::Result;

pub use team::params;

pub const START: &str = "telepathy_start";
pub const LIST: &str = "telepathy_list";

pub struct Tool {
    pub name: &'static str,
    pub description: &'static str,
    pub arguments: &'static [Argument],
    /// The commands that do the same, as replies mention them.
    commands: &'static [&'static str],
    pub run: fn(Call<'_>, &Arguments) -> Result<Step>,
}

pub fn all() -> impl Iterator<Item = &'static Tool> {
    [team::TOOLS, mail::TOOLS, work::TOOLS, memory::TOOLS].into_iter().flatten()
}

/// Replies give the next step as a command. This adds the tool that does the same.
pub fn name_the_tools(text: &str) -> String {
    let tool_for = |code: &str| {
        let command = code.strip_prefix("telepathy ")?;
        let matching = all().flat_map(|tool| tool.commands.iter().map(move |known| (known, tool.name)));
        matching
            .filter(|(known, _)| command.starts_with(**known))
            .max_by_key(|(known, _)| known.len())
            .map(|(_, name)| name)
    };
    let lines = text.split('\n').map(|line| {
        let mut named = String::new();
        for (index, part) in line.split_inclusive('`').enumerate() {
            named.push_str(part);
            // Quoted text is someone else's, and stays as they wrote it.
            if let Some(tool) = tool_for(part).filter(|_| index % 2 == 1 && !line.starts_with(['│', '['])) {
                named.push_str(&format!(" (tool: {tool})"));
            }
        }
        named
    });
    lines.collect::<Vec<_>>().join("\n")
}
