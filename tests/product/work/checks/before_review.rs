//! A round is merged with its base and checked before it reaches the person. Who is told when that fails.

use super::*;
use crate::work::helpers::has_exited;

const WRONG_PRICE: [(&str, &str); 1] = [("lib.sh", "price() { echo 1; }\n")];

#[track_caller]
fn wait_for_exit(shop: &Shop, pid_file: &str) {
    let pid = shop.read_pid(pid_file);
    eventually(|| has_exited(pid), || format!("the {pid_file} to exit"));
}

#[test]
fn a_round_reaches_the_person_once_it_has_passed_on_its_base_and_lands_on_that_result() {
    let shop = Shop::new();
    shop.begin("mika");
    shop.write("shop/tests/new", "test -e tax.sh\n");
    shop.commit_all("shop");
    shop.hand_in("mika", &[("tax.sh", "tax\n")]).says("this work waits for one");
    let review = shop.review(1);
    assert_eq!((&review["state"], &review["mergeCheck"]["state"]), (&json!("pending"), &json!("queued")));
    let before = shop.as_person(&["--no-tick", "requests"]).exits(0).json();
    assert_eq!(column(&before, "needsPerson"), ["false"]);

    assert_eq!(shop.request_labels(), ["rev-001"]);
    let check = shop.review(1)["mergeCheck"].take();
    assert_eq!((&check["state"], &check["command"]), (&json!("passed"), &json!(CHECK)));
    assert_eq!(check["base"], shop.git("-C shop rev-parse main").trim());
    shop.approve("rev-001").has("Landed rev-001 in main");
    assert_eq!((shop.check_runs(), shop.review(1)["landing"]["state"].take()), (1, json!("landed")));
}

#[test]
fn a_failure_goes_to_the_author_twice_and_then_to_the_person_whose_answer_binds() {
    let shop = Shop::new();
    shop.begin("mika");
    for _ in 0..2 {
        shop.hand_in("mika", &WRONG_PRICE);
        assert_eq!(shop.request_labels(), [""; 0]);
        let review = shop.review(1);
        assert_eq!((&review["state"], &review["answeredBy"]), (&json!("changes_requested"), &json!("telepathy")));
        let mail = shop.read_mail("mika");
        mail.has("failed with exit 3").has(CHECK).has("the price is wrong").has("task done").has("ask --escalate");
    }
    shop.hand_in("mika", &WRONG_PRICE);
    assert_eq!(shop.request_labels(), ["rev-001"]);
    assert_eq!(shop.review(1)["mergeCheck"]["state"], "failed");
    // Each time, twice on the round and once on the base.
    assert_eq!(shop.check_runs(), 9);
    shop.approve("rev-001").has("Landed");
}

#[test]
fn a_conflict_goes_back_at_once_with_no_console_and_no_check() {
    let shop = Shop::without_check();
    shop.begin("mika");
    shop.write("shop/lib.sh", "price() { echo 100; } # yen\n");
    shop.commit_all("shop");
    shop.hand_in("mika", &WRONG_PRICE).says("It conflicts with main in lib.sh");
    assert_eq!(shop.json("task show 1")["task"]["state"], "doing");
    assert_eq!(shop.request_labels(), [""; 0]);
}

#[test]
fn the_work_of_an_author_who_is_gone_goes_to_the_person() {
    let shop = Shop::new();
    shop.begin_and_hand_in("mika", &WRONG_PRICE);
    shop.run_as("mika", "leave").exits(0);
    assert_eq!(shop.request_labels(), ["rev-001"]);
    assert_eq!(shop.review(1)["mergeCheck"]["state"], "failed");
}

#[test]
fn a_pass_on_the_second_try_is_flaky() {
    let shop = Shop::new();
    shop.begin_and_hand_in(
        "mika",
        &[("tests/moody", "test -e ~/tried || { touch ~/tried; echo 'not today'; exit 1; }\n")],
    );
    assert_eq!(shop.request_labels(), ["rev-001"]);
    shop.ok("review show 1").has("is flaky");
    shop.review(1)["mergeCheck"]["output"].as_str().unwrap().has("not today");
}

