//! Reading and answering the review of a diff in the real console.

use crate::support::*;

pub(super) fn numbered(count: usize) -> String {
    (1..=count).map(|number| format!("line {number}\n")).collect()
}

/// mika has begun a task in a repository that has `files`.
pub(super) fn at_work(files: &[(&str, &str)]) -> Team {
    let team = Team::of(&[]);
    team.repository("shop");
    for (path, text) in files {
        team.write(&format!("shop/{path}"), text);
    }
    team.git("-C shop add -A");
    team.git("-C shop commit -qm start");
    for line in ["join mika", "task add --as mika Rotate", "task take 1 --as mika"] {
        in_shop(&team, line);
    }
    team
}

#[track_caller]
fn in_shop(team: &Team, line: &str) {
    Running::start(team.command(line).current_dir(team.home().join("shop"))).finish().exits(0);
}

pub(super) fn finish(team: &Team) {
    in_shop(team, "task done 1 --as mika 'Rotated the keys'");
}

#[test]
fn a_file_is_viewed_once_all_its_changes_were_on_screen_and_accepting_asks_about_the_rest() {
    let team = at_work(&[("a.rs", &numbered(200)), ("old.rs", &numbered(9))]);
    team.write("shop/a.rs", numbered(200).replace("0\n", "0 changed\n"));
    team.git("-C shop mv old.rs 新.rs");
    team.write("shop/b.txt", "short\n");
    team.write("shop/c.lock", "pinned\u{200b}\n");
    finish(&team);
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
    other.keys("w").sees("has waited").reads("3/4 viewed");
    console.quit();
    other.keys("]]]]").sees("folded").keys("\r").sees("pinned<U+200B>").sees("4/4 viewed");
    other.keys("a");
    team.until("review show 1", "/review/state", "accepted");
}

#[test]
fn comments_go_back_as_one_round_and_the_next_opens_on_what_changed() {
    let team = at_work(&[("a.rs", "keep\nold\n"), ("b.rs", "one\n")]);
    team.write("shop/a.rs", "keep\nnew\n");
    team.write("shop/b.rs", "two\n");
    finish(&team);
    let console = team.console();
    console.answer("Rotated the keys", "]").sees("2 + new").keys("jc").sees("removed line 2").keys("Why?\r");
    console.sees("(unsent): Why?").keys("jjc").sees("Comment on line 2").keys("時計のずれ\r").sees("(unsent): 時計");
    console.keys("]").sees("2/2 viewed").keys("r").sees("sends 2 comments").keys("\r");
    team.until("review show 1", "/review/state", "changes_requested");
    let comment = &team.json("review show 1")["review"]["comments"][1];
    assert_eq!(
        (&comment["path"], &comment["line"], &comment["text"]),
        (&json!("a.rs"), &json!(2), &json!("時計のずれ"))
    );
    team.ok("read --as mika").has("On a.rs, line 2:").has("> new");

    team.write("shop/a.rs", "keep\nnewer\n");
    finish(&team);
    console.sees("1 file changed since round 1").sees("1/2 viewed").does_not_see("b.rs");
    console.keys("]").sees("2 + newer").sees("2 - new ").sees("you on r1: 時計のずれ").sees("2/2 viewed");
    console.keys("d").sees("2 - old").sees("b.rs");
}

#[test]
fn a_later_rounds_changes_do_not_vouch_for_earlier_ones() {
    let team = at_work(&[("a.rs", &numbered(20))]);
    team.write("shop/a.rs", format!("DROP\n{}", numbered(20)));
    finish(&team);
    let console = team.console();
    console.answer("Rotated the keys", "rAdd an end\r");
    team.until("review show 1", "/review/state", "changes_requested");
    team.write("shop/a.rs", format!("DROP\n{}end\n", numbered(20)));
    finish(&team);
    console
        .sees("Feedback on round 1: Add an end")
        .reads("1 file changed since round 1")
        .keys("]")
        .sees("+ end")
        .sees("not viewed its earlier changes");
    console.keys("Aok\r").sees("not viewed 1 of 1 file").keys("y");
    team.until("review show 1", "/review/state", "accepted");
}

#[test]
fn it_shows_the_plan_and_says_where_the_work_left_it_or_has_moved_on() {
    let team = at_work(&[("src/a.rs", "one\n")]);
    in_shop(&team, "plan submit --as mika --task 1 --path src --path docs 'Only touch the source'");
    let console = team.console();
    console.answer("Only touch", "a").sees("Approved");
    team.write("shop/src/a.rs", "two\n");
    team.write("shop/stray.toml", "x\n");
    in_shop(&team, "verify --as mika -- true");
    finish(&team);
    team.write("shop/src/a.rs", "three\n");
    console.answer("Rotated the keys", "").sees("1 file outside the plan: stray.toml").sees("untouched: docs");
    console.sees("passed on this code: true").sees("The work has moved on");
    console.keys("p").sees("Only touch the source").keys("p]]").sees("1 + two").sees("The work has moved on");
}

#[test]
fn the_pager_gets_the_frozen_diff_and_an_interrupt_in_it_does_not_quit() {
    let team = at_work(&[("a.rs", "one\n")]);
    team.write("shop/a.rs", "two\n");
    finish(&team);
    team.write("shop/a.rs", "three\n");
    team.script("page", "trap '' INT; cat > \"$HOME/paged\"; echo paging; read -r _ < /dev/tty");
    let console = Console::open(&team, &[TUI], (120, 30), &[("GIT_PAGER", "page")]);
    console.answer("Rotated the keys", "P").sees("paging").keys("\x03\r");
    console.sees("Rotated the keys").keys("]").sees("1 + two");
    std::fs::read_to_string(team.home().join("paged")).unwrap().has("two").lacks("three");
}

#[test]
fn past_the_limit_the_files_are_listed_and_left_to_the_pager() {
    let team = at_work(&[("a.rs", "one\n")]);
    for number in 0..2001 {
        team.write(&format!("shop/f{number:04}"), "x\n");
    }
    finish(&team);
    let console = team.console();
    console.answer("the files are only listed", "]").sees("f0001").sees("too large for the console");
    console.keys("a").sees("not viewed 2001 of 2001 files");
}

#[test]
fn a_diff_that_git_cannot_read_is_an_error_and_stays_unviewed() {
    let team = at_work(&[("a.rs", "one\n")]);
    team.write("shop/a.rs", "two\n");
    finish(&team);
    team.script("git", "echo 'fatal: out of order' >&2; exit 128");
    let console = team.console();
    console.answer("Rotated the keys", "]").sees("cannot be shown").sees("out of order").sees("0/1 viewed");
}
