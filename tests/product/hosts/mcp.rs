//! The MCP server, over real pipes.

use std::io::Write;

use crate::support::*;

#[test]
fn the_tool_list_is_small_and_has_the_core_tools_and_none_that_runs_a_program() {
    let team = Team::of(&[]);
    let list = Mcp::connect(&team, &[]).request("tools/list", json!({}));
    assert!(list.to_string().len() < 12_000, "{} bytes", list.to_string().len());
    let names = column(&list["tools"], "name");
    for name in
        "start list send send_to history wait read unread ack project_init project_update project_status".split(' ')
    {
        assert!(names.contains(&format!("telepathy_{name}")), "{name}");
    }
    assert!(!names.iter().any(|name| ["turn", "verify", "pane"].iter().any(|runs| name.contains(runs))));
}

#[test]
fn list_works_before_start_and_other_failures_name_the_next_step() {
    let team = Team::of(&[]);
    let mut mika = Mcp::connect(&team, &[]);
    mika.ok("list", json!({}));
    assert!(!team.mailbox().exists());
    team.ok("join ren");
    mika.ok("list", json!({})).has("ren");
    mika.fails("send", json!({"content": "hello"})).has("telepathy_start");
    mika.ok("start", json!({"name": "mika", "role": "leader", "profile": {"competence": ["Rust"], "behavior": {"style": "proactive"}}}));
    assert_eq!(team.member("mika")["profile"]["behavior"]["style"], "proactive");
    mika.fails("send_to", json!({"to": "rem", "content": "hello"})).has("Did you mean ren?").has("telepathy_list");
    mika.fails("send", json!({"to": "ren", "content": "private"})).has("no argument to");
    mika.fails("wait", json!({"timeout": "soon"})).has("number");
    assert!(team.read_mail("ren").is_empty());
}

#[test]
fn a_send_carries_status_and_team_update_or_nothing() {
    let team = Team::of(&["ren"]);
    let mut mika = Mcp::joined(&team, "mika");
    mika.ok("project_init", json!({"branch": "feat/auth"}));
    mika.ok("project_update", json!({"pr": 41, "status": "review"}));
    let update =
        json!({"decisions": [{"what": "zod", "value": "4.1.8"}], "blockers": ["CI"], "nextMilestone": "merge"});
    mika.fails("send", json!({"content": "lost", "myStatus": {"current": "x".repeat(2000)}, "teamUpdate": update}));
    mika.ok(
        "send",
        json!({"content": "news", "myStatus": {"stuck": ["types"], "nextTask": "tests"}, "teamUpdate": update}),
    );
    assert_eq!(
        (team.read_mail("ren"), &team.member("mika")["status"]["next"]),
        (vec!["news".to_owned()], &json!("tests"))
    );
    mika.ok("project_status", json!({})).has("PR 41").has("zod = 4.1.8").has("CI").has("merge");
}

#[test]
fn every_result_ends_with_the_unread_line_while_mail_waits() {
    let team = Team::of(&["aoi", "ren"]);
    let mut mika = Mcp::joined(&team, "mika");
    team.ok("send --as ren --to mika one");
    team.ok("send --as aoi two");
    for text in [mika.ok("list", json!({})), mika.ok("unread", json!({})), mika.fails("ack", json!({}))] {
        assert!(text.ends_with("\n📬 2 unread message(s) from: ren, aoi"), "{text}");
    }
    mika.ok("read", json!({"limit": 1})).has("│ one").has("📬 1 unread message(s) from: aoi");
    team.until("list", "/members/2/unread", 1);
    mika.ok("ack", json!({"target": "broadcast"})).lacks("📬");
    mika.ok("history", json!({"search": "TWO"})).has("│ two");
}