#[test]
fn a_check_that_hangs_is_ended_with_its_children() {
    let shop = Shop::new();
    shop.person("checktime 3s");
    // Only Linux can find a daemon that has cleared its environment.
    let stuck = r#"perl -MPOSIX -e 'setsid; %ENV = () if $^O eq "linux"; exec "/bin/sleep", 600' & echo $! >~/daemon
        sleep 600 & echo $! >~/child; echo 'here it hangs'; wait"#;
    shop.begin_and_hand_in("mika", &[("tests/stuck", stuck)]);
    shop.tick();
    shop.read_mail("mika").has("at its time limit").has("here it hangs").has("task done").has("ask --escalate");
    wait_for_exit(&shop, "child");
    wait_for_exit(&shop, "daemon");
}

#[test]
fn a_limit_that_is_too_short_for_the_base_is_named_and_a_longer_one_checks_again() {
    let shop = Shop::new();
    shop.person("checktime 1s");
    shop.write("shop/tests/slow", "test -e ~/quick || sleep 600\n");
    shop.commit_all("shop");
    shop.begin_and_hand_in("mika", &[("a.sh", "a\n")]);
    shop.request("fails on main itself")["text"].as_str().unwrap().has("at its time limit").has(":checktime");
    shop.write("quick", "");
    shop.person("checktime 5m");
    assert_eq!(shop.request_labels(), ["rev-001"]);
    assert_eq!(shop.review(1)["mergeCheck"]["state"], "passed");
}

#[test]
fn a_check_whose_console_is_killed_ends_and_is_run_again_by_the_next() {
    let shop = Shop::new();
    shop.begin_and_hand_in(
        "mika",
        &[("tests/slow", "test -e ~/child || { sleep 600 & echo $! >~/pid; mv ~/pid ~/child; echo busy; wait; }\n")],
    );
    let console = shop.console();
    console.sees("checking rev-001");
    shop.until("review list", "/reviews/0/mergeCheck/output", "busy\n");
    assert_eq!(shop.review(1)["mergeCheck"]["state"], "running");
    drop(console);
    wait_for_exit(&shop, "child");
    shop.console().sees("1 needs you");
    assert_eq!(shop.review(1)["mergeCheck"]["state"], "passed");
}

#[test]
fn a_red_base_blames_nobody_and_is_one_request_and_the_queue_goes_on_when_it_is_mended() {
    let shop = Shop::new();
    shop.write("shop/tests/red", "echo 'red already'; exit 1\n");
    shop.commit_all("shop");
    shop.begin_and_hand_in("mika", &[("a.sh", "a\n")]);
    shop.begin_and_hand_in("ren", &[("b.sh", "b\n")]);
    assert_eq!(column(&shop.requests(), "kind"), ["check", "review", "review"]);
    shop.request("fails on main itself")["text"].as_str().unwrap().has("red already");
    shop.read_mail("mika").lacks("needs changes");

    shop.approve("rev-001");
    assert_eq!((shop.review(1)["landing"]["state"].take(), shop.main_has("a.sh")), (json!("queued"), false));
    shop.git("-C shop rm -q tests/red");
    shop.commit_all("shop");
    assert_eq!(shop.request_labels(), ["rev-002"]);
    assert!(shop.main_has("a.sh"));
}

#[test]
fn a_check_that_cannot_run_can_be_tried_again_or_passed_over() {
    for (choice, state) in [("Check again", "passed"), ("unchecked", "not_run")] {
        let shop = Shop::new();
        shop.person("check run-the-tests");
        shop.begin_and_hand_in("mika", &[("a.sh", "a\n")]);
        shop.approve("rev-001");
        assert_eq!(column(&shop.requests(), "title"), ["The check could not run"]);
        if state == "passed" {
            shop.script("run-the-tests", "true");
        }
        shop.choose("could not run", choice).has("Landed rev-001");
        assert_eq!(shop.review(1)["mergeCheck"]["state"], state);
    }
}

