//! Reviews of three sizes, with colour and without: opening one, and moving through it.

use std::path::Path;
use std::time::Duration;

use crate::console::Console;
use crate::median;
use crate::stage::Stage;

const COLOUR: &[(&str, &str)] = &[("TERM", "xterm-256color")];
const NO_COLOUR: &[(&str, &str)] = &[("TERM", "xterm-256color"), ("NO_COLOR", "1")];
/// Of `let`, on a black background.
const KEYWORD: vt100::Color = vt100::Color::Idx(183);

pub fn run() {
    println!(
        "\n| Files | Lines | Opening, ms | Scrolling, ms | Until coloured, ms | Memory, MB |\n|---|---|---|---|---|---|"
    );
    for (files, lines) in [(2, 100), (8, 500), (500, 100), (10, 5000)] {
        let stage = finished_work(files, lines);
        let [on, off] = [COLOUR, NO_COLOUR].map(|env| {
            let opening = median((0..9).map(|_| open(&stage, env).1));
            let mut console = open(&stage, env).0;
            [opening, median(scroll(&mut console)), console.resident_megabytes()]
        });
        let [opening, scrolling, memory] = [0, 1, 2].map(|at| format!("{:.1}, {:.2} ×", on[at], on[at] / off[at]));
        let coloured = median((0..9).map(|_| until_coloured(&stage)));
        println!("| {files} | {} | {opening} | {scrolling} | {coloured:.1} | {memory} |", files * lines);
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

fn at_summary(stage: &Stage, env: &[(&str, &str)]) -> (Console, Duration) {
    let mut console = Console::open_with(stage, env);
    console.shows("1 need");
    let pressed = console.press("w");
    let shown = console.shows("It is done");
    (console, shown - pressed)
}

/// As far as the text of its first diff.
fn open(stage: &Stage, env: &[(&str, &str)]) -> (Console, Duration) {
    let (mut console, summary) = at_summary(stage, env);
    let pressed = console.press("]");
    let shown = console.shows("file 0, line 0)");
    (console, summary + (shown - pressed))
}

fn until_coloured(stage: &Stage) -> Duration {
    let (mut console, _) = at_summary(stage, COLOUR);
    let pressed = console.press("]");
    let is_keyword = |screen: &vt100::Screen, x| screen.cell(30, x).is_some_and(|cell| cell.fgcolor() == KEYWORD);
    console.until("colour", |screen| (0..140).any(|x| is_keyword(screen, x))) - pressed
}

/// Each key brings one more line on screen.
fn scroll(console: &mut Console) -> Vec<Duration> {
    console.press(&"j".repeat(49));
    console.shows("line 49)");
    let step = |line| {
        console.rest(30);
        let pressed = console.press("j");
        console.shows(&format!("line {line})")) - pressed
    };
    (50..90).map(step).collect()
}
