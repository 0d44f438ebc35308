//! What agents are told, and what they are spared.

use crate::support::*;

#[test]
fn the_lead_hears_of_plans_and_verdicts_and_is_woken_only_for_changes() {
    let team = Team::of(&["aoi --role leader", "mika"]);
    let waiting = team.block("aoi", "wait");
    team.ok("plan submit --as mika 'Use Redis'");
    team.send_back("Use Redis", "Use SQLite");
    // Had the plan ended the wait, the feedback would not be in it.
    waiting.finish().exits(0).says("put this to the person: pln-001 r1").says("│ Use SQLite");

    let waiting = team.block("aoi", "wait");
    team.ok("plan submit --as mika --revises 1 --title Second 'With SQLite'");
    team.approve("With SQLite").has("Approved");
    team.ok("send --as mika --to aoi started");
    waiting.finish().says("said yes to mika's pln-001 r2").says("started");

    team.ok("plan show 1")
        .has("Answered by the person")
        .has("- r1 changes_requested, answered by the person\n│ Use SQLite");
    assert_eq!(column(&team.json("plan show 1")["revisions"], "feedback"), ["Use SQLite"]);
}

#[test]
fn a_commit_notice_has_the_hash_and_wakes_nobody() {
    let team = Team::in_repository(&["ren"]);
    let aoi = Session::joined(&team, "claude", "aoi");
    team.ok("turn --as ren -- git -c user.name=test -c user.email=test@example.com commit -q --allow-empty -m Rotate");
    assert_eq!(aoi.hook("Stop", json!({})), "");
    let hash = team.git("rev-parse --short HEAD");
    aoi.shell("wait --timeout 0").exits(0).says(&format!("commit {} Rotate", hash.trim()));
}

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
    let waiting = team.block("mika", "wait");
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
fn senders_have_one_name_each_and_a_reply_says_what_it_closes() {
    let team = Team::in_repository(&["mika", "ren"]);
    team.ok("send --as mika --to user hello").has("to the person");
    team.ok("history --as mika").has("mika (you) → the person").lacks("user");
    let asked = team.json("send --as mika --to ren --note 'the schema' 'Which schema?'")["message"]["id"].take();
    team.ok(&format!("send --as ren --reply-to {asked} 'The second'"));
    team.ok("read --as mika").has("ren (peer agent)").has("closes your mem-001");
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

#[test]
fn the_list_says_who_is_blocked_and_who_waits_for_an_answer() {
    let team = Team::of(&["aoi --role leader", "mika", "ren"]);
    team.ok("task add --as aoi --for mika Keys");
    team.ok("task add --as aoi --for ren --after 1 Guide");
    team.ok("plan submit --as mika 'Use Redis'");
    team.ok("list").has("- ren (member): blocked").has("- mika (member): waiting for the person");
    team.ok("whoami --as ren").has("ren (member): blocked");
    assert_eq!(team.member("ren")["state"], "working");
    team.ok("task done --as mika 1");
    team.ok("list").has("- ren (member): working");
}
