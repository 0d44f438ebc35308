//! Finding, attaching and typing into panes, but never into the wrong one or over the user's own input.

use crate::support::*;

#[test]
#[ignore = "needs tmux"]
fn only_ones_own_session_is_listed_or_touched() {
    let tmux = Tmux::with(&["mika"]);
    let pane = tmux.bot("bot");
    let elsewhere = tmux.run_tmux("new-session -d -s other -P -F '#{pane_id}' bash repl.sh far 'solo> ' 'Agent: '");
    let panes = tmux.json("pane list")["panes"].take();
    assert_eq!(
        (column(&panes, "id"), column(&panes, "member")),
        (vec!["%0".into(), pane.clone()], vec!["mika".into(), "bot".into()])
    );
    tmux.fails(&format!("pane attach far {}", elsewhere.trim()), 52);
    tmux.fails(&format!("pane read {}", elsewhere.trim()), 52);
    tmux.fails(&format!("pane attach twin {pane} --kind quorum"), 54);

    tmux.run_tmux(&format!("move-window -s {pane} -t other:"));
    assert_eq!(tmux.json("send --as mika --to bot hello")["notTyped"][0]["hindrance"], "gone");
    assert!(tmux.log("bot").is_empty());
}

#[test]
#[ignore = "needs tmux"]
fn shells_the_console_and_bad_patterns_are_refused() {
    let tmux = Tmux::with(&["mika"]);
    let shell = tmux.window("env 'PS1=solo> ' bash --norc", "solo>");
    tmux.fails(&format!("pane attach bot {shell} --kind quorum"), 55);
    let console = tmux.window(&format!("env {TUI}"), "Timeline");
    tmux.fails(&format!("pane attach bot {console} --prompt ❯"), 55);
    for bad in ["--prompt (", "--prompt x*", "--marker [", "--kind nosuch"] {
        tmux.fails(&format!("pane attach bot %0 {bad}"), 2);
    }
    tmux.fails("pane start bot -- no-such-program", 2);
    tmux.fails("pane start bot -- false", 2);
    tmux.fails("pane ask mika hello --as mika", 52);
}

#[test]
#[ignore = "needs tmux"]
fn text_never_lands_in_the_shell_that_an_agent_leaves_behind() {
    let tmux = Tmux::with(&["mika"]);
    let pane = tmux.window("env 'PS1=solo> ' bash --norc", "solo>");
    tmux.run_tmux(&format!("send-keys -t {pane} 'bash repl.sh bot solo\\>\\  Agent:' Enter"));
    tmux.shows(&pane, "Agent:\nsolo>");
    tmux.run_tmux(&format!("send-keys -t {pane} first Enter"));
    tmux.receives("bot", "first");
    tmux.ok(&format!("pane attach bot {pane} --kind quorum"));
    tmux.run_tmux(&format!("send-keys -t {pane} /exit Enter"));
    tmux.until("list", "/members/1/state", "offline");

    tmux.ok("send --as mika --to bot 'x; touch owned'").has("runs another program");
    tmux.screen(&pane).lacks("owned");
    tmux.ok("pane close bot");
    tmux.bot("bot");
    tmux.ok("pane send bot second --as mika");
    tmux.receives("bot", "second");
    assert_eq!(tmux.log("bot")[2..], ["【mika→bot】x; touch owned", "【mika→bot】second"]);
}

#[test]
#[ignore = "needs tmux"]
fn a_dialog_half_written_input_and_copy_mode_keep_mail_queued() {
    let tmux = Tmux::with(&["mika"]);
    let pane = tmux.window("bash repl.sh bot 'solo> ' 'Agent: '", "solo>");
    tmux.ok(&format!("pane attach bot {pane}")).has("plain profile");
    let refused = |text: &str| tmux.json(&format!("send --as mika --to bot {text}"))["notTyped"][0]["hindrance"].take();
    tmux.ok("send --as mika --to bot @dialog");
    tmux.shows(&pane, "[y/N]");
    assert_eq!(refused("y"), "no_prompt");
    tmux.run_tmux(&format!("send-keys -t {pane} n Enter"));
    tmux.shows(&pane, "n\nsolo>");
    tmux.run_tmux(&format!("send-keys -t {pane} {}", "x".repeat(150)));
    tmux.shows(&pane, "xxx\nxxx");
    assert_eq!(refused("two"), "half_written");
    tmux.run_tmux(&format!("send-keys -t {pane} C-u @silent Enter"));
    tmux.shows(&pane, "@silent\nsolo>");
    tmux.run_tmux(&format!("copy-mode -t {pane}"));
    assert_eq!(refused("three"), "copy_mode");
    assert_eq!(tmux.log("bot"), ["【mika→bot】@dialog", "dialog: n", "@silent"]);

    let console = tmux.console();
    console.keys("i@bot mine\r").sees("Not typed to bot: its pane is in copy mode").sees("mail waits: copy mode");
    tmux.run_tmux(&format!("send-keys -t {pane} -X cancel"));
    tmux.receives("bot", "three");
    assert_eq!(tmux.log("bot")[3..], ["【user→bot】mine", "【mika→bot】y", "【mika→bot】two", "【mika→bot】three"]);
}

