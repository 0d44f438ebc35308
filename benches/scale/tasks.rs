//! The same team with few tasks and with many. Every second task is in one chain, behind a plan that waits.

use std::fs;
use std::time::Instant;

use crate::console::Console;
use crate::scratch::Scratch;
use crate::{LETTERS, median, time};

const COUNTS: [usize; 2] = [50, 5000];
const MEASURES: [&str; 6] =
    ["Direct send", "`task add`", "`task next`", "Start-up", "Send to screen", "Keystroke over the Board"];

pub fn run() {
    let scratches = COUNTS.map(with_tasks);
    // Interleaved, and the best of each, since the machine's speed drifts.
    let mut best = [[f64::MAX; MEASURES.len()]; 2];
    for round in 0..3 {
        for (scratch, best) in scratches.iter().zip(&mut best) {
            let figures = measure(scratch, round);
            *best = std::array::from_fn(|index| best[index].min(figures[index]));
        }
    }
    let [few, many] = best;
    println!("\n| ms | {} tasks | {} tasks | Growth |\n|---|---|---|---|", COUNTS[0], COUNTS[1]);
    for ((what, few), many) in MEASURES.into_iter().zip(few).zip(many) {
        println!("| {what} | {few:.1} | {many:.1} | {:.2} × |", many / few);
    }
}

/// A checklist of 1,000 tasks with details. Half are in one chain, and every tenth has an owner.
pub fn import() {
    let entry = |number: usize| {
        let options = match number {
            _ if number.is_multiple_of(2) && number > 2 => format!(" // after {}", number - 2),
            _ if number % 10 == 1 => format!(" // for m{}", number / 10 % 10),
            _ => String::new(),
        };
        format!("- [ ] Task number {number}{options}\n  - what its owner has to know\n")
    };
    let checklist: String = (1..=1000).map(entry).collect();
    let rounds = [(); 5].map(|()| {
        let mut scratch = Scratch::with_history(10_000);
        scratch.grow_team(10);
        fs::write(scratch.home().join("backlog.md"), &checklist).unwrap();
        ["Added 1000 tasks", "Added nothing"].map(|expected| {
            time(|| assert!(scratch.run(&["task", "import", "--as", "m0", "backlog.md"]).contains(expected)))
        })
    });
    let [first, again] = [0, 1].map(|index| median(rounds.iter().map(|round| round[index])));
    println!(
        "\n| 1,000 tasks | ms | Goal |\n|---|---|---|\n| `task import` | {first:.1} | 1,000 |\n| The same file again | {again:.1} | 1,000 |"
    );
}

fn with_tasks(count: usize) -> Scratch {
    let mut scratch = Scratch::with_history(10_000);
    scratch.grow_team(10);
    let mut chain_end = add(&scratch, &[]);
    scratch.run(&["plan", "submit", "--as", "m0", "--task", &chain_end, "a plan that holds the chain"]);
    for number in 1..count {
        if number % 2 == 0 {
            chain_end = add(&scratch, &["--after", &chain_end]);
        } else {
            add(&scratch, &[]);
        }
    }
    scratch
}

/// Returns the new task's id.
fn add(scratch: &Scratch, options: &[&str]) -> String {
    let printed = scratch.run(&[&["--json", "task", "add", "--as", "m0", "one of many"], options].concat());
    serde_json::from_str::<serde_json::Value>(&printed).unwrap()["task"]["id"].as_str().unwrap().to_owned()
}

fn measure(scratch: &Scratch, round: usize) -> [f64; MEASURES.len()] {
    let start_up = median((0..15).map(|_| {
        let began = Instant::now();
        Console::open(scratch).shows("tasks done") - began
    }));
    let mut console = Console::open(scratch);
    let mut timed = |arguments: &[&str]| {
        median((0..15).map(|_| {
            console.rest(60);
            time(|| scratch.run(arguments))
        }))
    };
    let send = timed(&["send", "--as", "m2", "--to", "m1", "a direct message"]);
    let add = timed(&["task", "add", "--as", "m0", "one more"]);
    let next = timed(&["task", "next", "--as", "m3"]);
    let to_screen = median((0..15).map(|number| {
        console.rest(100);
        let (began, text) = (Instant::now(), format!("number {number} in round {round}"));
        scratch.run(&["send", "--as", "m4", "--to", "m1", &text]);
        console.shows(&text) - began
    }));
    [send, add, next, start_up, to_screen, median(console.keystrokes("3A", LETTERS))]
}
