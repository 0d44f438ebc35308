//! What a snapshot sees, how long it is kept, and what it survives.

use std::fs;
use std::path::Path;

use crate::support::*;

const DAY: i64 = 24 * 60;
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

/// A megabyte that cannot be compressed.
fn write_noise(team: &Team, path: &str) {
    shell(team, &format!("head -c {MEGABYTE} /dev/urandom >{path}"));
}

#[test]
fn a_file_that_git_is_told_not_to_look_at_is_seen() {
    for marks in ["--assume-unchanged", "--skip-worktree", "--assume-unchanged --skip-worktree"] {
        let team = shop();
        for mark in marks.split(' ') {
            team.git(&format!("-C feat update-index {mark} a.txt b.txt"));
        }
        let index = team.git("-C feat ls-files -v --stage");
        begin(&team, 1);
        shell(&team, "echo edited >feat/a.txt; rm feat/b.txt");
        assert_eq!(paths(&hand_in(&team, 1)), ["a.txt", "b.txt"], "{marks}");
        assert_eq!(team.git("-C feat ls-files -v --stage"), index);
    }
}

#[test]
fn what_a_sparse_checkout_leaves_out_is_not_deleted() {
    for index in ["--sparse-index", "--no-sparse-index"] {
        let team = shop();
        begin(&team, 1);
        team.git(&format!("-C feat sparse-checkout set --cone {index} src"));
        shell(&team, "test ! -e feat/docs; rm feat/b.txt; mkdir feat/lib; echo new >feat/lib/d.txt");
        assert_eq!(paths(&hand_in(&team, 1)), ["b.txt", "lib/d.txt"], "{index}");
    }
}

#[test]
fn a_snapshot_has_what_git_add_would_stage_whatever_is_inherited() {
    let mut team = shop();
    team.extra_env.push(("GIT_LITERAL_PATHSPECS", "1".into()));
    begin(&team, 1);
    shell(
        &team,
        "cd feat; mv docs 資料; ln -s 資料 docs; rm a.txt; mkdir a.txt; echo x >'a.txt/*'; chmod +x b.txt
         echo x >':(top)-n'; echo later >intended; git add -N intended; echo '*.log' >.gitignore; echo x >x.log",
    );
    let review = hand_in(&team, 1);
    team.git("-C feat add -A");
    assert_eq!(review["tree"], team.git("-C feat write-tree").trim());
}

#[test]
#[ignore = "needs user namespaces"]
fn files_that_a_sandbox_hides_are_no_change_in_a_namespace() {
    let team = shop();
    shell(&team, "echo key >feat/secrets; echo local >>feat/b.txt");
    begin(&team, 1);
    shell(&team, "echo edited >feat/a.txt; : >feat/.bashrc");
    let script = format!(
        "cd feat; for file in b.txt secrets .bashrc; do mount --bind /dev/null $file; done
         {CLI} --json task done 1 --as mika"
    );
    let done = team.program("unshare").args(["-Urm", "sh", "-ec", &script]).run().exits(0).json();
    assert_eq!(paths(&done["review"]), ["a.txt"]);
}

fn with_lfs_file_handed_in_from_a_sandbox() -> Team {
    let team = shop();
    shell(&team, "git lfs install; cd shop; git lfs track '*.png'; git add -A; git commit -qm lfs");
    team.git("-C feat merge -q main");
    begin(&team, 1);
    team.write("feat/logo.png", "pixels\n");
    let script = format!("mount --bind -o ro shop/.git shop/.git; cd feat; {CLI} task done 1 --as mika");
    team.program("unshare").args(["-Urm", "sh", "-ec", &script]).run().exits(0);
    team
}

#[test]
#[ignore = "needs user namespaces and Git LFS"]
fn a_backup_moves_lfs_content_to_the_repository_in_a_namespace() {
    let team = with_lfs_file_handed_in_from_a_sandbox();
    let kept = || shell(&team, "find shop/.git -path '*/lfs/objects/*' -type f -exec cat {} +");
    assert_eq!(kept(), "");
    team.ok("backup saved.db");
    assert_eq!(kept(), "pixels\n");
}

#[test]
#[ignore = "needs user namespaces and Git LFS"]
fn a_file_of_git_lfs_is_handed_in_with_a_read_only_repository_and_lands_in_a_namespace() {
    let team = with_lfs_file_handed_in_from_a_sandbox();
    land(&team, 1);
    team.git("-C shop show main:logo.png").has("oid sha256:");
    assert_eq!(shell(&team, "cat shop/logo.png"), "pixels\n");
}

#[test]
fn a_large_untracked_file_is_named_when_it_has_changed_and_never_stored() {
    let team = shop();
    let file = fs::File::create(team.home().join("feat/data.bin")).unwrap();
    file.set_len(200 * MEGABYTE).unwrap();
    begin(&team, 1);
    assert_eq!(hand_in(&team, 1), Value::Null);

    begin(&team, 2);
    let written_at = file.metadata().unwrap().modified().unwrap();
    for _ in 0..3 {
        shell(&team, "dd if=/dev/urandom of=feat/data.bin bs=1024 count=1024 conv=notrunc");
        file.set_modified(written_at).unwrap();
        let review = hand_in(&team, 2);
        assert_eq!((&review["unshown"], &review["files"]), (&json!([{"largeFile": "data.bin"}]), &json!([])));
        team.send_back("rev-001", "Again");
    }
    assert!(stored_bytes(&team) < MEGABYTE / 10);
}

