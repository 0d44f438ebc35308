//! `launch` and `:launch`, with scripts in the place of hosts.

use crate::support::*;

/// Shows a dialog, and joins once it gets a line.
const HOST: &str = r#"printf '%s\n' "$@" > "$HOME/arguments"
echo 'Do you trust this folder?'; read answer
echo '{"session_id": "one", "source": "startup"}' | "$TELEPATHY" hook claude SessionStart; exec sleep 600"#;

fn install(team: &Team, host: &str) {
    team.script("claude", &format!("TELEPATHY='{CLI}'\n{host}"));
    team.ok("setup claude");
}

#[test]
fn a_launch_that_cannot_work_starts_and_records_nothing() {
    let team = Team::of(&["aoi --role leader"]);
    team.script("claude", "touch \"$HOME/started\"");
    team.fails("launch claude mika", 55)["hint"].to_string().has("telepathy setup claude");
    team.ok("setup claude");
    let _ren = Session::joined(&team, "gemini", "ren");
    team.ok("task add --as aoi Keys --for ren");
    for (line, exit) in [
        ("claude mika --model opus", 2),
        ("claude user", 2),
        ("claude ren", 54),
        ("claude mika --role lead", 54),
        ("claude mika --task 1", 54),
        ("claude mika --task 2", 52),
    ] {
        team.fails(&format!("launch {line}"), exit);
    }
    team.command("launch claude mika").env("PATH", "/nowhere").run().exits(52).says("claude is not on PATH");
    assert!(!team.home().join("started").exists());
    assert_eq!(column(&team.json("list")["members"], "name"), ["aoi", "ren"]);
}

#[test]
#[ignore = "needs tmux"]
fn a_member_is_starting_until_it_joins_and_a_late_one_shows_its_pane() {
    let tmux = Tmux::with(&["ren"]);
    install(&tmux, HOST);
    tmux.ok("task add --as ren Keys");
    let console = tmux.console();
    console.command("launch claude ミカ --modle x").sees("unexpected argument '--modle'").escape();
    console.command("launch claude ミカ　tester --task 1 -- --note 'a; $(b)'").sees("Started ミカ").sees("starting");
    tmux.shows("%1", "Do you trust");
    std::fs::read_to_string(tmux.home().join("arguments")).unwrap().has("\"tester\"").has("\n--note\na; $(b)\n");
    assert_eq!(tmux.member("ミカ")["status"]["assignment"], "tsk-001 Keys");
    tmux.fails("launch claude ミカ --window", 54)["message"].to_string().has("already starting");
    console.quit();

    tmux.pass_minutes(1);
    let console = tmux.console();
    console.answer("Do you trust this folder?", "a").sees("Selected pane %1");
    tmux.mux("send-keys -t %1 Enter");
    console.stops_seeing("needs you").keys("1").sees("ミカ joined as tester");
}

#[test]
#[ignore = "needs tmux"]
fn a_host_that_exits_at_once_leaves_its_last_words_and_frees_its_name() {
    let tmux = Tmux::with(&["ren"]);
    install(&tmux, "echo \"unknown option $2\"; exit 1");
    let console = tmux.console();
    console.command("launch claude mika -- --bogus").sees("1 needs you").keys("w");
    console.sees("mika exited before it joined").sees("unknown option --bogus");
    install(&tmux, HOST);
    tmux.ok("launch claude mika --window");
    console.stops_seeing("needs you");
}

#[test]
#[ignore = "needs tmux"]
fn outside_tmux_windows_share_a_session_and_the_reply_says_how_to_attach() {
    let mut tmux = Tmux::with(&[]);
    tmux.step_outside();
    // The default server, in a folder of the test's own, is the one that the test ends.
    let sockets = tmux.home().join(format!("tmux-{}", rustix::process::getuid().as_raw()));
    tmux.program("mkdir").args(["-m", "700"]).arg(&sockets).run().exits(0);
    std::os::unix::fs::symlink(tmux.home().join("tmux.sock"), sockets.join("default")).unwrap();
    install(&tmux, HOST);
    for name in ["mika", "sora"] {
        let mut launch = tmux.command(&format!("launch claude {name} --window"));
        launch.env("TMUX_TMPDIR", tmux.home()).run().exits(0).says("attach -t telepathy-mailbox");
    }
    assert_eq!(tmux.mux("list-windows -t telepathy-mailbox -F '#{window_name}'"), "mika\nsora\n");
}

#[test]
#[ignore = "needs tmux"]
fn the_form_launches_and_a_shutdown_closes_the_window_once_its_member_confirms() {
    let tmux = Tmux::with(&["ren"]);
    install(&tmux, HOST);
    let console = tmux.console();
    console.sees("1 online").keys("6L").sees("[claude]").keys("mika\ttester\t\t\t7\r");
    console.sees("there is no tsk-007").sees("tester").keys("\x7f\t--note 'a b'\r").sees("Started mika");
    tmux.shows("%1", "Do you trust");
    std::fs::read_to_string(tmux.home().join("arguments")).unwrap().has("\n--note\na b\n");
    tmux.mux("send-keys -t %1 Enter");
    tmux.until("list", "/members/1/state", "idle");

    tmux.ok("plan submit --as mika Rotate");
    console.keys("S").sees("everyone stops; ends 1 waiting plan").keys("cf").sees("[✓] close 1 window");
    console.sees("final check: 0 of 2");
    tmux.ok("shutdown confirm --as mika");
    console.sees("final check: 1 of 2").keys("s").sees("shut down: 0 of 2");
    tmux.mux("list-windows -t work:").has("mika");
    tmux.ok("shutdown confirm --as mika");
    console.sees("Closed the window of mika");
    assert!(!tmux.mux("list-windows -t work:").contains("mika"));
}

#[test]
#[ignore = "needs tmux"]
fn a_team_that_is_only_watched_still_reports_launches_and_closes_windows() {
    let tmux = Tmux::with(&["ren"]);
    tmux.ok("--team blog join aoi");
    install(&tmux, HOST);
    let console = tmux.console();
    console.sees("blog 0").command("launch claude mika").sees("Started mika");
    tmux.shows("%1", "Do you trust");
    tmux.mux("send-keys -t %1 Enter");
    tmux.until("list", "/members/1/state", "idle");
    console.command("team blog").sees("mailbox 0");
    install(&tmux, "exit 1");
    tmux.ok("launch claude sora --window");
    console.sees("mailbox 1").command("team mailbox").sees("1 needs you");

    console
        .keys("S")
        .sees("close")
        .keys("cs")
        .sees("shut down: 0 of")
        .keys("q")
        .command("team blog")
        .sees("Now in blog");
    tmux.ok("shutdown confirm --as mika");
    eventually(|| !tmux.mux("list-windows -t work:").contains("mika"), || console.screen());
}
