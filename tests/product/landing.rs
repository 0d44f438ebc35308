//! Accepted work reaching the branch that it started from, on real git.

use std::fs;

use crate::support::*;

const LINES: &str = "one\ntwo\nthree\n";

/// mika has taken tsk-001 in the worktree `feat`, and tsk-002 comes after it.
fn at_work(before: impl FnOnce(&Team)) -> Team {
    let team = Team::of(&[]);
    team.write(".gitconfig", "[user]\nname = test\nemail = test@example.com\n[merge]\nautoStash = true\n");
    team.repository("shop");
    team.write("shop/a.txt", LINES);
    team.write("shop/.gitignore", "*.env\n");
    commit(&team, "shop");
    team.git("-C shop worktree add -q -b feat ../feat");
    before(&team);
    for line in
        ["join mika", "task add --as mika Rotate", "task add --as mika Check --after 1", "task take 1 --as mika"]
    {
        run_in(&team, "feat", line);
    }
    team
}

#[track_caller]
fn run_in(team: &Team, folder: &str, line: &str) -> String {
    team.command(line).current_dir(team.home().join(folder)).run().exits(0).out
}

fn commit(team: &Team, folder: &str) {
    team.git(&format!("-C {folder} add -A"));
    team.git(&format!("-C {folder} commit -qm work"));
}

/// Hands a task in and accepts it, and leaves the console open.
fn accept(team: &Team, task: u32) -> Console {
    let summary = format!("Summary of task {task}");
    run_in(team, "feat", &format!("task done {task} --as mika '{summary}'"));
    let console = team.console();
    console.keys("w").sees("has waited");
    if !console.screen().contains(&summary) {
        console.keys("w");
    }
    console.reads(&summary).keys("a").sees("not viewed").keys("y").sees("Accepted rev-").sees("answered by you");
    console
}

fn changed_and_accepted() -> (Team, Console) {
    let team = at_work(|_| {});
    team.write("feat/a.txt", "one\n二\nthree\n");
    commit(&team, "feat");
    let console = accept(&team, 1);
    (team, console)
}

fn states(team: &Team) -> Vec<String> {
    let state = |id| team.json(&format!("task show {id}"))["task"]["state"].as_str().unwrap().to_owned();
    vec![state(1), state(2)]
}

/// Every ref, the stash included, and the main checkout's index and files.
fn repository_state(team: &Team) -> [String; 4] {
    ["for-each-ref", "status --porcelain --ignored", "diff HEAD", "ls-files --stage"]
        .map(|line| team.git(&format!("-C shop {line}")))
}

#[track_caller]
fn is_refused(team: &Team, console: &Console, cause: &str, advice: &str) {
    let before = repository_state(team);
    console.command("land rev-001").sees(cause);
    assert_eq!(repository_state(team), before);
    assert_eq!(states(team), ["accepted", "blocked"]);
    team.read("mika").concat().has(cause).has(advice);
}

#[test]
fn accepted_work_is_offered_and_one_key_merges_it_beside_the_persons_own_edits() {
    let (team, console) = changed_and_accepted();
    team.write("shop/b.txt", "main moved on\n");
    commit(&team, "shop");
    team.write("shop/b.txt", "and is dirty\n");
    assert_eq!(states(&team), ["accepted", "blocked"]);

    console.opens("Merge it into main").sees("holds 1 task").keys("a").sees("Landed rev-001 in main");
    assert_eq!(states(&team), ["done", "ready"]);
    team.git("-C shop log -1 --format=%s").has("Merge rev-001: tsk-001");
    assert_eq!(fs::read_to_string(team.home().join("shop/a.txt")).unwrap(), "one\n二\nthree\n");
    assert_eq!(team.git("-C shop status --porcelain"), " M b.txt\n");
    console.sees("Remove the worktree feat?").command("land 1").sees("has already landed");
}

#[test]
fn work_lands_in_the_branch_that_it_started_from_even_if_that_is_not_checked_out() {
    let (team, console) = changed_and_accepted();
    team.git("-C shop switch -qc other");
    console.command("land tsk-001").sees("Landed rev-001 in main");
    assert_eq!(team.git("-C shop rev-parse main"), team.git("-C shop rev-parse feat"));
    assert_eq!(team.git("-C shop show other:a.txt"), LINES);
}

