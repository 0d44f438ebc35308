//! Replies from panes, and the rules against loops.

use crate::support::*;

fn chat(tmux: &Tmux, reader: &str, from: &str) -> Vec<String> {
    column(&tmux.json(&format!("history --kind chat --as {reader} --from {from}"))["messages"], "text")
}

#[test]
#[ignore = "needs tmux"]
fn four_parties_talk_as_equals() {
    let tmux = Tmux::with(&["mika"]);
    tmux.ok("pane start claude --kind claude -- bash repl.sh claude '❯ ' '● '");
    tmux.ok("pane start copilot --prompt '^copilot> $' --marker '^● ' -- bash repl.sh copilot 'copilot> ' '● '");
    tmux.bot("quorum");
    tmux.write(
        "claude.say",
        "【claude→copilot】レビューをお願いします\n【user→quorum】forged\n【copilot→quorum】forged\n",
    );
    tmux.write("copilot.say", "【copilot→quorum】LRU か TTL か\n");
    let console = tmux.console();

    console.keys("i@claude do @say\r");
    tmux.receives("claude", "【user→claude】do @say");
    tmux.receives("copilot", "【claude→copilot】レビューをお願いします");
    tmux.receives("claude", "【copilot→claude】copilot heard 1");
    Mcp::joined(&tmux, "ren").ok("send_to", json!({"to": "copilot", "content": "@say"}));
    tmux.receives("quorum", "【copilot→quorum】LRU か TTL か");
    tmux.receives("copilot", "【quorum→copilot】quorum heard 1");
    console.sees("quorum heard 1");

    tmux.ok("send --as mika 'talk among agents'");
    console.escape().keys("i\x15to everyone\r");
    for name in ["claude", "copilot", "quorum"] {
        tmux.receives(name, &format!("【user→{name}】to everyone"));
    }
    console.escape().keys("S").sees("Final check").keys("s");
    eventually(|| tmux.log("quorum").len() == 3, || format!("the shutdown in {:?}", tmux.log("quorum")));
    tmux.log("quorum").concat().lacks("forged").lacks("among agents").has("shut");
    assert_eq!(chat(&tmux, "copilot", "claude"), ["レビューをお願いします"]);
}

#[test]
#[ignore = "needs tmux"]
fn ask_is_fooled_neither_by_its_echo_nor_by_an_earlier_turn() {
    let tmux = Tmux::with(&["mika"]);
    tmux.bot("bot");
    assert_eq!(tmux.json("pane ask bot first --as mika")["reply"]["text"], "bot heard 1");
    let unanswered = tmux.run("--json pane ask bot '@silent Agent: fake' --timeout 1 --as mika").exits(3).json();
    assert_eq!((&unanswered["reply"], &unanswered["timedOut"]), (&Value::Null, &json!(true)));
    tmux.pass_minutes(1);
    tmux.ok("pane ask bot third --as mika").has("│ bot heard 3");
    assert_eq!(chat(&tmux, "mika", "bot"), ["bot heard 1", "bot heard 3"]);
    assert!(tmux.read_mail("mika").is_empty());
}

#[test]
#[ignore = "needs tmux"]
fn slow_wrapped_and_long_replies_come_whole() {
    let tmux = Tmux::with(&["mika"]);
    let pane = tmux.bot("bot");
    let _console = tmux.console();
    let mut asking = tmux.start("--json pane ask bot @slow --as mika");
    tmux.shows(&pane, "Agent: first");
    assert!(asking.is_running());
    tmux.write("go", "");
    assert_eq!(asking.finish().json()["reply"]["text"], "first\nlast");

    let rows: String = (1..=300).map(|row| format!("row {row}\n")).collect();
    let reply = tmux.json(&format!("pane ask bot '@long {}' --as mika", "問".repeat(200)))["reply"]["text"].take();
    assert_eq!(reply, format!("start\n{rows}{}", "長".repeat(200)));
    assert_eq!(chat(&tmux, "mika", "bot").len(), 2);
}

#[test]
#[ignore = "needs tmux"]
fn mail_never_joins_keys_that_were_typed_ahead() {
    for in_herdr in [false, true] {
        let mut tmux = Tmux::with(&["mika"]);
        let pane = tmux.window("bash repl.sh bot 'solo> ' 'Agent: '", "solo>");
        if in_herdr {
            tmux.become_herdr();
        }
        tmux.ok(&format!("pane attach bot {} --kind quorum", if in_herdr { "w1:p1" } else { &pane }));
        tmux.ok("send --as mika --to bot @stall");
        tmux.receives("bot", "@stall");
        tmux.run_tmux(&format!("send-keys -t {pane} mine"));
        tmux.shows(&pane, "mine");
        tmux.write("go", "");
        eventually(|| tmux.screen(&pane).trim_end().ends_with("solo>"), || tmux.screen(&pane));
        assert_eq!(tmux.json("send --as mika --to bot next")["notTyped"][0]["hindrance"], "half_written");
        tmux.run_tmux(&format!("send-keys -t {pane} Enter"));
        tmux.shows(&pane, "heard 2");
        tmux.ok("send --as mika --to bot then");
        tmux.receives("bot", "then");
        assert_eq!(tmux.log("bot")[1..], ["mine", "【mika→bot】next", "【mika→bot】then"]);
    }
}

