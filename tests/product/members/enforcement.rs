//! Hooks enforce the gate, claims and stops, and the console says when they cannot.

use crate::support::*;

fn write(session: &Session<'_>, path: &str) -> String {
    session.before_tool("Write", json!({"file_path": path}))
}

fn team_with_gate_on() -> Team {
    let team = Team::of(&["ren"]);
    team.person("gate on").has("Gate on");
    team
}

#[test]
fn a_session_that_leaves_under_the_gate_stays_bound_and_listed_until_it_is_freed() {
    let team = team_with_gate_on();
    let mika = Session::joined(&team, "claude", "mika");
    mika.shell("leave").exits(0).says("until the person frees it");
    write(&mika, "a.rs").has("deny").has("no longer a member");
    assert_eq!(team.json("list")["stillBound"], json!([{"session": "claude-1", "was": "mika"}]));
    team.ok("send --as ren --to mika 'for whoever comes next'");
    assert_eq!(mika.after_tool(), "");

    let console = team.console();
    console.sees("claude-1 was mika").command("free ren").sees("no session is still bound as ren");
    console.command("free mika").sees("Freed mika").sees("claude-1 guest");
    assert_eq!(write(&mika, "a.rs"), "");
}

#[test]
fn removal_says_what_it_will_do_and_lifts_no_emergency_stop() {
    let team = Team::of(&["aoi --role leader"]);
    let mut mika = Session::joined(&team, "claude", "mika");
    team.ok("shutdown emergency --as aoi 'disk is full'");
    let console = team.console();
    console.sees("disk is full").command("remove mika").sees_settled("stays bound by the stop").keys("n");
    console.stops_seeing("stays bound");
    assert_eq!(column(&team.json("list")["members"], "name"), ["aoi", "mika"]);
    console.command("remove mika").sees("stays bound").keys("y").sees("Removed mika").sees("claude-1 was mika");
    mika.before_tool("Bash", json!({"command": "make"})).has("EMERGENCY STOP");

    mika.name = None;
    mika.hook("SessionEnd", json!({"reason": "clear"}));
    mika.id = "cleared".into();
    mika.hook("SessionStart", json!({"source": "clear"}));
    mika.before_tool("Bash", json!({"command": "make"})).has("EMERGENCY STOP");
    console.command("resume").sees("Resumed");
    assert_eq!(mika.before_tool("Bash", json!({"command": "make"})), "");
}

#[test]
fn a_takeover_frees_nobody_and_with_no_rule_on_leaving_does() {
    let team = Team::of(&[]);
    let sora = Session::joined(&team, "codex", "sora");
    sora.shell("leave").exits(0);
    team.person("gate on").has("Gate on");
    assert_eq!(sora.before_tool("apply_patch", json!({"command": "*** Add File: a.rs"})), "");

    let mika = Session::joined(&team, "claude", "mika");
    team.ok("join mika --takeover");
    write(&mika, "a.rs").has("deny");
    mika.shell("join kai").exits(0);
    write(&mika, "a.rs").has("plan submit");
    assert_eq!(team.json("list")["stillBound"], json!([]));
}

#[test]
fn a_members_session_cannot_borrow_the_leads_powers() {
    let team = Team::of(&["aoi --role leader", "ren"]);
    team.person("approvals leader").has("lead");
    team.person("gate on").has("Gate on");
    let mika = Session::joined(&team, "claude", "mika");
    mika.shell("plan submit 'Rotate tokens'").exits(0);
    team.ok("ask --as ren 'Which table?'");
    let powers = [
        "plan approve 1 --as aoi",
        "answer req-002 users --as aoi",
        "group set backend mika --as aoi",
        "claim src --for mika --as aoi",
        "shutdown announce --as aoi",
        "end --as aoi",
        "leave --as aoi",
        "join aoi --takeover",
    ];
    for line in powers {
        mika.shell(line).exits(55).says("cannot act as the lead");
    }
    mika.shell("send --as aoi hello").exits(0);
    mika.shell("send --as ren hello").exits(0);
    team.ok("plan approve 1 --as aoi");

    mika.shell("leave").exits(0);
    mika.shell("end --as aoi").exits(55);
}

