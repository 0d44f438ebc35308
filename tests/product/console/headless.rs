//! `telepathy-person`, which acts as the person in other tests. The shipped programs must not offer its actions.

use crate::support::*;

#[test]
fn commands_messages_and_answers_are_the_persons_own() {
    let team = Team::of(&["ミカ"]);
    team.person("rename ミカ mika").has("Renamed ミカ to mika");
    team.person_fails("stop nobody", 52).has("nobody");
    team.person_fails("theme dark", 2).has("Use the console");
    team.tell("@mika、お願いします");
    assert_eq!(team.read_mail("mika").last().unwrap(), "お願いします");

    let _person = team.attend();
    assert_eq!(team.json("list")["consoleOpen"], true);
    team.ok("plan submit --as mika 'Drop the table'");
    assert_eq!(column(&team.requests(), "label"), ["pln-001"]);
    team.comment("pln-001", 1, "Which one?");
    team.send_back("Drop the", "Be exact");
    team.read_mail("mika").concat().has("Be exact").has("> Drop the table").has("Which one?");
    team.nothing_needs_the_person();

    team.ok("plan submit --as mika 'Drop the old table'");
    team.approve("old table").has("Approved");
    team.ok("plan submit --as mika 'Drop them all'");
    team.reject("them all", "No").has("Rejected");
    team.read_mail("mika").concat().has("is approved").has("is rejected");
    let asking = team.start("ask --as mika --wait --option Red --option Blue 'Which colour?'");
    team.choose("Which colour?", "Blue");
    asking.finish().exits(0).says("Blue");
    team.tick();
    assert_eq!(team.findings(), json!([]));
}

#[test]
fn the_shipped_programs_take_none_of_its_actions() {
    let team = Team::of(&["mika"]);
    for program in [CLI, TUI] {
        team.program(program).args(["palette", "gate off"]).run().exits(2).says("palette");
    }
}
