//! Reading and answering plans and questions, with a clock that the tests move.

use std::time::Duration;

use ratatui::layout::Rect;

use super::{Harness, key};
use crate::console::event::Event;
use crate::team::id::PlanId;
use crate::team::members::member::{LEAD_ROLE, MEMBER_ROLE};
use crate::team::requests::plan::{NewPlan, Plan, PlanState};
use crate::team::requests::{NewAnswer, Question, Verdict};
use crate::team::rules::{Approvals, RuleChange};

impl Harness {
    fn with_plan(text: &str) -> Self {
        let harness = Self::empty(100, 24);
        harness.join("ren", MEMBER_ROLE);
        harness.propose(text, None);
        harness
    }

    fn propose(&self, text: &str, revises: Option<PlanId>) {
        let submission = NewPlan { text: text.into(), revises, ..NewPlan::default() };
        self.agent("ren").submit_plan(&submission).unwrap();
    }

    fn first_plan(&self) -> Plan {
        self.mailbox.plan(PlanId(1)).unwrap()
    }

    fn press_after(&mut self, millis: u64, c: char) {
        self.refresh();
        self.state.uptime += Duration::from_millis(millis);
        self.feed(Event::Tick);
        self.feed(Event::Key(key(c)));
    }
}

fn steps(count: usize) -> String {
    (1..=count).map(|number| format!("- step {number}.\n")).collect()
}

#[test]
fn approving_turns_the_pages_until_the_end_was_on_screen() {
    let mut harness = Harness::with_plan(&steps(60));
    let mut seen = harness.keys("w").screen();
    while !seen.contains("step 60.") {
        seen += &harness.keys("a").screen();
        assert!(harness.answers.is_empty() && seen.contains("Turned the page"), "{seen}");
    }
    assert!((1..=60).all(|number| seen.contains(&format!("step {number}."))), "{seen}");
    assert_eq!(harness.keys("ga").first_plan().state, PlanState::Approved);
}

#[test]
fn only_approving_needs_the_end() {
    for (keys, state) in [
        ("wA\r", PlanState::Pending),
        ("w:approve\r", PlanState::Pending),
        ("2Ga", PlanState::Approved),
        ("wGA\r", PlanState::Approved),
        ("wx\r", PlanState::Rejected),
        ("wrno\r", PlanState::ChangesRequested),
    ] {
        assert_eq!(Harness::with_plan(&steps(60)).keys(keys).first_plan().state, state, "{keys}");
    }
}

#[test]
fn the_end_of_one_revision_does_not_count_for_the_next() {
    let mut harness = Harness::with_plan(&steps(60));
    harness.keys("wG").refresh();
    harness.propose(&steps(61), Some(PlanId(1)));
    assert_eq!(harness.keys("a").first_plan().state, PlanState::Pending);
}

#[test]
fn changes_are_shown_only_from_a_revision_that_the_person_answered() {
    let mut harness = Harness::with_plan("DROP the table\n\nThen tset");
    harness.propose("DROP the table\n\nThen test", Some(PlanId(1)));
    let screen = harness.keys("w").screen();
    assert!(screen.contains("DROP the table") && !screen.contains("Changes since"), "{screen}");

    harness.keys("rKeep it\r").propose("Keep the table\n\nThen test", Some(PlanId(1)));
    let person = harness.mailbox.as_person();
    let lead = harness.join("aoi", LEAD_ROLE);
    person.change_rule(RuleChange::Approvals(Approvals::Leader)).unwrap();
    lead.review_plan(PlanId(1), Some(3), &NewAnswer::new(Verdict::Replied, "And ship")).unwrap();
    harness.propose("Keep the table\n\nThen test and ship", Some(PlanId(1)));
    let screen = harness.screen();
    for part in ["Changes since r2", "- DROP the table", "Feedback on r2: Keep it", "Feedback on r3: And ship"] {
        assert!(screen.contains(part), "{part} in {screen}");
    }
    assert!(harness.keys("v").screen().contains("source"));
}

#[test]
fn a_held_key_neither_runs_on_from_paging_nor_leaves_its_request() {
    for (length, answers) in [(60, 0), (1, 1)] {
        let mut harness = Harness::with_plan(&steps(length));
        (0..7).for_each(|_| harness.propose(&steps(length), None));
        harness.keys("w");
        for gap in [1000, 500].into_iter().chain([30; 80]) {
            harness.press_after(gap, 'a');
        }
        assert_eq!(harness.answers.len(), answers);
    }
}

