//! One session from joining to shutdown, with the person at the console and the agents in real processes.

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
    assert_eq!(team.read_mail("ren"), ["認証トークンの型を変えました", "take the migration"]);

    let first = team.start_waiting("ren", "plan submit --wait --title Migration 'Drop the old column'");
    console.sees("needs you").answer("Drop the old column", "r").sees("Request changes").keys("Keep it for a week\r");
    first.finish().exits(4).says("changes_requested").says("Keep it for a week");

    let mut second = team.start_waiting("ren", "plan submit --wait --json --revises pln-001 'Drop it next week'");
    console.sees("pln-001 r2").sees_settled("Drop it next week");
    assert!(second.is_running());
    console.keys("a");
    let plan = &second.finish().exits(0).json()["plan"];
    assert_eq!((&plan["state"], &plan["revision"]), (&json!("approved"), &json!(2)));

    team.ok("blockers --as mika 'staging is down'");
    team.ok("decide --as ren zod 4.1.8");
    team.ok("status --as ren --current migrating --stuck 'type error'");
    console.keys("1").sees("▲ mika staging is down").sees("zod = 4.1.8  by ren").sees("stuck: type error");

    let waiting = team.start_waiting("mika", "wait");
    console.keys("Ss").sees("Roll call, shut down: 0 of 2 confirmed");
    waiting.finish().exits(5).says("Shutting down");
    console.sees("mika seen").sees("ren pending");
    team.ok("shutdown confirm --as mika");
    team.ok("shutdown confirm --as ren");
    console.sees("2 of 2 confirmed");
    console.quit();
}
