//! The roster says what a session is really doing when it is interrupted, fails, sits at a dialog or falls silent.

use crate::support::*;

fn until_request_count(team: &Team, count: u32) {
    team.until("list --oneline", "/needYou", count);
}

fn hit_rate_limit(session: &Session<'_>, words: &str) {
    session.hook("StopFailure", json!({"error": "rate_limit", "last_assistant_message": words}));
}

fn start_waker(session: &Session<'_>, event: &str, input: Value) -> Running {
    let waker = session.start_hook(&format!("{event} --wake"), input);
    let can_be_woken = || session.team.member(session.name.unwrap())["cannotBeWoken"].is_null();
    eventually(can_be_woken, || "a waker".into());
    waker
}

#[test]
fn an_interrupted_turn_is_idle_and_only_the_persons_mail_wakes_it() {
    let team = Team::of(&["ren --role leader"]);
    let mika = Session::joined(&team, "claude", "mika");
    mika.before_tool("Bash", json!({"command": "make"}));
    mika.hook("Interrupt", json!({}));
    // The host's reminder that it is idle changes nothing.
    mika.hook("Notification", json!({"notification_type": "idle_prompt"}));
    let member = team.member("mika");
    assert_eq!(
        [&member["state"], &member["interrupted"], &member["lastTool"]],
        [&json!("idle"), &json!(true), &Value::Null]
    );

    team.ok("send --as ren --to mika from-a-peer");
    let waker = start_waker(&mika, "UserPromptSubmit", json!({}));
    let console = team.console();
    console.sees("idle, interrupted");
    console.keys("i").paste("@mika go on").keys("\r");
    let wake = waker.finish().exits(2).says("2 unread").err;
    // Claude Code tells the model that a wake is not the user's approval, so the person's mail comes by a tool call.
    mika.hook("UserPromptSubmit", json!({"prompt": wake})).has("telepathy read").lacks("go on");
    mika.shell("read").says("go on").says("from-a-peer");
}

#[test]
fn a_resumed_session_is_woken_before_its_first_prompt() {
    let team = Team::of(&["ren"]);
    let mika = Session::joined(&team, "claude", "mika");
    mika.hook("SessionEnd", json!({"reason": "other"}));
    let starts =
        ["SessionStart --wake", "SessionStart"].map(|event| mika.start_hook(event, json!({"source": "resume"})));
    let [waker, start] = starts;
    start.finish().exits(0);
    team.ok("send --as ren --to mika knock");
    waker.finish().exits(2);
}

#[test]
fn members_at_one_limit_share_a_request_that_retries_and_closes_as_they_recover() {
    let team = Team::of(&["ren"]);
    let [mika, sora] = ["mika", "sora"].map(|name| Session::joined(&team, "claude", name));
    hit_rate_limit(&mika, "429: too many tokens");
    hit_rate_limit(&sora, "429: still too many");
    assert_eq!([&team.member("mika")["state"], &team.member("mika")["failure"]], ["failed", "rate limit"]);
    until_request_count(&team, 1);

    let waker = start_waker(&mika, "StopFailure", json!({}));
    let console = team.console();
    console.keys("5");
    console.sees("mika, sora cannot work");
    console.keys("w");
    console.sees("429: too many tokens");
    console.sees_settled("429: still too many");
    console.keys("a");
    waker.finish().exits(2);
    mika.hook("UserPromptSubmit", json!({})).has("Try again");
    sora.hook("UserPromptSubmit", json!({})).has("Try again");

    for session in [&mika, &sora] {
        hit_rate_limit(session, "429 again");
    }
    mika.hook("UserPromptSubmit", json!({}));
    mika.before_tool("Read", json!({}));
    console.sees(" sora failed: rate limit");
    until_request_count(&team, 1);
    sora.hook("UserPromptSubmit", json!({}));
    sora.hook("Stop", json!({}));
    until_request_count(&team, 0);
}

#[test]
fn another_cause_has_its_own_request_which_ends_with_the_session() {
    let team = Team::of(&["ren"]);
    let [mika, sora] = ["mika", "sora"].map(|name| Session::joined(&team, "claude", name));
    hit_rate_limit(&mika, "429");
    sora.hook("StopFailure", json!({"error": 7}));
    assert_eq!(team.member("sora")["failure"], "API error");
    until_request_count(&team, 2);
    sora.hook("SessionEnd", json!({"reason": "other"}));
    until_request_count(&team, 1);
}

#[test]
fn a_codex_that_can_be_woken_keeps_its_claims_and_role_overnight() {
    let team = Team::of(&["ren"]);
    let mika = Session::joined(&team, "codex", "mika");
    mika.shell("join mika --role leader").exits(0);
    mika.shell("claim src").exits(0);
    mika.hook("Stop", json!({}));
    eventually(|| team.member("mika")["cannotBeWoken"].is_null(), || "a waker".into());
    team.pass_minutes(14 * 60);
    assert_eq!(team.member("mika")["state"], "idle");
    team.fails("claim --as ren src", 54);
    until_request_count(&team, 0);
}