#[test]
fn the_selection_stays_after_an_answer_and_w_goes_round_without_answering() {
    let mut harness = Harness::with_plan("first");
    harness.propose("second", None);
    assert!(harness.keys("3ww").screen().contains("pln-002 r1 ·"));
    assert!(harness.keys("waaa").screen().contains("pln-001 r1 ·"));
    assert_eq!(harness.answers.len(), 1);
}

#[test]
fn u_takes_back_only_the_approval_just_given() {
    for (keys, state) in [("wau", PlanState::Revoked), ("wa1u", PlanState::Revoked), ("wawx\ru", PlanState::Approved)] {
        let mut harness = Harness::with_plan("first");
        harness.propose("second", None);
        assert_eq!(harness.keys(keys).first_plan().state, state, "{keys}");
    }
}

#[test]
fn a_note_keeps_the_marked_option() {
    let mut harness = Harness::empty(100, 24);
    let question = Question { text: "Port?".into(), options: vec!["80".into(), "8080".into()], escalate: true };
    let asked = harness.join("ren", MEMBER_ROLE).ask(&question).unwrap();
    let answer = harness.keys("wlAfor now\r").mailbox.request(asked.id).unwrap().answer.unwrap();
    assert_eq!(answer.words().unwrap(), "8080\nfor now");
}

#[test]
fn long_options_join_the_page_and_can_be_read_picked_or_rejected() {
    for (keys, verdict) in [("x\r", Verdict::Rejected), ("lllllllGa", Verdict::Approved)] {
        let mut harness = Harness::empty(80, 24);
        let options = (1..=8).map(|number| format!("{} end{number}", "a long option ".repeat(9))).collect();
        let asked = harness.join("ren", MEMBER_ROLE).ask(&Question { text: "Which?".into(), options, escalate: true });
        let mut seen = harness.keys("wa").screen();
        assert!(seen.contains("option 1 of 8") && harness.answers.is_empty(), "{seen}");
        for key in keys.chars() {
            seen += &harness.keys(&key.to_string()).screen();
        }
        let answer = harness.mailbox.request(asked.unwrap().id).unwrap().answer.unwrap();
        assert_eq!(answer.verdict, verdict);
        assert!(answer.choice.is_none_or(|choice| choice.label.ends_with("end8") && seen.contains("end8")));
    }
}

#[test]
fn a_window_with_no_room_for_the_request_says_so() {
    let mut harness = Harness::with_plan("first");
    harness.keys("w").buffer.resize(Rect::new(0, 0, 60, 5));
    assert!(harness.keys("a").screen().contains("too small") && harness.answers.is_empty());
}

#[test]
fn comments_can_be_edited_and_deleted_and_go_with_an_approval_too() {
    let mut harness = Harness::with_plan(&steps(4));
    let screen = harness.keys("wcone\rc more\rGcx\x1bcy\r").screen();
    assert!(screen.contains("(unsent): one more") && screen.contains("(unsent): xy"), "{screen}");
    harness.keys("jc");
    harness.feed(Event::Edited(String::new()));
    assert!(harness.keys("\ra").screen().contains("sends 1 comment"));
    assert_eq!(harness.keys("\r").first_plan().feedback.unwrap(), "On line 1 of r1:\n> - step 1.\n\none more");
}

#[test]
fn the_cursor_keeps_its_line_through_a_resize_and_the_source() {
    let mut harness = Harness::with_plan(&format!("# Title\n\n{}\n\n{}", "long ".repeat(60), steps(40)));
    harness.keys("wjjjj").buffer.resize(Rect::new(0, 0, 50, 14));
    assert!(harness.keys("v").screen().contains("▸- step 3."), "{}", harness.screen());
}

#[test]
fn stepping_shows_every_row_of_a_line_that_is_taller_than_the_screen() {
    let words: Vec<String> = (0..900).map(|number| format!("w{number}x")).collect();
    let mut harness = Harness::with_plan(&format!("{}\n\nend", words.join(" ")));
    let mut seen = harness.keys("w").screen();
    (0..80).for_each(|_| seen += &harness.keys("j").screen());
    assert!(words.iter().all(|word| seen.contains(word)) && seen.contains("▸end"));
    assert!(harness.keys(&"k".repeat(80)).screen().contains("has waited"));
}
