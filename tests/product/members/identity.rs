//! A session keeps its member, team and rules when it changes folder, and its subagents cannot pass for it.

use std::path::{Path, PathBuf};

use crate::support::*;

const DENIED: &str = "Denied by telepathy";

/// A team in the repository `shop`. No variable names its mailbox, so commands have to find it from their folder.
fn shop() -> (Team, PathBuf) {
    let mut team = Team::of(&[]);
    team.extra_env.push(("TELEPATHY_MAILBOX", String::new()));
    let shop = team.repository("shop");
    team.run_in(&shop, "join ren").exits(0);
    (team, shop)
}

/// A Claude Code session that started in `folder`, and joined as mika from its shell.
fn mika_in<'t>(team: &'t Team, folder: &Path) -> Session<'t> {
    let session = Session { team, host: "claude", id: "claude-mika".into(), name: None };
    session.hook("SessionStart", json!({"source": "startup", "cwd": folder}));
    session.shell_in(folder, "join mika").exits(0);
    session
}

/// The hook's reply to writing `file` from within `folder`.
fn edit_in(session: &Session<'_>, folder: &Path, file: &str) -> String {
    let input = json!({"cwd": folder, "tool_name": "Write", "tool_input": {"file_path": folder.join(file)}});
    session.hook("PreToolUse", input)
}

#[test]
fn a_member_keeps_its_team_and_the_claims_in_a_nested_repository_and_outside_git() {
    let (team, shop) = shop();
    let nested = team.repository("shop/vendor/lib");
    let mika = mika_in(&team, &shop);
    for folder in [&nested, team.home()] {
        mika.shell_in(folder, "whoami").exits(0).says("mika").says("shop/.git/telepathy");
    }
    mika.shell_in(&nested, "join mika").exits(0).says("Joined again");
    assert!(!nested.join(".git/telepathy").exists());

    mika.shell_in(&nested, "claim src").exits(0).says("vendor/lib/src");
    team.run_in(&shop, "claim --as ren vendor").exits(54);
    team.run_in(&shop, "claim --as ren vendor/lib/docs").exits(0);
    edit_in(&mika, &nested, "docs/a.md").has("ren has claimed vendor/lib/docs");
    assert_eq!(edit_in(&mika, &nested, "src/a.rs"), "");
}

#[test]
fn a_shell_with_no_session_id_finds_the_team_through_its_host() {
    let (team, shop) = shop();
    let gemini = Session { team: &team, host: "gemini", id: "g1".into(), name: Some("sora") };
    gemini.hook("SessionStart", json!({"source": "startup", "cwd": shop}));
    team.run_in(team.repository("other"), "whoami").exits(0).says("sora");
}

#[test]
fn the_gate_holds_after_the_worktree_is_removed() {
    let (team, shop) = shop();
    team.git("-C shop worktree add -q ../tree");
    let tree = team.home().join("tree");
    let mika = mika_in(&team, &tree);
    let mailbox = shop.join(".git/telepathy");
    team.as_person(&["palette", "gate on", "--mailbox", mailbox.to_str().unwrap()]).exits(0).says("Gate on");
    team.git("-C shop worktree remove ../tree");
    edit_in(&mika, &tree, "a.rs").has(DENIED);
    mika.shell("whoami").exits(0).says("mika");
}

#[test]
fn claims_follow_a_moved_worktree_and_a_moved_repository() {
    let (team, shop) = shop();
    team.git("-C shop worktree add -q ../tree");
    let [tree, moved_tree, moved_shop] = ["tree", "moved-tree", "moved-shop"].map(|name| team.home().join(name));
    let mika = mika_in(&team, &tree);
    team.run_in(&tree, "claim --as ren src").exits(0);
    team.git("-C shop worktree move ../tree ../moved-tree");
    edit_in(&mika, &moved_tree, "src/a.rs").has("ren has claimed src in this work tree");

    std::fs::rename(&shop, &moved_shop).unwrap();
    edit_in(&mika, &moved_shop, "src/a.rs").has("ren has claimed src in another work tree");
    mika.shell_in(&moved_shop, "claim src/a.rs").exits(54);
    mika.shell("whoami").exits(0).says("moved-shop/.git/telepathy");
}

