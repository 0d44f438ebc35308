//! A check in the console: watching it run, repairing after it fails, landing and reverting.

use super::*;

#[test]
fn a_check_is_watched_while_it_runs_and_one_key_lands_the_work() {
    let team = working_in_feat();
    let console = team.console();
    console
        .command(r"check printf 'first \033[2J\n'; while [ -d ~ ] && [ ! -e ~/go ]; do sleep 0.02; done; echo last-$?");
    console.sees("outside their sandboxes").keys("y").sees("The check runs before your review");
    console.command("landing merge").sees("Landing is merge");
    team.write("feat/b.txt", "new\n");
    hand_in(&team, "feat");

    console.sees_row(&["checking rev-001", "online"]).keys("2").sees("Nothing needs you");
    console.keys("3g").sees("being checked, before its review").sees("▎ first ");
    console.keys("t").sees("It is running");
    team.write("go", "");
    console.sees("last-0").sees("✓ It passed").keys("q");

    team.write("shop/c.txt", "later\n");
    commit(&team, "shop");
    console.opens("passed on main").sees("main has moved by 1 commit since");
    console.keys("]").sees_settled("1/1 viewed").sees("a accept and land").keys("a").sees("Landed rev-001 in main");
}

#[test]
fn after_a_repair_in_the_queue_only_the_repair_is_shown() {
    let team = working_in_feat();
    team.write("feat/a.txt", LINES.replace("two", "mine"));
    team.write("feat/b.txt", "added\n");
    hand_in(&team, "feat");
    let console = team.console();
    console.opens("This is not checked. :check COMMAND sets a check");
    console.command("check test -e c.txt || ! test -e b.txt").sees("When should it run?").keys("jy");
    console.sees("runs after accepting").keys("]").sees("1/2 viewed").keys("]").sees_settled("2/2 viewed").keys("a");
    console.opens("(●) Land it in main, and from now on whatever I accept").keys("a");

    team.until("review show rev-001", "/review/state", "changes_requested");
    team.write("feat/c.txt", "the repair\n");
    hand_in(&team, "feat");
    console.opens("1 file changed since round 1").sees("c.txt").does_not_see("a.txt");
    console.keys("]").sees_settled("3/3 viewed").sees("the repair").keys("a").sees("Landed rev-001 in main");
}

#[test]
fn a_revert_names_what_depends_on_it_and_waits_for_y() {
    let team = working_in_feat();
    team.ok("task add Document --after 1 --as mika");
    team.person("landing merge");
    team.write("feat/b.txt", "new\n");
    hand_in(&team, "feat");
    team.approve("rev-001");
    let console = team.console();
    console.command("revert rev-009").sees("there is no review rev-009");
    console.command("revert tsk-001").sees("Later work depends on it: tsk-002 Document").keys("n");
    console.stops_seeing("Later work");
    assert_eq!(team.json("task show 1")["task"]["state"], "done");
    console.command("revert rev-001").sees("reopen tsk-001").keys("y").sees("Landed rev-002 in main");
    assert!(!team.home().join("shop/b.txt").exists());
}
