//! `:away`, and the digest of what happened while the person was away.

use crate::support::*;

#[test]
fn nothing_is_read_while_away_and_each_line_of_the_digest_leads_there() {
    let team = Team::of(&["mika", "ren"]);
    team.ok("task add --as mika 'Rotate keys'");
    team.ok("task take 1 --as mika");
    let console = team.console();
    console.keys("N").sees("Marked").command("away on").sees("· away");
    team.ok("plan submit --as ren 'Drop the table'");
    team.ok("send --as mika --to user 'お先に失礼します'");
    team.ok("task done 1 --as mika");
    team.ok("status --as mika --done");
    team.run("verify --as ren -- false").exits(1);
    team.ok("blockers --as ren 'staging is down'");
    console.sees("mika wrote · 2 finished · 2 failed").keys("k").sees_settled("お先に").keys("G");
    let unread =
        "SELECT count(*) FROM deliveries JOIN messages ON id = message WHERE state = 'queued' AND kind = 'chat'
                  AND member = 1";
    assert_eq!(team.query::<i64>(unread), 1);

    console.command("away off").sees("Wrote to you").sees_row(&["ren", "false failed with exit 1"]);
    console.keys("\r").sees("ren has waited");
    console.keys("Djj\r").sees("[3 Board]").sees_row(&["▸", "tsk-001"]);
    console.keys("DG\r").sees_row(&["▸", "staging is down"]);
    console.keys("Dj\r").sees("[1 Home]").sees_row(&["▌", "お先に"]);
    console.keys("D").sees("While you were away").keys("q").stops_seeing("While you were away");
}

#[test]
fn a_console_opened_hours_later_says_what_was_missed() {
    let team = Team::of(&["mika"]);
    team.ok("plan submit --as mika 'A plan'");
    team.ok("blockers --as mika CI");
    team.pass_minutes(120);
    let console = team.console();
    console.sees("While you were away (2h): 1 request waiting · 1 failed").keys("\r").sees("mika is blocked: CI");
}

#[test]
fn the_time_away_runs_from_the_last_console_however_long_a_request_has_waited() {
    let team = Team::of(&["mika"]);
    team.ok("plan submit --as mika 'A plan'");
    team.pass_minutes(7);
    team.console().quit();
    let killed = team.console();
    killed.sees_settled("1 needs you").does_not_see("were away");
    drop(killed);
    team.ok("blockers --as mika CI");
    team.pass_minutes(20);
    team.console().sees("While you were away (20m)");
}