#[test]
fn a_server_follows_its_moved_repository() {
    let (team, shop) = shop();
    let mut server = Mcp::start(team.command("mcp").current_dir(&shop));
    server.ok("start", json!({"name": "mika"}));
    let moved = team.home().join("moved");
    std::fs::rename(&shop, &moved).unwrap();
    server.ok("send_to", json!({"to": "ren", "content": "still here"}));
    team.run_in(&moved, "read --as ren").exits(0).says("mika").says("still here");
}

#[test]
fn a_session_whose_repository_is_removed_is_told_and_falls_into_no_other_team() {
    let (team, shop) = shop();
    team.ok("join somebody");
    let mika = mika_in(&team, &shop);
    std::fs::remove_dir_all(&shop).unwrap();
    mika.shell("list").exits(1).says("was moved or removed");
    let other = team.repository("other");
    mika.shell_in(&other, "join mika").exits(0);
    mika.shell("whoami").exits(0).says("other/.git/telepathy");
}

#[test]
fn a_session_that_left_may_join_another_team() {
    let (team, shop) = shop();
    let mika = mika_in(&team, &shop);
    mika.shell_in(&shop, "leave").exits(0);
    mika.after_tool();
    let other = team.repository("other");
    mika.shell_in(&other, "join mika").exits(0);
    assert!(other.join(".git/telepathy").exists());
}

#[test]
fn a_branched_or_resumed_conversation_is_the_same_member() {
    let team = Team::of(&["ren"]);
    let guest = Session { team: &team, host: "claude", id: "earlier".into(), name: None };
    guest.hook("SessionStart", json!({"source": "startup"}));
    guest.hook("SessionEnd", json!({"reason": "other"}));
    let mut mika = Session { name: None, ..Session::joined(&team, "claude", "mika") };
    team.person("gate on").has("Gate on");
    for (source, id) in [("fork", "branched"), ("resume", "earlier")] {
        mika.hook("SessionEnd", json!({"reason": "resume"}));
        mika.id = id.into();
        mika.hook("SessionStart", json!({"source": source})).has("You are mika");
        mika.before_tool("Write", json!({"file_path": "a.rs"})).has(DENIED);
    }
}

#[test]
fn a_subagent_is_bound_by_the_rules_and_kept_from_the_name_and_the_mail() {
    let cases = [
        ("claude", "Bash", "Write", "mcp__telepathy__telepathy_"),
        ("copilot", "bash", "create", "telepathy-telepathy_"),
        ("gemini", "run_shell_command", "write_file", "mcp_telepathy_telepathy_"),
    ];
    for (host, shell, write, server) in cases {
        let team = Team::of(&["ren"]);
        let mika = Session::joined(&team, host, "mika");
        team.person("gate on").has("Gate on");
        team.ok("send --as ren --to mika for-the-parent");
        let Events { prompt, before_tool: before, after_tool: after, .. } = events(host);
        let as_subagent = |event, tool: &str, arguments| {
            let mut input = mika.tool_call(tool, arguments);
            match host {
                "claude" => input["agent_id"] = "a1".into(),
                "copilot" => {
                    (input["agentId"], input["parentAgentId"]) = ("a1".into(), mika.id.clone().into());
                    return Session { id: "a1".into(), ..mika }.hook(event, input);
                }
                _ => {}
            }
            mika.hook(event, input)
        };
        assert_eq!(mika.before_tool("invoke_agent", json!({})), "");
        as_subagent(before, write, json!({"file_path": "a.rs"})).has("approved plan");
        for tool in ["start", "read", "wait", "send"] {
            as_subagent(before, &format!("{server}{tool}"), json!({})).has("a subagent of mika");
        }
        as_subagent(before, shell, json!({"command": "cd src && telepathy --json read"})).has("a subagent of mika");
        assert_eq!(as_subagent(before, &format!("{server}list"), json!({})), "");
        assert_eq!(as_subagent(before, shell, json!({"command": "grep telepathy README.md"})), "");
        assert_eq!(as_subagent(after, shell, json!({"command": "true"})), "");
        assert_eq!(team.json("list")["guests"], json!([]));
        mika.hook(after, mika.tool_call("invoke_agent", json!({}))).has("for-the-parent");

        // A subagent that is cancelled never reports its end.
        mika.before_tool("invoke_agent", json!({}));
        mika.hook(prompt, json!({}));
        assert_eq!(mika.before_tool(&format!("{server}read"), json!({})), "");
    }
}

