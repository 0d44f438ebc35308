//! What a long-lived mailbox leaves behind, and input that is very large.

use std::io::{Read, Write};
use std::process::Stdio;

use crate::support::*;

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
fn an_answered_prompt_leaves_no_lock_file() {
    let team = Team::of(&[]);
    let mika = Session::joined(&team, "claude", "mika");
    let _person = team.attend();
    let prompt = mika.start_hook("PermissionRequest", mika.call("Bash", json!({"command": "make"})));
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
    // The last connection to close deletes the log anyway.
    let open = team.database();
    open.execute_batch("SELECT count(*) FROM members").unwrap();
    send();
    let mut export = team.command("export").spawn().unwrap();
    export.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    (0..8).for_each(|_| send());
    assert!(log_bytes() > 8 << 20);
    export.kill().unwrap();
    export.wait().unwrap();
    (0..2).for_each(|_| drop(team.ok("send --as mika small")));
    assert!(log_bytes() <= 4 << 20, "{} bytes", log_bytes());

    let history = team.json("history --limit 4");
    assert_eq!(column(&history["messages"], "text"), [&body, &body, "small", "small"]);
    team.ok("history --limit 4").has("cut from 1048576 bytes");
}

#[test]
fn a_hook_still_judges_a_call_with_very_many_values() {
    let team = Team::of(&["ren"]);
    let mika = Session::joined(&team, "claude", "mika");
    team.ok("claim --as ren src");
    let arguments = json!({"numbers": vec![0; 300_000], "file_path": "src/a.rs"});
    mika.before("Write", arguments.clone()).has("ren has claimed src");
    let _person = team.attend();
    assert_eq!(mika.hook("PermissionRequest", mika.call("Write", arguments)), "");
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
