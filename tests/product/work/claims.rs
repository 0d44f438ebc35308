//! Claims on files and folders.

use crate::support::*;

fn claimed(team: &Team) -> Vec<String> {
    column(&team.json("claims")["claims"], "path")
}

#[test]
fn the_first_claim_wins_however_a_path_is_spelled_and_across_worktrees() {
    let team = Team::of(&["mika", "ren"]);
    let shop = team.repository("shop");
    team.repository("other");
    team.add_worktree("side");
    team.write("shop/src/auth/a.rs", "");
    std::os::unix::fs::symlink("src/auth", shop.join("link")).unwrap();
    team.run_in("shop/src", "claim --as mika auth/ --issue #41").exits(0).says("src/auth · main · #41");

    for path in ["src", ".", "./src/x/../auth/new.rs", "link/a.rs", &format!("{}/src/auth", shop.display())] {
        team.run_in("shop", &format!("claim --as ren free.rs {path}")).exits(54).says("mika claimed first");
    }
    team.run_in("side", "claim --as ren src/auth/a.rs").exits(54);
    team.run_in("shop", "claim --as ren ../elsewhere").exits(2);
    assert_eq!(claimed(&team), ["src/auth"]);
    team.run_in("shop", "claim --as ren src/authors.rs").exits(0);
    team.run_in("other", "claim --as ren src/auth").exits(0);
}

#[test]
fn the_leader_reassigns() {
    let team = Team::of(&["aoi --role leader", "mika", "ren"]);
    team.ok("claim --as mika src");
    team.fails("claim --as ren --for ren src", 55);
    team.ok("claim --as aoi --for ren src");
    team.run("read --as mika").says("src goes to ren");
    team.person("assign mika src").has("Changed the claim");
    assert_eq!(column(&team.json("claims")["claims"], "member"), ["mika"]);
}

#[test]
fn claims_end_on_release_leave_a_confirmed_shutdown_or_half_an_hour_offline() {
    let team = Team::of(&["aoi --role leader", "a", "b", "c", "d"]);
    ["a", "b", "c", "d"].iter().for_each(|name| drop(team.ok(&format!("claim --as {name} {name}.rs"))));
    team.fails("release --as a b.rs", 52);
    team.ok("release --as a a.rs");
    team.ok("leave --as b");
    drop(team.start_waiting("c", "wait"));
    team.pass_minutes(29);
    team.ok("shutdown announce --as aoi");
    assert_eq!(claimed(&team), ["c.rs", "d.rs"]);
    team.ok("shutdown confirm --as d");
    team.pass_minutes(1);
    assert!(claimed(&team).is_empty());
}

#[test]
fn days_offline_cost_no_task_or_plan_and_claims_come_back_unless_taken() {
    let team = Team::in_repository(&["ren", "sora"]);
    let mika = Session::joined(&team, "claude", "mika");
    for line in ["task add Keys", "task next", "claim docs tax.rs", "plan submit --task 1 --path src Rotate"] {
        mika.shell(line).exits(0);
    }
    team.ok("claim --as sora sora.rs");
    team.approve("Rotate").has("Approved");
    mika.hook("SessionEnd", json!({"reason": "other"}));
    team.pass_minutes(3 * 24 * 60);
    team.ok("claim --as ren docs/guide.md");
    assert_eq!(claimed(&team), ["docs/guide.md"]);

    mika.hook("SessionStart", json!({"source": "resume"})).has("ren claimed docs/guide.md").has("[approved]");
    team.ok("whoami --as sora");
    assert_eq!(claimed(&team), ["docs/guide.md", "sora.rs", "src", "tax.rs"]);
    let task = team.json("task show 1")["task"].take();
    assert_eq!((&task["state"], &task["owner"]), (&json!("doing"), &json!("mika")));
}

#[test]
fn claims_ignore_case_where_the_disk_does() {
    let team = Team::in_repository(&["mika", "ren"]);
    let respelled = team.home().join(".GIT");
    team.ok("claim --as mika src/Äuth");
    if !respelled.exists() {
        team.ok("claim --as ren SRC/äuth/new.rs");
        team.ok("release --as ren");
        // telepathy concludes that a disk ignores case if `.GIT` and `.git` are one folder.
        std::os::unix::fs::symlink(".git", respelled).unwrap();
    }
    team.fails("claim --as ren SRC/äuth/new.rs", 54);
    team.ok("release --as mika src/äuth");
    team.ok("claim --as ren SRC/äuth/new.rs");
}
