//! The advice in replies: what it tells an agent to do next, and when it is left out.

use crate::support::*;

#[test]
fn a_finished_member_stays_reachable_and_the_roll_call_says_who_is_not() {
    let team = Team::of(&["aoi --role leader", "mika", "ren"]);
    team.ok("list").has("- mika (member): online");
    for name in ["mika", "ren"] {
        team.ok(&format!("status --as {name} --done"));
    }
    team.ok("list").has("- mika (member): done\n");
    team.run("wait --as mika").exits(5).says("A final check or more work may come");
    team.run("wait --as mika --timeout 0").exits(5).out.lacks("A final check");
    let waiting = team.start_waiting("mika", "wait");
    team.ok("shutdown check --as aoi").has("- ren pending · finished its work · cannot hear it: it has no hooks");
    waiting.finish().exits(0).says("Final check");
}

#[test]
fn advice_comes_when_it_changes_and_again_for_a_new_session() {
    let team = Team::of(&["mika"]);
    let wait = || team.run("wait --as mika --timeout 0").exits(3).out;
    wait().has("Before work").has("Next:");
    assert_eq!(wait(), "No mail in 0 s.\n");
    team.ok("status --as mika --assignment Keys");
    wait().has("During work").lacks("Next:");
    team.ok("join mika");
    wait().has("During work");
}

#[test]
fn replies_lead_a_task_through_its_plan_and_the_team_through_its_final_check() {
    let team = Team::of(&["aoi --role leader", "mika"]);
    team.ok("task add --as aoi Tax --for mika");
    team.ok("plan submit --as mika --task 1 'Add the tax'");
    team.ok("plan submit --as mika --revises 1 'Round the tax down'").has("r2 by mika [pending]: tsk-001 Tax");
    team.approve("Round the tax down").has("Approved");
    team.ok("plan wait 1 --as mika").has("task done tsk-001").lacks("plan done");

    team.ok("shutdown check --as aoi").lacks("telepathy end");
    team.run("wait --as mika").says("shutdown confirm").out.lacks("--assignment");
    team.ok("shutdown confirm --as mika");
    team.ok("shutdown status --as aoi").has("telepathy end");
    team.ok("end --as aoi").lacks("pending");
}

#[test]
fn a_finished_member_is_never_told_to_work_or_led_to_think_that_the_team_has_ended() {
    let team = Team::of(&["aoi --role leader", "mika", "ren"]);
    let wait = |exit| team.run("wait --as mika --timeout 0").exits(exit).out;
    team.ok("status --as ren --assignment Keys");
    team.ok("status --as mika --done");
    wait(3).has("Others are still at work").lacks("--done");
    team.ok("status --as ren --done");
    wait(5).has("has not ended").has("stay reachable");
    wait(5).has("has not ended");

    team.pass_minutes(3);
    team.ok("send --as aoi --to ren hello").has("ren gives no sign").lacks("away");
}
