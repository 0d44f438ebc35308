//! What the mailbox clears away by itself, so that an old one stays as fast and small as a new one.

use std::io::Read;

use crate::support::*;

const TWO_DAYS: i64 = 48 * 60;

#[test]
fn an_answered_prompt_leaves_no_lock_file() {
    let team = Team::of(&[]);
    let mika = Session::joined(&team, "claude", "mika");
    let _person = team.attend();
    let prompt = mika.ask_to_run("make");
    team.approve("make");
    prompt.finish().says("allow");
    assert!(!team.mailbox().join("locks/req-001").exists());
}

#[test]
fn the_log_shrinks_again_after_a_stalled_export_and_history_streams() {
    let team = Team::of(&["mika"]);
    let body = "x".repeat(1 << 20);
    let send = || drop(team.pipe("send --as mika -", &body).exits(0));
    let log_bytes = || team.mailbox().join("mailbox.db-wal").metadata().unwrap().len();
    // Without an open connection, each command would delete the log as it ends.
    let open = team.database();
    open.execute_batch("SELECT count(*) FROM members").unwrap();
    send();
    let mut export = team.command("export").spawn().unwrap();
    export.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    for _ in 0..8 {
        send();
    }
    assert!(log_bytes() > 8 << 20);
    export.kill().unwrap();
    export.wait().unwrap();
    for _ in 0..2 {
        team.ok("send --as mika small");
    }
    assert!(log_bytes() <= 4 << 20, "{} bytes", log_bytes());

    let history = team.json("history --limit 4");
    assert_eq!(column(&history["messages"], "text"), [&body, &body, "small", "small"]);
    team.ok("history --limit 4").has("cut from 1048576 bytes");
}

fn roster(team: &Team) -> Vec<String> {
    column(&team.json("list")["members"], "name")
}

#[test]
fn a_retired_member_is_out_of_the_way_until_its_next_command() {
    let team = Team::of(&["mika", "ren"]);
    team.ok("send --as ren --to mika 'for your return'");
    team.pass_minutes(TWO_DAYS);
    team.ok("unread --as ren");
    assert_eq!(roster(&team), ["ren"]);
    assert!(!team.mailbox().join("presence/3.seen").exists());
    team.console().sees("+1 offline for days");

    assert_eq!(team.read_mail("mika"), ["for your return"]);
    assert_eq!(roster(&team), ["mika", "ren"]);
    team.pass_minutes(TWO_DAYS);
    assert!(roster(&team).is_empty());
}

#[test]
fn a_member_whose_host_runs_never_retires() {
    let team = Team::of(&["mika"]);
    Session::joined(&team, "claude", "ren");
    team.pass_minutes(TWO_DAYS);
    for _ in 0..2 {
        assert_eq!(roster(&team), ["ren"]);
    }
}

#[test]
fn a_removed_member_leaves_no_files() {
    let team = Team::of(&["mika", "ren"]);
    team.ok("send --as ren --to mika hello");
    team.read_mail("mika");
    let left =
        || ["presence/3.seen", "presence/retired/3", "locks/mail-3"].map(|file| team.mailbox().join(file).exists());
    assert_eq!(left(), [true, false, true]);
    team.person("remove mika");
    assert_eq!(left(), [false; 3]);
}

#[test]
fn finished_work_keeps_no_list_of_the_repositorys_branches() {
    let team = Team::in_repository(&["mika"]);
    team.git("branch unrelated");
    team.ok("task add Look --as mika");
    team.ok("task take 1 --as mika");
    let start = || team.query::<String>("SELECT start FROM attempts");
    start().has("unrelated");
    team.ok("task done 1 --as mika");
    start().lacks("unrelated");
}
