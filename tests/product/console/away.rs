//! Being away, the digest on return, and the ways to reach the person.

use crate::support::*;

const CONFIG: &str = ".config/telepathy/config.toml";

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
    console.sees("mika wrote · 2 finished · 2 failed").keys("k").reads("お先に").keys("G");
    let unread =
        "SELECT count(*) FROM deliveries JOIN messages ON id = message WHERE state = 'queued' AND kind = 'chat'
                  AND member = 1";
    assert_eq!(team.database().query_row(unread, (), |row| row.get::<_, i64>(0)).unwrap(), 1);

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
    killed.reads("1 needs you").does_not_see("were away");
    drop(killed);
    team.ok("blockers --as mika CI");
    team.pass_minutes(20);
    team.console().sees("While you were away (20m)");
}

#[test]
fn a_notification_uses_the_terminals_sequence_and_doctor_says_when_there_is_only_a_bell() {
    for (variable, config, written, doctor) in [
        (("TERM", "xterm-kitty"), "", "]99;;telepathy: [mailbox] From mika: a;b", "with osc99"),
        (("TERM_PROGRAM", "iTerm.app"), "", "]9;telepathy: ", "with osc9\n"),
        (("TERM_PROGRAM", "Apple_Terminal"), "", "", "Terminal shows none, so there will be only a bell"),
        (
            ("TERM", "alacritty"),
            "[alerts]\nsequence = 'osc777'",
            "]777;notify;telepathy;[mailbox] From mika: a,b",
            "with osc777",
        ),
    ] {
        let team = Team::of(&["mika"]);
        team.write(CONFIG, config);
        let console = Console::open(&team, &[TUI], (100, 30), &[variable]);
        console.sees("1 online");
        team.ok("send --as mika --to user 'a;b'");
        console.sees("a;b").raw().has("\x07").has(written);
        assert_eq!(console.raw().contains("From mika"), !written.is_empty());
        Running::start(team.command("doctor").env(variable.0, variable.1)).finish().says(doctor);
    }
}

#[test]
fn a_delayed_command_runs_once_and_only_for_a_request_that_has_waited() {
    let team = Team::of(&["mika"]);
    team.script("tell", r#"echo "$2" >> "$HOME/told""#);
    team.write(CONFIG, "[alerts]\ncommand = ['tell']\ndelay_minutes = 5");
    team.ok("plan submit --as mika 'The old one'");
    team.pass_minutes(6);
    let console = team.console();
    let told = || std::fs::read_to_string(team.home().join("told")).unwrap_or_default();
    eventually(|| !told().is_empty(), told);
    team.ok("plan submit --as mika 'The new one'");
    console.reads("2 need you").raw().has("\x07");
    assert_eq!(told(), "[mailbox] Waiting 6m. From mika, plan: The old one\n");
}

#[test]
fn a_burst_makes_one_alert_and_the_title_counts() {
    let team = Team::of(&["mika", "ren"]);
    let console = Console::open(&team, &[TUI], (100, 30), &[("TMUX", "/nowhere,1,0")]);
    console.sees("2 online").keys("3").sees("adds one");
    team.ok("send --as mika --to ren 'not for the person'");
    console.sees("1 unread");
    console.raw().lacks("\x07");
    let burst = ["plan submit --as mika 'A plan'", "send --as ren --to user hello", "ask --as ren why"]
        .map(|line| team.start(line));
    burst.into_iter().for_each(|each| drop(each.finish().exits(0)));
    eventually(|| console.raw().contains("\x1b]2;(3) telepathy"), || console.raw());
    assert_eq!(console.raw().matches('\x07').count(), 1);
    console.raw().has("\x1bPtmux;\x1b\x1b]9;telepathy: [mailbox] From ");
    assert_eq!(team.ok("list --oneline"), "2 online · 2 need you · 4 unread\n");
    assert_eq!(Team::of(&[]).ok("list --oneline"), "");
}
