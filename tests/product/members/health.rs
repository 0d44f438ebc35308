//! Each Health finding, and when it ends.

use crate::support::*;

fn open_health(team: &Team) -> Console {
    let console = team.console();
    console.keys("5");
    console
}

/// What Health lists, a finding to a line.
fn findings(team: &Team) -> String {
    column(&team.findings(), "summary").join("\n")
}

#[test]
fn a_healthy_team_shows_nothing() {
    let team = Team::of(&["mika", "ren"]);
    for round in 0..6 {
        team.ok("send --as mika --to ren 'Is it ready?'");
        team.read_mail("ren");
        team.ok("send --as ren --to mika Yes");
        team.ok(&format!("status --as ren --current step{round}"));
        team.read_mail("mika");
    }
    team.pass_minutes(10);
    let _waiting = [team.start_waiting("mika", "wait"), team.start_waiting("ren", "wait")];
    open_health(&team).sees("The team is healthy");
}

#[test]
fn a_message_left_unanswered_links_to_its_evidence() {
    let team = Team::of(&["mika", "ren"]);
    let id = team.json("send --as mika --ack 'Please rebase'")["message"]["id"].clone();
    assert!(!team.ok("read --as ren").contains("Hint"));
    team.pass_minutes(5);
    team.run("read --as ren").says(&format!("Hint: Message #{id}"));
    let console = open_health(&team);
    console.sees("ren has left a message unanswered").keys("\r").sees_row(&["▌", "Please rebase"]);
    team.ok(&format!("ack {id} --as ren"));
    console.keys("5").sees("healthy");
}

#[test]
fn a_flood_of_broadcasts_shows_until_it_is_over() {
    let team = Team::of(&["mika", "ren"]);
    for _ in 0..5 {
        assert!(!team.ok("send --as mika news").contains("Hint"));
    }
    team.run("send --as mika news").says("broadcasting a lot");
    findings(&team).has("mika is flooding");
    team.pass_minutes(5);
    assert_eq!(findings(&team), "");
}

#[test]
fn work_after_a_shutdown_shows_but_last_words_do_not() {
    let team = Team::of(&["aoi --role leader", "ren"]);
    team.ok("shutdown announce --as aoi");
    assert!(!team.ok("send --as ren 'last report'").contains("Hint"));
    team.run("status --as ren --current 'one more fix'").says("Stop working");
    findings(&team).has("ren is still active after the shutdown");
}

#[test]
fn work_without_a_plan_shows_only_while_the_gate_is_on() {
    let team = Team::of(&["ren"]);
    team.ok("status --as ren --current editing");
    assert_eq!(findings(&team), "");
    team.person("gate on");
    findings(&team).has("ren is working without an approved plan");
    team.run("claim --as ren src").says("no approved plan");
    team.ok("plan submit --as ren 'The plan'");
    findings(&team).lacks("without an approved plan");
    team.person("gate off");
    assert_eq!(findings(&team), "");
}

#[test]
fn a_working_member_is_silent_after_fifteen_minutes() {
    let team = Team::of(&["ren", "idle"]);
    team.ok("status --as ren --current editing");
    team.pass_minutes(14);
    assert_eq!(findings(&team), "");
    team.pass_minutes(1);
    findings(&team).has("ren has work in hand").lacks("idle has");
    team.pass_minutes(60);
    findings(&team).has("ren has work in hand");
}

#[test]
fn two_members_wait_on_each_other() {
    let team = Team::of(&["mika", "ren"]);
    team.ok("send --as mika --to ren --ack 'Tell me when the schema is ready'");
    team.ok("send --as ren --to mika --ack 'Tell me when the types are ready'");
    for name in ["mika", "ren"] {
        team.read_mail(name);
    }
    let waiting = [team.start_waiting("mika", "wait"), team.start_waiting("ren", "wait")];
    let console = open_health(&team);
    console.sees("mika and ren are waiting on each other");
    drop(waiting);
    console.sees("healthy");
    team.ok("blockers --as mika renの型待ち");
    team.ok("blockers --as ren 'waiting for Mika'");
    team.run("read --as ren").says("You and mika are waiting on each other");
}

#[test]
fn the_person_pauses_a_loop_and_its_mail_is_held() {
    let team = Team::of(&["mika", "ren", "sora"]);
    for _ in 0..3 {
        team.ok("send --as mika --to ren ping");
        assert!(!team.ok("send --as ren --to mika pong").contains("Hint"));
    }
    team.run("send --as mika --to ren ping").says("past three round trips");
    team.read_mail("ren");
    let console = open_health(&team);
    console.sees("mika and ren are past three").keys("p").sees("are paused");
    team.run("send --as mika --to ren,sora later").says("is held");
    assert_eq!((team.read_mail("ren"), team.read_mail("sora")), (vec![], vec!["later".to_owned()]));
    team.ok("send --as mika --to ren held");
    team.ok("history --as ren").lacks("held");
    console.keys("p").sees("healthy");
    assert_eq!(team.read_mail("ren"), ["later", "held"]);
}

#[test]
fn a_plan_or_a_task_taken_answers_the_instructions_and_health_keeps_its_selection() {
    let team = Team::of(&["aoi --role leader", "mika", "ren", "sora", "kai"]);
    team.ok("task add --as aoi Keys");
    let sent = team.json("send --as aoi --to mika,ren,sora,kai --ack 'Can you take the keys?'");
    for name in ["mika", "ren", "sora", "kai"] {
        team.read_mail(name);
    }
    team.ok("plan submit --as mika Rotate");
    team.ok("task take 1 --as ren");
    team.pass_minutes(5);
    let console = team.console();
    console.keys("5").sees("▸▲ sora, kai have left a message");
    for _ in 0..6 {
        team.ok("send --as ren news");
    }
    console.sees("ren is flooding");
    // The selection has to stay on its finding, though that loses its first member and a new one comes above it.
    team.ok(&format!("ack {} --as sora", sent["message"]["id"]));
    team.person("gate on");
    console.sees("not enforced").stops_seeing("sora, kai have left").sees_row(&["▸", "kai has"]);
}

#[test]
fn members_with_the_same_symptom_and_cause_share_one_finding() {
    let team = Team::of(&["aoi", "mika", "ren"]);
    let untrusted = Session { team: &team, host: "codex", id: "thread".into(), name: None };
    untrusted.shell("join sora").exits(0);
    team.person("gate on");
    team.ok("send --as aoi --to mika --to ren --ack 'Ready?'");
    team.pass_minutes(6);
    let summaries = column(&team.findings(), "summary");
    assert_eq!(summaries.len(), 3, "{summaries:?}");
    summaries[0].has("not enforced for aoi, mika, ren. For each, it has no hooks");
    summaries[1].has("not enforced for sora: no hook");
    assert_eq!(summaries[2], "mika, ren have left a message unanswered");
}
