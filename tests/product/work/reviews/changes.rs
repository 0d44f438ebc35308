//! Which changes a review shows.

use std::os::unix::fs::PermissionsExt;

use super::*;

/// Every file under `.git`, with its content's checksum.
fn git_folder_checksums(shop: &Shop) -> String {
    shop.program("sh").args(["-c", "find shop/.git -type f -exec cksum {} + | sort"]).run().exits(0).out
}

#[test]
fn a_review_has_commits_edits_and_new_files_but_not_what_was_dirty_and_writes_nothing_in_git() {
    let shop = Shop::new();
    shop.write("shop/.gitignore", "*.log\n");
    shop.write("shop/notes.txt", "the person's own\n");
    shop.write("shop/src/tax.rs", numbered_lines("tax", 21));
    shop.take_new_task("shop", "mika");

    shop.write("shop/src/committed.rs", "one\n");
    shop.git("-C shop add src/committed.rs");
    shop.git("-C shop commit -q -m one");
    shop.write("shop/src/staged.rs", "two\n");
    shop.git("-C shop add src/staged.rs");
    shop.write("shop/src/tax.rs", numbered_lines("tax", 23));
    shop.write("shop/新しい file\t1.rs", "three\n");
    shop.write("shop/build.log", "ignored\n");
    let before = git_folder_checksums(&shop);
    let review = shop.hand_in_first("shop/src");

    assert_eq!(own_paths(&review), ["src/committed.rs", "src/staged.rs", "src/tax.rs", "新しい file\t1.rs"]);
    assert_eq!((&review["files"][2]["added"], &review["files"][2]["removed"]), (&json!(2), &json!(0)));
    assert_eq!((&review["id"], &review["round"], &review["task"]), (&json!("rev-001"), &json!(1), &json!("tsk-001")));
    assert_eq!(shop.state_of("task", 1), "in_review");
    shop.ok("review show rev-001 --format diff").has("│ +tax 23").lacks("+tax 21").has("│ +three");
    assert_eq!(git_folder_checksums(&shop), before);
}

#[test]
fn renames_modes_and_files_that_are_not_for_reading_are_named() {
    let shop = Shop::new();
    shop.take_new_task("shop", "mika");
    shop.git("-C shop mv src/auth.rs src/login.rs");
    shop.remove_file("shop/src/tax.rs");
    shop.write("shop/logo.png", b"\x89PNG\0\0");
    shop.write("shop/Cargo.lock", "locked\n");
    shop.write("shop/.git/info/attributes", "api.rs linguist-generated\n");
    shop.write("shop/api.rs", "made\n");
    shop.write("shop/dump.sql", numbered_lines("row", 10_001));
    shop.write("shop/wide.json", "x".repeat(2 << 20));
    std::fs::set_permissions(shop.write("shop/run", "exit\n"), PermissionsExt::from_mode(0o755)).unwrap();
    std::os::unix::fs::symlink("/etc/hosts", shop.home().join("shop/link")).unwrap();
    shop.hand_in_first("shop");
    shop.ok("review show 1 --format diff")
        .has("- src/login.rs +0 -0, was src/auth.rs")
        .has("- src/tax.rs +0 -20, deleted")
        .has("- logo.png +0 -0, new, binary")
        .has("- Cargo.lock +1 -0, new, generated")
        .has("- api.rs +1 -0, new, generated")
        .has("- dump.sql +10001 -0, new, huge")
        .has("- wide.json +1 -0, new, huge")
        .has("- run +1 -0, new, now executable")
        .has("- link +1 -0, new, symbolic link")
        .has("│ -tax 20")
        .lacks("+row 1");
}

#[test]
fn with_no_change_outside_git_or_with_reviews_off_the_work_is_simply_done() {
    let shop = Shop::new();
    shop.take_new_task("shop", "mika");
    assert_eq!((shop.hand_in_first("shop"), shop.state_of("task", 1)), (Value::Null, json!("done")));
    shop.read_mail("aoi").concat().has("It works");

    shop.take_new_task("shop", "mika");
    shop.write("shop/new.rs", "new\n");
    shop.person("reviews off").has("Reviews off");
    assert_eq!(shop.json_in("shop", "task done 2 --as mika --wait")["task"]["state"], "done");

    let plain = Team::of(&["mika"]);
    plain.ok("task add --as mika --for mika Work");
    plain.write("new.rs", "new\n");
    assert_eq!(plain.json("task done 1 --as mika")["task"]["state"], "done");
}

