//! What checks cost: how many the queue runs, and whether one that floods its output slows the console.

use std::fs;

use crate::console::Console;
use crate::project::Project;
use crate::{LETTERS, median, time};

const FILES: usize = 1000;
const ACCEPTED: usize = 50;
const ROUNDS: usize = 5;
const MEGABYTES: usize = 100;

pub fn drain() {
    let project = Project::with_files(FILES);
    (1..=ACCEPTED).for_each(|number| project.accept_task(number));
    project.palette("check echo >>~/runs");
    (1..=ACCEPTED).for_each(|number| project.palette(&format!("land rev-{number:03}")));
    let seconds = time(|| project.wait_for_jobs(&mut Console::open(&project.scratch))).as_secs_f64();
    assert_eq!(project.scratch.run(&["task", "list", "--all"]).matches("(done").count(), ACCEPTED);
    let checks = check_runs(&project);
    println!("\n| Accepted tasks | Checks | Each | Until all have landed, s |\n|---|---|---|---|");
    println!("| {ACCEPTED} | {checks} | {:.2} | {seconds:.1} |", checks as f64 / ACCEPTED as f64);
}

pub fn flood() {
    let project = Project::with_files(FILES);
    let flooding = project.scratch.home().join("flooding");
    // It prints again until the last key, so that every key meets the flood.
    let print = format!("yes 'test cart::totals_add_up ... ok' | head -c {MEGABYTES}000000; echo >>~/runs");
    project.palette(&format!("check touch ~/flooding; while test -e ~/flooding; do {print}; done"));
    let mut console = Console::open(&project.scratch);
    console.shows("online");
    let (mut idle, mut flooded) = (Vec::new(), Vec::new());
    // Interleaved, since the machine's speed drifts.
    for number in 1..=ROUNDS {
        idle.extend(console.keystrokes("i", LETTERS));
        project.hand_in_task(number);
        while !flooding.exists() {
            console.rest(10);
        }
        flooded.extend(console.keystrokes("i", LETTERS));
        fs::remove_file(&flooding).unwrap();
        project.wait_for_jobs(&mut console);
    }
    let (idle, flooded) = (median(idle), median(flooded));
    let (printed, memory) = (check_runs(&project) * MEGABYTES / ROUNDS, console.resident_megabytes());
    println!(
        "\n| ms | Idle | While a check prints | | Each check, MB | Console's memory, MB |\n|---|---|---|---|---|---|"
    );
    println!("| Keystroke | {idle:.2} | {flooded:.2} | {:.2} × | {printed} | {memory:.1} |", flooded / idle);
}

fn check_runs(project: &Project) -> usize {
    fs::read_to_string(project.scratch.home().join("runs")).unwrap().lines().count()
}
