//! Ways in which work could count as done without anyone having seen it.

use super::*;

#[test]
fn a_task_that_changes_hands_keeps_what_was_done_for_it() {
    let shop = Shop::new();
    let sora = Session::joined(&shop, "claude", "sora");
    shop.take_new_task("shop", "sora");
    sora.hook("PostToolUse", sora.tool_call("Write", json!({"file_path": shop.write("shop/half.rs", "half\n")})));
    shop.ok("task release 1 --as sora");
    shop.run_in("shop", "task next --as mika").exits(0);
    assert_eq!(own_paths(&shop.hand_in_first("shop")), ["half.rs"]);
}

#[test]
fn a_file_is_anothers_only_while_that_member_answers_for_its_content() {
    for case in ["claimed with no work", "changed after its review", "in a pending review", "being worked on"] {
        let shop = Shop::new();
        shop.take_new_task("shop", "mika");
        if case != "claimed with no work" {
            shop.take_new_task("shop", "ren");
        }
        if case != "in a pending review" {
            shop.run_in("shop", "claim --as ren src/tax.rs").exits(0);
        }
        shop.write("shop/src/tax.rs", "first\n");
        if case.contains("review") {
            shop.json_in("shop", "task done 2 --as ren");
        }
        if case == "changed after its review" {
            shop.write("shop/src/tax.rs", "second\n");
        }
        assert_eq!(own_paths(&shop.hand_in_first("shop")), ["src/tax.rs"], "{case}");
    }

    let shop = Shop::new();
    let sora = Session::joined(&shop, "claude", "sora");
    shop.take_new_task("shop", "mika");
    shop.take_new_task("shop", "sora");
    sora.hook("PostToolUse", sora.tool_call("Write", json!({"file_path": shop.write("shop/src/tax.rs", "sora's\n")})));
    shop.run_in("shop", "task done 1 --as mika").exits(0).says("so no review opened");
}

#[test]
fn a_change_that_no_diff_can_show_is_named_in_a_review() {
    type Work = fn(&Shop);
    let cases: [(Work, Value); 3] = [
        (
            |shop| {
                shop.git("-C shop switch -qc aside");
                shop.write("shop/src/auth.rs", "mine\n");
                shop.commit_all("shop");
                shop.git("-C shop switch -q main");
            },
            json!({"branch": "aside"}),
        ),
        (
            |shop| {
                shop.write("shop/src/auth.rs", "mine\n");
                shop.git("-C shop stash -q");
            },
            json!("stash"),
        ),
        (|shop| drop(shop.repository("shop/inner")), json!({"nestedRepository": "inner/"})),
    ];
    for (work, expected) in cases {
        for keeps_reflogs in [true, false] {
            let shop = if keeps_reflogs { Shop::new() } else { Shop::without_reflogs() };
            shop.take_new_task("shop", "mika");
            work(&shop);
            assert_eq!(shop.hand_in_first("shop")["unshown"], json!([expected]));
            assert_eq!(shop.state_of("task", 1), "in_review");
            shop.ok("review show 1").has("Not shown: ");
        }
    }
}

#[test]
fn an_edit_of_the_main_checkout_from_a_worktree_is_named() {
    let shop = Shop::with_worktree();
    shop.write("shop/.git/info/exclude", "*.log\n");
    let sora = Session::joined(&shop, "claude", "sora");
    let edit =
        |path| sora.hook("PostToolUse", sora.tool_call("Write", json!({"file_path": shop.write(path, "sora's\n")})));
    shop.take_new_task("keys", "sora");
    edit("shop/build.log");
    edit("notes.md");
    shop.run_in("keys", "task done 1 --as sora").exits(0).says("so no review opened");

    shop.take_new_task("keys", "sora");
    edit("shop/src/auth.rs");
    let review = shop.json_in("keys", "task done 2 --as sora")["review"].take();
    assert_eq!(review["unshown"], json!([{"checkout": shop.home().join("shop")}]));
}

