//! What Home shows of a task, from its start to its landing.

use super::*;

fn landed_after_a_repair() -> Shop {
    let shop = Shop::new();
    shop.begin("mika");
    shop.run_as("mika", "claim lib.sh").exits(0);
    shop.run_as("mika", "send --to user 'Half way there'").exits(0);
    shop.run_as("mika", "verify -- true").exits(0);
    shop.hand_in("mika", &[("lib.sh", "price() { echo 99; }\n")]);
    shop.tick();
    shop.hand_in("mika", &[("lib.sh", "price() { echo 100; }\ntax() { echo 10; }\n")]);
    shop.approve("rev-001");
    shop
}

#[test]
fn routine_steps_are_one_line_that_opens_and_the_task_is_named_in_full_once() {
    let shop = landed_after_a_repair();
    let console = shop.console();
    console.resize(150, 42);
    console.sees_row(&["✓", "landed mika's rev-001 in main as", "tsk-001"]).sees("Half way there");
    console.sees_row(&["▸ mika on tsk-001 Work of mika", "steps"]);
    console.sees_row(&["✗", "sent back mika's rev-001 round 1: tsk-001"]).sees("its check failed with exit 3");
    console.sees("handed in rev-001 round 2").does_not_see("claimed lib.sh");
    assert_eq!(console.screen().matches("tsk-001 Work of mika").count(), 1, "{}", console.screen());

    console.keys("/will do\r").sees_row(&["▌", "▸ mika on tsk-001"]);
    console.keys("\r").sees("claimed lib.sh").sees("verify").sees("round 1 (1 file +1 -1), to be checked");
}

#[test]
fn search_finds_a_landing_by_its_commit_and_leads_to_a_folded_step() {
    let shop = landed_after_a_repair();
    let commit = shop.git("-C shop rev-parse --short=7 main");
    let console = shop.console();
    for term in [commit.trim(), "landed"] {
        console.keys(&format!("/{term}")).sees("1 hit,").keys("\r").stops_seeing("1 hit,").sees_row(&["▌", "landed"]);
    }
    console.keys("/claimed lib\r").sees_row(&["▌", "mika claimed lib.sh"]);
}
