//! Case tables for the rules that need no more than a value or two.

use std::time::Duration;

use serde_json::json;

use super::error::{Code, Result};
use super::id::{HandoffId, MemberId, PlanId, TaskId};
use super::limits;
use super::members::member::Who;
use super::memory::handoff::Handoff;
use super::memory::reference::Reference;
use super::requests::{Comment, Form, FormReply};
use super::rules::{AfterTimeout, Rules};
use super::time::Time;
use super::work::checkout::Case;
use super::work::task::{Task, TaskState};

const MIKA: MemberId = MemberId(3);
const REN: MemberId = MemberId(4);

fn who(id: MemberId) -> Who {
    Who { id, name: "someone".into() }
}

fn refusal<T>(outcome: Result<T>) -> Option<Code> {
    outcome.err().map(|error| error.code)
}

#[test]
fn an_id_is_read_however_it_is_typed_but_never_as_another_kind() {
    for typed in ["pln-004", "PLN-4", " 4 ", "ｐｌｎ－００４"] {
        assert_eq!(typed.parse(), Ok(PlanId(4)), "{typed}");
    }
    for typed in ["", "pln-", "tsk-004", "-4", "4x", "99999999999999999999"] {
        assert_eq!(refusal(typed.parse::<PlanId>()), Some(Code::BadInput), "{typed}");
    }
}

#[test]
fn a_line_is_limited_in_characters_and_has_to_be_text() {
    let cases = [
        ("あ".repeat(limits::LINE_CHARS), None),
        ("a".repeat(limits::LINE_CHARS + 1), Some(Code::TooLarge)),
        ("\u{3000}\n".into(), Some(Code::EmptyText)),
        ("a\0b".into(), Some(Code::BinaryData)),
    ];
    for (text, expected) in cases {
        assert_eq!(refusal(limits::line("the title", &text)), expected, "{text:?}");
    }
}

#[test]
fn every_third_timeout_checks_in_until_either_limit_escalates() {
    use AfterTimeout::*;
    let rules = Rules { wait_timeouts: 9, wait_minutes: 60, ..Rules::default() };
    let cases = [(1, 0, WaitAgain), (3, 0, CheckIn), (8, 59, WaitAgain), (9, 0, Escalate), (1, 60, Escalate)];
    for (timeouts, minutes, expected) in cases {
        assert_eq!(rules.after_timeout(timeouts, Duration::from_mins(minutes)), expected, "{timeouts} in {minutes}m");
    }
}

#[test]
fn a_folder_covers_whole_names_below_it() {
    // Where case matters, and where it is ignored.
    let cases = [
        (".", "src/a.rs", [true, true]),
        ("src", "src", [true, true]),
        ("src", "src/a.rs", [true, true]),
        ("src", "SRC/a.rs", [false, true]),
        ("src", "src2/a.rs", [false, false]),
        ("src/a.rs", "src", [false, false]),
    ];
    for (folder, path, expected) in cases {
        assert_eq!([Case::Matters, Case::Ignored].map(|case| case.covers(folder, path)), expected, "{folder} {path}");
    }
}

#[test]
fn a_tasks_state_and_owner_decide_who_may_finish_it_and_whether_it_may_change_hands() {
    use TaskState::*;
    let wrong = Some(Code::WrongState);
    let cases = [
        (Ready, Some(MIKA), None, None),
        (Doing, Some(MIKA), None, None),
        (Doing, Some(REN), Some(Code::TaskTaken), None),
        (Ready, None, wrong, None),
        (Blocked, Some(MIKA), wrong, None),
        (InReview, Some(MIKA), None, wrong),
        (Accepted, Some(MIKA), None, wrong),
        (Done, Some(MIKA), wrong, wrong),
        (Dropped, Some(MIKA), wrong, wrong),
    ];
    for (state, owner, finishing, handing_over) in cases {
        let task = Task {
            id: TaskId(1),
            title: "Keys".into(),
            details: String::new(),
            state,
            owner: owner.map(who),
            role: None,
            after: Vec::new(),
            waits_for: Vec::new(),
            plan: None,
            review: None,
            author: who(REN),
            since: Time(0),
            issue: None,
        };
        assert_eq!(refusal(task.check_finishable(MIKA)), finishing, "{state} of {owner:?}");
        assert_eq!(refusal(task.check_may_change_hands()), handing_over, "{state} of {owner:?}");
    }
}

