//! What landing costs: one landing against git's own squash, and `task list` while accepted work waits.

use std::time::Duration;

use crate::console::Console;
use crate::project::Project;
use crate::{median, part_sizes, time};

const FILES: [usize; 2] = [1000, 100_000];
const TRIES: usize = 9;
const ACCEPTED: usize = 30;

pub fn against_git() {
    println!("\n| Files | A landing, ms | `git merge --squash` and `git commit`, ms | |\n|---|---|---|---|");
    for files in part_sizes(&FILES) {
        let project = Project::with_files(files);
        let mut console = Console::open(&project.scratch);
        console.shows("online");
        // Interleaved, since the machine's speed drifts.
        let (landings, squashes): (Vec<_>, Vec<_>) =
            (1..=TRIES).map(|number| (land(&project, &mut console, number), squash(&project, number))).unzip();
        let (landing, squash) = (median(landings), median(squashes));
        println!("| {files} | {landing:.1} | {squash:.1} | {:.2} × |", landing / squash);
    }
}

pub fn listing() {
    let projects = [0, ACCEPTED].map(|accepted| {
        let project = Project::with_files(FILES[0]);
        (1..=accepted).for_each(|number| project.accept_task(number));
        (accepted..ACCEPTED).for_each(|_| project.cli("shop", &["task", "add", "--as", "lead", "Work"]));
        // A warm-up, since the first listing after work is accepted does more than later ones.
        project.scratch.run(&["task", "list"]);
        project
    });
    let list = |project: &Project, number| {
        project.commit("shop", &format!("main{number}"));
        time(|| project.scratch.run(&["task", "list"]))
    };
    let (none, many): (Vec<_>, Vec<_>) =
        (0..TRIES).map(|number| projects.each_ref().map(|project| list(project, number)).into()).unzip();
    assert_eq!(projects[1].scratch.run(&["task", "list"]).matches("(accepted").count(), ACCEPTED);
    let (none, many) = (median(none), median(many));
    println!("\n| ms | No accepted task | {ACCEPTED} accepted tasks | |\n|---|---|---|---|");
    println!("| `task list` after a commit on main | {none:.1} | {many:.1} | {:.2} × |", many / none);
}

/// From the key to "Landed", with the base a commit ahead of the work.
fn land(project: &Project, console: &mut Console, number: usize) -> Duration {
    project.accept_task(number);
    project.commit("shop", &format!("before-landing{number}"));
    let review = format!("rev-{number:03}");
    console.press(&format!(":land {review}"));
    // The commit sets the console looking for work that was merged by hand, which must not be timed.
    console.rest(2000);
    let pressed = console.press("\r");
    let landing = console.shows(&format!("Landed {review} in main")) - pressed;
    project.wait_for_jobs(console);
    landing
}

fn squash(project: &Project, number: usize) -> Duration {
    let branch = format!("plain{number}");
    project.git("work", &["switch", "--quiet", "--create", &branch, "main"]);
    project.commit("work", &branch);
    project.commit("shop", &format!("before-squash{number}"));
    // The same pause as before a landing, since git rereads any file that is as new as its index.
    std::thread::sleep(Duration::from_secs(2));
    time(|| {
        project.git("shop", &["merge", "--quiet", "--squash", &branch]);
        project.git("shop", &["commit", "--quiet", "--message", "Squashed"]);
    })
}
