//! What watching twenty quiet teams costs an idle console.

use crate::console::{Console, idle_cpu_percent};
use crate::scratch::Scratch;

const OTHER_TEAMS: usize = 20;

pub fn run() {
    let scratches = [0, OTHER_TEAMS].map(|others| {
        let mut scratch = Scratch::with_history(10_000);
        scratch.grow_team(10);
        for team in 0..others {
            let mailbox = format!("--mailbox=team{team}");
            for name in ["a", "b", "c"] {
                scratch.run(&[&mailbox, "join", name]);
            }
        }
        scratch
    });
    let mut consoles = scratches.each_ref().map(Console::open);
    consoles[1].shows("team0");
    for console in &mut consoles {
        console.rest(3000);
    }
    let cpu = idle_cpu_percent(&consoles);
    let memory = consoles.each_ref().map(Console::resident_megabytes);
    println!("\n| Idle console | One team | And {OTHER_TEAMS} quiet ones | Growth |\n|---|---|---|---|");
    for (what, [alone, watching]) in [("CPU, %", cpu), ("Memory, MB", memory)] {
        println!("| {what} | {alone:.2} | {watching:.2} | {:.2} × |", watching / alone);
    }
}
