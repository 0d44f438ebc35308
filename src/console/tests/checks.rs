//! Checks and the landing queue on screen. The tests record each result themselves, so no check runs.

use crossterm::event::KeyCode;

use super::Harness;
use crate::console::event::Event;
use crate::console::workers::Command;
use crate::services::{checkout, work};
use crate::team::id::{ReviewId, TaskId};
use crate::team::members::member::MEMBER_ROLE;
use crate::team::work::attempt::Work;
use crate::team::work::check::{CheckState, MOST_REPAIRS, MergeCheck};
use crate::team::work::landing::{Defect, QueueWait};
use crate::team::work::lifecycle::Stage;
use crate::team::work::review::Review;
use crate::team::work::settings::{CheckTiming, SettingChange};
use crate::text::mask_secrets;

const OUTPUT: &str = "running 2 tests\ntest 鍵の更新 ... \x1b[31mFAILED\x1b[0m\n";

impl Harness {
    /// With a check, and a task that each of `authors` has handed in from a worktree of its own.
    fn checking(authors: &[&str]) -> Self {
        let harness = Self::empty(80, 24);
        let check = SettingChange::Check("cargo test".into(), CheckTiming::BeforeReview);
        Command::ChangeSetting(check).execute(harness.mailbox.as_person()).unwrap();
        let (main, shop) = harness.init_shop();
        std::fs::write(shop.join("README"), "shop\n").unwrap();
        main.commit_all("Start").unwrap();
        for (name, task) in authors.iter().zip(1..) {
            let folder = shop.with_file_name(name);
            main.add_worktree(&folder, name, &main.branch_source(name).unwrap(), None).unwrap();
            harness.start_task(name, &folder);
            std::fs::write(folder.join("keys.rs"), "rotate\n").unwrap();
            harness.hand_in(name, task);
        }
        harness
    }

    fn hand_in(&self, name: &str, task: i64) {
        let checkout = checkout::discover(&self.folder.path().join(name));
        let agent = self.mailbox.agent_named(name).unwrap();
        work::submit(agent, Work::Task(TaskId(task)), &checkout, Some("Keys now rotate daily.")).unwrap();
    }

    fn review(&self, number: i64) -> Review {
        self.mailbox.review(ReviewId(number)).unwrap()
    }

    fn record(&self, number: i64, check: &MergeCheck) {
        self.mailbox.as_system().record_check(&self.review(number), check).unwrap();
    }

    fn end_check(&self, number: i64, check: &MergeCheck) {
        self.record(number, check);
        self.mailbox.as_system().pass_to_reviewers(&self.review(number)).unwrap();
    }
}

fn check(state: CheckState) -> MergeCheck {
    let exit_code = Some(if state == CheckState::Passed { 0 } else { 101 });
    MergeCheck { output: OUTPUT.into(), exit_code, seconds: 41, ..MergeCheck::new("cargo test", state) }
}

#[test]
fn a_summary_leads_with_the_result_and_accepting_asks_about_any_but_a_pass() {
    let (passed, failed) = (check(CheckState::Passed), check(CheckState::Failed));
    for (result, line, asks) in [
        (passed.clone(), "✓ cargo test passed on main with this change,", false),
        (MergeCheck { is_flaky: true, ..passed }, "! cargo test is flaky", false),
        (failed.clone(), "✗ cargo test failed with exit 101", true),
        (MergeCheck { exit_code: None, ..failed.clone() }, "✗ cargo test was ended after 41 s", true),
        (MergeCheck { base_fails: true, ..failed }, "? cargo test failed with exit 101, and fails", true),
        (check(CheckState::NotRun), "? cargo test could not run", true),
        (check(CheckState::Running), "… cargo test is running", true),
        (check(CheckState::Queued), "… cargo test is queued", true),
    ] {
        let mut harness = Harness::checking(&["mika"]);
        harness.end_check(1, &result);
        let screen = harness.keys("3\r").screen();
        assert!(screen.find(line).is_some_and(|at| Some(at) < screen.find("rotate daily")), "{line} in {screen}");
        assert_eq!(harness.keys("]a").screen().contains("Its check"), asks, "{line}");
        assert!(harness.answers.is_empty(), "its file was not viewed");
    }
}

