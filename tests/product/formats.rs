//! Every released format of the mailbox has a fixture, which today's programs must open whole.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::*;

/// A little of everything. Later releases may add to it, but the checks below hold for every fixture.
fn fill(team: &mut Team) {
    let pane = r#"{"result":{"panes":[{"pane_id":"w1:p1","terminal_id":"t1","workspace_id":"w1"}]}}"#;
    let processes = r#"{"result":{"process_info":{"foreground_processes":[{"name":"quorum"}]}}}"#;
    let cases = format!("list) echo '{pane}' ;; process-info) echo '{processes}' ;; read) echo 'solo> ' ;;");
    team.script("herdr", &format!("case $2 in {cases} esac"));
    team.extra_env.push(("HERDR_WORKSPACE_ID", "w1".into()));
    team.write("old.jsonl", json!({"from": "mika", "text": "昔の話", "at": "2026-01-01T00:00:00Z"}).to_string());
    team.ok("import old.jsonl");
    let _session = Session::joined(team, "claude", "sora");
    let commands = [
        "join mika --role leader --competence Rust",
        "join 蓮",
        "pane attach bot w1:p1 --kind quorum",
        "send --as 蓮 --to bot hello",
        "group set backend mika 蓮 --as mika",
        "project init --branch feat/auth --as mika",
        "send --as mika --to 蓮 --key k1 --note -- 認証を確認して",
        "status --as 蓮 --current migrating",
        "blockers 'staging is down' --as 蓮",
        "decide zod 4.1.8 --as mika",
        "claim src/a.rs --as 蓮",
        "verify --as 蓮 -- true",
        "mem add --kind next --text 'Drop the column' --close-when manual --as 蓮",
        "plan submit --as 蓮 'Rotate tokens'",
    ];
    commands.iter().for_each(|line| drop(team.ok(line)));
    let console = team.console();
    console.answer("Rotate tokens", "rAdd tests\r").sees("Asked for");
    team.ok("plan submit --as 蓮 --revises pln-001 'Rotate tokens, with tests'");
    console.answer("with tests", "a").sees("Approved").command("handoff 蓮").sees("Asked 蓮");
    team.ok("handoff propose --as 蓮 --request hnd-001 add --kind note --text 'Mind the cache'");
    team.ok("ask --as mika --option Yes --option No 'Keep the column?'");
    team.ok("mem add --as mika --kind decision --text 'Use TTL' --quote TTLで --quote-at 2026-01-01T00:00:00Z --promote-to path:spec.md");
    team.repository("shop");
    let in_shop = |line| team.command(line).current_dir(team.home().join("shop")).run().exits(0);
    in_shop("task add --as mika 表を足す");
    in_shop("task add --as mika --after tsk-001 --role docs 'Describe the table'");
    in_shop("task take --as mika tsk-001");
    team.write("shop/schema.sql", "CREATE TABLE sessions;\n");
    in_shop("task done --as mika tsk-001 'The table is in'");
    team.ok("shutdown check --as mika");
}

/// Tasks and reviews came after format 6.
fn assert_work_is_whole(team: &Team) {
    assert_eq!(team.json("task show tsk-001")["task"]["state"], "in_review");
    assert_eq!(team.json("task show tsk-002")["task"]["after"], json!(["tsk-001"]));
    assert_eq!(column(&team.json("review show rev-001")["review"]["files"], "path"), ["schema.sql"]);
}

fn assert_whole(team: &Team) {
    assert_eq!(column(&team.json("list")["members"], "name"), ["mika", "sora", "蓮", "bot"]);
    assert_eq!(team.member("bot")["pane"]["kind"], "quorum");
    team.ok("whoami --as mika").has("Rust");
    team.ok("unread --as 蓮").has("認証を確認して");
    team.ok("history --search 昔の").has("imported");
    team.ok("send --as mika --to 蓮 --key k1 --note -- 認証を確認して").has("Already sent");
    team.ok("project status").has("feat/auth").has("staging is down").has("zod = 4.1.8");
    team.ok("claims").has("src/a.rs");
    team.ok("group list").has("backend");
    team.ok("mem list").has("Drop the column").has("TTLで").has("A reply from 蓮");
    team.ok("export --markdown").has("Mind the cache");
    let plan = team.json("plan show pln-001")["plan"].take();
    assert_eq!((&plan["state"], &plan["revision"]), (&json!("approved"), &json!(2)));
    assert_eq!(team.json("shutdown status")["state"], "final_check");
    team.console().answer("Keep the column?", "a").sees("Answered");
    assert_eq!(team.database().query_row("PRAGMA integrity_check", (), |row| row.get::<_, String>(0)).unwrap(), "ok");
}

