//! Every released format of the mailbox has a fixture, which today's programs must open whole.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::*;

/// Stores one of everything. A release may add to this, but [`assert_whole`] has to pass on every older fixture too.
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
    for line in commands {
        team.ok(line);
    }
    team.send_back("Rotate tokens", "Add tests").has("Asked for");
    team.ok("plan submit --as 蓮 --revises pln-001 'Rotate tokens, with tests'");
    team.approve("with tests").has("Approved");
    team.person("handoff 蓮").has("Asked 蓮");
    team.ok("handoff propose --as 蓮 --request hnd-001 add --kind note --text 'Mind the cache'");
    team.ok("ask --as mika --option Yes --option No 'Keep the column?'");
    team.ok("mem add --as mika --kind decision --text 'Use TTL' --quote TTLで --quote-at 2026-01-01T00:00:00Z --promote-to path:spec.md");
    team.repository("shop");
    let in_shop = |line| team.run_in("shop", line).exits(0);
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
    assert_eq!(team.query::<String>("PRAGMA integrity_check"), "ok");
}

/// With `TELEPATHY_NEW_FIXTURE=1`, this also writes the fixture for a new format.
#[test]
fn todays_format_has_a_fixture() {
    let mut team = Team::of(&[]);
    fill(&mut team);
    let format: i64 = team.query("PRAGMA user_version");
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
    rewind_clock(&team);
    team
}

/// Sets the clock to when the mailbox was written, so that nothing in it has expired.
fn rewind_clock(team: &Team) {
    let query = "SELECT (max(at) / 1000 - unixepoch()) / 60 FROM messages";
    team.pass_minutes(team.query(query));
}

#[test]
fn every_fixture_opens_whole() {
    let mut fixtures: Vec<_> = fs::read_dir(fixtures()).unwrap().map(|entry| entry.unwrap().path()).collect();
    fixtures.retain(|path| path.is_file());
    assert!(!fixtures.is_empty());
    for fixture in fixtures {
        let team = from_fixture(&fixture);
        assert_whole(&team);
        if !fixture.ends_with("format-6.db") {
            assert_work_is_whole(&team);
        }
    }
}