#[test]
fn a_codex_whose_daemon_has_died_frees_its_name_at_once() {
    let team = Team::of(&["ren"]);
    let hook = r#"echo '{"session_id": "old"}' | "$T" hook codex PostToolUse"#;
    let commands = [r#"CODEX_THREAD_ID=old "$T" join mika"#, hook].join("\n");
    team.program("awk").arg("{ system($0) }").env("T", CLI).feed(commands).says("You are mika");
    assert_eq!(team.member("mika")["state"], "offline");
    team.command("join mika").env("CODEX_THREAD_ID", "new").run().exits(0);
}

#[test]
fn a_codex_failure_is_found_in_its_transcript() {
    let team = Team::of(&["ren"]);
    let mika = Session::joined(&team, "codex", "mika");
    let record = |payload: Value| format!("{}\n", json!({"type": "event_msg", "payload": payload}));
    let started = record(json!({"type": "task_started"}));
    let transcript = team.write("rollout.jsonl", &started);
    mika.hook("UserPromptSubmit", json!({"transcript_path": transcript}));
    let error = json!({"message": "No quota until Monday.", "codex_error_info": "usage_limit_exceeded"});
    team.write("rollout.jsonl", started + &record(json!({"type": "task_complete", "error": error})));
    until_request_count(&team, 1);
    assert_eq!(team.member("mika")["failure"], "usage limit exceeded");
    team.request("No quota until Monday.");
}

#[test]
fn a_dialog_that_cannot_be_answered_here_points_to_its_terminal_until_it_is_gone() {
    let team = Team::of(&["ren"]);
    let sora = Session::joined(&team, "gemini", "sora");
    let dialog =
        json!({"notification_type": "ToolPermission", "message": "Run it?", "details": {"command": "make all"}});
    sora.hook("Notification", dialog);
    let console = team.console();
    console.keys("w");
    console.sees("Answer in its terminal");
    console.sees("make all");
    console.sees_settled("o go to its terminal");
    console.keys("o");
    console.sees("sora did not join from tmux");
    sora.after_tool();
    until_request_count(&team, 0);

    sora.before_tool("ask_user", json!({"questions": [{"question": "Which database?"}]}));
    console.sees("Which database?");
    sora.hook("AfterAgent", json!({}));
    until_request_count(&team, 0);
}

#[test]
fn a_prompt_that_came_while_no_console_was_open_points_to_its_terminal() {
    let team = Team::of(&["ren"]);
    let mika = Session::joined(&team, "claude", "mika");
    assert_eq!(mika.hook("PermissionRequest", mika.tool_call("Bash", json!({"command": "make"}))), "");
    mika.hook("Notification", json!({"notification_type": "permission_prompt"}));
    until_request_count(&team, 1);
    mika.hook("Interrupt", json!({}));
    until_request_count(&team, 0);
}

fn by_subagent(session: &Session<'_>, id: &str, command: &str) -> Value {
    let mut input = session.tool_call("Bash", json!({"command": command}));
    input["agent_id"] = id.into();
    input
}

#[test]
fn each_subagents_prompt_outlasts_its_parents_turn_and_the_others_calls() {
    let team = Team::of(&["ren"]);
    let mika = Session::joined(&team, "claude", "mika");
    let _person = team.attend();
    let [first, second] = ["a1", "a2"].map(|id| mika.start_hook("PermissionRequest", by_subagent(&mika, id, "deploy")));
    until_request_count(&team, 2);
    mika.hook("Stop", json!({}));
    mika.hook("PreToolUse", by_subagent(&mika, "a3", "ls"));
    assert_eq!(team.member("mika")["state"], "prompting");

    mika.hook("PostToolUse", by_subagent(&mika, "a1", "deploy"));
    assert_eq!(first.finish().out, "");
    until_request_count(&team, 1);
    team.approve("deploy");
    second.finish().says("allow");
    assert_eq!(team.member("mika")["state"], "idle");
}

#[test]
fn a_subagents_call_hides_neither_its_parents_failure_nor_its_dialog() {
    let team = Team::of(&["ren"]);
    let mika = Session::joined(&team, "claude", "mika");
    let _person = team.attend();
    for message in ["Log in first", "Delete it all?"] {
        mika.hook("Notification", json!({"notification_type": "elicitation_dialog", "message": message}));
    }
    mika.hook("PreToolUse", by_subagent(&mika, "a1", "ls"));
    assert_eq!(team.member("mika")["state"], "prompting");
    team.request("Delete it all?");

    hit_rate_limit(&mika, "429");
    mika.hook("PreToolUse", by_subagent(&mika, "a1", "ls"));
    assert_eq!(team.member("mika")["failure"], "rate limit");
    assert_eq!(team.json("list --oneline")["needYou"], 1);
}

#[test]
fn a_stop_at_a_prompt_ends_the_turn() {
    let team = Team::of(&["ren"]);
    let mika = Session::joined(&team, "claude", "mika");
    let _person = team.attend();
    let prompt = mika.ask_to_run("deploy");
    until_request_count(&team, 1);
    team.person("stop mika");
    assert_eq!(prompt.finish().json()["hookSpecificOutput"]["decision"]["interrupt"], true);
    assert_eq!(team.member("mika")["interrupted"], true);
}

#[test]
fn a_stale_working_becomes_no_sign_and_an_old_tool_is_not_current() {
    let team = Team::of(&["ren"]);
    let sora = Session::joined(&team, "gemini", "sora");
    sora.before_tool("run_shell_command", json!({"command": "make"}));
    team.pass_minutes(5);
    // Without `--as`, this would count as a command in sora's shell, and so as a sign of life.
    team.ok("list --as ren").has("sora (member): no sign for 5m");
    // Its turn was interrupted, which no hook reported.
    sora.hook("BeforeAgent", json!({}));
    assert_eq!([&team.member("sora")["state"], &team.member("sora")["lastTool"]], [&json!("working"), &Value::Null]);
}
