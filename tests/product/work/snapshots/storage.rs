//! How much room snapshots take, how long they are kept and what they survive.

use super::*;

const DAY: i64 = 24 * 60;

/// A megabyte that cannot be compressed.
fn write_noise(team: &Team, path: &str) {
    shell(team, &format!("head -c {MEGABYTE} /dev/urandom >{path}"));
}

#[test]
fn accepted_work_of_10050_files_lands_after_its_commits_are_collected() {
    let team = shop();
    begin(&team, 1);
    for number in 0..10_049 {
        team.write(&format!("feat/many/{number}"), format!("{}\n", number % 100));
    }
    team.write("feat/a.txt", "reviewed\n");
    team.commit_all("feat");
    let tree = hand_in(&team, 1)["tree"].take();
    team.approve("rev-001");
    shell(
        &team,
        "cd feat; git rm -rq many; echo amended >a.txt; git commit -qa --amend -m other
         git reflog expire --expire=now --all; git gc -q --prune=now",
    );
    team.program("git").args(["-C", "shop", "cat-file", "-e", tree.as_str().unwrap()]).run().exits(1);
    diff(&team, 1).has("+reviewed");
    team.person("land rev-001").has("Landed");
    assert_eq!(tree, team.git("-C shop rev-parse main^{tree}").trim());
    team.git("-C shop fsck --no-dangling");
}

#[test]
fn a_second_snapshot_stores_only_what_is_new() {
    let team = shop();
    write_noise(&team, "feat/noise");
    team.commit_all("feat");
    begin(&team, 1);
    for round in 0..3 {
        team.write("feat/a.txt", format!("round {round}\n"));
        hand_in(&team, 1);
    }
    assert!((MEGABYTE..MEGABYTE + MEGABYTE / 10).contains(&stored_bytes(&team)));
}

#[test]
fn a_restored_backup_has_the_diff_of_an_open_review_and_the_start_of_a_task_in_hand() {
    let team = shop();
    team.write("feat/draft.txt", "from before\n");
    begin(&team, 1);
    team.write("feat/a.txt", "reviewed\n");
    hand_in(&team, 1);
    begin(&team, 2);
    team.write("feat/draft.txt", "second task\n");
    team.ok("backup saved.db");
    assert_eq!(shell(&team, "ls -d saved* .tmp* 2>/dev/null || true"), "saved.db\n");
    shell(&team, "rm -rf mailbox; mkdir mailbox; mv saved.db mailbox/mailbox.db");

    diff(&team, 1).has("+reviewed");
    assert_eq!(paths(&hand_in(&team, 2)), ["draft.txt"]);
    diff(&team, 2).has("-from before");
    land(&team, 1);
    assert_eq!(shell(&team, "cat shop/a.txt"), "reviewed\n");
    team.ok("backup again.db");
}

/// The dropped rev-001 has a megabyte of its own, and rev-002 is open.
fn with_a_dropped_and_an_open_review() -> Team {
    let team = shop();
    begin(&team, 1);
    write_noise(&team, "feat/noise");
    team.write("feat/a.txt", "dropped\n");
    hand_in(&team, 1);
    team.ok_in("feat", "task drop 1 --as mika");
    shell(&team, "cd feat; rm noise; git checkout a.txt");
    begin(&team, 2);
    team.write("feat/b.txt", "open\n");
    hand_in(&team, 2);
    team
}

#[test]
fn a_job_removes_the_snapshots_of_work_that_was_finished_two_weeks_ago() {
    let team = with_a_dropped_and_an_open_review();
    team.pass_minutes(13 * DAY);
    team.tick();
    diff(&team, 1).has("+dropped");

    team.pass_minutes(2 * DAY);
    team.tick();
    assert!(stored_bytes(&team) < MEGABYTE / 10);
    team.run("review show 1 --format diff").says("the snapshots of rev-001 are gone");
    team.ok("review show 1").has("noise");
    diff(&team, 2).has("+open");
    land(&team, 2);
}

#[test]
fn prune_removes_them_when_it_is_confirmed_even_if_the_repository_is_away() {
    let team = with_a_dropped_and_an_open_review();
    team.pass_minutes(2 * DAY);
    team.ok("prune --before 1d");
    team.ok("prune --before 3d --yes");
    diff(&team, 1).has("+dropped");

    shell(&team, "mv shop away");
    assert_eq!(team.json("prune --before 1d --yes")["prunedSnapshots"], true);
    shell(&team, "mv away shop");
    assert!(stored_bytes(&team) < MEGABYTE / 10);
    diff(&team, 2).has("+open");
}

#[test]
fn nothing_is_removed_under_a_snapshot_that_is_being_taken() {
    let team = with_a_dropped_and_an_open_review();
    // git finds a.txt's content in the store, where only the dropped review has it, and then waits at the next file.
    team.write("feat/a.txt", "dropped\n");
    team.write("feat/slow", "slow\n");
    team.write("shop/.git/info/attributes", "slow filter=slow\n");
    team.script("slow", r#"touch "$HOME/began"; until [ -e "$HOME/go" ]; do sleep 0.05; done; cat"#);
    team.git("-C shop config filter.slow.clean slow");
    team.pass_minutes(2 * DAY);
    let done = Running::start(team.command("task done 2 --as mika").current_dir(team.home().join("feat")));
    eventually(|| team.has_file("began"), || "the snapshot to begin".into());
    let pruned = team.ok("prune --before 1d --yes");
    team.write("go", "");
    pruned.has("Snapshots are in use");
    done.finish().exits(0);

    assert_eq!(team.json("prune --before 1d --yes")["prunedSnapshots"], true);
    diff(&team, 2).has("+dropped").has("+slow");
}

#[test]
fn an_open_review_whose_snapshots_are_gone_says_so_and_can_be_handed_in_again() {
    let team = shop();
    team.write("feat/draft.txt", "from before\n");
    begin(&team, 1);
    team.write("feat/a.txt", "edited\n");
    hand_in(&team, 1);
    team.write("feat/a.txt", "edited again\n");
    fs::remove_dir_all(team.mailbox().join("objects")).unwrap();
    team.run("review show 1 --format diff").says("the snapshots of rev-001 are gone").says("handed in again");
    team.ok("review show 1").has("the snapshots of rev-001 are gone");

    team.approve("rev-001");
    team.person_fails("land rev-001", 1).has("the snapshots of rev-001 are gone");

    team.send_back("rev-001", "Hand it in again");
    assert_eq!(paths(&hand_in(&team, 1)), ["a.txt", "draft.txt"]);
    diff(&team, 1).has("+edited");
}

#[test]
fn small_changes_add_no_packs_for_every_run_of_git_to_open() {
    let team = shop();
    let packed = || fs::read_dir(team.mailbox().join("objects/pack")).map_or(0, Iterator::count);
    for (task, files, expected) in [(1, 1, 0), (2, 150, 2), (3, 1, 2)] {
        begin(&team, task);
        shell(&team, &format!("for n in $(seq {files}); do echo {task}.$n >feat/{task}.$n.txt; done"));
        team.commit_all("feat");
        hand_in(&team, task);
        assert_eq!(packed(), expected, "task {task}");
    }
    shell(&team, "cd feat; git reset -q --hard main; git reflog expire --expire=now --all; git gc -q --prune=now");
    diff(&team, 1).has("+1.1");
    diff(&team, 3).has("+3.1");
}
