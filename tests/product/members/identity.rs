//! A session stays its member, in its team and under its rules, wherever it goes and whatever it starts.

use std::path::{Path, PathBuf};

use crate::support::*;

const DENIED: &str = "Denied by telepathy";

/// A team in the repository `shop`, which nothing but a process's folder points to.
fn shop() -> (Team, PathBuf) {
    let mut team = Team::of(&[]);
    team.extra_env.push(("TELEPATHY_MAILBOX", String::new()));
    let shop = team.repository("shop");
    team.command("join ren").current_dir(&shop).run().exits(0);
    (team, shop)
}

/// A Claude Code session in a folder of the test's choosing.
struct Wanderer<'t>(Session<'t>);

impl<'t> Wanderer<'t> {
    fn joined(team: &'t Team, name: &str, folder: &Path) -> Self {
        let agent = Self(Session { team, host: "claude", id: format!("claude-{name}"), name: None });
        agent.0.hook("SessionStart", json!({"source": "startup", "cwd": folder}));
        agent.shell(folder, &format!("join {name}")).exits(0);
        agent
    }

    fn shell(&self, folder: &Path, line: &str) -> Outcome {
        self.0.team.command(line).env("CLAUDE_CODE_SESSION_ID", &self.0.id).current_dir(folder).run()
    }

    fn edit(&self, folder: &Path, file: &str) -> String {
        let input = json!({"cwd": folder, "tool_name": "Write", "tool_input": {"file_path": folder.join(file)}});
        self.0.hook("PreToolUse", input)
    }
}

#[test]
fn a_member_keeps_its_team_and_the_claims_in_a_nested_repository_and_outside_git() {
    let (team, shop) = shop();
    let nested = team.repository("shop/vendor/lib");
    let mika = Wanderer::joined(&team, "mika", &shop);
    for folder in [&nested, team.home()] {
        mika.shell(folder, "whoami").exits(0).says("mika").says("shop/.git/telepathy");
    }
    mika.shell(&nested, "join mika").exits(0).says("Joined again");
    assert!(!nested.join(".git/telepathy").exists());

    mika.shell(&nested, "claim src").exits(0).says("vendor/lib/src");
    team.command("claim --as ren vendor").current_dir(&shop).run().exits(54);
    team.command("claim --as ren vendor/lib/docs").current_dir(&shop).run().exits(0);
    mika.edit(&nested, "docs/a.md").has("ren has claimed vendor/lib/docs");
    assert_eq!(mika.edit(&nested, "src/a.rs"), "");
}

#[test]
fn a_shell_with_no_session_id_finds_the_team_through_its_host() {
    let (team, shop) = shop();
    let gemini = Session { team: &team, host: "gemini", id: "g1".into(), name: Some("sora") };
    gemini.hook("SessionStart", json!({"source": "startup", "cwd": shop}));
    team.command("whoami").current_dir(team.repository("other")).run().exits(0).says("sora");
}

#[test]
fn the_gate_holds_after_the_worktree_is_removed() {
    let (team, shop) = shop();
    team.git("-C shop worktree add -q ../tree");
    let tree = team.home().join("tree");
    let mika = Wanderer::joined(&team, "mika", &tree);
    let mailbox = shop.join(".git/telepathy");
    team.as_person(&["palette", "gate on", "--mailbox", mailbox.to_str().unwrap()]).exits(0).says("Gate on");
    team.git("-C shop worktree remove ../tree");
    mika.edit(&tree, "a.rs").has(DENIED);
    mika.shell(team.home(), "whoami").exits(0).says("mika");
}

#[test]
fn claims_follow_a_moved_worktree_and_a_moved_repository() {
    let (team, shop) = shop();
    team.git("-C shop worktree add -q ../tree");
    let [tree, moved_tree, moved_shop] = ["tree", "moved-tree", "moved-shop"].map(|name| team.home().join(name));
    let mika = Wanderer::joined(&team, "mika", &tree);
    team.command("claim --as ren src").current_dir(&tree).run().exits(0);
    team.git("-C shop worktree move ../tree ../moved-tree");
    mika.edit(&moved_tree, "src/a.rs").has("ren has claimed src in this work tree");

    std::fs::rename(&shop, &moved_shop).unwrap();
    mika.edit(&moved_shop, "src/a.rs").has("ren has claimed src in another work tree");
    mika.shell(&moved_shop, "claim src/a.rs").exits(54);
    mika.shell(team.home(), "whoami").exits(0).says("moved-shop/.git/telepathy");
}