#[test]
fn a_plans_work_begins_at_its_first_approval_and_is_compared_with_its_paths() {
    let shop = Shop::new();
    shop.run_in("shop", "plan submit --as mika --path src/auth.rs --path docs 'Rotate keys'").exits(0);
    shop.write("shop/before.txt", "before the approval\n");
    let console = shop.console();
    console.answer("Rotate keys", "a").sees("Approved");
    shop.run_in("shop", "plan wait 1 --as mika").exits(0);
    shop.write("shop/src/auth.rs", "rotated\n");
    shop.run_in("shop", "plan submit --as mika --revises 1 'Rotate keys daily'").exits(0);
    console.answer("daily", "a").sees_no_request();
    shop.write("shop/stray.toml", "oops\n");

    let done = shop.json_in("shop", "plan done pln-001 --as mika");
    assert_eq!((&done["plan"]["state"], &done["review"]["state"]), (&json!("done"), &json!("pending")));
    assert_eq!(own_paths(&done["review"]), ["src/auth.rs", "stray.toml"]);
    assert_eq!(column(&done["review"]["files"], "inPlan"), ["true", "false"]);
    let again = shop.run_in("shop", "plan done pln-001 --as mika").exits(0).out;
    console
        .keys("/stray.toml")
        .sees("/stray.toml")
        .sees("review by mika · rev-001")
        .keys("\r")
        .sees("outside the plan");
    again.has("round 1").has("Outside the plan: stray.toml").has("Planned but untouched: docs");
}

#[test]
fn in_a_shared_tree_others_files_are_set_apart() {
    let shop = Shop::new();
    let sora = Session::joined(&shop, "claude", "sora");
    shop.take_new_task("shop", "mika");
    shop.take_new_task("shop", "ren");
    shop.write("shop/handed-in.rs", "ren's\n");
    shop.json_in("shop", "task done tsk-002 --as ren");
    shop.take_new_task("shop", "ren");
    shop.run_in("shop", "claim --as ren src/tax.rs").exits(0);
    shop.write("shop/src/tax.rs", "ren's\n");
    sora.hook("PostToolUse", sora.tool_call("Write", json!({"file_path": shop.write("shop/edited.rs", "sora's\n")})));
    shop.write("shop/src/auth.rs", "mika's\n");

    let review = shop.hand_in_first("shop");
    assert_eq!(column(&review["files"], "path"), ["src/auth.rs", "edited.rs", "handed-in.rs", "src/tax.rs"]);
    assert_eq!(column(&review["files"], "belongsTo"), ["null", "sora", "ren", "ren"]);
    shop.write("shop/src/tax.rs", "ren's again\n");
    assert_eq!(shop.json("review show 2")["movedOn"], false);
    shop.write("shop/src/auth.rs", "mika's again\n");
    shop.ok("review show 2 --format diff").has("has moved on").has("+mika's").lacks("again");
}

#[test]
fn a_check_counts_only_for_the_code_that_it_ran_on() {
    let shop = Shop::new();
    shop.take_new_task("shop", "mika");
    shop.run_in("shop", "verify --as mika -- true").exits(0);
    shop.write("shop/src/auth.rs", "changed\n");
    shop.run_in("shop", "verify --as mika -- false").exits(1);
    shop.run_in("shop", "verify --as ren -- echo").exits(0);
    shop.hand_in_first("shop");
    shop.run_in("shop", "verify --as mika -- test 1").exits(0);
    shop.ok("review show 1")
        .has("passed on other code: true\n- failed with exit 1 on this code: false\n- passed on this code: test 1")
        .lacks("echo");
}

#[test]
fn what_a_worktree_merges_from_its_base_is_not_its_authors_work() {
    let shop = Shop::with_worktree();
    shop.take_new_task("keys", "mika");
    shop.write("keys/src/auth.rs", "mine\n");
    shop.commit_all("keys");
    shop.write("shop/src/tax.rs", "theirs\n");
    shop.commit_all("shop");
    shop.git("-C keys merge -q --no-edit main");
    let review = shop.hand_in_first("keys");
    assert_eq!((own_paths(&review), &review["baseBranch"]), (vec!["src/auth.rs".into()], &json!("main")));
    shop.ok("review show 1").has("merges cleanly into main");

    shop.write("shop/src/auth.rs", "theirs\n");
    shop.commit_all("shop");
    shop.ok("review show 1").has("conflicts with main in src/auth.rs");
    shop.git("-C keys rebase -q -X theirs main");
    assert_eq!(own_paths(&shop.hand_in_first("keys")), ["src/auth.rs"]);
    shop.ok("review show 1 --format diff").has("round 2").has("│ -theirs\n│ +mine").has("merges cleanly");
}

#[test]
fn what_is_pulled_is_not_the_authors_work_but_what_it_pushed_is() {
    let shop = Shop::new();
    shop.git("clone -q --bare shop origin");
    shop.git("clone -q origin other");
    shop.git("-C shop remote add -f origin ../origin");
    shop.git("-C shop branch -q -u origin/main");
    shop.take_new_task("shop", "mika");
    shop.write("shop/src/auth.rs", "mine\n");
    shop.commit_all("shop");
    shop.write("other/src/tax.rs", "theirs\n");
    shop.commit_all("other");
    shop.git("-C other push -q");
    shop.git("-C shop pull -q --rebase");
    assert_eq!(own_paths(&shop.hand_in_first("shop")), ["src/auth.rs"]);
    shop.git("-C shop push -q");
    assert!(own_paths(&shop.hand_in_first("shop")).contains(&"src/auth.rs".into()));
}