#[test]
fn edits_before_an_assigned_task_is_taken_are_part_of_it() {
    for by_person in [false, true] {
        let shop = Shop::new();
        shop.write("shop/notes.txt", "the person's own\n");
        if by_person {
            shop.person("task Work // for mika");
        } else {
            shop.ok("task add --as aoi --for mika Work");
        }
        shop.write("shop/src/auth.rs", "mine\n");
        shop.run_in("shop", "task take 1 --as mika").exits(0);
        assert_eq!(own_paths(&shop.hand_in_first("shop")), ["src/auth.rs"]);
    }
}

#[test]
fn an_agent_hears_of_its_task_only_once_the_start_is_recorded() {
    let shop = Shop::new();
    shop.as_person(&["--no-tick", "palette", "task Work // for mika"]).exits(0);
    shop.read_mail("mika").concat().has("Your task");
    shop.write("shop/src/auth.rs", "mine\n");
    shop.tick();
    assert_eq!(own_paths(&shop.hand_in_first("shop")), ["src/auth.rs"]);
}

#[test]
fn work_that_its_author_has_pushed_or_squashed_is_still_reviewed() {
    for keeps_reflogs in [true, false] {
        let shop = if keeps_reflogs { Shop::new() } else { Shop::without_reflogs() };
        shop.git("clone -q --bare shop origin");
        shop.git("clone -q origin other");
        shop.git("-C shop remote add -f origin ../origin");
        shop.git("-C shop branch -q -u origin/main");
        shop.take_new_task("shop", "mika");
        for (folder, text) in [("shop", "mine\n"), ("other", "theirs\n")] {
            shop.write(&format!("{folder}/src/auth.rs"), text);
            shop.commit_all(folder);
        }
        shop.git("-C other push -q");
        let pull = ["-C", "shop", "-c", "user.name=t", "-c", "user.email=t@example.com", "pull", "--rebase"];
        shop.program("git").args(pull).run().exits(1);
        shop.write("shop/src/auth.rs", "both\n");
        shop.git("-C shop add -A");
        shop.git("-C shop -c core.editor=true rebase --continue");
        shop.git("-C shop push -q");
        assert_eq!(own_paths(&shop.hand_in_first("shop")), ["src/auth.rs"]);
    }

    let shop = Shop::with_worktree();
    shop.take_new_task("keys", "mika");
    shop.write("keys/src/auth.rs", "mine\n");
    shop.commit_all("keys");
    shop.git("-C shop merge -q --squash keys");
    shop.commit_all("shop");
    shop.git("-C keys merge -q --no-edit main");
    assert_eq!(own_paths(&shop.hand_in_first("keys")), ["src/auth.rs"]);
    shop.ok("review show 1").has("main has this change already").lacks("merges cleanly");
}

#[test]
fn the_edits_of_a_plan_that_another_replaces_are_reviewed() {
    let shop = Shop::with_lead_approving();
    shop.approved_plan("mika", "");
    shop.write("shop/first.rs", "first\n");
    shop.approved_plan("mika", "");
    shop.write("shop/second.rs", "second\n");
    assert_eq!(own_paths(&shop.json_in("shop", "plan done 2 --as mika")["review"]), ["first.rs", "second.rs"]);
}

#[test]
fn work_from_before_the_task_was_taken_is_shown() {
    let late = Shop::with_worktree();
    late.write("keys/early.rs", "early\n");
    late.commit_all("keys");
    late.take_new_task("keys", "mika");
    assert_eq!(own_paths(&late.hand_in_first("keys")), ["early.rs"]);

    let planned = Shop::with_lead_approving();
    planned.approved_plan("mika", "");
    planned.write("shop/early.rs", "early\n");
    planned.take_new_task("shop", "mika");
    planned.write("shop/late.rs", "late\n");
    assert_eq!(own_paths(&planned.hand_in_first("shop")), ["early.rs", "late.rs"]);
}

#[test]
fn work_whose_start_is_not_known_is_reviewed() {
    let shop = Shop(Team::of(&["mika"]));
    shop.git("init -q -b main shop");
    shop.ok("task add --as mika --for mika Work");
    shop.write("shop/first.rs", "first\n");
    shop.commit_all("shop");
    assert_eq!(shop.hand_in_first("shop")["unshown"], json!(["unknownStart"]));
}

