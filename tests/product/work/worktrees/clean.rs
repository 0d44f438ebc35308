//! `:clean`: what it lists, and that it removes only what was listed.

use super::*;

/// mika has left. Its one task has landed, with an edit that its branch lacks, and main has changed that file since.
fn landed() -> Team {
    let team = first_task_in_hand(true);
    team.commit_file(WORKTREE, "keys.rs", "draft\n");
    team.write(&format!("{WORKTREE}/keys.rs"), "keys\n");
    team.write(&format!("{WORKTREE}/cache/one"), "12345");
    hand_in(&team, 1);
    assert_eq!(listed(&team), "[]\n");
    accept_and_land(&team, "rev-001");
    team.commit_file("shop", "keys.rs", "rewritten\n");
    team.ok("leave --as mika");
    team
}

fn listed(team: &Team) -> String {
    team.as_person(&["clean"]).exits(0).out
}

fn branches(team: &Team) -> String {
    team.git("-C shop branch --format=%(refname:short)")
}

#[test]
fn the_person_picks_from_a_list_and_is_not_asked_after_a_landing() {
    let team = landed();
    team.git("-C shop branch mine");
    team.nothing_needs_the_person();
    let console = team.console();
    console.command("clean").sees("0 of 3 picked").sees("cache/ (1 file, 5 B)");
    console.sees_row(&["branch telepathy/mika", "1 commit"]);
    console.keys("ajj ").sees("2 of 3 picked").keys("y").sees("Removed the branch telepathy/mika+2");
    assert!(!team.has_file(WORKTREE));
    assert_eq!(branches(&team), "main\nmine\ntelepathy/mika\n");
    team.as_person(&["clean", "branch"]).exits(0);
    console.sees("Removed the branch telepathy/mika,").command("clean").sees("No worktree or branch");
}

#[test]
fn nothing_is_listed_that_is_in_use_or_would_lose_work_or_that_git_would_refuse() {
    let team = landed();
    let is_kept = || {
        listed(&team).lacks(WORKTREE).lacks("mika+2");
    };
    let process =
        Running::start(team.program("sleep").arg("600").current_dir(team.home().join(WORKTREE).join("cache")));
    is_kept();
    drop(process);
    team.run_in(WORKTREE, "join mika").exits(0);
    is_kept();
    team.ok("leave --as mika");
    for (change, undo) in [
        ("worktree lock .", "worktree unlock ."),
        ("worktree add -q --detach cache/inner", "worktree remove cache/inner"),
        ("mv a.txt b.txt", "mv b.txt a.txt"),
    ] {
        git_in_worktree(&team, change);
        is_kept();
        git_in_worktree(&team, undo);
    }
    git_in_worktree(&team, "update-index --assume-unchanged keys.rs");
    team.write(&format!("{WORKTREE}/keys.rs"), "overlooked\n");
    is_kept();
    git_in_worktree(&team, "update-index --no-assume-unchanged keys.rs");
    team.commit_file(WORKTREE, "later.rs", "later\n");
    is_kept();

    team.repository("lib");
    team.git("-C shop -c protocol.file.allow=always submodule add -q ../lib");
    team.git("-C shop commit -qm lib");
    git_in_worktree(&team, "reset -q --hard main");
    listed(&team).has(WORKTREE);
    git_in_worktree(&team, "-c protocol.file.allow=always submodule update -q --init");
    is_kept();
}

#[test]
fn work_whose_landing_the_base_has_lost_is_not_finished() {
    let team = landed();
    team.git("-C shop reset -q --hard HEAD~2");
    assert_eq!(listed(&team), "[]\n");
}

#[test]
fn what_has_changed_since_it_was_listed_is_kept() {
    let team = landed();
    team.as_person(&["--no-tick", "clean", "mika"]).exits(0);
    std::fs::remove_file(team.home().join(WORKTREE).join("cache/one")).unwrap();
    team.write(&format!("{WORKTREE}/cache/two"), "54321");
    team.git("-C shop branch -f telepathy/mika main");
    team.tick();
    team.findings().to_string().has("its files have changed").has("it has moved").has("has it checked out");
    assert_eq!(worktree_file(&team, "cache/two"), "54321");
    assert_eq!(branches(&team), "main\ntelepathy/mika\ntelepathy/mika+2\n");
}

#[test]
fn a_launch_after_the_removal_starts_at_the_tip_of_the_base() {
    let team = landed();
    team.as_person(&["clean", "worktree "]).exits(0).says("Removed");
    team.run_in("shop", "launch claude mika --worktree").exits(0).says("Made");
    assert_eq!(git_in_worktree(&team, "rev-parse HEAD"), git_in_worktree(&team, "rev-parse main"));
    assert_eq!(git_in_worktree(&team, "status --porcelain"), "");

    team.commit_file("shop", "new.rs", "new\n");
    team.run_in("shop", "launch claude mika --worktree").exits(0).says("Reusing");
    assert_eq!(worktree_file(&team, "new.rs"), "new\n");
    team.commit_file(WORKTREE, "own.rs", "own\n");
    team.commit_file("shop", "newer.rs", "newer\n");
    team.run_in("shop", "launch claude mika --worktree").exits(0).says("1 commit behind main");
}
