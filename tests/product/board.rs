use crate::support::*;

#[test]
fn the_project_needs_a_branch_and_a_known_status() {
    let team = Team::of(&["mika"]);
    team.fails("project update --as mika --pr 41", 52);
    team.fails("project init --as mika --name shop", 2);
    team.ok("project init --as mika --branch feat/auth --name shop");
    team.fails("project update --as mika --status done", 2);
    team.ok("project update --as mika --status on-hold --pr 41");
    team.ok("milestone --as mika 'PR merged'");
    let status = team.json("project status");
    let project = json!({"name": "shop", "branch": "feat/auth", "pr": "41", "repository": null, "status": "on-hold"});
    assert_eq!((&status["project"], &status["milestone"]), (&project, &json!("PR merged")));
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
