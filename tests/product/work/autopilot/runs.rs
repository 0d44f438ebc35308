//! `:auto`: which tasks get an agent, how fast, and what happens when one fails.

use std::collections::HashMap;

use rustix::process::Signal;

use super::*;
use crate::work::helpers::Random;
use crate::work::pull_requests::github::{GitHub, job};

#[test]
#[ignore = "needs tmux"]
fn each_task_gets_a_new_agent_in_a_reused_worktree_and_no_faster_than_the_person_reviews() {
    let shop = Shop::with_tasks(3);
    shop.install("droid", HOST);
    shop.write(".config/telepathy/config.toml", "[hosts.claude]\narguments = ['--model', 'big']\n");
    shop.person("prepare echo ready >> cache");
    let console = shop.console_in_shop();
    console.command("auto claude droid 1").sees("up to 2 tasks").sees("[hosts.claude] has --model big");
    console.sees("Plans: wait for you").sees(":reviews off").sees(":landing merge all").escape();
    shop.person("plans off");
    shop.person("auto").has("Plans: do not wait");

    let first = shop.wait_for_agent(1);
    console.sees_row(&["auto: 1 working, which is the limit", "online"]);
    assert_eq!([&first.name, &first.folder, &first.branch], ["claude-t1", "auto-1", "telepathy/tsk-001"]);
    shop.read_file("tsk-001.arguments").has("tsk-001 Work 1").has("\n--model\nbig\n");
    shop.hand_in("tsk-001");
    shop.fails("task take 3 --as claude-t1", 55)["message"].to_string().has("tsk-001 alone");
    let second = shop.wait_for_agent(2);
    assert_eq!([&second.name, &second.folder], ["droid-t2", "auto-2"]);
    assert_eq!([&first.ports, &second.ports], ["20000-20019", "20020-20039"]);
    shop.hand_in("tsk-002");
    console.sees("auto: paused: 2 wait for you");

    // While it is off, no start can come before the first folder is free again.
    console.command("auto off").sees("Autopilot is off").stops_seeing("auto: ");
    shop.write("shop.worktrees/auto-1/notes.txt", "not handed in");
    shop.accept("tsk-001");
    eventually(|| !shop.ok("list").contains("claude-t1"), || shop.ok("list"));
    assert!(!first.is_running());
    shop.run_tmux("list-windows -t work:").lacks("claude-t1");
    shop.ok("history").has("claude-t1");
    console.command("auto on");
    let third = shop.wait_for_agent(3);
    assert_eq!([&third.folder, &third.branch, &third.ports], ["auto-1", "telepathy/tsk-003", &first.ports]);
    assert_eq!(shop.git("-C shop.worktrees/auto-1 status --short"), "?? tsk-003.txt\n");
    assert_eq!(shop.git("-C shop.worktrees/auto-1 rev-parse HEAD"), shop.git("-C shop rev-parse main"));
    assert_eq!(shop.read_file("shop.worktrees/auto-1/cache"), "ready\nready\n");
    assert_eq!(shop.git("-C shop show telepathy/tsk-001-leftovers:notes.txt"), "not handed in");

    // The branch of the landed task is gone.
    let branches = shop.git("-C shop branch --list --format=%(refname:lstrip=3) telepathy/*");
    assert_eq!(branches, "tsk-001-leftovers\ntsk-002\ntsk-003\n");
}

#[test]
#[ignore = "needs tmux"]
fn autopilot_leaves_alone_what_a_member_added_and_what_an_idle_member_can_take() {
    let shop = Shop::with_tasks(0);
    shop.ok("join ren");
    shop.ok("join aoi --role leader");
    shop.ok("task add Mine --as ren");
    let console = shop.start_autopilot("claude");
    console.sees("auto: only members' own tasks are ready");
    shop.ok("task drop 1 --as ren");
    console.sees("auto: no task is ready");

    shop.read_mail("ren");
    let _waiting = shop.start_waiting("ren", "wait");
    shop.ok("task add Offered --as aoi");
    console.sees("auto: left to an idle member");
    shop.ok("task add Next --as aoi --role tester");
    assert_eq!(shop.member(&shop.wait_for_agent(3).name)["role"], "tester");
    assert_eq!(shop.agents().len(), 1);
}