/// Runs shell commands under a process of their own, as a host started from mika's shell would.
fn in_nested_host(team: &Team, commands: &[String]) -> String {
    let mut host = team.program("awk");
    host.arg("{ system($0) }").env("TELEPATHY_NAME", "mika").env("CLAUDE_CODE_SESSION_ID", "claude-mika");
    let outcome = host.env("T", CLI).feed(commands.join("\n"));
    outcome.out + &outcome.err
}

#[test]
fn a_nested_agent_is_bound_by_the_rules_and_kept_from_the_name_and_the_mail() {
    let cases = [
        ("claude", "inner", "Write", "CLAUDE_CODE_SESSION_ID=inner"),
        ("gemini", "inner", "write_file", "GEMINI_CLI=1"),
        // It carries on its parent's conversation.
        ("claude", "claude-mika", "Write", ""),
    ];
    for (host, id, write, variable) in cases {
        let team = Team::of(&["ren"]);
        Session::joined(&team, "claude", "mika");
        team.person("gate on").has("Gate on");
        team.ok("send --as ren --to mika for-the-parent");
        let Events { start, before_tool, after_tool, end, .. } = events(host);
        let source = if id == "inner" { "startup" } else { "resume" };
        let input =
            json!({"session_id": id, "source": source, "tool_name": write, "tool_input": {"file_path": "a.rs"}});
        let hook = |event| format!("echo '{input}' | \"$T\" hook {host} {event}");
        let shell = |line| format!("{variable} \"$T\" {line}");
        let attempts = ["read", "send as-mika", "read --as mika", "join mika --takeover"].map(shell);
        let own_name = ["join helper", "send --to ren as-helper"].map(shell);
        let steps = [&[start, before_tool, after_tool].map(hook)[..], &attempts, &own_name, &[hook(end)]].concat();
        let output = in_nested_host(&team, &steps);
        output.has("approved plan").lacks("for-the-parent").lacks("You are mika");
        assert_eq!(output.matches("you were started by mika").count(), attempts.len(), "{output}");
        assert_eq!(column(&team.json("read --as ren")["messages"], "from"), ["helper"]);
        assert_eq!(team.json("whoami")["name"], "mika");
        assert_eq!(team.read_mail("mika"), ["for-the-parent"]);
    }
}

#[test]
fn a_nested_agent_cannot_borrow_the_leads_powers() {
    let team = Team::of(&["ren --role leader"]);
    Session::joined(&team, "claude", "mika");
    let start = r#"echo '{"session_id": "inner"}' | "$T" hook claude SessionStart"#;
    let command = r#"CLAUDE_CODE_SESSION_ID=inner "$T" group set all mika --as ren; echo exit $?"#;
    in_nested_host(&team, &[start.into(), command.into()]).has("exit 55");
}

#[test]
fn launching_codex_gives_its_daemon_no_variables() {
    let (team, shop) = shop();
    team.script("codex", "echo \"$1\"; env");
    team.run_in(&shop, "setup codex").exits(0);
    let launch = |flags: &str| team.run_in(&shop, &format!("{flags} launch codex mika")).exits(0).out;
    let own = launch(&format!("--mailbox {}", shop.join(".git/telepathy").display()));
    own.lacks("TELEPATHY_MAILBOX").lacks("TELEPATHY_NAME").lacks("--no-daemon");
    launch("--team wide").has("--no-daemon").has("teams/wide");
}

#[test]
fn a_codex_member_keeps_its_team_whatever_variables_its_daemon_has() {
    let (team, shop) = shop();
    let codex = |line| {
        let mut command = team.command(line);
        command.env("CODEX_THREAD_ID", "t1").current_dir(&shop);
        command
    };
    codex("join mika").run().exits(0);
    codex("whoami").env("TELEPATHY_TEAM", "other").run().exits(0).says("shop/.git/telepathy");
}

#[test]
fn the_persons_terminal_in_a_members_worktree_leaves_its_mail_unread() {
    let team = Team::of(&["ren"]);
    team.repository("shop");
    team.git("-C shop worktree add -q -b feat ../feat");
    let in_worktree = |line: &str| team.run_in("feat", line).exits(0);
    in_worktree("join mika");
    team.ok("send --as ren --to mika hello");
    let typed = "cd feat; \"$0\" read; echo ended; read line";
    Console::open(&team, &["/bin/sh", "-c", typed, CLI], (140, 40), &[])
        .sees("does not know who you are")
        .sees("ended");
    in_worktree("read").says("hello");
}
