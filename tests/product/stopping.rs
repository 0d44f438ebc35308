//! Stopping one member, and the answers that go back into a host's own dialogs.

use crate::support::*;

fn make() -> Value {
    json!({"command": "make"})
}

#[test]
fn one_member_is_stopped_keeps_its_work_and_is_woken_by_its_resume() {
    let team = Team::of(&["ren"]);
    let [mika, sora] = ["mika", "sora"].map(|name| Session::joined(&team, "claude", name));
    let console = team.console();
    mika.shell("claim src").exits(0);
    mika.shell("plan submit 'Rotate tokens'").exits(0);
    console.answer("Rotate tokens", "a").sees("Approved");
    mika.after_a_tool();

    console.command("stop mika it is looping").sees("Stopped mika");
    mika.before("Bash", make()).has("deny").has("it is looping").has(r#""continue":false"#);
    assert_eq!(sora.before("Bash", make()), "");
    assert_eq!(team.member("mika")["halt"]["reason"], "it is looping");
    assert_eq!(team.member("mika")["state"], "idle");
    assert_eq!(team.json("shutdown status")["state"], "running");
    assert_eq!(mika.before("Bash", json!({"command": "telepathy send stopped"})), "");
    for way_out in ["leave", "join kai", "plan submit another"] {
        mika.shell(way_out).exits(55).says("stopped you");
    }
    mika.shell("join mika").exits(0);
    mika.before("Bash", make()).has("deny");

    let waker = mika.start_hook("Stop --wake", json!({}));
    team.ok("send --as ren --to mika 'are you there?'");
    team.ok("send --as sora --to mika 'and now?'");
    console.command("resume sora").sees("sora was not stopped").escape().command("resume mika").sees("Resumed mika");
    // It would have named fewer, had the stop or a peer woken it.
    waker.finish().exits(2).says("4 unread");
    assert_eq!(mika.before("Write", json!({"file_path": "src/a.rs"})), "");
    assert_eq!(column(&team.json("plan list")["plans"], "state"), ["approved"]);
    sora.before("Write", json!({"file_path": "src/a.rs"})).has("mika has claimed");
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
        let edit = || mika.before(tool, json!({"file_path": "src/a.rs"}));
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

fn push() -> Value {
    json!({"tool_name": "Bash", "tool_input": {"command": "git push"}})
}

#[test]
fn not_asking_again_adds_the_rule_that_was_shown_for_this_session_only() {
    let team = Team::of(&[]);
    let mika = Session::joined(&team, "claude", "mika");
    let console = team.console();
    let rules = json!([{"toolName": "Bash", "ruleContent": "git push:*"}]);
    let mut input = push();
    input["permission_suggestions"] =
        json!([{"type": "addRules", "behavior": "allow", "rules": rules, "destination": "localSettings"}]);
    let added = json!([{"type": "addRules", "behavior": "allow", "rules": rules, "destination": "session"}]);
    for (keys, expected) in [("a", Value::Null), ("la", added)] {
        let asking = mika.start_hook("PermissionRequest", input.clone());
        console.answer("would allow Bash(git push:*)", keys);
        assert_eq!(asking.finish().json()["hookSpecificOutput"]["decision"]["updatedPermissions"], expected);
        console.stops_seeing("needs you");
    }
}

#[test]
fn a_refusal_of_a_call_that_ran_is_too_late_and_its_reason_arrives() {
    let team = Team::of(&[]);
    let mika = Session::joined(&team, "claude", "mika");
    let console = team.console();
    let refuse = || {
        let asking = mika.start_hook("PermissionRequest", push());
        console.answer("git push", "x").keys("wrong branch\r");
        asking.finish().says("deny");
        console.stops_seeing("needs you");
    };
    refuse();
    // A later try that needs no dialog is another call.
    mika.hook("PreToolUse", push());
    assert_eq!(mika.hook("PostToolUse", push()), "");

    refuse();
    mika.hook("PostToolUse", push()).has("too late").has("wrong branch");
    console.sees("too late").keys("1").sees("Too late");
}

#[test]
fn codexs_automatic_reviewer_goes_first() {
    let team = Team::of(&[]);
    let mika = Session::joined(&team, "codex", "mika");
    let console = team.console();
    let turn = |reviewer| format!("{}\n", json!({"type": "turn_context", "payload": {"approvals_reviewer": reviewer}}));
    let mut input = push();
    input["transcript_path"] = json!(team.write("rollout.jsonl", turn("user") + &turn("auto_review")));
    assert_eq!(mika.hook("PermissionRequest", input.clone()), "");
    assert_eq!(team.member("mika")["state"], "working");

    team.write("rollout.jsonl", turn("auto_review") + &turn("user"));
    let _asking = mika.start_hook("PermissionRequest", input);
    console.sees("1 needs you");
}