#[test]
fn a_server_follows_its_moved_repository() {
    let (team, shop) = shop();
    let mut server = Mcp::start(team.command("mcp").current_dir(&shop));
    server.ok("start", json!({"name": "mika"}));
    let moved = team.home().join("moved");
    std::fs::rename(&shop, &moved).unwrap();
    server.ok("send_to", json!({"to": "ren", "content": "still here"}));
    team.command("read --as ren").current_dir(&moved).run().exits(0).says("mika").says("still here");
}

#[test]
fn a_session_whose_repository_is_removed_is_told_and_falls_into_no_other_team() {
    let (team, shop) = shop();
    team.ok("join somebody");
    let mika = Wanderer::joined(&team, "mika", &shop);
    std::fs::remove_dir_all(&shop).unwrap();
    mika.shell(team.home(), "list").exits(1).says("was moved or removed");
    let other = team.repository("other");
    mika.shell(&other, "join mika").exits(0);
    mika.shell(team.home(), "whoami").exits(0).says("other/.git/telepathy");
}

#[test]
fn a_session_that_left_may_join_another_team() {
    let (team, shop) = shop();
    let mika = Wanderer::joined(&team, "mika", &shop);
    mika.shell(&shop, "leave").exits(0);
    mika.0.after_a_tool();
    let other = team.repository("other");
    mika.shell(&other, "join mika").exits(0);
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
        mika.before("Write", json!({"file_path": "a.rs"})).has(DENIED);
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
        let [_, prompt, before, after, ..] = events(host);
        let as_subagent = |event, tool: &str, arguments| {
            let mut input = mika.call(tool, arguments);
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
        assert_eq!(mika.before("invoke_agent", json!({})), "");
        as_subagent(before, write, json!({"file_path": "a.rs"})).has("approved plan");
        for tool in ["start", "read", "wait", "send"] {
            as_subagent(before, &format!("{server}{tool}"), json!({})).has("a subagent of mika");
        }
        as_subagent(before, shell, json!({"command": "cd src && telepathy --json read"})).has("a subagent of mika");
        assert_eq!(as_subagent(before, &format!("{server}list"), json!({})), "");
        assert_eq!(as_subagent(before, shell, json!({"command": "grep telepathy README.md"})), "");
        assert_eq!(as_subagent(after, shell, json!({"command": "true"})), "");
        assert_eq!(team.json("list")["guests"], json!([]));
        mika.hook(after, mika.call("invoke_agent", json!({}))).has("for-the-parent");

        // A subagent that is cancelled never reports its end.
        mika.before("invoke_agent", json!({}));
        mika.hook(prompt, json!({}));
        assert_eq!(mika.before(&format!("{server}read"), json!({})), "");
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
        let [start, _, before, after, _, end] = events(host);
        let source = if id == "inner" { "startup" } else { "resume" };
        let input =
            json!({"session_id": id, "source": source, "tool_name": write, "tool_input": {"file_path": "a.rs"}});
        let hook = |event| format!("echo '{input}' | \"$T\" hook {host} {event}");
        let shell = |line| format!("{variable} \"$T\" {line}");
        let attempts = ["read", "send as-mika", "read --as mika", "join mika --takeover"].map(shell);
        let own_name = ["join helper", "send --to ren as-helper"].map(shell);
        let steps = [&[start, before, after].map(hook)[..], &attempts, &own_name, &[hook(end)]].concat();
        let output = in_nested_host(&team, &steps);
        output.has("approved plan").lacks("for-the-parent").lacks("You are mika");
        assert_eq!(output.matches("you were started by mika").count(), attempts.len(), "{output}");
        assert_eq!(column(&team.json("read --as ren")["messages"], "from"), ["helper"]);
        assert_eq!(team.json("whoami")["name"], "mika");
        assert_eq!(team.read("mika"), ["for-the-parent"]);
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
    team.command("setup codex").current_dir(&shop).run().exits(0);
    let launch =
        |flags: &str| team.command(&format!("{flags} launch codex mika")).current_dir(&shop).run().exits(0).out;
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
    let in_worktree = |line: &str| team.command(line).current_dir(team.home().join("feat")).run().exits(0);
    in_worktree("join mika");
    team.ok("send --as ren --to mika hello");
    let typed = "cd feat; \"$0\" read; echo ended; read line";
    Console::open(&team, &["/bin/sh", "-c", typed, CLI], (140, 40), &[])
        .sees("does not know who you are")
        .sees("ended");
    in_worktree("read").says("hello");
}
