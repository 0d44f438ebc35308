//! herdr, through its command line as of 0.8.

use std::cell::RefCell;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use serde_json::Value;

use super::ansi::Styled;
use super::env;
use super::multiplexer::{Multiplexer, PaneFacts};
use super::process::SHELLS;
use super::program::{self, shell_word};
use crate::team::error::{Code, Error, Result};
use crate::team::panes::pane::{BlockReason, PaneAddress, PaneScope};
use crate::team::panes::screen::Screen;
use crate::text::headline;

const TIMEOUT: Duration = Duration::from_secs(5);
/// herdr reads a full-screen agent's history by scrolling it, which takes up to 15 s.
const SCROLLING_TIMEOUT: Duration = Duration::from_secs(20);
/// The most that herdr gives.
const HISTORY_LINES: &str = "1000";
/// A terminal may hand over longer text in pieces, in bytes.
const LONGEST_TYPED: usize = 1000;
/// The errors that say a pane is not there.
const GONE: [&str; 3] = ["pane_not_found", "workspace_not_found", "server_not_running"];

pub struct Herdr<'a> {
    socket: Option<&'a str>,
    workspace: &'a str,
    /// What scrolling has brought up, while it is being read.
    scrolled: RefCell<Option<String>>,
}

/// The pane that this process is in.
pub fn own_pane() -> Option<PaneAddress> {
    let scope = PaneScope::Herdr { socket: env("HERDR_SOCKET_PATH"), workspace: env("HERDR_WORKSPACE_ID")? };
    Some(PaneAddress { scope, id: env("HERDR_PANE_ID").unwrap_or_default() })
}

/// Where this process's pane is now. A pane that is moved gets a new id, and its environment keeps the old one.
pub fn after_moves(own: PaneAddress) -> PaneAddress {
    let PaneScope::Herdr { socket, workspace } = &own.scope else { return own };
    // With no id to go by, herdr would answer with the pane that has the focus.
    if own.id.is_empty() {
        return own;
    }
    let current =
        Herdr::new(socket.as_deref(), workspace).result(&["pane", "current", "--current"]).unwrap_or_default();
    match (current["pane"]["workspace_id"].as_str(), current["pane"]["pane_id"].as_str()) {
        (Some(workspace), Some(id)) => PaneAddress {
            scope: PaneScope::Herdr { socket: socket.clone(), workspace: workspace.to_owned() },
            id: id.to_owned(),
        },
        _ => own,
    }
}

impl<'a> Herdr<'a> {
    pub const fn new(socket: Option<&'a str>, workspace: &'a str) -> Self {
        Self { socket, workspace, scrolled: RefCell::new(None) }
    }

    /// `None` if the pane, its workspace or the server is gone.
    fn ask(&self, arguments: &[&str], timeout: Duration) -> Result<Option<String>> {
        // An upgrade may have removed the program that the pane was started by.
        let named = std::env::var_os("HERDR_BIN_PATH").filter(|path| Path::new(path).is_file());
        let mut command = Command::new(named.unwrap_or_else(|| "herdr".into()));
        command.envs(self.socket.map(|socket| ("HERDR_SOCKET_PATH", socket)));
        let stderr = match program::outcome(command.args(arguments), "", timeout)? {
            Ok(output) => return Ok(Some(output)),
            Err(stderr) => stderr,
        };
        let answer: Value = serde_json::from_str(&stderr).unwrap_or_default();
        if GONE.iter().any(|code| answer["error"]["code"] == *code) {
            return Ok(None);
        }
        let cause = headline(answer["error"]["message"].as_str().unwrap_or(&stderr));
        Err(Code::System.error(format!("herdr failed: {cause}"), "Check that it is 0.8 or later, and try again."))
    }

    fn run(&self, arguments: &[&str]) -> Result<String> {
        self.ask(arguments, TIMEOUT)?.ok_or_else(gone)
    }

    /// `Null` if what it asks about is gone.
    fn result(&self, arguments: &[&str]) -> Result<Value> {
        let Some(answer) = self.ask(arguments, TIMEOUT)? else { return Ok(Value::Null) };
        let mut answer: Value = serde_json::from_str(&answer).unwrap_or_default();
        answer.get_mut("result").map(Value::take).ok_or_else(unreadable)
    }

    fn listed(&self) -> Result<Vec<Value>> {
        let listed = self.result(&["pane", "list", "--workspace", self.workspace])?;
        let panes = listed["panes"].as_array().into_iter().flatten();
        Ok(panes.filter(|pane| pane["workspace_id"] == self.workspace).cloned().collect())
    }

    /// `None` if the pane has gone meanwhile.
    fn facts(&self, pane: &Value) -> Result<Option<PaneFacts>> {
        let id = text(&pane["pane_id"]);
        let processes = self.result(&["pane", "process-info", "--pane", &id])?;
        let Some(info) = processes.get("process_info") else { return Ok(None) };
        let foreground = info["foreground_processes"].as_array().map_or(&[][..], Vec::as_slice);
        // A login shell's name starts with a dash.
        let name = |process: &Value| text(&process["name"]).trim_start_matches('-').to_owned();
        let leader = foreground.iter().find(|process| process["pid"] == info["foreground_process_group_id"]);
        let running = leader.or(foreground.first()).map(name).unwrap_or_default();
        // herdr may still name an agent that has ended.
        let only_shells = foreground.iter().all(|process| SHELLS.contains(&name(process).as_str()));
        let agent = if only_shells { None } else { pane["agent"].as_str() };
        let is_scrolled = pane["scroll"]["offset_from_bottom"].as_u64().is_some_and(|rows| rows > 0);
        Ok(Some(PaneFacts {
            id,
            aliases: ["label", "name"]
                .map(|field| text(&pane[field]))
                .into_iter()
                .filter(|alias| !alias.is_empty())
                .collect(),
            terminal: text(&pane["terminal_id"]),
            pid: info["shell_pid"].as_i64().and_then(|pid| pid.try_into().ok()),
            program: agent.map_or(running, str::to_owned),
            cwd: text(&pane["cwd"]),
            block_reason: is_scrolled.then_some(BlockReason::CopyMode),
            agent_block_reason: match pane["agent_status"].as_str() {
                Some("working") => Some(BlockReason::Busy),
                Some("blocked") => Some(BlockReason::NoPrompt),
                _ => None,
            },
        }))
    }

