//! Tests that the CLI and MCP offer the same, apart from what is listed here.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::commands::operation::Tool;
use super::{cli, commands, mcp};

/// These run programs, write files or never end, and the server is outside the agent's sandbox.
/// `whoami` is in the reply to `start`, and `mem purge` is only ever refused. `report` is for the person to read.
const ONLY_COMMANDS: &[&str] = &[
    "turn",
    "verify",
    "pane",
    "watch",
    "setup",
    "launch",
    "up",
    "doctor",
    "export",
    "import",
    "backup",
    "prune",
    "report",
    "whoami",
    "mem purge",
];

/// Flags for a shell. `read --discard` is the tool `ack`'s `target`.
const ONLY_FLAGS: &[&str] = &["file", "oneline", "idle", "suggest", "quiet", "clear", "discard"];

/// `target` is `read --discard`, and the others are the finer points of a profile.
const ONLY_TOOL_ARGUMENTS: &[&str] = &["target", "communication", "focus"];

/// Commands whose tool, or tool and action, goes by another name.
const TOOL_NAMES: &[(&str, &str)] = &[
    ("join", "start"),
    ("leave", "shutdown leave"),
    ("end", "shutdown end"),
    ("group", "group"),
    ("send", "send_to"),
    ("show", "history"),
    ("blockers", "status"),
    ("decide", "status"),
    ("milestone", "status"),
    ("claim", "claim claim"),
    ("release", "claim release"),
    ("claims", "claim list"),
    ("handoff propose", "mem"),
    ("handoff done", "mem done"),
];

/// A command's argument, and what a tool calls it.
const ARGUMENT_NAMES: &[(&str, &str)] = &[
    ("skills", "preferredSkills"),
    ("text", "content"),
    ("text", "reason"),
    ("text", "nextMilestone"),
    ("texts", "blockers"),
    ("next", "nextTask"),
    ("revises", "id"),
    ("base_version", "ifVersion"),
];

/// Each command that has no subcommands, with its arguments and those of the commands above it.
fn leaves(command: &clap::Command, path: &str, inherited: &[clap::Arg]) -> Vec<(String, Vec<clap::Arg>)> {
    let mut found = Vec::new();
    for sub in command.get_subcommands().filter(|sub| sub.get_name() != "help") {
        let path = format!("{path} {}", sub.get_name()).trim().to_owned();
        let arguments: Vec<clap::Arg> = inherited.iter().chain(sub.get_arguments()).cloned().collect();
        if sub.has_subcommands() {
            found.extend(leaves(sub, &path, &arguments));
        } else {
            found.push((path, arguments));
        }
    }
    found
}

/// The names of the values that a schema takes, at any depth.
fn properties(schema: &Value) -> Vec<String> {
    let mut names = Vec::new();
    for (name, property) in schema["properties"].as_object().into_iter().flatten() {
        let nested = properties(property.get("items").unwrap_or(property));
        if nested.is_empty() && name != "action" {
            names.push(name.clone());
        }
        names.extend(nested);
    }
    names
}

fn is_under(path: &str, command: &str) -> bool {
    format!("{path} ").starts_with(&format!("{command} "))
}

fn is_same(argument: &clap::Arg, property: &str) -> bool {
    let id = argument.get_id().as_str();
    id.replace('_', "").eq_ignore_ascii_case(property)
        || argument.get_long() == Some(property)
        || ARGUMENT_NAMES.contains(&(id, property))
}

#[test]
fn commands_and_tools_offer_the_same() {
    let mut parser = cli::parser(&commands::all().collect::<Vec<_>>());
    parser.build();
    let everywhere: Vec<&clap::Id> = parser.get_arguments().map(clap::Arg::get_id).collect();
    let tools: Vec<(String, Value)> =
        mcp::tool_list().iter().map(|tool| (tool.name.replace(Tool::PREFIX, ""), json!(*tool.input_schema))).collect();

    // Whatever a command offers is struck off. `send` is `send_to` with no recipient.
    let mut only_in_tools = BTreeSet::new();
    for (name, schema) in tools.iter().filter(|(name, _)| name != "send") {
        only_in_tools.insert(name.clone());
        for action in schema["properties"]["action"]["enum"].as_array().into_iter().flatten() {
            only_in_tools.insert(format!("{name} {}", action.as_str().unwrap()));
        }
        let arguments = properties(schema).into_iter().filter(|each| !ONLY_TOOL_ARGUMENTS.contains(&each.as_str()));
        only_in_tools.extend(arguments.map(|argument| format!("{name}.{argument}")));
    }
    // A tool can update the status along with a message, which takes two commands.
    for argument in properties(&tools.iter().find(|(name, _)| name == "status").unwrap().1) {
        only_in_tools.remove(&format!("send_to.{argument}"));
    }
    let offered = only_in_tools.clone();

    for (path, arguments) in leaves(&parser, "", &[]) {
        if ONLY_COMMANDS.iter().any(|command| is_under(&path, command)) {
            continue;
        }
        let renamed = TOOL_NAMES.iter().find(|(command, _)| is_under(&path, command));
        let candidates = [renamed.map_or(path.as_str(), |(_, tool)| tool).to_owned(), path.replace(' ', "_")];
        let call = candidates.iter().find(|call| offered.contains(*call));
        assert!(call.is_some(), "no tool does `{path}`");
        let call = call.unwrap();
        let (name, schema) = tools.iter().find(|(name, _)| is_under(call, name)).unwrap();
        only_in_tools.remove(call);
        only_in_tools.remove(name);
        for argument in arguments {
            let id = argument.get_id();
            if everywhere.contains(&id) || ONLY_FLAGS.contains(&id.as_str()) {
                continue;
            }
            let same: Vec<String> = properties(schema).into_iter().filter(|each| is_same(&argument, each)).collect();
            assert!(!same.is_empty(), "the tool {name} lacks `{path}`'s {id}");
            for property in same {
                only_in_tools.remove(&format!("{name}.{property}"));
            }
        }
    }
    assert!(only_in_tools.is_empty(), "no command offers {only_in_tools:?}");
}
