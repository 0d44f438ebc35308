//! What "Since round 1" shows, and what counts as viewed, when the base has moved between the rounds.

use super::landing::{LINES, at_work, commit, finish};
use crate::support::*;

/// Round 1 changes the second line of a.txt and adds b.txt. The person reads `files_read` of them, and sends it back.
fn sent_back(files_read: usize) -> (Team, Console) {
    let team = at_work();
    team.write("feat/a.txt", LINES.replace("two", "mine"));
    team.write("feat/b.txt", "added\n");
    commit(&team, "feat");
    finish(&team);
    let console = team.console();
    console.opens("Rotated the keys");
    for read in 1..=files_read {
        console.keys("]").sees(&format!("{read}/2 viewed"));
    }
    console.keys("rGo on\r").sees("Sent back");
    (team, console)
}

#[test]
fn only_the_authors_part_shows_after_a_merge_or_a_rebase() {
    for update in ["merge -q --no-edit main", "rebase -q main"] {
        let (team, console) = sent_back(2);
        team.write("shop/a.txt", LINES.replace("ten", "theirs"));
        team.write("shop/large.txt", "of main\n".repeat(150));
        commit(&team, "shop");
        team.git(&format!("-C feat {update}"));
        team.write("feat/b.txt", format!("added\n{}", "more\n".repeat(8)));
        finish(&team);
        console.sees("1 file changed since round 1").sees_row(&["b.txt", "+8"]).sees("1/2 viewed");
        console.does_not_see("large.txt").does_not_see("a.txt").keys("]").sees("2/2 viewed");
    }
}

#[test]
fn files_that_were_never_viewed_are_listed_whole() {
    let (team, console) = sent_back(1);
    team.write("feat/c.txt", "later\n");
    finish(&team);
    console.sees("2 files changed since round 1, or not viewed").sees("1/3 viewed").does_not_see("a.txt");
    console.keys("]").sees("1 + added").sees("all its changes").keys("]").sees("1 + later").sees("3/3 viewed");
}

#[test]
fn a_resolution_is_labelled_and_unviewed_even_if_the_file_is_as_it_was() {
    let (team, console) = sent_back(2);
    team.write("shop/a.txt", LINES.replace("two", "theirs"));
    commit(&team, "shop");
    team.git("-C feat merge -q --no-edit -X ours main");
    finish(&team);
    console.sees("Resolves a conflict with main in a.txt").sees("1/2 viewed");
    console.keys("]").sees("This resolves a conflict with main").sees("- theirs").sees("2/2 viewed");
}

#[test]
fn a_merge_that_undoes_the_bases_change_is_not_viewed() {
    let (team, console) = sent_back(2);
    team.write("shop/a.txt", LINES.replace("ten", "theirs"));
    commit(&team, "shop");
    team.git("-C feat merge -q --no-edit -s ours main");
    finish(&team);
    console.sees("1 file changed since round 1").sees("1/2 viewed").keys("]").sees("- theirs").sees("2/2 viewed");
}
