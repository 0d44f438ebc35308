//! A member that reaches its host's usage limit, and what the person is offered then.

use super::handovers::at_work;
use crate::support::*;

fn in_an_hour() -> i64 {
    jiff::Timestamp::now().as_second() + 3600
}

fn reach_limit(claude: &Session<'_>) {
    let record = json!({"message": {}, "isApiErrorMessage": true, "quotaLimits": {"resetsAt": in_an_hour()}});
    let transcript = claude.team.write("transcript.jsonl", format!("{record}\n"));
    claude.hook("StopFailure", json!({"error": "rate_limit", "transcript_path": transcript}));
}

fn limited_hosts(team: &Team) -> String {
    team.database().query_row("SELECT coalesce(group_concat(host), '') FROM host_limits", (), |row| row.get(0)).unwrap()
}

#[test]
fn a_failure_offers_a_handover_which_does_not_wake_the_former_owner() {
    let team = Team::of(&[]);
    let mika = at_work(&team);
    mika.shell("read");
    reach_limit(&mika);
    let waker = mika.start_hook("StopFailure --wake", json!({}));
    team.answer("mika failed", &["approved", "--choice", "Hand over to ren", "--note", "Keep it short"]).exits(0);
    team.ok_in("tax", "read --as ren").has("Keep it short");
    assert_eq!(limited_hosts(&team), "claude");
    team.tell("@mika thanks");
    // Had the handover woken mika, the hook would have ended before the second message.
    waker.finish().exits(2).says("2 unread");
}

#[test]
fn a_retry_can_wait_for_the_reset_and_an_answer_of_the_model_lifts_the_limit() {
    let team = Team::of(&[]);
    let mika = Session::joined(&team, "claude", "mika");
    reach_limit(&mika);
    team.choose("mika failed", "when the limit resets");
    team.pass_minutes(58);
    team.tick();
    assert_eq!(team.member("mika")["unread"], 0);
    team.pass_minutes(3);
    team.tick();
    team.tick();
    assert_eq!(team.member("mika")["unread"], 1);
    mika.hook("UserPromptSubmit", json!({})).has("Try again");
    mika.before_tool("Read", json!({}));
    assert_eq!(limited_hosts(&team), "");
}

#[test]
fn opencode_and_codex_say_when_their_limits_reset() {
    let team = Team::of(&[]);
    let mika = Session::joined(&team, "opencode", "mika");
    mika.hook("session.error", json!({"error": "rate_limit", "retry_at": in_an_hour() * 1000}));
    team.request("mika failed")["options"].to_string().has("when the limit resets");

    let limit = |id, percent| {
        let limits = json!({"limit_id": id, "primary": {"used_percent": percent, "resets_at": in_an_hour()}});
        json!({"payload": {"type": "token_count", "info": null, "rate_limits": limits}})
    };
    let end = json!({"payload": {"type": "task_complete", "error": {"codex_error_info": "usage_limit_exceeded"}}});
    let rollout = team.write("rollout.jsonl", format!("{}\n{}\n{end}\n", limit("codex", 100), limit("spark", 2)));
    let sora = Session::joined(&team, "codex", "sora");
    sora.hook("UserPromptSubmit", json!({"transcript_path": rollout}));
    team.request("sora failed")["options"].to_string().has("when the limit resets");
}
