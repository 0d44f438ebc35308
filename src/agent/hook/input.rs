//! A hook's standard input, in any host's spelling.

use std::io::Read;
use std::path::PathBuf;

use serde_json::Value;

use crate::agent::hosts::Host;
use crate::services::locate;
use crate::team::error::{Code, Context, Result};
use crate::team::session::HostName;

/// A tool's input and output can hold whole files.
const MOST_BYTES: u64 = 64 << 20;
const PATCH_HEADERS: [&str; 4] = ["*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "];

/// A field that is missing, or of an unexpected type, is empty.
#[derive(Debug, Default)]
pub struct Input {
    pub session_id: String,
    pub cwd: PathBuf,
    pub source: String,
    pub reason: String,
    pub notification_type: String,
    pub tool_name: String,
    pub tool_input: Value,
    /// All of it, for what only one host sends.
    pub raw: Value,
}

impl Input {
    pub fn read() -> Result<Self> {
        let mut bytes = Vec::new();
        std::io::stdin().lock().take(MOST_BYTES).read_to_end(&mut bytes).context("read the hook's input")?;
        Self::parse(&bytes)
    }

    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let bad = |cause: &dyn std::fmt::Display| {
            Code::BadInput.error(format!("bad hook input: {cause}"), "Run `telepathy setup`.")
        };
        let mut raw: Value = serde_json::from_slice(bytes).map_err(|cause| bad(&cause))?;
        let arguments =
            ["tool_input", "toolArgs"].iter().find_map(|name| raw.get_mut(name).map(Value::take)).unwrap_or_default();
        let text =
            |names: &[&str]| names.iter().find_map(|name| raw.get(name)?.as_str()).unwrap_or_default().to_owned();
        let session_id = text(&["session_id", "sessionId"]);
        if session_id.is_empty() || session_id.len() > 256 || session_id.starts_with('-') {
            return Err(bad(&"it has no usable session id"));
        }
        Ok(Self {
            session_id,
            cwd: Some(PathBuf::from(text(&["cwd"]))).filter(|cwd| cwd.is_absolute()).unwrap_or_else(locate::cwd),
            source: text(&["source"]),
            reason: text(&["reason"]),
            notification_type: text(&["notification_type"]),
            tool_name: text(&["tool_name", "toolName"]),
            // The arguments may come as JSON in a string.
            tool_input: arguments.as_str().and_then(|json| serde_json::from_str(json).ok()).unwrap_or(arguments),
            raw,
        })
    }

    /// Where the session was started. `cwd` follows the agent's `cd`, even out of the repository.
    pub fn project_folder(&self) -> PathBuf {
        locate::env("CLAUDE_PROJECT_DIR").map_or_else(|| self.cwd.clone(), PathBuf::from)
    }

    /// Copilot and Cursor also run the hooks in Claude's settings, and ignore most replies.
    pub fn is_from_another_host(&self, host: HostName) -> bool {
        let is_copilot = self.raw.get("timestamp").is_some() && self.raw.get("permission_mode").is_none();
        host == HostName::Claude && (is_copilot || self.raw.get("conversation_id").is_some())
    }

    pub fn is_subagent(&self) -> bool {
        self.raw["agent_id"].is_string()
    }

    pub fn argument(&self, name: &str) -> Option<&str> {
        self.tool_input.get(name)?.as_str()
    }

    pub fn shell_command(&self, host: &Host) -> Option<&str> {
        self.argument("command").filter(|_| self.tool_name == host.shell_tool)
    }

    /// The files that the tool call edits. `None` if it is no edit.
    pub fn edited_files(&self, host: &Host) -> Option<Vec<PathBuf>> {
        host.edit_tools.contains(&self.tool_name.as_str()).then_some(())?;
        let named =
            ["file_path", "filePath", "path", "notebook_path"].into_iter().filter_map(|name| self.argument(name));
        let patches = ["command", "input", "patch", "patchText"].into_iter().filter_map(|name| self.argument(name));
        let lines = patches.chain(self.tool_input.as_str()).flat_map(str::lines);
        let patched = lines.filter_map(|line| PATCH_HEADERS.iter().find_map(|header| line.trim().strip_prefix(header)));
        Some(named.chain(patched).map(|path| self.cwd.join(path)).collect())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::agent::hook::shell::lone_telepathy_command;
    use crate::agent::hosts;

    const FIELDS: &[&str] =
        &["session_id", "cwd", "tool_name", "tool_input", "toolArgs", "command", "file_path", "agent_id"];
    const TEXTS: &[&str] =
        &["s1", "Bash", "Edit", "apply_patch", "*** Add File: ", "telepathy send <<'", "{\"command\": 1}"];

    fn json() -> impl Strategy<Value = Value> {
        let text =
            (prop::sample::select(TEXTS), ".{0,4}").prop_map(|(known, more)| Value::from(format!("{known}{more}")));
        let leaf =
            prop_oneof![text, prop::sample::select(TEXTS).prop_map(Value::from), any::<i64>().prop_map(Value::from)];
        leaf.prop_recursive(3, 24, 6, |inner| {
            prop_oneof![
                1 => prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
                4 => prop::collection::vec((prop::sample::select(FIELDS), inner), 0..8).prop_map(Value::from_iter),
            ]
        })
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(1000))]

        #[test]
        fn any_input_has_a_session_or_is_refused(json in json(), noise in prop::option::weighted(0.1, any::<Vec<u8>>())) {
            match Input::parse(&noise.unwrap_or_else(|| json.to_string().into_bytes())) {
                Err(error) => prop_assert_eq!(error.code, Code::BadInput),
                Ok(input) => {
                    prop_assert!(!input.session_id.is_empty() && input.cwd.is_absolute());
                    for host in hosts::ALL {
                        prop_assert!(input.edited_files(host).unwrap_or_default().iter().all(|file| file.is_absolute()));
                        let own = input.shell_command(host).filter(|command| lone_telepathy_command(command).is_some());
                        prop_assert!(own.is_none_or(|command| command.contains("telepathy")));
                    }
                }
            }
        }
    }
}