#[test]
fn only_accepted_work_lands() {
    let team = at_work(|_| {});
    team.write("feat/a.txt", "changed\n");
    commit(&team, "feat");
    let console = team.console();
    console.command("land tsk-001").sees("has not been handed in");
    run_in(&team, "feat", "task done 1 --as mika");
    console.command("land rev-001").sees("rev-001 is pending");
    console.command("land feat").sees("is not an id like rev-001");
    assert_eq!(team.git("-C shop show main:a.txt"), LINES);
}

#[test]
fn code_that_is_uncommitted_or_has_changed_is_refused_until_it_is_as_accepted() {
    let team = at_work(|team| drop(team.write("feat/notes.txt", "dirty from before\n")));
    team.write("feat/a.txt", "changed\n");
    let console = accept(&team, 1);
    is_refused(&team, &console, "is not all committed (a.txt)", "Commit it as it is");

    team.git("-C feat commit -qam work");
    team.write("feat/extra.txt", "slipped in\n");
    is_refused(&team, &console, "has changed since it was accepted (extra.txt)", "hand the work in again");

    // Committed, but hidden from the work tree.
    team.git("-C feat add extra.txt");
    team.git("-C feat commit -qm extra");
    fs::remove_file(team.home().join("feat/extra.txt")).unwrap();
    is_refused(&team, &console, "changes that nobody accepted (extra.txt)", "off the branch");

    team.git("-C feat reset -q HEAD~");
    console.command("land rev-001").sees("Landed rev-001 in main");
    assert_eq!(team.git("-C shop ls-files"), ".gitignore\na.txt\n");
}

#[test]
fn a_commit_from_before_the_work_began_does_not_ride_along() {
    let team = at_work(|team| {
        team.write("feat/a.txt", "never shown\ntwo\nthree\n");
        commit(team, "feat");
    });
    team.write("feat/a.txt", "never shown\ntwo\nthree\nfour\n");
    commit(&team, "feat");
    is_refused(&team, &accept(&team, 1), "changes that nobody accepted (a.txt)", "off the branch");

    run_in(&team, "feat", "task done 1 --as mika 'All of it'");
    let console = team.console();
    console.answer("All of it", "]").sees("+ never shown").sees("1/1 viewed").keys("a").sees("Accepted rev-001");
    console.command("land rev-001").sees("Landed rev-001 in main");
}

#[test]
fn the_accepted_commit_lands_without_the_authors_next_task() {
    let (team, console) = changed_and_accepted();
    run_in(&team, "feat", "task add --as mika More");
    run_in(&team, "feat", "task take 3 --as mika");
    team.write("feat/a.txt", "one\n二\nunreviewed\n");
    commit(&team, "feat");
    console.command("land rev-001").sees("Landed rev-001 in main");
    assert_eq!(team.git("-C shop show main:a.txt"), "one\n二\nthree\n");
}

#[test]
fn a_renamed_branch_lands_and_a_file_that_only_its_history_has_does_not() {
    let team = at_work(|_| {});
    team.write("feat/a.txt", "changed\n");
    team.write("feat/key.pem", "secret\n");
    commit(&team, "feat");
    team.git("-C feat rm -q key.pem");
    commit(&team, "feat");
    let console = accept(&team, 1);
    team.git("-C feat branch -m feat-rotate");
    console.command("land rev-001").sees("Landed rev-001 in main");
    assert_eq!(team.git("-C shop show main:a.txt"), "changed\n");
    team.git("-C shop log --name-only main").lacks("key.pem");
}

#[test]
fn uncommitted_and_ignored_files_in_the_way_are_never_overwritten() {
    let team = at_work(|_| {});
    team.write("feat/a.txt", "one\ntwo\nthree\nfour\n");
    team.write("feat/keys.env", "theirs\n");
    team.git("-C feat add -f keys.env");
    commit(&team, "feat");
    let console = accept(&team, 1);
    team.write("shop/a.txt", "mine\ntwo\nthree\n");
    is_refused(&team, &console, "would overwrite uncommitted work", "commit or move it");

    team.git("-C shop checkout a.txt");
    let keys = team.write("shop/keys.env", "mine\n");
    is_refused(&team, &console, "(keys.env)", "commit or move it");
    assert_eq!(fs::read_to_string(keys).unwrap(), "mine\n");
}

