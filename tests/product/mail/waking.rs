//! What ends a wait, and what does not.

use crate::support::*;

#[test]
fn joins_and_status_changes_wake_nobody() {
    let team = Team::of(&["mika", "ren"]);
    let waiting = team.start_waiting("ren", "wait --json");
    for quiet in [
        "join sora",
        "status --as mika --current x",
        "blockers --as mika y",
        "decide --as mika a b",
        "send --as ren own",
    ] {
        team.ok(quiet);
    }
    team.ok("send --as mika hello");
    let woken = waiting.finish().exits(0).json();
    assert_eq!((column(&woken["messages"], "text"), &woken["timedOut"]), (vec!["hello".to_owned()], &json!(false)));
}

#[test]
fn a_waiter_without_a_watcher_polls() {
    let team = Team::of(&["mika", "ren"]);
    let waiting = Running::start(team.command("wait --as ren").env("TELEPATHY_POLL", "1"));
    team.until("list", "/members/1/state", "waiting");
    team.ok("send --as mika hello");
    waiting.finish().exits(0).says("hello");
}

#[test]
fn a_waiter_finds_a_commit_that_rang_no_bell() {
    let team = Team::of(&["mika", "ren"]);
    team.ok("send --as mika hello");
    team.read_mail("ren");
    let waiting = team.start_waiting("ren", "wait");
    team.database().execute("UPDATE deliveries SET state = 'queued'", ()).unwrap();
    waiting.finish().exits(0).says("hello");
}

#[test]
fn a_timeout_is_an_outcome() {
    let reply = Team::of(&["mika"]).run("wait --as mika --timeout 0 --json").exits(3).json();
    assert_eq!((&reply["ok"], &reply["timedOut"], &reply["messages"]), (&json!(true), &json!(true), &json!([])));
}

#[test]
fn the_lead_hears_of_plans_and_verdicts_and_is_woken_only_for_changes() {
    let team = Team::of(&["aoi --role leader", "mika"]);
    let waiting = team.start_waiting("aoi", "wait");
    team.ok("plan submit --as mika 'Use Redis'");
    team.send_back("Use Redis", "Use SQLite");
    // If the plan had ended the wait, the reply would lack the feedback.
    waiting.finish().exits(0).says("put this to the person: pln-001 r1").says("│ Use SQLite");

    let waiting = team.start_waiting("aoi", "wait");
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
