use crate::support::*;

#[test]
fn search_finds_literal_text_before_and_after_it_is_indexed_and_jumps_to_it() {
    let team = Team::of(&["mika", "ren"]);
    team.ok("send --as mika --to ren '認証トークンの期限が切れたので\"retry\"します 50% api OR'");
    let terms = ["認証", "トークン", "ﾄｰｸﾝ", "期", "ＡＰＩ", "\"RETRY\"", "0%", "api OR", "で\""];
    let check = || {
        for term in terms {
            assert_eq!(
                team.json(&format!("history --as ren --search '{term}'"))["messages"].as_array().unwrap().len(),
                1,
                "{term}"
            );
        }
        for term in ["証認", "認証の", "ap_", "retry*"] {
            assert_eq!(team.json(&format!("history --as ren --search '{term}'"))["messages"], json!([]), "{term}");
        }
    };
    check();
    (0..100).for_each(|n| drop(team.ok(&format!("send --as ren filler-{n}"))));
    check();
    assert_eq!(column(&team.json("history --search filler-6 --limit 11")["messages"], "text").len(), 11);

    let console = team.console();
    console.keys("/from:ren 認証").sees("0 hits").keys("\x15from:mika to:ren kind:chat since:1h ＡＰＩ").sees("1 hit,");
    console.keys("\r").sees_row(&["▌", "認証トークン"]).sees("filler-0");
    let is_marked = |screen: &vt100::Screen| {
        (0..40).any(|row| {
            (0..140).any(|column| screen.cell(row, column).is_some_and(|cell| cell.contents() == "p" && cell.inverse()))
        })
    };
    assert!(console.look(is_marked));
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
fn a_burst_makes_one_alert_and_the_title_counts() {
    let team = Team::of(&["mika", "ren"]);
    let console = Console::open(&team, &[TUI], (100, 30), &[("TMUX", "/nowhere,1,0")]);
    console.sees("2 online").keys("3").sees("Project");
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

#[test]
fn two_consoles_agree_and_only_one_answer_counts() {
    let team = Team::of(&["mika"]);
    team.ok("plan submit --as mika 'Edit src/auth/token.rs'");
    let (one, other) = (team.console(), team.console());
    other.answer("It does not mention requirements, dependencies or an estimate.", "x").sees("Reject");
    one.answer("Edit src", "A").keys("Mind the index\r").sees("Approved");
    other.stops_seeing("needs you").keys("\r").sees("already answered");
    let plan = team.json("plan show 1")["plan"].take();
    assert_eq!((&plan["state"], &plan["feedback"]), (&json!("approved"), &json!("Mind the index")));
}
