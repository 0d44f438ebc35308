//! How the real programs behave as the mailbox and the team grow. Prints Markdown tables.
//!
//! `cargo bench` runs everything, and `cargo bench -- 10000 100000` does so with mailboxes of those sizes. A name from
//! [`PARTS`] runs only that part. A number after it is the files for `landing`, the former members for `lived-in`, and
//! the minutes for `soak`.
#![allow(clippy::unwrap_used, clippy::panic, reason = "a benchmark that cannot measure has to stop")]

mod autopilot;
mod console;
mod landing;
mod lived_in;
mod messages;
mod project;
mod queue;
mod review;
mod scratch;
mod soak;
mod tasks;
mod teams;
mod whole_loop;

use std::time::{Duration, Instant};

const PARTS: [(&str, fn()); 11] = [
    ("landing", landing::against_git),
    ("accepted", landing::listing),
    ("queue", queue::drain),
    ("flood", queue::flood),
    ("lived-in", lived_in::run),
    ("review", review::run),
    ("tasks", tasks::run),
    ("import", tasks::import),
    ("teams", teams::run),
    ("autopilot", autopilot::run),
    ("soak", soak::run),
];
/// Typed to time keystrokes. Nothing else on screen has these letters in a row.
const LETTERS: &str = "zqxjzqxjzqxjzqxjzqxjzqxjzqxjzq";

fn main() {
    if std::env::args().any(|argument| argument == lived_in::host::ARGUMENT) {
        return lived_in::host::serve();
    }
    if let Some(part) = named_part() {
        return part();
    }
    messages::run();
    for (_, part) in PARTS {
        part();
    }
}

fn named_part() -> Option<fn()> {
    PARTS.into_iter().find(|(name, _)| std::env::args().any(|argument| argument == *name)).map(|(_, part)| part)
}

/// A part takes numbers only when it is run by name. In a whole run they count messages.
fn part_sizes(usual: &[usize]) -> Vec<usize> {
    if named_part().is_some() { sizes(usual) } else { usual.to_vec() }
}

/// The numbers on the command line, or else `usual`.
fn sizes(usual: &[usize]) -> Vec<usize> {
    let given: Vec<usize> = std::env::args().filter_map(|argument| argument.parse().ok()).collect();
    if given.is_empty() { usual.to_vec() } else { given }
}

fn time<T>(work: impl FnOnce() -> T) -> Duration {
    let began = Instant::now();
    work();
    began.elapsed()
}

/// In milliseconds.
fn median(times: impl IntoIterator<Item = Duration>) -> f64 {
    let mut times: Vec<Duration> = times.into_iter().collect();
    times.sort();
    times[times.len() / 2].as_secs_f64() * 1e3
}
