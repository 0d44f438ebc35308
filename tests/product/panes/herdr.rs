//! Panes in herdr, which `support/herdr.sh` stands in for.

use crate::support::*;

fn herdr() -> Tmux {
    let mut tmux = Tmux::with(&["mika"]);
    tmux.become_herdr();
    tmux
}

/// Every call of herdr, one to a line.
fn herdr_calls(tmux: &Tmux) -> String {
    tmux.read_file("herdr.log")
}

#[test]
#[ignore = "needs tmux"]
fn a_shell_is_never_attached_and_gets_no_mail_when_its_program_has_ended() {
    let tmux = herdr();
    tmux.window("env 'PS1=❯ ' bash --norc", "❯");
    tmux.fails("pane attach bot w1:p1 --kind plain", 55)["message"].to_string().has("runs a shell");

    tmux.run_tmux("send-keys -t %1 'bash repl.sh bot ❯\\  ●' Enter");
    eventually(|| tmux.run("pane attach bot w1:p1 --kind plain").code == Some(0), || herdr_calls(&tmux));
    tmux.run_tmux("send-keys -t %1 C-d");
    eventually(|| tmux.member("bot")["online"] == false, || herdr_calls(&tmux));
    assert_eq!(tmux.json("send --as mika --to bot '; touch ran'")["notTyped"][0]["hindrance"], "replaced");
    herdr_calls(&tmux).lacks("send-text");
}

#[test]
#[ignore = "needs tmux"]
fn a_long_reply_scrolls_an_agent_once_and_polling_never_does() {
    let tmux = herdr();
    tmux.write("agent", "\"claude\"");
    tmux.ok("pane start bot --kind plain -- bash repl.sh bot '> ' ''");
    tmux.ok("pane ask bot hello --as mika").has("bot heard 1");
    assert!(tmux.log("scrolls").is_empty());
    tmux.ok("pane ask bot @long --as mika").has("row 1\n").has("row 300");
    assert_eq!(tmux.log("scrolls").len(), 1);

    tmux.write("stuck", "");
    tmux.ok("pane ask bot @long --as mika").has("row 300");
    tmux.ok("join ren");
    tmux.ok("pane ask bot again --as ren").has("bot heard 4");
    assert_eq!(tmux.log("scrolls").len(), 2);
}

#[test]
#[ignore = "needs tmux"]
fn a_shell_is_known_by_name_when_its_process_cannot_be_seen() {
    let tmux = herdr();
    tmux.write("elsewhere", "");
    tmux.write("agent", "\"claude\"");
    tmux.window("env 'PS1=❯ ' bash --norc", "❯");
    tmux.fails("pane attach bot w1:p1 --kind plain", 55)["message"].to_string().has("runs a shell");
}

#[test]
#[ignore = "needs tmux"]
fn jump_reaches_an_agent_that_herdr_knows_and_an_error_is_in_words() {
    let tmux = herdr();
    tmux.ok("pane start bot --kind plain -- bash repl.sh bot '> ' ''");
    tmux.person_fails("jump bot", 1).has("herdr failed: no agent is in that pane");
    tmux.write("agent", "\"claude\"");
    tmux.person("jump bot").has("Selected pane w1:p1");
}

#[test]
#[ignore = "needs tmux"]
fn a_placeholder_a_scrolled_view_keys_and_a_closed_workspace_are_understood() {
    let tmux = herdr();
    tmux.write("dim.sh", "while printf '> \\033[2mTry this\\033[0m\\r\\033[2C' && read -r line; do echo; done");
    tmux.ok("pane start dim --kind plain --prompt '^> ' -- bash dim.sh");
    tmux.write("scrolled", "3");
    assert_eq!(tmux.json("send --as mika --to dim one")["notTyped"][0]["hindrance"], "copy_mode");
    tmux.write("scrolled", "0");
    tmux.ok("send --as mika --to dim two");
    herdr_calls(&tmux).has("send-text w1:p1");

    tmux.ok("pane start bot --kind plain -- bash repl.sh bot '> ' ''");
    tmux.ok("pane close bot");
    herdr_calls(&tmux).has("send-keys w1:p2 ctrl+d");

    tmux.write("closed", "");
    let sent = tmux.ok("send --as mika --to dim three");
    sent.lacks("{\"");
    assert_eq!(tmux.member("dim")["online"], false, "{sent}");
}

#[test]
#[ignore = "needs tmux"]
fn a_pane_that_was_attached_without_its_process_still_answers() {
    let tmux = herdr();
    tmux.write("agent", "\"claude\"");
    tmux.ok("pane start bot --kind plain -- bash repl.sh bot '> ' ''");
    let as_in_format_6 =
        "UPDATE panes SET attachment = json_set(attachment, '$.occupant.process', NULL, '$.occupant.program', 'bash')";
    assert_eq!(tmux.database().execute(as_in_format_6, ()).unwrap(), 1);
    tmux.ok("pane ask bot hello --as mika").has("bot heard 1");
}

#[test]
#[ignore = "needs tmux"]
fn long_mail_reaches_an_agent_as_one_paste() {
    let tmux = herdr();
    tmux.write("agent", "\"claude\"");
    tmux.write("raw.sh", "stty -icanon -echo; exec bash repl.sh bot '> ' ''");
    tmux.ok("pane start bot --kind plain -- bash raw.sh");
    let mail = "x".repeat(2900);
    tmux.ok(&format!("send --as mika --to bot {mail}"));
    eventually(|| !tmux.log("bot").is_empty(), || herdr_calls(&tmux));
    let line = &tmux.log("bot")[0];
    assert!(line.starts_with("\x1b[200~") && line.contains(&mail) && line.ends_with("\x1b[201~"), "{line:?}");
}

#[test]
#[ignore = "needs tmux"]
fn an_agent_has_its_name_and_a_stale_environment_does_no_harm() {
    let mut tmux = herdr();
    tmux.set_variable("HERDR_BIN_PATH", "/nowhere/herdr (deleted)");
    tmux.set_variable("HERDR_WORKSPACE_ID", "w7");
    tmux.set_variable("HERDR_PANE_ID", "w7:p4");
    tmux.write("moved", "w1:p0");
    tmux.write("agents", r#"{"pane_id":"w1:p0","name":"reviewer"}"#);
    tmux.ok("pane list").has("w1:p0 · reviewer").has("this pane");
}

#[test]
#[ignore = "needs tmux"]
fn starting_asking_and_closing_work_as_in_tmux() {
    let tmux = herdr();
    tmux.ok("pane start bot --kind claude -- bash repl.sh bot '> ' '● '");
    assert_eq!(column(&tmux.json("pane list")["panes"], "id"), ["w1:p0", "w1:p1"]);
    assert_eq!(tmux.json("pane ask bot hello --as mika")["reply"]["text"], "bot heard 1");

    tmux.write("agent_status", "blocked");
    assert_eq!(tmux.json("send --as mika --to bot yes")["notTyped"][0]["hindrance"], "no_prompt");
    tmux.write("agent_status", "idle");
    tmux.ok("pane close bot");
    assert_eq!(tmux.log("bot")[1..], ["/exit"]);
    tmux.receives("herdr", "pane send-keys w1:p1 Enter");
}
