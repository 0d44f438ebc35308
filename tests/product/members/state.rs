//! What the roster says of a member follows from recorded facts.

use crate::support::*;

#[test]
fn a_member_that_joins_during_an_emergency_shows_as_stopped() {
    let team = Team::of(&[]);
    team.ok("join aoi --role leader");
    team.ok("shutdown emergency --as aoi 'the tests write to production'");
    team.ok("join mika");
    team.ok("list").has("- mika (member): stopped");
    assert_eq!((&team.member("mika")["stopped"], &team.member("mika")["halt"]), (&json!(true), &Value::Null));
}

#[test]
fn an_assignment_ends_with_its_task_unless_the_member_wrote_it() {
    let team = Team::of(&["mika", "ren"]);
    for name in ["mika", "ren"] {
        team.ok(&format!("task add --as {name} Rotate"));
        team.ok(&format!("task next --as {name}"));
    }
    team.ok("status --as ren --assignment 'tsk-002 and its follow-up'");
    team.ok("task done 1 --as mika Rotated");
    team.ok("task done 2 --as ren Rotated");
    assert_eq!(team.member("mika")["status"]["assignment"], Value::Null);
    assert_eq!(team.member("ren")["status"]["assignment"], "tsk-002 and its follow-up");
}
