//! Finding things, and each thing going by one name.

use crate::support::*;

#[test]
fn search_leads_to_plans_tasks_and_decisions() {
    let team = Team::in_repository(&["mika"]);
    team.ok("plan submit --as mika --title Cleanup 'Drop the Legacy tables'");
    team.ok("plan submit --as mika --revises 1 'Drop nothing'");
    (1..=13).for_each(|n| drop(team.ok(&format!("task add --as mika filler-{n}"))));
    team.ok("task add --as mika Migrate --details 'Keep ｌｅｇａｃｙ ids'");
    team.ok("decide --as mika parser strict --why 'for old clients'");
    team.ok(
        "mem add --kind decision --as mika --text '旧形式は残す' --quote 'keep it' --quote-at 2026-01-01T00:00:00Z",
    );
    let console = team.console();
    console.keys("/legacy").sees("2 hits").sees("plan by mika · pln-001 r1 Drop").sees("Drop the Legacy tables");
    console.keys("\r").sees_row(&["▸", "tsk-014"]).sees("Keep ｌｅｇａｃｙ ids");
    console
        .keys("/kind:plan legacy")
        .sees("1 hit,")
        .keys("\r")
        .sees("pln-001 r1, replaced")
        .keys("d")
        .sees("Drop nothing");
    // Enter comes ahead of the result.
    console.keys("/kind:decision clients\r").sees_row(&["▸", "parser = strict"]);
    console.keys("/kind:decision 旧形式").sees("1 hit,").keys("\r").sees_row(&["▸", "旧形式は残す"]);
    console.keys("/kind:tsak").sees("task");
}

#[test]
fn what_agents_are_told_in_the_persons_name_shows_as_what_the_person_did() {
    let team = Team::of(&["mika"]);
    team.ok("plan submit --as mika Rotate");
    team.ok("ask --as mika 'Which port?'");
    let console = team.console();
    console.keys("3").sees("2 need you").screen().lines().next().unwrap().lacks("unread");
    console.answer("Which port?", "r").keys("8080\r").sees("Answered the question from mika");
    console.answer("Rotate", "A").keys("Mind the index\r").sees("Approved pln-001");
    console.command("stop mika too slow").sees("Told mika to stop");
    console.keys("1").sees("you approved mika's pln-001 r1").sees("Mind the index").sees("you stopped mika");
    console.screen().has("too slow").has("8080").lacks("Go ahead").lacks("end your turn").lacks("req-");
    team.read("mika").concat().has("Go ahead");
}

#[test]
fn a_plan_or_a_task_taken_answers_the_instructions_and_health_keeps_its_selection() {
    let team = Team::of(&["aoi --role leader", "mika", "ren", "sora", "kai"]);
    team.ok("task add --as aoi Keys");
    let sent = team.json("send --as aoi --to mika,ren,sora,kai --ack 'Can you take the keys?'");
    ["mika", "ren", "sora", "kai"].iter().for_each(|name| drop(team.read(name)));
    team.ok("plan submit --as mika Rotate");
    team.ok("task take 1 --as ren");
    team.pass_minutes(5);
    let console = team.console();
    console.keys("5").sees("sora has left a message").screen().lacks("mika has").lacks("ren has");
    console.keys("j").sees_row(&["▸", "kai has"]);
    for _ in 0..6 {
        team.ok("send --as ren news");
    }
    team.ok(&format!("ack {} --as sora", sent["message"]["id"]));
    console.sees("ren is flooding").stops_seeing("sora has").sees_row(&["▸", "kai has"]);
}
