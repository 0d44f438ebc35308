//! Final checks, shutdowns, emergencies and their roll calls.

use crate::support::*;

#[test]
fn the_roll_call_tells_confirmed_silent_and_offline_apart() {
    let team = Team::of(&["mika", "ren", "sora", "aoi"]);
    drop(team.start_waiting("sora", "wait"));
    let console = team.console();
    console.keys("Ss").sees("Roll call");
    team.ok("shutdown confirm --as mika");
    team.ok("shutdown refuse --as aoi 'half applied'");
    console.sees("mika confirmed").sees("ren pending").sees("sora offline").sees("aoi refused: half applied");
    assert_eq!(
        column(&team.json("shutdown status")["rollCall"], "answer"),
        ["confirmed", "pending", "offline", "refused"]
    );

    team.run("send --as ren --to mika 'last words'").exits(0).says("mika has been shut down");
    team.run("wait --as mika").exits(5).says("last words");
    team.fails("plan submit --as mika more", 55);
}

#[test]
fn a_final_check_is_mail_and_ends_no_wait() {
    let team = Team::of(&["mika", "ren"]);
    team.fails("shutdown confirm --as mika", 55);
    let mut planning = team.start_waiting("ren", "plan submit --wait 'A plan'");
    let console = team.console();
    console.keys("Sf").sees("Roll call, final check");
    team.run("wait --as mika").exits(0).says("Final check");
    team.run("wait --as mika --timeout 0").exits(3);
    assert_eq!(team.json("shutdown confirm --as mika")["state"], "final_check");
    assert!(planning.is_running());
    console.keys("s");
    planning.finish().exits(5);
}

#[test]
fn each_reply_after_a_shutdown_says_once_how_to_confirm() {
    let team = Team::of(&["mika", "ren"]);
    team.as_person(&["shut-down"]).exits(0);
    for line in ["wait --as mika", "wait --as mika", "read --as ren", "read --as ren"] {
        assert_eq!(team.run(line).out.matches("shutdown confirm").count(), 1, "{line}");
    }
}

#[test]
fn a_shutdown_binds_its_roll_call_until_they_join_again() {
    let team = Team::of(&["mika", "ren"]);
    team.as_person(&["shut-down"]).exits(0);
    team.ok("join sora");
    team.ok("join mika");
    for free in ["sora", "mika"] {
        team.run(&format!("wait --as {free} --timeout 0")).exits(3);
    }
    assert_eq!(team.json("shutdown status")["state"], "running");
    assert_eq!(team.json("shutdown status --as ren")["state"], "shut_down");
    team.run("wait --as ren").exits(5);

    let console = team.console();
    console
        .sees("stopped")
        .sees("ren seen")
        .keys("i@ren one more thing\r")
        .sees("Resume the team?")
        .keys("y")
        .sees("Resumed");
    team.run("wait --as ren").exits(0).says("one more thing");
}

#[test]
fn an_emergency_holds_for_everyone_until_the_person_resumes() {
    let team = Team::of(&["mika", "ren"]);
    let waiting = team.start_waiting("ren", "wait");
    team.run("shutdown request --as mika 'writing to production'").exits(0).says("No console is open");
    assert_eq!(team.json("shutdown status")["state"], "running");
    let console = team.console();
    console.answer("writing to production", "a").sees("EMERGENCY STOP: writing to production");
    waiting.finish().exits(5).says("writing to production");

    team.fails("shutdown refuse --as ren no", 55);
    assert_eq!(team.json("shutdown status")["rollCall"][1]["answer"], "seen");
    for name in ["ren", "newcomer"] {
        team.run(&format!("join {name}")).says("EMERGENCY STOP");
        team.run(&format!("wait --as {name}")).exits(5);
    }
    console.command("resume").sees("Resumed");
    team.run("wait --as newcomer").exits(0).says("Resumed");

    console.keys("Se\r").sees("Write something first").keys("disk is full\r");
    team.until("shutdown status", "/reason", "disk is full");
}

#[test]
fn a_member_that_has_left_is_on_no_roll_call() {
    for announcement in ["announce", "emergency why"] {
        let team = Team::of(&["aoi --role leader", "mika", "ren"]);
        team.ok("leave --as ren");
        team.ok(&format!("shutdown {announcement} --as aoi"));
        team.ok("shutdown status").has("mika").lacks("ren");
    }
}

#[test]
fn a_member_that_was_long_offline_is_not_counted_unless_it_comes_back() {
    for announcement in ["check", "announce", "emergency why"] {
        let team = Team::of(&["aoi --role leader", "mika", "ren"]);
        drop(team.start_waiting("ren", "wait"));
        team.pass_minutes(15);
        team.ok(&format!("shutdown {announcement} --as aoi"));
        let called = || column(&team.json("shutdown status")["rollCall"], "name");
        assert_eq!(called(), ["aoi", "mika"]);
        team.run("read --as ren");
        assert_eq!(called(), ["aoi", "mika", "ren"]);
    }
}

#[test]
fn a_member_that_joins_during_an_emergency_shows_as_stopped() {
    let team = Team::of(&[]);
    team.ok("join aoi --role leader");
    team.ok("shutdown emergency --as aoi 'the tests write to production'");
    team.ok("join mika");
    team.ok("list").has("- mika (member): stopped");
    assert_eq!((&team.member("mika")["stopped"], &team.member("mika")["halt"]), (&json!(true), &Value::Null));
}