#[test]
fn work_that_is_not_checked_out_is_found_or_refused() {
    let elsewhere = Shop::new();
    elsewhere.take_new_task("shop", "mika");
    elsewhere.add_worktree("keys");
    elsewhere.write("keys/there.rs", "there\n");
    assert_eq!(own_paths(&elsewhere.hand_in_first("shop")), ["there.rs"]);

    let shop = Shop::with_worktree();
    shop.take_new_task("keys", "mika");
    shop.write("keys/src/auth.rs", "mine\n");
    shop.git("-C keys stash -q");
    shop.run_in("keys", "task done 1 --as mika").exits(55).says("stashed");
    shop.git("-C keys stash pop -q");
    shop.git("-C keys switch -qc other");
    shop.commit_all("keys");
    shop.git("-C keys switch -q keys");
    shop.run_in("keys", "task done 1 --as mika").exits(55).says("commits on other");
    shop.git("-C shop merge -q other");
    shop.git("-C shop worktree remove ../keys");
    shop.add_worktree("again");
    assert_eq!(own_paths(&shop.hand_in_first("again")), ["src/auth.rs"]);
}

#[test]
fn a_dirty_submodule_is_named_and_a_pruned_start_is_not_needed() {
    let shop = Shop::new();
    shop.repository("lib");
    shop.git("-C shop -c protocol.file.allow=always submodule add -q ../lib lib");
    shop.commit_all("shop");
    shop.write("shop/src/auth.rs", "staged\n");
    shop.git("-C shop add -A");
    shop.take_new_task("shop", "mika");
    shop.write("shop/src/auth.rs", "mine\n");
    shop.commit_all("shop");
    shop.git("-C shop gc -q --prune=now");
    shop.write("shop/lib/new.rs", "new\n");
    assert_eq!(own_paths(&shop.hand_in_first("shop")), ["src/auth.rs", "lib"]);
    shop.ok("review show 1").has("uncommitted work that is not shown");
}

#[test]
fn half_a_rebase_is_refused_and_a_base_in_doubt_is_asked_for() {
    let shop = Shop::with_worktree();
    shop.write("shop/src/auth.rs", "theirs\n");
    shop.commit_all("shop");
    shop.git("-C shop switch -qc experiment");
    shop.take_new_task("keys", "mika");
    shop.write("keys/src/auth.rs", "mine\n");
    shop.commit_all("keys");
    shop.program("git")
        .args(["-C", "keys", "-c", "user.name=t", "-c", "user.email=t@example.com", "rebase", "main"])
        .run()
        .exits(1);
    shop.run_in("keys", "task done 1 --as mika").exits(55).says("a rebase is under way");
    shop.git("-C keys rebase --abort");
    assert_eq!(shop.hand_in_first("keys")["baseBranch"], Value::Null);
    shop.approve("rev-001");
    let options = shop.request("rev-001")["options"].take();
    assert_eq!(options, json!(["Land it in experiment", "Land it in main", "Merge nothing: I have landed it myself"]));
    shop.choose("rev-001", "in main");
    shop.ok("review show 1").has("It conflicts with main in src/auth.rs");
}

#[test]
fn a_detached_start_has_a_base_and_a_landing_is_not_the_authors() {
    let detached = Shop::new();
    detached.git("-C shop switch -q --detach");
    detached.take_new_task("shop", "mika");
    detached.git("-C shop switch -qc feat");
    detached.write("shop/new.rs", "new\n");
    assert_eq!(detached.hand_in_first("shop")["baseBranch"], "main");

    let shop = Shop::with_worktree();
    shop.take_new_task("shop", "mika");
    shop.take_new_task("keys", "ren");
    shop.write("keys/src/tax.rs", numbered_lines("tax", 21));
    shop.json_in("keys", "task done 2 --as ren");
    shop.approve("rev-001");
    shop.approve("rev-001").has("Landed");
    shop.write("shop/src/tax.rs", numbered_lines("tax", 22));
    assert_eq!(shop.hand_in_first("shop")["files"][0]["added"], 1);
}
