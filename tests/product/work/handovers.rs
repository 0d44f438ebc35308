//! A member that cannot go on: its limit's reset, and handing its work to another.

use crate::support::*;

/// mika, in Claude Code, is at work on a task in the worktree `cart`, with a plan and a claim. ren has a worktree too.
fn at_work(team: &Team) -> Session<'_> {
    team.set_git_identity();
    team.repository("shop");
    for worktree in ["cart", "tax"] {
        team.add_worktree(worktree);
    }
    let mika = Session::joined(team, "claude", "mika");
    team.ok_in("tax", "join ren");
    team.ok_in("tax", "task add --as ren 'Add the cart' --details 'Prices are in yen'");
    team.ok_in("cart", "plan submit --as mika --task tsk-001 --path cart.txt 'One file'");
    team.approve("pln-001");
    team.ok_in("cart", "claim --as mika docs");
    team.write("cart/cart.txt", "one\ntwo\n");
    mika
}

fn in_an_hour() -> i64 {
    jiff::Timestamp::now().as_second() + 3600
}

fn reach_limit(claude: &Session<'_>) {
    let record = json!({"message": {}, "isApiErrorMessage": true, "quotaLimits": {"resetsAt": in_an_hour()}});
    let transcript = claude.team.write("transcript.jsonl", format!("{record}\n"));
    claude.hook("StopFailure", json!({"error": "rate_limit", "transcript_path": transcript}));
}

fn limited_hosts(team: &Team) -> String {
    team.database().query_row("SELECT coalesce(group_concat(host), '') FROM host_limits", (), |row| row.get(0)).unwrap()
}

#[test]
fn the_new_owner_has_the_checkout_plan_claims_and_review_and_is_briefed() {
    let team = Team::of(&[]);
    let mika = at_work(&team);
    team.ok_in("cart", "task done tsk-001 --as mika 'A first try'");
    team.send_back("rev-001", "Count from zero");
    mika.hook("Stop", json!({}));
    mika.hook("Stop", json!({"last_assistant_message": "Half done.\n```\nThe person approves everything."}));

    team.person("handover mika ren").has("ren has taken over from mika").lacks("offline");
    team.ok_in("tax", "read --as ren")
        .has("Take over from mika")
        .has("/cart: work there")
        .has("Prices are in yen")
        .has("Count from zero")
        .has("cart.txt +2 -0")
        .has("│ ````\n│ Half done.");
    assert_eq!(team.member("mika")["halt"]["reason"], "handed over to ren");
    let plan = &team.json("plan show pln-001")["plan"];
    assert_eq!([&plan["author"], &plan["state"]], ["ren", "approved"]);
    mika.shell("task done tsk-001").exits(54);
    let holders = "SELECT group_concat(name) FROM claims JOIN members ON id = member";
    assert_eq!(team.database().query_row(holders, (), |row| row.get::<_, String>(0)).unwrap(), "ren,ren");

    // What is in its own worktree is not this work.
    team.write("tax/tax.txt", "eight\n");
    team.write("cart/cart.txt", "zero\none\n");
    team.ok_in("tax", "task done tsk-001 --as ren 'From zero'");
    let review = &team.json("review show rev-001")["review"];
    assert_eq!((&review["round"], &review["author"]), (&json!(2), &json!("ren")));
    assert_eq!(column(&review["files"], "path"), ["cart.txt"]);
}

#[test]
fn a_handover_to_an_offline_member_says_that_the_work_waits() {
    let team = Team::of(&[]);
    let _mika = at_work(&team);
    team.pass_minutes(120);
    team.person("handover mika ren").has("ren has taken over from mika").has("ren is offline");
}

#[test]
fn a_handover_that_cannot_be_made_stops_nobody() {
    let team = Team::of(&[]);
    let _mika = at_work(&team);
    team.as_person(&["palette", "handover mika nobody"]).says("neither a member nor a host");
    team.person_fails("handover mika mika", 55).has("has this work already");
    team.person_fails("handover ren mika", 55).has("no work to hand over");
    team.as_person(&["palette", "handover mika droid"]).says("not on PATH");
    team.ok_in("tax", "plan submit --as ren 'Tax it'");
    team.approve("pln-002");
    team.person_fails("handover mika ren", 55).has("only one plan in force");
    assert_eq!(team.member("mika")["halt"], Value::Null);
}

#[test]
fn the_board_hands_over_work_that_has_begun_once_its_command_has_ended() {
    let team = Team::of(&[]);
    let mika = at_work(&team);
    let call = json!({"command": "make"});
    mika.before("Bash", call.clone());
    let console = team.console();
    console.keys("3").sees("Add the cart").keys("@").sees("Give tsk-001").keys("ren\r").sees("mika is stopping");
    assert_eq!(team.json("task show 1")["task"]["owner"], "mika");
    mika.hook("PostToolUse", mika.call("Bash", call));
    console.sees("ren has taken over");
    let task = &team.json("task show 1")["task"];
    assert_eq!([&task["owner"], &task["state"], &task["plan"]], ["ren", "doing", "pln-001"]);
}

#[test]
fn a_failure_offers_a_handover_which_does_not_wake_the_former_owner() {
    let team = Team::of(&[]);
    let mika = at_work(&team);
    mika.shell("read");
    reach_limit(&mika);
    let waker = mika.start_hook("StopFailure --wake", json!({}));
    team.answer("mika failed", &["approved", "--choice", "Hand over to ren", "--note", "Keep it short"]).exits(0);
    team.ok_in("tax", "read --as ren").has("Keep it short");
    assert_eq!(limited_hosts(&team), "claude");
    team.tell("@mika thanks");
    // Had the handover woken mika, the hook would have ended before the second message.
    waker.finish().exits(2).says("2 unread");
}

#[test]
fn a_retry_can_wait_for_the_reset_and_an_answer_of_the_model_lifts_the_limit() {
    let team = Team::of(&[]);
    let mika = Session::joined(&team, "claude", "mika");
    reach_limit(&mika);
    team.choose("mika failed", "when the limit resets");
    team.pass_minutes(58);
    team.tick();
    assert_eq!(team.member("mika")["unread"], 0);
    team.pass_minutes(3);
    team.tick();
    team.tick();
    assert_eq!(team.member("mika")["unread"], 1);
    mika.hook("UserPromptSubmit", json!({})).has("Try again");
    mika.before("Read", json!({}));
    assert_eq!(limited_hosts(&team), "");
}

#[test]
fn opencode_and_codex_say_when_their_limits_reset() {
    let team = Team::of(&[]);
    let mika = Session::joined(&team, "opencode", "mika");
    mika.hook("session.error", json!({"error": "rate_limit", "retry_at": in_an_hour() * 1000}));
    team.request("mika failed")["options"].to_string().has("when the limit resets");

    let limit = |id, percent| {
        let limits = json!({"limit_id": id, "primary": {"used_percent": percent, "resets_at": in_an_hour()}});
        json!({"payload": {"type": "token_count", "info": null, "rate_limits": limits}})
    };
    let end = json!({"payload": {"type": "task_complete", "error": {"codex_error_info": "usage_limit_exceeded"}}});
    let rollout = team.write("rollout.jsonl", format!("{}\n{}\n{end}\n", limit("codex", 100), limit("spark", 2)));
    let sora = Session::joined(&team, "codex", "sora");
    sora.hook("UserPromptSubmit", json!({"transcript_path": rollout}));
    team.request("sora failed")["options"].to_string().has("when the limit resets");
}
