//! Open work survives when its repository or its worktree is moved or copied.

use super::*;

/// ren has a claim in the main checkout, and rev-001 is open in `feat`.
fn in_review(is_mailbox_inside: bool) -> Team {
    let mut team = Team::of(&[]);
    if is_mailbox_inside {
        team.extra_env.push(("TELEPATHY_MAILBOX", String::new()));
    }
    set_up(&team);
    team.ok_in("shop", "join ren");
    team.ok_in("shop", "claim --as ren docs");
    begin(&team, 1);
    team.write("feat/a.txt", "reviewed\n");
    hand_in(&team, 1);
    team
}

#[track_caller]
fn land_from(team: &Team, folder: &str) {
    team.approve_in(folder, "rev-001");
    team.person_in(folder, "land rev-001").exits(0).says("Landed");
    assert_eq!(shell(team, &format!("cat {folder}/a.txt; git -C {folder} status --porcelain")), "reviewed\n");
}

#[test]
fn a_moved_repository_keeps_its_review_and_claims_and_lands_before_any_agent_has_run() {
    for is_mailbox_inside in [true, false] {
        let team = in_review(is_mailbox_inside);
        shell(&team, "mv shop 店");
        land_from(&team, "店");
        team.ok_in("店", "review show 1 --format diff").has("+reviewed");
        let claims = team.json_in("店", "claims")["claims"].take();
        assert_eq!(column(&claims, "workTree"), [team.home().join("店").display().to_string()]);
    }
}

#[test]
fn a_repository_that_was_taken_to_another_disk_keeps_its_review() {
    let team = in_review(true);
    shell(&team, "cp -a shop moved; rm -rf shop feat");
    team.ok_in("moved", "review show 1 --format diff").has("+reviewed");
    land_from(&team, "moved");
}

#[test]
fn a_copy_lands_in_the_copy_and_leaves_the_original_and_its_worktrees_alone() {
    let team = in_review(true);
    let originals = || shell(&team, "find shop feat -type f -exec cksum {} + | sort");
    shell(&team, "cp -a shop copy");
    let before = originals();
    land_from(&team, "copy");
    let members = team.json_in("copy", "list")["members"].take();
    let folders = ["copy.worktrees/feat", "copy"].map(|folder| team.home().join(folder).display().to_string());
    assert_eq!(column(&members, "workTree"), folders);
    assert_eq!(originals(), before);
    land_from(&team, "shop");
}

#[test]
fn a_worktree_that_is_moved_to_where_another_once_was_keeps_its_task() {
    let team = shop();
    team.add_worktree("old");
    team.ok_in("old", "join ren");
    team.git("-C shop worktree remove ../old");
    begin(&team, 1);
    team.write("feat/a.txt", "edited\n");
    team.git("-C shop worktree move ../feat ../old");
    let review = team.json_in("old", "task done 1 --as mika")["review"].take();
    assert_eq!(paths(&review), ["a.txt"]);
    assert_eq!(review["workTree"], team.member("mika")["workTree"]);
}
