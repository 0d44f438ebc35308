//! The conditions that close memory items.

use crate::support::*;

fn add_waiting_items(team: &Team, conditions: &[&str]) {
    for condition in conditions {
        team.ok(&format!("mem add --as mika --kind waiting --text x --close-when {condition}"));
    }
}

/// The state of each item's condition. Also checks that an item is closed exactly if its condition is met.
fn condition_states(team: &Team) -> Vec<String> {
    let mut items = team.json("mem list --all")["items"].as_array().unwrap().clone();
    items.sort_by_key(|item| item["id"].to_string());
    for item in &items {
        assert_eq!(item["state"] == "closed", item["condition"] == "met", "{item}");
    }
    column(&items.into(), "condition")
}

fn commit_on(team: &Team, branch: &str) {
    team.git(&format!("switch -q {branch}"));
    team.git(&format!("commit -q --allow-empty -m {branch}"));
    team.git("switch -q main");
}

#[test]
fn a_branch_closes_items_when_it_is_merged_or_deleted() {
    let team = Team::in_repository(&["mika"]);
    team.git("branch feat/認証");
    team.git("branch dropped");
    commit_on(&team, "dropped");
    add_waiting_items(
        &team,
        &[
            "branch:feat/認証?merged=main",
            "branch:feat/認証?deleted",
            "branch:dropped?merged=main",
            "branch:dropped?merged=nowhere",
        ],
    );
    assert_eq!(condition_states(&team), ["not_met", "not_met", "not_met", "unknown"]);
    commit_on(&team, "feat/認証");
    assert_eq!(condition_states(&team)[0], "not_met");
    team.git("merge -q feat/認証");
    team.git("branch -q -D feat/認証 dropped");
    assert_eq!(condition_states(&team), ["met", "met", "unknown", "unknown"]);
}

#[test]
fn a_squashed_branch_counts_as_merged_even_once_it_is_deleted() {
    let team = Team::in_repository(&["mika"]);
    team.git("switch -qc feat");
    for text in ["one\n", "two\n"] {
        team.write("a.txt", text);
        team.git("add a.txt");
        team.git("commit -qm work");
    }
    team.git("switch -q main");
    add_waiting_items(&team, &["branch:feat?merged=main"]);
    assert_eq!(condition_states(&team), ["not_met"]);
    for line in ["merge -q --squash feat", "commit -qm squashed", "branch -qD feat"] {
        team.git(line);
    }
    assert_eq!(condition_states(&team), ["met"]);
}

#[test]
fn a_branch_with_no_commits_of_its_own_is_not_merged() {
    let team = Team::in_repository(&["mika"]);
    for line in ["init -q --bare origin.git", "remote add origin origin.git", "branch fresh"] {
        team.git(line);
    }
    commit_on(&team, "main");
    team.git("fetch -q . main:fresh");
    team.git("push -q origin main fresh");
    add_waiting_items(&team, &["branch:fresh?merged=main", "branch:fresh?merged=main&scope=remote"]);
    assert_eq!(condition_states(&team), ["not_met", "not_met"]);
}

#[test]
fn a_remote_branch_is_judged_by_the_last_fetch() {
    let team = Team::in_repository(&["mika"]);
    add_waiting_items(&team, &["branch:side?deleted&scope=remote"]);
    assert_eq!(condition_states(&team), ["unknown"]);
    team.git("init -q --bare origin.git");
    team.git("remote add origin origin.git");
    team.git("branch side");
    commit_on(&team, "side");
    team.git("push -q origin main side");
    add_waiting_items(&team, &["branch:side?merged=main&scope=remote"]);
    team.git("merge -q side");
    assert_eq!(condition_states(&team), ["not_met", "not_met"]);
    team.git("push -q origin main :side");
    assert_eq!(condition_states(&team), ["met", "met"]);
}

