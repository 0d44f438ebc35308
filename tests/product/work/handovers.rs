//! Handing a member's work to another.

use crate::support::*;

/// mika, in Claude Code, is at work on a task in the worktree `cart`, with a plan and a claim. ren has a worktree too.
pub(super) fn at_work(team: &Team) -> Session<'_> {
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
    mika.before_tool("Bash", call.clone());
    let console = team.console();
    console.keys("3").sees("Add the cart").keys("@").sees("Give tsk-001").keys("ren\r").sees("mika is stopping");
    assert_eq!(team.json("task show 1")["task"]["owner"], "mika");
    mika.hook("PostToolUse", mika.tool_call("Bash", call));
    console.sees("ren has taken over");
    let task = &team.json("task show 1")["task"];
    assert_eq!([&task["owner"], &task["state"], &task["plan"]], ["ren", "doing", "pln-001"]);
}
