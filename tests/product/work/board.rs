//! What agents put on the board: the project and blockers.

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
fn each_blockers_call_replaces_that_members_list() {
    let team = Team::of(&["mika", "ren"]);
    team.ok("blockers --as ren theirs");
    team.ok("blockers --as mika one two");
    assert_eq!(column(&team.json("blockers --as mika two three")["blockers"], "text"), ["two", "three"]);
    assert_eq!(team.json("blockers --as mika --clear")["blockers"], json!([]));
    assert_eq!(column(&team.json("blockers --as ren")["blockers"], "text"), ["theirs"]);
}
