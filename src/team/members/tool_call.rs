//! A tool call in a few words, such as `Bash cargo test` or `Edit src/auth.rs`.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::team::time::Time;
use crate::text::{Masked, clip_bytes, one_line, truncate};

/// The arguments that say best what a call is about, the most telling first.
const SUBJECT_ARGUMENTS: [&str; 10] =
    ["command", "file_path", "filePath", "notebook_path", "pattern", "path", "url", "query", "skill", "description"];
const SUBJECT_CELLS: usize = 160;
pub const SUBJECT_BYTES: usize = 1000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ToolCall {
    pub at: Time,
    pub tool: String,
    /// One line, with secrets masked. Empty if the arguments suggest none.
    pub subject: String,
}

impl ToolCall {
    pub fn new(at: Time, tool: &str, subject: &str) -> Self {
        let masked = Masked::head(subject.trim(), SUBJECT_BYTES);
        let words = one_line(&masked).split_whitespace().collect::<Vec<_>>().join(" ");
        Self { at, tool: tool_name(tool), subject: truncate(&words, SUBJECT_CELLS).into_owned() }
    }

    pub fn label(&self) -> String {
        format!("{} {}", self.tool, self.subject).trim_end().to_owned()
    }
}

pub fn tool_name(name: &str) -> String {
    clip_bytes(&one_line(name), 64).to_owned()
}

pub fn subject_of(arguments: &Value) -> Option<&str> {
    SUBJECT_ARGUMENTS.iter().find_map(|name| arguments[name].as_str())
}

/// A path inside `folder` without that part, and any other text as it is.
pub fn relative_to(folder: &Path, subject: &str) -> String {
    match Path::new(subject).strip_prefix(folder) {
        Ok(inside) if !inside.as_os_str().is_empty() => inside.to_string_lossy().into_owned(),
        _ => subject.to_owned(),
    }
}
