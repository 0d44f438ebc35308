//! Creating and opening the mailbox, and refusing one that cannot be used.

use std::collections::BTreeSet;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use crate::support::*;

#[test]
fn sixty_four_writers_from_no_mailbox_all_succeed() {
    let team = Team::of(&[]);
    std::thread::scope(|scope| {
        for sender in 0..64 {
            let team = &team;
            scope.spawn(move || {
                team.ok(&format!("join w{sender}"));
                for n in 0..4 {
                    team.ok(&format!("send --as w{sender} {sender}-{n}"));
                }
            });
        }
    });
    let texts = column(&team.json("history --kind chat --limit 1000")["messages"], "text");
    assert_eq!((texts.len(), texts.iter().collect::<BTreeSet<_>>().len()), (256, 256));
}

#[test]
fn only_join_creates_the_mailbox_and_only_for_its_owner() {
    let team = Team::of(&[]);
    assert_eq!(team.fails("list", 1)["code"], "no_mailbox");
    team.fails("join user", 2);
    assert!(!team.mailbox().exists());
    team.ok("join mika");
    assert_eq!(fs::metadata(team.mailbox()).unwrap().permissions().mode() & 0o777, 0o700);
    assert_eq!(team.query::<String>("PRAGMA journal_mode"), "wal");
}

#[test]
fn the_last_process_to_end_leaves_everything_in_one_file() {
    let team = Team::of(&["mika", "ren"]);
    let wait = team.start("wait --as ren --timeout 50");
    team.ok("send --as mika --to ren first");
    wait.finish().exits(0).says("first");
    team.ok("send --as mika --to ren second");
    assert!(!team.mailbox().join("mailbox.db-wal").exists());
}

#[test]
fn a_console_that_quits_leaves_nothing_in_the_log() {
    let team = Team::of(&["mika"]);
    let console = team.console();
    team.ok("send --as mika hello");
    console.sees("hello");
    console.quit();
    let copy = Team::of(&[]);
    copy.write("mailbox/mailbox.db", fs::read(team.mailbox().join("mailbox.db")).unwrap());
    copy.ok("history").has("hello");
}

#[test]
fn a_copy_with_another_journal_mode_is_written_like_any_other() {
    let team = Team::of(&["mika", "ren"]);
    team.database().pragma_update(None, "journal_mode", "DELETE").unwrap();
    team.ok("send --as mika --to ren hello");
    team.ok("read --as ren").has("hello");
    assert_eq!(team.query::<String>("PRAGMA journal_mode"), "wal");
}

#[test]
fn worktrees_share_the_repositorys_mailbox() {
    let team = Team::of(&[]);
    let repository = team.repository("my shop");
    team.git("-C 'my shop' worktree add -q ../side");
    let from = |folder: &str, line: &str| {
        team.command(line).env_remove("TELEPATHY_MAILBOX").current_dir(team.home().join(folder)).run().exits(0)
    };
    team.write("side/src/a.rs", "");
    from("my shop", "join mika");
    from("side/src", "list").says("mika");
    assert!(repository.join(".git/telepathy/mailbox.db").exists());

    from("side", "join ren --team wide");
    from(".", "join sora");
    assert!(
        ["wide", "default"].iter().all(|name| team.home().join(".local/share/telepathy/teams").join(name).exists())
    );
    team.fails("join ren --team ../up", 2);
}

fn assert_refused_and_untouched(team: &Team, code: &str) {
    let file = team.mailbox().join("mailbox.db");
    let before = fs::read(&file).unwrap();
    for line in ["join ren", "send --as mika hello", "list"] {
        assert_eq!(team.fails(line, 1)["code"], code, "{line}");
    }
    let mut console = Console::open(team, &[TUI], (200, 24), &[]);
    assert_eq!(console.exit_code(), 1);
    console.sees("error: the mailbox");
    assert_eq!(fs::read(&file).unwrap(), before);
}

#[test]
fn a_mailbox_from_a_newer_version_is_left_alone() {
    let team = Team::of(&["mika"]);
    team.database().pragma_update(None, "user_version", 999).unwrap();
    assert_refused_and_untouched(&team, "mailbox_too_new");
}

#[test]
fn a_damaged_mailbox_is_left_alone() {
    let team = Team::of(&["mika"]);
    let whole = fs::read(team.mailbox().join("mailbox.db")).unwrap();
    for damage in [&b"this is not a database, though it is long enough to have been one"[..], &[], &whole[..6000]] {
        team.write("mailbox/mailbox.db", damage);
        assert_refused_and_untouched(&team, "mailbox_damaged");
    }
}

#[test]
fn a_read_only_mailbox_is_left_alone() {
    let team = Team::of(&["mika"]);
    fs::set_permissions(team.mailbox(), Permissions::from_mode(0o500)).unwrap();
    assert_refused_and_untouched(&team, "mailbox_read_only");
    fs::set_permissions(team.mailbox(), Permissions::from_mode(0o700)).unwrap();
}

#[test]
fn a_running_console_stops_writing_after_an_upgrade() {
    let team = Team::of(&["mika"]);
    let console = team.console();
    team.database().pragma_update(None, "user_version", 999).unwrap();
    console.keys("ikept as a draft\r").sees("newer telepathy").sees("kept as a draft");
    let stored: i64 = team.query("SELECT count(*) FROM messages WHERE kind = 'chat'");
    assert_eq!(stored, 0);
}