/// With `TELEPATHY_NEW_FIXTURE=1`, this also writes the fixture for a new format.
#[test]
fn todays_format_has_a_fixture() {
    let mut team = Team::of(&[]);
    fill(&mut team);
    let format: i64 = team.database().pragma_query_value(None, "user_version", |row| row.get(0)).unwrap();
    let fixture = fixtures().join(format!("format-{format}.db"));
    if std::env::var_os("TELEPATHY_NEW_FIXTURE").is_some() {
        team.command("backup").arg(&fixture).run().exits(0);
    }
    assert!(fixture.exists(), "run this test with TELEPATHY_NEW_FIXTURE=1, and commit {}", fixture.display());
    assert_whole(&team);
    assert_work_is_whole(&team);
}

fn fixtures() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures")
}

fn from_fixture(fixture: &Path) -> Team {
    let team = Team::of(&[]);
    team.write("mailbox/mailbox.db", fs::read(fixture).unwrap());
    // Back to the moment when it was written, so that nothing in it has lapsed.
    let query = "SELECT (max(at) / 1000 - unixepoch()) / 60 FROM messages";
    team.pass_minutes(team.database().query_row(query, (), |row| row.get(0)).unwrap());
    team
}

#[test]
fn every_fixture_opens_whole() {
    let fixtures: Vec<_> = fs::read_dir(fixtures()).unwrap().collect();
    assert!(!fixtures.is_empty());
    for fixture in fixtures {
        let fixture = fixture.unwrap().path();
        let team = from_fixture(&fixture);
        assert_whole(&team);
        if !fixture.ends_with("format-6.db") {
            assert_work_is_whole(&team);
        }
    }
}

/// Format 6 stored options as labels, and a picked one as the answer's text.
#[test]
fn choices_and_answers_of_format_6_keep_their_meaning() {
    let team = from_fixture(&fixtures().join("format-6.db"));
    team.database()
        .execute_batch(
            r#"INSERT INTO requests (id, kind, subject, author, addressee, asked_at, title, options, text)
               SELECT 101, 'lead', id, 2, 1, joined_at, 'Who leads next?', '["Make 蓮 the lead","End the work"]', 'Pick one'
               FROM members WHERE name = 'mika';
               UPDATE members SET left_at = joined_at WHERE name = 'mika';
               INSERT INTO requests (id, kind, state, author, addressee, verdict, answered_by, asked_at, closed_at,
                                     title, options, answer, text)
               SELECT 102, 'question', 'answered', id, 1, 'approved', 1, 1, 2, 'Next?', '["Go on","End the work"]',
                      'End the work', 'Next?' FROM members WHERE name = '蓮'"#,
        )
        .unwrap();
    let question = team.json("wait --as 蓮 --for req-102")["question"].take();
    assert_eq!(question["options"], json!(["Go on", "End the work"]));
    assert_eq!((&question["answer"], &question["answeredBy"]), (&json!("End the work"), &json!("user")));
    let stored = |query| team.database().query_row(query, (), |row| row.get::<_, String>(0)).unwrap();
    assert_eq!(stored("SELECT choice ->> 'key' FROM requests WHERE id = 102 AND note IS NULL"), r#"{"option":1}"#);
    assert_eq!(stored("SELECT choices ->> '$[1].key' FROM requests WHERE kind = 'decision'"), "keeps_spec");

    team.console().answer("Pick one", "a").sees("Answered");
    assert_eq!(team.member("蓮")["role"], "leader");
}
