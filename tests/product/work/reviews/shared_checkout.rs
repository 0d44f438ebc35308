//! Several pieces of work in one checkout: each change is shown once, and lands by its own answer.

use super::*;

fn with_mika_in_worktree() -> Shop {
    let shop = Shop::with_worktree();
    shop.run_in("keys", "join mika").exits(0);
    shop
}

#[test]
fn the_same_change_by_another_member_elsewhere_is_still_the_authors() {
    let shop = with_mika_in_worktree();
    shop.add_worktree("tax");
    shop.take_new_task("keys", "mika");
    shop.take_new_task("tax", "ren");
    shop.write("tax/shared.rs", "same\n");
    shop.json_in("tax", "task done 2 --as ren");
    shop.approve("rev-001");
    shop.write("keys/shared.rs", "same\n");
    assert_eq!(own_paths(&shop.hand_in("keys", 1)), ["shared.rs"]);
}

#[test]
fn tasks_on_branches_of_their_own_are_mended_and_land_apart() {
    let shop = with_mika_in_worktree();
    for (task, name) in [(1, "one"), (2, "two")] {
        shop.git(&format!("-C keys switch -qc {name} main"));
        shop.take_new_task("keys", "mika");
        shop.write(&format!("keys/{name}.rs"), "first\n");
        shop.commit_all("keys");
        shop.hand_in("keys", task);
        shop.send_back(&format!("rev-00{task}"), "Again");
    }
    for (task, name) in [(1, "one"), (2, "two")] {
        shop.git(&format!("-C keys switch -q {name}"));
        shop.write(&format!("keys/{name}.rs"), "mended\n");
        shop.commit_all("keys");
        assert_eq!(own_paths(&shop.hand_in("keys", task)), [format!("{name}.rs")]);
    }
    shop.accept_and_land("rev-002");
    assert_eq!(shop.files_on_main(), "src\ntwo.rs\n");
}

#[test]
fn a_branch_in_the_main_checkout_keeps_its_base_for_the_next_task() {
    let shop = Shop::new();
    shop.take_new_task("shop", "mika");
    shop.git("-C shop switch -qc keys");
    for (task, file) in [(1, "shop/one.rs"), (2, "shop/two.rs")] {
        shop.write(file, "first\n");
        shop.commit_all("shop");
        assert_eq!(shop.hand_in("shop", task)["baseBranch"], "main");
        shop.take_new_task("shop", "mika");
    }
    shop.accept_and_land("rev-001");
    shop.accept_and_land("rev-002");
    assert_eq!(shop.files_on_main(), "one.rs\nsrc\ntwo.rs\n");
}

#[test]
fn a_task_that_was_begun_while_it_was_blocked_shows_that_work_and_not_its_dependencys() {
    let shop = Shop::new();
    shop.take_new_task("shop", "ren");
    shop.ok("task add --as aoi --for mika --after 1 Later");
    shop.write("shop/src/tax.rs", "ren's\n");
    shop.json_in("shop", "task done 1 --as ren");
    shop.write("shop/early.rs", "mika's\n");
    shop.approve("rev-001");
    shop.run_in("shop", "task take 2 --as mika").exits(0);
    assert_eq!(column(&shop.hand_in("shop", 2)["files"], "path"), ["early.rs"]);
}

#[test]
fn commits_made_between_two_tasks_are_the_second_ones() {
    let shop = with_mika_in_worktree();
    shop.take_new_task("keys", "mika");
    shop.write("keys/one.rs", "first\n");
    shop.hand_in("keys", 1);
    shop.write("keys/between.rs", "early\n");
    shop.commit_all("keys");
    shop.take_new_task("keys", "mika");
    assert_eq!(own_paths(&shop.hand_in("keys", 2)), ["between.rs"]);
}

