//! Answering a review: its summary, which files count as viewed, and diffs that the console cannot show.

use super::*;

#[test]
fn a_file_is_viewed_once_all_its_changes_were_on_screen_and_accepting_asks_about_the_rest() {
    let team = working_in_shop(&[("a.rs", &numbered_lines(200)), ("old.rs", &numbered_lines(9))]);
    team.write("shop/a.rs", numbered_lines(200).replace("0\n", "0 changed\n"));
    team.git("-C shop mv old.rs 新.rs");
    team.write("shop/b.txt", "short\n");
    team.write("shop/c.lock", "pinned\u{200b}\n");
    hand_in(&team, "shop");
    let console = team.console();
    console.answer("Rotated the keys", "").sees("ran nothing with verify").sees("nothing to merge").sees("0/4 viewed");
    console.keys("]").sees("10 + line 10 changed").sees("10 - line 10").keys("}}}").sees("▸ 30 - line 30");
    console.keys("a").sees("not viewed 4 of 4 files").keys("n").stops_seeing("Confirm");
    console.keys("G").sees("line 200 changed").sees("0/4 viewed").keys("g").sees("line 10 changed");
    for line in [70, 110, 150, 180] {
        console.keys(" ").sees(&format!("line {line} changed"));
    }
    console.keys(" ").sees("line 200 changed").sees("1/4 viewed");
    console.keys(" ").sees("1 + short").sees("2/4 viewed");
    console.keys("]").sees("renamed from old.rs").sees("3/4 viewed").keys("]").sees("A generated file");

    let other = team.console();
    other.keys("w").sees("has waited").sees_settled("3/4 viewed");
    console.quit();
    other.keys("]]]]").sees("folded").keys("\r").sees("pinned<U+200B>").sees("4/4 viewed");
    other.keys("a");
    team.until("review show 1", "/review/state", "accepted");
}

#[test]
fn it_shows_the_plan_and_says_where_the_work_left_it_or_has_moved_on() {
    let team = working_in_shop(&[("src/a.rs", "one\n")]);
    team.run_in("shop", "plan submit --as mika --task 1 --path src --path docs 'Only touch the source'").exits(0);
    let console = team.console();
    console.answer("Only touch", "a").sees("Approved");
    team.write("shop/src/a.rs", "two\n");
    team.write("shop/stray.toml", "x\n");
    team.run_in("shop", "verify --as mika -- true").exits(0);
    hand_in(&team, "shop");
    team.write("shop/src/a.rs", "three\n");
    console.answer("Rotated the keys", "").sees("1 file outside the plan: stray.toml").sees("untouched: docs");
    console.sees("passed on this code: true").sees("The work has moved on");
    console.keys("p").sees("Only touch the source").keys("p]]").sees("1 + two").sees("The work has moved on");
}

#[test]
fn the_pager_gets_the_frozen_diff_and_an_interrupt_in_it_does_not_quit() {
    let team = working_in_shop(&[("a.rs", "one\n")]);
    team.write("shop/a.rs", "two\n");
    hand_in(&team, "shop");
    team.write("shop/a.rs", "three\n");
    team.script("page", "trap '' INT; cat > \"$HOME/paged\"; echo paging; read -r _ < /dev/tty");
    let console = Console::open(&team, &[TUI], (120, 30), &[("GIT_PAGER", "page")]);
    console.answer("Rotated the keys", "P").sees("paging").keys("\x03\r");
    console.sees("Rotated the keys").keys("]").sees("1 + two");
    team.read_file("paged").has("two").lacks("three");
}

#[test]
fn past_the_limit_the_files_are_listed_and_left_to_the_pager() {
    let team = working_in_shop(&[("a.rs", "one\n")]);
    for number in 0..2001 {
        team.write(&format!("shop/f{number:04}"), "x\n");
    }
    hand_in(&team, "shop");
    let console = team.console();
    console.answer("the files are only listed", "]").sees("f0001").sees("too large for the console");
    console.keys("a").sees("not viewed 2001 of 2001 files");
}

#[test]
fn a_diff_that_git_cannot_read_is_an_error_and_stays_unviewed() {
    let team = working_in_shop(&[("a.rs", "one\n")]);
    team.write("shop/a.rs", "two\n");
    hand_in(&team, "shop");
    team.script("git", "echo 'fatal: out of order' >&2; exit 128");
    let console = team.console();
    console.answer("Rotated the keys", "]").sees("cannot be shown").sees("out of order").sees("0/1 viewed");
}

#[test]
fn keys_typed_ahead_move_but_do_not_answer() {
    let team = working_in_shop(&[("a.rs", "one\n")]);
    team.write("shop/a.rs", "two\n");
    hand_in(&team, "shop");
    let console = Console::open(&team, &[TUI], (120, 30), &[]);
    console.until("the first frame", |screen| !screen.trim().is_empty()).keys("w]a").sees_settled("1 + two");
    console.does_not_see("Confirm");
    assert_eq!(team.json("review show 1")["review"]["state"], "pending");
}
