//! The bell, desktop notifications, the window's title and the alert command.

use crate::support::*;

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
        team.write_config(config);
        let console = Console::open(&team, &[TUI], (100, 30), &[variable]);
        console.sees("1 online");
        team.ok("send --as mika --to user 'a;b'");
        console.sees("a;b").raw().has("\x07").has(written);
        assert_eq!(console.raw().contains("From mika"), !written.is_empty());
        Running::start(team.command("doctor").env(variable.0, variable.1)).finish().says(doctor);
    }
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
    for each in burst {
        each.finish().exits(0);
    }
    eventually(|| console.raw().contains("\x1b]2;(3) telepathy"), || console.raw());
    assert_eq!(console.raw().matches('\x07').count(), 1);
    console.raw().has("\x1bPtmux;\x1b\x1b]9;telepathy: [mailbox] From ");
    assert_eq!(team.ok("list --oneline"), "2 online · 2 need you · 4 unread\n");
    assert_eq!(Team::of(&[]).ok("list --oneline"), "");
}

#[test]
fn a_delayed_command_runs_once_and_only_for_a_request_that_has_waited() {
    let team = Team::of(&["mika"]);
    team.script("tell", r#"echo "$2" >> "$HOME/told""#);
    team.write_config("[alerts]\ncommand = ['tell']\ndelay_minutes = 5");
    team.ok("plan submit --as mika 'The old one'");
    team.pass_minutes(6);
    let console = team.console();
    let told = || team.read_file_or_empty("told");
    eventually(|| !told().is_empty(), told);
    team.ok("plan submit --as mika 'The new one'");
    console.sees_settled("2 need you").raw().has("\x07");
    assert_eq!(told(), "[mailbox] Waiting 6m. From mika, plan: The old one\n");
}

#[test]
fn an_alert_command_gets_the_text_as_data() {
    let team = Team::of(&["mika"]);
    team.script("tell", r#"printf '%s|' "$@" > "$HOME/told""#);
    team.write_config("[alerts]\ncommand = [\"tell\", \"--urgent\"]");
    let console = team.console();
    team.ok("send --as mika --to user '$(touch ran); `id`'");
    let told = || team.read_file_or_empty("told");
    eventually(|| told() == "--urgent|telepathy|[mailbox] From mika: $(touch ran); `id`|", told);
    console.raw().lacks("\x07");
}
