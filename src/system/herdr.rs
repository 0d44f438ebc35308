//! herdr, through the commands that are the same before and after its 0.7.5.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use serde_json::Value;

use super::multiplexer::{Multiplexer, PaneFacts};
use super::program::{self, shell_word};
use crate::team::error::{Code, Result};
use crate::team::pane::{BlockReason, PaneAddress, Scope};
use crate::team::screen::Screen;

const TIMEOUT: Duration = Duration::from_secs(5);
const HISTORY_LINES: &str = "5000";

pub struct Herdr<'a> {
    pub socket: Option<&'a str>,
    pub workspace: &'a str,
}

/// The pane that this process is in.
pub fn own_pane() -> Option<PaneAddress> {
    let variable = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
    let scope = Scope::Herdr { socket: variable("HERDR_SOCKET_PATH"), workspace: variable("HERDR_WORKSPACE_ID")? };
    Some(PaneAddress { scope, id: variable("HERDR_PANE_ID").unwrap_or_default() })
}

impl Herdr<'_> {
    fn run(&self, arguments: &[&str]) -> Result<String> {
        let mut command = Command::new(std::env::var_os("HERDR_BIN_PATH").unwrap_or_else(|| "herdr".into()));
        command.envs(self.socket.map(|socket| ("HERDR_SOCKET_PATH", socket)));
        program::output(command.args(arguments), "", TIMEOUT)
    }

    fn result(&self, arguments: &[&str]) -> Result<Value> {
        let mut answer: Value = serde_json::from_str(&self.run(arguments)?).unwrap_or_default();
        answer.get_mut("result").map(Value::take).ok_or_else(unreadable)
    }
}

impl Multiplexer for Herdr<'_> {
    fn panes(&self) -> Result<Vec<PaneFacts>> {
        let listed = self.result(&["pane", "list", "--workspace", self.workspace])?;
        let own =
            listed["panes"].as_array().into_iter().flatten().filter(|pane| pane["workspace_id"] == self.workspace);
        Ok(own.map(facts).collect())
    }

    fn capture(&self, pane: &str) -> Result<Option<(PaneFacts, Screen)>> {
        let Some(facts) = self.panes()?.into_iter().find(|facts| facts.id == pane) else { return Ok(None) };
        let text = self.run(&["pane", "read", pane, "--source", "recent-unwrapped", "--lines", HISTORY_LINES])?;
        Ok(Some((facts, Screen { lines: text.lines().map(str::to_owned).collect(), ..Screen::default() })))
    }

    fn insert(&self, pane: &str, line: &str) -> Result<()> {
        self.run(&["pane", "send-text", pane, line]).map(drop)
    }

    fn press(&self, pane: &str, key: &str) -> Result<()> {
        self.run(&["pane", "send-keys", pane, key]).map(drop)
    }

    /// A new pane runs a shell. `exec` leaves none behind for mail to land in.
    fn split(&self, beside: Option<&str>, cwd: &Path, argv: &[String]) -> Result<String> {
        let beside = beside.map(str::to_owned).or(self.panes()?.pop().map(|pane| pane.id)).ok_or_else(unreadable)?;
        let split = self.result(&["pane", "split", &beside, "--direction", "down"])?;
        let id = split["pane"]["pane_id"].as_str().ok_or_else(unreadable)?;
        let words: Vec<String> = argv.iter().map(|word| shell_word(word)).collect();
        let line = format!("cd {} && exec {}", shell_word(&cwd.to_string_lossy()), words.join(" "));
        self.run(&["pane", "run", id, &line])?;
        Ok(id.to_owned())
    }

    fn focus(&self, pane: &str) -> Result<()> {
        Err(Code::WrongState.error("telepathy cannot move herdr's focus", format!("Go to pane {pane} yourself.")))
    }

    fn kill(&self, pane: &str) -> Result<()> {
        self.run(&["pane", "close", pane]).map(drop)
    }
}

fn facts(pane: &Value) -> PaneFacts {
    let text = |field: &str| match &pane[field] {
        Value::Number(number) => number.to_string(),
        value => value.as_str().unwrap_or_default().to_owned(),
    };
    PaneFacts {
        id: text("pane_id"),
        aliases: ["label", "name"].map(text).into_iter().filter(|alias| !alias.is_empty()).collect(),
        terminal: text("terminal_id"),
        program: text("agent"),
        cwd: text("cwd"),
        agent_block_reason: match pane["agent_status"].as_str() {
            Some("working") => Some(BlockReason::Busy),
            Some("blocked") => Some(BlockReason::NoPrompt),
            _ => None,
        },
        ..PaneFacts::default()
    }
}

fn unreadable() -> crate::team::error::Error {
    Code::System
        .error("herdr's answer is not the JSON that telepathy knows", "Check that herdr runs, and is 0.7.5 or later.")
}
