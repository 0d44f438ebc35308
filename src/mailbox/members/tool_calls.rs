//! Each member's last tool calls, a line of JSON each in `presence/ID.calls`, so that a hook records one without SQL.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use crate::mailbox::{Agent, Mailbox};
use crate::system::private;
use crate::team::id::MemberId;
use crate::team::members::tool_call::ToolCall;

/// A file that outgrows the first size is cut to the second.
const MAX_BYTES: u64 = 64 << 10;
const KEPT_BYTES: u64 = 16 << 10;
/// More than the longest line.
const LINE_BYTES: u64 = 4 << 10;

impl Agent<'_> {
    /// A call that cannot be recorded is only missing from the console, which is no reason to fail it.
    pub fn record_tool_call(&self, call: &ToolCall) {
        let _ = append(&self.calls_file(self.id), call);
    }
}

impl Mailbox {
    /// Oldest first.
    pub fn tool_calls(&self, member: MemberId) -> Vec<ToolCall> {
        let lines = tail(&self.calls_file(member), KEPT_BYTES).unwrap_or_default();
        lines.lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
    }

    pub(super) fn last_tool_call(&self, member: MemberId) -> Option<ToolCall> {
        serde_json::from_str(tail(&self.calls_file(member), LINE_BYTES).ok()?.lines().next_back()?).ok()
    }

    pub(super) fn calls_file(&self, member: MemberId) -> PathBuf {
        self.folder.presence().join(format!("{}.calls", member.0))
    }
}

fn append(path: &Path, call: &ToolCall) -> io::Result<()> {
    let mut file = private::file().append(true).open(path)?;
    // One write, so that the lines of parallel calls do not mix.
    file.write_all(format!("{}\n", serde_json::to_string(call)?).as_bytes())?;
    if file.metadata()?.len() > MAX_BYTES {
        private::write(path, tail(path, KEPT_BYTES)?)?;
    }
    Ok(())
}

/// The first line may be cut, and then does not parse.
fn tail(path: &Path, bytes: u64) -> io::Result<String> {
    let mut file = File::open(path)?;
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(bytes)))?;
    let mut tail = Vec::new();
    file.read_to_end(&mut tail)?;
    Ok(String::from_utf8_lossy(&tail).into_owned())
}
