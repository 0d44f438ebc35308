//! Secrets in prompts and commands are masked before they are stored or sent on, and the mailbox's files are private.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use crate::support::*;

const KEY: &str = "sk-ant-made-up-0123456789";

fn mode(path: &Path) -> u32 {
    fs::metadata(path).unwrap().permissions().mode() & 0o777
}

#[track_caller]
fn assert_all_private(folder: &Path) {
    let entries = entries_below(folder);
    assert!(!entries.is_empty());
    for entry in entries {
        assert_eq!(mode(&entry) & 0o077, 0, "{}", entry.display());
    }
}

/// A prompt whose suggested rule repeats the command, and so its secret.
fn prompt_with_rule(command: &str) -> Value {
    let rule = json!({"toolName": "Bash", "ruleContent": command});
    let suggestion = json!({"type": "addRules", "behavior": "allow", "rules": [rule]});
    json!({"tool_name": "Bash", "tool_input": {"command": command}, "permission_suggestions": [suggestion]})
}

#[test]
fn an_open_prompt_shows_its_key_and_nothing_has_it_once_the_prompt_is_closed() {
    let team = Team::of(&[]);
    let mika = Session::joined(&team, "claude", "mika");
    let console = team.console();
    let command = format!("API_KEY={KEY} make");
    for answer in [Some("a"), Some("x\r"), None] {
        mika.before_tool("Bash", json!({"command": command}));
        let mut asking = mika.start_hook("PermissionRequest", prompt_with_rule(&command));
        console.opens(&command);
        team.ok("backup --force copy.db");
        assert_eq!(files_containing(team.home(), KEY).len(), 1, "only the open prompt's own file");
        match answer {
            Some(keys) => drop(console.answer(&command, keys)),
            None => asking.child.kill().unwrap(),
        }
        asking.finish();
        console.sees_no_request();
        eventually(
            || files_containing(team.home(), KEY).is_empty(),
            || format!("{:?}", files_containing(team.home(), KEY)),
        );
    }
    team.ok("export").has("asks permission: Bash API_KEY=[secret] make").lacks(KEY);
    team.ok("export --markdown").lacks(KEY);
}

#[test]
fn prompts_that_differ_only_in_a_secret_are_not_answered_together() {
    let team = Team::of(&[]);
    let sessions = ["mika", "ren"].map(|name| Session::joined(&team, "codex", name));
    let console = team.console();
    let _first = sessions[0].start_hook("PermissionRequest", prompt_with_rule("deploy --token staging"));
    console.opens("--token staging");
    let _second = sessions[1].start_hook("PermissionRequest", prompt_with_rule("deploy --token production"));
    console.sees("2 need you").keys("T").sees("No identical prompt waits");
}

