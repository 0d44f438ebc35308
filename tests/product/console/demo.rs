//! `telepathy-tui --demo`, whose scripted agents react to the person.

use crate::support::*;

#[test]
fn the_demo_reacts_to_approvals_messages_and_shutdown() {
    let team = Team::of(&[]);
    let scratch = team.home().join("tmp");
    std::fs::create_dir(&scratch).unwrap();
    let console = Console::open(&team, &[TUI, "--demo"], (150, 50), &[("TMPDIR", scratch.to_str().unwrap())]);
    console
        .sees("you imported 4 tasks")
        .sees("3 online")
        .sees("pln-001 r1")
        .answer("Estimate", "r")
        .keys("Add a rollback\r");
    console.sees_settled("From your feedback").reads_to_the_end().keys("a").sees("Approved pln-001");
    console.keys("1").sees("pln-001 is approved. Starting");
    console.keys("i@codex-t3 thanks\r").sees("Understood").escape();
    console.keys("Ss").sees("3 of 3 confirmed").escape();
    console.quit();
    assert!(!team.mailbox().exists());
    assert_eq!(std::fs::read_dir(scratch).unwrap().count(), 0, "the temporary mailbox is removed");
}

#[test]
fn the_demo_takes_a_task_through_a_repair_and_a_send_back_to_landing() {
    let team = Team::of(&[]);
    let console = Console::open(&team, &[TUI, "--demo"], (150, 50), &[]);
    // Round 1 fails the check, and goes back to its author by itself.
    let open = |round: u32| {
        console.keys("1").sees_row(&["codex-t1 handed in", &format!("round {round}")]);
        console.keys("/kind:review sessions テーブル\r").sees(&format!("round {round}"));
    };
    open(2);
    console.sees_settled("✓ sh check.sh passed on main").sees("After 1 repair").sees("holds 1 task");
    console.keys("]").sees_settled("1/1 viewed").sees("-- rollback").keys("rAdd an index\r");
    open(3);
    console.sees("changed since round 2").keys("]").sees_settled("From your review: Add an index");
    console.sees("a accept and land").keys("a").sees("1/4 tasks done");
    console.keys("1").sees("landed codex-t1's").sees("2 online");
    console.command("task Tidy up").sees("claude-t5");
    console.quit();
}
