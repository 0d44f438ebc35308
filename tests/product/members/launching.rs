//! `launch` and `:launch`, with scripts in the place of hosts.

use std::os::unix::fs::MetadataExt;

use super::install_claude;
use crate::support::*;

/// Shows a dialog, and joins once it gets a line.
const DIALOG_HOST: &str = r#"printf '%s\n' "$@" > "$HOME/arguments"
echo 'Do you trust this folder?'; read answer
echo '{"session_id": "one", "source": "startup"}' | "$TELEPATHY" hook claude SessionStart; exec sleep 600"#;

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

/// Records its arguments, joins and exits.
const EXITING_HOST: &str = r#"session="{\"session_id\": \"$TELEPATHY_NAME\", \"source\": \"startup\"}"
echo "$*" > "$HOME/$TELEPATHY_NAME.arguments"
echo "$session" | "$TELEPATHY" hook claude SessionStart"#;

const SECRET: &str = "hunter2";

/// Waits for the member's host to start, and returns what it recorded.
#[track_caller]
fn arguments_of(team: &Team, name: &str) -> String {
    let read = || team.read_file_or_empty(&format!("{name}.arguments"));
    eventually(|| read().ends_with('\n'), || format!("the host of {name} to start"));
    read()
}

#[test]
fn a_secret_argument_reaches_the_host_and_not_the_mailbox() {
    let team = Team::of(&[]);
    install_claude(&team, EXITING_HOST);
    team.ok(&format!("launch claude mika -- --api-key {SECRET} --model big"));
    arguments_of(&team, "mika").has(&format!("--api-key {SECRET} --model big"));
    let remembered = team.query::<String>("SELECT arguments FROM joined_launches");
    assert_eq!(remembered, r#"["--api-key","[secret]","--model","big"]"#);
    assert_no_file_contains(&team.mailbox(), SECRET);
}

#[test]
#[ignore = "needs tmux"]
fn a_secret_argument_reaches_a_window_and_up_says_that_it_leaves_it_out() {
    let tmux = Tmux::with(&[]);
    install_claude(&tmux, &format!("{EXITING_HOST}; read line"));
    let temporary = tmux.home().join("temporary");
    std::fs::create_dir(&temporary).unwrap();
    let mut launch = tmux.command(&format!("launch claude mika --window -- --api-key {SECRET} --model big"));
    launch.env("TMPDIR", &temporary).run().exits(0);
    tmux.console().command(&format!("launch claude ren -- --token={SECRET}")).sees("Started ren");
    arguments_of(&tmux, "mika").has(&format!("--api-key {SECRET} --model big"));
    arguments_of(&tmux, "ren").has(&format!("--token={SECRET}"));
    tmux.run_tmux("list-panes -a -F '#{pane_start_command}'").has("--prepared").lacks(SECRET);
    assert_no_file_contains(&temporary, SECRET);

    tmux.until("list", "/members/0/state", "idle");
    tmux.run_tmux("send-keys -t %1 Enter");
    tmux.until("list", "/members/0/state", "offline");
    tmux.ok("up mika").has("started without --api-key [secret]");
    arguments_of(&tmux, "mika").has("--resume mika").has("--model big").lacks("--api-key").lacks("[secret]");
    assert_no_file_contains(&tmux.mailbox(), SECRET);
}

/// Runs `line` as the person, and leaves its job for later.
fn queue_job(team: &Team, line: &str) -> Outcome {
    team.as_person(&["--no-tick", "palette", line])
}

#[test]
fn the_console_refuses_at_once_what_cannot_work_and_stores_no_job() {
    let team = Team::of(&[]);
    team.script("claude", "");
    team.script("tmux", "");
    queue_job(&team, "launch claude mika").exits(55).says("not set up");
    team.ok("setup claude");
    let _ren = Session::joined(&team, "gemini", "ren");
    queue_job(&team, "launch claude mika").exits(0);
    for (line, cause) in [
        ("launch claude user", "user"),
        ("launch claude ren", "ren is already running"),
        ("launch claude Mika", "Mika is already being launched"),
        ("launch droid sora", "droid is not"),
        ("up nobody", "nobody"),
    ] {
        queue_job(&team, line).says(cause);
        assert_eq!(team.query::<i64>("SELECT count(*) FROM jobs"), 1, "{line}");
    }
}

#[test]
fn a_job_keeps_its_secret_in_a_private_file_until_it_ends() {
    let team = Team::of(&[]);
    install_claude(&team, EXITING_HOST);
    team.script("tmux", "echo 'no room' >&2; exit 1");
    for (starts, cause) in [(0, "no room"), (3, "cut off 3 times")] {
        queue_job(&team, &format!("launch claude mika -- --api-key {SECRET}")).exits(0);
        let select = "SELECT job ->> '$.launch.arguments_file' FROM jobs WHERE state = 'queued'";
        let file: String = team.query(select);
        assert_eq!(team.mailbox().join(file).metadata().unwrap().mode() & 0o777, 0o600);
        team.database().execute("UPDATE jobs SET starts = ?", [starts]).unwrap();
        team.tick();
        // The second attempt takes the first one's place in Health.
        let findings = team.findings();
        assert_eq!(findings.as_array().unwrap().len(), 1);
        findings.to_string().has(cause);
        assert_no_file_contains(&team.mailbox(), SECRET);
    }
}

#[test]
#[ignore = "needs tmux"]
fn a_job_launches_from_the_folder_that_it_was_asked_in() {
    let tmux = Tmux::with(&[]);
    install_claude(&tmux, "pwd > \"$HOME/mika.arguments\"; read line");
    queue_job(&tmux, "launch claude mika --worktree feat").exits(0);
    let elsewhere = tmux.repository("elsewhere");
    let move_it = "UPDATE jobs SET job = json_set(job, '$.launch.folder', ?)";
    tmux.database().execute(move_it, [elsewhere.to_str()]).unwrap();
    tmux.tick();
    arguments_of(&tmux, "mika").has("elsewhere.worktrees/feat");
}

#[test]
#[ignore = "needs tmux"]
fn a_launch_that_is_cut_off_starts_one_host() {
    for (pause, news) in [(Pause::BeforeOpening, "Started mika"), (Pause::AfterOpening, "has been started already")] {
        let tmux = Tmux::with(&["ren"]);
        install_claude(&tmux, "echo \"$*\" >> \"$HOME/mika.arguments\"; read line");
        tmux.pause_next_window(pause);
        let first = tmux.console();
        first.command(&format!("launch claude mika -- --api-key {SECRET}")).sees_row(&["launching mika", "online"]);
        tmux.until_paused();
        if pause == Pause::AfterOpening {
            arguments_of(&tmux, "mika");
        }
        first.keys("q").sees("This is unfinished").sees("launching mika");
        let second = tmux.console();
        second.sees("launching mika");
        drop(first);

        second.sees(news);
        arguments_of(&tmux, "mika").has(SECRET);
        tmux.unpause();
        // tmux may keep the late window open after its program has ended.
        let running = || tmux.run_tmux("list-panes -a -F '#{?pane_dead,,#W}'");
        eventually(|| running().matches("mika").count() == 1, running);
        assert_eq!(arguments_of(&tmux, "mika").lines().count(), 1);
        assert_no_file_contains(&tmux.mailbox(), SECRET);
    }
}

#[test]
fn a_second_window_for_one_launch_starts_no_host() {
    let team = Team::of(&[]);
    install_claude(&team, "echo host >> \"$HOME/started\"");
    team.ok("launch claude mika");
    team.ok("launch claude mika --prepared");
    assert_eq!(team.read_file("started"), "host\n");
}

#[test]
fn a_window_that_does_not_open_frees_the_name_and_leaves_no_secret() {
    let team = Team::of(&[]);
    install_claude(&team, EXITING_HOST);
    team.script("tmux", "echo 'no room' >&2; exit 1");
    let temporary = team.home().join("temporary");
    std::fs::create_dir(&temporary).unwrap();
    let mut launch = team.command(&format!("launch claude mika --window -- --api-key {SECRET}"));
    launch.env("TMPDIR", &temporary).run().exits(1).says("no room");
    assert_no_file_contains(&temporary, SECRET);
    team.ok("launch claude mika");
    arguments_of(&team, "mika").has("Join");
}

#[test]
#[ignore = "needs tmux"]
fn a_member_is_starting_until_it_joins_and_a_late_one_shows_its_pane() {
    let tmux = Tmux::with(&["ren"]);
    install_claude(&tmux, DIALOG_HOST);
    tmux.ok("task add --as ren Keys");
    let console = tmux.console();
    console.command("launch claude ミカ --modle x").sees("unexpected argument '--modle'").escape();
    console.command("launch claude ミカ　tester --task 1 -- --note 'a; $(b)'").sees("Started ミカ").sees("starting");
    tmux.shows("%1", "Do you trust");
    tmux.read_file("arguments").has("\"tester\"").has("\n--note\na; $(b)\n");
    assert_eq!(tmux.member("ミカ")["status"]["assignment"], "tsk-001 Keys");
    tmux.fails("launch claude ミカ --window", 54)["message"].to_string().has("already starting");
    console.quit();

    tmux.pass_minutes(1);
    let console = tmux.console();
    console.answer("Do you trust this folder?", "a").sees("Selected pane %1");
    tmux.run_tmux("send-keys -t %1 Enter");
    console.sees_no_request().keys("1").sees("ミカ joined as tester");
}

#[test]
#[ignore = "needs tmux"]
fn a_host_that_exits_at_once_leaves_its_last_words_and_frees_its_name() {
    let tmux = Tmux::with(&["ren"]);
    install_claude(&tmux, "echo \"unknown option $2\"; exit 1");
    let console = tmux.console();
    console.command("launch claude mika -- --bogus").sees("1 needs you").keys("w");
    console.sees("mika exited before it joined").sees("unknown option --bogus");
    install_claude(&tmux, DIALOG_HOST);
    tmux.ok("launch claude mika --window");
    console.sees_no_request();
}

#[test]
#[ignore = "needs tmux"]
fn outside_tmux_windows_share_a_session_and_the_reply_says_how_to_attach() {
    let mut tmux = Tmux::with(&[]);
    tmux.leave_tmux();
    tmux.become_default_server();
    install_claude(&tmux, DIALOG_HOST);
    for name in ["mika", "sora"] {
        let mut launch = tmux.command(&format!("launch claude {name} --window"));
        launch.env("TMUX_TMPDIR", tmux.home()).run().exits(0).says("attach -t telepathy-mailbox");
    }
    assert_eq!(tmux.run_tmux("list-windows -t telepathy-mailbox -F '#{window_name}'"), "mika\nsora\n");
}

#[test]
#[ignore = "needs tmux"]
fn the_form_launches_and_a_shutdown_closes_the_window_once_its_member_confirms() {
    let tmux = Tmux::with(&["ren"]);
    install_claude(&tmux, DIALOG_HOST);
    let console = tmux.console();
    console.sees("1 online").keys("6L").sees("[claude]").keys("mika\ttester\t\t\t7\r");
    console.sees("there is no tsk-007").sees("tester").keys("\x7f\t--note 'a b'\r").sees("Started mika");
    tmux.shows("%1", "Do you trust");
    tmux.read_file("arguments").has("\n--note\na b\n");
    tmux.run_tmux("send-keys -t %1 Enter");
    tmux.until("list", "/members/1/state", "idle");

    tmux.ok("plan submit --as mika Rotate");
    console.keys("S").sees("everyone stops; ends 1 waiting plan").keys("cf").sees("[✓] close 1 window");
    console.sees("final check: 0 of 2");
    tmux.ok("shutdown confirm --as mika");
    console.sees("final check: 1 of 2").keys("s").sees("shut down: 0 of 2");
    tmux.run_tmux("list-windows -t work:").has("mika");
    tmux.ok("shutdown confirm --as mika");
    console.sees("Closed the window of mika");
    assert!(!tmux.run_tmux("list-windows -t work:").contains("mika"));
}

#[test]
#[ignore = "needs tmux"]
fn a_team_that_is_only_watched_still_reports_launches_and_closes_windows() {
    let tmux = Tmux::with(&["ren"]);
    tmux.ok("--team blog join aoi");
    install_claude(&tmux, DIALOG_HOST);
    let console = tmux.console();
    console.sees("blog 0").command("launch claude mika").sees("Started mika");
    tmux.shows("%1", "Do you trust");
    tmux.run_tmux("send-keys -t %1 Enter");
    tmux.until("list", "/members/1/state", "idle");
    console.command("team blog").sees("mailbox 0");
    install_claude(&tmux, "exit 1");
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
    eventually(|| !tmux.run_tmux("list-windows -t work:").contains("mika"), || console.screen());
}

#[test]
#[ignore = "needs tmux"]
fn a_window_opens_with_a_long_path_a_dollar_sign_and_a_tmux_that_ends_unattached_sessions() {
    let mut tmux = Tmux::with(&[]);
    tmux.run_tmux("set-option -t work destroy-unattached off");
    tmux.run_tmux("set-option -g destroy-unattached on");
    tmux.leave_tmux();
    tmux.become_default_server();
    install_claude(&tmux, r#"echo "$PWD $PATH" > ~/mika.arguments; exec sleep 600"#);
    let folder = tmux.home().join("a$b");
    std::fs::create_dir(&folder).unwrap();
    let usual = tmux.env().into_iter().find(|(name, _)| *name == "PATH").unwrap().1;
    let path = format!("{usual}{}", ":/it's/nowhere".repeat(1300));
    let mut launch = tmux.command("launch claude mika --window");
    launch.current_dir(folder).env("TMUX_TMPDIR", tmux.home()).env("PATH", &path).run().exits(0);
    arguments_of(&tmux, "mika").has(&format!("/a$b {path}\n"));
    assert_eq!(tmux.run_tmux("list-windows -t telepathy-mailbox -F '#{window_name}'"), "mika\n");
}

#[test]
#[ignore = "needs tmux"]
fn each_member_keeps_the_settings_folder_of_its_own_launch() {
    let tmux = Tmux::with(&[]);
    install_claude(&tmux, &format!("set -- \"<$CLAUDE_CONFIG_DIR>\"\n{EXITING_HOST}; read line"));
    let account = tmux.home().join("account");
    let with_account = |line| tmux.command(line).env("CLAUDE_CONFIG_DIR", &account).run().exits(0);
    // A server that the first launch had started would have inherited the variable.
    tmux.run_tmux(&format!("set-environment -g CLAUDE_CONFIG_DIR '{}'", account.display()));
    with_account("setup claude");
    with_account("launch claude mika --window");
    tmux.ok("launch claude ren --window");
    for (index, (name, expected)) in [("mika", "/account>"), ("ren", "<>")].into_iter().enumerate() {
        arguments_of(&tmux, name).has(expected);
        tmux.until("list", &format!("/members/{index}/state"), "idle");
        tmux.run_tmux(&format!("send-keys -t %{} Enter", index + 1));
        tmux.until("list", &format!("/members/{index}/state"), "offline");
        tmux.write(&format!("{name}.arguments"), "");
    }
    tmux.ok("up mika");
    with_account("up ren");
    arguments_of(&tmux, "mika").has("/account>");
    arguments_of(&tmux, "ren").has("<>");
}

#[test]
fn launch_starts_the_host_with_a_prompt_that_joins() {
    let team = Team::of(&[]);
    team.script("gemini", r#"printf '%s\n' "$TELEPATHY_NAME" "$@""#);
    team.ok("setup gemini");
    let launched = team.ok("launch gemini ミカ --role reviewer -- --model big");
    launched.has("ミカ\n--prompt-interactive\nJoin").has("name \"ミカ\" and role \"reviewer\"").has("\n--model\nbig");
    team.fails("launch gemini user", 2);
}
