//! What autopilot costs an idle console over a large backlog.

use crate::console::{Console, idle_cpu_percent};
use crate::scratch::{Scratch, stdout_of};

const TASKS: usize = 5000;

pub fn run() {
    let scratches = [(); 2].map(|()| with_backlog());
    let mut consoles =
        scratches.each_ref().map(|scratch| Console::open_with(scratch, &[("PATH", &scratch.search_path())]));
    consoles[1].shows("tasks done");
    consoles[1].press(":auto claude 1 1\r");
    consoles[1].shows("Autopilot is on");
    consoles[1].press("\x1b");
    consoles[1].shows("auto: paused: 1 waits");
    // Long enough for the connections of the last jobs to close.
    for console in &mut consoles {
        console.rest(5000);
    }
    let [off, on] = idle_cpu_percent(&consoles);
    println!("\n| Idle console, {TASKS} tasks | Autopilot off | On | Growth |\n|---|---|---|---|");
    println!("| CPU, % | {off:.2} | {on:.2} | {:.2} × |", on / off);
}

/// The lead's tasks are all ready but for one that is taken, which is as many as may be open. So no host is started.
fn with_backlog() -> Scratch {
    let scratch = Scratch::empty();
    scratch.git(scratch.home(), &["init", "--quiet", "--initial-branch=main"]);
    scratch.install_script("claude", "");
    scratch.install_script("tmux", "");
    stdout_of(scratch.cli(&["setup", "claude"]).env("PATH", scratch.search_path()));
    scratch.run(&["join", "lead", "--role", "leader"]);
    for _ in 0..TASKS {
        scratch.run(&["task", "add", "--as", "lead", "one of many"]);
    }
    scratch.run(&["task", "take", "1", "--as", "lead"]);
    scratch
}
