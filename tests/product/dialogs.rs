use crate::support::*;

fn plan(text: &str) -> Value {
    json!({"tool_name": "ExitPlanMode", "tool_input": {"plan": text, "planFilePath": "/plans/p.md"}})
}

fn command() -> Value {
    json!({"tool_name": "Bash", "tool_input": {"command": "rm -r `pwd`/*_cache_*"}})
}

fn decision(hook: Running) -> Value {
    hook.finish().exits(0).json()["hookSpecificOutput"]["decision"].take()
}

#[test]
fn leaving_plan_mode_is_a_plan_and_approving_widens_nothing_unasked() {
    let team = Team::of(&[]);
    let mika = Session::joined(&team, "claude", "mika");
    let console = team.console();
    let asking = mika.start_hook("PermissionRequest", plan("Drop the table"));
    console.answer("Drop the table", "r").keys("Back it up\r");
    decision(asking).to_string().has("deny").has("Back it up");

    for (text, keys, mode) in [("Back up, then drop", "a", Value::Null), ("Another plan", "la", json!("acceptEdits"))] {
        let asking = mika.start_hook("PermissionRequest", plan(text));
        console.answer(text, keys);
        let allowed = decision(asking);
        assert_eq!(
            (&allowed["updatedInput"], &allowed["updatedPermissions"][0]["mode"]),
            (&plan(text)["tool_input"], &mode)
        );
        mika.hook("PostToolUse", json!({"tool_name": "ExitPlanMode", "tool_response": {"plan": text}}));
    }
    assert_eq!(column(&team.json("plan list")["plans"], "revision"), ["2", "1"]);
}

#[test]
fn a_plan_approved_in_the_hosts_own_dialog_counts() {
    let team = Team::of(&[]);
    let mika = Session::joined(&team, "claude", "mika");
    let console = team.console();
    let asking = mika.start_hook("PermissionRequest", plan("Rotate tokens"));
    console.sees("1 needs you");
    mika.hook("PostToolUse", json!({"tool_name": "ExitPlanMode", "tool_response": {"plan": "Rotate tokens"}}));
    assert_eq!(asking.finish().exits(0).out, "");
    assert_eq!(column(&team.json("plan list")["plans"], "state"), ["approved"]);
}

#[test]
fn a_permission_prompt_shows_the_exact_command_and_takes_the_answer() {
    for host in ["claude", "codex"] {
        let team = Team::of(&[]);
        let mika = Session::joined(&team, host, "mika");
        let console = team.console();
        let asking = mika.start_hook("PermissionRequest", command());
        console.answer("rm -r `pwd`/*_cache_*", "a");
        assert_eq!(decision(asking), json!({"behavior": "allow"}));
        let asking = mika.start_hook(
            "PermissionRequest",
            json!({"tool_name": "Edit", "tool_input": {"file_path": "a.rs", "old_string": "one", "new_string": "two"}}),
        );
        console.answer("+two", "x\r");
        assert_eq!(decision(asking)["behavior"], "deny");
    }
}

#[test]
fn a_request_ends_when_its_hook_dies_its_call_completes_or_its_session_moves_on() {
    let team = Team::of(&[]);
    let mika = Session::joined(&team, "claude", "mika");
    let console = team.console();
    for ending in [None, Some(("PostToolUse", command())), Some(("UserPromptSubmit", json!({})))] {
        let mut asking = mika.start_hook("PermissionRequest", command());
        console.sees("1 needs you");
        mika.after_a_tool();
        assert!(asking.is_running(), "another call says nothing about this one");
        match ending {
            Some((event, input)) => drop(mika.hook(event, input)),
            None => asking.child.kill().unwrap(),
        }
        console.stops_seeing("needs you");
        assert_eq!(asking.finish().out, "");
    }
}

#[test]
fn with_the_console_closed_the_hosts_dialog_decides() {
    let team = Team::of(&[]);
    let mika = Session::joined(&team, "claude", "mika");
    assert_eq!(mika.hook("PermissionRequest", command()), "");
    let console = team.console();
    console.sees("at a prompt");
    let asking = mika.start_hook("PermissionRequest", command());
    console.sees("1 needs you");
    console.quit();
    assert_eq!(asking.finish().exits(0).out, "");
    assert_eq!(team.member("mika")["state"], "prompting");
}
