//! Members' worktrees, from their launch to their removal. The host is a script that says where it is.

mod after_landing;
mod clean;
mod launch;

use crate::support::*;

/// mika's worktree.
const WORKTREE: &str = "shop.worktrees/mika";
const LINES: &str = "1\n2\n3\n4\n5\n6\n7\n";

fn shop() -> Team {
    let team = Team::of(&[]);
    team.repository("shop");
    team.git("-C shop config user.name test");
    team.git("-C shop config user.email test@example.com");
    team.write("shop/.gitignore", "*.env\ncache/\n");
    team.write("shop/.worktreeinclude", "local.env\n");
    team.commit_all("shop");
    team.script("claude", "pwd; git branch --show-current");
    team.ok("setup claude");
    team
}

/// mika's worktree, in which the first of two tasks is in hand. It changes `a.txt` and adds `keys.rs`.
fn first_task_in_hand(is_made_by_launch: bool) -> Team {
    let team = shop();
    team.commit_file("shop", "a.txt", LINES);
    if is_made_by_launch {
        team.run_in("shop", "launch claude mika --worktree").exits(0);
    } else {
        team.git(&format!("-C shop worktree add -q -b telepathy/mika ../{WORKTREE}"));
    }
    for line in ["join mika", "task add --as mika Keys", "task add --as mika More", "task take 1 --as mika"] {
        team.run_in(WORKTREE, line).exits(0);
    }
    team.write(&format!("{WORKTREE}/a.txt"), LINES.replace('1', "one"));
    team.write(&format!("{WORKTREE}/keys.rs"), "keys\n");
    team
}

fn git_in_worktree(team: &Team, line: &str) -> String {
    team.git(&format!("-C {WORKTREE} {line}")).trim_end().to_owned()
}

fn worktree_file(team: &Team, path: &str) -> String {
    team.read_file(&format!("{WORKTREE}/{path}"))
}

/// Hands a task in, and returns the files of its review.
fn hand_in(team: &Team, task: u32) -> Vec<String> {
    let review = team.run_in(WORKTREE, &format!("--json task done {task} --as mika")).exits(0).json()["review"].take();
    assert!(review["unshown"].as_array().is_none_or(Vec::is_empty), "{review}");
    column(&review["files"], "path")
}

fn accept_and_land(team: &Team, review: &str) {
    team.approve(review);
    if team.json(&format!("review show {review}"))["review"]["landed"] != true {
        team.person(&format!("land {review}")).has("Landed");
    }
}
