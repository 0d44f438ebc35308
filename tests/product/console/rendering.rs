//! What the person reads is all of what the agent wrote.

use crate::support::*;

#[test]
fn a_plan_and_a_message_show_what_formatting_would_lose() {
    let text = "| step | run |\n|---|---|\n| clean | `ls | xargs rm` |\n\nrm build/*.o build/*.a in 2*3*4 pass\u{200b}es\u{e0044}";
    let shown = ["| clean | `ls | xargs rm` |", "rm build/*.o build/*.a in 2*3*4 pass<U+200B>es<U+E0044>"];
    let team = Team::of(&["mika"]);
    let console = team.console();
    team.pipe("send --as mika --to user -", text).exits(0);
    console.sees(shown[0]).sees(shown[1]);
    team.pipe("plan submit --as mika --title Clean -", text).exits(0);
    console.sees("1 needs you").keys("2").sees("has waited").sees(shown[0]).sees(shown[1]);
}

#[test]
fn a_permission_prompt_shows_every_argument_the_folder_and_the_reason() {
    let team = Team::of(&[]);
    let mika = Session::joined(&team, "claude", "mika");
    let console = team.console();
    let arguments = json!({"command": "migrate", "dry_run": false, "force": "false", "file_path": "a.sql", "content": "one\n```\ntwo", "on": [{"db": null}]});
    let suggestions = json!([{"type": "addDirectories", "directories": ["/srv"]}]);
    let _asking = mika.start_hook(
        "PermissionRequest",
        json!({"tool_name": "mcp__db__run", "tool_input": arguments, "permission_suggestions": suggestions}),
    );
    console.sees("1 needs you").keys("2");
    for text in [
        "command: migrate",
        "dry_run: false",
        "force: \"false\"",
        "file_path: a.sql",
        "content:",
        "│ two",
        "on[0].db: null",
    ] {
        console.sees(text);
    }
    console.sees("Folder  /").sees("outside the session's folders, into /srv");
}

#[test]
fn an_edit_shows_its_unchanged_lines_once_as_context() {
    let team = Team::of(&[]);
    let mika = Session::joined(&team, "claude", "mika");
    let console = team.console();
    let edit = json!({"old_string": "fn keep() {\n    old()\n}", "new_string": "fn keep() {\n    new()\n}"});
    let input = json!({"tool_name": "MultiEdit", "tool_input": {"file_path": "a.rs", "edits": [edit]}});
    let _asking = mika.start_hook("PermissionRequest", input);
    console.sees("1 needs you").keys("2").sees("│  fn keep() {").sees("│ -    old()").sees("│ +    new()");
    assert_eq!(console.screen().matches("fn keep").count(), 1);
}

#[test]
fn an_agent_called_you_is_shown_apart_from_the_person() {
    let team = Team::of(&["you", "mika"]);
    let console = team.console();
    team.ok("send --as you --to mika push");
    console.sees("you (agent) → mika");
}

#[test]
fn what_agents_are_told_in_the_persons_name_shows_as_what_the_person_did() {
    let team = Team::of(&["mika"]);
    team.ok("plan submit --as mika Rotate");
    team.ok("ask --as mika 'Which port?'");
    let console = team.console();
    console.keys("3").sees_settled("2 need you").screen().lines().next().unwrap().lacks("unread");
    console.answer("Which port?", "r").keys("8080\r").sees("Answered the question from mika");
    console.answer("Rotate", "A").keys("Mind the index\r").sees("Approved pln-001");
    console.command("stop mika too slow").sees("Told mika to stop");
    console.keys("1").sees("you approved mika's pln-001 r1").sees("Mind the index").sees("you stopped mika");
    console.sees("too slow").sees("8080").does_not_see("Go ahead").does_not_see("end your turn").does_not_see("req-");
    team.read_mail("mika").concat().has("Go ahead");
}

#[test]
fn a_short_request_says_its_words_once_and_its_answers_follow_them() {
    for size in [(150, 42), (80, 24)] {
        let team = Team::of(&[]);
        let mika = Session::joined(&team, "claude", "mika");
        let console = Console::open(&team, &[TUI], size, &[]);
        team.until("list", "/consoleOpen", true);
        let shows = |words: &str, last_line: &str, first_option: &str| {
            let screen = console.opens(first_option).screen();
            assert_eq!(screen.matches(words).count(), 1, "{screen}");
            let row_of = |text: &str| screen.lines().position(|row| row.contains(text)).unwrap();
            assert!(row_of(first_option) - row_of(last_line) <= 3, "{screen}");
            assert!(row_of("x reject") - row_of(first_option) <= 4, "{screen}");
        };
        team.ok("ask --as mika --option Keep --option Drop 'The old column?'");
        shows("The old column?", "The old column?", ") Keep");

        let mut input = mika.tool_call("Bash", json!({"command": "make ship"}));
        let rules = json!([{"toolName": "Bash", "ruleContent": "make ship"}]);
        input["permission_suggestions"] = json!([{"type": "addRules", "behavior": "allow", "rules": rules}]);
        let _asking = mika.start_hook("PermissionRequest", input);
        shows("make ship", "Not asking again", "Allow once");
    }
}
