//! A year of a team's work, through the real programs. The person answers without a terminal, since the console holds
//! each answer back until it could have been read.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Output, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::host::{self, Host};
use crate::stage::Stage;

const DAY: i64 = 86_400;
pub const YEAR: i64 = 365 * DAY;
const DEADLINE: Duration = Duration::from_secs(30);
const PROMPTS_EACH: usize = 30;
/// One former member in this many finished a task, which was reviewed.
const REVIEWED: usize = 5;

pub fn make_repository(stage: &Stage, shop: &Path) {
    std::fs::create_dir(shop).unwrap();
    git(stage, shop, &["init", "--quiet", "--initial-branch=main"]);
    git(stage, shop, &["commit", "--quiet", "--allow-empty", "--message=Begin"]);
    git(stage, shop, &["switch", "--quiet", "--create", "unmerged"]);
    std::fs::write(shop.join("feature.rs"), "fn feature() {}\n").unwrap();
    git(stage, shop, &["add", "."]);
    git(stage, shop, &["commit", "--quiet", "--message=Add a feature"]);
    git(stage, shop, &["switch", "--quiet", "main"]);
}

/// Members come and go one after another. Half of them leave, and the others' sessions just end.
pub fn live_through(stage: &Stage, shop: &Path, former_members: usize) {
    let mut attending = attend(stage);
    for number in 0..former_members {
        let seconds_ago = YEAR - (YEAR - 3 * DAY) * number as i64 / former_members as i64;
        let mut member = Host::start(stage, shop, &format!("former{number}"), seconds_ago);
        member.run(&["claim", &format!("old/{number}.rs")]);
        answer_prompts(stage, &mut member, seconds_ago);
        for each in 0..3 {
            member.run(&["decide", &format!("topic {number}.{each}"), "as proposed"]);
            member.run(&["send", &format!("Progress {number}.{each}: the parser's tests pass again")]);
        }
        let branch = format!("feat/{number}");
        git(stage, shop, &["branch", &branch, "unmerged"]);
        remember(&mut member, &branch, &branch);
        let is_reviewed = number % REVIEWED == 0;
        finish_task(shop, &mut member, is_reviewed);
        if is_reviewed {
            approve(stage, "Rotated", seconds_ago);
        }
        if number % 2 == 0 {
            member.run(&["leave"]);
        }
        member.hook("SessionEnd", json!({"reason": "prompt_input_exit"}));
    }
    // Waiting closes its input, which ends it.
    attending.wait().unwrap();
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
fn approve(stage: &Stage, text: &str, seconds_ago: i64) {
    let began = Instant::now();
    let mut answer = stage.person(&["answer", text, "approved"]);
    answer.env("TELEPATHY_CLOCK_SKEW", (-seconds_ago).to_string());
    while let Output { status, stderr, .. } = answer.output().unwrap()
        && !status.success()
    {
        assert!(began.elapsed() < DEADLINE, "{}", String::from_utf8_lossy(&stderr));
    }
}

fn answer_prompts(stage: &Stage, member: &mut Host, seconds_ago: i64) {
    for number in 0..PROMPTS_EACH {
        let command = format!("cargo test case_{number}");
        std::thread::scope(|scope| {
            scope.spawn(|| approve(stage, &command, seconds_ago));
            let call = json!({"tool_name": "Bash", "tool_input": {"command": command}});
            assert!(member.hook("PermissionRequest", call).0.contains("allow"));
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

fn git(stage: &Stage, shop: &Path, arguments: &[&str]) {
    let mut git = stage.command(Path::new("git"), &["-c", "user.name=Bench", "-c", "user.email=bench@example.com"]);
    host::run(git.args(arguments).current_dir(shop), "");
}
