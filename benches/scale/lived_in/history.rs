//! A year of a team's work. Agents use the real programs. The person's answers call the mailbox's operations directly,
//! since the console holds each answer back until it could have been read.

use std::path::Path;

use serde_json::{Value, json};

use super::host::{self, Host};
use crate::mailbox::Mailbox;
use crate::stage::Stage;
use crate::team::request::{Dialog, DialogKind, NewAnswer};
use crate::team::time::Time;

const DAY: i64 = 86_400;
pub const YEAR: i64 = 365 * DAY;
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
    let mut mailbox = Mailbox::open(&stage.home().join("mailbox")).unwrap();
    for number in 0..former_members {
        let seconds_ago = YEAR - (YEAR - 3 * DAY) * number as i64 / former_members as i64;
        mailbox.freeze_clock(Time(jiff::Timestamp::now().as_millisecond() - seconds_ago * 1000));
        let mut member = Host::start(stage, shop, &format!("former{number}"), seconds_ago);
        member.run(&["claim", &format!("old/{number}.rs")]);
        answer_prompts(&mailbox, &member);
        for each in 0..3 {
            member.run(&["decide", &format!("topic {number}.{each}"), "as proposed"]);
            member.run(&["send", &format!("Progress {number}.{each}: the parser's tests pass again")]);
        }
        let branch = format!("feat/{number}");
        git(stage, shop, &["branch", &branch, "unmerged"]);
        remember(&mut member, &branch, &branch);
        finish_task(&mailbox, shop, &mut member, number % REVIEWED == 0);
        if number % 2 == 0 {
            member.run(&["leave"]);
        }
        member.hook("SessionEnd", json!({"reason": "prompt_input_exit"}));
    }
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

fn answer_prompts(mailbox: &Mailbox, member: &Host) {
    let agent = mailbox.agent_named(&member.name).unwrap();
    let session = mailbox.session_called(&member.session).unwrap().unwrap();
    for number in 0..PROMPTS_EACH {
        let title = format!("Bash cargo test case_{number}");
        let dialog = Dialog {
            call: title.clone(),
            kind: DialogKind::Permission,
            text: title.clone(),
            title,
            choices: Vec::new(),
        };
        let (asked, _waiting) = agent.open_dialog(session.id, &dialog, false).unwrap();
        mailbox.as_person().answer(asked, &NewAnswer::approval(None)).unwrap();
        mailbox.upkeep().remove_dialog_lock(asked.request);
    }
}

fn finish_task(mailbox: &Mailbox, shop: &Path, member: &mut Host, changes_a_file: bool) {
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
    let [review] = &mailbox.open_requests().unwrap()[..] else { panic!("one review should wait") };
    mailbox.as_person().answer(review.revision(), &NewAnswer::approval(None)).unwrap();
}

fn git(stage: &Stage, shop: &Path, arguments: &[&str]) {
    let mut git = stage.command(Path::new("git"), &["-c", "user.name=Bench", "-c", "user.email=bench@example.com"]);
    host::run(git.args(arguments).current_dir(shop), "");
}
