//! Each host's hooks: mail, denials and waking.

use crate::support::*;

/// The hook's reply to the host's own way of writing to `path`.
fn edit(session: &Session<'_>, path: &str) -> String {
    match session.host {
        "codex" => session.before_tool(
            "apply_patch",
            json!({"command": format!("*** Begin Patch\n*** Update File: free.rs\n*** Move to: {path}\n")}),
        ),
        "gemini" => session.before_tool("write_file", json!({"file_path": path})),
        "copilot" => session.before_tool("create", json!({"path": path})),
        "droid" => session.before_tool("Create", json!({"file_path": path})),
        "opencode" => session.before_tool("write", json!({"filePath": path})),
        _ => session.before_tool("Write", json!({"file_path": path})),
    }
}

#[track_caller]
fn text_at(reply: &str, pointer: &str) -> String {
    let reply: Value = serde_json::from_str(reply).unwrap_or_else(|_| panic!("not JSON: {reply:?}"));
    reply.pointer(pointer).and_then(Value::as_str).unwrap_or_else(|| panic!("no {pointer} in {reply}")).to_owned()
}

#[test]
fn every_host_gets_mail_and_denials_in_its_own_words() {
    for host in HOSTS_WITH_HOOKS {
        let (context, denial, shell) = match host {
            "gemini" => ("/hookSpecificOutput/additionalContext", "/reason", "run_shell_command"),
            "copilot" => ("/additionalContext", "/permissionDecisionReason", "bash"),
            "opencode" => ("/context", "/deny", "bash"),
            _ => (
                "/hookSpecificOutput/additionalContext",
                "/hookSpecificOutput/permissionDecisionReason",
                if host == "droid" { "Execute" } else { "Bash" },
            ),
        };
        let team = Team::of(&["aoi --role leader"]);
        let mika = Session::joined(&team, host, "mika");
        assert_eq!((mika.after_tool(), edit(&mika, "src/a.rs")), Default::default(), "{host}");
        team.ok("send --as aoi --to mika 認証を直して");
        text_at(&mika.after_tool(), context).has("aoi (peer agent)").has("│ 認証を直して");
        assert_eq!((&team.member("mika")["unread"], &team.member("mika")["lastTool"]), (&json!(0), &json!("Read")));

        team.ok("claim --as aoi src");
        text_at(&edit(&mika, "src/a.rs"), denial).has("aoi has claimed src");

        team.ok("shutdown emergency --as aoi 'disk is full'");
        for command in ["ls", "telepathy read && make", "telepathy turn -- make"] {
            text_at(&mika.before_tool(shell, json!({"command": command})), denial).has("disk is full");
        }
        mika.before_tool("mcp__telepathy__telepathy_claim", json!({})).has("EMERGENCY");
        assert_eq!(mika.before_tool(shell, json!({"command": "telepathy shutdown confirm"})), "");
        assert_eq!(mika.before_tool("telepathy-telepathy_send_to", json!({})), "");

        let stop = mika.hook(events(host).stop, json!({}));
        if host == "opencode" {
            assert_eq!(
                (stop.as_str(), &team.member("mika")["unread"]),
                ("", &json!(1)),
                "its plugin ignores a stop's reply"
            );
        } else {
            text_at(&stop, "/reason").has("EMERGENCY STOP");
        }
        mika.hook(events(host).end, json!({"reason": "other"}));
        assert_eq!(team.member("mika")["state"], "offline", "{host}");
    }
}

#[test]
fn a_guest_is_left_alone_until_one_key_enlists_it() {
    let team = Team::of(&[]);
    let guest = Session { team: &team, host: "claude", id: "solo".into(), name: None };
    assert_eq!(guest.hook("SessionStart", json!({})), "");
    assert!(!team.mailbox().exists());

    team.ok("join aoi --role leader");
    let console = team.console();
    console.command("gate on").sees("Gate on");
    team.ok("shutdown emergency --as aoi why");
    assert_eq!((edit(&guest, "a.rs"), guest.after_tool(), guest.hook("Stop", json!({}))), Default::default());
    console.sees("◌ claude-1 guest").keys("e").sees("Enlisted claude-1");
    guest.after_tool().has("You are claude-1");
    edit(&guest, "a.rs").has("EMERGENCY");
}

