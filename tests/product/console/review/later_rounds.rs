//! What a later round shows and counts as viewed, also when the base has moved since the round before.

use super::*;

/// Round 1 changes the second line of a.txt and adds b.txt. The person reads `files_read` of them, and sends it back.
fn sent_back(files_read: usize) -> (Team, Console) {
    let team = working_in_feat();
    team.write("feat/a.txt", LINES.replace("two", "mine"));
    team.write("feat/b.txt", "added\n");
    commit(&team, "feat");
    hand_in(&team, "feat");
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
        hand_in(&team, "feat");
        console.sees("1 file changed since round 1").sees_row(&["b.txt", "+8"]).sees("1/2 viewed");
        console.does_not_see("large.txt").does_not_see("a.txt").keys("]").sees("2/2 viewed");
    }
}

#[test]
fn files_that_were_never_viewed_are_listed_whole() {
    let (team, console) = sent_back(1);
    team.write("feat/c.txt", "later\n");
    hand_in(&team, "feat");
    console.sees("2 files changed since round 1, or not viewed").sees("1/3 viewed").does_not_see("a.txt");
    console.keys("]").sees("1 + added").sees("all its changes").keys("]").sees("1 + later").sees("3/3 viewed");
}

#[test]
fn a_resolution_is_labelled_and_unviewed_even_if_the_file_is_as_it_was() {
    let (team, console) = sent_back(2);
    team.write("shop/a.txt", LINES.replace("two", "theirs"));
    commit(&team, "shop");
    team.git("-C feat merge -q --no-edit -X ours main");
    hand_in(&team, "feat");
    console.sees("Resolves a conflict with main in a.txt").sees("1/2 viewed");
    console.keys("]").sees("This resolves a conflict with main").sees("- theirs").sees("2/2 viewed");
}

#[test]
fn a_merge_that_undoes_the_bases_change_is_not_viewed() {
    let (team, console) = sent_back(2);
    team.write("shop/a.txt", LINES.replace("ten", "theirs"));
    commit(&team, "shop");
    team.git("-C feat merge -q --no-edit -s ours main");
    hand_in(&team, "feat");
    console.sees("1 file changed since round 1").sees("1/2 viewed").keys("]").sees("- theirs").sees("2/2 viewed");
}

#[test]
fn comments_go_back_as_one_round_and_the_next_opens_on_what_changed() {
    let team = working_in_shop(&[("a.rs", "keep\nold\n"), ("b.rs", "one\n")]);
    team.write("shop/a.rs", "keep\nnew\n");
    team.write("shop/b.rs", "two\n");
    hand_in(&team, "shop");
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
    hand_in(&team, "shop");
    console.sees("1 file changed since round 1").sees("1/2 viewed").does_not_see("b.rs");
    console.keys("]").sees("2 + newer").sees("2 - new ").sees("you on r1: 時計のずれ").sees("2/2 viewed");
    console.keys("d").sees("2 - old").sees("b.rs");
}

#[test]
fn a_later_rounds_changes_do_not_vouch_for_earlier_ones() {
    let team = working_in_shop(&[("a.rs", &numbered_lines(20))]);
    team.write("shop/a.rs", format!("DROP\n{}", numbered_lines(20)));
    hand_in(&team, "shop");
    let console = team.console();
    console.answer("Rotated the keys", "rAdd an end\r");
    team.until("review show 1", "/review/state", "changes_requested");
    team.write("shop/a.rs", format!("DROP\n{}end\n", numbered_lines(20)));
    hand_in(&team, "shop");
    console
        .sees("Feedback on round 1: Add an end")
        .sees_settled("1 file changed since round 1")
        .keys("]")
        .sees("+ end")
        .sees("not viewed its earlier changes");
    console.keys("Aok\r").sees("not viewed 1 of 1 file").keys("y");
    team.until("review show 1", "/review/state", "accepted");
}

#[test]
fn a_comment_stays_under_its_own_line_in_both_views_of_a_later_round() {
    let code = "def a():\n    return None\ndef b():\n    return None\nend = 1\n";
    let team = working_in_shop(&[("z", "")]);
    team.write("shop/a.py", code);
    let console = hand_in_and_open(&team);
    console.sees("+ end = 1").keys("Gkc").sees("Comment on line 4").keys("Raise\r").sees("(unsent): Raise");
    console.keys("r").sees("sends 1 comment").keys("\r");
    team.until("review show 1", "/review/state", "changes_requested");
    team.write("shop/a.py", format!("import x\nimport y\n{code}"));
    hand_in(&team, "shop");
    let is_under_b = |screen: &str| screen.split_once("def b()").is_some_and(|(_, rest)| rest.contains("r1: Raise"));
    console.sees("1 file changed since round 1").keys("]").until("the comment under b", is_under_b);
    console.keys("d").sees("+ def b()").until("the comment under b", is_under_b);
}
