//! What a team that uses only the commands looks like, and where search and the digest lead.

use super::{Harness, LEAD_ROLE, MEMBER_ROLE};
use crate::team::id::{PlanId, TaskId};
use crate::team::requests::Question;
use crate::team::requests::plan::NewPlan;
use crate::team::work::attempt::Work;
use crate::team::work::board::BoardUpdate;
use crate::team::work::task::TaskSpec;

const MEMBERS: [&str; 8] = ["mika", "ren", "花子", "太郎", "sora", "kai", "yui", "reviewer-2"];

impl Harness {
    fn with_no_hooks(columns: u16, rows: u16) -> Self {
        let harness = Self::empty(columns, rows);
        let lead = harness.join("lead", LEAD_ROLE);
        for name in MEMBERS {
            harness.join(name, MEMBER_ROLE);
        }
        let first = TaskSpec { title: "トークンを更新する".into(), ..TaskSpec::default() };
        lead.add_task(&first, Some("mika")).unwrap();
        let second = TaskSpec { title: "Write the guide".into(), after: vec![TaskId(1)], ..TaskSpec::default() };
        lead.add_task(&second, Some("ren")).unwrap();
        harness
    }

    fn escalate(&self, name: &str) {
        self.agent(name).ask(&Question { text: "Drop it?".into(), options: Vec::new(), escalate: true }).unwrap();
    }

    fn submit(&self, text: &str, revises: Option<PlanId>) {
        self.agent("mika").submit_plan(&NewPlan { text: text.into(), revises, ..NewPlan::default() }).unwrap();
    }
}

#[track_caller]
fn assert_line(screen: &str, parts: &[&str]) {
    assert!(screen.lines().any(|line| parts.iter().all(|part| line.contains(part))), "no {parts:?} in\n{screen}");
}

#[test]
fn a_member_that_is_held_up_has_one_state_everywhere_however_silent() {
    let mut harness = Harness::with_no_hooks(80, 24);
    harness.escalate("花子");
    for minutes in [0, 2, 1] {
        harness.pass_minutes(minutes);
        for view in ["\x1b1", "6"] {
            let screen = harness.keys(view).screen();
            assert_line(&screen, &["ren ", " blocked"]);
            assert_line(&screen, &["花子", "waiting for you"]);
        }
    }
    assert_line(&harness.screen(), &["ren", "after tsk-001"]);
    assert_line(&harness.keys("jj\r").screen(), &["state", "blocked"]);
}

#[test]
fn crowded_screens() {
    let mut screens = Vec::new();
    for (columns, rows) in [(80, 24), (60, 40)] {
        let mut harness = Harness::with_no_hooks(columns, rows);
        let team = harness.keys("6").screen();
        assert!(
            team.contains("tsk-001 トークン") && !team.contains("Context") && !team.contains("lead lead"),
            "{team}"
        );
        for name in ["花子", "sora", "kai"] {
            harness.escalate(name);
        }
        let blockers = Some(vec!["staging is down".into()]);
        harness.agent("太郎").report(&BoardUpdate { blockers, ..BoardUpdate::default() }).unwrap();
        let home = harness.keys("1").screen();
        assert_line(&home, &["▲ 太郎 staging is down"]);
        let roll_call = harness.keys("Sf").screen();
        for name in MEMBERS {
            assert_line(&roll_call, &[&format!("{name} pending · cannot hear")]);
        }
        let home_in_roll_call = harness.keys("\x1b").screen();
        assert!(
            home_in_roll_call.contains("Roll call") && home_in_roll_call.contains("Blockers"),
            "{home_in_roll_call}"
        );
        screens.extend([team, home, roll_call, home_in_roll_call]);
    }
    insta::with_settings!({snapshot_path => "../snapshots"}, { insta::assert_snapshot!(screens.join("\n\n")) });
}

#[test]
fn a_failed_check_in_the_digest_leads_to_its_line() {
    let mut harness = Harness::with_no_hooks(80, 24);
    harness.pass_minutes(1);
    harness.keys(":away on\r").refresh();
    let agent = harness.agent("太郎");
    let (run, _under_way) = agent.begin_verification(&crate::text::mask_secrets("false"), None).unwrap();
    agent.end_verification(run, 1, &crate::text::mask_secrets("")).unwrap();
    assert_line(&harness.keys(":away off\r").screen(), &["Failed"]);
    assert_line(&harness.keys("\r").screen(), &["▌", "太郎 verify run 1 failed with exit 1"]);
}

#[test]
fn each_event_shows_once_and_without_what_agents_are_told_to_do() {
    let mut harness = Harness::with_no_hooks(120, 35);
    harness.submit("Use Redis", None);
    let screen = harness.keys("2rKeep it in SQLite\r1").screen();
    assert_line(&screen, &["lead gave tsk-002 Write the guide to ren"]);
    assert_eq!(screen.matches("Keep it in SQLite").count(), 1, "{screen}");
    assert!(!screen.contains("task take") && !screen.contains("own instructions"), "{screen}");
    assert_line(&harness.keys("/task take").screen(), &["0 hits"]);
    let found = harness.keys("\x1b/in sqlite").screen();
    assert_line(&found, &["1 hit,"]);
    assert_line(&found, &["you asked for changes to mika's pln-001 r1"]);
}

#[test]
fn a_search_opens_the_revision_that_matches_at_the_match() {
    let mut harness = Harness::with_no_hooks(80, 24);
    let steps = "- a step\n".repeat(40);
    harness.submit(&format!("# Tokens\n{steps}- keep the legacy table\n{steps}"), None);
    harness.keys("2rNo\r").refresh();
    harness.submit(&format!("# Keys\n- warm the cache\n{steps}{steps}"), Some(PlanId(1)));
    harness.keys("G");
    assert_line(&harness.keys("1/legacy").screen(), &["pln-001 r1 Tokens"]);
    let earlier = harness.keys("\r").screen();
    assert_line(&earlier, &["pln-001 r1, replaced"]);
    assert_line(&earlier, &["▸", "keep the legacy table"]);
    // The key for approving must not approve a revision that is not on screen.
    assert_line(&harness.keys("a").screen(), &["pln-001 r2 · mika"]);
    assert_eq!(harness.answers.len(), 1);
    assert_line(&harness.keys("G/warm\r").screen(), &["▸", "warm the cache"]);
}

#[test]
fn an_approval_is_offered_back_only_while_its_plan_is_in_force() {
    let mut harness = Harness::with_no_hooks(120, 35);
    harness.submit("Use SQLite", None);
    assert!(harness.keys("2a").screen().contains("u take back"));
    crate::services::work::submit(harness.agent("mika"), Work::Plan(PlanId(1)), &Default::default(), None).unwrap();
    assert!(!harness.screen().contains("u take back"));
}

#[test]
fn an_action_with_no_key_is_named_once() {
    let mut harness = Harness::with_no_hooks(120, 35);
    harness.state.preferences.keymap.rebind(crate::console::keymap::Action::Digest, &[]);
    harness.keys("N").pass_minutes(4);
    harness.escalate("kai");
    let screen = harness.screen();
    assert!(screen.contains(":digest") && !screen.contains(":digest digest"), "{screen}");
}
