//! Stopping one member, and letting it go on.

use crate::support::*;

fn make_command() -> Value {
    json!({"command": "make"})
}

#[test]
fn one_member_is_stopped_keeps_its_work_and_is_woken_by_its_resume() {
    let team = Team::of(&["ren"]);
    let [mika, sora] = ["mika", "sora"].map(|name| Session::joined(&team, "claude", name));
    mika.shell("claim src").exits(0);
    mika.shell("plan submit 'Rotate tokens'").exits(0);
    team.approve("Rotate tokens").has("Approved");
    mika.after_tool();

    team.person("stop mika it is looping").has("Stopped mika");
    mika.before_tool("Bash", make_command()).has("deny").has("it is looping").has(r#""continue":false"#);
    assert_eq!(sora.before_tool("Bash", make_command()), "");
    assert_eq!(team.member("mika")["halt"]["reason"], "it is looping");
    assert_eq!(team.member("mika")["state"], "idle");
    assert_eq!(team.json("shutdown status")["state"], "running");
    assert_eq!(mika.before_tool("Bash", json!({"command": "telepathy send stopped"})), "");
    for way_out in ["leave", "join kai", "plan submit another"] {
        mika.shell(way_out).exits(55).says("stopped you");
    }
    mika.shell("join mika").exits(0);
    mika.before_tool("Bash", make_command()).has("deny");

    let waker = mika.start_hook("Stop --wake", json!({}));
    team.ok("send --as ren --to mika 'are you there?'");
    team.ok("send --as sora --to mika 'and now?'");
    team.person_fails("resume sora", 55).has("sora was not stopped");
    team.person("resume mika").has("Resumed mika");
    // If the stop or a peer's mail had woken it, it would count fewer.
    waker.finish().exits(2).says("4 unread");
    assert_eq!(mika.before_tool("Write", json!({"file_path": "src/a.rs"})), "");
    assert_eq!(column(&team.json("plan list")["plans"], "state"), ["approved"]);
    sora.before_tool("Write", json!({"file_path": "src/a.rs"})).has("mika has claimed");
}

#[test]
fn a_stop_ends_the_turn_where_the_host_has_a_way_and_no_other_denial_does() {
    let ways = [("claude", "continue"), ("gemini", "continue"), ("droid", "continue"), ("opencode", "halt")];
    for (host, field) in ways {
        let team = Team::of(&["aoi --role leader"]);
        let mika = Session::joined(&team, host, "mika");
        team.ok("claim --as aoi src");
        let tool = match host {
            "gemini" => "replace",
            "opencode" => "edit",
            _ => "Edit",
        };
        let edit = || mika.before_tool(tool, json!({"file_path": "src/a.rs"}));
        edit().has("has claimed").lacks(field);
        team.ok("shutdown emergency --as aoi why");
        edit().has("EMERGENCY").has(field);
    }
}

#[test]
fn the_key_stops_and_resumes_and_says_when_nothing_enforces_it() {
    let team = Team::of(&["ren"]);
    let console = team.console();
    console.keys("hjs").sees("Stop ren").keys("\r").sees("nothing enforces that");
    team.run("wait --as ren").exits(5).says("The person has stopped you");
    console.sees("stopped by you").keys("s").sees("Resumed ren");
    assert_eq!(team.member("ren")["halt"], Value::Null);
}

#[test]
fn a_stop_ends_the_running_command_alone_and_the_row_says_so_until_then() {
    let team = Team::of(&["ren"]);
    let mika = Session::joined(&team, "claude", "mika");
    let line = format!("cat - {}", team.home().display());
    mika.before_tool("Bash", json!({"command": line}));
    let start =
        |line: &str| Running::start(team.program("/bin/sh").args(["-c", line]).stdin(std::process::Stdio::piped()));
    let (mut command, mut other) = (start(&line), start("cat"));

    team.person("stop mika").has("until its command has ended");
    team.ok("list").has("stopping, its command still runs");
    let _waker = mika.start_hook("UserPromptSubmit --wake", json!({}));
    eventually(|| !command.is_running(), || "the command to end".into());
    assert!(other.is_running());
    mika.hook("PostToolUseFailure", mika.tool_call("Bash", json!({"command": line})));
    team.ok("list").has("stopped").lacks("still runs");
}