#[test]
fn alerts_are_masked_while_mail_stays_as_it_was_written() {
    for config in ["", "[alerts]\ncommand = ['tell']"] {
        for is_mail in [false, true] {
            let team = Team::of(&[]);
            team.script("tell", r#"echo "$2" >> "$HOME/told""#);
            team.write_config(config);
            let mika = Session::joined(&team, "claude", "mika");
            let console = Console::open(&team, &[TUI], (140, 40), &[("ITERM_SESSION_ID", "1")]);
            console.sees("mika");
            let text = format!("API_KEY={KEY} make");
            let _asking = (!is_mail).then(|| mika.start_hook("PermissionRequest", prompt_with_rule(&text)));
            if is_mail {
                team.ok(&format!("send --as mika --to user '{text}'"));
                team.ok("export").has(&text);
            }
            let alert = || match config {
                "" => {
                    console.raw().split("\x1b]9;").nth(1).unwrap_or_default().split(['\x07', '\x1b']).take(1).collect()
                }
                _ => team.read_file_or_empty("told"),
            };
            eventually(|| alert().contains("API_KEY=[secret] make"), alert);
        }
    }
}

#[test]
fn a_verified_command_is_kept_whole_and_quoted_without_its_secrets() {
    let team = Team::in_repository(&["mika"]);
    team.ok("task add --as mika Login");
    team.ok("task take --as mika tsk-001");
    team.write("login.rs", "fn login() {}\n");
    let long = "x".repeat(100);
    team.ok(&format!("verify --as mika -- true --password 'open sesame' 'two words' {long}")).lacks("sesame");
    team.ok("task done --as mika tsk-001 Done");
    team.ok("review show rev-001").has(&format!("true --password '[secret]' 'two words' {long}"));
    team.ok("turn --as mika -- true --token sesame");
    team.ok("export").has("true --token '[secret]'");
    assert_no_file_contains(team.home(), "sesame");
}

#[test]
fn a_hooks_error_is_masked() {
    let team = Team::of(&[]);
    team.pipe(&format!("hook claude {KEY}"), json!({"session_id": "s", "cwd": team.home()}).to_string()).exits(0);
    team.read_file(".local/state/telepathy/claude.error").has("[secret]");
    assert_no_file_contains(team.home(), KEY);
}

#[test]
fn upgrading_masks_what_was_recorded_and_leaves_no_trace_of_it() {
    let team = Team::of(&[]);
    team.write("mailbox/mailbox.db", include_bytes!("../../fixtures/format-13.db"));
    let recorded = r#"
        PRAGMA secure_delete = OFF;
        INSERT INTO requests (id, kind, state, author, addressee, asked_at, title, choices, choice, text)
        VALUES (101, 'permission', 'answered', 3, 1, 1, 'Bash TOKEN=sesame make',
                '[{"key":"always","label":"Always TOKEN=sesame"}]', '{"key":"always","label":"Always TOKEN=sesame"}',
                'command: TOKEN=sesame make'),
               (102, 'permission', 'open', 3, 1, 1, 'Bash', '[]', NULL, 'command: TOKEN=sesame make');
        INSERT INTO messages (id, kind, sender, direct, at, request, text)
        VALUES (101, 'question', 3, 1, 1, 101, 'asks permission: Bash TOKEN=sesame make'),
               (102, 'status', 3, 0, 1, NULL, 'verify 2 passed: tool --password sesame'),
               (103, 'chat', 3, 0, 1, NULL, 'Use --password hunter2'),
               (104, 'status', 3, 0, 1, NULL, hex(zeroblob(20000)) || 'sesame');
        DELETE FROM messages WHERE id = 104;
        INSERT INTO trigrams (rowid, text) SELECT id, lower(text) FROM messages WHERE id > 100;
        REPLACE INTO settings VALUES ('indexed_up_to', '103');
        UPDATE verifications SET command = 'tool --password sesame';
        REPLACE INTO joined_launches VALUES (3, 'claude', '/shop', '["--api-key","sesame","--model","big"]');
        REPLACE INTO launches (member, host, folder, arguments, at, own_window, is_first, joined)
        SELECT member, host, folder, arguments, 1, 0, 0, 1 FROM joined_launches"#;
    team.database().execute_batch(recorded).unwrap();

    team.ok("history --search 'password [secret]'").has("verify 2 passed: tool --password [secret]");
    team.ok("export").has("Bash TOKEN=[secret] make").has("Use --password hunter2");
    assert_no_file_contains(team.home(), "sesame");
    let stored = |query| team.query::<String>(query);
    assert_eq!(
        stored("SELECT choices FROM requests WHERE id = 101"),
        r#"[{"key":"always","label":"Always TOKEN=[secret]"}]"#
    );
    assert_eq!(stored("SELECT state FROM requests WHERE id = 102"), "expired");
    assert_eq!(stored("SELECT arguments FROM joined_launches"), r#"["--api-key","[secret]","--model","big"]"#);
    assert_eq!(stored("SELECT json_group_array(rowid) FROM trigrams('ses esa sam')"), "[]");
}

#[test]
fn the_mailbox_and_the_state_folder_are_private_in_a_folder_that_is_not() {
    let team = Team::of(&[]);
    fs::create_dir_all(team.mailbox()).unwrap();
    fs::set_permissions(team.mailbox(), Permissions::from_mode(0o755)).unwrap();
    let mika = Session::joined(&team, "claude", "mika");
    mika.before_tool("Write", json!({"file_path": team.home().join("a.rs")}));
    team.pipe("hook claude PreToolUse", "{").exits(0);
    let console = team.console();
    console.keys("ihalf a thought");
    eventually(|| team.mailbox().join("draft.txt").exists(), || console.screen());
    assert_all_private(&team.mailbox());
    assert_all_private(&team.home().join(".local/state/telepathy"));
    assert_eq!(mode(&team.mailbox()), 0o755);
}

#[test]
fn a_restored_backup_becomes_private_when_it_is_opened() {
    let (team, copy) = (Team::of(&["mika"]), Team::of(&[]));
    team.ok("backup team.db");
    let restored = copy.write("mailbox/mailbox.db", fs::read(team.home().join("team.db")).unwrap());
    fs::set_permissions(restored, Permissions::from_mode(0o644)).unwrap();
    copy.ok("list").has("mika");
    assert_all_private(&copy.mailbox());
}

#[test]
fn exports_and_backups_are_private_and_go_where_they_were_told() {
    let team = Team::of(&["mika"]);
    let here = team.write("project/notes.md", "mine");
    let run = |line: &str| team.run_in(here.parent().unwrap(), line);
    for command in ["export -o", "export --markdown -o", "backup"] {
        for (named, meant) in [("../notes.md", "notes.md"), ("new/../../out/notes.md", "out/notes.md")] {
            let meant = team.home().join(meant);
            run(&format!("{command} {named}")).exits(0);
            assert_eq!(mode(&meant), 0o600);
            run(&format!("{command} {named}")).exits(2);
            fs::set_permissions(&meant, Permissions::from_mode(0o644)).unwrap();
            run(&format!("{command} {named} --force")).exits(0);
            assert_eq!(mode(&meant), 0o600);
            fs::remove_file(meant).unwrap();
        }
        run(&format!("{command} folder/")).exits(2);
        assert_eq!(fs::read_to_string(&here).unwrap(), "mine");
    }
}
