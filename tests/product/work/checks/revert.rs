//! Taking a landing back.

use super::*;

#[test]
fn a_revert_is_a_new_commit_and_reopens_the_task() {
    let shop = Shop::new();
    shop.begin_and_hand_in("mika", &[("a.sh", "a\n")]);
    shop.ok("task add Later --after 1 --as mika");
    shop.person_fails("revert rev-001", 55).has("Only a landing");
    shop.approve("rev-001");
    shop.write("shop/later.sh", "later\n");
    shop.commit_all("shop");

    shop.person("revert tsk-001").has("Landed rev-002");
    assert_eq!([shop.main_has("a.sh"), shop.main_has("later.sh")], [false, true]);
    assert_eq!(shop.git("-C shop log -3 --format=%s main"), "Revert \"Work of mika\"\nwork\nWork of mika\n");
    assert_eq!(column(&shop.json("task list")["tasks"], "state"), ["ready", "blocked"]);
    assert_eq!(shop.review(1)["landed"], false);
    shop.read_mail("mika").has("taken back out of main");
    shop.person_fails("revert rev-001", 55);
}

#[test]
fn a_revert_that_would_break_the_base_asks_the_person_and_changes_nothing() {
    let shop = Shop::new();
    shop.begin_and_hand_in("mika", &[("a.sh", "a\n")]);
    shop.approve("rev-001");
    shop.begin_and_hand_in("ren", &[("tests/a", "test -e a.sh\n")]);
    shop.approve("rev-002");

    shop.person("revert rev-001").has("was not landed");
    shop.request("rev-003")["text"].as_str().unwrap().has("fails the check").has("failed with exit 1").lacks("author");
    shop.person_fails("revert rev-001", 55).has("already");
    shop.send_back("rev-003", "Never mind");
    assert_eq!((shop.main_has("a.sh"), shop.json("task show 1")["task"]["state"].take()), (true, json!("done")));
    assert_eq!(shop.request_labels(), [""; 0]);
}

#[test]
fn a_revert_that_conflicts_says_so_and_can_be_cancelled() {
    let shop = Shop::new();
    shop.begin_and_hand_in("mika", &[("a.sh", "a\n")]);
    shop.approve("rev-001");
    shop.write("shop/a.sh", "later\n");
    shop.commit_all("shop");

    shop.person("revert rev-001");
    let request = shop.request("rev-002");
    request["text"].as_str().unwrap().has("conflicts with later work").has("a.sh").lacks("author");
    assert_eq!(request["options"][0], "Cancel the revert");
    shop.choose("rev-002", "Cancel");
    assert_eq!((shop.request_labels().len(), shop.review(1)["landed"].take()), (0, json!(true)));
    shop.person("revert rev-001");
    shop.reject("rev-003", "No");
    assert_eq!(shop.review(3)["landing"], Value::Null);
}

#[test]
fn a_reverted_task_is_done_only_by_landing_again() {
    let shop = Shop::new();
    shop.begin_and_hand_in("mika", &[("a.sh", "a\n")]);
    shop.approve("rev-001");
    shop.person("revert tsk-001");
    shop.run_as("mika", "task next").exits(0);
    shop.hand_in("mika", &[]);
    assert_eq!(column(&shop.review(3)["files"], "path"), ["a.sh"]);
    shop.approve("rev-003").has("Landed");
    assert!(shop.main_has("a.sh"));

    shop.person("revert tsk-001");
    shop.join("ren");
    shop.run_as("ren", "task next").exits(0);
    shop.run_as("ren", "task done 1").exits(55).says("was taken back out");
}
