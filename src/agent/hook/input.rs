//! A hook's standard input, in the spelling that most hosts share.

use std::io::Read;
use std::path::PathBuf;

use serde_json::Value;

use crate::hosts::Host;
use crate::services::locate;
use crate::team::error::{Code, Context, Result};
use crate::team::limits;
use crate::text::parse_bounded;

/// A tool's input and output can hold whole files.
const MOST_BYTES: u64 = 64 << 20;
/// What edit tools call the file that they change, or the patch that names the files.
const PATH_ARGUMENTS: [&str; 4] = ["file_path", "filePath", "path", "notebook_path"];
const PATCH_ARGUMENTS: [&str; 4] = ["command", "input", "patch", "patchText"];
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
    pub is_subagent: bool,
    /// All of it, for what only one host sends.
    pub raw: Value,
    /// It had too many values to keep them all.
    pub is_partial: bool,
}

impl Input {
    /// `None` if it comes from another host than the one that the hook was set up for.
    pub fn read(host: &Host) -> Result<Option<Self>> {
        let mut bytes = Vec::new();
        std::io::stdin().lock().take(MOST_BYTES).read_to_end(&mut bytes).context("read the hook's input")?;
        Self::parse(host, &bytes)
    }

    fn parse(host: &Host, bytes: &[u8]) -> Result<Option<Self>> {
        let bad = |cause: &dyn std::fmt::Display| {
            Code::BadInput.error(format!("bad hook input: {cause}"), "Run `telepathy setup`.")
        };
        let (mut raw, is_whole) = parse_bounded(bytes).map_err(|cause| bad(&cause))?;
        if (host.quirks.is_foreign_input)(&raw) {
            return Ok(None);
        }
        (host.quirks.normalize_input)(&mut raw);
        let tool_input = raw.get_mut("tool_input").map(Value::take).unwrap_or_default();
        let text = |name: &str| raw[name].as_str().unwrap_or_default().to_owned();
        let session_id = text("session_id");
        if session_id.is_empty() || session_id.len() > 256 || session_id.starts_with('-') {
            return Err(bad(&"it has no usable session id"));
        }
        let cwd = PathBuf::from(text("cwd"));
        Ok(Some(Self {
            session_id,
            cwd: if cwd.is_absolute() { cwd } else { locate::cwd() },
            source: text("source"),
            reason: text("reason"),
            notification_type: text("notification_type"),
            tool_name: text("tool_name"),
            tool_input,
            is_subagent: raw["agent_id"].is_string(),
            raw,
            is_partial: !is_whole,
        }))
    }

    /// At a start: the conversation follows another in the same session.
    pub fn continues(&self) -> bool {
        matches!(self.source.as_str(), "clear" | "resume" | "compact" | "fork")
    }

    /// At an end: another conversation will follow in the same session.
    pub fn will_continue(&self) -> bool {
        matches!(self.reason.as_str(), "clear" | "resume")
    }

    /// The host's id for the subagent, where it gives one.
    pub fn subagent_id(&self) -> Option<&str> {
        self.raw["agent_id"].as_str()
    }

    pub fn argument(&self, name: &str) -> Option<&str> {
        self.tool_input.get(name)?.as_str()
    }

    pub fn shell_command(&self, host: &Host) -> Option<&str> {
        if self.tool_name == host.shell_tool { self.argument("command") } else { None }
    }

    /// The files that the tool call edits. `None` if it is no edit.
    pub fn edited_files(&self, host: &Host) -> Option<Vec<PathBuf>> {
        if !host.edit_tools.contains(&self.tool_name.as_str()) {
            return None;
        }
        let named = PATH_ARGUMENTS.into_iter().filter_map(|name| self.argument(name));
        let patches = PATCH_ARGUMENTS.into_iter().filter_map(|name| self.argument(name));
        let lines = patches.chain(self.tool_input.as_str()).flat_map(str::lines);
        let patched = lines.filter_map(|line| PATCH_HEADERS.iter().find_map(|header| line.trim().strip_prefix(header)));
        // One past the limit shows that there are too many.
        Some(named.chain(patched).take(limits::EDITED_FILES + 1).map(|path| self.cwd.join(path)).collect())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::agent::hook::shell::lone_telepathy_command;
    use crate::hosts;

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
            let bytes = noise.unwrap_or_else(|| json.to_string().into_bytes());
            for host in hosts::ALL {
                match Input::parse(host, &bytes) {
                    Err(error) => prop_assert_eq!(error.code, Code::BadInput),
                    Ok(input) => {
                        let input = input.expect("nothing generated marks another host");
                        prop_assert!(!input.session_id.is_empty() && input.cwd.is_absolute());
                        prop_assert!(input.edited_files(host).unwrap_or_default().iter().all(|file| file.is_absolute()));
                        let own = input.shell_command(host).filter(|command| lone_telepathy_command(command).is_some());
                        prop_assert!(own.is_none_or(|command| command.contains("telepathy")));
                    }
                }
            }
        }
    }
}
