//! Finding messages, plans, tasks and decisions.

use crate::support::*;

#[test]
fn search_leads_to_plans_tasks_and_decisions() {
    let team = Team::in_repository(&["mika"]);
    team.ok("plan submit --as mika --title Cleanup 'Drop the Legacy tables'");
    team.ok("plan submit --as mika --revises 1 'Drop nothing'");
    for n in 1..=13 {
        team.ok(&format!("task add --as mika filler-{n}"));
    }
    team.ok("task add --as mika Migrate --details 'Keep ｌｅｇａｃｙ ids'");
    team.ok("decide --as mika parser strict --why 'for old clients'");
    team.ok(
        "mem add --kind decision --as mika --text '旧形式は残す' --quote 'keep it' --quote-at 2026-01-01T00:00:00Z",
    );
    let console = team.console();
    console.keys("/legacy").sees("2 hits").sees("plan by mika · pln-001 r1 Drop").sees("Drop the Legacy tables");
    console.keys("\r").sees_row(&["▸", "tsk-014"]).sees("Keep ｌｅｇａｃｙ ids");
    console
        .keys("/kind:plan legacy")
        .sees("1 hit,")
        .keys("\r")
        .sees("pln-001 r1, replaced")
        .keys("d")
        .sees("Drop nothing");
    // Here Enter is pressed before the result has arrived.
    console.keys("/kind:decision clients\r").sees_row(&["▸", "parser = strict"]);
    console.keys("/kind:decision 旧形式").sees("1 hit,").keys("\r").sees_row(&["▸", "旧形式は残す"]);
    console.keys("/kind:tsak").sees("task");
}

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
    for n in 0..100 {
        team.ok(&format!("send --as ren filler-{n}"));
    }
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
