//! Questions to the lead or the person, and acknowledgements.

use crate::support::*;

#[test]
fn the_person_picks_an_option() {
    let team = Team::of(&["mika"]);
    let asking = team.start_waiting("mika", "ask --json --wait --option 残す --option 消す 古いカラムは？");
    team.console().answer("(●) 残す", "l").sees("(●) 消す").keys("a").sees("Answered");
    let question = &asking.finish().exits(0).json()["question"];
    assert_eq!((&question["answer"], &question["options"]), (&json!("消す"), &json!(["残す", "消す"])));
}

#[test]
fn a_question_goes_to_the_lead_and_its_answer_is_mail() {
    let team = Team::of(&["aoi --role leader", "ren", "mika"]);
    let id = team.json("ask --as ren 'Which port?'")["question"]["id"].as_str().unwrap().to_owned();
    team.run("read --as aoi").says(&format!("telepathy answer {id}"));
    team.run(&format!("wait --as ren --for {id} --timeout 0")).exits(3);
    team.fails(&format!("answer {id} 80 --as mika"), 55);
    team.ok(&format!("answer {id} 8080 --as aoi"));
    team.fails(&format!("answer {id} 9090 --as aoi"), 55);
    team.run("wait --as ren").says("8080");
    assert_eq!(team.json(&format!("wait --as ren --for {id}"))["question"]["answer"], "8080");
}

#[test]
fn a_question_reaches_the_person_when_escalated_or_left_for_five_minutes() {
    let team = Team::of(&["aoi --role leader", "ren"]);
    team.ok("ask --as ren 'For the lead'");
    team.ok("ask --as ren --escalate 'For the person'");
    team.fails("answer req-002 no --as aoi", 55);
    team.pass_minutes(4);
    team.needs_the_person(1);
    team.pass_minutes(1);
    team.needs_the_person(2);
    team.reject("For the lead", "").has("Rejected");
    team.run("wait --as ren --for req-001").exits(4).says("declined");
}

#[test]
fn the_sender_sees_queued_read_and_acknowledged_for_each_recipient() {
    let team = Team::of(&["aoi", "ren", "mika", "sora"]);
    let id = team.json("send --as aoi --ack 'Rebase now, @sora first'")["message"]["id"].clone();
    let states = || column(&team.json(&format!("show {id} --as aoi"))["message"]["deliveries"], "state");
    team.run("read --as sora").says("mentions you");
    assert_eq!(states(), ["queued", "queued", "read"]);
    team.ok(&format!("ack {id} --as ren"));
    team.ok(&format!("send --as mika --reply-to {id} done"));
    assert_eq!(states(), ["acknowledged", "acknowledged", "read"]);
    team.fails(&format!("ack {id} --as aoi"), 55);
}

#[test]
fn the_persons_direct_message_wants_an_acknowledgement_and_a_reply_stays_private() {
    let team = Team::of(&["ren", "mika"]);
    let console = team.console();
    console.keys("i@ren Are you there?\r");
    let message = team.json("wait --as ren")["messages"][0].clone();
    assert_eq!(message["ack"], true);
    console.sees("✓✓ no ack");
    assert_eq!(team.json(&format!("send --as ren --reply-to {} Yes", message["id"]))["message"]["to"], json!(["user"]));
    console.sees("✓✓ acked").sees("↳ you: Are you there?");
}
