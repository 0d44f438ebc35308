use std::fs;

use super::*;
use crate::system::tail::MOST_BYTES;

const LONG: Duration = Duration::from_mins(2);
/// Starts children that are hard to end, and waits until each has written its id to `children`.
const CHILDREN: &str = r#"
    : > children
    child() { perl -MPOSIX -e "$1"'; open F, ">>children"; print F "$$\n"; close F; exec "/bin/sleep", 600' & }
    child '$SIG{TERM} = "IGNORE"'
    child '%ENV = ()'
    child 'setpgid 0, 0'
    child 'fork and exit; setsid; $SIG{TERM} = "IGNORE"'
    # Only Linux can find one that also clears its environment.
    child 'fork and exit; setsid; %ENV = () if $^O eq "linux"'
    until [ $(wc -l < children) = 5 ]; do sleep 0.05; done
    touch started; echo started
"#;

fn ran(line: &str) -> ShellResult {
    run(line, tempfile::tempdir().unwrap().path(), LONG, &mut |_| true).unwrap()
}

fn wait_until(what: &str, condition: impl Fn() -> bool) {
    let began = Instant::now();
    while !condition() {
        assert!(began.elapsed() < Duration::from_secs(30), "waited in vain until {what}");
        thread::sleep(Duration::from_millis(20));
    }
}

fn assert_children_end(folder: &Path) {
    let children = fs::read_to_string(folder.join("children")).unwrap();
    assert_eq!(children.lines().count(), 5);
    for child in children.lines() {
        wait_until(&format!("{child} of {children:?} has ended"), || {
            let state = Command::new("ps").args(["-o", "stat=", "-p", child]).output().unwrap().stdout;
            matches!(state.trim_ascii().first(), None | Some(b'Z'))
        });
    }
}

#[test]
fn a_line_gives_its_exit_code_and_plain_masked_output() {
    for (line, code, output) in [
        ("echo one; echo 二 >&2; echo three; exit 3", 3, "one\n二\nthree\n"),
        ("kill -9 $$", 137, ""),
        ("cat; (: < /dev/tty) 2> /dev/null || echo no terminal", 0, "no terminal\n"),
        ("echo $CI ${CARGO_MANIFEST_DIR-unset}", 0, "true unset\n"),
        (r"printf '\033[31mred\033[0m\r\n1\r2\n\033]0;title\nnext \377'", 0, "red\n1\n2\n\nnext \u{fffd}"),
        (r"printf 'key sk-ant-\033[1m0123456789abc'", 0, "key [secret]"),
    ] {
        let ran = ran(line);
        assert_eq!((ran.ending, &*ran.output), (Ending::Exited(code), output), "{line}");
    }
}

#[test]
fn only_the_end_of_a_flood_is_kept() {
    let ran = ran("yes 試験は通った | head -c 100000000; echo; echo last");
    assert_eq!(ran.ending, Ending::Exited(0));
    assert!(ran.output.ends_with("\nlast\n"));
    assert!((MOST_BYTES - 3..=MOST_BYTES).contains(&ran.output.len()));
}

#[test]
fn children_end_when_the_line_exits() {
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(run(CHILDREN, folder.path(), LONG, &mut |_| true).unwrap().ending, Ending::Exited(0));
    assert_children_end(folder.path());
}

#[test]
fn children_end_on_a_cancel_and_may_say_goodbye() {
    let folder = tempfile::tempdir().unwrap();
    let line = format!("trap 'echo goodbye; exit' TERM; {CHILDREN} wait");
    let ran = run(&line, folder.path(), LONG, &mut |output| !output.contains("started")).unwrap();
    assert_eq!(ran.ending, Ending::Cancelled);
    assert!(ran.output.ends_with("goodbye\n"), "{}", ran.output);
    assert_children_end(folder.path());
}

#[test]
fn children_end_at_the_time_limit() {
    let folder = tempfile::tempdir().unwrap();
    let mut wait_for_the_start = |_: &str| {
        wait_until("they have started", || folder.path().join("started").exists());
        true
    };
    let ran = run(&format!("{CHILDREN} wait"), folder.path(), Duration::from_secs(3), &mut wait_for_the_start).unwrap();
    assert_eq!((ran.ending, ran.output.lines().next()), (Ending::TimedOut, Some("started")));
    assert_children_end(folder.path());
}

#[test]
fn children_end_when_we_are_killed() {
    // The test runs itself again, as the process to be killed.
    if let Some(folder) = std::env::var_os("RUN_UNTIL_KILLED_IN") {
        run(&format!("{CHILDREN} wait"), folder.as_ref(), LONG, &mut |_| true).unwrap();
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let mut again = Command::new(std::env::current_exe().unwrap());
    again.arg("children_end_when_we_are_killed").env("RUN_UNTIL_KILLED_IN", folder.path());
    let mut runner = again.stdout(Stdio::null()).spawn().unwrap();
    wait_until("they have started", || folder.path().join("started").exists());
    runner.kill().unwrap();
    runner.wait().unwrap();
    assert_children_end(folder.path());
}
