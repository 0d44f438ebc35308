//! Whether a console leaks while 20 agents at once go through the whole loop.

use std::path::Path;
use std::time::{Duration, Instant};

use crate::part_sizes;
use crate::scratch::Scratch;
use crate::whole_loop::{Agents, WholeLoop};

const MINUTES: usize = 10;
const AGENTS: Agents = Agents { at_once: 20, thinking_seconds: 6, changing: 1, failing: 4 };
/// The run is cut into this many parts. The first warms up, and the second and the last are compared.
const PARTS: u32 = 10;
const BETWEEN_SAMPLES: Duration = Duration::from_secs(1);
/// Long enough for the connections of the last jobs to close.
const REST_MILLIS: u64 = 15_000;
const FIGURES: [(&str, usize); 7] = [
    ("Agents", 0),
    ("Console's memory, MB", 1),
    ("Open descriptors", 0),
    ("Threads", 0),
    ("Child processes", 0),
    ("Zombies among them", 0),
    ("Mailbox's folder, MB", 1),
];

type Sample = [f64; FIGURES.len()];

pub fn run() {
    let minutes = part_sizes(&[MINUTES])[0];
    let scratch = Scratch::kept_as("soak");
    let mut work = WholeLoop::start(&scratch, &scratch.make_repository(), &AGENTS, 0);
    let part = Duration::from_mins(minutes as u64) / PARTS;
    let parts = Vec::from_iter((0..PARTS).map(|_| keep_working(&mut work, &scratch, part)));
    work.finish(0);
    work.console.rest(REST_MILLIS);
    let [start, end, at_rest] = [parts[1], parts[parts.len() - 1], sample(&work, &scratch)];
    println!("\n| Over {minutes} min | Start | End | At rest afterwards |\n|---|---|---|---|");
    for (index, (what, digits)) in FIGURES.into_iter().enumerate() {
        println!("| {what} | {:.digits$} | {:.digits$} | {:.digits$} |", start[index], end[index], at_rest[index]);
    }
    let (landed, repaired) = (work.count("landings"), work.count("rounds WHERE defect NOT NULL"));
    println!("\n{landed} tasks landed, {repaired} of them after a failed check and a repair.");
}

/// Returns the median of each figure, since jobs come and go.
fn keep_working(work: &mut WholeLoop<'_>, scratch: &Scratch, duration: Duration) -> Sample {
    let (began, mut samples) = (Instant::now(), Vec::new());
    while began.elapsed() < duration {
        let next = Instant::now() + BETWEEN_SAMPLES;
        while Instant::now() < next {
            work.step(usize::MAX);
        }
        samples.push(sample(work, scratch));
    }
    std::array::from_fn(|figure| {
        samples.sort_by(|one, other| one[figure].total_cmp(&other[figure]));
        samples[samples.len() / 2][figure]
    })
}

fn sample(work: &WholeLoop<'_>, scratch: &Scratch) -> Sample {
    let children = work.console.states_of_children();
    [
        work.count("runs WHERE state != 'ended'") as f64,
        work.console.resident_megabytes(),
        work.console.count_in_proc("fd") as f64,
        work.console.count_in_proc("task") as f64,
        children.len() as f64,
        children.iter().filter(|state| *state == "Z").count() as f64,
        bytes_in(&scratch.home().join("mailbox")) as f64 / f64::from(1 << 20),
    ]
}

/// A file may go while it is counted.
fn bytes_in(folder: &Path) -> u64 {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let sizes = entries.filter_map(|entry| {
        entry.metadata().ok().map(|file| if file.is_dir() { bytes_in(&entry.path()) } else { file.len() })
    });
    sizes.sum()
}
