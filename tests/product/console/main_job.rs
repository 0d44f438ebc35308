//! The whole job, with the person at the real console and the agents in real processes.

use crate::support::*;

#[test]
fn the_leader_watches_approves_and_shuts_down() {
    let team = Team::of(&[]);
    let console = team.console();
    console.sees("telepathy join NAME");

    team.ok("join mika --role reviewer");
    team.ok("join ren");
    console.sees_row(&["● mika", "reviewer"]).sees("2 online");

    // While another view is open, nothing is read, and the badges count.
    console.keys("2").sees("Nothing needs you");
    team.ok("send --as mika --to ren 認証トークンの型を変えました");
    team.ok("send --as mika --to user 'Ready for review'");
    console.sees("2 unread (1 to you)");
    console.keys("1").sees("2 new").sees("認証トークンの型を変えました").stops_seeing("unread");

    console.keys("i@ren take the migration\r").sees_row(&["you → ren", "✓"]).escape();
    assert_eq!(team.read("ren"), ["認証トークンの型を変えました", "take the migration"]);

    let first = team.block("ren", "plan submit --wait --title Migration 'Drop the old column'");
    console.sees("needs you").answer("Drop the old column", "r").sees("Request changes").keys("Keep it for a week\r");
    first.finish().exits(4).says("changes_requested").says("Keep it for a week");

    let mut second = team.block("ren", "plan submit --wait --json --revises pln-001 'Drop it next week'");
    console.sees("pln-001 r2").reads("Drop it next week");
    assert!(second.is_running());
    console.keys("a");
    let plan = &second.finish().exits(0).json()["plan"];
    assert_eq!((&plan["state"], &plan["revision"]), (&json!("approved"), &json!(2)));

    team.ok("blockers --as mika 'staging is down'");
    team.ok("decide --as ren zod 4.1.8");
    team.ok("status --as ren --current migrating --stuck 'type error'");
    console.keys("1").sees("▲ mika staging is down").sees("zod = 4.1.8  by ren").sees("stuck: type error");

    let waiting = team.block("mika", "wait");
    console.keys("Ss").sees("Roll call, shut down: 0 of 2 confirmed");
    waiting.finish().exits(5).says("Shutting down");
    console.sees("mika seen").sees("ren pending");
    team.ok("shutdown confirm --as mika");
    team.ok("shutdown confirm --as ren");
    console.sees("2 of 2 confirmed");
    console.quit();
}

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
    console.reads("From your feedback").reads_to_the_end().keys("a").sees("Approved pln-001");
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
    console.reads("✓ sh check.sh passed on main").sees("After 1 repair").sees("holds 1 task");
    console.keys("]").reads("1/1 viewed").sees("-- rollback").keys("rAdd an index\r");
    open(3);
    console.sees("changed since round 2").keys("]").reads("From your review: Add an index");
    console.sees("a accept and land").keys("a").sees("1/4 tasks done");
    console.keys("1").sees("landed codex-t1's").sees("2 online");
    console.command("task Tidy up").sees("claude-t5");
    console.quit();
}
