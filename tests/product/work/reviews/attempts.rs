//! Work on a branch: stacked, sent back, given up and taken over.

use super::*;

#[test]
fn a_task_that_is_mended_under_a_later_one_shows_and_lands_only_its_own() {
    let shop = stacked();
    shop.send_back("rev-001", "Again");
    shop.accept_and_land("rev-002");
    assert_eq!(shop.files_on_main(), "src\n");

    shop.write("keys/one.rs", "mended\n");
    assert_eq!(own_paths(&shop.hand_in_first("keys")), ["one.rs"]);
    shop.accept_and_land("rev-001");
    assert_eq!(shop.git("-C shop log --format= --name-only main~2..main"), "two.rs\none.rs\n");
    assert_eq!(shop.git("-C shop show main:one.rs"), "mended\n");
}

#[test]
fn work_that_was_built_on_a_dropped_task_is_reviewed_again_with_what_is_left_of_that() {
    let shop = stacked();
    shop.accept_and_land("rev-002");
    shop.ok("task drop 1 --as aoi");
    shop.tick();
    shop.read_mail("mika").concat().has("It is built on rev-001, which will not land");
    assert_eq!(own_paths(&shop.hand_in("keys", 2)), ["one.rs", "two.rs"]);
    shop.accept_and_land("rev-002");
    assert_eq!(shop.files_on_main(), "one.rs\nsrc\ntwo.rs\n");
}

#[test]
fn a_new_branch_from_the_base_does_not_undo_the_task_before_it() {
    let shop = stacked();
    shop.commit_all("keys");
    shop.take_new_task("keys", "mika");
    shop.git("-C keys switch -qc fresh main");
    shop.write("keys/three.rs", "third\n");
    assert_eq!(own_paths(&shop.hand_in("keys", 3)), ["three.rs"]);
    shop.accept_and_land("rev-003");
    assert_eq!(shop.files_on_main(), "src\nthree.rs\n");
}

#[test]
fn tasks_that_were_assigned_together_each_show_their_own_change() {
    let shop = Shop::with_worktree();
    shop.run_in("keys", "join sora").exits(0);
    for _ in 1..=2 {
        shop.ok("task add --as aoi --for sora Work");
    }
    for (task, file) in [(1, "one.rs"), (2, "two.rs")] {
        shop.run_in("keys", "task next --as sora").exits(0);
        shop.write(&format!("keys/{file}"), "new\n");
        assert_eq!(own_paths(&shop.json_in("keys", &format!("task done {task} --as sora"))["review"]), [file]);
    }
}

#[test]
fn work_that_is_sent_back_to_a_removed_member_returns_to_the_queue_and_is_not_lost() {
    let shop = stacked();
    shop.approve("rev-001");
    shop.person("remove mika");
    shop.send_back("rev-001", "Not yet");
    let task = shop.json("task show 1")["task"].take();
    assert_eq!((&task["state"], &task["owner"]), (&json!("ready"), &Value::Null));

    shop.run_in("shop", "task take 1 --as aoi").exits(0).says("keys, and rev-001 shows it");
    shop.ok("task release 1 --as aoi");
    shop.run_in("keys", "task take 1 --as ren").exits(0);
    assert_eq!(own_paths(&shop.json_in("keys", "task done 1 --as ren")["review"]), ["one.rs"]);
}

#[test]
fn with_reviews_off_work_on_a_branch_still_waits_to_land() {
    let shop = Shop::new();
    shop.person("reviews off");
    shop.add_worktree("keys");
    shop.take_new_task("keys", "mika");
    shop.ok("task add --as aoi --after 1 Later");
    shop.write("keys/one.rs", "first\n");
    shop.hand_in_first("keys");
    assert_eq!([shop.state_of("task", 1), shop.state_of("task", 2)], ["accepted", "blocked"]);
    shop.request("rev-001")["text"].as_str().unwrap().has("Nobody has reviewed this work");
    shop.answer("rev-001", &["approved", "--note", "Thank you"]).exits(0);
    assert_eq!([shop.state_of("task", 1), shop.state_of("task", 2)], ["done", "ready"]);
    shop.read_mail("mika").concat().has("Thank you");
}

#[test]
fn work_that_comes_back_from_its_landing_has_its_plan_in_force_and_can_revise_it() {
    let shop = Shop::with_lead_approving();
    shop.add_worktree("keys");
    shop.take_new_task("keys", "mika");
    shop.approved_plan("mika", "--task 1 --path src/auth.rs");
    shop.write("keys/src/auth.rs", "mine\n");
    shop.hand_in_first("keys");
    shop.write("shop/src/auth.rs", "theirs\n");
    shop.commit_all("shop");
    shop.accept_and_land("rev-001");

    let review = shop.json("review show 1")["review"].take();
    assert_eq!((&review["state"], &review["answeredBy"]), (&json!("changes_requested"), &json!("telepathy")));
    assert_eq!([shop.state_of("plan", 1), shop.state_of("task", 1)], ["approved", "doing"]);
    shop.run_in("keys", "plan submit --as mika --revises 1 --path src 'And the tax too'").exits(0);
    let verdicts =
        shop.database().query_row("SELECT group_concat(verdict) FROM verdicts", (), |row| row.get::<_, String>(0));
    assert_eq!(verdicts.unwrap(), "approved,replied");
}
