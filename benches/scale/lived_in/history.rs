//! A year of a team's work, through the real programs. The person answers without a terminal, since the console takes
//! no answer until the request could have been read.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use rusqlite::Connection;
use serde_json::{Value, json};

use super::host::{self, Host};
use crate::scratch::Scratch;
use crate::whole_loop::{Agents, WholeLoop};

const DAY: i64 = 86_400;
pub const YEAR: i64 = 365 * DAY;
const DEADLINE: Duration = Duration::from_secs(30);
const PROMPTS_EACH: usize = 30;
/// One former member in this many finished a task, which was reviewed.
const REVIEWED: usize = 5;
const AGENTS: Agents = Agents { at_once: 8, thinking_seconds: 0, changing: 5, failing: 20 };

pub fn make_repository(scratch: &Scratch) {
    let repository = scratch.make_repository();
    scratch.git(&repository, &["switch", "--quiet", "--create", "unmerged"]);
    std::fs::write(repository.join("feature.rs"), "fn feature() {}\n").unwrap();
    scratch.git(&repository, &["add", "."]);
    scratch.git(&repository, &["commit", "--quiet", "--message=Add a feature"]);
    scratch.git(&repository, &["switch", "--quiet", "main"]);
}

/// It comes before the rest of the year, which its console would otherwise mark as seen.
pub fn run_autopilot(scratch: &Scratch, repository: &Path, tasks: usize) {
    let mut work = WholeLoop::start(scratch, repository, &AGENTS, YEAR + DAY);
    work.finish(tasks);
    work.person(&["palette", "auto off"]);
    // No console is open to check what follows.
    work.person(&["palette", "check off"]);
}

/// Members come and go in batches. A batch shares one clock, or else one's timers would expire another's prompts.
pub fn run_former_members(scratch: &Scratch, repository: &Path, former_members: usize) {
    let mut console = mark_console_open(scratch);
    for first in (0..former_members).step_by(REVIEWED) {
        let seconds_ago = YEAR - (YEAR - 3 * DAY) * first as i64 / former_members as i64;
        std::thread::scope(|scope| {
            for number in first..former_members.min(first + REVIEWED) {
                scope.spawn(move || run_former_member(scratch, repository, number, seconds_ago));
            }
        });
    }
    // Waiting closes its input, which ends it.
    console.wait().unwrap();
}

/// Half of the members leave, and the others' sessions just end.
fn run_former_member(scratch: &Scratch, repository: &Path, number: usize, seconds_ago: i64) {
    let mut member = Host::start(scratch, repository, &format!("former{number}"), seconds_ago);
    member.run(&["claim", &format!("old/{number}.rs")]);
    answer_prompts(scratch, &mut member, seconds_ago);
    for each in 0..3 {
        member.run(&["decide", &format!("topic {number}.{each}"), "as proposed"]);
        member.run(&["send", &format!("Progress {number}.{each}: the parser's tests pass again")]);
    }
    let branch = format!("feat/{number}");
    scratch.git(repository, &["branch", &branch, "unmerged"]);
    add_memory_items(&mut member, &branch, &branch);
    let is_reviewed = number.is_multiple_of(REVIEWED);
    finish_task(repository, &mut member, is_reviewed);
    if is_reviewed {
        approve(scratch, &scratch.database(), "Rotated", seconds_ago);
    }
    if number.is_multiple_of(2) {
        member.run(&["leave"]);
    }
    member.hook("SessionEnd", json!({"reason": "prompt_input_exit"}));
}

/// Three open items on `branch`, of which one waits for a merge and one for a reply.
pub fn add_memory_items(member: &mut Host, branch: &str, awaited: &str) {
    let sent = member.run(&["--json", "send", "--to", "m1", &format!("Is {awaited} still wanted, {}", member.name)]);
    let sent: Value = serde_json::from_str(&sent.stdout).unwrap();
    let reply = format!("reply:{}", sent["message"]["id"]);
    for (kind, condition) in
        [("note", "manual"), ("next", &format!("branch:{awaited}?merged=main")), ("waiting", &reply)]
    {
        member.run(&[
            "mem",
            "add",
            "--branch",
            branch,
            "--kind",
            kind,
            "--close-when",
            condition,
            "--text",
            "Drop the old column",
        ]);
    }
}

/// Hosts send their prompts only while a console is open.
fn mark_console_open(scratch: &Scratch) -> Child {
    let mut console = scratch.person(&["attend"]).stdin(Stdio::piped()).spawn().unwrap();
    BufReader::new(console.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    console
}

/// Approves the request with `text` as soon as it is there, by the clock of a member `seconds_ago`.
fn approve(scratch: &Scratch, database: &Connection, text: &str, seconds_ago: i64) {
    let began = Instant::now();
    let query = "SELECT 1 FROM requests WHERE state = 'open' AND instr(title || text, ?)";
    while !database.prepare(query).unwrap().exists([text]).unwrap() {
        assert!(began.elapsed() < DEADLINE, "no request has {text:?}");
        std::thread::sleep(Duration::from_millis(5));
    }
    host::run(
        scratch.person(&["answer", text, "approved"]).env("TELEPATHY_CLOCK_SKEW", (-seconds_ago).to_string()),
        "",
    );
}

fn answer_prompts(scratch: &Scratch, member: &mut Host, seconds_ago: i64) {
    let database = scratch.database();
    for number in 0..PROMPTS_EACH {
        let command = format!("cargo test {}::case_{number}", member.name);
        std::thread::scope(|scope| {
            let call = json!({"tool_name": "Bash", "tool_input": {"command": command}});
            scope.spawn(|| assert!(member.hook("PermissionRequest", call).stdout.contains("allow")));
            approve(scratch, &database, &command, seconds_ago);
        });
    }
}

fn finish_task(repository: &Path, member: &mut Host, changes_a_file: bool) {
    let added = member.run(&["--json", "task", "add", "Rotate the keys", "--for", &member.name.clone()]);
    let added: Value = serde_json::from_str(&added.stdout).unwrap();
    let task = added["task"]["id"].as_str().unwrap();
    if !changes_a_file {
        member.run(&["task", "drop", task]);
        return;
    }
    member.run(&["task", "take", task]);
    std::fs::write(repository.join("keys.rs"), &member.name).unwrap();
    member.run(&["task", "done", task, "Rotated"]);
}
