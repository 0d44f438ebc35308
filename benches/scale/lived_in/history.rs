//! A year of a team's work, through the real programs. The person answers without a terminal, since the console holds
//! each answer back until it could have been read.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use rusqlite::Connection;
use serde_json::{Value, json};

use super::host::{self, Host};
use crate::stage::Stage;
use crate::whole_loop::{Agents, WholeLoop};

const DAY: i64 = 86_400;
pub const YEAR: i64 = 365 * DAY;
const DEADLINE: Duration = Duration::from_secs(30);
const PROMPTS_EACH: usize = 30;
/// One former member in this many finished a task, which was reviewed.
const REVIEWED: usize = 5;
const AGENTS: Agents = Agents { at_once: 8, thinking_seconds: 0, changing: 5, failing: 20 };

pub fn make_repository(stage: &Stage) {
    let shop = stage.make_repository();
    stage.git(&shop, &["switch", "--quiet", "--create", "unmerged"]);
    std::fs::write(shop.join("feature.rs"), "fn feature() {}\n").unwrap();
    stage.git(&shop, &["add", "."]);
    stage.git(&shop, &["commit", "--quiet", "--message=Add a feature"]);
    stage.git(&shop, &["switch", "--quiet", "main"]);
}

/// It comes before the rest of the year, which its console would otherwise mark as seen.
pub fn run_autopilot(stage: &Stage, shop: &Path, tasks: usize) {
    let mut work = WholeLoop::start(stage, shop, &AGENTS, YEAR + DAY);
    work.finish(tasks);
    work.person(&["palette", "auto off"]);
    // No console is open to check what follows.
    work.person(&["palette", "check off"]);
}

/// Members come and go, a few at a time. Those have one clock, or else the timers of one would end another's prompts.
pub fn live_through(stage: &Stage, shop: &Path, former_members: usize) {
    let mut attending = attend(stage);
    for first in (0..former_members).step_by(REVIEWED) {
        let seconds_ago = YEAR - (YEAR - 3 * DAY) * first as i64 / former_members as i64;
        std::thread::scope(|scope| {
            for number in first..former_members.min(first + REVIEWED) {
                scope.spawn(move || come_and_go(stage, shop, number, seconds_ago));
            }
        });
    }
    // Waiting closes its input, which ends it.
    attending.wait().unwrap();
}

/// Half of the members leave, and the others' sessions just end.
fn come_and_go(stage: &Stage, shop: &Path, number: usize, seconds_ago: i64) {
    let mut member = Host::start(stage, shop, &format!("former{number}"), seconds_ago);
    member.run(&["claim", &format!("old/{number}.rs")]);
    answer_prompts(stage, &mut member, seconds_ago);
    for each in 0..3 {
        member.run(&["decide", &format!("topic {number}.{each}"), "as proposed"]);
        member.run(&["send", &format!("Progress {number}.{each}: the parser's tests pass again")]);
    }
    let branch = format!("feat/{number}");
    stage.git(shop, &["branch", &branch, "unmerged"]);
    remember(&mut member, &branch, &branch);
    let is_reviewed = number.is_multiple_of(REVIEWED);
    finish_task(shop, &mut member, is_reviewed);
    if is_reviewed {
        approve(stage, &stage.database(), "Rotated", seconds_ago);
    }
    if number.is_multiple_of(2) {
        member.run(&["leave"]);
    }
    member.hook("SessionEnd", json!({"reason": "prompt_input_exit"}));
}

/// Three open items on `branch`, of which one waits for a merge and one for a reply.
pub fn remember(member: &mut Host, branch: &str, awaited: &str) {
    let sent = member.run(&["--json", "send", "--to", "m1", &format!("Is {awaited} still wanted, {}", member.name)]);
    let sent: Value = serde_json::from_str(&sent.0).unwrap();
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
fn attend(stage: &Stage) -> Child {
    let mut attending = stage.person(&["attend"]).stdin(Stdio::piped()).spawn().unwrap();
    BufReader::new(attending.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    attending
}

/// Approves the request with `text` as soon as it is there, by the clock of a member `seconds_ago`.
fn approve(stage: &Stage, database: &Connection, text: &str, seconds_ago: i64) {
    let began = Instant::now();
    let query = "SELECT 1 FROM requests WHERE state = 'open' AND instr(title || text, ?)";
    while !database.prepare(query).unwrap().exists([text]).unwrap() {
        assert!(began.elapsed() < DEADLINE, "no request has {text:?}");
        std::thread::sleep(Duration::from_millis(5));
    }
    host::run(stage.person(&["answer", text, "approved"]).env("TELEPATHY_CLOCK_SKEW", (-seconds_ago).to_string()), "");
}

fn answer_prompts(stage: &Stage, member: &mut Host, seconds_ago: i64) {
    let database = stage.database();
    for number in 0..PROMPTS_EACH {
        let command = format!("cargo test {}::case_{number}", member.name);
        std::thread::scope(|scope| {
            let call = json!({"tool_name": "Bash", "tool_input": {"command": command}});
            scope.spawn(|| assert!(member.hook("PermissionRequest", call).0.contains("allow")));
            approve(stage, &database, &command, seconds_ago);
        });
    }
}

fn finish_task(shop: &Path, member: &mut Host, changes_a_file: bool) {
    let added = member.run(&["--json", "task", "add", "Rotate the keys", "--for", &member.name.clone()]);
    let added: Value = serde_json::from_str(&added.0).unwrap();
    let task = added["task"]["id"].as_str().unwrap();
    if !changes_a_file {
        member.run(&["task", "drop", task]);
        return;
    }
    member.run(&["task", "take", task]);
    std::fs::write(shop.join("keys.rs"), &member.name).unwrap();
    member.run(&["task", "done", task, "Rotated"]);
}