    fn read(&self, pane: &str, format: &str, timeout: Duration) -> Result<Option<String>> {
        let source = ["--source", "recent-unwrapped", "--lines", HISTORY_LINES, "--format", format];
        self.ask(&[&["pane", "read", pane][..], &source].concat(), timeout)
    }
}

impl Multiplexer for Herdr<'_> {
    fn panes(&self) -> Result<Vec<PaneFacts>> {
        let mut panes = self.listed()?;
        // Only the list of agents has their names.
        let agents = self.result(&["agent", "list"])?;
        for agent in agents["agents"].as_array().into_iter().flatten() {
            if let Some(pane) = panes.iter_mut().find(|pane| pane["pane_id"] == agent["pane_id"]) {
                pane["name"] = agent["name"].clone();
            }
        }
        panes.iter().filter_map(|pane| self.facts(pane).transpose()).collect()
    }

    fn capture(&self, pane: &str) -> Result<Option<(PaneFacts, Screen)>> {
        let Some(listed) = self.listed()?.into_iter().find(|each| text(&each["pane_id"]) == pane) else {
            return Ok(None);
        };
        let Some(facts) = self.facts(&listed)? else { return Ok(None) };
        let capture = match self.scrolled.borrow().clone() {
            Some(scrolled) => Some(scrolled),
            // Unlike text, this format never scrolls the agent's view, and it shows what is dim.
            None => self.read(pane, "ansi", TIMEOUT)?,
        };
        let Some(capture) = capture else { return Ok(None) };
        let lines = Styled::lines(&capture);
        let screen = Screen {
            dim_tails: lines.iter().enumerate().filter_map(|(index, line)| Some((index, line.dim_tail()?))).collect(),
            lines: lines.into_iter().map(|line| line.text).collect(),
            // herdr does not say. An agent that it knows may be, and any other cannot be scrolled.
            full_screen: listed["agent"].is_string(),
            ..Screen::default()
        };
        Ok(Some((facts, screen)))
    }

    fn enlarged(&self, pane: &str, read: &mut dyn FnMut()) -> Result<()> {
        // If this fails, what is in view has to do. Trying again would scroll the agent at every poll.
        let Ok(Some(history)) = self.read(pane, "text", SCROLLING_TIMEOUT) else { return Ok(()) };
        self.scrolled.replace(Some(history));
        read();
        self.scrolled.take();
        Ok(())
    }

    /// herdr writes raw bytes, and an agent that gets a long line in pieces has to guess where the paste ends. So it
    /// is marked as one, though not for an unknown program, which might take the marks for text.
    fn insert(&self, pane: &str, line: &str) -> Result<()> {
        let is_agent = |each: &Value| text(&each["pane_id"]) == pane && each["agent"].is_string();
        let is_pasted = line.len() > LONGEST_TYPED && self.listed()?.iter().any(is_agent);
        let bytes = if is_pasted { format!("\x1b[200~{line}\x1b[201~") } else { line.to_owned() };
        self.run(&["pane", "send-text", pane, &bytes]).map(drop)
    }

    /// Profiles spell keys as tmux does.
    fn press(&self, pane: &str, key: &str) -> Result<()> {
        self.run(&["pane", "send-keys", pane, &key.replace("C-", "ctrl+").replace("M-", "alt+")]).map(drop)
    }

    /// A new pane runs a shell. `exec` leaves none behind for mail to land in.
    fn split(&self, beside: Option<&str>, cwd: &Path, argv: &[String]) -> Result<String> {
        let last = self.listed()?.pop().map(|pane| text(&pane["pane_id"])).ok_or_else(gone)?;
        let split = self.result(&["pane", "split", beside.unwrap_or(&last), "--direction", "down"])?;
        let id = split["pane"]["pane_id"].as_str().ok_or_else(unreadable)?;
        let words: Vec<String> = argv.iter().map(|word| shell_word(word)).collect();
        let line = format!("cd {} && exec {}", shell_word(&cwd.to_string_lossy()), words.join(" "));
        self.run(&["pane", "run", id, &line])?;
        Ok(id.to_owned())
    }

    /// herdr moves its focus only to an agent that it recognises.
    fn focus(&self, pane: &str) -> Result<()> {
        let by_hand = |error| Error { hint: format!("Go to pane {pane} yourself."), ..error };
        self.run(&["agent", "focus", pane]).map(drop).map_err(by_hand)
    }

    fn kill(&self, pane: &str) -> Result<()> {
        self.ask(&["pane", "close", pane], TIMEOUT).map(drop)
    }
}

fn text(value: &Value) -> String {
    match value {
        Value::Number(number) => number.to_string(),
        value => value.as_str().unwrap_or_default().to_owned(),
    }
}

fn gone() -> Error {
    Code::NoSuchItem.error("that pane or its workspace is gone", "Check that herdr runs, and open it again.")
}

fn unreadable() -> Error {
    Code::System
        .error("herdr's answer is not the JSON that telepathy knows", "Check that herdr runs, and is 0.8 or later.")
}
