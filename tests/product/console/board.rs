//! The Board: the person's side of tasks, blockers and decisions.

use crate::support::*;

#[test]
fn the_person_adds_edits_reorders_assigns_and_drops() {
    let team = Team::of(&["mika"]);
    let console = team.console();
    console.sees("1 online").command("task Rotate keys").sees("0/1 tasks done");
    console.keys("3A").paste("消費税 // role qa\nRound **down**").keys("\r").sees_row(&["tsk-002 消費税", "any qa"]);
    console.sees("nobody online has the role qa").keys("jK");
    team.until("task list", "/tasks/0/id", "tsk-002");
    console.sees("Round down").keys("r").sees("消費税 // role qa").keys("!\r").sees("Round down!");
    assert_eq!(team.json("task show 2")["task"]["role"], "qa");

    console.keys("j@mika\r").sees_row(&["tsk-001 Rotate keys", "mika"]);
    team.ok("read --as mika").has("Rotate keys");
    console
        .keys("x")
        .sees("Drop tsk-001 Rotate keys? mika is told.")
        .keys("y")
        .sees("Dropped (1)")
        .sees("0/1 tasks done");
}

#[test]
fn a_refused_task_stays_in_its_field() {
    let team = Team::of(&["mika"]);
    team.ok("task add first --as mika");
    team.ok("task add second --after 1 --as mika");
    let console = team.console();
    console
        .sees("0/2 tasks")
        .command("task Docs // for mikka")
        .sees("Did you mean mika?")
        .sees(":task Docs // for mikka");
    console.escape().keys("3").sees("waits for tsk-001").keys("r // after 2\r").sees("✗").sees("first // after 2");
    assert_eq!(team.json("task show 1")["task"]["after"], json!([]));
}

#[test]
fn the_request_that_holds_most_comes_first_and_its_task_leads_to_it() {
    let team = Team::of(&["mika", "ren"]);
    for task in ["alone --for ren", "base --for mika", "middle --after 2", "last --after 3"] {
        team.ok(&format!("task add {task} --as mika"));
    }
    team.ok("plan submit --task 1 --as ren 'The older plan'");
    team.ok("plan submit --task 2 --as mika 'The newer plan'");
    let console = team.console();
    console.sees("holds 2 tasks").keys("w").sees_row(&["pln-002 r1 ·", "1 of 2"]);
    console.keys("3").sees("waits for you: pln-001 r1").keys("\r").sees("pln-001 r1 ·");
}

#[test]
fn a_long_group_is_folded_until_asked() {
    let team = Team::of(&["mika"]);
    for number in 1..=14 {
        team.ok(&format!("task add job-{number} --as mika"));
    }
    let console = team.console();
    console.sees("0/14 tasks").keys("3").sees("Ready (14)").sees("… 2 more").keys("G\r").sees("job-14");
}

#[test]
fn the_person_clears_blockers_and_overrules_decisions_on_the_board() {
    let team = Team::of(&["mika", "ren"]);
    team.ok("blockers --as mika 'staging is down'");
    team.ok("status --as ren --assignment tokens --next tests --stuck lifetimes");
    team.ok("decide --as ren zod 3.0");
    team.ok("decide --as ren Zod 4.0 --why types");
    team.pass_minutes(7);
    let console = team.console();
    console
        .keys("3")
        .sees("for 7m")
        .sees("types · was 3.0")
        .sees("lifetimes (wants help)")
        .sees_row(&["next", "tests"]);

    console.keys("rIt is up again\r").sees("Cleared the blocker").stops_seeing("staging is down");
    console.keys("r4.1.8 // the client needs it\r").sees("Zod = 4.1.8  by you");
    team.run("read --as mika").says("It is up again").says("in place of 4.0");
    team.fails("decide --as ren zod 5", 55);
    assert_eq!(team.json("project status")["decisions"][0]["by"], "user");
}

#[test]
fn the_right_pane_has_only_what_there_is_to_say() {
    let team = Team::of(&["mika", "ren"]);
    team.ok("claim --as mika a b");
    let console = team.console();
    console.keys("3").sees_settled("adds one").does_not_see("╭").does_not_see("switch pane");
    console.keys("\t").sees_settled("adds one").keys("j").sees_row(&["▸", "mika b"]);
    team.ok("task add Rotate --as mika");
    team.ok("task take 1 --as mika");
    console.sees("Doing (1)").keys("g").sees("added by").does_not_see("Project").does_not_see("● ");
    team.ok("status --as ren --current docs");
    console.sees("● ren").sees_row(&["now", "docs"]).does_not_see("● mika");
}
