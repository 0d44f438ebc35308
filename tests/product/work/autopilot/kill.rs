//! `:kill`: which processes end with an agent.

use rustix::process::Signal;

use super::*;
use crate::work::helpers::process_state;

/// Neither gone, nor a zombie, nor stopped.
fn is_running(pid: u32) -> bool {
    matches!(process_state(pid), Some('S' | 'R' | 'D'))
}

#[test]
#[ignore = "needs tmux"]
fn kill_asks_and_then_ends_the_host_and_its_children_but_no_daemon() {
    let shop = Shop::with_tasks(0);
    let host = r#"trap '' HUP TERM
        [ "$1" = app-server ] && { echo $$ > ~/daemon; while [ -d ~ ]; do sleep 0.1; done; exit; }
        codex app-server &
        sh -c 'echo $$ > ~/child; while [ -d ~ ]; do sleep 0.1; done' &
        (sh -c 'echo $$ > ~/orphan; while [ -d ~ ]; do sleep 0.1; done' &)
        trap - TERM; echo $$ > ~/host; wait"#;
    shop.install("codex", host);
    shop.ok("launch codex mika --window");
    let [host, child, orphan, daemon] = ["host", "child", "orphan", "daemon"].map(|file| shop.read_pid(file));
    let console = shop.console_in_shop();
    console.command("kill mika").sees(&format!("Kill mika? This ends process {host}"));
    assert!(is_running(host));
    console.keys("y").sees("Killed mika");
    assert_eq!([host, child, orphan, daemon].map(is_running), [false, false, false, true]);
    signal(daemon, Signal::KILL);
}

#[test]
#[ignore = "needs tmux"]
fn kill_ends_orphans_that_left_the_session_unless_a_shared_daemon_may_own_them() {
    let shop = Shop::with_tasks(0);
    let host = r#"stay='echo $$ > "$0"; while [ -e "$0" ]; do sleep 0.1; done'
        detach() { perl -MPOSIX -e 'fork and exit; setsid; %ENV = () if $^O eq "linux"; exec @ARGV' /bin/sh -c "$stay" ~/"$1"; }
        [ "$1" = app-server ] && { trap '' HUP; detach served; while [ -d ~ ]; do sleep 0.1; done; exit; }
        case $0 in *codex) codex app-server & ;; *) detach "$TELEPATHY_NAME" ;; esac
        read line"#;
    let launches = [("claude", "mika", "mika"), ("claude", "ren", "ren"), ("codex", "sora", "served")];
    let orphans = launches.map(|(program, name, file)| {
        shop.install(program, host);
        shop.ok(&format!("launch {program} {name} --window"));
        shop.read_pid(file)
    });
    let console = shop.console_in_shop();
    for name in ["mika", "sora"] {
        console.command(&format!("kill {name}")).sees(&format!("Kill {name}?"));
        console.keys("y").sees(&format!("Killed {name}"));
    }
    assert_eq!(orphans.map(is_running), [false, true, true]);
}
