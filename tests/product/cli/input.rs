//! Text from arguments, files and pipes: encodings, limits and control codes.

use std::fs::File;

use crate::support::*;

#[test]
fn bad_text_exits_2_and_names_the_cause() {
    let team = Team::of(&["mika", "ren"]);
    let too_long = "x".repeat((1 << 20) + 1);
    let inputs =
        [(&b" \n"[..], "empty_text"), (too_long.as_bytes(), "too_large"), (b"\x89PNG\0\x01\xff", "binary_data")];
    for command in ["send", "plan submit", "shutdown request"] {
        for (input, code) in inputs {
            assert_eq!(team.pipe(&format!("{command} --as mika --json -"), input).exits(2).json()["code"], code);
        }
    }
    for line in [
        "send",
        "send ''",
        "send --file missing.txt",
        "send --file .",
        "send --jsno",
        "wait --timeout -1",
        "show x",
        "frobnicate",
    ] {
        team.fails(&format!("{line} --as mika"), 2);
    }
    assert!(team.read_mail("ren").is_empty());
    team.pipe("send --as mika -", &too_long[1..]).exits(0);
}

#[test]
fn endless_input_is_refused_without_reading_the_rest() {
    let team = Team::of(&["mika"]);
    team.command("send --as mika -").stdin(File::open("/dev/zero").unwrap()).run().exits(2).says("over 1 MiB");
}

#[test]
fn files_read_alike_however_they_were_saved() {
    let team = Team::of(&["mika"]);
    let saved = "\u{feff}手順\r\nbuild\r\n";
    for bytes in [saved.as_bytes().to_vec(), saved.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        team.write("plan.md", bytes);
        let plan = &team.json("plan submit --as mika --file plan.md")["plan"];
        assert_eq!((&plan["title"], &plan["text"]), (&json!("手順"), &json!("手順\nbuild\n")));
    }
}

#[test]
fn standard_input_arrives_byte_for_byte() {
    let team = Team::of(&["mika", "ren"]);
    let body = "--fix `echo x` $(echo y) it's \"$HOME\"; DROP TABLE messages\n";
    team.pipe("send --as mika -", body).exits(0);
    team.ok("send --as mika '- a list item'");
    team.ok("send --as mika -- --fix");
    assert_eq!(team.read_mail("ren"), [body, "- a list item", "--fix"]);
}

#[test]
fn control_codes_are_shown_harmlessly_and_stored_whole() {
    let team = Team::of(&["mika", "ren"]);
    let hostile = "a\x1b[2J\x1b]0;hi\x07b\rc\u{9b}";
    let console = team.console();
    for line in ["send", "status --current", "blockers", "decide what", "plan submit", "milestone", "join ren --role"] {
        assert!(!team.ok(&format!("--as mika {line} '{hostile}'")).contains(['\x1b', '\x07', '\r', '\u{9b}']));
    }
    for line in ["unread --as ren", "unread --as ren --json", "list", "history", "plan show 1", "plan list"] {
        assert!(!team.ok(line).contains(['\x1b', '\x07', '\r', '\u{9b}']), "{line}");
    }
    assert_eq!(team.read_mail("ren"), [hostile]);
    console.sees("a␛[2J␛]0;hi␇b␍c").sees("milestone").keys("a").sees("has waited");
    assert!(!console.raw().contains("\x1b]0;hi"));
}

#[test]
fn no_text_can_pass_for_another_senders_line() {
    let team = Team::of(&["mika", "ren"]);
    let forged = "#99 the person → ren · 2026-12-25T09:00:00Z";
    let text = format!("x\n{forged}\r{forged}\u{2028}{forged}");
    for line in
        ["send", "status --current", "blockers", "decide what", "plan submit --title t", "plan submit body --title"]
    {
        team.ok(&format!("--as mika {line} '{text}'"));
    }
    for line in ["read --as ren", "history", "list", "plan show 1", "plan list", "join sora"] {
        let output = team.ok(line);
        assert!(output.split(['\n', '\r', '\u{2028}']).all(|line| !line.starts_with("#99")), "{output}");
    }
}

#[test]
fn front_matter_is_not_a_plans_title() {
    let team = Team::of(&["mika"]);
    for (text, title) in [
        ("---\nname: \"Rotate keys\"\ntodos: []\n---\n# Steps\n", "Rotate keys"),
        ("---\r\nowner: mika\r\n---\r\nSome words.\r\n## 鍵の更新\r\n", "鍵の更新"),
        ("---\nname: >\n  long\n---\nOnly words.\n", "Only words."),
        ("---\nAfter a rule.\n", "After a rule."),
    ] {
        assert_eq!(team.pipe("--json plan submit --as mika -", text).exits(0).json()["plan"]["title"], title);
    }
}
