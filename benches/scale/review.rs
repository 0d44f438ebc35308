//! Reviews of four sizes, with colour and without: opening one, and moving through it.

use std::time::Duration;

use crate::console::Console;
use crate::median;
use crate::scratch::{Scratch, stdout_of};

const COLOUR: &[(&str, &str)] = &[("TERM", "xterm-256color")];
const NO_COLOUR: &[(&str, &str)] = &[("TERM", "xterm-256color"), ("NO_COLOR", "1")];
/// The colour of `let`, on a black background.
const KEYWORD: vt100::Color = vt100::Color::Idx(183);

pub fn run() {
    println!(
        "\n| Files | Lines | Opening, ms | Scrolling, ms | Until coloured, ms | Memory, MB |\n|---|---|---|---|---|---|"
    );
    for (files, lines) in [(2, 100), (8, 500), (500, 100), (10, 5000)] {
        let scratch = finished_work(files, lines);
        let [on, off] = [COLOUR, NO_COLOUR].map(|env| {
            let opening = median((0..9).map(|_| open_diff(&scratch, env).1));
            let mut console = open_diff(&scratch, env).0;
            [opening, median(scroll(&mut console)), console.resident_megabytes()]
        });
        let [opening, scrolling, memory] = [0, 1, 2].map(|at| format!("{:.1}, {:.2} ×", on[at], on[at] / off[at]));
        let coloured = median((0..9).map(|_| until_coloured(&scratch)));
        println!("| {files} | {} | {opening} | {scrolling} | {coloured:.1} | {memory} |", files * lines);
    }
}

fn finished_work(files: usize, lines: usize) -> Scratch {
    let scratch = Scratch::with_history(1);
    let repository = scratch.home().join("shop");
    std::fs::create_dir(&repository).unwrap();
    let in_repository = |arguments: &[&str]| stdout_of(scratch.cli(arguments).current_dir(&repository));
    scratch.git(&repository, &["init", "--quiet"]);
    in_repository(&["join", "m0"]);
    in_repository(&["task", "add", "--as", "m0", "Work"]);
    in_repository(&["task", "take", "1", "--as", "m0"]);
    for file in 0..files {
        let text: String = (0..lines).map(|line| format!("let value = compute(file {file}, line {line});\n")).collect();
        std::fs::write(repository.join(format!("file{file:03}.rs")), text).unwrap();
    }
    in_repository(&["task", "done", "1", "--as", "m0", "It is done"]);
    scratch
}

fn open_summary(scratch: &Scratch, env: &[(&str, &str)]) -> (Console, Duration) {
    let mut console = Console::open_with(scratch, env);
    console.shows("1 need");
    let pressed = console.press("w");
    let shown = console.shows("It is done");
    (console, shown - pressed)
}

/// Opens the review as far as the text of its first diff.
fn open_diff(scratch: &Scratch, env: &[(&str, &str)]) -> (Console, Duration) {
    let (mut console, summary) = open_summary(scratch, env);
    let pressed = console.press("]");
    let shown = console.shows("file 0, line 0)");
    (console, summary + (shown - pressed))
}

fn until_coloured(scratch: &Scratch) -> Duration {
    let (mut console, _) = open_summary(scratch, COLOUR);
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
