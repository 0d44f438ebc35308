//! Sending and reading mail, and its history.

use std::collections::BTreeSet;
use std::process::Stdio;

use crate::support::*;

#[test]
fn a_direct_message_reaches_only_its_recipients() {
    let team = Team::of(&["mika", "ren", "sora"]);
    let sent = team.json("send --as mika --to ren secret");
    assert_eq!((&sent["message"]["from"], &sent["message"]["to"]), (&json!("mika"), &json!(["ren"])));
    let id = &sent["message"]["id"];
    assert!(team.read_mail("sora").is_empty() && team.read_mail("mika").is_empty());
    for outsider in ["--as sora", ""] {
        assert!(!team.ok(&format!("history {outsider}")).contains("secret"));
        team.fails(&format!("show {id} {outsider}"), 52);
    }
    assert!(team.ok("history --as mika").contains("secret"));
    assert_eq!(team.read_mail("ren"), ["secret"]);
    assert!(team.read_mail("ren").is_empty());
}

#[test]
fn mail_is_read_only_once_it_was_written_out() {
    let team = Team::of(&["mika", "ren"]);
    for n in 1..=5 {
        team.ok(&format!("send --as mika m{n}"));
    }
    assert_eq!(team.json("unread --as ren")["messages"].as_array().unwrap().len(), 5);
    let first = team.json("read --as ren --limit 2");
    assert_eq!((column(&first["messages"], "text"), &first["remaining"]), (vec!["m1".into(), "m2".into()], &json!(3)));

    let (reader, closed) = std::io::pipe().unwrap();
    drop(reader);
    team.command("read --as ren").stdout(Stdio::from(closed)).run().exits(1).says("could not write");
    assert_eq!(team.read_mail("ren"), ["m3", "m4", "m5"]);
}

#[test]
fn racing_readers_get_each_message_once() {
    let team = Team::of(&["mika", "ren"]);
    for n in 0..24 {
        team.ok(&format!("send --as mika m{n}"));
    }
    let readers: Vec<_> = (0..8).map(|_| team.start("read --as ren --limit 3 --json")).collect();
    let got: Vec<_> =
        readers.into_iter().flat_map(|each| column(&each.finish().exits(0).json()["messages"], "text")).collect();
    assert_eq!((got.len(), got.iter().collect::<BTreeSet<_>>().len()), (24, 24));
}

#[test]
fn a_call_returns_a_bounded_amount() {
    let team = Team::of(&["mika", "ren"]);
    for n in 0..53 {
        team.ok(&format!("send --as mika m{n}"));
    }
    assert_eq!(team.json("read --as ren --limit 1000")["remaining"], 3);
    team.ok("read --as ren --discard all");

    let long = "認".repeat(3000);
    for _ in 0..4 {
        team.pipe("send --as mika -", &long).exits(0);
    }
    let plain = team.ok("read --as ren");
    assert!(plain.len() < 24_000 && plain.contains("2 more unread"));
    team.read_mail("ren");

    let huge = "line\n".repeat(100_000);
    let id = team.pipe("send --as mika --json -", &huge).json()["message"]["id"].clone();
    assert_eq!(team.json("unread --as ren")["messages"][0]["text"], huge);
    let head = team.ok("read --as ren");
    assert!(head.len() < 24_000 && head.contains(&format!("telepathy show {id}")));
    assert_eq!(team.ok(&format!("show {id}")).matches("line").count(), 100_000);
}

#[test]
fn discarding_marks_one_kind_without_showing_it() {
    let team = Team::of(&["mika", "ren"]);
    team.ok("send --as mika loud");
    team.ok("send --as mika --to ren quiet");
    assert!(!team.ok("read --as ren --discard broadcast").contains("loud"));
    assert_eq!(team.read_mail("ren"), ["quiet"]);
}

#[test]
fn a_mistyped_recipient_stores_nothing() {
    let team = Team::of(&["mika", "reviewer"]);
    let failure = team.fails("send --as mika --to reviewer,reviwer hello", 52);
    assert!(failure["hint"].as_str().unwrap().contains("Did you mean reviewer?"));
    assert!(!team.ok("history --as mika").contains("hello"));
}

#[test]
fn mail_to_an_offline_member_is_kept_and_the_sender_told() {
    let team = Team::of(&["mika", "ren"]);
    team.ok("leave --as ren");
    team.run("send --as mika --to ren later").exits(0).says("ren is offline");
    team.run("join ren").says("1 message waited");
    assert_eq!(team.read_mail("ren"), ["later"]);
}

#[test]
fn a_key_makes_a_retry_harmless() {
    let team = Team::of(&["mika", "ren"]);
    let first = team.json("send --as mika --key k1 --to ren once");
    assert_eq!(team.json("send --as mika --key k1 --to REN once")["message"]["id"], first["message"]["id"]);
    team.fails("send --as mika --key k1 --to ren twice", 54);
    team.fails("send --as mika --key k1 once", 54);
    team.ok("send --as ren --key k1 'keys are per sender'");
    assert_eq!(team.read_mail("ren"), ["once"]);
}

#[test]
fn history_gives_the_newest_matches_oldest_first() {
    let team = Team::of(&["mika", "ren"]);
    team.ok("send --as mika 認証トークンの期限が切れたのでretryします");
    team.pass_minutes(90);
    for text in ["one", "two", "100% ＡＰＩ"] {
        team.ok(&format!("send --as ren '{text}'"));
    }
    let found = |filter: &str| column(&team.json(&format!("history {filter}"))["messages"], "text");
    for term in ["認証", "トークン", "retry", "期", "ﾄｰｸﾝ"] {
        assert_eq!(found(&format!("--search {term}")).len(), 1, "{term}");
    }
    for term in ["api", "%"] {
        assert_eq!(found(&format!("--search {term}")), ["100% ＡＰＩ"]);
    }
    assert_eq!(found("--from ren --kind chat --limit 2"), ["two", "100% ＡＰＩ"]);
    assert_eq!(found("--since 1h"), ["one", "two", "100% ＡＰＩ"]);
    assert_eq!(found("--before 5 --limit 1"), ["one"]);
    team.fails("history --since soon", 2);
}

#[test]
fn watch_streams_what_its_reader_may_see_and_marks_nothing() {
    let team = Team::of(&["mika", "ren", "sora"]);
    let watching = team.start("watch --as ren --json");
    // It prints nothing on starting, and shows only what is sent after that.
    let has_started = || {
        team.ok("send --as mika ping");
        watching.output().contains("ping")
    };
    eventually(has_started, || watching.output());
    team.ok("send --as mika --to sora secret");
    team.ok("send --as mika --to ren last");
    watching.prints("last");
    assert!(watching.output().lines().all(|line| serde_json::from_str::<Value>(line).unwrap()["text"] != "secret"));
    assert_eq!(team.read_mail("ren").last().unwrap(), "last");
}

#[test]
fn senders_have_one_name_each_and_a_reply_says_what_it_closes() {
    let team = Team::in_repository(&["mika", "ren"]);
    team.ok("send --as mika --to user hello").has("to the person");
    team.ok("history --as mika").has("mika (you) → the person").lacks("user");
    let asked = team.json("send --as mika --to ren --note 'the schema' 'Which schema?'")["message"]["id"].take();
    team.ok(&format!("send --as ren --reply-to {asked} 'The second'"));
    team.ok("read --as mika").has("ren (peer agent)").has("closes your mem-001");
}