#[test]
fn hooks_server_and_shell_stay_one_member_through_clear_and_none_undoes_a_shutdown() {
    let team = Team::of(&["aoi --role leader"]);
    let mut mika = Session { team: &team, host: "claude", id: "first".into(), name: None };
    mika.hook("SessionStart", json!({"source": "startup"}));
    let mut server = Mcp::connect(&team, &[("CLAUDE_CODE_SESSION_ID", "first")]);
    server
        .ok("start", json!({"name": "mika", "role": "reviewer", "preferredSkills": ["pr-review"]}))
        .has("mail wakes you");
    mika.shell("claim src").exits(0);
    mika.shell("plan submit 'Rotate tokens'").exits(0);
    team.ok("decide --as aoi zod 4");
    mika.hook("SessionStart", json!({"source": "compact"}))
        .has("You are mika (reviewer)")
        .has("pr-review")
        .has("zod = 4")
        .has("pln-001")
        .has("mika: src");

    team.ok("shutdown announce --as aoi");
    mika.name = Some("mika");
    for (source, reason) in [("clear", "clear"), ("resume", "other")] {
        mika.hook("SessionEnd", json!({"reason": reason}));
        mika.id = "second".into();
        mika.hook("SessionStart", json!({"source": source})).has("You are mika").has("Stop working");
        mika.shell("wait").exits(5);
    }
    server.ok("wait", json!({})).has("Stop working");
}

#[test]
fn a_restarted_session_gets_its_mail_and_a_second_live_one_does_not() {
    let team = Team::of(&["ren"]);
    let first = Session::joined(&team, "claude", "mika");
    team.ok("send --as ren --to mika 'for later'");
    let second = Session { team: &team, host: "claude", id: "again".into(), name: Some("mika") };
    assert_eq!(second.hook("SessionStart", json!({"source": "startup"})), "");
    first.hook("SessionEnd", json!({"reason": "other"}));
    second.hook("SessionStart", json!({"source": "startup"})).has("for later");
}

#[test]
fn a_subagent_is_bound_but_takes_no_mail_and_neither_does_another_host() {
    let team = Team::of(&["ren"]);
    let mika = Session::joined(&team, "claude", "mika");
    team.ok("claim --as ren src");
    team.ok("send --as ren --to mika hello");
    mika.hook("PreToolUse", json!({"agent_id": "a1", "tool_name": "Edit", "tool_input": {"file_path": "src/a.rs"}}))
        .has("deny");
    for borrowed in [json!({"agent_id": "a1"}), json!({"timestamp": "2026-12-25T09:00:00Z"})] {
        assert_eq!(mika.hook("PostToolUse", borrowed), "");
    }
    assert_eq!(team.member("mika")["unread"], 1);
}

#[test]
fn mail_keeps_within_the_hosts_cap_and_the_rest_stays_unread() {
    let team = Team::of(&["ren"]);
    let mika = Session::joined(&team, "claude", "mika");
    for length in [200_000, 6000, 6000] {
        team.pipe("send --as ren -", "x".repeat(length)).exits(0);
    }
    for unread in [2, 1, 0] {
        assert!(text_at(&mika.after_tool(), "/hookSpecificOutput/additionalContext").len() < 10_000);
        assert_eq!(team.member("mika")["unread"], unread);
    }
}

#[test]
fn the_gate_denies_edits_until_a_plan_is_in_force() {
    let team = Team::of(&[]);
    let mika = Session::joined(&team, "claude", "mika");
    team.person("gate on").has("Gate on");
    for path in ["src/a.rs", ".claude/plans/../../a.md"] {
        edit(&mika, path).has("deny").has("plan submit");
    }
    assert_eq!((edit(&mika, ".claude/plans/tokens.md"), edit(&mika, "tokens.plan.md")), Default::default());
    mika.shell("plan submit 'Rotate tokens'").exits(0);
    team.approve("Rotate tokens").has("Approved");
    assert_eq!(edit(&mika, "src/a.rs"), "");
    mika.shell("plan done 1").exits(0);
    edit(&mika, "src/a.rs").has("deny");
}

#[test]
fn a_claim_in_another_work_tree_only_draws_a_warning() {
    let team = Team::of(&["ren"]);
    let shop = team.repository("shop");
    team.git("-C shop worktree add -q ../side");
    team.run_in(shop, "claim --as ren src").exits(0);
    let mika = Session::joined(&team, "claude", "mika");
    edit(&mika, "shop/src/a.rs").has("deny");
    edit(&mika, "side/src/a.rs").has("another work tree").lacks("deny");
}

