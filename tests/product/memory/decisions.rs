//! The person's decisions: confirming them, and writing them to their destination.

use crate::support::*;

const DECIDE: &str = "mem add --as mika --kind decision --text 'Tokens last 15 minutes' --quote 15分にしよう \
                      --quote-at 2026-01-05T09:00:00+09:00";
/// Keeps its comments in a file. With `$HOME/crash` there, it kills the console just after posting.
const GH: &str = r#"cd "$HOME"; [ -e offline ] && { echo 'no network' >&2; exit 1; }
case $2 in view) touch comments; cat comments;; comment) cat >> comments; rm crash 2>/dev/null && kill -9 $PPID;; esac; true"#;

#[test]
fn a_decision_is_confirmed_outlasts_a_handoff_and_is_written_to_the_spec_once() {
    let team = Team::in_repository(&["mika"]);
    team.write("docs/spec.md", "# Spec\r\nText");
    team.ok("mem now --as mika 'Rotating tokens' --evidence issue:#41");
    team.ok(&format!("{DECIDE} --promote-to path:docs/spec.md --key cmate-handoff:decision:期限"));

    let console = team.console();
    console.keys("3").sees("unverified, from mika: Tokens last");
    console.answer("+ > 15分にしよう", "").sees("(unverified)").sees("Confirming appends exactly this");
    assert_eq!(team.read_file("docs/spec.md"), "# Spec\r\nText");
    console.keys("a");
    team.item_becomes(2, "recorded");
    team.read_file("docs/spec.md").has("# Spec\r\nText\r\n\r\n### Decision mem-002").has("> 15分にしよう\r\n");
    console.keys("3").sees("yours: Tokens last");
    team.fails("mem close --as mika mem-002", 55);
    team.run("mem check --as mika --suggest").exits(57).says("decision_unreflected");
    team.ok("read --as mika").has("Pause work");

    let agent = team.start_waiting("mika", "wait");
    console.command("handoff mika");
    agent.finish().says("request=hnd-001 deadline=");
    team.ok("handoff propose --as mika --request hnd-001 add --kind next --text 'Test two racing refreshes' --close-when manual");
    team.ok("handoff propose --as mika --request hnd-001 update mem-001 --base-version 1 --text 'Rotation is written'");
    team.ok("handoff done --as mika --request hnd-001");
    assert_eq!(team.item(1)["text"], "Rotating tokens");
    console.keys("1").sees("All 2 proposals").answer("- Rotating tokens", "").sees("+ Rotation is written").keys("a");
    team.item_becomes(3, "open");

    team.ok("read --as mika");
    drop(team.start_waiting("mika", "wait"));
    team.ok("join mika").has("telepathy brief");
    team.ok("brief --as mika")
        .has("Rotation is written")
        .has("[4] id=mem-002")
        .has("[5] id=mem-003")
        .lacks("may be old");
    console.answer("Approve once it does", "a");
    team.item_becomes(2, "promoted");
    team.ok("join ren");
    team.ok("brief --as ren").has("by=mika kind=next");
    assert_eq!(team.read_file("docs/spec.md").matches("### Decision").count(), 1);
}

#[test]
fn a_decision_is_posted_once_through_a_failure_and_a_crash() {
    let team = Team::in_repository(&["mika"]);
    team.script("gh", GH);
    team.ok(&format!("{DECIDE} --promote-to issue:#41"));
    let offline = team.write("offline", "");
    let mut console = team.console();
    console.answer("posts, with gh", "la").sees("open again: gh failed: no network");
    // The first option is marked again once the console has loaded the reopened request.
    console.sees("(●) Confirm. It changes the spec");
    assert_eq!(team.item(1)["state"], "open");

    std::fs::remove_file(offline).unwrap();
    team.write("crash", "");
    console.answer("posts, with gh", "la");
    console.exit_code();
    assert_eq!(team.item(1)["state"], "open");
    team.fails("mem update --as mika 1 --text 'Tokens last for ever'", 55);
    let _both = (team.console(), team.console());
    team.item_becomes(1, "promoted");
    assert_eq!(team.read_file("comments").matches("Tokens last 15 minutes").count(), 1);
}

#[test]
fn a_confirmation_is_for_the_wording_on_screen_and_a_condition_waits_for_promotion() {
    let team = Team::in_repository(&["mika"]);
    team.ok(&format!("{DECIDE} --close-when branch:gone?deleted"));
    let console = team.console();
    console.answer("writes nothing outside", "A").sees("Approve with a note");
    team.ok("mem update --as mika 1 --text 'Tokens last for ever'");
    console.sees("for ever").keys("\r").sees("now at revision 2");
    console.answer("for ever", "a");
    team.item_becomes(1, "recorded");
    console.keys("4").sees_settled("1 needs you").sees("not in the spec yet").keys("p");
    team.item_becomes(1, "closed");
    console.sees_no_request();
}

#[test]
fn a_rejected_or_withdrawn_decision_writes_nothing() {
    let team = Team::in_repository(&["mika"]);
    for _ in 0..2 {
        team.ok(&format!("{DECIDE} --promote-to path:spec.md"));
    }
    team.ok("mem close --as mika 1");
    team.reject("mem-002", "I never said so").has("Rejected");
    team.ok("read --as mika").has("is not the person's decision").has("I never said so");
    assert_eq!((team.item(2)["state"].take(), team.read_file_or_empty("spec.md")), (json!("closed"), String::new()));
}