#[test]
fn other_calls_go_on_during_a_wait_and_a_cancelled_one_loses_nothing() {
    let team = Team::of(&["ren"]);
    let mut mika = Mcp::joined(&team, "mika");
    let cancelled = mika.begin_call("wait", json!({}));
    team.until("list", "/members/1/state", "waiting");
    mika.ok("list", json!({}));
    mika.notify("notifications/cancelled", json!({"requestId": cancelled}));
    team.until("list", "/members/1/state", "working");
    team.ok("send --as ren kept");
    mika.ok("wait", json!({})).has("│ kept");

    team.until("list", "/members/1/unread", 0);
    let waiting = mika.begin_call("wait", json!({"timeout": 600}));
    team.ok("send --as ren later");
    mika.result(waiting).to_string().has("later");
}

#[test]
fn the_server_holds_presence_and_exits_when_its_input_closes() {
    let team = Team::of(&[]);
    let mut mika = Mcp::joined(&team, "mika");
    Mcp::connect(&team, &[]).fails("start", json!({"name": "MIKA"})).has("live session");
    team.pass_minutes(60);
    assert_eq!(team.member("mika")["online"], true);
    mika.begin_call("wait", json!({}));
    team.until("list", "/members/0/state", "waiting");
    drop(mika.server.child.stdin.take());
    mika.server.finish().exits(0);
    assert_eq!(team.member("mika")["state"], "offline");
}

#[test]
fn a_session_that_was_taken_over_no_longer_speaks_as_the_member() {
    let team = Team::of(&["ren"]);
    let mut old = Mcp::joined(&team, "mika");
    Mcp::connect(&team, &[]).ok("start", json!({"name": "mika", "takeover": true}));
    old.fails("send", json!({"content": "hello"})).has("telepathy_start");
}

#[test]
fn codex_sessions_are_told_apart_by_their_ids_alone() {
    let team = Team::of(&["ren"]);
    let mut server = Mcp::connect(&team, &[("TELEPATHY_NAME", "ren")]);
    server.meta = json!({"threadId": "one"});
    server.ok("start", json!({"name": "mika"}));
    server.meta = json!({"threadId": "two"});
    server.fails("read", json!({}));
    Session { team: &team, host: "codex", id: "one".into(), name: Some("ren") }.shell("whoami").says("mika (member)");
    team.pass_minutes(3);
    assert_eq!(team.member("mika")["state"], "away");
}

#[test]
fn plans_questions_claims_and_shutdown_need_no_shell() {
    let team = Team::of(&[]);
    let mut mika = Mcp::joined(&team, "mika");
    let _person = team.attend();
    mika.ok("claim", json!({"action": "claim", "paths": ["src"]})).has("mika: src");
    let planning = mika.begin_call("plan", json!({"action": "submit", "text": "Rotate tokens", "wait": true}));
    team.approve("Rotate tokens");
    mika.result(planning).to_string().has("[approved]");
    mika.ok("ask", json!({"text": "Which port?", "options": ["8080"]})).has("req-002");
    team.approve("Which port?");
    mika.ok("wait", json!({"for": "req-002"})).has("8080");
    team.as_person(&["shut-down"]).exits(0);
    mika.ok("wait", json!({})).has("Stop working").has("telepathy_shutdown");
    mika.ok("shutdown", json!({"action": "confirm"}));
    assert_eq!(column(&team.json("shutdown status")["rollCall"], "answer"), ["confirmed"]);
}

#[test]
fn history_takes_a_recipient_and_memory_lists_closed_items() {
    let team = Team::of(&["aoi", "ren"]);
    let mut mika = Mcp::joined(&team, "mika");
    mika.ok("send_to", json!({"to": "aoi", "content": "first"}));
    mika.ok("send_to", json!({"to": "ren", "content": "second"}));
    mika.ok("history", json!({"to": "ren"})).has("│ second").lacks("│ first");

    mika.ok("mem", json!({"action": "add", "kind": "note", "text": "CI needs UTC", "closeWhen": "manual"}));
    mika.ok("mem", json!({"action": "close", "id": 1}));
    mika.ok("mem", json!({"action": "list"})).lacks("CI needs UTC");
    mika.ok("mem", json!({"action": "list", "all": true})).has("CI needs UTC");
}

