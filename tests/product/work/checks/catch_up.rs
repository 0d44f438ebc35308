//! `task catch-up`, by which an author that cannot commit merges the base into its files.

use super::*;

const CHANGELOG: &str = "CHANGELOG.md";

/// mika has written `a.sh` and an entry in the changelog. Since then main has got `b.sh` and an entry of its own.
fn behind_main() -> Shop {
    let shop = Shop::new();
    shop.begin("mika");
    shop.write("mika/a.sh", "a\n");
    shop.write("mika/CHANGELOG.md", "# Changes\n\n- Mika\n- First\n");
    shop.write("shop/b.sh", "b\n");
    shop.write("shop/CHANGELOG.md", "# Changes\n\n- Main\n- First\n");
    shop.commit_all("shop");
    shop
}

#[test]
fn a_conflict_is_resolved_with_no_write_to_git_and_the_review_has_only_the_authors_part() {
    let shop = behind_main();
    let git_state =
        || (shop.git("-C mika rev-parse HEAD"), shop.git("-C mika ls-files -s"), shop.git("-C mika count-objects"));
    let before = git_state();
    shop.hand_in("mika", &[]).says("conflicts with main in CHANGELOG.md").says("telepathy task catch-up");
    shop.run_as("mika", "task catch-up").exits(0).says("Resolve the conflicts in CHANGELOG.md");
    shop.read_file("mika/CHANGELOG.md")
        .has("<<<<<<< your files\n- Mika\n=======\n- Main\n>>>>>>> incoming from main\n");
    shop.run_as("mika", "task catch-up").exits(0).says("not behind");
    shop.run_as("mika", "task done 1").exits(55).says("CHANGELOG.md still has conflict markers");

    shop.hand_in("mika", &[(CHANGELOG, "# Changes\n\n- Mika\n- Main\n- First\n")]);
    assert_eq!(git_state(), before);
    assert_eq!(column(&shop.review(1)["files"], "path"), [CHANGELOG, "a.sh"]);
    shop.tick();
    shop.approve("rev-001").has("Landed");
    assert_eq!(shop.git("-C shop show main:CHANGELOG.md"), shop.read_file("mika/CHANGELOG.md"));
}

#[test]
fn a_resolution_stands_at_the_next_merge_and_in_the_next_task() {
    let shop = behind_main();
    shop.run_as("mika", "task catch-up").exits(0);
    shop.write("mika/CHANGELOG.md", "# Changes\n\n- Both\n- First\n");
    shop.git("-C shop rm -q b.sh");
    shop.commit_all("shop");
    assert_eq!(shop.run_as("mika", "--json task catch-up").json()["conflicts"], json!([]));
    assert!(!shop.has_file("mika/b.sh"));
    shop.hand_in("mika", &[]);
    shop.tick();
    shop.approve("rev-001").has("Landed");

    shop.write("shop/CHANGELOG.md", "# Changes\n\n- Both, reworded\n- First\n");
    shop.commit_all("shop");
    shop.run_as("mika", "task add More").exits(0);
    shop.run_as("mika", "task next").exits(0).says("Update first");
    assert_eq!(shop.run_as("mika", "--json task catch-up").json()["conflicts"], json!([]));
    shop.read_file("mika/CHANGELOG.md").has("reworded");
    shop.hand_in("mika", &[("c.sh", "c\n")]);
    assert_eq!(column(&shop.review(2)["files"], "path"), ["c.sh"]);
}

#[test]
fn a_merge_that_was_thrown_away_can_be_made_again() {
    let shop = behind_main();
    shop.run_as("mika", "task catch-up").exits(0);
    shop.git("-C mika reset -q --hard");
    shop.git("-C mika clean -qf");
    shop.run_as("mika", "task catch-up").exits(0).says("Merged main");
    shop.hand_in("mika", &[("c.sh", "c\n")]);
    assert_eq!(column(&shop.review(1)["files"], "path"), ["c.sh"]);
}

#[test]
fn a_prose_conflict_after_the_acceptance_needs_no_second_answer() {
    let shop = Shop::new();
    shop.begin_and_hand_in("mika", &[(CHANGELOG, "# Changes\n\n- Mika\n- First\n")]);
    shop.begin_and_hand_in("ren", &[(CHANGELOG, "# Changes\n\n- Ren\n- First\n")]);
    shop.tick();
    shop.approve("rev-001");
    shop.approve("rev-002");
    shop.run_as("ren", "task catch-up").exits(0);
    shop.hand_in("ren", &[(CHANGELOG, "# Changes\n\n- Ren\n- Mika\n- First\n")]);
    shop.tick();
    assert_eq!(shop.review(2)["landed"], true);
}

#[test]
fn catching_up_overwrites_no_ignored_file_and_touches_no_other_members_worktree() {
    let shop = behind_main();
    shop.join("ren");
    shop.run_in("mika", "--as ren task catch-up").exits(55).says("no work in");
    shop.write("mika/.gitignore", "b.sh\n");
    shop.write("mika/b.sh", "mine\n");
    shop.run_as("mika", "task catch-up").exits(55).says("would overwrite ignored files: b.sh");
    assert_eq!(shop.read_file("mika/b.sh"), "mine\n");
    shop.read_file("mika/CHANGELOG.md").lacks("Main");
}

#[test]
fn a_file_takes_the_place_of_a_folder_unless_that_has_an_ignored_file() {
    let shop = Shop::new();
    shop.begin("mika");
    shop.git("-C shop rm -qr tests");
    shop.write("shop/tests", "a file now\n");
    shop.commit_all("shop");
    shop.write("mika/.gitignore", "*.log\n");
    let ignored = shop.write("mika/tests/run.log", "mine\n");
    shop.run_as("mika", "task catch-up").exits(55).says("would overwrite ignored files: tests");
    fs::remove_file(ignored).unwrap();
    shop.run_as("mika", "task catch-up").exits(0).says("Merged main");
    assert_eq!(shop.read_file("mika/tests"), "a file now\n");
}
