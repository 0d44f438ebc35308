//! The timeline: what counts as read, filtering by member, and folding prompts into one line.

use crate::support::*;

#[test]
fn only_what_was_on_screen_counts_as_read_and_badges_survive_a_restart() {
    let team = Team::of(&["mika", "ren"]);
    team.ok("send --as ren --to user 'far above the screen'");
    for n in 0..30 {
        team.ok(&format!("send --as mika --to ren talk-{n}"));
    }
    let console = team.console();
    console
        .sees("talk-29")
        .until("fewer unread", |screen| screen.contains(" unread") && !screen.contains("31 unread"))
        .sees_row(&["ren", "@1"]);
    let shown = console.screen().matches("talk-").count();
    console.quit();

    let console = team.console();
    console.sees(&format!("{} unread (1 to you)", 31 - shown));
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
    console.sees("hello").sees_settled("1 unread").keys("\x1b[I").stops_seeing("1 unread");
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
    assert_eq!(team.read_mail("sora"), ["from mika", "between others"]);
}

#[test]
fn a_run_of_prompts_is_one_line_with_its_outcomes() {
    let team = Team::of(&[]);
    let mika = Session::joined(&team, "claude", "mika");
    let console = team.console();
    console.sees("mika");
    for (command, keys) in [("make one", "a"), ("make two", "a"), ("make three", "x\r")] {
        let asking = mika.ask_to_run(command);
        console.answer(&format!("command: {command}"), keys);
        asking.finish().exits(0);
        console.keys("1").sees_no_request();
    }
    let _asking = mika.ask_to_run("make four");
    console.sees_row(&["mika: 4 prompts", "2 allowed · 1 denied · 1 waiting"]);
    console.does_not_see("make one");
}

#[test]
fn a_run_of_prompts_longer_than_a_page_is_counted_whole() {
    let team = Team::of(&["mika"]);
    let prompts = "
        WITH RECURSIVE n (i) AS (SELECT 1 UNION SELECT i + 1 FROM n WHERE i < 300)
        INSERT INTO requests (kind, state, author, addressee, asked_at, closed_at, title, choices, text)
        SELECT 'permission', 'expired', 3, 1, 0, 0, 'Bash', '[]', 'ls' FROM n;
        INSERT INTO messages (kind, sender, direct, at, wants_ack, request, text)
        SELECT 'question', 3, 1, 0, 0, id, 'asks permission: Bash' FROM requests";
    team.database().execute_batch(prompts).unwrap();
    team.console().sees("mika joined").sees_row(&["300 prompts", "300 left to the host"]);
}
