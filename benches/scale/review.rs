//! A large review against a small one: opening it, and moving through it.

use std::path::Path;
use std::time::Duration;

use crate::console::Console;
use crate::report;
use crate::stage::Stage;

pub fn run() {
    for (files, lines) in [(2, 100), (500, 100), (10, 5000)] {
        let stage = finished_work(files, lines);
        let size = format!("{files} files and {} lines", files * lines);
        report(&format!("Opening a review of {size}, to its first diff"), (0..5).map(|_| open(&stage).1).collect());
        report(&format!("Scrolling in a review of {size}"), scroll(&mut open(&stage).0));
    }
}

fn finished_work(files: usize, lines: usize) -> Stage {
    let stage = Stage::with_history(1);
    let shop = stage.home().join("shop");
    std::fs::create_dir(&shop).unwrap();
    let in_shop = |mut command: std::process::Command| {
        let output = command.current_dir(&shop).output().unwrap();
        assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    };
    in_shop(stage.command(Path::new("git"), &["init", "--quiet"]));
    for arguments in [&["join", "m0"][..], &["task", "add", "--as", "m0", "Work"], &["task", "take", "1", "--as", "m0"]]
    {
        in_shop(stage.cli(arguments));
    }
    for file in 0..files {
        let text: String = (0..lines).map(|line| format!("let value = compute(file {file}, line {line});\n")).collect();
        std::fs::write(shop.join(format!("file{file:03}.rs")), text).unwrap();
    }
    in_shop(stage.cli(&["task", "done", "1", "--as", "m0", "It is done"]));
    stage
}

fn open(stage: &Stage) -> (Console, Duration) {
    let mut console = Console::open(stage);
    console.shows("1 need");
    let pressed = console.press("w");
    console.shows("It is done");
    console.press("]");
    let shown = console.shows("file 0, line 0)");
    (console, shown - pressed)
}

/// Each key brings one more line on screen.
fn scroll(console: &mut Console) -> Vec<Duration> {
    console.press(&"j".repeat(50));
    console.shows("line 49)");
    let step = |line| {
        console.rest(30);
        let pressed = console.press("j");
        console.shows(&format!("line {line})")) - pressed
    };
    (50..90).map(step).collect()
}
