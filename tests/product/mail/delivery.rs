//! The person's mail goes ahead of a backlog, and only what was printed counts as read.

use std::io::Read;

use crate::support::*;

/// Stores what `count` broadcasts by `name` would, without starting a process for each.
fn add_backlog(team: &Team, name: &str, count: usize) {
    team.ok(&format!("send --as {name} chatter"));
    let copies = format!(
        "CREATE TEMP TABLE model AS SELECT * FROM messages ORDER BY id DESC LIMIT 1;
         WITH RECURSIVE copy (n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM copy WHERE n < {count})
         INSERT INTO messages (kind, sender, direct, at, text) SELECT kind, sender, direct, at, text FROM copy, model;
         INSERT INTO deliveries (message, member, state, addressed)
         SELECT messages.id, member, state, addressed FROM model
         JOIN deliveries ON message = model.id JOIN messages ON messages.id > model.id;"
    );
    team.database().execute_batch(&copies).unwrap();
}

fn additional_context(reply: &str) -> String {
    let reply: Value = serde_json::from_str(reply).unwrap();
    reply["hookSpecificOutput"]["additionalContext"].as_str().unwrap().to_owned()
}

#[test]
fn the_person_goes_ahead_of_200_broadcasts_on_every_route() {
    let team = Team::of(&["ren", "reader", "waiter"]);
    let hooked = Session::joined(&team, "claude", "mika");
    let stopping = Session::joined(&team, "codex", "sora");
    let mut server = Mcp::joined(&team, "aoi");
    add_backlog(&team, "ren", 200);
    team.tell("do not push");

    hooked.after_tool().has("do not push");
    stopping.hook("Stop", json!({})).has("do not push");
    server.ok("read", json!({})).has("do not push").has("📬");
    team.ok("unread --as reader --limit 1").has("do not push");
    assert_eq!(team.read_mail("reader")[0], "do not push");
    team.ok("wait --as waiter").has("do not push");
}

#[test]
fn a_stop_comes_first_then_verdicts_and_mail_that_all_fits_stays_in_order() {
    let team = Team::of(&["aoi --role leader", "mika"]);
    team.ok("send --as aoi --to mika first");
    team.ok("ask --as mika 'Which port?'");
    team.ok("answer --as aoi req-001 8080");
    team.tell("mind the port");
    team.ok("shutdown emergency --as aoi 'disk is full'");
    let kinds = |line: &str| column(&team.json(line)["messages"], "kind");
    assert_eq!(kinds("unread --as mika"), ["chat", "answer", "chat", "shutdown"]);
    assert_eq!(kinds("read --as mika --limit 3"), ["shutdown", "answer", "chat"]);
    assert_eq!(team.read_mail("mika"), ["first"]);
}

#[test]
fn a_hook_fills_the_hosts_cap_and_marks_what_it_printed() {
    let team = Team::of(&["ren"]);
    for n in 0..30 {
        team.ok(&format!("join peer-{n}"));
    }
    let mika = Session::joined(&team, "claude", "mika");
    add_backlog(&team, "ren", 400);
    let text = additional_context(&mika.after_tool());
    assert!((9300..=9500).contains(&text.len()), "{} bytes", text.len());
    let left = 400 - text.matches("│ chatter").count();
    text.has(&format!("{left} more unread"));
    assert_eq!(team.member("mika")["unread"], left);
}

#[test]
fn a_message_that_only_lacks_room_beside_the_introduction_waits_and_comes_whole() {
    let team = Team::of(&["ren"]);
    let mika = Session::joined(&team, "claude", "mika");
    team.pipe("send --as ren -", format!("{} the end", "x".repeat(9100))).exits(0);
    mika.hook("SessionStart", json!({"source": "compact"})).has("1 more unread").lacks("cut from");
    mika.after_tool().has("the end");
}

#[test]
fn text_that_grows_when_it_is_printed_stays_within_the_cap() {
    let team = Team::of(&["ren"]);
    let mika = Session::joined(&team, "claude", "mika");
    for unit in ["a\n", "\x1b", "認", "\u{202e}"] {
        team.pipe("send --as ren -", format!("{}.", unit.repeat(20_000))).exits(0);
        let text = additional_context(&mika.after_tool());
        assert!(text.len() <= 9500, "{} bytes of {unit:?}", text.len());
        text.has("cut from");
    }
}

#[test]
fn a_revocation_made_while_the_verdict_is_being_written_stays_unread() {
    let team = Team::of(&["mika"]);
    // Longer than a pipe holds, so the wait stalls until its output is read.
    team.pipe("plan submit --as mika -", format!("Rotate\n{}\n\nThe end", "word ".repeat(40_000))).exits(0);
    team.request("Rotate")["text"].to_string().has("The end");
    team.approve("Rotate").has("Approved");

    let mut wait = team.command("--json plan wait pln-001 --as mika").spawn().unwrap();
    let mut output = wait.stdout.take().unwrap();
    output.read_exact(&mut [0]).unwrap();
    team.person("revoke pln-001");
    team.until("plan show pln-001", "/plan/state", "revoked");
    std::io::copy(&mut output, &mut std::io::sink()).unwrap();
    assert!(wait.wait().unwrap().success());
    team.read_mail("mika").concat().has("is revoked");
}

#[test]
fn a_verdict_brings_the_unread_answers_before_it_and_marks_them() {
    let team = Team::of(&["mika"]);
    team.ok("plan submit --as mika 'Rotate tokens'");
    team.approve("Rotate tokens").has("Approved");
    team.person("revoke pln-001").has("evoked");
    team.ok("plan submit --as mika --revises pln-001 'Rotate slowly'");
    team.approve("slowly").has("Approved");
    let verdict = team.ok("plan wait pln-001 --as mika");
    verdict.split_once("is revoked").unwrap().1.has("Go ahead");
    assert_eq!(team.member("mika")["unread"], 0);
}

#[test]
fn anothers_plan_or_question_says_whose_it_is_and_gives_no_go_ahead() {
    let team = Team::of(&["aoi --role leader", "mika", "ren"]);
    team.ok("plan submit --as mika 'Rotate tokens'");
    team.run("plan wait pln-001 --as ren --timeout 0").exits(3).out.has("mika's plan").lacks("Do not start until");
    team.approve("Rotate tokens").has("Approved");
    team.ok("plan wait pln-001 --as ren").has("mika's plan, not yours").lacks("Go ahead").lacks("plan done");
    team.json("wait --for pln-001 --as ren")["notes"].to_string().has("not yours");
    team.read_mail("mika").concat().has("Go ahead");

    team.ok("ask --as mika 'May I force-push?'");
    team.ok("answer --as aoi req-002 Yes");
    team.ok("wait --for req-002 --as ren").has("mika's question, not yours");
    assert_eq!(team.member("mika")["unread"], 1);
}
