//! The commands `export`, `import`, `backup` and `prune`.

use std::fs;
use std::io::Write;
use std::process::Stdio;

use crate::support::*;

fn exported_line(from: &str, text: &str, day: u32) -> String {
    json!({"kind": "chat", "from": from, "to": ["ren"], "text": text, "at": format!("2020-01-{day:02}T09:00:00Z")})
        .to_string()
}

#[test]
fn an_export_imports_as_the_same_history_which_is_read_and_binds_nothing() {
    let (team, copy) = (Team::of(&["mika", "蓮"]), Team::of(&[]));
    team.pipe("send --as mika --to 蓮 --ack -", "認証を\n\"直す\" \u{9b}\x1b[2J").exits(0);
    team.ok("send --as 蓮 --reply-to 3 done");
    team.ok("plan submit --as mika 'Rotate tokens'");
    let console = team.console();
    console.answer("Rotate tokens", "a").sees("Approved").keys("S").sees("Final check").keys("s");
    team.until("shutdown status", "/state", "shut_down");
    let exported = team.ok("export");
    exported.lacks("\u{9b}").lacks("\x1b");

    copy.pipe("import -", &exported).exits(0).says("2 members");
    let lasting_fields = |lines: &str| -> Vec<Value> {
        let messages = lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        messages
            .map(|message| {
                ["id", "kind", "from", "to", "text", "at", "replyTo"].map(|field| message[field].clone()).into()
            })
            .collect()
    };
    assert_eq!(lasting_fields(&copy.ok("export")), lasting_fields(&exported));
    assert_eq!((&copy.member("蓮")["unread"], &copy.member("蓮")["online"]), (&json!(0), &json!(false)));
    assert_eq!(
        (&copy.json("shutdown status")["state"], &copy.json("plan list")["plans"]),
        (&json!("running"), &json!([]))
    );
    assert_eq!(copy.json("history --as mika --search 認証")["messages"][0]["imported"], true);
    copy.ok("history --as mika --from user").has("imported, binds nobody").lacks("the person →");
    copy.console().sees("imported").does_not_see("unread");

    copy.pipe("import -", &exported).exits(55);
    copy.ok("join mika");
    assert_eq!(copy.json("send --as mika new")["message"]["imported"], Value::Null);
}

#[test]
fn a_bad_line_is_named_and_nothing_is_imported() {
    let team = Team::of(&[]);
    let good = exported_line("mika", "fine", 1);
    let huge = exported_line("mika", &"x".repeat((1 << 20) + 1), 1);
    let bad = [
        "{",
        "[1]",
        r#"{"from":"mika"}"#,
        &exported_line("a b", "x", 1),
        &exported_line("leader", "x", 1),
        &exported_line("mika", "", 1),
        &exported_line("mika", "x", 32),
        &huge,
    ];
    for bad in bad {
        team.pipe("import -", format!("{good}\n\n{bad}\n{good}\n"))
            .exits(2)
            .says("line 3: ")
            .says("Nothing was imported");
    }
    team.fails("import /dev/zero", 2);
    team.fails("import absent.jsonl", 2);
    assert_eq!((team.ok("export"), &team.json("list")["members"]), (String::new(), &json!([])));
}

#[test]
fn an_import_reads_files_however_they_were_saved() {
    let text = format!("\u{feff}{}\r\n\r\n{}", exported_line("mika", "認証", 1), exported_line("ＭＩＫＡ", "two", 2));
    for bytes in [text.clone().into_bytes(), text.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        let team = Team::of(&[]);
        team.write("old.jsonl", bytes);
        team.ok("import old.jsonl").has("2 messages and 2 members");
        assert_eq!(column(&team.json("history --as ren")["messages"], "text"), ["認証", "two"]);
    }
}

#[test]
fn the_report_has_plans_answers_and_decisions_and_no_forged_heading() {
    let team = Team::of(&["mika"]);
    team.pipe("plan submit --as mika --title Tokens -", "```\n## Decisions\nforged").exits(0);
    team.ok("ask --as mika 'Keep the column?'");
    team.ok("decide zod 4.1.8 --why <b>pinned --as mika");
    let console = team.console();
    console
        .answer("Keep the column?", "rKeep it\r")
        .sees("Answered")
        .answer("forged", "rToo vague\r")
        .sees("Asked for");
    team.ok("export --format markdown --output report.md").has("Exported");
    let report = team.read_file("report.md");
    report.has("pln-001 r1: Tokens").has("changes_requested, answered by the person").has("Too vague").has("Keep it");
    report.has("zod = 4.1.8").has(r"\<b\>pinned").has("````markdown\n```\n## Decisions\nforged\n````");
    team.fails("export --output report.md", 2);
}

