//! A stand-in for Claude Code. A session is known by its host's process, so each is this program started again.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;

use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::scratch::{Scratch, program};

pub const ARGUMENT: &str = "stand-in-host";

pub struct Host {
    pub name: String,
    pub session: String,
    child: Child,
    replies: BufReader<ChildStdout>,
}

#[derive(Serialize, Deserialize)]
pub struct Outcome {
    pub stdout: String,
    /// Of the command and its children.
    pub cpu_time: Duration,
}

impl Host {
    /// Its clock is `seconds_ago` behind.
    pub fn start(scratch: &Scratch, folder: &Path, name: &str, seconds_ago: i64) -> Self {
        let mut command = scratch.command(&std::env::current_exe().unwrap(), &[ARGUMENT]);
        command.arg(program("telepathy")).current_dir(folder).stdin(Stdio::piped()).stderr(Stdio::inherit());
        let session = format!("{name}-{}", jiff::Timestamp::now().as_millisecond());
        command.env("TELEPATHY_NAME", name).env("CLAUDE_CODE_SESSION_ID", &session);
        let mut child = command.env("TELEPATHY_CLOCK_SKEW", (-seconds_ago).to_string()).spawn().unwrap();
        let replies = BufReader::new(child.stdout.take().unwrap());
        let mut host = Self { name: name.to_owned(), session, child, replies };
        assert!(host.hook("SessionStart", json!({"source": "startup"})).stdout.contains("You are"));
        host.hook("UserPromptSubmit", json!({"prompt": "Go on"}));
        host.hook("PreToolUse", json!({"tool_name": "Read", "tool_input": {"file_path": "README.md"}}));
        host
    }

    pub fn hook(&mut self, event: &str, mut input: Value) -> Outcome {
        input["session_id"] = self.session.as_str().into();
        input["transcript_path"] = format!("/nonexistent/{}.jsonl", self.session).into();
        self.ask(&["hook", "claude", event], &input.to_string())
    }

    pub fn run(&mut self, arguments: &[&str]) -> Outcome {
        self.ask(arguments, "")
    }

    fn ask(&mut self, arguments: &[&str], input: &str) -> Outcome {
        writeln!(self.child.stdin.as_mut().unwrap(), "{}", json!([arguments, input])).unwrap();
        let mut reply = String::new();
        self.replies.read_line(&mut reply).unwrap();
        serde_json::from_str(&reply).unwrap()
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        let _ = self.child.wait();
    }
}

/// The host's side: runs a command for each line of input.
pub fn serve() {
    let telepathy = std::env::args_os().next_back().unwrap();
    for line in std::io::stdin().lines() {
        let (arguments, input): (Vec<String>, String) = serde_json::from_str(&line.unwrap()).unwrap();
        println!("{}", json!(run(Command::new(&telepathy).args(arguments), &input)));
    }
}

pub fn run(command: &mut Command, input: &str) -> Outcome {
    let before = cpu_of_children();
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    Outcome { stdout: String::from_utf8(output.stdout).unwrap(), cpu_time: cpu_of_children() - before }
}

fn cpu_of_children() -> Duration {
    let usage = getrusage(UsageWho::RUSAGE_CHILDREN).unwrap();
    Duration::from_micros((usage.user_time() + usage.system_time()).num_microseconds().unsigned_abs())
}
