//! A plan's paths: shown before the answer, claimed by it, and enforced by the gate.

use crate::support::*;

fn approve(team: &Team, text: &str) {
    team.approve(text);
    team.until("list --oneline", "/needYou", 0);
}

fn claimed_by(team: &Team, name: &str) -> Vec<String> {
    let mut claims = team.json("claims")["claims"].take();
    claims.as_array_mut().unwrap().retain(|claim| claim["member"] == name);
    column(&claims, "path")
}

#[test]
fn paths_and_overlaps_stand_above_the_text_and_approval_claims_the_free_ones() {
    let team = Team::in_repository(&["mika", "ren", "sora"]);
    team.ok("claim --as ren docs/api.md");
    team.ok("claim --as mika notes");
    team.write("src/auth/mod.rs", "");
    let submit = "plan submit --as mika --path auth/ --path ../docs --path ./auth --path ../tests 'Rotate the keys'";
    team.run_in("src", submit).exits(0).says("docs/api.md, claimed by ren");
    assert_eq!(team.json("plan show pln-001")["plan"]["paths"], json!(["src/auth", "docs", "tests"]));
    team.ok("plan submit --as sora --path tests/cart.rs 'Test the cart'").has("tests, planned by mika in pln-001");
    assert_eq!(claimed_by(&team, "mika"), ["notes"]);

    let console = team.console();
    console.keys("w").sees("Paths: src/auth, docs, tests").sees("Overlaps sora in the same checkout: tests/cart.rs");
    console.sees_settled("Overlaps ren in the same checkout: docs/api.md").keys("a");
    team.ok("plan wait pln-001 --as mika").has("docs/api.md, claimed by ren");
    assert_eq!(claimed_by(&team, "mika"), ["notes", "src/auth", "tests"]);
    assert_eq!(claimed_by(&team, "ren"), ["docs/api.md"]);

    team.ok("plan done pln-001 --as mika");
    assert_eq!(claimed_by(&team, "mika"), ["notes"]);
}

#[test]
fn the_gate_denies_edits_outside_the_paths_until_a_revision_is_approved() {
    let team = Team::in_repository(&[]);
    team.git("worktree add -q .trees/second");
    team.repository("src/vendored");
    let mika = Session::joined(&team, "claude", "mika");
    let edit = |file: &str| mika.before_tool("Write", json!({"file_path": file}));
    mika.shell("plan submit --path src 'Rotate the keys'").exits(0);
    approve(&team, "Rotate the keys");
    assert_eq!(edit("README.md"), "", "paths bind only with the gate on");

    team.person("gate on").has("Gate on");
    for file in ["src/a.rs", ".trees/second/src/a.rs", "src/vendored/b.rs", "next.plan.md"] {
        assert_eq!(edit(file), "", "{file}");
    }
    std::os::unix::fs::symlink(team.home(), team.home().join("src/up")).unwrap();
    for file in ["README.md", "src2/a.rs", "src/../README.md", "src/up/README.md", "/elsewhere/src/a.rs"] {
        edit(file).has("outside the paths of pln-001: src");
    }

    // Leaving the paths out is no way to shed them.
    mika.shell("plan submit --revises pln-001 'Rotate them twice'").exits(0).says("Paths: src");
    mika.shell("plan submit --revises pln-001 --path README.md 'Only the manual'").exits(0);
    edit("README.md").has("Denied");
    let console = team.console();
    console.keys("w").sees("No longer: src").sees_settled("Paths: README.md (new)").keys("a");
    mika.shell("plan wait pln-001").exits(0);
    assert_eq!(edit("README.md"), "");
    edit("src/a.rs").has("outside the paths");
    assert_eq!(claimed_by(&team, "mika"), ["README.md"]);

    console.command("revoke pln-001");
    eventually(|| claimed_by(&team, "mika").is_empty(), || "the claims to end".into());
}

#[test]
fn paths_hold_outside_git_and_a_plan_without_any_sets_no_limit() {
    let team = Team::of(&["ren"]);
    let mika = Session::joined(&team, "claude", "mika");
    team.person("gate on").has("Gate on");
    mika.shell("plan submit --path 資料 'Sort the papers'").exits(0);
    approve(&team, "Sort the papers");
    let from_inside =
        json!({"cwd": team.home().join("資料"), "tool_name": "Write", "tool_input": {"file_path": "a.md"}});
    assert_eq!(mika.hook("PreToolUse", from_inside), "");
    mika.before_tool("Write", json!({"file_path": "a.md"})).has("outside the paths");

    mika.shell("plan submit 'Do it all'").exits(0);
    approve(&team, "Do it all");
    assert_eq!(mika.before_tool("Write", json!({"file_path": "a.md"})), "");
    assert!(claimed_by(&team, "mika").is_empty());
}

#[test]
fn a_bad_path_is_refused_before_anything_is_submitted() {
    let team = Team::in_repository(&["mika"]);
    for (path, cause) in [("src/*.rs", "pattern"), ("../other", "outside the work tree"), ("' '", "empty")] {
        team.fails(&format!("plan submit --as mika --path {path} Rotate"), 2).to_string().has(cause);
    }
    assert_eq!(team.json("plan list")["plans"], json!([]));
}

#[test]
fn the_tool_takes_paths_and_shows_an_earlier_revision() {
    let team = Team::in_repository(&[]);
    team.git("worktree add -q .trees/second");
    let mut mika = Mcp::joined(&team, "mika");
    let in_worktree = team.home().join(".trees/second/src");
    mika.ok("plan", json!({"action": "submit", "text": "First try", "paths": [in_worktree]})).has("Paths: src");
    mika.ok("plan", json!({"action": "submit", "id": "pln-001", "text": "Second try", "paths": ["docs"]}));
    let first = mika.ok("plan", json!({"action": "show", "id": "pln-001", "revision": 1}));
    first.has("│ First try").has("Paths: src").has("Revision 2 has replaced").lacks("Second try");
    team.fails("plan show pln-001 --revision 3", 52);
}

#[test]
fn overlaps_take_a_line_for_each_member_and_warn_only_in_a_shared_checkout() {
    for plan in ["--path src Rotate", "'Rotate src/a, src/b and src/own'"] {
        let team = Team::in_repository(&["mika", "ren", "sora"]);
        team.git("worktree add -q .trees/ren");
        let claim = "claim --as ren src/a/1.rs src/a/2.rs src/a/3.rs src/a/4.rs src/b/5.rs src/b/6.rs";
        team.run_in(".trees/ren", claim).exits(0);
        team.ok("claim --as sora src/own");
        team.ok(&format!("plan submit --as mika {plan}"));
        let console = team.console();
        console.opens("▲ Overlaps sora in the same checkout: src/own");
        console.sees_row(&["┃ Overlaps ren, only a merge later: src/a/1.rs, src/a/2.rs", " more"]);
        assert_eq!(console.screen().matches("Overlaps").count(), 2);
        console.resize(80, 24);
        console.sees("Overlaps ren, only a merge later: 6 paths");
    }
}