#[test]
fn half_an_emoji_stops_neither_rules_nor_mail() {
    let team = team_with_gate_on();
    let mika = Session::joined(&team, "claude", "mika");
    let input = format!(
        r#"{{"session_id": "{}", "tool_name": "Write", "tool_input": {{"file_path": "a.rs", "content": "\ud83d"}}}}"#,
        mika.id
    );
    team.pipe("hook claude PreToolUse", &input).out.has("deny");
    team.ok("send --as ren --to mika hello");
    team.pipe("hook claude PostToolUse", &input).out.has("hello");

    team.ok("claim --as ren src");
    let sora = Session::joined(&team, "copilot", "sora");
    sora.before_tool("create", json!(r#"{"path": "src/a.rs", "file_text": "\ud83d"}"#)).has("ren has claimed src");
}

#[test]
fn the_gate_lets_a_host_write_its_own_plan_file() {
    let team = team_with_gate_on();
    let sora = Session::joined(&team, "copilot", "sora");
    let create = |path: &str| sora.before_tool("create", json!({"path": path}));
    assert_eq!(create(".copilot/session-state/one/plan.md"), "");
    create("plan.md").has("deny");

    let mika = Session::joined(&team, "claude", "mika");
    write(&mika, "drafts/fern.md").has("deny");
    team.write(".claude/settings.json", r#"{"plansDirectory": "./drafts"}"#);
    assert_eq!(write(&mika, "drafts/fern.md"), "");
    for other in ["drafts/fern.rs", "drafts/../README.md"] {
        write(&mika, other).has("deny");
    }
}

#[test]
fn a_plan_that_the_person_refused_is_not_approved_by_the_host_going_on() {
    let team = team_with_gate_on();
    let mika = Session::joined(&team, "claude", "mika");
    let _person = team.attend();
    let plan = json!({"plan": "Drop the table"});
    let asking = mika.start_hook("PermissionRequest", json!({"tool_name": "ExitPlanMode", "tool_input": plan}));
    team.reject("Drop the table", "");
    asking.finish().says("deny");
    mika.hook("PostToolUse", json!({"tool_name": "ExitPlanMode", "tool_response": plan})).has("Do not carry it out");
    assert_eq!(column(&team.json("plan list")["plans"], "state"), ["rejected"]);
    write(&mika, "a.rs").has("deny");
}

#[test]
fn a_hook_that_fails_shows_on_the_roster_and_in_health_until_one_works() {
    let team = Team::of(&[]);
    let mika = Session::joined(&team, "claude", "mika");
    let version: i64 = team.query("PRAGMA user_version");
    team.database().pragma_update(None, "user_version", version + 1).unwrap();
    assert_eq!(write(&mika, "a.rs"), "");
    team.database().pragma_update(None, "user_version", version).unwrap();
    let console = team.console();
    console
        .sees("rules not enforced")
        .keys("5")
        .sees_settled("older than the mailbox")
        .sees_settled("telepathy setup claude");
    write(&mika, "a.rs");
    console.sees("The team is healthy");

    team.pipe("hook claude PreToolUse", "{\"cut sh").exits(0);
    console.sees_settled("Rules are not enforced for mika: its hook failed: bad hook input");
}

#[test]
fn hooks_that_never_run_are_reported_and_having_none_only_under_a_rule() {
    let team = Team::of(&["ren"]);
    let untrusted = Session { team: &team, host: "codex", id: "thread".into(), name: None };
    untrusted.shell("join sora").exits(0);
    team.pass_minutes(1);
    team.member("sora")["unenforced"]["fix"].to_string().has("telepathy setup codex");
    assert_eq!(team.member("ren")["unenforced"], Value::Null);
    team.person("gate on").has("Gate on");
    assert_eq!(team.member("ren")["unenforced"]["cause"], "it has no hooks");
    untrusted.after_tool();
    assert_eq!(team.member("sora")["unenforced"], Value::Null);
}

#[test]
fn a_session_whose_process_is_hidden_is_reported() {
    let team = Team::of(&[]);
    Session::joined(&team, "gemini", "mika");
    team.database().execute("UPDATE sessions SET process = NULL", ()).unwrap();
    team.member("mika")["unenforced"]["cause"].to_string().has("cannot inspect processes");
}

#[test]
fn hooks_that_stop_running_are_noticed_at_the_next_mcp_call() {
    let team = Team::of(&[]);
    let mika = Session::joined(&team, "claude", "mika");
    team.pass_minutes(3);
    let mut server = Mcp::connect(&team, &[("CLAUDE_CODE_SESSION_ID", &mika.id)]);
    server.ok("list", json!({}));
    assert_eq!(team.member("mika")["unenforced"]["cause"], "it made a tool call that no hook saw");
    mika.before_tool("mcp__telepathy__telepathy_list", json!({}));
    server.ok("list", json!({}));
    assert_eq!(team.member("mika")["unenforced"], Value::Null);
}