#[test]
fn the_screens_of_a_check() {
    let mut harness = Harness::checking(&["mika", "ren", "kai"]);
    let mut screens = Vec::new();
    let mut look = |harness: &mut Harness, name: &str, keys: &str| {
        screens.push(format!("== {name}\n{}", harness.keys(keys).screen()));
    };
    harness.record(1, &check(CheckState::Running));
    harness.end_check(3, &check(CheckState::Passed));
    look(&mut harness, "passed", ":landing merge\rw");
    harness.keys("]ay");
    harness.mailbox.as_system().set_wait(&harness.review(3), Some(&QueueWait::Repair(ReviewId(1)))).unwrap();
    look(&mut harness, "board", "3");
    look(&mut harness, "opened early", "\r");
    look(&mut harness, "output", "t");
    look(&mut harness, "team", "q6");
    for round in 0..=MOST_REPAIRS {
        if round > 0 {
            harness.hand_in("mika", 1);
        }
        let failed = check(CheckState::Failed);
        harness.record(1, &failed);
        harness.mailbox.as_system().report_defect(&harness.review(1), Defect::of_check(&failed)).unwrap();
    }
    look(&mut harness, "unrepaired", "w");
    look(&mut harness, "accepting it", "]a");
    harness.end_check(2, &MergeCheck { base_fails: true, ..check(CheckState::Failed) });
    look(&mut harness, "broken", "n1w");
    look(&mut harness, "setting", ":check make test\r");
    insta::with_settings!({snapshot_path => "../snapshots"}, { insta::assert_snapshot!(screens.join("\n")) });
}

#[test]
fn the_word_that_nothing_waits_goes_once_something_does() {
    let mut harness = Harness::checking(&["mika"]);
    assert!(harness.keys("w").screen().contains("Nothing needs you"));
    harness.end_check(1, &check(CheckState::Passed));
    let screen = harness.screen();
    assert!(screen.contains("1 needs you") && !screen.contains("Nothing needs you"), "{screen}");
}

#[test]
fn a_round_that_is_being_checked_is_not_in_needs_you_but_can_be_answered() {
    let mut harness = Harness::checking(&["mika"]);
    assert!(harness.keys("2").screen().contains("Nothing needs you"));
    assert!(harness.keys("6v]a").screen().contains("Its check has not ended"));
    // The answer covers only what was shown, and that has changed.
    harness.end_check(1, &check(CheckState::Failed));
    assert!(harness.keys("y").screen().contains("Its check failed") && harness.answers.is_empty());
    assert_eq!(harness.keys("y").review(1).stage, Stage::Accepted);
}

#[test]
fn the_output_follows_its_end_until_it_is_scrolled() {
    let mut harness = Harness::checking(&["mika"]);
    let print = |harness: &Harness, lines: usize| {
        let output = (1..=lines).map(|number| format!("line {number}.\n")).collect();
        harness.record(1, &MergeCheck { output, ..check(CheckState::Running) });
    };
    print(&harness, 50);
    assert!(harness.keys("3t").screen().contains("line 50."));
    print(&harness, 100);
    assert!(harness.screen().contains("line 100."));
    print(harness.keys("k"), 150);
    assert!(harness.screen().contains("line 99."));
    print(harness.keys("G"), 200);
    assert!(harness.screen().contains("line 200."));
}

#[test]
fn a_check_is_set_as_typed_once_its_timing_is_confirmed() {
    const LINE: &str = "ＭＯＤＥ=1  make 'a  b' \"$X\" // テスト | tee Off";
    for (keys, timing) in
        [("y", Some(CheckTiming::BeforeReview)), ("jjy", Some(CheckTiming::AfterAccepting)), ("n", None)]
    {
        let mut harness = Harness::empty(80, 24);
        assert!(harness.keys(&format!(":check {LINE}\r")).screen().contains("outside their sandboxes"));
        let settings = harness.keys(keys).mailbox.work_settings().unwrap();
        assert_eq!(settings.check.map(|line| (line, settings.timing)), timing.map(|timing| (LINE.to_owned(), timing)));
    }
}

#[test]
fn a_setting_shows_its_value_with_no_argument() {
    for (name, before, value, after) in [
        ("check", "The check is off", "make\ry", "before your review: make"),
        ("prepare", "is off", "npm ci\r", "prepared with: npm ci"),
        ("checktime", "30m", "90s\r", "1m 30s"),
        ("landing", "will ask", "merge\r", "Landing is merge"),
    ] {
        let mut harness = Harness::empty(80, 24);
        assert!(harness.keys(&format!(":{name}\r")).screen().contains(before), "{name}");
        assert!(harness.keys(&format!(":{name} {value}:{name}\r")).screen().contains(after), "{name}");
    }
}

#[test]
fn the_palette_offers_what_agents_verified_unless_it_was_masked() {
    let mut harness = Harness::empty(100, 24);
    let mika = harness.join("mika", MEMBER_ROLE);
    for line in ["make test", "cargo test", "deploy https://me:hunter2@example.com", "make test"] {
        mika.begin_verification(&mask_secrets(line), None).unwrap();
    }
    harness.keys(":check").refresh();
    let offered: Vec<String> = harness.state.suggestions().into_iter().take(4).map(|each| each.name).collect();
    assert_eq!(offered, ["check [COMMAND|off]", "check make test", "check cargo test", "checktime [LIMIT]"]);
    harness.keys(" car").feed(Event::Key(KeyCode::Down.into()));
    assert_eq!(harness.keys("\t -q\ry").mailbox.work_settings().unwrap().check.unwrap(), "cargo test -q");
}