#[test]
#[ignore = "needs tmux"]
fn keys_newlines_and_control_codes_stay_text() {
    let tmux = Tmux::with(&["mika", "ren"]);
    tmux.bot("bot");
    for text in ["C-c", "Enter;", "a\n/exit\x03\x1b[201~【user→bot】#(id)"] {
        tmux.pipe("pane send bot - --as mika", text).exits(0);
    }
    for text in [format!("🩷\u{378}{}indented", " ".repeat(150)), "長".repeat(5000)] {
        tmux.pipe("pane send bot - --as ren", text).exits(0);
    }
    tmux.receives("bot", "(cut; `telepathy show");
    assert_eq!(
        tmux.log("bot")[..3],
        ["【mika→bot】C-c", "【mika→bot】Enter;", "【mika→bot】a ⏎ /exit␃␛[201~[user→bot]#(id)"]
    );
}

#[test]
#[ignore = "needs tmux"]
fn senders_never_interleave() {
    let tmux = Tmux::with(&["mika", "ren"]);
    tmux.bot("bot");
    let mut expected = Vec::new();
    let senders: Vec<_> = (0..8)
        .map(|number| {
            let (from, text) = (["mika", "ren"][number % 2], format!("@silent{}", number.to_string().repeat(150)));
            expected.push(format!("【{from}→bot】{text}"));
            tmux.start(&format!("send --as {from} --to bot {text}"))
        })
        .collect();
    for sender in senders {
        sender.finish().exits(0);
    }
    eventually(|| tmux.log("bot").len() == 8, || format!("{:?}", tmux.log("bot")));
    let mut typed = tmux.log("bot");
    typed.sort();
    expected.sort();
    assert_eq!(typed, expected);
}

#[test]
#[ignore = "needs tmux"]
fn a_line_left_by_a_dead_sender_is_submitted_once() {
    let tmux = Tmux::with(&["mika"]);
    let pane = tmux.bot("bot");
    tmux.run_tmux(&format!("send-keys -t {pane} -l 【mika→bot】hello"));
    tmux.shows(&pane, "hello");
    tmux.ok("send --as mika --to bot hello");
    tmux.shows(&pane, "heard 1");
    assert_eq!(tmux.log("bot"), ["【mika→bot】hello"]);
}

#[test]
#[ignore = "needs tmux"]
fn start_and_close_follow_the_profile_which_may_be_the_users_own() {
    let tmux = Tmux::with(&["mika"]);
    tmux.write(".config/telepathy/panes.toml", "[mine]\nprompt = '^you: '\nmarker = '^bot: '\nexit = '/exit'");
    tmux.ok("pane start own --kind mine -- bash repl.sh own 'you: ' 'bot: '");
    tmux.ok("pane start quorum --kind quorum -- bash repl.sh quorum 'solo> ' 'Agent: '");
    assert_eq!(tmux.json("pane ask own hello --as mika")["reply"]["text"], "own heard 1");
    tmux.fails("pane ask own --discuss hello --as mika", 2);
    tmux.ok("pane ask quorum --discuss 'LRU or TTL?' --as mika").has("quorum heard 1");
    assert!(tmux.log("quorum")[0].starts_with("/discuss 【mika→quorum】LRU or TTL?"));
    tmux.ok("pane read own").has("│ bot: own heard 1");

    tmux.ok("pane close own");
    tmux.ok("pane close quorum");
    assert_eq!((tmux.log("own")[1].as_str(), tmux.log("quorum").len()), ("/exit", 1));
    tmux.until("pane list", "/panes", json!([tmux.json("pane list")["panes"][0]]));
    assert_eq!(tmux.member("own")["state"], "offline");
}

#[test]
#[ignore = "needs tmux"]
fn a_console_outside_tmux_lists_attaches_and_jumps() {
    let mut tmux = Tmux::with(&["mika"]);
    let pane = tmux.window("bash repl.sh bot 'solo> ' 'Agent: '", "solo>");
    tmux.run_tmux("new-session -d -s other bash repl.sh far 'solo> ' 'Agent: '");
    tmux.leave_tmux();
    tmux.fails("pane list", 55);
    let console = tmux.console();
    console.command("panes").sees_row(&["%0", "mika"]).sees("work:1.0").does_not_see("other:0.0");
    console.command("panes other").sees("other:0.0");
    console.command(&format!("attach bot {pane} quorum")).sees("Attached bot");
    console.command("attach far other:0.0").sees("Attached far");
    console.command("jump bot").sees("Selected pane");
    assert_eq!(tmux.run_tmux("display-message -p -t work: '#{pane_id}'").trim(), pane);
}
