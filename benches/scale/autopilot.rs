//! What autopilot costs an idle console over a large backlog. Both consoles run at once, so they share the machine's
//! mood.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::time::Duration;

use crate::console::Console;
use crate::stage::Stage;

const TASKS: usize = 5000;
const IDLE: Duration = Duration::from_mins(1);

pub fn run() {
    let stages = [(); 2].map(|()| with_backlog());
    let mut consoles = stages.each_ref().map(|stage| Console::open_with(stage, &[("PATH", &path(stage))]));
    consoles[1].shows("tasks done");
    consoles[1].press(":auto claude 1 1\r");
    consoles[1].shows("Autopilot is on");
    consoles[1].press("\x1b");
    consoles[1].shows("auto: paused: 1 waits");
    // Long enough for the connections of the last jobs to close.
    for console in &mut consoles {
        console.rest(5000);
    }
    let before = consoles.each_ref().map(Console::cpu_time);
    std::thread::sleep(IDLE);
    let [off, on] = [0, 1].map(|index| (consoles[index].cpu_time() - before[index]).div_duration_f64(IDLE) * 100.0);
    println!("\n| Idle console, {TASKS} tasks | Autopilot off | On | Growth |\n|---|---|---|---|");
    println!("| CPU, % | {off:.2} | {on:.2} | {:.2} × |", on / off);
}

/// The lead's tasks are all ready but for one that is taken, which is as many as may be open. So no host is started.
fn with_backlog() -> Stage {
    let stage = Stage::empty();
    let init = stage.command(Path::new("git"), &["init", "--quiet", "--initial-branch=main"]).status();
    assert!(init.unwrap().success());
    fs::create_dir(stage.home().join("bin")).unwrap();
    for program in ["claude", "tmux"] {
        let file = stage.home().join("bin").join(program);
        fs::write(&file, "#!/bin/sh\n").unwrap();
        fs::set_permissions(file, fs::Permissions::from_mode(0o755)).unwrap();
    }
    assert!(stage.cli(&["setup", "claude"]).env("PATH", path(&stage)).output().unwrap().status.success());
    stage.run(&["join", "lead", "--role", "leader"]);
    for _ in 0..TASKS {
        stage.run(&["task", "add", "--as", "lead", "one of many"]);
    }
    stage.run(&["task", "take", "1", "--as", "lead"]);
    stage
}

fn path(stage: &Stage) -> String {
    format!("{}:/usr/bin:/bin", stage.home().join("bin").display())
}
