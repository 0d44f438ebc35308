//! One console over the mailboxes of several repositories.

use crate::support::*;

/// Repositories under one home, each with a mailbox of its own and a member called mika.
fn repositories(names: &[&str]) -> Team {
    let team = Team::of(&[]);
    for name in names {
        team.repository(name);
        run_in_team(&team, name, "join mika").exits(0);
    }
    team
}

fn mailbox(team: &Team, name: &str) -> String {
    team.home().join(name).join(".git/telepathy").display().to_string()
}

/// Runs a command in the repository `name`, which leads it to that mailbox.
fn run_in_team(team: &Team, name: &str, line: &str) -> Outcome {
    Running::start(team.command(line).env_remove("TELEPATHY_MAILBOX").current_dir(team.home().join(name))).finish()
}

fn console_on(team: &Team, name: &str) -> Console {
    let console = Console::open(team, &[TUI, "--mailbox", &mailbox(team, name)], (160, 30), &[]);
    console.sees("1 online");
    console
}

fn plan_state(team: &Team, name: &str) -> Value {
    run_in_team(team, name, "plan show 1 --json").json()["plan"]["state"].take()
}

#[test]
fn requests_of_two_repositories_are_answered_in_one_console_each_in_its_own_mailbox() {
    let team = repositories(&["shop", "blog"]);
    let console = console_on(&team, "shop");
    console.sees("blog 0").keys("ihalf a thought").escape();
    run_in_team(&team, "shop", "plan submit --as mika 'Drop the carts'").exits(0);
    run_in_team(&team, "blog", "plan submit --as mika 'Drop the posts'").exits(0).out.lacks("No console");
    console.sees("blog 1").sees("1 needs you");
    eventually(|| console.raw().contains("[blog] From mika, plan: Drop the posts"), || console.screen());

    // Both are pln-001, and a key that was meant for the first must not reach the second.
    console.keys("w").sees_settled("▸Drop the carts").keys("wa").sees("shop 1").sees_settled("▸Drop the posts");
    assert!(console.screen().starts_with(" blog"), "{}", console.screen());
    assert_eq!([plan_state(&team, "shop"), plan_state(&team, "blog")], ["pending", "pending"]);
    console.keys("a").sees("Approved pln-001").sees_no_request();
    console.keys("w").sees_settled("▸Drop the carts").keys("u").sees("No plan was just approved");
    console.keys("x\r").sees("Rejected pln-001");
    assert_eq!([plan_state(&team, "shop"), plan_state(&team, "blog")], ["rejected", "approved"]);

    console.keys("1").sees("half a thought").command("team BL").sees("Now in blog").sees("answered by you");
    console.keys("1").sees("Timeline").does_not_see("half a thought");
    console.command("team nope").sees("no known team is called nope");
}

#[test]
fn a_prompt_in_a_watched_team_waits_through_a_switch() {
    let team = repositories(&["shop"]);
    let mika = Session::joined(&team, "claude", "mika");
    let console = console_on(&team, "shop");
    console.sees("mailbox 0");
    let mut killed = mika.ask_to_run("make");
    console.sees("mailbox 1");
    killed.child.kill().unwrap();
    console.sees("mailbox 0");

    let asking = mika.ask_to_run("make");
    console.sees("mailbox 1").keys("w").sees("command: make").command("team shop").sees("mailbox 1");
    console.keys("w").sees("has waited").sees_settled("command: make").keys("a");
    asking.finish().says("allow");
}

#[test]
fn a_team_that_is_deleted_damaged_or_too_new_is_shown_so_and_troubles_no_other() {
    let team = repositories(&["shop", "a", "b", "c", "blog"]);
    let database = |name| format!("{}/mailbox.db", mailbox(&team, name));
    std::fs::write(database("b"), "not a database ".repeat(100)).unwrap();
    let newer = rusqlite::Connection::open_with_flags(database("c"), Default::default()).unwrap();
    newer.pragma_update(None, "user_version", 999).unwrap();
    let console = console_on(&team, "shop");
    console.sees("b damaged").sees("c too new").sees("a 0");
    std::fs::remove_dir_all(team.home().join("a")).unwrap();
    run_in_team(&team, "blog", "plan submit --as mika 'Drop the posts'").exits(0);
    console.sees("a deleted").sees("blog 1").command("team a").sees("there is no mailbox");
    console.command("forget a").stops_seeing("a deleted").command("team").sees("on screen").sees("1 waiting");
    console.keys("qw").sees("Drop the posts");
    assert!(!team.home().join("a").exists());
}

#[test]
fn the_demo_and_a_console_told_not_to_watch_leave_other_teams_alone() {
    let team = repositories(&["shop", "blog"]);
    let has_no_console = || run_in_team(&team, "blog", "plan submit --as mika Wait").out.contains("No console");
    let demo = Console::open(&team, &[TUI, "--demo"], (160, 40), &[]);
    demo.sees("online").command("team").sees("No other team").escape();
    assert!(has_no_console());
    demo.quit();

    let console = console_on(&team, "shop");
    console.sees("blog 1");
    team.write_config("watch = false");
    console.stops_seeing("blog 1");
    assert!(has_no_console());
    console.command("team blog").sees("2 need you");
}

#[test]
fn outside_a_repository_the_known_teams_are_offered_with_the_neediest_selected() {
    let team = repositories(&["blog", "shop"]);
    run_in_team(&team, "shop", "plan submit --as mika 'Drop the carts'").exits(0);
    let open = || Console::open(&team, &[TUI], (120, 30), &[("TELEPATHY_MAILBOX", "")]);
    open().sees("▸shop").keys("\r").sees("Now in shop").sees("Drop the carts");
    open().sees("▸shop").keys("g").sees("▸blog").keys("\x1b").stops_seeing("Teams").sees("No agents yet");
}
