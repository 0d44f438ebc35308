//! Answering plans, questions and prompts. The timing rules are tested in `src/console/tests/answering.rs`.

use crate::support::*;

#[test]
fn comments_survive_a_restart_go_as_one_answer_and_show_on_the_next_revision() {
    let team = Team::of(&["mika"]);
    team.pipe("plan submit --as mika -", "# 移行\n\n- back up\n- drop users\n- drop logs\n").exits(0);
    let console = team.console();
    console.sees("w next request").keys("w").sees("has waited");
    console.keys("jc").sees("Comment on line 3").keys("どこに？\r").sees("(unsent): どこに？");
    console.keys("jjVjc").sees("Comment on lines 4-5").keys("Not yet\r").sees("(unsent): Not yet");
    console.quit();
    team.ok("plan show 1").lacks("Not yet");

    let console = team.console();
    console.answer("(unsent): Not yet", "r").sees("sends 2 comments").keys("\r").sees("Asked for changes");
    let expected =
        "On line 3 of r1:\n> - back up\n\nどこに？\n\nOn lines 4-5 of r1:\n> - drop users\n> - drop logs\n\nNot yet";
    assert_eq!(team.read_mail("mika"), [format!("pln-001 r1 needs changes.\n{expected}")]);

    team.pipe("plan submit --as mika --revises 1 -", "# 移行\n\n- ask\n- back up\n- keep all\n").exits(0);
    console.sees("Changes since r1").sees("you on r1: どこに？").sees("> - drop users").sees("lines 4-5: Not yet");
}

#[test]
fn a_run_of_prompts_costs_one_key_each_and_never_reaches_a_plan() {
    let team = Team::of(&["ren"]);
    let mika = Session::joined(&team, "claude", "mika");
    team.ok("plan submit --as ren 'Drop the table'");
    let console = team.console();
    let first = mika.ask_to_run("make one");
    console.sees("2 need you");
    let second = mika.ask_to_run("make two");
    console.sees("3 need you").keys("w").sees_settled("1 of 3").keys("a");
    first.finish().says("allow");
    console.sees_settled("1 of 2").keys("a");
    second.finish().says("allow");
    console.sees_settled("answered by you").keys("a");

    let late = mika.ask_to_run("make three");
    console.sees_settled("1 of 2").keys("a");
    late.finish().says("allow");
    console.sees_settled("answered by you").keys("a").sees_settled("answered by you");
    assert_eq!(team.json("plan show 1")["plan"]["state"], "pending");
}

#[test]
fn two_consoles_agree_and_only_one_answer_counts() {
    let team = Team::of(&["mika"]);
    team.ok("plan submit --as mika 'Edit src/auth/token.rs'");
    let (one, other) = (team.console(), team.console());
    other.answer("It does not mention requirements, dependencies or an estimate.", "x").sees("Reject");
    one.answer("Edit src", "A").keys("Mind the index\r").sees("Approved");
    other.sees_no_request().keys("\r").sees("already answered");
    let plan = team.json("plan show 1")["plan"].take();
    assert_eq!((&plan["state"], &plan["feedback"]), (&json!("approved"), &json!("Mind the index")));
}

#[test]
fn an_answer_is_ignored_until_the_plan_has_been_on_screen() {
    let team = Team::of(&["mika"]);
    team.ok("plan submit --as mika 'Drop the table'");
    let console = team.console();
    console.sees("1 needs you").keys("aaaa").sees_settled("has waited");
    assert_eq!(team.json("plan show 1")["plan"]["state"], "pending");
}

#[test]
fn an_arriving_plan_takes_neither_keys_nor_the_selection() {
    let team = Team::of(&["mika", "ren"]);
    let console = team.console();
    console.keys("iyes, ").sees("yes,");
    team.ok("plan submit --as mika 'The first'");
    console.sees("1 needs you").keys("any time").sees("yes, any time").escape();
    assert_eq!(team.json("plan show 1")["plan"]["state"], "pending");

    console.keys("a").sees("mika has waited");
    team.ok("shutdown request --as ren 'more urgent'");
    console.sees("2 need you").sees_settled("mika has waited").keys("a").sees("Approved pln-001");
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
    assert_eq!(team.json("plan show 1")["plan"]["state"], "pending");
    console.sees_settled("The second text").keys("r").sees("Too vague").keys("\r");
    team.until("plan show 1", "/plan/feedback", "Too vague");
}

#[test]
fn options_do_not_hide_that_a_request_has_more_to_read() {
    let team = Team::of(&["mika"]);
    team.pipe("ask --as mika --option Keep --option Drop -", "A line of context.\n".repeat(80)).exits(0);
    let console = team.console();
    console.sees("1 need").keys("a").sees("(●) Keep").sees("PgDn");
    console.screen().lines().find(|row| row.contains("(●) Keep")).unwrap().lacks("PgDn");
}
