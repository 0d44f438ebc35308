//! The snapshots of a checkout that reviews and landings are made from.

mod contents;
mod moved_repository;
mod storage;

use std::fs;
use std::path::Path;

use crate::support::*;

const MEGABYTE: u64 = 1 << 20;

/// The repository `shop` with its worktree `feat`, which mika has joined in.
fn shop() -> Team {
    let team = Team::of(&[]);
    set_up(&team);
    team
}

fn set_up(team: &Team) {
    team.set_git_identity();
    team.repository("shop");
    team.write("shop/a.txt", "one\n");
    team.write("shop/b.txt", "two\n");
    team.write("shop/docs/c.txt", "three\n");
    team.commit_all("shop");
    team.add_worktree("feat");
    team.ok_in("feat", "join mika");
}

#[track_caller]
fn shell(team: &Team, script: &str) -> String {
    team.program("sh").args(["-ec", script]).run().exits(0).out
}

#[track_caller]
fn begin(team: &Team, task: u32) {
    team.ok_in("feat", "task add --as mika Work");
    team.ok_in("feat", &format!("task take {task} --as mika"));
}

/// Returns the review, or null if there is none.
#[track_caller]
fn hand_in(team: &Team, task: u32) -> Value {
    team.json_in("feat", &format!("task done {task} --as mika"))["review"].take()
}

fn paths(review: &Value) -> Vec<String> {
    column(&review["files"], "path")
}

#[track_caller]
fn diff(team: &Team, review: u32) -> String {
    team.ok(&format!("review show {review} --format diff"))
}

#[track_caller]
fn land(team: &Team, review: u32) {
    team.approve(&format!("rev-{review:03}"));
    team.person(&format!("land rev-{review:03}")).has("Landed");
}

fn bytes_in(path: &Path) -> u64 {
    match fs::read_dir(path) {
        Ok(entries) => entries.map(|entry| bytes_in(&entry.unwrap().path())).sum(),
        Err(_) => path.metadata().unwrap().len(),
    }
}

fn stored_bytes(team: &Team) -> u64 {
    bytes_in(&team.mailbox().join("objects"))
}
