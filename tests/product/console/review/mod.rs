//! Reviews in the console: reading a diff, answering, checks and landing.

mod answering;
mod checks;
mod diff_view;
mod landing;
mod later_rounds;
mod unusual_files;

use crate::support::*;

const LINES: &str = "one\ntwo\nthree\nfour\nfive\nsix\nseven\neight\nnine\nten\n";

fn numbered_lines(count: usize) -> String {
    (1..=count).map(|number| format!("line {number}\n")).collect()
}

/// mika has taken tsk-001 in the repository `shop`, whose main branch has `files`.
fn working_in_shop(files: &[(&str, &str)]) -> Team {
    let team = Team::of(&[]);
    team.repository("shop");
    for (path, text) in files {
        team.write(&format!("shop/{path}"), text);
    }
    commit(&team, "shop");
    take_task(&team, "shop");
    team
}

/// mika has taken tsk-001 in `feat`, a worktree of `shop`, whose main branch has [`LINES`] in a.txt.
fn working_in_feat() -> Team {
    let team = Team::of(&[]);
    team.write(".gitconfig", "[user]\nname = test\nemail = test@example.com\n");
    team.repository("shop");
    team.write("shop/a.txt", LINES);
    commit(&team, "shop");
    team.git("-C shop worktree add -q -b feat ../feat");
    take_task(&team, "feat");
    team
}

#[track_caller]
fn take_task(team: &Team, folder: &str) {
    for line in ["join mika", "task add --as mika Rotate", "task take 1 --as mika"] {
        team.run_in(folder, line).exits(0);
    }
}

#[track_caller]
fn commit(team: &Team, folder: &str) {
    team.git(&format!("-C {folder} add -A"));
    team.git(&format!("-C {folder} commit -qm work"));
}

#[track_caller]
fn hand_in(team: &Team, folder: &str) {
    team.run_in(folder, "task done 1 --as mika 'Rotated the keys'").exits(0);
}

/// Hands in the work in `shop`, and opens a console on the first file of its review.
#[track_caller]
fn hand_in_and_open(team: &Team) -> Console {
    hand_in(team, "shop");
    let console = team.console();
    console.opens("Rotated the keys").keys("]");
    console
}
