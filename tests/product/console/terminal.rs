//! The terminal itself: modes, signals, suspending, size, character widths and the mouse.

use std::io::Read;
use std::time::Duration;

use rustix::process::Signal;

use crate::support::*;

#[test]
fn without_a_terminal_it_says_so() {
    let team = Team::of(&[]);
    team.program(TUI).run().exits(2).says("needs a terminal");
    assert!(!team.mailbox().exists());
}

#[test]
fn it_gives_the_terminal_back_on_quit_and_on_signals() {
    let team = Team::of(&["mika"]);
    for ending in [None, Some(Signal::TERM), Some(Signal::INT), Some(Signal::HUP)] {
        let mut console = team.console();
        match ending {
            Some(ending) => signal(console.child.process_id().unwrap(), ending),
            None => drop(console.keys("q")),
        }
        assert_eq!(console.exit_code(), 0);
        let restored =
            |screen: &vt100::Screen| !screen.alternate_screen() && !screen.hide_cursor() && !screen.bracketed_paste();
        eventually(|| console.look(restored), || console.raw());
    }
}

#[test]
fn it_exits_when_its_terminal_closes() {
    let team = Team::of(&["mika"]);
    for script in ["exec \"$0\"", "trap '' HUP; exec \"$0\""] {
        let (mut child, terminal) = Console::spawn(&team, &["sh", "-c", script, TUI], (80, 24), &[]);
        terminal.try_clone_reader().unwrap().read_exact(&mut [0; 200]).unwrap();
        drop(terminal);
        eventually(|| child.try_wait().unwrap().is_some(), || format!("the console to end after {script}"));
    }
}

#[test]
fn an_idle_console_writes_nothing() {
    let team = Team::of(&["mika"]);
    let _waiting = team.start_waiting("mika", "wait");
    let console = team.console();
    console.sees_settled("waiting");
    let before = console.raw();
    // There is no event to wait for. This is long enough for a redraw each second to show.
    std::thread::sleep(Duration::from_millis(1500));
    assert_eq!(console.raw(), before);
}

#[test]
fn half_width_kana_and_emoji_keep_the_borders_straight() {
    let team = Team::of(&["mika"]);
    let console = team.console();
    for (text, part) in [("⚠️注意", "注意"), ("ﾃﾞﾊﾞｯｸﾞ", "ｯｸ"), ("⚠️警告", "警告"), ("ok", "ok")]
    {
        team.ok(&format!("status --as mika --current {text}"));
        console.until(text, |screen| screen.lines().nth(5).unwrap().split('│').nth(1).unwrap().contains(part));
        assert_eq!(
            console.look(|screen| screen.cell(5, 41).unwrap().contents().to_owned()),
            "│",
            "{}",
            console.screen()
        );
    }
    assert_eq!(console.screen().lines().nth(5).unwrap().split('│').nth(1).unwrap().trim(), "ok");
}

#[test]
fn the_mouse_clicks_and_scrolls_and_y_copies() {
    let team = Team::of(&["mika"]);
    team.ok("send --as mika first");
    team.ok("send --as mika second");
    let console = team.console();
    console
        .sees("second")
        .keys("\x1b[<64;60;10M")
        .sees_row(&["▌", "second"])
        .keys("\x1b[<64;60;10M")
        .sees_row(&["▌", "first"]);
    console.keys("y").sees("Copied");
    console.raw().has("\x1b]52;c;Zmlyc3Q=");
    console.keys("\x1b[<0;6;5M").sees("Timeline · mika");
}

#[test]
fn the_console_survives_tiny_windows() {
    let team = Team::of(&["mika"]);
    let console = team.console();
    console.keys("ia draft").sees("a draft");
    for (columns, rows) in [(2, 2), (2, 40), (40, 2), (50, 15)] {
        console.resize(columns, rows);
    }
    console.keys("!").sees("a draft!");
}

#[test]
fn keys_are_kept_while_the_background_is_asked_for_and_a_late_answer_is_no_keys() {
    let team = Team::of(&["mika"]);
    let console = Console::open(&team, &[TUI], (100, 30), &[("TERM", "xterm-256color")]);
    eventually(|| console.raw().contains("\x1b]11;?"), || console.raw());
    console.keys("iearly").sees("early").keys("\x1b]11;rgb:aaaa/aaaa/aaaa\x1b\\ and late\r");
    eventually(|| team.ok("history").contains("early and late"), || console.screen());
}

#[test]
#[ignore = "needs tmux"]
fn copying_works_in_a_tmux_with_its_default_settings() {
    let tmux = Tmux::with(&["mika"]);
    tmux.ok("send --as mika 'take this'");
    let pane = tmux.window(&format!("env {TUI}"), "take this");
    // tmux passes the clipboard sequence on to its client's terminal.
    let attach = ["tmux", "-S", "tmux.sock", "attach", "-t", &pane];
    let terminal = Console::open(&tmux, &attach, (100, 40), &[("TMUX", "")]);
    terminal.sees("take this").keys("\x1b[<64;60;10M").sees_row(&["▌", "take this"]).keys("y");
    eventually(|| terminal.raw().contains(";dGFrZSB0aGlz"), || terminal.screen());
}

#[test]
fn suspending_gives_the_terminal_to_the_shell_and_takes_it_back() {
    let team = Team::of(&["mika"]);
    let shell = Console::open(&team, &["bash", "--norc", "-i"], (100, 30), &[]);
    shell.keys(&format!("'{TUI}'\r")).sees("Everyone").keys("\x1a").sees("Stopped");
    team.ok("send --as mika meanwhile");
    shell.keys("fg\r").sees("Everyone").sees("meanwhile").keys("5").sees("healthy");
}

#[test]
fn a_suspended_console_takes_no_permission_prompts() {
    let team = Team::of(&[]);
    let mika = Session::joined(&team, "claude", "mika");
    let prompt = json!({"tool_name": "Bash", "tool_input": {"command": "make"}});
    let shell = Console::open(&team, &["bash", "--norc", "-i"], (100, 30), &[]);
    shell.keys(&format!("'{TUI}'\r")).sees("Everyone");
    let asking = mika.start_hook("PermissionRequest", prompt.clone());
    shell.sees("1 needs you").keys("\x1a").sees("Stopped");
    assert_eq!(asking.finish().exits(0).out, "", "the host's own dialog decides");
    assert_eq!(mika.hook("PermissionRequest", prompt.clone()), "");

    shell.keys("fg\r").sees("Everyone").sees("Answer in its terminal");
    let _asking = mika.start_hook("PermissionRequest", prompt);
    shell.sees("? permission mika");
}

#[test]
#[ignore = "needs tmux"]
fn half_width_kana_leave_nothing_behind_in_tmux() {
    let tmux = Tmux::with(&["mika"]);
    let console = tmux.window(&format!("env {TUI}"), "Timeline");
    for text in ["ﾃﾞﾊﾞｯｸﾞ", "ok"] {
        tmux.ok(&format!("status --as mika --current {text}"));
        tmux.shows(&console, &format!("│   {text}        "));
    }
}
