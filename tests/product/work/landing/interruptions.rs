//! A landing that is cut off at any moment is finished or undone.

use rustix::process::Signal;

use super::*;

const KILL: &str = "kill -9 $PPID; exit 1";
/// Leaves the files as git would if it were killed halfway through writing `new/b.txt`.
const HALF_WRITE: &str =
    "rm ~/shop/gone.txt; printf 'one\\n二\\nthree\\n' > ~/shop/a.txt; mkdir ~/shop/new; printf fr > ~/shop/new/b.txt";

/// The accepted work changes, adds and deletes a file. The person has one edit staged, and another on top of it.
fn ready_to_land() -> Shop {
    let shop = Shop::with(|shop| {
        shop.commit_file("shop", "gone.txt", "old\n");
        shop.git("-C feat merge -q main");
    });
    shop.git("-C feat rm -q gone.txt");
    shop.write("feat/new/b.txt", "fresh\n");
    shop.write("shop/mine.txt", "staged\n");
    shop.git("-C shop add mine.txt");
    shop.write("shop/mine.txt", "edited\n");
    shop.accepted()
}

#[track_caller]
fn interrupt_landing(shop: &Shop, step: &str, body: &str) {
    shop.before_git(step, body);
    assert_eq!(shop.as_person(&["palette", "land rev-001"]).code, None, "{step}");
}

#[track_caller]
fn assert_landed_once(shop: &Shop) {
    assert_eq!(shop.first_two_states(), ["done", "ready"]);
    assert_eq!(shop.git("-C shop rev-list --count main"), "4\n");
    assert_eq!(
        [shop.read_file("shop/a.txt"), shop.read_file("shop/new/b.txt"), shop.read_file("shop/mine.txt")],
        [CHANGED, "fresh\n", "edited\n"]
    );
    assert_eq!(shop.status(), "AM mine.txt\n");
    assert!(!shop.has_file("shop/.git/index.lock"));
}

#[test]
fn a_kill_before_or_after_any_step_is_recovered_from() {
    for step in ["unpack-objects", "status --porcelain", "read-tree -m -u", "update-ref"] {
        for body in [KILL.to_owned(), format!("$git \"$@\"; {KILL}")] {
            let shop = ready_to_land();
            interrupt_landing(&shop, step, &body);
            shop.tick();
            assert_landed_once(&shop);
        }
    }
}

#[test]
fn half_written_files_cannot_be_committed_and_a_kill_during_recovery_does_no_harm() {
    let shop = ready_to_land();
    interrupt_landing(&shop, "read-tree -m -u", &format!("{HALF_WRITE}; {KILL}"));
    shop.program("git").args(split_arguments("-C shop commit -qam Half")).run().exits(128).says("index.lock");
    shop.before_git("checkout-index", KILL);
    assert_eq!(shop.as_person(&["tick"]).code, None);
    shop.tick();
    assert_landed_once(&shop);
}

#[test]
fn an_edit_made_after_the_kill_is_kept() {
    let shop = ready_to_land();
    interrupt_landing(&shop, "update-ref", KILL);
    shop.write("shop/a.txt", "mine now\n");
    shop.request("shop: a.txt");
    assert_eq!(shop.read_file("shop/a.txt"), "mine now\n");
    assert_eq!(shop.status(), " M a.txt\nAM mine.txt\n");
}

#[test]
fn a_checkout_that_the_person_has_unlocked_and_committed_is_left_as_it_is() {
    let shop = ready_to_land();
    interrupt_landing(&shop, "update-ref", KILL);
    shop.remove_file("shop/.git/index.lock");
    shop.git("-C shop commit -qm 'By hand'");
    shop.tick();
    assert_eq!(shop.first_two_states(), ["done", "ready"]);
    assert_eq!([shop.git("-C shop log -1 --format=%s"), shop.status()], ["By hand\n", " M mine.txt\n"]);
}

#[test]
fn a_full_disk_is_undone_and_reported() {
    let shop = ready_to_land();
    shop.before_git("read-tree -m -u", &format!("{HALF_WRITE}; echo 'No space left on device' >&2; exit 128"));
    shop.assert_obstructed("No space left on device");
    assert!(!shop.has_file("shop/new"));
    shop.land().has(LANDED);
    assert_landed_once(&shop);
}

#[test]
fn a_lock_that_git_left_on_the_branch_is_named() {
    let shop = ready_to_land();
    let lock = shop.write("shop/.git/refs/heads/main.lock", "");
    shop.assert_obstructed("main.lock");
    fs::remove_file(lock).unwrap();
    shop.land().has(LANDED);
    assert_landed_once(&shop);
}

#[test]
fn a_landing_that_is_cut_off_three_times_is_undone_and_offered_again() {
    let shop = ready_to_land();
    let before = shop.repository_state();
    interrupt_landing(&shop, "update-ref", &format!("rmdir ~/intercepted; {KILL}"));
    for _ in 0..2 {
        assert_eq!(shop.as_person(&["tick"]).code, None);
    }
    shop.request("it was cut off 3 times");
    assert_eq!(shop.repository_state(), before);
    assert!(!shop.has_file("shop/.git/index.lock"));
}

#[test]
fn a_git_that_outlives_its_console_is_waited_for() {
    let shop = ready_to_land();
    interrupt_landing(&shop, "update-ref", &format!("kill -9 $PPID; {WAIT_FOR_GO}"));
    let console = shop.console();
    wait_for_job_start(&shop, 2);
    console.does_not_see("Landed");
    assert_eq!(shop.read_file("shop/a.txt"), CHANGED);
    shop.write("go", "");
    console.sees(LANDED);
    assert_landed_once(&shop);
}

#[test]
fn quitting_waits_until_the_checkout_is_whole() {
    for way in [None, Some(Signal::TERM), Some(Signal::HUP)] {
        let shop = ready_to_land();
        shop.before_git("read-tree -m -u", WAIT_FOR_GO);
        let mut console = shop.console();
        console.command("land rev-001").sees_row(&["landing rev-001", "online"]);
        eventually(|| shop.has_file("intercepted"), || "the checkout to begin".into());
        match way {
            Some(way) => signal(console.child.process_id().unwrap(), way),
            None => drop(console.keys("q").sees("This is unfinished").keys("y")),
        }
        eventually(|| !console.look(vt100::Screen::alternate_screen), || "the terminal to be given back".into());
        shop.write("go", "");
        assert_eq!(console.exit_code(), 0);
        assert_landed_once(&shop);
    }
}
