//! What keeps an old mailbox as cheap as a new one must change nothing that anyone sees.

use crate::support::*;

const TWO_DAYS: i64 = 48 * 60;

fn roster(team: &Team) -> Vec<String> {
    column(&team.json("list")["members"], "name")
}

/// Puts a git first in the path that notes each of its runs, and returns a way to take those notes.
fn record_git(team: &Team) -> impl Fn() -> String {
    let real = which::which("git").unwrap();
    team.script("git", &format!(r#"echo "$*" >> "$HOME/git-runs"; exec '{}' "$@""#, real.display()));
    let file = team.home().join("git-runs");
    move || {
        let runs = std::fs::read_to_string(&file).unwrap_or_default();
        std::fs::write(&file, "").unwrap();
        runs
    }
}

fn wait_for_merge(team: &Team, branch: &str) {
    team.git(&format!("switch -qc {branch}"));
    team.git(&format!("commit -q --allow-empty -m {branch}"));
    team.git("switch -q main");
    team.ok(&format!("mem add --as mika --kind waiting --text x --close-when branch:{branch}?merged=main"));
}

#[test]
fn a_hook_runs_no_git_for_conditions_and_a_command_runs_it_once_a_ref_has_moved() {
    let team = Team::in_repository(&["mika"]);
    wait_for_merge(&team, "feat");
    let runs = record_git(&team);
    team.run("brief --as mika").exits(0).says("state=open");
    assert_eq!(runs(), "");

    team.git("merge -q feat");
    runs();
    Session::joined(&team, "claude", "ren").hook("UserPromptSubmit", json!({}));
    assert_eq!(runs(), "");
    team.run("brief --as mika").exits(0).says("was met");
    runs().has("refs/heads/feat");
}

#[test]
fn the_console_asks_git_only_about_conditions_whose_refs_have_moved() {
    let team = Team::in_repository(&["mika"]);
    wait_for_merge(&team, "still");
    team.git("branch first");
    team.git("branch second");
    for branch in ["first", "second"] {
        team.ok(&format!("mem add --as mika --kind waiting --text x --close-when branch:{branch}?deleted"));
    }
    let runs = record_git(&team);
    let _console = team.console();
    for (item, branch) in [(2, "first"), (3, "second")] {
        team.git(&format!("branch -D {branch}"));
        // Not through a command, which would look at the conditions itself.
        let state = || team.database().query_row("SELECT state FROM memory WHERE id = ?", [item], |row| row.get(0));
        eventually(|| state() == Ok("closed".to_owned()), || format!("item {item} closed"));
    }
    let runs = runs();
    assert_eq!(runs.matches("for-each-ref").count(), 2, "{runs}");
    assert!(!runs.contains("still"), "{runs}");
}

#[test]
fn a_retired_member_is_out_of_the_way_until_its_next_command() {
    let team = Team::of(&["mika", "ren"]);
    team.ok("send --as ren --to mika 'for your return'");
    team.pass_minutes(TWO_DAYS);
    team.ok("unread --as ren");
    assert_eq!(roster(&team), ["ren"]);
    assert!(!team.mailbox().join("presence/3.seen").exists());
    team.console().sees("+1 offline for days");

    assert_eq!(team.read("mika"), ["for your return"]);
    assert_eq!(roster(&team), ["mika", "ren"]);
    team.pass_minutes(TWO_DAYS);
    assert!(roster(&team).is_empty());
}

#[test]
fn a_member_whose_host_runs_never_retires() {
    let team = Team::of(&["mika"]);
    Session::joined(&team, "claude", "ren");
    team.pass_minutes(TWO_DAYS);
    for _ in 0..2 {
        assert_eq!(roster(&team), ["ren"]);
    }
}

#[test]
fn the_brief_counts_the_decisions_that_it_does_not_load() {
    let team = Team::of(&["mika"]);
    for number in 0..20 {
        team.ok(&format!("decide --as mika topic{number} yes"));
    }
    let count = |brief: &Value| brief["entries"].as_array().unwrap().len() as u64;
    let (short, whole) = (team.json("brief --as mika --budget 1024"), team.json("brief --as mika --all"));
    short["brief"].as_str().unwrap().has("topic19 = yes");
    assert_eq!(count(&short) + short["omitted"].as_u64().unwrap(), count(&whole));
    assert_eq!(whole["omitted"], 0);
}

#[test]
fn a_removed_member_leaves_no_files() {
    let team = Team::of(&["mika", "ren"]);
    team.ok("send --as ren --to mika hello");
    team.read("mika");
    let left =
        || ["presence/3.seen", "presence/retired/3", "locks/mail-3"].map(|file| team.mailbox().join(file).exists());
    assert_eq!(left(), [true, false, true]);
    team.person("remove mika");
    assert_eq!(left(), [false; 3]);
}

#[test]
fn finished_work_keeps_no_list_of_the_repositorys_branches() {
    let team = Team::in_repository(&["mika"]);
    team.git("branch unrelated");
    team.ok("task add Look --as mika");
    team.ok("task take 1 --as mika");
    let start = || team.database().query_row("SELECT start FROM attempts", (), |row| row.get::<_, String>(0)).unwrap();
    start().has("unrelated");
    team.ok("task done 1 --as mika");
    start().lacks("unrelated");
}
