use crate::support::*;

#[test]
fn a_new_member_gets_context_and_nothing_unread() {
    let team = Team::of(&["mika"]);
    team.ok("send --as mika 'we use zod'");
    team.run("join ren").exits(0).says("- mika (member)").says("we use zod");
    assert!(team.read("ren").is_empty());
}

#[test]
fn names_ignore_case_and_width_and_a_live_one_is_taken() {
    let team = Team::of(&["Mika", "ren"]);
    team.ok("send --as ren --to ＭＩＫＡ hello");
    assert_eq!(team.read("mika"), ["hello"]);

    let live = team.block("Mika", "wait");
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
    let waiting = team.block("mika", "wait");
    team.pass_minutes(10);
    assert_eq!(team.member("mika")["state"], "waiting");
    console.sees("1 online");
    drop(waiting);
    assert_eq!(team.member("mika")["state"], "offline");
    console.sees("0 online").sees("offline · seen");
}
