//! The Team view: each member's current tool call, branch, pane and failure.

use crate::support::*;

#[test]
fn the_current_action_shows_everywhere_until_the_turn_ends() {
    let team = Team::of(&[]);
    let mika = Session::joined(&team, "claude", "mika");
    let console = team.console();
    mika.before_tool("Edit", json!({"file_path": team.home().join("src/auth.rs")}));
    console.sees("↳ Edit src/auth.rs").keys("6").sees_row(&["mika", "claude", "working", "<1m", "Edit src/auth.rs"]);
    mika.before_tool("Bash", json!({"command": "TOKEN=abcdefgh1234\n  cargo test"}));
    console.sees_row(&["working", "cargo test"]).sees("Edit src/auth.rs");
    console.does_not_see("abcdefgh1234");
    team.member("mika")["action"].to_string().has("Bash ").has(" cargo test");

    mika.hook("Stop", json!({}));
    team.until("list", "/members/0/state", "idle");
    assert_eq!(team.member("mika")["action"], Value::Null);
    mika.hook("UserPromptSubmit", json!({}));
    assert_eq!((&team.member("mika")["state"], &team.member("mika")["action"]), (&json!("working"), &Value::Null));
}

#[test]
fn recording_calls_writes_no_sql_and_keeps_a_small_file() {
    let team = Team::of(&[]);
    let mika = Session::joined(&team, "claude", "mika");
    let database = team.database();
    let version = || database.query_row("PRAGMA data_version", [], |row| row.get::<_, i64>(0)).unwrap();
    let calls = team.mailbox().join("presence/3.calls");
    std::fs::write(&calls, "damaged\n".repeat(9000)).unwrap();
    let before = version();
    mika.before_tool("Grep", json!({"pattern": "認証".repeat(5000)}));
    assert_eq!(version(), before);
    assert!(calls.metadata().unwrap().len() < 20_000);
    team.member("mika")["action"].to_string().has("Grep 認証");
}

#[test]
fn the_branch_is_the_one_checked_out_now_and_r_writes_to_the_selected_member() {
    let team = Team::in_repository(&["mika", "ren"]);
    team.git("checkout -q -b feat/tax");
    assert_eq!(team.member("ren")["branch"], "feat/tax");
    let console = team.console();
    console.sees("ren").keys("6").sees_row(&["ren", "feat/tax"]).keys("jr").sees("To ren").keys("hello\r");
    team.ok("wait --as ren").has("hello");
}

#[test]
#[ignore = "needs tmux"]
fn the_pane_is_shown_live() {
    let tmux = Tmux::with(&["mika"]);
    tmux.bot("bot");
    let console = tmux.console();
    console.sees("bot").keys("6jp").sees("its pane").sees("solo>");

    tmux.ok("send --as mika --to bot hello");
    console.sees("bot heard 1");
}

#[test]
fn each_member_that_hit_a_limit_shows_the_cause() {
    let team = Team::of(&[]);
    let sessions = ["mika", "ren"].map(|name| Session::joined(&team, "claude", name));
    let console = team.console();
    for session in &sessions {
        session.hook("StopFailure", json!({"error": "rate_limit", "last_assistant_message": "API Error: 429"}));
    }
    let cause = "rate limit";
    console
        .sees("ren")
        .keys("6")
        .sees_row(&["ren", "claude", "failed", cause])
        .sees_row(&["mika", "claude", "failed", cause]);
}

#[test]
fn a_removed_session_that_is_still_bound_stays_in_view() {
    let team = Team::of(&["mika"]);
    let _ren = Session::joined(&team, "claude", "ren");
    let console = team.console();
    console.sees("2 online").command("stop ren").sees("Stopped ren").command("remove ren").sees("Confirm").keys("y");
    console.sees("Removed ren").keys("6").sees("was ren · still bound until :free ren");
    console.command("resume ren").sees("`:free ren` lets it go on");
}

#[test]
fn a_console_that_opens_on_offline_members_offers_to_bring_them_back() {
    let team = Team::of(&["script"]);
    let [mika, ren] = ["mika", "ren"].map(|name| Session::joined(&team, "claude", name));
    mika.hook("SessionEnd", json!({"reason": "other"}));
    ren.shell("leave").exits(0);
    team.pass_minutes(48 * 60);
    let console = team.console();
    console.sees_row(&["Offline: mika  ", ":up brings them back"]).keys("\x1b").stops_seeing(":up");
}
