use crate::support::*;

fn state(team: &Team, plan: u32) -> Value {
    team.json(&format!("plan show {plan}"))["plan"]["state"].clone()
}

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
    let console = team.console();
    console.answer("Rewrite everything", "x").keys("Too large\r").sees("Rejected pln-001");
    team.run("wait --as mika").exits(0).says("pln-001 r1 is rejected").says("Too large");
    assert_eq!(team.run("plan wait 1 --as mika --json").exits(4).json()["plan"]["feedback"], "Too large");
}

#[test]
fn an_author_has_one_plan_in_force() {
    let team = Team::of(&["mika", "ren"]);
    let console = team.console();
    let approve = |arguments: &str, text: &str| {
        let waiting = team.block("mika", &format!("plan submit --wait {arguments} '{text}'"));
        console.answer(text, "a");
        waiting.finish().exits(0);
    };
    approve("", "first plan");
    assert!(team.read("mika").is_empty(), "a verdict that was printed is not mailed again");
    approve("", "second plan");
    assert_eq!((state(&team, 1), state(&team, 2)), (json!("done"), json!("approved")));

    team.ok("plan submit --as mika --revises 2 'second, revised'");
    assert_eq!(state(&team, 2), "pending");
    team.fails("plan done 2 --as mika", 55);
    team.fails("plan withdraw 2 --as ren", 55);
    team.fails("plan submit --as ren --revises 2 mine", 55);
    team.ok("plan withdraw 2 --as mika");
    console.stops_seeing("needs you");

    approve("", "third plan");
    assert_eq!(team.json("plan done 3 --as mika")["plan"]["state"], "done");
    approve("", "fourth plan");
    console.keys("Ss").sees("Roll call");
    assert_eq!(column(&team.json("plan list")["plans"], "state"), ["done", "withdrawn", "done", "revoked"]);
    team.fails("plan show 9", 52);
}

#[test]
fn an_answer_is_ignored_until_the_plan_has_been_on_screen() {
    let team = Team::of(&["mika"]);
    team.ok("plan submit --as mika 'Drop the table'");
    let console = team.console();
    console.sees("1 needs you").keys("aaaa").reads("has waited");
    assert_eq!(state(&team, 1), "pending");
}

#[test]
fn an_arriving_plan_takes_neither_keys_nor_the_selection() {
    let team = Team::of(&["mika", "ren"]);
    let console = team.console();
    console.keys("iyes, ").sees("yes,");
    team.ok("plan submit --as mika 'The first'");
    console.sees("1 needs you").keys("any time").sees("yes, any time").escape();
    assert_eq!(state(&team, 1), "pending");

    console.keys("a").sees("mika has waited");
    team.ok("shutdown request --as ren 'more urgent'");
    console.sees("2 need you").reads("mika has waited").keys("a").sees("Approved pln-001");
    assert_eq!(team.json("shutdown status")["state"], "running");
}

#[test]
fn feedback_on_a_revision_that_was_replaced_does_not_count_and_is_kept() {
    let team = Team::of(&["mika"]);
    team.ok("plan submit --as mika 'The first text'");
    let console = team.console();
    console.answer("The first text", "r").keys("Too vague").sees("Too vague");
    team.ok("plan submit --as mika --revises 1 'The second text'");
    console.sees("The second text").keys("\r").sees("now at revision 2");
    assert_eq!(state(&team, 1), "pending");
    console.reads("The second text").keys("r").sees("Too vague").keys("\r");
    team.until("plan show 1", "/plan/feedback", "Too vague");
}