#[test]
fn a_process_of_format_6_is_known_by_its_start_in_whole_seconds() {
    let team = from_fixture(&fixtures().join("format-6.db"));
    let attach = r#"UPDATE panes SET attachment = json_set(attachment, '$.occupant.process', json((SELECT process FROM sessions)))"#;
    team.database().execute_batch(attach).unwrap();
    team.ok("export");
    for query in
        ["SELECT process ->> 'start' FROM sessions", "SELECT attachment ->> '$.occupant.process.start' FROM panes"]
    {
        assert_eq!(team.query::<i64>(query), 431_100);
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
    let stored = |query| team.query::<String>(query);
    assert_eq!(stored("SELECT choice ->> 'key' FROM requests WHERE id = 102 AND note IS NULL"), r#"{"option":1}"#);
    assert_eq!(stored("SELECT choices ->> '$[1].key' FROM requests WHERE kind = 'decision'"), "keeps_spec");

    team.approve("Pick one").has("Answered");
    assert_eq!(team.member("蓮")["role"], "leader");
}

/// `tests/fixtures/work-13/make` wrote it with the programs of commit 814e269, and lists the stage of each task.
fn work_of_format_13() -> Team {
    const WRITTEN_IN: &str = "/tmp/fixture";
    let team = Team::of(&[]);
    team.program("tar").arg("-xozf").arg(fixtures().join("work-13/team.tar.gz")).run().exits(0);
    let home = team.home().to_str().unwrap();
    for name in ["mika", "ren", "sora", "kai"] {
        for link in [format!("shop.worktrees/{name}/.git"), format!("shop/.git/worktrees/{name}/gitdir")] {
            team.write(&link, team.read_file(&link).replace(WRITTEN_IN, home));
        }
    }
    let database = team.database();
    let query = "SELECT format('UPDATE %s SET %s = replace(%s, ?, ?)', t.name, c.name, c.name)
                 FROM sqlite_schema t, pragma_table_info(t.name) c
                 WHERE t.type = 'table' AND c.name IN ('repository', 'work_tree', 'folder')";
    let mut columns = database.prepare(query).unwrap();
    let updates: Vec<String> = columns.query_map((), |row| row.get(0)).unwrap().map(Result::unwrap).collect();
    for update in updates {
        database.execute(&update, [WRITTEN_IN, home]).unwrap();
    }
    team.git("config --global user.name test");
    team.git("config --global user.email test@example.com");
    rewind_clock(&team);
    team
}

#[test]
fn work_of_format_13_can_be_finished_from_every_stage() {
    let team = work_of_format_13();
    let run = |name: &str, line: &str| {
        let folder = if name == "yui" { "shop".to_owned() } else { format!("shop.worktrees/{name}") };
        team.command(line).env("TELEPATHY_NAME", name).current_dir(team.home().join(folder)).run().exits(0)
    };
    let hand_in = |name: &str, work: &str, files: &[&str]| {
        let review = run(name, &format!("--json {work} Finished")).json()["review"].take();
        assert_eq!(column(&review["files"], "path"), files, "{review}");
        review["id"].as_str().unwrap().to_owned()
    };
    let accept_and_land = |review: &str| {
        team.approve(review);
        team.person(&format!("land {review}"));
    };
    let states = || {
        let mut tasks = team.json("task list --all")["tasks"].take();
        tasks.as_array_mut().unwrap().sort_by_key(|task| task["id"].to_string());
        column(&tasks, "state")
    };
    assert_eq!(states(), ["done", "in_review", "doing", "accepted", "accepted", "doing", "ready", "blocked"]);
    assert_eq!(team.json("review show rev-001")["review"]["landed"], true);
    let before = team.git("-C shop rev-parse main");

    // Accepted work lands in order, and the task in hand on top of it follows.
    let described = hand_in("mika", "task done tsk-006", &["carts.md"]);
    team.choose("tsk-005", "main");
    accept_and_land(&described);
    assert_eq!(team.git("-C shop rev-parse main"), before);
    team.choose("tsk-004", "main");
    assert_eq!(team.git("-C shop.worktrees/mika status --porcelain --branch"), "## telepathy/mika+2\n");

    // The open review knows its earlier round, and its comment goes out with the answer.
    team.ok("review show rev-002 --format diff").has("+rate 10");
    team.console()
        .opens("The rate is new")
        .sees("Use the new rate")
        .keys("]")
        .sees("rate 8")
        .sees("(unsent): 軽減税率は？");
    team.send_back("rev-002", "One more");
    run("ren", "read").says("軽減税率は？");
    team.write("shop.worktrees/ren/tax.txt", "rate 10 or 8\n");
    accept_and_land(&hand_in("ren", "task done tsk-002", &["tax.txt"]));

    accept_and_land(&hand_in("sora", "task done tsk-003", &["shipping.txt", "zones.txt"]));
    assert_eq!(team.json("plan show pln-001")["plan"]["state"], "done");

    // What was done before the task was taken is part of it.
    team.write("shop.worktrees/kai/index.txt", "index\n");
    run("kai", "task take tsk-007");
    accept_and_land(&hand_in("kai", "task done tsk-007", &["index.txt", "search.txt"]));
    run("kai", "task take tsk-008");
    team.write("shop.worktrees/kai/carts.sql", "carts, with a key and an index\n");
    accept_and_land(&hand_in("kai", "task done tsk-008", &["carts.sql"]));

    team.approve(&hand_in("yui", "plan done pln-002", &["NOTICE"]));
    assert_eq!(states(), ["done"; 8]);
    let log = team.git(&format!("-C shop log --reverse --format=%s --name-only {}..", before.trim()));
    let commits = [
        "Add carts, carts.sql",
        "Key the carts, carts.sql",
        "Describe the carts, carts.md",
        "Add tax, tax.txt",
        "Write shipping.txt, shipping.txt zones.txt",
        "Write search.txt, index.txt search.txt",
        "Search the carts, carts.sql",
    ];
    assert_eq!(log.replace("\n\n", ", ").replace('\n', " ").trim(), commits.join(" "));
    assert_eq!(team.git("-C shop status --porcelain"), "?? NOTICE\n");
    assert_eq!(team.query::<i64>("SELECT count(*) FROM pragma_foreign_key_check"), 0);
}

#[test]
fn an_old_request_to_remove_a_worktree_is_closed() {
    let team = Team::of(&[]);
    team.write("mailbox/mailbox.db", include_bytes!("../../fixtures/format-13.db"));
    let ask = "INSERT INTO requests (kind, state, author, addressee, subject, asked_at, title, text)
               SELECT 'worktree', ?, id, 1, 1, 1, 'Remove the worktree mika?', '' FROM members WHERE name = 'telepathy'";
    for state in ["open", "withdrawn"] {
        assert_eq!(team.database().execute(ask, [state]), Ok(1));
    }
    team.requests().to_string().has("Keep the column?").lacks("Remove the worktree");
    let closed = "SELECT count(*) FROM requests WHERE title LIKE 'Remove%' AND state = 'withdrawn'";
    assert_eq!(team.query::<i64>(closed), 2);
    team.ok("export");
    assert_work_is_whole(&team);
}

#[test]
fn sessions_from_format_6_get_the_traits_that_new_ones_have() {
    let team = Team::of(&[]);
    team.write("mailbox/mailbox.db", include_bytes!("../../fixtures/format-6.db"));
    for host in HOSTS_WITH_HOOKS {
        let insert = "INSERT INTO sessions (host, host_id, work_tree, started_at) VALUES (?1, 'old-' || ?1, '/', 0)";
        team.database().execute(insert, [host]).unwrap();
    }
    for host in HOSTS_WITH_HOOKS {
        let input = json!({"session_id": format!("new-{host}")}).to_string();
        team.pipe(&format!("hook {host} {}", events(host).start), &input).exits(0);
        let traits = |age: &str| -> String {
            let query = "SELECT traits FROM sessions WHERE host_id = ?";
            team.database().query_row(query, [format!("{age}-{host}")], |row| row.get(0)).unwrap()
        };
        assert_eq!(traits("old"), traits("new"), "{host}");
    }
}
