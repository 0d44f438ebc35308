//! What the lead agent may do, and what happens without one.

use crate::support::*;

#[test]
fn a_lead_and_two_members_see_a_job_through_a_failover() {
    let team = Team::of(&[]);
    team.run("join ren").says("the person leads").says("Before work").out.lacks("the leader");
    team.run("join aoi --role leader").says("You are the lead agent").says("attend to the person");
    team.run("join mika").says("aoi is the lead agent");
    team.fails("join sora --role leader", 54);
    let console = team.console();
    console.command("approvals leader").sees("lead approves");

    team.ok("project init --as aoi --branch feat/auth --name shop-api");
    team.ok("send --as aoi --to ren,mika --ack 'ren: tokens, mika: schema'");
    for (name, path) in [("ren", "src/token.rs"), ("mika", "schema")] {
        team.run(&format!("wait --as {name}")).exits(0).says("telepathy ack");
        team.ok(&format!("status --as {name} --assignment {path}"));
        team.ok(&format!("claim --as {name} {path}"));
    }
    let planning = team.start_waiting("ren", "plan submit --wait 'Rotate tokens'");
    team.run("wait --as aoi").says("submitted pln-001").says("During work");
    team.ok("plan approve pln-001 --as aoi");
    planning.finish().exits(0);

    let asking = team.start_waiting("mika", "ask --wait 'Keep the column?'");
    team.ok("leave --as aoi");
    console.sees("2 need you").answer("has left", "l").sees("(●) Make ren the lead").keys("a");
    team.until("list", "/leader", "ren");
    console.sees("1 needs you").answer("mika has waited", "a").sees("Reply").keys("Keep it\r");
    asking.finish().exits(0).says("Keep it");

    team.read_mail("mika");
    team.ok("release --as mika --pr https://example.com/pull/41");
    team.ok("status --as mika --done");
    team.run("wait --as mika").exits(5).says("stay reachable");
    team.run("wait --as ren").exits(0).says("pull/41").says("Every member has reported").says("After work");
    team.fails("end --as mika", 55);
    team.ok("end --as ren");
    team.run("wait --as mika").exits(5).says("Control returns to the person");
    assert_eq!(
        (&team.json("project status")["phase"], &team.json("claims")["claims"]),
        (&json!("after_work"), &json!([]))
    );
    console.sees("■ END");
}

#[test]
fn a_lead_is_missed_after_a_minute_offline() {
    let team = Team::of(&["aoi --role leader", "ren"]);
    drop(team.start_waiting("aoi", "wait"));
    assert_eq!(team.json("list")["leader"], "aoi");
    team.pass_minutes(1);
    team.run("wait --as ren --timeout 0").exits(3).says("Ask the person who leads");
    team.request("The lead, aoi, is offline");
    team.ok("join aoi");
    team.nothing_needs_the_person();

    team.ok("leave --as aoi");
    team.approve("has left").has("Answered");
    assert_eq!(team.json("join aoi")["member"]["role"], "member");
    team.person("lead ren").has("The lead is now ren");
    team.ok("leave --as ren");
    team.choose("The lead, ren", "End");
    team.until("shutdown status", "/end", true);
}

#[test]
fn the_lead_answers_plans_only_when_allowed_and_the_person_overrules() {
    let team = Team::of(&["aoi --role leader", "ren", "mika"]);
    team.ok("plan submit --as ren 'The plan of ren'");
    team.fails("plan approve 1 --as aoi", 55);
    team.person("approvals leader").has("may answer plans and accept reviews");
    team.fails("plan approve 1 --as mika", 55);
    team.fails("plan request-changes 1 --as aoi", 2);
    team.ok("plan submit --as ren --revises 1 'Swapped unseen'");
    team.fails("plan approve 1 --as aoi", 51);
    team.fails("plan approve 1 --as aoi --revision 1", 51);
    team.ok("plan show 1 --as aoi");
    team.ok("plan request-changes 1 --as aoi 'Too vague'");

    let console = team.console();
    console.keys("2").sees_settled("answered by aoi").keys("a").sees("Approved pln-001");
    team.fails("plan request-changes 1 --as aoi 'Still vague'", 55);
    console.command("revoke pln-001").sees("Revoked");
    team.ok("read --as ren").has("is revoked").lacks("Go ahead");
    team.run("plan wait 1 --as ren").exits(4).says("revoked");
    team.ok("plan submit --as aoi 'My own'");
    team.fails("plan approve 2 --as aoi", 55);
}

#[test]
fn only_the_lead_announces_and_defines_groups() {
    let team = Team::of(&["aoi --role leader", "ren", "mika"]);
    for line in ["shutdown check", "shutdown announce", "shutdown emergency why", "group set backend ren"] {
        team.fails(&format!("{line} --as ren"), 55);
    }
    team.ok("group set backend ren,mika --as aoi");
    team.fails("join backend", 54);
    team.person("group 設計 aoi ren").has("Saved group");
    assert_eq!(team.json("send --as ren --to backend,設計 hello")["message"]["to"], json!(["aoi", "mika"]));
    assert_eq!(team.json("shutdown announce --as aoi")["state"], "shut_down");
    team.fails("shutdown check --as aoi", 55);
    team.fails("ask --as ren why", 55);
    assert_eq!(team.json("shutdown emergency --as aoi why")["state"], "emergency");
    team.fails("shutdown announce --as aoi", 55);
}

#[test]
fn timeouts_ask_the_leader_once_and_then_escalate() {
    let team = Team::of(&["aoi --role leader", "ren"]);
    team.person("patience 8 60").has("after 8 timeouts");
    let time_out = || team.run("wait --as ren --timeout 0.01").exits(3);
    team.run("plan submit --as ren --wait --timeout 0.01 plan").exits(3);
    team.read_mail("aoi");
    team.run("wait --as ren --timeout 0").exits(3);
    for _ in 0..2 {
        time_out();
    }
    assert_eq!(team.member("aoi")["unread"], 0);
    time_out().says("asked for instructions");
    for _ in 0..3 {
        time_out();
    }
    assert_eq!(team.read_mail("aoi"), ["No mail in 6 waits. Are there instructions for me?"]);
    assert_eq!(team.ok("history --as aoi").matches("instructions").count(), 1);

    time_out();
    time_out().says("Leave your wait loop");
    assert!(!time_out().out.contains("Leave your wait loop"));
    team.send_back("stopped waiting", "Take the docs").has("Answered");
    team.run("wait --as ren").exits(0).says("Take the docs");
}