#[test]
fn a_mend_that_was_handed_in_with_a_later_task_is_in_its_own_tasks_next_round() {
    let shop = with_mika_in_worktree();
    shop.take_new_task("keys", "mika");
    shop.write("keys/one.rs", "a key\n");
    shop.hand_in("keys", 1);
    shop.take_new_task("keys", "mika");
    shop.send_back("rev-001", "Take the key out");
    shop.write("keys/one.rs", "mended\n");
    shop.write("keys/two.rs", "second\n");
    shop.hand_in("keys", 2);
    assert_eq!(own_paths(&shop.hand_in("keys", 1)), ["one.rs"]);
    shop.accept_and_land("rev-001");
    assert_eq!(shop.git("-C shop show main:one.rs"), "mended\n");
    shop.accept_and_land("rev-002");
    assert_eq!(shop.files_on_main(), "one.rs\nsrc\ntwo.rs\n");
}

#[test]
fn an_assigned_task_whose_edits_went_in_with_another_is_not_done_unreviewed() {
    let shop = with_mika_in_worktree();
    for _ in 1..=2 {
        shop.ok("task add --as aoi --for mika Work");
    }
    shop.write("keys/one.rs", "first\n");
    shop.write("keys/two.rs", "second\n");
    for task in 1..=2 {
        shop.run_in("keys", &format!("task take {task} --as mika")).exits(0);
        shop.hand_in("keys", task);
    }
    shop.ok("review show 2").has("handed in with rev-001");
}

#[test]
fn a_conflict_of_the_earlier_task_leaves_its_other_files_out_of_the_later_one() {
    let shop = stacked();
    shop.send_back("rev-002", "Merge main");
    shop.take_new_task("keys", "mika");
    shop.commit_all("keys");
    shop.write("shop/two.rs", "main's\n");
    shop.commit_all("shop");
    shop.git("-C keys merge -q --no-edit -X ours main");
    shop.write("keys/three.rs", "third\n");
    assert_eq!(own_paths(&shop.hand_in("keys", 3)), ["three.rs", "two.rs"]);
}

#[test]
fn a_claim_with_no_work_behind_it_hides_no_file() {
    let shop = Shop::new();
    shop.take_new_task("shop", "mika");
    shop.run_in("shop", "claim --as ren src/tax.rs").exits(0);
    shop.write("shop/src/tax.rs", "mika's\n");
    shop.write("shop/src/auth.rs", "mika's\n");
    assert_eq!(own_paths(&shop.hand_in_first("shop")), ["src/auth.rs", "src/tax.rs"]);
}

#[test]
fn a_new_owner_of_the_earlier_task_never_hands_in_the_later_one() {
    let shop = stacked();
    shop.reject("rev-002", "No");
    shop.send_back("rev-001", "Again");
    shop.ok("task release 1 --as mika");
    shop.run_in("keys", "task take 1 --as ren").exits(0);
    for text in ["second\n", "third\n"] {
        shop.write("keys/one.rs", text);
        assert_eq!(own_paths(&shop.json_in("keys", "task done 1 --as ren")["review"]), ["one.rs"]);
    }
}

#[test]
fn work_lands_once_the_task_under_it_has_landed_from_another_checkout() {
    let shop = stacked();
    shop.send_back("rev-001", "Again");
    shop.ok("task release 1 --as mika");
    shop.add_worktree("tax");
    shop.run_in("tax", "task take 1 --as ren").exits(0);
    shop.write("tax/one.rs", "ren's\n");
    shop.json_in("tax", "task done 1 --as ren");
    shop.accept_and_land("rev-003");
    shop.accept_and_land("rev-002");
    assert_eq!(shop.files_on_main(), "one.rs\nsrc\ntwo.rs\n");
    assert_eq!(shop.git("-C shop show main:one.rs"), "ren's\n");
}

#[test]
fn a_commit_that_no_branch_has_is_named() {
    let shop = with_mika_in_worktree();
    shop.take_new_task("keys", "mika");
    shop.git("-C keys switch -q --detach");
    shop.write("keys/one.rs", "first\n");
    shop.commit_all("keys");
    shop.git("-C keys switch -q keys");
    shop.hand_in("keys", 1);
    shop.ok("review show 1").has("which is not checked out");
}
