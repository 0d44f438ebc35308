//! Ways in which work could count as done without anyone having seen it.

use super::*;

fn in_worktree() -> Shop {
    let shop = Shop::new();
    shop.git("-C shop worktree add -q -b keys ../keys");
    shop
}

#[test]
fn a_task_that_changes_hands_keeps_what_was_done_for_it() {
    let shop = Shop::new();
    let sora = Session::joined(&shop, "claude", "sora");
    shop.take("shop", "sora");
    sora.hook("PostToolUse", sora.call("Write", json!({"file_path": shop.write("shop/half.rs", "half\n")})));
    shop.ok("task release 1 --as sora");
    shop.at("shop", "task next --as mika").exits(0);
    assert_eq!(paths(&shop.done("shop")), ["half.rs"]);
}

#[test]
fn a_file_is_anothers_only_while_that_member_answers_for_its_content() {
    for case in ["claimed with no work", "changed after its review", "in a pending review", "being worked on"] {
        let shop = Shop::new();
        shop.take("shop", "mika");
        if case != "claimed with no work" {
            shop.take("shop", "ren");
        }
        if case != "in a pending review" {
            shop.at("shop", "claim --as ren src/tax.rs").exits(0);
        }
        shop.write("shop/src/tax.rs", "first\n");
        if case.contains("review") {
            shop.json_at("shop", "task done 2 --as ren");
        }
        if case == "changed after its review" {
            shop.write("shop/src/tax.rs", "second\n");
        }
        if case == "being worked on" {
            shop.at("shop", "task done 1 --as mika").exits(0).says("so no review opened");
        } else {
            assert_eq!(paths(&shop.done("shop")), ["src/tax.rs"], "{case}");
        }
    }
}

#[test]
fn work_from_before_the_task_was_taken_is_shown() {
    let late = in_worktree();
    late.write("keys/early.rs", "early\n");
    late.commit("keys");
    late.take("keys", "mika");
    assert_eq!(paths(&late.done("keys")), ["early.rs"]);

    let planned = Shop::led();
    planned.approved_plan("mika", "");
    planned.write("shop/early.rs", "early\n");
    planned.take("shop", "mika");
    planned.write("shop/late.rs", "late\n");
    assert_eq!(paths(&planned.done("shop")), ["early.rs", "late.rs"]);
}

#[test]
fn the_first_commit_of_an_untaken_task_is_shown() {
    let shop = Shop(Team::of(&["mika"]));
    shop.git("init -q -b main shop");
    shop.pass_minutes(-1);
    shop.ok("task add --as mika --for mika Work");
    shop.write("shop/first.rs", "first\n");
    shop.commit("shop");
    assert_eq!(paths(&shop.done("shop")), ["first.rs"]);
}

#[test]
fn work_that_is_not_checked_out_is_found_or_refused() {
    let elsewhere = Shop::new();
    elsewhere.take("shop", "mika");
    elsewhere.git("-C shop worktree add -q -b keys ../keys");
    elsewhere.write("keys/there.rs", "there\n");
    assert_eq!(paths(&elsewhere.done("shop")), ["there.rs"]);

    let shop = in_worktree();
    shop.take("keys", "mika");
    shop.write("keys/src/auth.rs", "mine\n");
    shop.git("-C keys stash -q");
    shop.at("keys", "task done 1 --as mika").exits(55).says("stashed");
    shop.git("-C keys stash pop -q");
    shop.git("-C keys switch -qc other");
    shop.commit("keys");
    shop.git("-C keys switch -q keys");
    shop.at("keys", "task done 1 --as mika").exits(55).says("commits on other");
    shop.git("-C shop merge -q other");
    shop.git("-C shop worktree remove ../keys");
    shop.git("-C shop worktree add -q -b again ../again");
    assert_eq!(paths(&shop.done("again")), ["src/auth.rs"]);
}

#[test]
fn a_dirty_submodule_is_named_and_a_pruned_start_is_done_without() {
    let shop = Shop::new();
    shop.repository("lib");
    shop.git("-C shop -c protocol.file.allow=always submodule add -q ../lib lib");
    shop.commit("shop");
    shop.write("shop/src/auth.rs", "staged\n");
    shop.git("-C shop add -A");
    shop.take("shop", "mika");
    shop.write("shop/src/auth.rs", "mine\n");
    shop.commit("shop");
    shop.git("-C shop gc -q --prune=now");
    shop.write("shop/lib/new.rs", "new\n");
    assert_eq!(paths(&shop.done("shop")), ["src/auth.rs", "lib"]);
    shop.ok("review show 1").has("uncommitted work that is not shown");
}

#[test]
fn half_a_rebase_is_refused_and_the_base_is_where_the_worktree_came_from() {
    let shop = in_worktree();
    shop.write("shop/src/auth.rs", "theirs\n");
    shop.commit("shop");
    shop.git("-C shop switch -qc experiment");
    shop.take("keys", "mika");
    shop.write("keys/src/auth.rs", "mine\n");
    shop.commit("keys");
    shop.program("git")
        .args(["-C", "keys", "-c", "user.name=t", "-c", "user.email=t@example.com", "rebase", "main"])
        .run()
        .exits(1);
    shop.at("keys", "task done 1 --as mika").exits(55).says("a rebase is under way");
    shop.git("-C keys rebase --abort");
    assert_eq!(shop.done("keys")["baseBranch"], "main");
}

#[test]
fn a_detached_start_has_a_base_and_a_landing_is_not_the_authors() {
    let detached = Shop::new();
    detached.git("-C shop switch -q --detach");
    detached.take("shop", "mika");
    detached.git("-C shop switch -qc feat");
    detached.write("shop/new.rs", "new\n");
    assert_eq!(detached.done("shop")["baseBranch"], "main");

    let shop = in_worktree();
    shop.take("shop", "mika");
    shop.write("keys/src/tax.rs", lines("tax", 21));
    shop.commit("keys");
    shop.git(&format!("-C shop merge -q --ff-only {}", shop.git("-C keys rev-parse HEAD").trim()));
    shop.write("shop/src/tax.rs", lines("tax", 22));
    assert_eq!(shop.done("shop")["files"][0]["added"], 1);
}