#[test]
#[ignore = "needs tmux"]
fn three_failed_starts_raise_one_request() {
    let shop = Shop::with_tasks(2);
    shop.install("claude", "echo 'unknown option'; exit 1");
    let console = shop.start_autopilot("claude 1 1");
    console.sees("auto: paused: 1 waits for you").sees("1 needs you");
    let requests = shop.requests();
    assert_eq!(column(&requests, "title"), ["tsk-001 Work 1 failed 3 times in autopilot"]);
    assert_eq!(requests[0]["text"].to_string().matches("unknown option").count(), 3);

    shop.install("claude", HOST);
    shop.person("prepare echo no network; exit 7");
    shop.approve_without_tick("failed 3 times", &["--choice", "Try again"]);
    shop.request("no network");
    shop.person("prepare off");
    shop.approve_without_tick("failed 3 times", &["--choice", "Drop it"]);
    assert_eq!(shop.wait_for_agent(2).folder, "auto-1");
}

/// A host that does `instead` once it has taken its task.
fn host_that(instead: &str) -> String {
    let (until_taken, _) = HOST.split_once("echo \"$task\" >> ").unwrap();
    format!("{until_taken}{instead}\nread line")
}

#[test]
#[ignore = "needs tmux"]
fn a_task_that_every_agent_gives_back_is_started_three_times_and_no_more() {
    let shop = Shop::with_tasks(1);
    shop.install("claude", &host_that(r#"echo 'It needs a key'; "$TELEPATHY" task release "$task""#));
    let console = shop.start_autopilot("claude");
    console.sees("1 needs you").sees("auto: the ready tasks are left to you");
    shop.requests()[0]["text"].to_string().has("claude-t1-3 put it back in the queue").has("It needs a key");
    assert_eq!(shop.agents().len(), 3);
}

#[test]
#[ignore = "needs tmux"]
fn what_the_person_reverts_is_not_done_again() {
    let shop = Shop::with_tasks(1);
    let console = shop.start_autopilot("claude");
    shop.wait_for_agent(1);
    shop.hand_in("tsk-001");
    shop.accept("tsk-001");
    console.command("revert tsk-001").sees("reopen tsk-001?").keys("y").sees("auto: the ready tasks are left to you");
    assert_eq!(shop.agents().len(), 1);
}

#[test]
#[ignore = "needs tmux"]
fn an_agent_that_stays_idle_with_its_task_makes_room_for_another() {
    let shop = Shop::with_tasks(2);
    let stop = r#"echo "{\"session_id\": \"$TELEPATHY_NAME\"}" | "$TELEPATHY" hook claude Stop; touch ~/"$TELEPATHY_NAME.works""#;
    shop.install("claude", &host_that(stop));
    let console = shop.start_autopilot("claude 1");
    shop.wait_for_agent(1);
    console.sees("idle").sees("auto: 1 working, which is the limit");
    drop(console);
    shop.pass_minutes(3);
    let _console = shop.start_autopilot("on");
    shop.wait_for_agent(2);
}

#[test]
#[ignore = "needs tmux"]
fn a_reused_folder_loses_no_commit_and_is_not_cleaned_while_it_is_prepared() {
    let shop = Shop::with_tasks(1);
    let console = shop.start_autopilot("claude 1");
    shop.wait_for_agent(1);
    for command in ["switch -q --detach", "add -A", "commit -qm draft"] {
        shop.git(&format!("-C shop.worktrees/auto-1 {command}"));
    }
    shop.ok("task drop 1 --as claude-t1");
    shop.until("list", "/members", json!([]));

    shop.person("prepare touch ~/preparing; exec sh -c 'while [ -d ~ ]; do (cd /; sleep 0.1); done'");
    console.command("task Next");
    eventually(|| shop.has_file("preparing"), || console.screen());
    assert_eq!(shop.git("-C shop show telepathy/leftovers:tsk-001.txt"), "tsk-001\n");
    console.command("clean").sees("0 of 1 picked");
    console.screen().lacks("[ ] worktree").lacks("telepathy/tsk-002");
}

#[test]
#[ignore = "needs tmux"]
fn a_stop_pauses_autopilot_and_after_a_restart_it_waits_for_the_persons_word() {
    let shop = Shop::with_tasks(0);
    let console = shop.start_autopilot("claude");
    for (stop, reason) in [(&["shut-down"][..], "the shutdown"), (&["emergency", "fire"], "the emergency stop")] {
        shop.as_person(stop).exits(0);
        shop.person("task Work");
        console.sees(&format!("auto: paused by {reason}"));
        shop.person_fails("auto on", 55).has(reason).has(":resume");
    }
    drop(console);
    shop.person("resume");
    let console = shop.console_in_shop();
    console.sees("auto: paused since its console closed").resize(60, 30);
    console.until("the reason on a row of its own", |screen| screen.contains("\n auto: paused since its console"));
    assert_eq!(shop.database().query_row("SELECT count(*) FROM runs", (), |row| row.get(0)), Ok(0));
    console.command("auto on");
    shop.wait_for_agent(2);
}

#[test]
fn what_cannot_work_is_refused_and_leaves_autopilot_off() {
    let team = Team::of(&["ren"]);
    team.script("claude", "");
    team.script("tmux", "");
    team.person_fails("auto on", 2).has("no hosts yet");
    team.person_fails("auto claude", 55).has("not in a git repository");
    team.repository(".");
    team.person_fails("auto claude", 55).has("not set up");
    team.ok("setup claude");
    team.write(".config/telepathy/config.toml", "[hosts.claude]\narguments = '--model big'\n");
    team.person_fails("auto claude", 2).has("config.toml line 2");
    team.fails("launch claude mika", 2);
    team.person("auto").has("Autopilot is off");
    team.person_fails("kill ren", 55).has("no process of its own");
}

#[test]
#[ignore = "needs tmux"]
fn codex_gets_its_ports_in_its_daemon_unless_that_cannot_take_the_launch() {
    let in_daemon = r#"[] --remote unix:// -c shell_environment_policy.set.PORT="20000" -c"#;
    let on_its_own = "[20000] --no-daemon Join";
    for (arguments, start_exits, expected) in [
        ("'--sandbox', 'read-only', '--model=big'", 0, in_daemon),
        ("'--sandbox', 'read-only', '--add-dir', '/srv'", 0, on_its_own),
        ("", 1, on_its_own),
    ] {
        let mut shop = Shop::with_tasks(0);
        // Only the repository's own team needs no variable to be found.
        let usual = shop.home().join("shop/.git/telepathy");
        shop.0.set_variable("TELEPATHY_MAILBOX", usual.to_str().unwrap());
        shop.as_person(&["--no-tick", "palette", "task Work"]).exits(0);
        let host = format!(
            r#"[ "$1" = app-server ] && {{ echo "[$PORT] $PWD" > ~/daemon; exit {start_exits}; }}
            echo "[$PORT] $*" > ~/partial; mv ~/partial ~/window; read line"#
        );
        shop.install("codex", &host);
        shop.write(".config/telepathy/config.toml", format!("[hosts.codex]\narguments = [{arguments}]"));
        let _console = shop.start_autopilot("codex");
        let read = |file: &str| fs::read_to_string(shop.home().join(file)).unwrap_or_default();
        eventually(|| !read("window").is_empty(), || shop.ok("history"));
        read("window").has(expected);
        if expected == in_daemon {
            assert_eq!(read("daemon"), "[] /\n");
        }
    }
}

#[test]
#[ignore = "needs tmux"]
fn a_daemon_outlives_the_agent_that_autopilot_ends() {
    let shop = Shop::with_tasks(1);
    let stay = r#"'echo $$ > ~/daemon; while [ -e ~/daemon ]; do sleep 0.1; done'"#;
    let detach = "perl -MPOSIX -e 'fork and exit; setsid; exec @ARGV' /bin/sh -c";
    shop.install("claude", &format!("{detach} {stay}\nuntil [ -s ~/daemon ]; do sleep 0.05; done\n{HOST}"));
    shop.person("plans off");
    let _console = shop.start_autopilot("claude");
    let agent = shop.wait_for_agent(1);
    shop.hand_in("tsk-001");
    shop.accept("tsk-001");
    eventually(|| !agent.is_running(), || "the agent to end".to_owned());
    assert!(!has_exited(shop.read_pid("daemon")));
}

/// Agents hand in only when they are told to, so between two steps the counts can only grow.
#[test]
#[ignore = "needs tmux"]
fn the_limits_hold_and_no_task_starts_twice_across_kills_of_the_console_and_of_agents() {
    const TASKS: usize = 6;
    let seed = std::env::var("TELEPATHY_TEST_SEED").map_or(7, |seed| seed.parse::<u64>().unwrap());
    let mut random = Random(seed);
    let shop = Shop::with_tasks(TASKS);
    let (mut in_charge, mut other) = (shop.start_autopilot("claude 2 3"), shop.console_in_shop());
    let (mut handed_in, mut landed) = (Vec::<String>::new(), Vec::<String>::new());
    let mut killed = Vec::<Agent>::new();
    let mut console_kills = 0;
    while landed.len() < TASKS {
        let at_work = || {
            let mut agents = shop.agents();
            agents.retain(|agent| !killed.iter().any(|dead| dead.name == agent.name));
            agents.retain(|agent| !handed_in.contains(&agent.task) && !landed.contains(&agent.task));
            assert!(agents.len() <= 2 && agents.len() + handed_in.len() <= 3, "seed {seed}: {agents:?} {handed_in:?}");
            agents.retain(|agent| shop.is_at_work(agent));
            agents
        };
        let can_go_on = || !handed_in.is_empty() || !at_work().is_empty();
        eventually(can_go_on, || format!("seed {seed}: {}\n{}", in_charge.screen(), shop.ok("history")));
        let agents = at_work();
        let agent = agents.get(random.below(agents.len().max(1)));
        // Which steps are possible depends on timing, so the first kill of each kind is not left to chance.
        let step = match (console_kills, killed.len(), agent) {
            (0, ..) => 0,
            (_, 0, Some(_)) => 2,
            _ => random.below(6),
        };
        match (step, agent) {
            (0 | 1, _) if console_kills < 5 => {
                console_kills += 1;
                drop(std::mem::replace(&mut in_charge, std::mem::replace(&mut other, shop.console_in_shop())));
                in_charge.sees("since its console closed").command("auto on").sees("Autopilot is on").escape();
            }
            (2, Some(agent)) if killed.len() < 2 => {
                signal(agent.pid, Signal::KILL);
                killed.push(agent.clone());
                shop.ok(&format!("task release {} --as {}", agent.task, agent.name));
            }
            (..=4, Some(agent)) => {
                shop.hand_in(&agent.task);
                handed_in.push(agent.task.clone());
            }
            _ if !handed_in.is_empty() => {
                let task = handed_in.remove(random.below(handed_in.len()));
                shop.accept(&task);
                landed.push(task);
            }
            _ => {}
        }
    }
    shop.until("list", "/members", json!([]));
    assert!(console_kills > 0 && !killed.is_empty(), "seed {seed} kills too little");
    // A task starts again only after it was put back, and then goes on in the same folder.
    let mut folders = HashMap::new();
    for Agent { task, folder, .. } in shop.agents() {
        assert_eq!(*folders.entry(task).or_insert(folder.clone()), folder, "seed {seed}");
    }
    for task in &landed {
        let count = |agents: &[Agent]| agents.iter().filter(|agent| agent.task == *task).count();
        assert_eq!(count(&shop.agents()), 1 + count(&killed), "seed {seed}: {task}");
        assert_eq!(shop.git(&format!("-C shop show main:{task}.txt")).lines().count(), 1 + count(&killed));
    }
    assert!(!shop.agents().iter().any(Agent::is_running));
}

#[test]
#[ignore = "needs tmux"]
fn work_that_waits_for_github_does_not_count_towards_the_limit_and_its_agent_comes_back_for_a_failed_job() {
    let shop = Shop::with_tasks(2);
    let github = GitHub::for_shop(&shop);
    github.install_fake_gh();
    shop.person("landing pr");
    let console = shop.start_autopilot("claude 1 1");
    let first = shop.wait_for_agent(1);
    shop.hand_in("tsk-001");
    shop.approve_without_tick("rev-001", &[]);
    shop.wait_for_agent(2);
    eventually(|| !first.is_running(), || shop.ok("history"));
    console.keys("3").sees("#1: not looked at yet");

    let resumes = r#"echo "{\"session_id\": \"$TELEPATHY_NAME\", \"source\": \"resume\"}" | "$TELEPATHY" hook claude SessionStart > ~/mail
"$TELEPATHY" read >> ~/mail; mv ~/mail ~/read; read line"#;
    shop.install("claude", resumes);
    github.set_pull_request(json!({}), &[job("test", "FAILURE")]);
    shop.database().execute("UPDATE pull_requests SET looked_at = 0", ()).unwrap();
    shop.ok("join ren");
    let mail = || fs::read_to_string(shop.home().join("read")).unwrap_or_default();
    eventually(|| mail().contains("CI failed on its pull request"), || mail() + &shop.ok("history"));
    assert_eq!(shop.json("task show 1")["task"]["owner"], "claude-t1");
}