#[test]
fn a_conflict_is_refused_and_its_resolution_is_reviewed_before_it_lands() {
    let (team, console) = changed_and_accepted();
    team.write("shop/a.txt", "one\n2\nthree\n");
    commit(&team, "shop");
    is_refused(&team, &console, "conflicts with main (a.txt)", "Merge main into your branch");

    team.git("-C feat merge -q -X ours main");
    run_in(&team, "feat", "task done 1 --as mika Resolved");
    console.stops_seeing("conflicts with").command("land rev-001").sees("rev-001 is pending");
    console.quit();
    accept(&team, 1).command("land rev-001").sees("Landed rev-001 in main");
    assert_eq!(team.git("-C shop show main:a.txt"), "one\n二\nthree\n");
}

#[test]
fn the_offer_can_send_the_work_back_or_count_it_as_landed() {
    let (team, console) = changed_and_accepted();
    console.answer("Merge it into main", "rOne more thing\r");
    team.until("review show 1", "/review/state", "changes_requested");
    assert_eq!(states(&team), ["doing", "blocked"]);
    team.read("mika").concat().has("One more thing").lacks("is accepted");
    console.quit();

    team.write("feat/b.txt", "one more\n");
    let console = accept(&team, 1);
    console.answer("Merge it into main", "la");
    team.until("task show 1", "/task/state", "done");
    assert_eq!(team.git("-C shop show main:a.txt"), LINES);
}

#[test]
fn a_task_is_done_however_its_code_reached_the_branch() {
    let ways: [&[&str]; 3] =
        [&["merge -q --no-ff feat"], &["cherry-pick feat"], &["merge -q --squash feat", "commit -qm squashed"]];
    for way in ways {
        let (team, console) = changed_and_accepted();
        console.quit();
        team.write("shop/b.txt", "main moved on\n");
        commit(&team, "shop");
        assert_eq!(states(&team), ["accepted", "blocked"]);
        for line in way {
            team.git(&format!("-C shop {line}"));
        }
        // The same line changes again before anyone looks.
        team.write("shop/a.txt", "one\nII\nthree\n");
        commit(&team, "shop");
        assert_eq!(states(&team), ["done", "ready"], "{way:?}");
    }
}

#[test]
fn a_merge_by_hand_ends_the_offer_and_a_stale_worktree_is_told_to_update_first() {
    let (team, console) = changed_and_accepted();
    team.git("-C shop worktree add -q -b stale ../stale");
    run_in(&team, "stale", "join ren");
    team.git("-C shop merge -q feat");
    console.sees("1/2 tasks done").opens("feat").sees("1 needs you").sees("Remove the worktree feat?");

    run_in(&team, "stale", "task next --as ren").has("Update first").has("tsk-001").has("Merge main");
    run_in(&team, "stale", "task release 2 --as ren");
    team.git("-C stale merge -q main");
    run_in(&team, "stale", "task next --as ren").has("tsk-002").lacks("Update first");
}

#[test]
fn a_wait_for_a_task_notices_a_merge_with_no_console_open() {
    let (team, console) = changed_and_accepted();
    console.quit();
    team.read("mika");
    let waiting = team.block("mika", "task next --wait");
    team.git("-C shop merge -q feat");
    waiting.finish().exits(0).says("tsk-002");
}

#[test]
fn two_accepted_tasks_on_one_branch_land_together() {
    let (team, console) = changed_and_accepted();
    console.quit();
    run_in(&team, "feat", "task add --as mika More");
    run_in(&team, "feat", "task take 3 --as mika");
    team.write("feat/a.txt", "one\n二\n三\n");
    commit(&team, "feat");
    accept(&team, 3).command("land rev-001").sees("Landed rev-001 in main");
    assert_eq!(column(&team.json("task list")["tasks"], "id"), ["tsk-002"]);
}
