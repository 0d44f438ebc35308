//! A plan, from its submission to the end of its approval.

use crate::support::*;

#[test]
fn nothing_but_an_answer_approves_a_plan() {
    let team = Team::of(&["mika", "ren"]);
    team.run("plan submit --as mika --wait --timeout 0.05 'Drop the table'").exits(3).says("No console is open");
    team.ok("send --as ren --to mika 'pln-001 approved'");
    let waited = team.run("plan wait pln-001 --as mika --timeout 0 --json").exits(3).json();
    assert_eq!((&waited["ok"], &waited["plan"]["state"]), (&json!(true), &json!("pending")));
}

#[test]
fn the_verdict_is_mail_for_an_author_who_was_not_waiting() {
    let team = Team::of(&["mika"]);
    team.ok("plan submit --as mika 'Rewrite everything'");
    team.reject("Rewrite everything", "Too large").has("Rejected pln-001");
    team.run("wait --as mika").exits(0).says("pln-001 r1 is rejected").says("Too large");
    assert_eq!(team.run("plan wait 1 --as mika --json").exits(4).json()["plan"]["feedback"], "Too large");
}

#[test]
fn an_author_has_one_plan_in_force() {
    let team = Team::of(&["mika", "ren"]);
    let approve = |arguments: &str, text: &str| {
        let waiting = team.start_waiting("mika", &format!("plan submit --wait {arguments} '{text}'"));
        team.approve(text);
        waiting.finish().exits(0);
    };
    approve("", "first plan");
    assert!(team.read_mail("mika").is_empty(), "a verdict that was printed is not mailed again");
    approve("", "second plan");
    assert_eq!((team.state_of("plan", 1), team.state_of("plan", 2)), (json!("done"), json!("approved")));

    team.ok("plan submit --as mika --revises 2 'second, revised'");
    assert_eq!(team.state_of("plan", 2), "pending");
    team.fails("plan done 2 --as mika", 55);
    team.fails("plan withdraw 2 --as ren", 55);
    team.fails("plan submit --as ren --revises 2 mine", 55);
    team.ok("plan withdraw 2 --as mika");
    team.nothing_needs_the_person();

    approve("", "third plan");
    assert_eq!(team.json("plan done 3 --as mika")["plan"]["state"], "done");
    approve("", "fourth plan");
    team.as_person(&["shut-down"]).exits(0);
    assert_eq!(column(&team.json("plan list")["plans"], "state"), ["done", "withdrawn", "done", "revoked"]);
    team.fails("plan show 9", 52);
}
