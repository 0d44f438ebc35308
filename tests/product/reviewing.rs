//! The review surface in the real console. Its rules in time are in `src/console/tests/review.rs`.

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
    assert_eq!(team.read("mika"), [format!("pln-001 r1 needs changes.\n{expected}")]);

    team.pipe("plan submit --as mika --revises 1 -", "# 移行\n\n- ask\n- back up\n- keep all\n").exits(0);
    console.sees("Changes since r1").sees("you on r1: どこに？").sees("> - drop users").sees("lines 4-5: Not yet");
}

#[test]
fn a_run_of_prompts_costs_one_key_each_and_never_reaches_a_plan() {
    let team = Team::of(&["ren"]);
    let mika = Session::joined(&team, "claude", "mika");
    team.ok("plan submit --as ren 'Drop the table'");
    let console = team.console();
    let ask = |command: &str| {
        mika.start_hook("PermissionRequest", json!({"tool_name": "Bash", "tool_input": {"command": command}}))
    };
    let first = ask("make one");
    console.sees("2 need you");
    let second = ask("make two");
    console.sees("3 need you").keys("w").reads("1 of 3").keys("a");
    first.finish().says("allow");
    console.reads("1 of 2").keys("a");
    second.finish().says("allow");
    console.reads("answered by you").keys("a");

    let late = ask("make three");
    console.reads("1 of 2").keys("a");
    late.finish().says("allow");
    console.reads("answered by you").keys("a").reads("answered by you");
    assert_eq!(team.json("plan show 1")["plan"]["state"], "pending");
}

#[test]
fn a_config_keeps_the_keys_that_newer_actions_default_to() {
    let team = Team::of(&["mika"]);
    team.write(".config/telepathy/config.toml", "[keys]\nwrite = [\"w\", \"c\"]\n");
    team.ok("plan submit --as mika 'Drop the table'");
    let console = team.console();
    console.sees("w write").sees(":next-request   w write").command("next-request").sees("has waited");
    console.keys("chello").sees("┃ hello");
}
