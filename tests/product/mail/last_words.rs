//! What a member says as its turn ends reaches the person, and nobody else.

use crate::support::*;

fn end_turn(session: &Session<'_>, words: &str) -> String {
    let field = if session.host == "gemini" { "prompt_response" } else { "last_assistant_message" };
    session.hook(events(session.host).stop, json!({field: words}))
}

#[test]
fn last_words_are_shown_folded_and_masked_to_the_person_alone() {
    let team = Team::of(&["aoi --role leader"]);
    let mika = Session::joined(&team, "claude", "mika");
    let secret = format!("ghp_{}", "a1B2".repeat(6));
    let details: String = (1..=8).map(|n| format!("\n- detail {n}")).collect();
    end_turn(&mika, &format!("The tests fail with {secret}.{details}"));

    for reader in ["--as aoi", "--as mika", ""] {
        team.ok(&format!("history {reader}")).lacks("tests fail");
        team.ok(&format!("history {reader} --search tests")).lacks("tests fail");
    }
    let stored = "SELECT id, text FROM messages WHERE kind = 'last_words'";
    let (id, text): (i64, String) = team.database().query_row(stored, (), |row| row.try_into()).unwrap();
    text.lacks(&secret);
    team.fails(&format!("show {id} --as aoi"), 52);
    assert_eq!(team.member("aoi")["unread"], 0);

    let console = team.console();
    console.sees("mika ended its turn").sees("The tests fail with [secret].").sees("more lines");
    console.does_not_see("detail 8");
    console.keys("k\r").sees("detail 8");
}

#[test]
fn last_words_are_unread_only_if_the_member_goes_idle_with_work_unfinished() {
    for host in ["claude", "codex", "gemini", "opencode"] {
        let team = Team::of(&["ren"]);
        let mika = Session::joined(&team, host, "mika");
        end_turn(&mika, "Ready when you are.");
        team.ok("status --as mika --current tokens --done");
        end_turn(&mika, "All done.");
        team.ok("list --oneline").lacks("unread");
        team.ok("status --as mika --current docs");
        end_turn(&mika, "Should the docs go in README.md?");
        team.ok("list --oneline").has("1 unread");
    }
}

#[test]
fn a_turn_that_mail_keeps_going_and_a_subagents_turn_need_nobody() {
    let team = Team::of(&["ren"]);
    let mika = Session::joined(&team, "gemini", "mika");
    team.ok("status --as mika --current docs");
    team.ok("send --as ren --to mika more");
    let before = team.ok("list --oneline");
    end_turn(&mika, "Pausing here.").has("more");
    mika.hook("AfterAgent", json!({"agent_id": "helper", "prompt_response": "A subagent's report."}));
    assert_eq!(team.ok("list --oneline"), before);
    team.console().sees("Pausing here.").does_not_see("report");
}

#[test]
fn a_host_that_does_not_tell_its_hook_has_last_words_taken_from_its_transcript_once() {
    let text = "Should I push?";
    let records = [
        ("copilot", json!({"type": "assistant.message", "data": {"content": text}})),
        ("droid", json!({"type": "message", "message": {"role": "assistant", "content": [{"text": text}]}})),
    ];
    for (host, record) in records {
        let team = Team::of(&[]);
        let mika = Session::joined(&team, host, "mika");
        let field = if host == "copilot" { "transcriptPath" } else { "transcript_path" };
        let input = json!({field: team.write("events.jsonl", format!("{record}\n"))});
        for _ in 0..2 {
            mika.hook(events(host).stop, input.clone());
            team.ok("list");
        }
        assert_eq!(team.console().sees(text).screen().matches("ended its turn").count(), 1);
    }
}

#[test]
fn every_turns_words_are_kept_from_a_transcript_while_no_console_is_open() {
    let team = Team::of(&[]);
    let mika = Session::joined(&team, "droid", "mika");
    let mut transcript = String::new();
    for text in ["First answer", "Second answer"] {
        let record = json!({"type": "message", "message": {"role": "assistant", "content": [{"text": text}]}});
        transcript += &format!("{record}\n");
        let input = json!({"transcript_path": team.write("events.jsonl", &transcript)});
        mika.hook("Stop", input.clone());
        mika.hook("UserPromptSubmit", input);
    }
    let screen = team.console().sees("First answer").sees("Second answer").screen();
    assert_eq!(screen.matches("ended its turn").count(), 2);
}

#[test]
fn work_is_unfinished_only_while_the_next_move_is_the_agents() {
    let team = Team::of(&[]);
    team.repository("shop");
    team.git("-C shop worktree add -q -b feat ../feat");
    let mika = Session::joined(&team, "claude", "mika");
    let run = |line: &str| team.run_in("feat", &format!("{line} --as mika")).exits(0);
    let is_unfinished = || {
        team.read_mail("mika");
        end_turn(&mika, "That is all.");
        let newest = "SELECT EXISTS (SELECT 1 FROM deliveries WHERE message = m.id) FROM messages m
                      WHERE kind = 'last_words' ORDER BY id DESC";
        team.query::<bool>(newest)
    };
    run("task add Rotate");
    run("task take 1");
    run("status --current keys");
    assert!(is_unfinished());
    run("plan submit --task 1 'A plan'");
    assert!(!is_unfinished(), "its plan waits");
    team.approve("pln-001");
    assert!(is_unfinished());
    run("ask 'Which key?'");
    assert!(!is_unfinished(), "its question waits");
    team.send_back("Which key?", "The old one");
    team.write("feat/a.txt", "one\n");
    run("task done 1");
    assert!(!is_unfinished(), "its review waits");
    team.send_back("rev-001", "Not yet");
    assert!(is_unfinished());
    team.write("feat/a.txt", "two\n");
    run("task done 1");
    team.approve("rev-001");
    assert!(!is_unfinished(), "its landing waits");
    run("task add Check --for mika");
    run("task take 2");
    assert!(is_unfinished(), "it has another task");
}