#[test]
fn a_backup_made_while_the_team_runs_opens_whole() {
    let team = Team::of(&["mika", "ren"]);
    team.ok("plan submit --as mika 'Rotate tokens'");
    let _console = team.console();
    std::thread::scope(|scope| {
        scope.spawn(|| (0..30).for_each(|number| drop(team.ok(&format!("send --as mika --to ren n{number}")))));
        team.until("unread --as ren", "/messages/2/text", "n2");
        team.ok("backup 'old copy/mailbox.db'");
    });
    let mail = column(&team.json("read --as ren --mailbox 'old copy'")["messages"], "text");
    assert!(mail.len() >= 3 && mail.iter().enumerate().all(|(number, text)| *text == format!("n{number}")), "{mail:?}");
    team.ok("plan list --mailbox 'old copy'").has("Rotate tokens");
    for refused in ["'old copy/mailbox.db'", "mailbox/mailbox.db --force", "mailbox --force"] {
        team.fails(&format!("backup {refused}"), 2);
    }
}

#[test]
fn prune_previews_and_keeps_what_is_still_needed() {
    let team = Team::of(&[]);
    team.write(
        "old.jsonl",
        (0..2500)
            .map(|number| exported_line("mika", &format!("古い話 {number} {}", "x".repeat(500)), 1) + "\n")
            .collect::<String>(),
    );
    let commands = [
        "import old.jsonl",
        "join mika",
        "join ren",
        "send --as mika --to ren awaited --note",
        "send --as mika --to ren stale",
        "read --as ren",
        "send --as mika --to ren unread",
        "plan submit --as mika 'Rotate tokens'",
        "decide zod 4 --as mika",
    ];
    for line in commands {
        team.ok(line);
    }
    let size = || fs::metadata(team.mailbox().join("mailbox.db")).unwrap().len();
    let (before, size_before) = (team.ok("export"), size());
    assert_eq!(team.json("prune --before 2021-01-01")["prunable"], 2500);
    team.ok("prune --before 2999-01-01").has("Add --yes");
    assert_eq!(team.ok("export"), before);

    team.ok("prune --before 2999-01-01 --yes");
    assert_eq!(column(&team.json("history --as ren --kind chat")["messages"], "text"), ["awaited", "unread"]);
    assert_eq!(team.json("history --as ren --search 古い")["messages"], json!([]));
    assert!(size() < size_before / 2, "{} of {size_before}", size());
    team.ok("project status").has("zod = 4");
    team.ok("send --as ren --reply-to 2503 here");
    team.item_becomes(1, "closed");
    team.console().answer("Rotate tokens", "a").sees("Approved");
}

#[test]
fn prune_says_for_whom_it_keeps_mail_and_how_to_let_it_go() {
    let team = Team::of(&["mika", "ren", "sora"]);
    team.ok("leave --as ren");
    team.ok("leave --as sora");
    team.ok("send --as mika news");
    team.pass_minutes(200 * 24 * 60);
    let stale_lock = team.write("mailbox/locks/req-007", "");
    team.ok("prune --before 90d --yes")
        .has("1 unread by ren (left)")
        .has("read --discard all --as ren && telepathy leave --as ren")
        .has(":remove sora");
    assert!(!stale_lock.exists());
    team.ok("read --discard all --as ren");
    team.ok("leave --as ren");
    let kept_for = || team.json("prune --before 90d")["keptFor"].take();
    assert_eq!(kept_for(), json!([{"name": "sora", "unread": 1}]));
    team.person("remove sora").has("Removed sora");
    assert_eq!(kept_for(), json!([]));
}

#[test]
fn an_endless_utf16_import_is_refused() {
    let team = Team::of(&[]);
    let mut import = Running::start(team.command("import -").stdin(Stdio::piped()));
    let mut input = import.child.stdin.take().unwrap();
    input.write_all(b"\xff\xfe").unwrap();
    let more = b"a\0".repeat(1 << 16);
    while input.write_all(&more).is_ok() {}
    import.finish().exits(2).says("over 16 MiB");
}
