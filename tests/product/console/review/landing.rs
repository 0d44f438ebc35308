//! What the console says about a landing, from the review's summary to the timeline.

use super::*;

fn accepted() -> Team {
    let team = working_in_feat();
    team.write("feat/a.txt", LINES.replace("two", "二"));
    hand_in(&team, "feat");
    team.approve("rev-001");
    team
}

#[test]
fn the_message_is_shown_and_edited_and_the_landing_is_a_line_with_its_commit() {
    let team = working_in_feat();
    team.write("feat/a.txt", LINES.replace("two", "二"));
    commit(&team, "feat");
    hand_in(&team, "feat");
    let console = team.console();
    console.opens("Lands in main as: work").sees("m message").keys("m").sees("Commit message of rev-001");
    console.keys(" on keys\n\n毎日回す\r").sees("Lands in main as: work on keys").sees("Saved the commit message");
    console.keys("]").sees_settled("1/1 viewed").keys("AWell done\r").sees("Accepted rev-001");

    console.opens("You accepted this work").sees("1/1 viewed").sees("毎日回す").sees("Merges cleanly into main");
    console.keys("m。\r").sees_settled("Saved the commit message").keys("AThanks\r").sees("✓ Landed in main as ");
    assert_eq!(team.git("-C shop log -1 --format=%B").trim(), "work on keys\n\n毎日回す。");
    team.read_mail("mika").concat().has("Thanks");

    let commit = team.git("-C shop rev-parse HEAD");
    console.keys("1").sees(&format!("landed mika's rev-001 in main as {}", &commit[..7]));
    console.sees("you accepted mika's rev-001 round 1").sees("Well done").does_not_see("had telepathy tell");
    console.keys("/Well done").sees("1 hit").sees_row(&["you accepted mika's rev-001 round 1"]);
}

#[test]
fn the_offer_shows_a_conflict_before_the_key_and_sends_comments_back() {
    let team = accepted();
    team.write("shop/a.txt", LINES.replace("two", "deux"));
    commit(&team, "shop");
    let console = team.console();
    console.opens("Conflicts with main in a.txt").keys("]").sees("2 + 二").keys("jjc").sees("Comment on line 2");
    console.keys("Keep deux\r").sees("(unsent): Keep deux").keys("r").sees("sends 1 comment").keys("\r");
    console.sees("Sent back rev-001");
    team.read_mail("mika").concat().has("On a.txt, line 2:").has("Keep deux");
}

#[test]
fn an_offer_that_is_declined_is_not_landed_and_stays_accepted() {
    let team = accepted();
    let console = team.console();
    console.answer("You accepted this work", "xAfter the release\r").sees("Not landed, and still accepted: rev-001");
    console.sees("not landed · answered by you").does_not_see("ejected");
    console.keys("3").sees("Accepted, to land").sees("not in its base branch yet; :land rev-001");
    console.keys("1").sees("you left mika's rev-001 accepted, but not landed").sees("After the release");
}

#[test]
fn work_that_nobody_reviewed_is_offered_with_its_summary_and_waits_behind_what_it_is_built_on() {
    let team = working_in_feat();
    team.person("reviews off");
    team.write("feat/b.txt", "first\n");
    hand_in(&team, "feat");
    team.run_in("feat", "task add --as mika Check").exits(0);
    team.run_in("feat", "task take 2 --as mika").exits(0);
    team.write("feat/c.txt", "second\n");
    team.run_in("feat", "task done 2 --as mika Checked").exits(0);
    let console = team.console();
    console.opens("Nobody has reviewed this work").sees("Rotated the keys");
    console.keys("w").sees_settled("Built on tsk-001 Rotate, and lands only after it").keys("a");
    console.sees("queued to land · answered by you").keys("3").sees("↳ lands after tsk-001 Rotate");
}

#[test]
fn what_is_not_shown_is_named_and_asked_about_and_verify_is_only_a_claim() {
    let team = working_in_feat();
    team.write("feat/a.txt", "stashed\n");
    team.git("-C feat stash -q");
    team.write("feat/b.txt", "new\n");
    team.run_in("feat", &format!("verify --as mika -- sh -c 'false {} || true'", "--a-long-option ".repeat(8)))
        .exits(0);
    hand_in(&team, "feat");
    let console = team.console();
    console.opens("Not shown, and does not land: stashed changes").sees("mika's own claim").sees("true'");
    assert!(!console.screen().lines().any(|row| row.contains('✓') && row.contains("passed")));
    console.keys("]").sees_settled("1/1 viewed").keys("a").sees("Not shown: stashed changes. Accept rev-001 anyway?");
}

#[test]
fn a_task_that_needed_no_review_is_unread_mail_with_its_summary() {
    let team = working_in_feat();
    let console = team.console();
    console.sees("Timeline").keys("3").sees("Doing");
    hand_in(&team, "feat");
    console.sees("(1 to you)").keys("1").sees("mika finished tsk-001, with no change to review");
    console.sees("Rotated the keys").stops_seeing("(1 to you)");
    console.raw().has("From mika: finished tsk-001 Rotate, with no change to review: Rotated the keys");
}

#[test]
fn work_is_finished_in_the_digest_only_once_it_has_landed() {
    let team = working_in_feat();
    team.run_in("feat", "task release 1 --as mika").exits(0);
    team.run_in("feat", "plan submit --as mika --title Tidy 'Tidy it up'").exits(0);
    team.approve("pln-001");
    team.person("away on");
    team.write("feat/b.txt", "tidy\n");
    team.run_in("feat", "plan done pln-001 --as mika Tidied").exits(0);
    team.approve("rev-001");
    let console = team.console();
    console.sees("Timeline").keys("D").sees("land rev-001").does_not_see("Finished");
    team.approve("rev-001").has("Landing rev-001 from mika");
    console.sees("Finished").sees("pln-001 Tidy, landed in main");
}
