//! Handoffs and their proposals.

use crate::support::*;

const PROPOSE: &str = "handoff propose --as mika --request hnd-001";
const NOTE: &str = "add --kind note --text trap";

#[test]
fn a_handoff_takes_proposals_only_from_its_session_and_in_time() {
    let team = Team::of(&["mika", "ren"]);
    team.ok("mem now --as mika work");
    team.fails(&format!("{PROPOSE} {NOTE}"), 52);
    team.console().keys("Sh").sees("ren is writing a handoff").sees("mika is writing a handoff");
    team.fails(&format!("{PROPOSE} add --kind decision --text x"), 2);
    team.fails(&format!("{PROPOSE} close mem-001 --base-version 2"), 51);
    team.fails(&format!("{PROPOSE} close mem-007 --base-version 1"), 52);
    team.fails(&format!("handoff propose --as ren --request hnd-001 {NOTE}"), 55);

    team.person("handoff mika").has("Asked mika");
    team.pass_minutes(7);
    team.ok(&format!("{PROPOSE} {NOTE}"));
    assert_eq!(team.fails("handoff done --as ren --request hnd-002", 55)["code"], "request_closed");
    team.ok("handoff done --as mika --request hnd-001");
    assert_eq!(team.fails(&format!("{PROPOSE} {NOTE}"), 55)["code"], "request_closed");

    team.person("handoff mika").has("Asked mika");
    team.ok("join mika");
    assert_eq!(team.fails("handoff done --as mika --request hnd-003", 55)["code"], "session_changed");
    team.person("mem off").has("Memory is off");
    team.fails("handoff done --as mika --request hnd-003", 50);
}

#[test]
fn proposals_are_answered_one_by_one_and_a_stale_one_is_a_conflict() {
    let team = Team::of(&["mika"]);
    team.ok("mem now --as mika work");
    let console = team.console();
    console.command("handoff mika").sees("Asked mika");
    team.ok(&format!("{PROPOSE} {NOTE}"));
    console.answer("+ trap", "x").keys("\r").sees("Rejected");
    team.ok(&format!("{PROPOSE} update mem-001 --base-version 1 --text proposed"));
    team.ok(&format!("{PROPOSE} add --kind note --text kept"));
    team.ok("handoff done --as mika --request hnd-001");
    team.ok("mem update --as mika mem-001 --text direct");
    console.keys("1").sees("All 2").answer("+ kept", "a");
    team.item_becomes(2, "open");
    console
        .keys("1")
        .stops_seeing("All 2")
        .answer("Conflict: mem-001 is at version 2", "a")
        .sees("✗ mem-001 is at version 2");
    assert_eq!(column(&team.json("mem list")["items"], "text"), ["direct", "kept"]);
}

#[test]
fn the_brief_warns_after_a_session_that_was_cut_short() {
    let team = Team::of(&["mika"]);
    team.ok("mem now --as mika work");
    team.ok("brief --as mika").lacks("may be old");
    drop(team.start_waiting("mika", "wait"));
    team.ok("join mika");
    team.ok("brief --as mika").has("may be old");
    team.ok("mem now --as mika finished");
    team.ok("leave --as mika");
    team.ok("join mika");
    team.ok("brief --as mika").lacks("may be old");
}