#[test]
fn the_check_is_prepared_for_has_no_keys_and_its_output_is_masked() {
    let mut shop = Shop::new();
    shop.0.extra_env.push(("DEPLOY_TOKEN", "hunter2".into()));
    shop.person("prepare echo ready >prepared");
    shop.person("check cat prepared; env; echo \"API_KEY=sk-ant-$(printf '%030d' 7)\"; test ! -t 0");
    shop.begin_and_hand_in("mika", &[("a.sh", "a\n")]);
    shop.tick();
    let check = shop.review(1)["mergeCheck"].take();
    assert_eq!(check["state"], "passed");
    check["output"]
        .as_str()
        .unwrap()
        .has("ready")
        .has("PATH=")
        .lacks("hunter2")
        .lacks("TELEPATHY_MAILBOX")
        .lacks("00007");
}

#[test]
fn a_check_that_waits_for_the_acceptance_runs_none_of_the_work_before_it() {
    let shop = Shop::new();
    shop.as_person(&["check-after-accepting", CHECK]).exits(0);
    shop.begin_and_hand_in("mika", &WRONG_PRICE);
    assert_eq!((shop.request_labels(), shop.check_runs()), (vec!["rev-001".to_owned()], 0));
    shop.approve("rev-001").has("was not landed");
    shop.read_mail("mika").has("the price is wrong");
}

#[test]
fn work_that_is_accepted_before_its_check_has_ended_still_has_to_pass() {
    let shop = Shop::new();
    shop.begin_and_hand_in("mika", &WRONG_PRICE);
    shop.as_person(&["--no-tick", "answer", "rev-001", "approved"]).exits(0);
    shop.tick();
    assert_eq!(shop.review(1)["state"], "changes_requested");
    assert_eq!(shop.git("-C shop show main:lib.sh"), "price() { echo 100; }\n");
}

#[test]
fn a_setting_that_changes_during_a_check_does_not_strand_the_round() {
    let shop = Shop::new();
    shop.begin_and_hand_in("mika", &[("tests/slow", "touch ~/began; until test -e ~/go; do sleep 0.05; done\n")]);
    let _console = shop.console();
    eventually(|| shop.has_file("began"), || "the check to begin".to_owned());
    shop.as_person(&["--no-tick", "palette", "landing ask"]).exits(0);
    shop.write("go", "");
    shop.needs_the_person(1);
    assert_eq!((shop.review(1)["mergeCheck"]["state"].take(), shop.check_runs()), (json!("passed"), 1));
}

#[test]
fn the_leads_acceptance_does_not_start_the_repairs_afresh() {
    let shop = Shop::new();
    shop.as_person(&["check-after-accepting", CHECK]).exits(0);
    shop.person("landing merge all");
    shop.person("approvals leader").has("accept reviews");
    shop.ok("join aoi --role leader");
    shop.begin("mika");
    for state in ["changes_requested", "changes_requested", "accepted"] {
        shop.hand_in("mika", &WRONG_PRICE);
        shop.ok("review show 1 --as aoi");
        shop.ok("review accept 1 --as aoi");
        shop.tick();
        assert_eq!(shop.review(1)["state"], state);
    }
    shop.request("rev-001")["text"].as_str().unwrap().has("has had 2 tries");
}

#[test]
fn a_broken_machine_blames_nobody_although_the_base_passed_before() {
    let shop = Shop::new();
    shop.begin_and_hand_in("mika", &[("tests/up", "test ! -e ~/down\n")]);
    shop.approve("rev-001").has("Landed");
    shop.write("down", "");
    shop.begin_and_hand_in("ren", &[("b.sh", "b\n")]);
    assert_eq!(column(&shop.requests(), "kind"), ["check", "review"]);

    shop.remove_file("down");
    shop.send_back("rev-002", "Once more");
    shop.hand_in("ren", &[]);
    shop.tick();
    assert_eq!(shop.review(2)["mergeCheck"]["state"], "passed");
}

