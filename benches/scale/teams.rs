//! What watching twenty quiet teams costs an idle console. Both consoles run at once, so they share the machine's mood.

use std::time::Duration;

use crate::console::Console;
use crate::stage::Stage;

const OTHER_TEAMS: usize = 20;
const IDLE: Duration = Duration::from_mins(1);

pub fn run() {
    let stages = [0, OTHER_TEAMS].map(|others| {
        let mut stage = Stage::with_history(10_000);
        stage.grow(10);
        for team in 0..others {
            let mailbox = format!("--mailbox=team{team}");
            for name in ["a", "b", "c"] {
                stage.run(&[&mailbox, "join", name]);
            }
        }
        stage
    });
    let mut consoles = stages.each_ref().map(Console::open);
    consoles[1].shows("team0");
    for console in &mut consoles {
        console.rest(3000);
    }
    let before = consoles.each_ref().map(Console::cpu_time);
    std::thread::sleep(IDLE);
    let cpu = [0, 1].map(|index| (consoles[index].cpu_time() - before[index]).div_duration_f64(IDLE) * 100.0);
    let memory = consoles.each_ref().map(Console::resident_megabytes);
    println!("\n| Idle console | One team | And {OTHER_TEAMS} quiet ones | Growth |\n|---|---|---|---|");
    for (what, [alone, watching]) in [("CPU, %", cpu), ("Memory, MB", memory)] {
        println!("| {what} | {alone:.2} | {watching:.2} | {:.2} × |", watching / alone);
    }
}
