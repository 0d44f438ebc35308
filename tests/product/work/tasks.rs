//! Tasks, outside git, where finishing one needs no review.

use crate::support::*;

fn states(team: &Team) -> Vec<String> {
    column(&team.json("task list --all")["tasks"], "state")
}

#[test]
fn a_task_is_ready_once_those_before_it_are_done() {
    let team = Team::of(&["aoi --role leader", "mika", "ren"]);
    team.ok("task add --as aoi 鍵を回す --details '- keep the old one a day'");
    team.ok("task add --as aoi Tax");
    let last = team.json("task add --as ren Docs --after tsk-001,2 --after 1")["task"].take();
    assert_eq!((&last["after"], &last["state"]), (&json!(["tsk-001", "tsk-002"]), &json!("blocked")));

    team.fails("task take 3 --as mika", 55)["message"].to_string().has("blocked by tsk-001, tsk-002");
    team.ok("task next --as mika").has("tsk-001").has("│ - keep the old one a day").has("--task tsk-001");
    team.ok("task take 1 --as mika");
    team.fails("task take 1 --as ren", 54);
    assert_eq!(team.json("task next --as ren")["task"]["id"], "tsk-002");
    team.run("task next --as aoi").exits(3).says("1 blocked, 2 doing");

    team.ok("task done 1 --as mika");
    let waiting = team.start_waiting("mika", "task next --wait");
    team.ok("task done 2 --as ren");
    waiting.finish().exits(0).says("tsk-003");
    assert_eq!(states(&team), ["done", "done", "doing"]);
    assert_eq!(column(&team.json("task list")["tasks"], "owner"), ["mika"]);
    assert_eq!(team.read_mail("mika"), [""; 0], "an offer that was taken up is no longer mail");
}

