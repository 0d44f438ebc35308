//! What lands is the accepted change, merged as git would, and nothing else.

use super::*;

#[test]
fn only_accepted_work_lands() {
    let shop = Shop::new();
    shop.commit_file("feat", "a.txt", CHANGED);
    shop.person_fails("land tsk-001", 55).has("has not been handed in");
    shop.ok_in("feat", "task done 1 --as mika");
    shop.person_fails("land rev-001", 55).has("rev-001 is not accepted");
    shop.person_fails("land feat", 2).has("is not an id like rev-001");
    assert_eq!(shop.on_main("a.txt"), LINES);
}

#[test]
fn uncommitted_work_lands_without_what_came_before_or_after_it() {
    let shop = Shop::with(|shop| drop(shop.write("feat/notes.txt", "dirty from before\n")));
    shop.write("feat/a.txt", CHANGED);
    shop.accept(1, 1);
    shop.write("feat/a.txt", "edited later\n");
    shop.commit_file("feat", "extra.txt", "slipped in\n");
    shop.land().has(LANDED);
    assert_eq!(shop.git("-C shop ls-files"), ".gitignore\na.txt\n");
    assert_eq!(shop.on_main("a.txt"), CHANGED);
}

#[test]
fn a_commit_from_before_the_work_began_lands_only_as_part_of_its_review() {
    let shop = Shop::with(|shop| shop.commit_file("feat", "early.txt", "early\n")).accepted();
    assert_eq!(column(&shop.json("review show 1")["review"]["files"], "path"), ["a.txt", "early.txt"]);
    shop.land().has(LANDED);
    assert_eq!(shop.on_main("early.txt"), "early\n");
}

#[test]
fn the_authors_next_task_stays_behind() {
    let shop = Shop::new().accepted();
    shop.take_another();
    shop.commit_file("feat", "a.txt", "one\n二\nunreviewed\n");
    shop.land().has(LANDED);
    assert_eq!(shop.on_main("a.txt"), CHANGED);
}

#[test]
fn a_key_that_only_the_authors_commits_have_never_reaches_the_base() {
    let shop = Shop::new();
    shop.commit_file("feat", "key.pem", "hunter2\n");
    shop.commit_file("shop", "b.txt", "main moved on\n");
    shop.git("-C feat merge -q --no-commit main");
    shop.commit_file("feat", "a.txt", "hunter2\n");
    shop.git("-C feat rm -q key.pem");
    let shop = shop.accepted();
    shop.git("-C feat branch -m feat-rotate");
    shop.land().has(LANDED);
    assert_eq!(shop.on_main("a.txt"), CHANGED);
    shop.git("-C shop log -m --patch --format= main").lacks("key.pem").lacks("hunter2");
    assert_eq!(shop.git("-C shop rev-list --count main"), "4\n");
}

#[test]
fn an_edit_follows_a_file_that_the_base_has_renamed() {
    let shop = Shop::new().accepted();
    shop.git("-C shop mv a.txt 名前.txt");
    shop.git("-C shop commit -qm Rename");
    assert_eq!(shop.first_two_states(), ["accepted", "blocked"]);
    shop.land().has(LANDED);
    assert_eq!(shop.read_file("shop/名前.txt"), CHANGED);
    assert!(!shop.has_file("shop/a.txt"));
}

#[test]
fn a_conflict_goes_to_the_author_and_its_resolution_is_reviewed_before_it_lands() {
    let shop = Shop::new().accepted();
    shop.commit_file("shop", "a.txt", "one\n2\nthree\n");
    assert_eq!(shop.merge_preview(), json!({"conflicts": ["a.txt"]}));
    shop.assert_sent_back().has("conflicts with main in a.txt");

    shop.git("-C feat merge -q -X ours main");
    shop.ok_in("feat", "task done 1 --as mika Resolved");
    shop.person_fails("land rev-001", 55).has("rev-001 is not accepted");
    shop.approve("rev-001");
    shop.land().has(LANDED);
    assert_eq!(shop.on_main("a.txt"), CHANGED);
}

