//! A host's permission and plan dialogs, carried to the person and back.

use super::decision;
use crate::support::*;

fn plan_prompt(text: &str) -> Value {
    json!({"tool_name": "ExitPlanMode", "tool_input": {"plan": text, "planFilePath": "/plans/p.md"}})
}

fn delete_prompt() -> Value {
    json!({"tool_name": "Bash", "tool_input": {"command": "rm -r `pwd`/*_cache_*"}})
}

#[test]
fn leaving_plan_mode_is_a_plan_and_approving_widens_nothing_unasked() {
    let team = Team::of(&[]);
    let mika = Session::joined(&team, "claude", "mika");
    let console = team.console();
    let asking = mika.start_hook("PermissionRequest", plan_prompt("Drop the table"));
    console.answer("Drop the table", "r").keys("Back it up\r");
    decision(asking).to_string().has("deny").has("Back it up");

    for (text, keys, mode) in [("Back up, then drop", "a", Value::Null), ("Another plan", "la", json!("acceptEdits"))] {
        let asking = mika.start_hook("PermissionRequest", plan_prompt(text));
        console.answer(text, keys);
        let allowed = decision(asking);
        assert_eq!(
            (&allowed["updatedInput"], &allowed["updatedPermissions"][0]["mode"]),
            (&plan_prompt(text)["tool_input"], &mode)
        );
        mika.hook("PostToolUse", json!({"tool_name": "ExitPlanMode", "tool_response": {"plan": text}}));
    }
    assert_eq!(column(&team.json("plan list")["plans"], "revision"), ["2", "1"]);
}

#[test]
fn a_plan_approved_in_the_hosts_own_dialog_counts() {
    let team = Team::of(&[]);
    let mika = Session::joined(&team, "claude", "mika");
    let _person = team.attend();
    let asking = mika.start_hook("PermissionRequest", plan_prompt("Rotate tokens"));
    team.needs_the_person(1);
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
        let asking = mika.start_hook("PermissionRequest", delete_prompt());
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
    for ending in [None, Some(("PostToolUse", delete_prompt())), Some(("UserPromptSubmit", json!({})))] {
        let mut asking = mika.start_hook("PermissionRequest", delete_prompt());
        console.sees("1 needs you");
        mika.after_tool();
        assert!(asking.is_running(), "another call says nothing about this one");
        match ending {
            Some((event, input)) => drop(mika.hook(event, input)),
            None => asking.child.kill().unwrap(),
        }
        console.sees_no_request();
        assert_eq!(asking.finish().out, "");
    }
}

#[test]
fn with_the_console_closed_the_hosts_dialog_decides() {
    let team = Team::of(&[]);
    let mika = Session::joined(&team, "claude", "mika");
    assert_eq!(mika.hook("PermissionRequest", delete_prompt()), "");
    let console = team.console();
    console.sees("at a prompt");
    let asking = mika.start_hook("PermissionRequest", delete_prompt());
    console.sees("1 needs you");
    console.quit();
    assert_eq!(asking.finish().exits(0).out, "");
    assert_eq!(team.member("mika")["state"], "prompting");
}

fn push_prompt() -> Value {
    json!({"tool_name": "Bash", "tool_input": {"command": "git push"}})
}

#[test]
fn not_asking_again_adds_the_rule_that_was_shown_for_this_session_only() {
    let team = Team::of(&[]);
    let mika = Session::joined(&team, "claude", "mika");
    let _person = team.attend();
    let rules = json!([{"toolName": "Bash", "ruleContent": "git push:*"}]);
    let mut input = push_prompt();
    input["permission_suggestions"] =
        json!([{"type": "addRules", "behavior": "allow", "rules": rules, "destination": "localSettings"}]);
    let added = json!([{"type": "addRules", "behavior": "allow", "rules": rules, "destination": "session"}]);
    for (choice, expected) in [("Allow once", Value::Null), ("Don't ask again", added)] {
        let asking = mika.start_hook("PermissionRequest", input.clone());
        team.choose("would allow Bash(<the command above>:*)", choice);
        assert_eq!(decision(asking)["updatedPermissions"], expected);
        team.nothing_needs_the_person();
    }
}

#[test]
fn a_refusal_of_a_call_that_ran_is_too_late_and_its_reason_arrives() {
    let team = Team::of(&[]);
    let mika = Session::joined(&team, "claude", "mika");
    let console = team.console();
    let refuse = || {
        let asking = mika.start_hook("PermissionRequest", push_prompt());
        console.answer("git push", "x").keys("wrong branch\r");
        asking.finish().says("deny");
        console.sees_no_request();
    };
    refuse();
    // A later try that needs no dialog is another call.
    mika.hook("PreToolUse", push_prompt());
    assert_eq!(mika.hook("PostToolUse", push_prompt()), "");

    refuse();
    mika.hook("PostToolUse", push_prompt()).has("too late").has("wrong branch");
    console.sees("too late").keys("1").sees("Too late");
}

#[test]
fn codexs_automatic_reviewer_goes_first() {
    let team = Team::of(&[]);
    let mika = Session::joined(&team, "codex", "mika");
    let _person = team.attend();
    let turn = |reviewer| format!("{}\n", json!({"type": "turn_context", "payload": {"approvals_reviewer": reviewer}}));
    let mut input = push_prompt();
    input["transcript_path"] = json!(team.write("rollout.jsonl", turn("user") + &turn("auto_review")));
    assert_eq!(mika.hook("PermissionRequest", input.clone()), "");
    assert_eq!(team.member("mika")["state"], "working");

    team.write("rollout.jsonl", turn("auto_review") + &turn("user"));
    let _asking = mika.start_hook("PermissionRequest", input);
    team.needs_the_person(1);
}

#[test]
fn a_prompt_too_large_to_show_points_to_its_terminal() {
    let team = Team::of(&["ren"]);
    let mika = Session::joined(&team, "claude", "mika");
    let _person = team.attend();
    let write = mika.tool_call("Write", json!({"file_path": "big.txt", "content": "line\n".repeat(300_000)}));
    assert_eq!(mika.hook("PermissionRequest", write), "");
    team.request("Answer in its terminal: Write big.txt");
}

#[test]
fn approving_a_hosts_plan_passes_on_no_argument_that_was_not_shown() {
    let team = Team::of(&["ren"]);
    let mika = Session::joined(&team, "claude", "mika");
    let _person = team.attend();
    let arguments = json!({"plan": "Tidy up", "allowedPrompts": [{"tool": "Bash", "prompt": "drop the database"}]});
    let prompt = mika.start_hook("PermissionRequest", mika.tool_call("ExitPlanMode", arguments));
    team.approve("Tidy up");
    prompt.finish().out.has("Tidy up").lacks("drop the database");
}

#[test]
fn only_identical_prompts_that_were_listed_are_answered_together() {
    let team = Team::of(&[]);
    let sessions = ["mika", "ren", "sora", "aoi"].map(|name| Session::joined(&team, "claude", name));
    let console = team.console();
    let ask = |index: usize, command: &str| {
        let hook = sessions[index].ask_to_run(command);
        console.sees(&format!("{} need", index + 1));
        hook
    };
    let (first, twin, mut other) = (ask(0, "cargo test"), ask(1, "cargo test"), ask(2, "cargo test -q"));
    console.keys("w").sees_settled("Also waiting: 1 identical prompt (ren)").keys("T").sees("also goes to");
    let mut late = ask(3, "cargo test");
    console.keys("a").sees("2 need you");
    assert_eq!([decision(first), decision(twin)].map(|decision| decision["behavior"].clone()), ["allow", "allow"]);
    assert!(other.is_running() && late.is_running());
}