#[test]
fn a_failure_in_unlanded_work_underneath_names_that_work_and_not_the_base() {
    let shop = Shop::new();
    shop.begin_and_hand_in("mika", &WRONG_PRICE);
    shop.run_as("mika", "task add Second --for mika").exits(0);
    shop.run_as("mika", "task next").exits(0);
    shop.write("mika/b.sh", "b\n");
    shop.run_as("mika", "task done 2").exits(0);
    assert_eq!(shop.request_labels(), ["rev-002"]);
    shop.ok("review show 2").has("fails on rev-001 too");
}

#[test]
fn the_request_about_a_red_base_has_its_own_log_and_goes_when_it_is_mended_with_nothing_queued() {
    let shop = Shop::new();
    shop.write("shop/tests/red", "echo 'red already'; exit 1\n");
    shop.commit_all("shop");
    shop.begin_and_hand_in("mika", &[("tests/a", "echo 'from the round'\n")]);
    shop.request("fails on main itself")["text"].as_str().unwrap().has("red already").lacks("from the round");
    shop.git("-C shop rm -q tests/red");
    shop.commit_all("shop");
    shop.tick();
    assert_eq!(shop.request_labels(), ["rev-001"]);
    assert_eq!(shop.review(1)["mergeCheck"]["state"], "passed");
}

#[test]
fn work_that_waits_after_the_request_is_dismissed_shows_in_health_and_is_not_checked_over_and_over() {
    let shop = Shop::new();
    shop.write("shop/tests/red", "exit 1\n");
    shop.commit_all("shop");
    shop.begin_and_hand_in("mika", &[("a.sh", "a\n")]);
    shop.begin_and_hand_in("ren", &[("b.sh", "b\n")]);
    shop.approve("rev-001");
    shop.reject("fails on main itself", "Later");
    assert_eq!(column(&shop.findings(), "symptom"), ["broken_check"]);
    let runs = shop.check_runs();
    shop.reject("rev-002", "No");
    assert_eq!(shop.check_runs(), runs);
}

#[test]
fn a_pass_does_not_outlast_its_command() {
    let shop = Shop::new();
    shop.begin_and_hand_in("mika", &[("a.sh", "a\n")]);
    shop.tick();
    shop.person("check test ! -e a.sh");
    let check = shop.review(1)["mergeCheck"].take();
    assert_eq!((&check["state"], &check["command"]), (&json!("failed"), &json!("test ! -e a.sh")));
}

#[test]
fn a_failure_in_preparing_names_that_command() {
    let shop = Shop::new();
    shop.person("prepare exit 7");
    shop.begin_and_hand_in("mika", &[("a.sh", "a\n")]);
    let request = shop.request("could not run");
    request["text"].as_str().unwrap().has(":prepare command failed with exit 7").has("$ exit 7").lacks(CHECK);
}

#[test]
fn what_a_dropped_task_left_is_no_conflict_and_lands_only_where_the_next_builds_on_it() {
    let shop = Shop::new();
    shop.begin("mika");
    shop.write("mika/CHANGELOG.md", "# Changes\n\n- First\n- Dropped\n");
    shop.write("mika/stray.txt", "stray\n");
    shop.run_as("mika", "task drop 1").exits(0);
    shop.run_as("mika", "task add Next --for mika").exits(0);
    shop.run_as("mika", "task next").exits(0);
    shop.write("mika/CHANGELOG.md", "# Changes\n\n- First\n- Dropped\n- Next\n");
    shop.run_as("mika", "task done 2").exits(0).out.lacks("conflicts");
    shop.ok("review show 1 --format diff").has("+- Dropped").has("+- Next").lacks("stray");
    shop.approve("rev-001");
    assert_eq!(shop.git("-C shop show --format= --name-only main").trim(), "CHANGELOG.md");
}