#[test]
fn the_bases_own_attributes_decide_a_merge_whether_it_is_checked_out_or_not() {
    for is_checked_out in [true, false] {
        let shop = Shop::new().accepted();
        shop.write("shop/.gitattributes", "a.txt merge=union\n");
        shop.commit_file("shop", "a.txt", "one\n2\nthree\n");
        assert_eq!(shop.merge_preview(), "clean");
        if !is_checked_out {
            shop.git("-C shop switch -qc other main~");
        }
        shop.land().has(LANDED);
        assert_eq!(shop.on_main("a.txt"), "one\n2\n二\nthree\n");
    }
}

#[test]
fn a_new_file_in_a_folder_that_the_base_has_split_is_a_conflict() {
    let shop = Shop::with(|shop| {
        shop.commit_file("shop", "lib/x", "x\n");
        shop.commit_file("shop", "lib/y", "y\n");
        shop.git("-C feat merge -q main");
    });
    shop.write("feat/lib/z", "z\n");
    shop.accept(1, 1);
    shop.git("-C shop rm -qr lib");
    shop.write("shop/left/x", "x\n");
    shop.commit_file("shop", "right/y", "y\n");
    assert!(shop.merge_preview()["conflicts"].is_array());
    shop.assert_sent_back().has("It conflicts with main").lacks("in .");
}

#[test]
fn work_lands_after_its_commits_have_been_amended_and_pruned() {
    let shop = Shop::new().accepted();
    shop.write("feat/a.txt", "amended\n");
    for line in ["commit -qa --amend --no-edit", "reflog expire --expire=now --all", "gc -q --prune=now"] {
        shop.git(&format!("-C feat {line}"));
    }
    shop.land().has(LANDED);
    assert_eq!(shop.read_file("shop/a.txt"), CHANGED);
    shop.git("-C shop fsck --strict");
}

#[test]
fn more_files_land_than_a_review_lists() {
    let shop = Shop::new();
    (0..10_050).for_each(|number| drop(shop.write(&format!("feat/many/{number}"), "")));
    shop.accept(1, 1);
    shop.land().has(LANDED);
    assert_eq!(shop.git("-C shop ls-files many").lines().count(), 10_050);
    assert_eq!(shop.status(), "");
}

#[test]
fn with_reviews_off_work_on_a_branch_still_has_to_land() {
    let shop = Shop::new();
    shop.person("reviews off");
    shop.write("feat/a.txt", CHANGED);
    shop.ok_in("feat", "task done 1 --as mika");
    assert_eq!(shop.first_two_states(), ["accepted", "blocked"]);
    shop.approve("Nobody has reviewed this work").has(LANDED);
    assert_eq!(shop.first_two_states(), ["done", "ready"]);
}

/// tsk-001 adds a key and changes a line, and tsk-003 deletes the key again. Both are accepted.
fn stacked() -> Shop {
    let shop = Shop::new();
    shop.write("feat/key.pem", "key\n");
    let shop = shop.accepted();
    shop.take_another();
    shop.git("-C feat rm -q key.pem");
    shop.accept(3, 2);
    shop
}

#[test]
fn stacked_tasks_land_in_order_whichever_is_asked_for_first() {
    let shop = stacked();
    shop.person("land rev-002").has("rev-002 lands after").has("Rotate");
    assert_eq!(shop.on_main("a.txt"), LINES);
    shop.land().has(LANDED).has("Landed rev-002 in main");
    assert_eq!(shop.git("-C shop log -2 --format= --name-status"), "D\tkey.pem\nM\ta.txt\nA\tkey.pem\n");
    assert_eq!(column(&shop.json("task list")["tasks"], "id"), ["tsk-002"]);
}

#[test]
fn each_stacked_task_lands_only_by_its_own_answer() {
    let shop = stacked();
    shop.land().has(LANDED).lacks("rev-002");
    assert_eq!(shop.on_main("key.pem"), "key\n");
    assert_eq!(shop.json("task show 3")["task"]["state"], "accepted");
}