#[test]
fn a_file_that_has_grown_too_large_is_not_shown_as_deleted_and_is_stored_once_it_is_added() {
    let team = shop();
    team.write("feat/data.bin", "small\n");
    begin(&team, 1);
    team.write("feat/data.bin", vec![0; 11 << 20]);
    let review = hand_in(&team, 1);
    assert_eq!((&review["unshown"], &review["files"]), (&json!([{"largeFile": "data.bin"}]), &json!([])));
    team.git("-C feat add data.bin");
    let review = hand_in(&team, 1);
    assert_eq!((&review["unshown"], paths(&review)), (&json!([]), vec!["data.bin".to_owned()]));
}

#[test]
fn a_nested_repository_is_named_whenever_it_has_changed() {
    let changes = [
        ("git status; echo x >built.log", false),
        ("echo more >>lib.txt", true),
        ("echo new >new.txt", true),
        ("git commit -q --allow-empty -m empty", true),
        ("git update-ref --create-reflog refs/stash $(git commit-tree -m put HEAD^{tree})", true),
        ("echo deep >inner/deep.txt", true),
        ("rm -rf ../vendor", true),
    ];
    for (change, is_named) in changes {
        let team = shop();
        team.write("feat/vendor/lib.txt", "library\n");
        team.write("feat/vendor/.gitignore", "*.log\n");
        team.repository("feat/vendor");
        team.commit_all("feat/vendor");
        team.repository("feat/vendor/inner");
        begin(&team, 1);
        shell(&team, &format!("cd feat/vendor; {change}"));
        let expected = if is_named { json!([{"nestedRepository": "vendor/"}]) } else { Value::Null };
        assert_eq!(hand_in(&team, 1)["unshown"], expected, "{change}");
    }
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

/// ren has a claim in the main checkout, and rev-001 is open in `feat`.
fn in_review(is_mailbox_inside: bool) -> Team {
    let mut team = Team::of(&[]);
    if is_mailbox_inside {
        team.extra_env.push(("TELEPATHY_MAILBOX", String::new()));
    }
    set_up(&team);
    team.ok_in("shop", "join ren");
    team.ok_in("shop", "claim --as ren docs");
    begin(&team, 1);
    team.write("feat/a.txt", "reviewed\n");
    hand_in(&team, 1);
    team
}

#[track_caller]
fn land_from(team: &Team, folder: &str) {
    team.approve_in(folder, "rev-001");
    team.person_in(folder, "land rev-001").exits(0).says("Landed");
    assert_eq!(shell(team, &format!("cat {folder}/a.txt; git -C {folder} status --porcelain")), "reviewed\n");
}

#[test]
fn a_moved_repository_keeps_its_review_and_claims_and_lands_before_any_agent_has_run() {
    for is_mailbox_inside in [true, false] {
        let team = in_review(is_mailbox_inside);
        shell(&team, "mv shop 店");
        land_from(&team, "店");
        team.ok_in("店", "review show 1 --format diff").has("+reviewed");
        let claims = team.json_in("店", "claims")["claims"].take();
        assert_eq!(column(&claims, "workTree"), [team.home().join("店").display().to_string()]);
    }
}

#[test]
fn a_repository_that_was_taken_to_another_disk_keeps_its_review() {
    let team = in_review(true);
    shell(&team, "cp -a shop moved; rm -rf shop feat");
    team.ok_in("moved", "review show 1 --format diff").has("+reviewed");
    land_from(&team, "moved");
}

#[test]
fn a_copy_lands_in_the_copy_and_leaves_the_original_and_its_worktrees_alone() {
    let team = in_review(true);
    let originals = || shell(&team, "find shop feat -type f -exec cksum {} + | sort");
    shell(&team, "cp -a shop copy");
    let before = originals();
    land_from(&team, "copy");
    let members = team.json_in("copy", "list")["members"].take();
    let folders = ["copy.worktrees/feat", "copy"].map(|folder| team.home().join(folder).display().to_string());
    assert_eq!(column(&members, "workTree"), folders);
    assert_eq!(originals(), before);
    land_from(&team, "shop");
}

#[test]
fn a_worktree_that_is_moved_to_where_another_once_was_keeps_its_task() {
    let team = shop();
    team.add_worktree("old");
    team.ok_in("old", "join ren");
    team.git("-C shop worktree remove ../old");
    begin(&team, 1);
    team.write("feat/a.txt", "edited\n");
    team.git("-C shop worktree move ../feat ../old");
    let review = team.json_in("old", "task done 1 --as mika")["review"].take();
    assert_eq!(paths(&review), ["a.txt"]);
    assert_eq!(review["workTree"], team.member("mika")["workTree"]);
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
