//! A host's own questions, answered in the console.

use super::decision;
use crate::support::*;

fn questions(count: usize) -> Value {
    let all = [
        json!({"question": "Which store?", "header": "Store", "multiSelect": false, "options": [
            {"label": "SQLite", "description": "One file"}, {"label": "Postgres", "description": "A server"}]}),
        json!({"question": "Which checks?", "header": "Checks", "multiSelect": true, "options": [
            {"label": "Lint", "description": ""}, {"label": "Types", "description": ""}, {"label": "Tests"}]}),
        json!({"question": "名前は？", "options": [{"label": "shop"}, {"label": "store"}]}),
    ];
    json!({"tool_name": "AskUserQuestion", "tool_input": {"questions": all[..count]}})
}

#[test]
fn several_questions_take_a_choice_many_choices_and_words_and_never_a_default() {
    let team = Team::of(&[]);
    let mika = Session::joined(&team, "claude", "mika");
    let console = team.console();
    let mut asking = mika.start_hook("PermissionRequest", questions(3));
    console.answer("A server", "a").sees("Question 1 has no answer").does_not_see("(●)").does_not_see("multiSelect");
    console.keys("jj\r").sees("(●) Postgres").keys("j j j k ").sees("[x] Tests").sees("[ ] Types");
    console.keys("a").sees("Question 3 has no answer");
    assert!(asking.is_running());
    console.keys("r商店\r").sees("(●) In your own words").keys("a").sees("Answered");
    let answers = json!({"Which store?": "Postgres", "Which checks?": "Lint, Tests", "名前は？": "商店"});
    let input = json!({"questions": questions(3)["tool_input"]["questions"], "answers": answers});
    assert_eq!(decision(asking), json!({"behavior": "allow", "updatedInput": input}));
}

#[test]
fn one_question_is_marked_answered_in_words_or_declined() {
    let team = Team::of(&[]);
    let mika = Session::joined(&team, "claude", "mika");
    let console = team.console();
    for (keys, heard) in [("la", r#"?":"SQLite"#), ("lrNeither\r", r#"?":"Neither"#), ("xAsk ren\r", "answer. Ask ren")]
    {
        let asking = mika.start_hook("PermissionRequest", questions(1));
        console.answer("One file", keys).sees_no_request();
        decision(asking).to_string().has(heard);
    }
}

#[test]
fn a_question_answered_in_the_host_leaves_the_console() {
    let team = Team::of(&[]);
    let mika = Session::joined(&team, "claude", "mika");
    let _person = team.attend();
    let asking = mika.start_hook("PermissionRequest", questions(1));
    team.needs_the_person(1);
    let mut answered = questions(1);
    answered["tool_input"]["answers"] = json!({"Which store?": "SQLite"});
    mika.hook("PostToolUse", answered);
    team.nothing_needs_the_person();
    assert_eq!(asking.finish().exits(0).out, "");
}

#[test]
fn questions_of_an_unknown_shape_are_never_offered_as_a_permission() {
    let team = Team::of(&[]);
    let mika = Session::joined(&team, "claude", "mika");
    let _person = team.attend();
    for questions in [json!([]), json!("which?"), json!([{"question": "Which?", "options": [1]}])] {
        let input = json!({"tool_name": "AskUserQuestion", "tool_input": {"questions": questions}});
        assert_eq!(mika.hook("PermissionRequest", input), "");
    }
}
