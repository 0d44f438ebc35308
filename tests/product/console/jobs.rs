//! Background jobs and timers: a slow or failing one blocks nothing else, and a job outlives its console.

use crate::support::*;

/// mika's work is accepted, and landing it runs a git hook that lasts until the file `go` exists.
fn with_slow_landing() -> Team {
    let team = Team::of(&[]);
    team.write(".gitconfig", "[user]\nname = test\nemail = test@example.com\n[core]\nhooksPath = ~/bin\n");
    team.repository("shop");
    team.git("-C shop worktree add -q -b feat ../feat");
    let in_feat = |line: &str| team.run_in("feat", line).exits(0);
    for line in ["join mika", "task add Rotate --as mika", "task take 1 --as mika"] {
        in_feat(line);
    }
    team.write("feat/a.txt", "one\n");
    team.git("-C feat add -A");
    team.git("-C feat commit -qm Rotate");
    in_feat("task done 1 --as mika");
    team.approve("rev-001");
    let hook = "touch ~/started; while [ -d ~ ] && [ ! -e ~/go ]; do sleep 0.02; done";
    team.script("pre-commit", hook);
    team
}

fn start_landing(team: &Team) -> Console {
    let console = team.console();
    console.command("land rev-001").sees_row(&["landing rev-001", "online"]);
    eventually(|| team.home().join("started").exists(), || "the hook to start".into());
    console
}

#[test]
fn stops_and_messages_take_effect_while_a_git_hook_runs() {
    let team = with_slow_landing();
    let console = start_landing(&team);
    console.command("stop mika").keys("ihello\r").escape();
    eventually(|| team.member("mika")["halt"].is_object(), || "mika to be stopped".into());
    console.keys("Sefire\r");
    team.until("shutdown status", "/state", "emergency");
    team.ok("history").has("hello");

    console.sees("EMERGENCY STOP").keys("1q").sees("This is unfinished").sees("landing rev-001").keys("n");
    team.write("go", "");
    console.sees("Landed rev-001 in main");
}

#[test]
fn a_second_console_takes_over_the_job_of_one_that_dies() {
    let team = with_slow_landing();
    let first = start_landing(&team);
    let second = team.console();
    second.sees("landing rev-001");
    let starts = || team.query::<u32>("SELECT starts FROM jobs");
    assert_eq!(starts(), 1);

    drop(first);
    team.write("go", "");
    second.sees("Landed rev-001 in main");
    assert_eq!(starts(), 2);
    assert_eq!(team.json("task show 1")["task"]["state"], "done");
}

#[test]
fn a_job_that_keeps_being_cut_off_is_given_up_and_can_be_dismissed() {
    let team = with_slow_landing();
    team.as_person(&["--no-tick", "palette", "land rev-001"]).exits(0);
    team.database().execute("UPDATE jobs SET state = 'running', starts = 3", ()).unwrap();
    let console = team.console();
    console.sees("Health(1)").keys("5").sees("Failed landing rev-001: it was cut off 3 times");
    console.keys("\r").sees("The team is healthy");
    assert_eq!(team.git("-C shop rev-list --count main"), "1\n");
}

#[test]
fn timers_run_in_a_team_that_is_not_on_screen() {
    let team = Team::of(&["mika"]);
    team.ok("task add Rotate --for mika --as mika");
    team.repository("shop");
    team.pass_minutes(120);
    let shop = team.home().join("shop/.git/telepathy").display().to_string();
    let console = Console::open(&team, &[TUI, "--mailbox", &shop], (160, 30), &[]);
    console.sees("mailbox 1").keys("w").sees("mika is offline, and has tsk-001");
}

#[test]
fn a_failing_timer_is_a_finding_and_all_else_goes_on() {
    let team = Team::of(&["mika", "ren", "kai"]);
    team.ok("task add Rotate --for mika --as mika");
    team.ok("claim a.txt --as kai");
    let breakage = "CREATE TRIGGER broken BEFORE INSERT ON messages WHEN new.text LIKE 'mika is offline%'
                    BEGIN SELECT raise(ABORT, 'broken on purpose'); END";
    team.database().execute_batch(breakage).unwrap();
    team.pass_minutes(120);

    team.run("wait --timeout 0 --as ren").exits(3);
    team.ok("claim a.txt --as ren");
    let console = team.console();
    console.keys("5").sees("Failed running a timer").sees("broken on purpose");
    // The request that the timer had made was rolled back.
    assert_eq!(team.requests(), json!([]));

    team.database().execute_batch("DROP TRIGGER broken").unwrap();
    console.sees("1 needs you").stops_seeing("broken on purpose");
}