#[test]
fn arguments_are_forgiven_where_they_can_mean_only_one_thing() {
    let team = Team::of(&["ren"]);
    let mut mika = Mcp::joined(&team, "mika");
    let id = team.json("send --as ren --to mika hello")["message"]["id"].clone();
    mika.ok("ack", json!({"ids": id, "target": null})).has("Acknowledged");
    mika.ok("history", json!({"id": format!("#{id}")})).has("│ hello");
    mika.ok("send_to", json!({"to": "ren", "content": 41, "replyTo": id, "myStatus": {"stuck": "types"}}));
    mika.ok("send_to", json!({"to": "ren", "content": "-"}));
    assert_eq!(team.read_mail("ren"), ["41", "-"]);
    mika.ok("plan", json!({"action": "list", "title": "meant for another action"}));
    mika.fails("plan", json!({"action": "show"})).has("missing");
    mika.fails("plan", json!({"action": "submit", "file": "plan.md"})).has("no argument file");
    mika.fails("status", json!({"myStatus": {"mood": "fine"}})).has("no argument mood");
}

#[test]
fn the_next_step_is_a_tool_and_others_words_stay_as_they_are() {
    let team = Team::of(&["ren"]);
    let mut mika = Mcp::joined(&team, "mika");
    mika.ok("plan", json!({"action": "submit", "text": "Rotate tokens", "timeout": 30}))
        .has("`telepathy_wait for=pln-001`")
        .lacks("`telepathy ");
    mika.ok("status", json!({"myStatus": {"current": "`telepathy read` is slow"}})).has("`telepathy read` is slow");
}

#[test]
fn tools_that_only_read_say_so_and_take_the_argument_that_gemini_adds() {
    let team = Team::of(&["ren"]);
    let mut mika = Mcp::joined(&team, "mika");
    let list = mika.request("tools/list", json!({}));
    let tools = list["tools"].as_array().unwrap();
    let reading: Value = tools.iter().filter(|tool| tool["annotations"]["readOnlyHint"] == true).cloned().collect();
    let mut names = column(&reading, "name");
    names.sort();
    let expected = ["brief", "history", "list", "project_status", "read", "unread", "wait"];
    assert_eq!(names, expected.map(|name| format!("telepathy_{name}")));

    mika.ok("send", json!({"content": "hello", "wait_for_previous": true}));
    assert_eq!(team.read_mail("ren"), ["hello"]);
}

#[test]
fn half_an_emoji_in_a_tool_call_is_sent() {
    let team = Team::of(&["ren"]);
    let mut mika = Mcp::joined(&team, "mika");
    let call = r#"{"jsonrpc":"2.0","id":99,"method":"tools/call","params":{"name":"telepathy_send","arguments":{"content":"cut \ud83d"}}}"#;
    writeln!(mika.server.child.stdin.as_mut().unwrap(), "{call}").unwrap();
    assert_eq!(mika.result(99)["isError"], false, "{}", mika.result(99));
    assert_eq!(team.read_mail("ren"), ["cut \u{fffd}"]);
}

#[test]
fn an_unknown_tool_and_a_line_that_is_no_request_get_protocol_errors() {
    let team = Team::of(&[]);
    let mut mika = Mcp::joined(&team, "mika");
    mika.begin_call("nothing", json!({}));
    writeln!(mika.server.child.stdin.as_mut().unwrap(), "\r\nnot JSON\n{{\"jsonrpc\":\"2.0\",\"id\":98}}").unwrap();
    let codes = || {
        let output = mika.server.output();
        let replies = output.lines().flat_map(serde_json::from_str::<Value>);
        let mut codes: Vec<i64> = replies.filter_map(|reply| reply["error"]["code"].as_i64()).collect();
        codes.sort_unstable();
        codes
    };
    eventually(|| codes() == [-32700, -32602, -32600], || mika.server.output());
    mika.ok("list", json!({})).has("mika");
}
