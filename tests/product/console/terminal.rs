//! The terminal itself: modes, size, focus and the mouse, and what counts as read.

use std::io::Read;
use std::time::{Duration, Instant};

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
    let _waiting = team.block("mika", "wait");
    let console = team.console();
    console.reads("waiting");
    let (before, since) = (console.raw(), Instant::now());
    eventually(|| since.elapsed() > Duration::from_millis(1500) || console.raw() != before, String::new);
    assert_eq!(console.raw(), before);
}

#[test]
fn only_what_was_on_screen_counts_as_read_and_badges_survive_a_restart() {
    let team = Team::of(&["mika", "ren"]);
    team.ok("send --as ren --to user 'far above the screen'");
    (0..30).for_each(|n| drop(team.ok(&format!("send --as mika --to ren talk-{n}"))));
    let console = team.console();
    console
        .sees("talk-29")
        .until("fewer unread", |screen| screen.contains(" unread") && !screen.contains("31 unread"))
        .sees_row(&["ren", "@1"]);
    let unread = console.screen().matches("talk-").count();
    console.quit();

    let console = team.console();
    console.sees(&format!("{} unread (1 to you)", 31 - unread));
    console.keys("n").sees("far above the screen").stops_seeing("to you)");
    team.ok("send --as mika --to ren 'below the screen'");
    console.sees(" unread").keys("N").sees("Marked everything").stops_seeing(" unread");
}

#[test]
fn nothing_is_read_while_the_window_is_behind_another() {
    let team = Team::of(&["mika"]);
    let console = team.console();
    console.keys("\x1b[O");
    team.ok("send --as mika hello");
    console.sees("hello").reads("1 unread").keys("\x1b[I").stops_seeing("1 unread");
}

#[test]
fn selecting_a_member_filters_the_timeline() {
    let team = Team::of(&["mika", "ren", "sora"]);
    team.ok("send --as mika --to sora 'from mika'");
    team.ok("send --as ren --to mika 'to mika'");
    team.ok("send --as ren --to sora 'between others'");
    let console = team.console();
    console.sees("between others").keys("\tj").sees("Timeline · mika").stops_seeing("between others");
    console.sees("from mika").sees("to mika").keys("ionly you\r").sees("you → mika");
    assert_eq!(team.read("sora"), ["from mika", "between others"]);
}

#[test]
fn the_person_writes_broadcasts_and_keeps_a_draft_that_failed() {
    let team = Team::of(&["mika", "ren"]);
    let console = team.console();
    console.keys("i").sees("To everyone (2)").keys("おはようございます\r").sees("you → all");
    assert_eq!(team.read("mika"), ["おはようございます"]);
    console.keys("@mkia hello\r").sees("Did you mean mika?").sees("@mkia hello");
    console.quit();
    team.console().sees("@mkia hello");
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
    // Its client shows the window, and gets what is meant for the terminal.
    let attach = ["tmux", "-S", "tmux.sock", "attach", "-t", &pane];
    let terminal = Console::open(&tmux, &attach, (100, 40), &[("TMUX", "")]);
    terminal.sees("take this").keys("\x1b[<64;60;10M").sees_row(&["▌", "take this"]).keys("y");
    eventually(|| terminal.raw().contains(";dGFrZSB0aGlz"), || terminal.screen());
}
