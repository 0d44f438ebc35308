//! Joining, names, profiles and who is online.

use crate::support::*;

#[test]
fn a_new_member_gets_context_and_nothing_unread() {
    let team = Team::of(&["mika"]);
    team.ok("send --as mika 'we use zod'");
    team.run("join ren").exits(0).says("- mika (member)").says("we use zod");
    assert!(team.read_mail("ren").is_empty());
}

#[test]
fn names_ignore_case_and_width_and_a_live_one_is_taken() {
    let team = Team::of(&["Mika", "ren"]);
    team.ok("send --as ren --to ＭＩＫＡ hello");
    assert_eq!(team.read_mail("mika"), ["hello"]);

    let live = team.start_waiting("Mika", "wait");
    team.fails("join mika", 54);
    team.ok("join mika --takeover");
    drop(live);
    assert_eq!(team.json("join mika")["member"]["name"], "Mika");
}

#[test]
fn no_agent_can_speak_as_the_person() {
    let team = Team::of(&["mika"]);
    for name in ["user", "Human", "all", "leader", "TL", "telepathy", "ｕｓｅｒ"] {
        assert_eq!(team.fails(&format!("join {name}"), 2)["code"], "bad_name");
        team.fails(&format!("send --as {name} approved"), 55);
    }
}

#[test]
fn identity_comes_from_the_flag_and_then_the_environment() {
    let team = Team::of(&["mika", "ren"]);
    team.fails("whoami", 2);
    team.fails("whoami --as nobody", 52);
    let named = |line: &str| team.command(line).env("TELEPATHY_NAME", "ren").run().json()["name"].clone();
    assert_eq!((named("whoami --json"), named("--as mika whoami --json")), (json!("ren"), json!("mika")));
}

#[test]
fn presence_fades_without_commands() {
    let team = Team::of(&["mika"]);
    let presence = || (team.member("mika")["state"].clone(), team.member("mika")["online"].clone());
    assert_eq!(presence(), (json!("working"), json!(true)));
    team.pass_minutes(3);
    assert_eq!(presence(), (json!("away"), json!(false)));
    team.pass_minutes(30);
    assert_eq!(presence(), (json!("offline"), json!(false)));
    team.ok("unread --as mika");
    assert_eq!(presence(), (json!("working"), json!(true)));
}

#[test]
fn a_lock_holder_is_online_until_it_dies() {
    let team = Team::of(&["mika"]);
    let console = team.console();
    let waiting = team.start_waiting("mika", "wait");
    team.pass_minutes(10);
    assert_eq!(team.member("mika")["state"], "waiting");
    console.sees("1 online");
    drop(waiting);
    assert_eq!(team.member("mika")["state"], "offline");
    console.sees("0 online").sees("offline · seen");
}

#[test]
fn joining_again_restores_the_profile_that_the_console_shows() {
    let team =
        Team::of(&["mika --role reviewer --skill pr-review --competence Rust --personality calm --strength tests"]);
    team.run("join mika").says("(reviewer)").says("Preferred skills: pr-review").says("Personality: calm");
    team.console().keys("\tj\r").sees_row(&["competence", "Rust"]).sees_row(&["skills", "pr-review"]);
}

#[test]
fn the_person_renames_and_removes_members() {
    let team = Team::of(&["mika", "ren"]);
    team.ok("send --as ren --to mika hello");
    team.ok("claim --as ren src");
    team.person_fails("rename mika ren", 54).has("is called ren");
    team.person("rename mika ミカ").has("Renamed");
    assert_eq!(team.json("whoami --as mika")["name"], "ミカ");
    assert_eq!(team.read_mail("ミカ")[0], "hello");
    team.console().command("remove ren").sees("Remove ren?").keys("y").sees("Removed");
    team.fails("send --as ren hello", 52);
    team.ok("claim --as ミカ src");
    assert_eq!(team.json("join ren")["returning"], false);
}

#[test]
fn a_day_offline_folds_a_member_out_until_it_joins_again() {
    let team = Team::of(&["aoi --role leader", "ren"]);
    team.ok("leave --as ren");
    team.pass_minutes(24 * 60);
    team.ok("send --as aoi 'to everyone'");
    assert_eq!(column(&team.json("list")["members"], "name"), ["aoi"]);
    assert_eq!(column(&team.json("shutdown check --as aoi")["rollCall"], "name"), ["aoi"]);
    assert_eq!(team.json("join ren")["member"]["unread"], 0);
}

#[test]
fn one_arrival_is_one_line_and_only_a_return_is_back() {
    let team = Team::of(&["ren", "ren"]);
    let mika = Session::joined(&team, "claude", "mika");
    mika.shell("join mika").exits(0);
    team.pass_minutes(3);
    mika.shell("join mika --role tester").exits(0);
    team.ok("leave --as ren");
    team.ok("join ren");
    let lines = "SELECT group_concat(name || ' ' || text, '; ' ORDER BY m.id) FROM messages m
                 JOIN members ON members.id = sender";
    assert_eq!(
        team.query::<String>(lines),
        "ren joined as member; mika joined as member; mika now has the role tester; ren left; ren is back as member"
    );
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

#[test]
fn an_assignment_ends_with_its_task_unless_the_member_wrote_it() {
    let team = Team::of(&["mika", "ren"]);
    for name in ["mika", "ren"] {
        team.ok(&format!("task add --as {name} Rotate"));
        team.ok(&format!("task next --as {name}"));
    }
    team.ok("status --as ren --assignment 'tsk-002 and its follow-up'");
    team.ok("task done 1 --as mika Rotated");
    team.ok("task done 2 --as ren Rotated");
    assert_eq!(team.member("mika")["status"]["assignment"], Value::Null);
    assert_eq!(team.member("ren")["status"]["assignment"], "tsk-002 and its follow-up");
}