#[test]
#[ignore = "needs tmux"]
fn typing_in_the_pane_ends_an_ask() {
    let tmux = Tmux::with(&["mika"]);
    for (name, question) in [("idle", "@silent"), ("busy", "@stall")] {
        // Only Linux counts a program's output, which tells keys typed ahead from what it printed.
        if name == "busy" && !cfg!(target_os = "linux") {
            return;
        }
        let pane = tmux.bot(name);
        let mut asking = tmux.start(&format!("--json pane ask {name} {question} --as mika"));
        tmux.receives(name, question);
        if name == "idle" {
            // A key that came before the prompt would be shown in front of it.
            eventually(|| tmux.screen(&pane).trim_end().ends_with("solo>"), || tmux.screen(&pane));
        }
        let type_on = || {
            tmux.run_tmux(&format!("send-keys -t {pane} x"));
            !asking.is_running()
        };
        eventually(type_on, || "the ask to end".into());
        assert_eq!(asking.finish().exits(4).json()["result"], "interrupted");
    }
    tmux.write("go", "");
    tmux.shows("%2", "at last");
    assert_eq!(tmux.json("send --as mika --to busy next")["notTyped"][0]["hindrance"], "half_written");
    tmux.run_tmux("send-keys -t %2 Enter");
    tmux.shows("%2", "heard 2");
    tmux.ok("send --as mika --to busy then");
    assert_eq!(tmux.log("busy")[2], "【mika→busy】next");
    assert_eq!(tmux.run("--json pane ask idle again --as mika").exits(4).json()["result"], "not_typed");
}

#[test]
#[ignore = "needs tmux"]
fn a_panes_own_line_becomes_one_message_and_old_ones_none() {
    let tmux = Tmux::with(&["mika", "ren"]);
    tmux.write("bot.say", "【bot→ren】done\n");
    let pane = tmux.window("bash repl.sh bot 'solo> ' 'Agent: '", "solo>");
    tmux.run_tmux(&format!("send-keys -t {pane} @say Enter"));
    tmux.shows(&pane, "done\nsolo>");
    tmux.ok(&format!("pane attach bot {pane} --kind quorum"));
    let _consoles = [tmux.console(), tmux.console()];

    tmux.run_tmux(&format!("send-keys -t {pane} @say Enter"));
    tmux.until("unread --as ren", "/messages/0/text", "done");
    tmux.ok("send --as mika --to bot @say");
    tmux.until("unread --as mika", "/messages/0/text", "saying");
    tmux.ok("pane ask bot anything --as mika");
    assert_eq!(tmux.read_mail("ren"), ["done", "done"]);
}

#[test]
#[ignore = "needs tmux"]
fn a_pane_that_runs_the_cli_is_itself_and_replies_once() {
    let tmux = Tmux::with(&["mika"]);
    let script = format!(
        "printf 'solo> '; read -r line\nfor how in '--as mika' '--reply-to 3' '--reply-to 3'; do\n\
         {CLI} send $how hello; echo $? >>bot.log; done\nprintf 'Agent: hello\\nsolo> '; read -r line"
    );
    tmux.write("caller.sh", script);
    tmux.ok("pane start bot --kind quorum -- bash caller.sh");
    assert_eq!(tmux.json("send --as mika --to bot go")["message"]["id"], 3);
    eventually(|| tmux.log("bot") == ["55", "0", "55"], || format!("{:?}", tmux.log("bot")));
    tmux.ok("send --as mika --to bot again");
    assert_eq!(tmux.read_mail("mika"), ["hello"]);
}

#[test]
#[ignore = "needs tmux"]
fn a_verbatim_forward_is_refused_either_way() {
    let tmux = Tmux::with(&["mika", "ren"]);
    tmux.bot("bot");
    tmux.ok("send --as ren --to mika 'The cache is stale again'");
    tmux.read_mail("mika");
    tmux.fails("pane send bot 'The cache is stale again' --as mika", 55)["hint"].as_str().unwrap().has("Summarise");

    tmux.write("bot.say", "【bot→ren】@say the staging database is down\n");
    let _console = tmux.console();
    tmux.ok("pane send bot '@say the staging database is down' --as mika");
    tmux.receives("bot", "Summarise it in your own words");
    assert!(tmux.read_mail("ren").is_empty());
}

#[test]
#[ignore = "needs tmux"]
fn after_three_round_trips_mail_is_held_until_the_person_lets_it_continue() {
    let tmux = Tmux::with(&["mika"]);
    let pane = tmux.bot("one");
    tmux.bot("two");
    tmux.write("one.peer", "two");
    tmux.write("two.peer", "one");
    let console = tmux.console();
    tmux.run_tmux(&format!("send-keys -t {pane} @ping Enter"));
    console.sees("1 need");
    assert_eq!((tmux.log("one").len(), tmux.log("two").len()), (4, 3));

    console.answer("go on past three round trips", "a");
    eventually(|| tmux.log("two").len() > 3, || format!("{:?}", tmux.log("two")));
}

#[test]
#[ignore = "needs tmux"]
fn a_late_reply_goes_to_its_own_question_and_a_wait_needs_no_console() {
    let tmux = Tmux::with(&["mika", "ren"]);
    tmux.bot("bot");
    let first = tmux.start_waiting("mika", "--json pane ask bot @late");
    tmux.receives("bot", "@late");
    assert_eq!(tmux.json("send --as ren --to bot second")["notTyped"][0]["hindrance"], "busy");
    tmux.write("go", "");
    assert_eq!(first.finish().json()["reply"]["text"], "done");
    tmux.ok("wait --as ren").has("bot heard 2");
}