#[test]
fn a_comment_on_a_plan_is_not_drawn_to_an_equal_line() {
    let comment = Comment::on("A\ntest\nB\ntest\nC", 1, 3..4);
    for (revised, expected) in [
        ("1\n2\nA\ntest\nB\ntest\nC", Some(5)),
        ("N\ntest\nA\ntest\nB\ntest\nC", Some(5)),
        ("1\n2\nA\ntest\nB\nnew\ntest\nnew\nC", Some(6)),
        ("B\ntest\nC\nA\ntest", Some(1)),
        ("A\ntest\nB\ndone\nC", None),
    ] {
        assert_eq!(comment.find_in(revised).map(|lines| lines.start), expected, "{revised:?}");
    }
}

#[test]
fn a_comment_follows_its_quote_to_the_nearest_place() {
    let comment = Comment::on("a\nb\nx\ny", 1, 2..4);
    let cases = [("x\ny", Some(0..2)), ("x\ny\na\nx\ny", Some(3..5)), ("x\na\ny", None), ("", None)];
    for (revised, expected) in cases {
        assert_eq!(comment.find_in(revised), expected, "{revised:?}");
    }
}

#[test]
fn picks_and_words_replace_a_single_choice_and_add_to_a_multiple_one() {
    let cases: [(bool, &[usize], &str, Option<&str>); 6] = [
        (false, &[], " ", None),
        (false, &[0, 1], "", Some("Which? B")),
        (false, &[0], "neither", Some("Which? neither")),
        (true, &[1, 0], "", Some("Which? A, B")),
        (true, &[0], "and C", Some("Which? A, and C")),
        (true, &[0, 0], "", None),
    ];
    for (multiple, picks, words, expected) in cases {
        let options = ["A", "B"].map(|label| json!({"label": label, "description": ""}));
        let questions = json!([{"header": "", "text": "Which?", "options": options, "multiple": multiple}]);
        let form: Form = serde_json::from_value(questions).unwrap();
        let mut reply = FormReply::default();
        picks.iter().for_each(|&option| reply.pick(&form.0[0], option));
        reply.write(&form.0[0], words);
        assert_eq!(form.summary(&[reply]).ok().as_deref(), expected, "{picks:?} {words:?}");
    }
}

#[test]
fn a_handoff_is_open_to_the_session_that_was_asked_until_its_deadline() {
    let cases = [
        (MIKA, 1, 10, false, None),
        (REN, 1, 10, false, Some(Code::NotAllowed)),
        (MIKA, 2, 10, false, Some(Code::SessionChanged)),
        (MIKA, 1, 11, false, Some(Code::RequestClosed)),
        (MIKA, 1, 10, true, Some(Code::RequestClosed)),
    ];
    for case @ (member, session, now, ended, expected) in cases {
        let handoff = Handoff { id: HandoffId(1), member: who(MIKA), deadline: Time(10), ended, session: Time(1) };
        assert_eq!(refusal(handoff.check_open_to(member, Time(session), Time(now))), expected, "{case:?}");
    }
}

#[test]
fn a_reference_stays_in_the_work_tree_and_only_tickets_and_documents_take_decisions() {
    let destinations = ["issue:#4", "pr:acme/shop#4", "path:docs/仕様.md"];
    let evidence = ["path:a.rs", "path:a.md:3", "path:Claude.local.md", "path:.github/a.md", "commit:12ab"];
    for text in destinations.iter().chain(&evidence) {
        let reference: Reference = text.parse().unwrap();
        assert_eq!(reference.to_string(), *text);
        assert_eq!(reference.check_as_destination().is_ok(), destinations.contains(text), "{text}");
    }
    for text in ["path:/etc/a", "path:a/../b", "path:.env.local", "path:a.PEM", "issue:#0", "pr:-x/y#1", "commit:xyz"] {
        assert_eq!(refusal(text.parse::<Reference>()), Some(Code::BadInput), "{text}");
    }
}