#[test]
fn issues_and_prs_are_asked_of_gh_and_cached_and_unknown_closes_nothing() {
    let team = Team::in_repository(&["mika"]);
    team.script("gh", "echo offline >&2; exit 1");
    add_waiting_items(&team, &["issue:shop/api#1", "pr:#2", "pr:#2?state=closed", "pr:#3"]);
    assert_eq!(condition_states(&team), ["unknown"; 4]);
    let answers =
        r#"echo "$*" >> "$HOME/asked"; [ "$3" = 3 ] && echo '{"state":"MERGED"}' || echo '{"state":"CLOSED"}'"#;
    team.script("gh", answers);
    assert_eq!(condition_states(&team), ["unknown"; 4]);
    team.pass_minutes(2);
    assert_eq!(condition_states(&team), ["met", "not_met", "met", "met"]);
    assert_eq!(team.read_file("asked").has("issue view 1 --repo shop/api").lines().count(), 3);
}

#[test]
fn a_gh_that_hangs_is_given_up_on() {
    let team = Team::in_repository(&["mika"]);
    team.script("gh", "exec sleep 600");
    add_waiting_items(&team, &["issue:#1", "issue:#2"]);
    assert_eq!(condition_states(&team), ["unknown", "null"]);
}

#[test]
fn the_mailbox_closes_items_on_a_verdict_a_reply_and_a_check() {
    let team = Team::of(&["mika", "ren"]);
    team.ok("plan submit --as mika 'A plan'");
    add_waiting_items(&team, &["plan:pln-001", "session:verify:1", "session:verify:2"]);
    let sent = team.json("send --as mika --to ren --note 'Is the type final?'");
    assert_eq!((&sent["message"]["text"], &sent["item"]["kind"]), (&json!("Is the type final?"), &json!("waiting")));
    let reply = format!("--reply-to {}", sent["message"]["id"]);
    team.ok(&format!("send --as mika {reply} 'my own reminder'"));
    assert_eq!(condition_states(&team), ["not_met"; 4]);

    team.ok(&format!("send --as ren {reply} yes"));
    team.run("verify --as ren -- sh -c 'echo ran; exit 7'").exits(7).says("ran\nverify run 1 failed with exit 7");
    team.approve("A plan").has("Approved");
    let killed = team.start("verify --as ren -- sh -c 'echo begun; while kill -0 $PPID; do sleep 0.1; done'");
    killed.prints("begun");
    assert_eq!(condition_states(&team), ["met", "met", "not_met", "met"]);
    drop(killed);
    assert_eq!(condition_states(&team), ["met"; 4]);
    assert_eq!(team.json("send --as mika --to ren --note 'the type' 'Well?'")["item"]["text"], "the type");
}

#[test]
fn a_time_flags_an_item_for_review_and_closes_nothing() {
    let team = Team::of(&["mika"]);
    add_waiting_items(&team, &["at:2020-01-01T09:00:00+09:00"]);
    assert_eq!((team.item(1)["state"].take(), team.item(1)["stale"].take()), (json!("open"), json!(true)));
}

/// Logs every run of git. The result returns the runs since it was last called.
fn record_git(team: &Team) -> impl Fn() -> String {
    let real = which::which("git").unwrap();
    team.script("git", &format!(r#"echo "$*" >> "$HOME/git-runs"; exec '{}' "$@""#, real.display()));
    || {
        let runs = team.read_file_or_empty("git-runs");
        team.write("git-runs", "");
        runs
    }
}

fn add_item_waiting_for_merge(team: &Team, branch: &str) {
    team.git(&format!("switch -qc {branch}"));
    team.git(&format!("commit -q --allow-empty -m {branch}"));
    team.git("switch -q main");
    add_waiting_items(team, &[&format!("branch:{branch}?merged=main")]);
}

#[test]
fn a_hook_runs_no_git_for_conditions_and_a_command_runs_it_once_a_ref_has_moved() {
    let team = Team::in_repository(&["mika"]);
    add_item_waiting_for_merge(&team, "feat");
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
    add_item_waiting_for_merge(&team, "still");
    team.git("branch first");
    team.git("branch second");
    add_waiting_items(&team, &["branch:first?deleted", "branch:second?deleted"]);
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
