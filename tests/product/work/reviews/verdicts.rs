//! What follows from an answer to a review.

use super::*;

/// mika has handed in tsk-001 under pln-001, and tsk-002 waits for it.
fn handed_in() -> Shop {
    let shop = Shop::with_lead_approving();
    shop.take_new_task("shop", "mika");
    shop.ok("task add --as aoi --after tsk-001 Later");
    shop.approved_plan("mika", "--task tsk-001 --path src/auth.rs");
    shop.write("shop/src/auth.rs", "rotated\n");
    shop.hand_in_first("shop");
    shop
}

fn states(shop: &Shop) -> [Value; 4] {
    [("review", 1), ("plan", 1), ("task", 1), ("task", 2)].map(|(noun, number)| shop.state_of(noun, number))
}

#[test]
fn a_send_back_puts_plan_and_task_in_force_and_acceptance_frees_the_dependants() {
    let shop = handed_in();
    assert_eq!(states(&shop), ["pending", "done", "in_review", "blocked"]);
    shop.run("review wait rev-001 --as mika --timeout 0").exits(3);
    shop.ok("review request-changes rev-001 --as aoi 'Allow for skew'");
    assert_eq!(states(&shop), ["changes_requested", "approved", "doing", "blocked"]);
    let verdict = shop.run("wait --for rev-001 --as mika").exits(4).out;
    verdict.has("pln-001 is in force again").has("task done tsk-001");
    assert_eq!(verdict.matches("Allow for skew").count(), 1);
    shop.read_mail("mika").concat().lacks("skew");

    shop.write("shop/src/auth.rs", "rotated with skew\n");
    let mut done = shop.command("--json task done tsk-001 --as mika --wait");
    let waiting = Running::start(done.current_dir(shop.home().join("shop")));
    shop.until("review list", "/reviews/0/round", 2);
    shop.fails("review accept rev-001 --as aoi", 51);
    shop.ok("review show rev-001 --as aoi");
    shop.ok("review accept rev-001 --as aoi");
    assert_eq!(waiting.finish().exits(0).json()["task"]["state"], "done");
    assert_eq!(states(&shop), ["accepted", "done", "done", "ready"]);
    shop.ok("review wait rev-001 --as ren").has("mika's work, not yours");
    assert_eq!(shop.json_in("shop", "plan done 1 --as mika")["review"], Value::Null);
}

#[test]
fn only_an_allowed_lead_answers_and_never_its_own_work() {
    let shop = Shop::new();
    shop.take_new_task("shop", "aoi");
    shop.write("shop/lead.rs", "the lead's\n");
    shop.json_in("shop", "task done 1 --as aoi");
    shop.fails("review accept 1 --as aoi", 55)["message"].as_str().unwrap().has("only the person");
    shop.person("approvals leader").has("The lead agent may");
    shop.fails("review accept 1 --as aoi", 55)["message"].as_str().unwrap().has("their own");
    shop.fails("review accept 1 --as ren", 55);
    shop.fails("review show 9", 52);
    shop.fails("review wait 9 --as ren", 52);
}

#[test]
fn the_person_overrules_the_leads_acceptance() {
    let shop = handed_in();
    shop.ok("review accept 1 --as aoi");
    assert_eq!(states(&shop), ["accepted", "done", "done", "ready"]);
    let console = shop.console();
    console.keys("2").sees_settled("It works").keys("r").sees("Send back").keys("No skew allowed\r").sees("Sent back");
    assert_eq!(states(&shop), ["changes_requested", "approved", "doing", "blocked"]);
    shop.read_mail("mika").concat().has("No skew allowed").lacks("is accepted");
}

#[test]
fn a_later_plan_is_set_aside_for_a_send_back_and_comes_back_after_it() {
    let shop = handed_in();
    shop.approved_plan("mika", "--path src/tax.rs");
    shop.ok("review request-changes 1 --as aoi 'Once more'");
    shop.read_mail("mika").concat().has("pln-002 is set aside");
    assert_eq!([shop.state_of("plan", 1), shop.state_of("plan", 2)], ["approved", "revoked"]);
    shop.hand_in_first("shop");
    assert_eq!([shop.state_of("plan", 1), shop.state_of("plan", 2)], ["done", "approved"]);
}

#[test]
fn work_that_is_sent_back_and_undone_still_comes_back_to_its_reviewer() {
    let shop = handed_in();
    shop.ok("review request-changes 1 --as aoi 'Once more'");
    shop.git("-C shop checkout -q .");
    let review = shop.hand_in_first("shop");
    assert_eq!((&review["round"], &review["files"]), (&json!(2), &json!([])));
}

#[test]
fn a_plan_that_did_not_name_its_task_still_makes_one_review_with_it() {
    for accepted_first in [false, true] {
        let shop = Shop::with_lead_approving();
        shop.take_new_task("shop", "mika");
        shop.write("shop/early.rs", "before the plan\n");
        shop.approved_plan("mika", "");
        shop.write("shop/src/auth.rs", "rotated\n");
        assert_eq!(own_paths(&shop.json_in("shop", "plan done 1 --as mika")["review"]), ["early.rs", "src/auth.rs"]);
        if accepted_first {
            shop.ok("review accept 1 --as aoi");
            shop.hand_in_first("shop");
        } else {
            shop.hand_in_first("shop");
            assert_eq!(shop.state_of("task", 1), "in_review");
            shop.ok("review accept 1 --as aoi --round 2");
        }
        assert_eq!(column(&shop.json("review list")["reviews"], "id"), ["rev-001"]);
        assert_eq!(shop.state_of("task", 1), "done");
    }
}

#[test]
fn a_review_ends_when_its_task_is_dropped() {
    let shop = handed_in();
    shop.ok("task drop 1 --as aoi");
    shop.run("review wait 1 --as mika").exits(4).says("withdrawn");
    shop.fails("review accept 1 --as aoi", 55);
}

#[test]
fn the_markdown_has_plan_approver_exceptions_and_checks() {
    let shop = handed_in();
    shop.write("shop/odd`name.txt", "stray\n");
    shop.run_in("shop", "verify --as mika -- true").exits(0);
    shop.hand_in_first("shop");
    shop.ok("review accept 1 --as aoi --round 2");
    shop.ok("review show 1 --format markdown")
        .has("## tsk-001 Work\n\n> It works")
        .has("Accepted by the lead agent aoi: rev-001, round 2")
        .has("pln-001 r1, approved by the lead agent aoi. Its paths: `src/auth.rs`.\n\n> Rotate keys")
        .has("- Outside the plan: `` odd`name.txt ``")
        .has("- `true` passed on this code");
}

#[test]
fn the_tools_hand_in_show_and_wait() {
    let shop = Shop::with_lead_approving();
    let mut server = Mcp::joined(&shop, "sora");
    server.ok("review", json!({"action": "list"})).has("No reviews yet");
    shop.take_new_task("shop", "sora");
    shop.write("shop/src/auth.rs", "rotated\n");
    server.ok("task", json!({"action": "done", "id": "tsk-001", "text": "Rotated"})).has("telepathy_wait for=rev-001");
    server.ok("review", json!({"action": "show", "id": "rev-001", "format": "diff"})).has("+rotated");
    shop.ok("review accept 1 --as aoi");
    server.ok("wait", json!({"for": "rev-001"})).has("[accepted]");
}
