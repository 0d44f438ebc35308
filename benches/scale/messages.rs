//! What sending, searching, hooks and the console cost as the history and the team grow.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::Stdio;
use std::time::{Duration, Instant};

use crate::console::Console;
use crate::scratch::{RARE_WORDS, Scratch, program};
use crate::{LETTERS, median, sizes, time};

const SIZES: [usize; 3] = [10_000, 100_000, 1_000_000];
const TEAM_SIZES: [usize; 2] = [10, 100];

pub fn run() {
    println!(
        "| Messages | Members | Direct send, ms | Start-up, ms | Keystroke, ms | Memory, MB |\n|---|---|---|---|---|---|"
    );
    let (mut rows, mut largest) = (Vec::new(), None);
    for messages in sizes(&SIZES) {
        let scratch = largest.insert(Scratch::with_history(messages));
        for members in TEAM_SIZES {
            scratch.grow_team(members);
            let row = growth(scratch, members);
            println!("| {messages} | {members} | {} |", row.map(|figure| format!("{figure:.1}")).join(" | "));
            rows.push(row);
        }
    }
    let (Some(scratch), Some(first), Some(last)) = (largest, rows.first(), rows.last()) else { return };
    let ratios: Vec<String> = first.iter().zip(last).map(|(first, last)| format!("{:.2} ×", last / first)).collect();
    println!("| Growth | | {} |\n\n| At the largest size | ms | |\n|---|---|---|", ratios.join(" | "));
    searches(&scratch);
    hook(&scratch);
    responsiveness(&scratch);
}

fn growth(scratch: &Scratch, members: usize) -> [f64; 4] {
    let start_up = median((0..15).map(|_| {
        let began = Instant::now();
        Console::open(scratch).shows(&format!("unread 49 of {members}")) - began
    }));
    let mut console = Console::open(scratch);
    let keystroke = median(console.keystrokes("i", LETTERS));
    let send = median((0..60).map(|_| {
        console.rest(30);
        time(|| scratch.run(&["send", "--as", "m0", "--to", "m1", "a direct message"]))
    }));
    [send, start_up, keystroke, console.resident_megabytes()]
}

/// Our figure is for the whole process, and the scan's is for the query alone.
fn searches(scratch: &Scratch) {
    let database = scratch.database();
    for term in RARE_WORDS {
        let count = "SELECT count(*) FROM messages WHERE instr(text, ?)";
        let scan =
            median((0..5).map(|_| time(|| database.query_row(count, [term], |row| row.get::<_, i64>(0)).unwrap())));
        let search = median(
            (0..15).map(|_| time(|| assert!(scratch.run(&["history", "--as", "m1", "--search", term]).contains(term)))),
        );
        println!("| Search for {term} | {search:.1} | {:.3} × a table scan ({scan:.0} ms) |", search / scan);
    }
}

fn hook(scratch: &Scratch) {
    let fire = |program: &Path, event: &str| {
        let mut command = scratch.command(program, &["hook", "claude", event]);
        let input = r#"{"session_id": "s1", "tool_name": "Read", "tool_input": {"file_path": "a.rs"}}"#;
        let mut child = command.env("TELEPATHY_NAME", "hooked").stdin(Stdio::piped()).spawn().unwrap();
        let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
        child.wait_with_output().unwrap().stdout
    };
    let (telepathy, _console) = (program("telepathy"), Console::open(scratch));
    assert!(!fire(&telepathy, "SessionStart").is_empty());
    for event in ["PreToolUse", "PostToolUse"] {
        let pairs = (0..200).map(|_| {
            [&*telepathy, Path::new("/bin/true")].map(|program| time(|| assert!(fire(program, event).is_empty())))
        });
        let (hooks, floors): (Vec<_>, Vec<_>) = pairs.map(|[hook, floor]| (hook, floor)).unzip();
        let (hook, floor) = (median(hooks), median(floors));
        println!("| {event} hook with nothing to say | {hook:.1} | {:.1} × /bin/true |", hook / floor);
    }
}

fn responsiveness(scratch: &Scratch) {
    let mut console = Console::open(scratch);
    let after_idle = (0..9).map(|number| {
        console.rest(1500);
        let (began, text) = (Instant::now(), format!("after idle {number}"));
        scratch.run(&["send", "--as", "m0", "--to", "m1", &text]);
        console.shows(&text) - began
    });
    report("Send to screen, after idle", after_idle.collect());
    report(
        "Approval key to the agent's release",
        (0..9).map(|number| approval(scratch, &mut console, number)).collect(),
    );
    let huge = ["- ", "認証 ", "a\n"];
    let openings = huge.iter().enumerate().map(|(number, unit)| open_huge_plan(scratch, &mut console, number, unit));
    report("Opening a plan of 1 MiB", openings.collect());
    // No index holds one or two ASCII letters, so these start with scans.
    report("Keystroke while searching", console.keystrokes("1/", LETTERS));
    std::thread::scope(|scope| {
        let send = |name| (0..250).for_each(|_| drop(scratch.run(&["send", "--as", name, "--to", "m1", "burst"])));
        let senders = ["m2", "m3", "m4", "m5"].map(|name| scope.spawn(move || send(name)));
        let mut times = Vec::new();
        while !senders.iter().all(|sender| sender.is_finished()) {
            times.extend(console.keystrokes("i", LETTERS));
        }
        report("Keystroke in a burst of 1,000 messages", times);
    });
}

fn approval(scratch: &Scratch, console: &mut Console, number: usize) -> Duration {
    let title = format!("plan number {number}");
    let mut agent = scratch.cli(&["plan", "submit", "--as", "m0", "--wait", &title]).spawn().unwrap();
    open_plan(console, &title);
    console.rest(400);
    let pressed = console.press("a");
    assert!(BufReader::new(agent.stdout.take().unwrap()).lines().any(|line| line.unwrap().contains("pproved")));
    let released = pressed.elapsed();
    assert!(agent.wait().unwrap().success());
    console.rest(100);
    released
}

fn open_huge_plan(scratch: &Scratch, console: &mut Console, number: usize, unit: &str) -> Duration {
    let title = format!("huge plan {number}");
    std::fs::write(scratch.home().join("plan.md"), unit.repeat(1_000_000 / unit.len())).unwrap();
    let submit = ["plan", "submit", "--as", "m0", "--wait", "--title", &title, "--file", "plan.md"];
    let agent = scratch.cli(&submit).spawn().unwrap();
    let opening = open_plan(console, &title);
    console.press("G");
    console.rest(400);
    console.press("a");
    assert!(agent.wait_with_output().unwrap().status.success());
    opening
}

/// Waits for the plan by its title, since the screen may still show the one before.
fn open_plan(console: &mut Console, title: &str) -> Duration {
    console.press("1");
    console.shows(&format!("r1: {title}"));
    let pressed = console.press("w");
    console.shows("has waited") - pressed
}

fn report(what: &str, times: Vec<Duration>) {
    let worst = times.iter().max().unwrap().as_secs_f64() * 1e3;
    println!("| {what} | {:.1} | worst {worst:.1} ms |", median(times));
}
