//! CPU time in a mailbox that has been lived in, against a new one with the same team.
//!
//! `BENCH_KEEP=FOLDER` keeps the mailboxes there and uses them again, which saves minutes while profiling.

mod history;
pub mod host;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use serde_json::json;

use crate::console::Console;
use crate::scratch::Scratch;
use crate::{median, part_sizes};
use host::Host;

/// As many again were started and ended by autopilot.
const FORMER_MEMBERS: usize = 1000;
const RECENT_MESSAGES: usize = 240;
const IDLE: Duration = Duration::from_secs(30);
const ROUNDS: usize = 5;
const RUNS: usize = 10;
const KEYS: usize = 30;

struct Team {
    // Dropped before `scratch`, so that they end before its folder goes.
    console: Option<Console>,
    members: Vec<Host>,
    repository: PathBuf,
    scratch: Scratch,
    /// The console's CPU time in a second with nothing to do.
    idle: Duration,
    /// Keeps one message from repeating another.
    serial: usize,
}

pub fn run() {
    let former = part_sizes(&[FORMER_MEMBERS])[0];
    let mut teams = std::thread::scope(|scope| {
        let members = [(30, 0), (30, former / 10), (30, former), (3, 0)];
        let building = members.map(|(live, former)| scope.spawn(move || Team::build(live, former)));
        building.map(|thread| thread.join().unwrap())
    });
    for team in &mut teams {
        team.start_working();
    }
    println!(
        "\n| CPU, ms | New | A tenth | Lived in | Growth | New, with 3 | 30 against 3 |\n|---|---|---|---|---|---|---|"
    );
    let busy = teams.each_ref().map(Team::console_cpu);
    std::thread::sleep(IDLE);
    for (team, before) in teams.iter_mut().zip(busy) {
        team.idle = (team.console_cpu() - before).div_f64(IDLE.as_secs_f64());
    }
    print_row("Idle console, each second", teams.each_ref().map(|team| median([team.idle])));
    let mut measure = |what: &str, runs: usize, once: fn(&mut Team) -> Duration| {
        // Interleaved, since the machine's speed drifts.
        let mut times = teams.each_ref().map(|_| Vec::new());
        for _ in 0..ROUNDS * runs {
            for (team, times) in teams.iter_mut().zip(&mut times) {
                times.push(once(team));
            }
        }
        print_row(what, times.map(median));
    };
    measure("Console, a scroll key", 1, Team::scroll);
    measure("Console, each arriving message", 1, Team::receive);
    measure("Prompt hook", RUNS, |team| team.members[0].hook("UserPromptSubmit", json!({"prompt": "Go on"})).cpu_time);
    measure("`brief`", RUNS, |team| team.members[0].run(&["brief"]).cpu_time);
    measure("`list`", RUNS, |team| team.members[0].run(&["list"]).cpu_time);
    measure("`task list`", RUNS, |team| team.members[0].run(&["task", "list"]).cpu_time);
    measure("Broadcast", RUNS, |team| team.broadcast(0).cpu_time);
    measure("`join`", RUNS, Team::join);
    print_row("Console's memory, MB", teams.each_mut().map(|team| team.console().resident_megabytes()));
}

fn print_row(what: &str, [new, tenth, lived_in, three]: [f64; 4]) {
    let (growth, by_size) = (lived_in / new, new / three);
    println!("| {what} | {new:.1} | {tenth:.1} | {lived_in:.1} | {growth:.2} × | {three:.1} | {by_size:.2} × |");
}

impl Team {
    fn build(live: usize, former: usize) -> Self {
        let scratch = Scratch::kept_as(&format!("{live}-{former}"));
        let (repository, built) = (scratch.home().join("shop"), scratch.home().join("built"));
        let start = |seconds_ago| {
            Vec::from_iter((0..live).map(|n| Host::start(&scratch, &repository, &format!("m{n}"), seconds_ago)))
        };
        if !built.exists() {
            eprintln!("Making a mailbox with {live} members and {former} former ones");
            history::make_repository(&scratch);
            history::run_autopilot(&scratch, &repository, former);
            // They are there all year, so every broadcast reaches them.
            let mut members = start(if former == 0 { 0 } else { history::YEAR });
            history::add_memory_items(&mut members[0], "main", "unmerged");
            history::run_former_members(&scratch, &repository, former);
            std::fs::write(built, "").unwrap();
        }
        Self { members: start(0), console: None, repository, scratch, idle: Duration::ZERO, serial: 0 }
    }

    /// Every team has the same claims, and the same latest messages to show and to scroll through.
    fn start_working(&mut self) {
        for member in &mut self.members {
            member.run(&["claim", &format!("src/{}.rs", member.name)]);
        }
        for number in 0..RECENT_MESSAGES {
            self.broadcast(number % self.members.len());
        }
        // The member whose hook is timed has no mail to be given. The others keep all theirs.
        self.members[0].run(&["read", "--discard", "all"]);
        let mut console = Console::open(&self.scratch);
        console.shows(&self.text(self.serial));
        // A first key that only moves would open the digest of the year.
        console.press("G");
        console.rest(2000);
        self.console = Some(console);
    }

    fn text(&self, serial: usize) -> String {
        format!("Run {}, message {serial}.", std::process::id())
    }

    fn broadcast(&mut self, sender: usize) -> host::Outcome {
        self.serial += 1;
        let text = self.text(self.serial);
        self.members[sender].run(&["send", &text])
    }

    const fn console(&mut self) -> &mut Console {
        self.console.as_mut().unwrap()
    }

    fn console_cpu(&self) -> Duration {
        self.console.as_ref().unwrap().cpu_time()
    }

    /// The console's CPU time for one of `count` steps, beyond what it uses when idle.
    fn console_cost(&mut self, count: usize, step: impl Fn(&mut Self)) -> Duration {
        let (began, before) = (Instant::now(), self.console_cpu());
        for _ in 0..count {
            step(self);
            // Longer than the 50 ms between runs of most background jobs, so that no two steps share a run.
            self.console().rest(80);
        }
        let idle = self.idle.mul_f64(began.elapsed().as_secs_f64());
        (self.console_cpu() - before).saturating_sub(idle) / count as u32
    }

    /// Up through messages that the person has not seen.
    fn scroll(&mut self) -> Duration {
        self.console_cost(KEYS, |team| {
            team.console().press_and_wait("k");
        })
    }

    fn receive(&mut self) -> Duration {
        self.console().press("G");
        self.console().rest(200);
        self.console_cost(RUNS, |team| {
            team.broadcast(0);
            let text = team.text(team.serial);
            team.console().shows(&text);
        })
    }

    /// Under a new name, which is then removed so that the team keeps its size.
    fn join(&mut self) -> Duration {
        let joined = host::run(self.scratch.cli(&["join", "visitor"]).current_dir(&self.repository), "");
        host::run(&mut self.scratch.person(&["palette", "remove visitor"]), "");
        joined.cpu_time
    }
}