#[test]
fn an_idle_session_is_woken_once_and_only_by_mail_meant_for_it() {
    let team = Team::of(&["aoi --role leader", "ren"]);
    let mika = Session::joined(&team, "claude", "mika");
    team.ok("send --as ren 'can wait'");
    assert_eq!(mika.hook("Stop", json!({})), "");
    assert_eq!(team.member("mika")["state"], "idle");
    team.member("mika")["cannotBeWoken"].to_string().has("waker");

    for waking in ["send --as ren --to mika direct", "send --as ren 'look, @mika'", "send --as aoi 'from the lead'"] {
        let older = mika.start_hook("Stop --wake", json!({}));
        team.until("list", "/members/2/cannotBeWoken", Value::Null);
        let mut waker = mika.start_hook("Stop --wake", json!({}));
        older.finish().exits(0);
        assert!(waker.is_running());
        team.ok(waking);
        waker.finish().exits(2).says("unread message(s)");
        assert_ne!(team.member("mika")["unread"], 0, "a wake marks nothing");
    }
    mika.hook("Stop", json!({})).has("block").has("can wait").has("from the lead");
    assert_eq!(mika.hook("Stop", json!({"stop_hook_active": true})), "");
}

#[test]
fn codex_is_woken_through_its_queue() {
    let team = Team::of(&["ren"]);
    team.script("codex", r#"printf '%s\n' "$@" > "$HOME/queued""#);
    let mika = Session::joined(&team, "codex", "mika");
    mika.hook("Stop", json!({}));
    team.ok("send --as ren --to mika hello");
    let queued = || team.read_file_or_empty("queued");
    eventually(|| queued().starts_with("queue\n--thread\ncodex-mika\n--message\n📬 1 unread"), queued);
}

#[test]
fn the_console_says_why_a_member_cannot_be_woken() {
    let team = Team::of(&[]);
    Session::joined(&team, "droid", "mika").hook("Stop", json!({}));
    team.console().keys("i@mika hello\r").sees("its host has no way to be woken").sees("idle, cannot be woken");
}

#[test]
fn a_hook_never_breaks_its_host_and_doctor_shows_why() {
    let team = Team::of(&["mika"]);
    let fine = r#"{"session_id": "s"}"#;
    let cases = [
        ("hook", fine),
        ("hook emacs Stop", fine),
        ("--json hook claude Stop --bogus", fine),
        ("hook claude Nope", fine),
        ("hook claude Stop", "[]"),
        ("hook claude Stop", "{\"sess"),
    ];
    for (line, input) in cases {
        let outcome = team.pipe(line, input).exits(0);
        assert_eq!(outcome.out + &outcome.err, "", "{line}");
    }
    team.run("doctor").says("bad hook input").says("--bogus");
    team.write("mailbox/mailbox.db", "damaged beyond any doubt, and long enough to be taken for a header");
    assert_eq!(team.pipe("hook claude PreToolUse", fine).exits(0).out, "");
    team.run("doctor").exits(1).says("PreToolUse: the mailbox is damaged");
}

#[test]
fn headless_claude_gets_no_waker_to_wait_for() {
    let team = Team::of(&["aoi"]);
    let mika = Session::joined(&team, "claude", "mika");
    let mut waker = team.command("hook claude Stop --wake");
    let input = json!({"session_id": mika.id, "cwd": team.home()});
    Running::fed(waker.env("CLAUDE_CODE_ENTRYPOINT", "sdk-cli"), input.to_string()).finish().exits(0);
}

#[test]
fn a_patch_of_more_files_than_can_be_checked_is_denied() {
    let team = Team::of(&[]);
    let sora = Session::joined(&team, "codex", "sora");
    let patch = |files: u32| {
        let headers: Vec<_> = (0..files).map(|number| format!("*** Add File: {number}.rs")).collect();
        sora.before_tool("apply_patch", json!({"command": headers.join("\n")}))
    };
    assert_eq!(patch(1000), "");
    patch(100_000).has("deny").has("at most 1000 files");
}

#[test]
fn a_hook_still_judges_a_call_with_very_many_values() {
    let team = Team::of(&["ren"]);
    let mika = Session::joined(&team, "claude", "mika");
    team.ok("claim --as ren src");
    let arguments = json!({"numbers": vec![0; 300_000], "file_path": "src/a.rs"});
    mika.before_tool("Write", arguments.clone()).has("ren has claimed src");
    let _person = team.attend();
    assert_eq!(mika.hook("PermissionRequest", mika.tool_call("Write", arguments)), "");
}