#[test]
fn an_author_cannot_skip_the_review_by_merging_changing_folder_or_never_taking_the_task() {
    let merging = Shop::with_worktree();
    merging.take_new_task("keys", "mika");
    merging.write("keys/src/auth.rs", "mine\n");
    merging.commit_all("keys");
    merging.git("-C shop merge -q keys");
    assert_eq!(own_paths(&merging.hand_in_first("keys")), ["src/auth.rs"]);

    for finish_in in [".", "other"] {
        let elsewhere = Shop::new();
        elsewhere.take_new_task("shop", "mika");
        elsewhere.repository("other");
        elsewhere.write("other/unrelated.txt", "dirty\n");
        elsewhere.write("shop/src/auth.rs", "mine\n");
        assert_eq!(own_paths(&elsewhere.hand_in_first(finish_in)), ["src/auth.rs"]);
    }

    let assigned = Shop::new();
    assigned.ok("task add --as aoi --for mika Work");
    assigned.write("shop/src/committed.rs", "mine\n");
    assigned.commit_all("shop");
    assert!(own_paths(&assigned.hand_in_first("shop")).contains(&"src/committed.rs".into()));
}

#[test]
fn work_that_moves_to_a_new_worktree_is_reviewed_there_and_outlives_it() {
    let shop = Shop::new();
    shop.write("shop/dirty.txt", "the person's own\n");
    shop.take_new_task("shop", "mika");
    shop.git("-C shop worktree add -q -b keys trees/keys");
    shop.write("shop/trees/keys/src/auth.rs", "never committed\n");
    let review = shop.hand_in_first("shop/trees/keys");
    assert_eq!((own_paths(&review), &review["baseBranch"]), (vec!["src/auth.rs".into()], &json!("main")));

    shop.git("-C shop worktree remove --force trees/keys");
    shop.git("-C shop gc -q --prune=now");
    shop.ok("review show 1 --format diff").has("+never committed");
    shop.run_in("shop", "task done 1 --as mika").exits(55).says("is gone");
}

#[test]
fn the_mailbox_and_nested_repositories_stay_out_and_no_commit_is_needed() {
    let mut team = Team::of(&[]);
    team.git("init -q -b main 'a:b \"c\"'");
    team.extra_env.push(("TELEPATHY_MAILBOX", team.home().join("a:b \"c\"/team").display().to_string()));
    let shop = Shop(team);
    let folder = "a:b \"c\"";
    shop.run_in(folder, "join mika").exits(0);
    shop.run_in(folder, "task add --as mika Work").exits(0);
    shop.run_in(folder, "task next --as mika").exits(0);
    shop.git("init -q 'a:b \"c\"/empty'");
    shop.write(&format!("{folder}/first.rs"), "first\n");
    assert_eq!(own_paths(&shop.hand_in_first(folder)), ["first.rs"]);
}

#[test]
fn a_git_failure_is_a_clear_error_and_the_work_can_be_handed_in_after_it() {
    let shop = Shop::new();
    shop.take_new_task("shop", "mika");
    shop.write("shop/src/auth.rs", "mine\n");
    shop.script("git", "echo 'fatal: out of inodes' >&2; exit 128");
    shop.run_in("shop", "task done 1 --as mika").exits(1).says("tsk-001 was not handed in").says("out of inodes");
    assert_eq!(shop.state_of("task", 1), "doing");
    shop.ok("task add --as aoi More");
    shop.run_in("shop", "task take 2 --as ren").exits(0).says("could not be recorded");
    shop.remove_file("bin/git");
    assert_eq!(own_paths(&shop.hand_in_first("shop")), ["src/auth.rs"]);
}

#[test]
fn a_plans_paths_ignore_case_where_the_disk_does() {
    let shop = Shop::with_lead_approving();
    // telepathy concludes that a disk ignores case if `.GIT` and `.git` are one folder.
    let respelled = shop.home().join("shop/.GIT");
    if !respelled.exists() {
        std::os::unix::fs::symlink(".git", respelled).unwrap();
        shop.write("shop/.git/info/exclude", ".GIT\n");
    }
    shop.approved_plan("mika", "--path SRC/Auth.rs");
    shop.write("shop/src/auth.rs", "rotated\n");
    let review = shop.json_in("shop", "plan done pln-001 --as mika")["review"].take();
    assert_eq!(column(&review["files"], "inPlan"), ["true"]);
    assert_eq!(review["untouched"], json!([]));
}
