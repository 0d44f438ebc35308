//! Records a tool call for the Team view.

use super::Hook;
use crate::team::members::tool_call::{ToolCall, relative_to, subject_of};

pub fn record(hook: &Hook<'_>) {
    let input = hook.input;
    // A patch is better told by its files than by its text.
    let files = input.edited_files(hook.host).unwrap_or_default();
    let files: Vec<String> = files.iter().map(|file| relative_to(&input.cwd, &file.to_string_lossy())).collect();
    let subject = if files.is_empty() {
        relative_to(&input.cwd, subject_of(&input.tool_input).unwrap_or_default())
    } else {
        files.join(" ")
    };
    hook.agent.record_tool_call(&ToolCall::new(hook.agent.now(), &input.tool_name, &subject));
}
