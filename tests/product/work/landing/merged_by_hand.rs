//! Work that is merged by hand is done only when git proves it.

use super::*;

const LOOKS_MERGED: &str = "git cannot prove that";
const WAYS_TO_MERGE: [&[&str]; 3] =
    [&["merge -q --no-ff feat"], &["cherry-pick feat"], &["merge -q --squash feat", "commit -qm squashed"]];

fn merged_by(way: &[&str]) -> Shop {
    let shop = Shop::new().accepted();
    shop.commit_file("shop", "b.txt", "main moved on\n");
    assert_eq!(shop.first_two_states(), ["accepted", "blocked"]);
    way.iter().for_each(|line| drop(shop.git(&format!("-C shop {line}"))));
    shop
}

#[test]
fn a_task_is_done_however_its_code_reached_the_branch() {
    for way in WAYS_TO_MERGE {
        assert_eq!(merged_by(way).first_two_states(), ["done", "ready"], "{way:?}");
    }
}

#[test]
fn code_that_was_edited_again_before_anyone_looked_is_asked_about_once() {
    for way in WAYS_TO_MERGE {
        let shop = merged_by(way);
        shop.commit_file("shop", "a.txt", "one\nII\nthree\n");
        assert_eq!(shop.first_two_states(), ["accepted", "blocked"], "{way:?}");
        let asked = shop.request(LOOKS_MERGED)["id"].take();
        shop.commit_file("shop", "a.txt", "one\n2\nthree\n");
        assert_eq!(shop.request(LOOKS_MERGED)["id"], asked);
        shop.choose(LOOKS_MERGED, "Merge nothing");
        assert_eq!(shop.first_two_states(), ["done", "ready"]);
    }
}

#[test]
fn work_that_was_tried_and_taken_out_again_still_lands() {
    for way in [&["cherry-pick feat", "revert --no-edit HEAD"][..], &["merge -q -s ours feat"]] {
        let shop = merged_by(way);
        assert_eq!(shop.first_two_states(), ["accepted", "blocked"]);
        shop.land().has(LANDED);
        assert_eq!(shop.on_main("a.txt"), CHANGED);
    }
}

#[test]
fn a_merge_driver_that_keeps_our_side_proves_nothing() {
    let shop = Shop::new().accepted();
    shop.git("-C shop config merge.ours.driver true");
    shop.write("shop/.git/info/attributes", "a.txt merge=ours\n");
    shop.commit_file("shop", "a.txt", "one\n2\nthree\n");
    assert_eq!(shop.first_two_states(), ["accepted", "blocked"]);
    shop.assert_obstructed(LOOKS_MERGED);
}

#[test]
fn a_merge_is_proved_in_a_sha_256_repository() {
    let init = |team: &Team| drop(team.git("init -qb main --object-format=sha256 shop"));
    let shop = Shop::with_repository(init, |_| {}).accepted();
    shop.commit_file("shop", "b.txt", "main moved on\n");
    shop.git("-C shop merge -q feat");
    assert_eq!(shop.first_two_states(), ["done", "ready"]);
}

#[test]
fn stacked_tasks_that_are_merged_together_are_both_done() {
    let shop = Shop::new().accepted();
    shop.take_another();
    shop.commit_file("feat", "b.txt", "b\n");
    shop.accept(3, 2);
    shop.git("-C shop merge -q feat");
    assert_eq!(column(&shop.json("task list")["tasks"], "id"), ["tsk-002"]);
}

#[test]
fn a_merge_is_still_detected_after_git_has_failed_once() {
    let shop = merged_by(WAYS_TO_MERGE[0]);
    shop.before_git("merge-tree", "exit 128");
    assert_eq!(shop.state_of("task", 1), "accepted");
    assert_eq!(shop.first_two_states(), ["done", "ready"]);
}

#[test]
fn work_that_a_commit_does_not_touch_is_ruled_out_by_one_git_and_no_write() {
    let shop = Shop::new().accepted();
    shop.commit_file("shop", "b.txt", "main moved on\n");
    shop.before_git("", "echo \"$*\" >> ~/runs; rmdir ~/intercepted");
    shop.ok("task list");
    assert_eq!(shop.read_file("runs").has("ls-tree").lines().count(), 1);
    let looks = shop.database().query_row("SELECT count(looked_at) FROM landings", (), |row| row.get(0));
    assert_eq!(looks, Ok(0));
}

#[test]
fn a_merge_by_hand_ends_the_offer_and_a_stale_worktree_is_told_to_update_first() {
    let shop = Shop::new().accepted();
    let console = shop.console();
    shop.add_worktree("stale");
    shop.ok_in("stale", "join ren");
    shop.git("-C shop merge -q feat");
    console.sees("1/2 tasks done");
    shop.nothing_needs_the_person();

    shop.ok_in("stale", "task next --as ren").has("Update first").has("main");
    shop.ok_in("stale", "task release 2 --as ren");
    shop.git("-C stale merge -q main");
    shop.ok_in("stale", "task next --as ren").has("tsk-002").lacks("Update first");
}

#[test]
fn a_wait_for_a_task_notices_a_merge_with_no_console_open() {
    let shop = Shop::new().accepted();
    shop.read_mail("mika");
    let waiting = shop.start_waiting("mika", "task next --wait");
    shop.git("-C shop merge -q feat");
    waiting.finish().exits(0).says("tsk-002");
}