#[test]
fn racing_members_each_get_a_different_task() {
    let names = ["a", "b", "c", "d", "e", "f"];
    let team = Team::of(&names);
    for number in 1..=4 {
        team.ok(&format!("task add --as a job-{number}"));
    }
    let racing = names.map(|name| team.start(&format!("--json task next --as {name}")));
    let mut won: Vec<String> = racing.map(|each| each.finish().json()["task"]["id"].to_string()).into();
    won.sort();
    assert_eq!(won, [r#""tsk-001""#, r#""tsk-002""#, r#""tsk-003""#, r#""tsk-004""#, "null", "null"]);
}

#[test]
fn a_role_or_an_owner_keeps_a_task_from_others() {
    let team = Team::of(&["aoi --role leader", "mika --role Reviewer", "ren"]);
    team.ok("task add --as aoi Read --role ｒeviewer").lacks("No member has");
    team.ok("task add --as aoi Build --for ren --details 'in release mode'");
    team.ok("task add --as aoi Draw --role designer").has("No member has the role designer");
    team.fails("task take 1 --as ren", 55);
    team.fails("task take 2 --as mika", 54);
    team.read_mail("ren")[0].has("tsk-002 Build").has("in release mode");
    assert_eq!(team.member("ren")["status"]["assignment"], "tsk-002 Build");
    assert_eq!(team.json("task next --as ren")["task"]["id"], "tsk-002");
    assert_eq!(team.json("task next --as mika")["task"]["id"], "tsk-001");
    team.ok("brief --as ren").has("id=tsk-002 by=aoi kind=task state=doing");
    team.ok("join ren").has("Your tasks");
}

#[test]
fn a_member_with_an_unfinished_task_is_not_after_work() {
    let team = Team::of(&["aoi --role leader", "ren"]);
    team.ok("task add --as aoi Build --for ren");
    team.read_mail("ren");
    team.ok("status --as ren --done");
    assert_eq!(team.run("--json wait --timeout 0 --as ren").exits(3).json()["phase"], "during_work");
    team.ok("task done 1 --as ren");
    assert_eq!(team.member("ren")["status"]["assignment"], Value::Null);
    team.ok("status --as ren --done");
    team.run("wait --timeout 0 --as ren").exits(5);
}

#[test]
fn a_ready_task_wakes_its_owner_or_one_suitable_idle_member() {
    let team = Team::of(&["aoi --role leader", "ren"]);
    let idle = ["mika", "sora"].map(|name| Session::joined(&team, "claude", name));
    let mut wakers = Vec::new();
    for session in &idle {
        session.hook("Stop", json!({}));
        wakers.push(session.start_hook("Stop --wake", json!({})));
        eventually(|| team.member(session.name.unwrap())["cannotBeWoken"].is_null(), || "a waker".into());
    }
    let unread = || ["mika", "sora"].map(|name| team.member(name)["unread"].as_u64().unwrap());
    team.ok("task add --as aoi Draw --role designer");
    assert_eq!(unread(), [0, 0]);
    team.ok("task add --as aoi Build");
    assert_eq!(unread(), [1, 0]);
    wakers.remove(0).finish().exits(2);

    team.pass_minutes(3);
    team.run("wait --timeout 0 --as aoi");
    assert_eq!(unread(), [1, 1], "the first did not take it");
    team.ok("task take 2 --as ren");
    assert_eq!(unread(), [0, 0]);

    team.ok("task add --as aoi Ship --for sora --after 2");
    team.read_mail("sora")[0].has("It comes after tsk-002");
    team.ok("task done 2 --as ren");
    team.read_mail("sora")[0].has("Your task is ready: tsk-003");
    assert_eq!(unread(), [0, 0]);
}

#[test]
fn the_person_decides_about_a_dead_owners_task_and_its_late_result_is_kept() {
    let team = Team::of(&["ren"]);
    let mika = Session::joined(&team, "claude", "mika");
    team.ok("task add --as ren Keys");
    team.ok("task add --as ren Docs --after 1");
    mika.shell("task next").exits(0);
    mika.hook("SessionEnd", json!({"reason": "other"}));
    team.pass_minutes(2);
    team.ok("whoami --as ren");
    team.choose("mika is offline, and has tsk-001", "ren").has("Answered");
    assert_eq!(team.json("task show 1")["task"]["owner"], "ren");
    team.read_mail("ren")[0].has("Your task: tsk-001");

    team.ok("join mika");
    team.read_mail("mika")[0].has("no longer yours");
    team.fails("task done 1 --as mika 'The keys are in vault two'", 54)["hint"].to_string().has("kept as message");
    team.ok("history --as mika").has("The keys are in vault two");
    assert_eq!(states(&team), ["ready", "blocked"]);
}

#[test]
fn the_question_about_an_owner_ends_when_it_returns_and_removal_frees_its_tasks() {
    let team = Team::of(&["mika", "ren"]);
    team.ok("task add --as ren Keys --for mika");
    team.ok("leave --as mika");
    team.needs_the_person(1);
    team.ok("join mika");
    team.nothing_needs_the_person();
    team.ok("task take 1 --as mika");
    team.person("remove mika").has("Removed");
    assert_eq!(team.json("task next --as ren")["task"]["id"], "tsk-001");
}

#[test]
fn tasks_that_wait_for_a_dropped_one_stay_blocked_until_the_person_decides() {
    for (choice, expected) in [(0, ["dropped", "ready", "blocked"]), (1, ["dropped"; 3])] {
        let team = Team::of(&["mika", "ren"]);
        for line in ["Keys", "Tax --after 1", "Docs --after 2"] {
            team.ok(&format!("task add --as mika {line}"));
        }
        team.fails("task drop 1 --as ren", 55);
        team.ok("task drop 1 --as mika");
        assert_eq!(states(&team), ["dropped", "blocked", "blocked"]);
        team.fails("task add --as mika More --after 1", 55);
        let request = team.request("tsk-001 is dropped, and holds 2 tasks");
        team.choose("tsk-001 is dropped", request["options"][choice].as_str().unwrap()).has("Answered");
        team.nothing_needs_the_person();
        assert_eq!(states(&team), expected);
    }
}

#[test]
fn a_plan_for_a_task_takes_it_and_ends_when_the_task_changes_hands() {
    let team = Team::of(&["aoi --role leader", "mika", "ren"]);
    team.ok("task add --as aoi Keys");
    team.ok("plan submit --as mika --task 1 'Rotate them'");
    assert_eq!(team.json("task show 1")["task"]["plan"], "pln-001");
    team.fails("plan submit --as ren --task 1 'Mine too'", 54);
    team.fails("task release 1 --as ren", 54);
    team.fails("task drop 1 --as ren", 54);
    team.ok("task release 1 --as aoi");
    assert_eq!(column(&team.json("plan list")["plans"], "state"), ["withdrawn"]);
    team.fails("task done 1 --as mika", 55);
}

#[test]
fn bad_input_and_a_stop_add_and_take_nothing() {
    let team = Team::of(&["aoi --role leader"]);
    team.fails("task add --as aoi ' '", 2);
    team.fails(&format!("task add --as aoi {}", "長".repeat(1001)), 2);
    team.fails("task add --as aoi Keys --for user", 2);
    team.fails("task add --as aoi Keys --for nobody", 52);
    team.fails("task add --as aoi Keys --after 9", 52);
    team.fails("task add --as aoi Keys --after 1", 2)["message"].to_string().has("cycle");
    team.fails("task show pln-001", 2);
    assert_eq!(team.json("task add --as aoi 'two\nlines'")["task"]["id"], "tsk-001");
    assert_eq!(team.ok("task list").lines().count(), 1);
    team.ok("shutdown announce --as aoi");
    team.run("task next --as aoi").exits(5);
    team.fails("task take 1 --as aoi", 55);
    assert_eq!(states(&team), ["ready"]);
}

#[test]
fn the_tool_does_what_the_command_does() {
    let team = Team::of(&["ren"]);
    let mut mika = Mcp::joined(&team, "mika");
    mika.ok("task", json!({"action": "add", "title": "Keys", "for": "ren"}));
    mika.ok("task", json!({"action": "add", "title": "Docs", "after": ["tsk-001"]})).has("waits for tsk-001");
    mika.fails("task", json!({"action": "take", "id": "tsk-002"})).has("telepathy_task action=next");
    let waiting = mika.begin_call("task", json!({"action": "next", "wait": true}));
    team.ok("task done 1 --as ren");
    mika.result(waiting).to_string().has("tsk-002 (doing");
    mika.ok("task", json!({"action": "done", "id": "tsk-002", "text": "Written"})).has("done");
}

#[test]
fn with_plans_off_agents_are_told_to_go_ahead_unless_the_gate_is_on() {
    const GO_AHEAD: &str = "go ahead without a plan";
    let team = Team::of(&["mika"]);
    team.person("task Rotate");
    team.person("mem derived");
    let replies =
        || ["join mika", "task take 1 --as mika", "brief --as mika"].map(|line| team.ok(line).contains(GO_AHEAD));
    team.person("plans").has("Plans on");
    assert_eq!(replies(), [false; 3]);
    team.person("plans ｏｆｆ").has("Plans off");
    assert_eq!(replies(), [true; 3]);
    team.person("gate on");
    team.person("plans").has("until the gate is off");
    assert_eq!(replies(), [false; 3]);
    team.person("gate off");
    assert_eq!(replies(), [true; 3]);
}
