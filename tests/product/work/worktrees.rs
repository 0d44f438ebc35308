//! `launch --worktree`, and moving a worktree after a landing. The host is a script that says where it is.

use crate::support::*;

pub(super) fn shop() -> Team {
    let team = Team::of(&[]);
    team.repository("shop");
    team.git("-C shop config user.name test");
    team.git("-C shop config user.email test@example.com");
    team.write("shop/.gitignore", "*.env\ncache/\n");
    team.write("shop/.worktreeinclude", "local.env\n");
    team.git("-C shop add -A");
    team.git("-C shop commit -qm files");
    team.script("claude", "pwd; git branch --show-current");
    team.ok("setup claude");
    team
}

#[test]
fn a_worktree_is_made_beside_the_main_tree_and_reused_as_it_is() {
    let team = shop();
    team.write("shop/config/local.env", "KEY=1\n");
    team.write("shop/other.env", "not listed\n");
    team.git_hook("post-checkout", "touch \"$HOME/hook-ran\"");

    team.run_in("shop/config", "launch claude ミカ --worktree")
        .exits(0)
        .says("shop.worktrees/ミカ/config\ntelepathy/ミカ\n")
        .says("Copied 1 file");
    let worktree = team.home().join("shop.worktrees/ミカ");
    assert!(!worktree.join("other.env").exists() && !team.has_file("hook-ran"));
    assert_eq!(team.git("-C shop status --porcelain"), "");

    let edited = team.write("shop.worktrees/ミカ/config/local.env", "KEY=2\n");
    team.run_in("shop", "launch claude ミカ --worktree").exits(0).says("Reusing").says("shop.worktrees/ミカ\n");
    assert_eq!(std::fs::read_to_string(edited).unwrap(), "KEY=2\n");
    team.run_in("shop", "launch claude a-b --worktree").exits(0).says("Made");
    team.run_in("shop", "launch claude a.b --worktree").exits(0).says("Made");
    std::fs::remove_dir_all(worktree).unwrap();
    team.run_in("shop", "launch claude ミカ --worktree").exits(55).says("is missing");
}

#[test]
fn a_worktree_remembers_its_base_and_never_takes_anothers_folder_or_the_main_tree() {
    let team = shop();
    team.run_in("shop", "launch claude ren --worktree main").exits(55).says("main tree");
    team.run_in("shop", "launch claude ren --worktree 'a b'").exits(2);
    team.run_in("shop", "launch claude ren --worktree=--force").exits(2);
    team.run_in(".", "launch claude ren --worktree").exits(2).says("not in a git repository");
    assert_eq!(team.json("list")["members"], json!([]));

    team.git("-C shop switch -qc release");
    team.write("shop.worktrees/feat-tax/mine.txt", "the person's own\n");
    team.run_in("shop", "launch claude ren --worktree feat/tax").exits(0).says("feat-tax.2\nfeat/tax\n");
    team.git("-C shop switch -q main");
    let folder = "shop.worktrees/feat-tax.2";
    for line in ["join ren", "task add --as ren Tax", "task next --as ren"] {
        team.run_in(folder, line).exits(0);
    }
    team.write(&format!("{folder}/tax.rs"), "tax\n");
    assert_eq!(team.run_in(folder, "--json task done 1 --as ren").json()["review"]["baseBranch"], "release");
}

/// mika's worktree.
pub(super) const WORKTREE: &str = "shop.worktrees/mika";
const LINES: &str = "1\n2\n3\n4\n5\n6\n7\n";

/// mika's worktree, in which the first of two tasks is in hand. It changes `a.txt` and adds `keys.rs`.
pub(super) fn first_task_in_hand(is_made_by_launch: bool) -> Team {
    let team = shop();
    team.commit_file("shop", "a.txt", LINES);
    if is_made_by_launch {
        team.run_in("shop", "launch claude mika --worktree").exits(0);
    } else {
        team.git(&format!("-C shop worktree add -q -b telepathy/mika ../{WORKTREE}"));
    }
    for line in ["join mika", "task add --as mika Keys", "task add --as mika More", "task take 1 --as mika"] {
        team.run_in(WORKTREE, line).exits(0);
    }
    team.write(&format!("{WORKTREE}/a.txt"), LINES.replace('1', "one"));
    team.write(&format!("{WORKTREE}/keys.rs"), "keys\n");
    team
}

pub(super) fn git_in_worktree(team: &Team, line: &str) -> String {
    team.git(&format!("-C {WORKTREE} {line}")).trim_end().to_owned()
}

pub(super) fn worktree_file(team: &Team, path: &str) -> String {
    team.read_file(&format!("{WORKTREE}/{path}"))
}

/// Hands a task in, and returns the files of its review.
pub(super) fn hand_in(team: &Team, task: u32) -> Vec<String> {
    let review = team.run_in(WORKTREE, &format!("--json task done {task} --as mika")).exits(0).json()["review"].take();
    assert!(review["unshown"].as_array().is_none_or(Vec::is_empty), "{review}");
    column(&review["files"], "path")
}

pub(super) fn accept_and_land(team: &Team, review: &str) {
    team.approve(review);
    if team.json(&format!("review show {review}"))["review"]["landed"] != true {
        team.person(&format!("land {review}")).has("Landed");
    }
}

fn take_second(team: &Team) -> String {
    team.run_in(WORKTREE, "task take 2 --as mika").exits(0).out
}

#[test]
fn after_a_landing_a_launched_worktree_is_on_a_fresh_branch_and_has_lost_nothing() {
    let team = first_task_in_hand(true);
    team.commit_file(WORKTREE, "keys.rs", "keys\n");
    hand_in(&team, 1);
    team.commit_file(WORKTREE, "keys.rs", "keys, committed later\n");
    team.write(&format!("{WORKTREE}/staged.rs"), "only staged\n");
    git_in_worktree(&team, "add staged.rs");
    for path in ["staged.rs", "cache/build", "own.env"] {
        team.write(&format!("{WORKTREE}/{path}"), "later\n");
    }
    let old_head = git_in_worktree(&team, "rev-parse HEAD");
    team.commit_file("shop", "a.txt", &LINES.replace('7', "seven"));
    team.git("-C shop switch -qc elsewhere");
    accept_and_land(&team, "rev-001");

    assert_eq!(git_in_worktree(&team, "branch --show-current"), "telepathy/mika+2");
    assert_eq!(
        git_in_worktree(&team, "rev-parse HEAD telepathy/mika"),
        format!("{}\n{old_head}", git_in_worktree(&team, "rev-parse main"))
    );
    assert_eq!(
        git_in_worktree(&team, "status --porcelain --ignored"),
        " M keys.rs\n?? staged.rs\n!! cache/\n!! own.env"
    );
    assert_eq!(
        [worktree_file(&team, "keys.rs"), worktree_file(&team, "staged.rs")],
        ["keys, committed later\n", "later\n"]
    );
    assert_eq!(git_in_worktree(&team, "show refs/telepathy/before-move/mika^:staged.rs"), "only staged");
    team.git("-C shop fsck --full");
    team.run_in("shop", "launch claude ren --worktree telepathy/mika").exits(0).says("Reusing").says("to land in main");
}

#[test]
fn a_move_waits_for_other_work_and_an_assigned_task_starts_where_the_move_ends() {
    let team = first_task_in_hand(true);
    hand_in(&team, 1);
    take_second(&team);
    team.run_in(WORKTREE, "task add --as mika --for mika Last").exits(0);
    team.write(&format!("{WORKTREE}/more.rs"), "more\n");
    team.commit_file("shop", "theirs.rs", "theirs\n");
    let old_head = git_in_worktree(&team, "rev-parse HEAD");
    accept_and_land(&team, "rev-001");
    assert_eq!(git_in_worktree(&team, "rev-parse HEAD"), old_head, "the second task is in hand");

    assert_eq!(hand_in(&team, 2), ["more.rs"]);
    accept_and_land(&team, "rev-002");
    assert_eq!(
        git_in_worktree(&team, "status --porcelain --branch"),
        "## telepathy/mika",
        "it has no commits of its own"
    );
    assert_eq!(git_in_worktree(&team, "rev-parse HEAD"), git_in_worktree(&team, "rev-parse main"));

    // It is begun before it is taken, and the base has moved again by then.
    team.write(&format!("{WORKTREE}/last.rs"), "last\n");
    team.git("-C shop revert --no-edit HEAD");
    team.run_in(WORKTREE, "task take 3 --as mika").exits(0).says("now on telepathy/mika, at the tip of main");
    assert_eq!(git_in_worktree(&team, "status --porcelain"), "?? last.rs");
    assert_eq!(hand_in(&team, 3), ["last.rs"]);
}

#[test]
fn a_move_that_meets_a_conflict_an_ignored_file_or_a_failure_of_git_changes_nothing() {
    for (path, failing, reason) in [
        ("a.txt", "no command", "conflict with main"),
        ("new.env", "no command", "new.env"),
        ("other.txt", "read-tree --reset", "read-only"),
        ("other.txt", "symbolic-ref -m", "read-only"),
    ] {
        let team = first_task_in_hand(true);
        team.commit_file(WORKTREE, "keys.rs", "keys\n");
        hand_in(&team, 1);
        team.write(&format!("{WORKTREE}/{path}"), LINES.replace('7', "mine"));
        team.write("shop/new.env", "theirs\n");
        team.git("-C shop add -f new.env");
        if path != "new.env" {
            team.git("-C shop mv new.env new.txt");
        }
        team.commit_file("shop", "a.txt", &LINES.replace('7', "seven"));
        let state = || {
            [
                git_in_worktree(&team, "status --porcelain=v2 --branch --ignored"),
                git_in_worktree(&team, "diff"),
                worktree_file(&team, path),
            ]
        };
        let before = state();
        let refuse = "echo read-only >&2; exit 128";
        team.wrap_git(&format!("case \"$*\" in *worktrees/mika*'{failing}'*) {refuse} ;; esac"));
        accept_and_land(&team, "rev-001");
        take_second(&team).has("2 commits behind main").has(reason).has("git switch -c");
        assert_eq!(state(), before, "{reason}");
    }
}

#[test]
fn a_move_that_is_cut_off_at_any_step_is_finished_when_a_task_is_taken() {
    for step in ["--dry-run", "read-tree --reset $tip", "refs/heads/telepathy/mika+2", "symbolic-ref -m"] {
        let team = first_task_in_hand(true);
        team.commit_file(WORKTREE, "keys.rs", "keys\n");
        hand_in(&team, 1);
        team.write(&format!("{WORKTREE}/keys.rs"), "later\n");
        team.commit_file("shop", "a.txt", &LINES.replace('7', "seven"));
        let tip = "tip=$(cat \"$HOME/shop/.git/refs/heads/main\")";
        team.wrap_git(&format!("{tip}\ncase \"$*\" in *worktrees/mika*\"{step}\"*) kill -9 $PPID; exit 1 ;; esac"));
        let cut = [&["answer", "rev-001", "approved"][..], &["palette", "land rev-001"]];
        assert!(cut.iter().any(|action| team.as_person(action).code.is_none()), "{step}");
        team.wrap_git("");

        take_second(&team).has("at the tip of main");
        assert_eq!(git_in_worktree(&team, "status --porcelain"), " M keys.rs", "{step}");
        assert_eq!(worktree_file(&team, "keys.rs"), "later\n");
        team.write(&format!("{WORKTREE}/more.rs"), "more\n");
        assert_eq!(hand_in(&team, 2), ["more.rs"], "{step}");
    }
}

#[test]
fn in_any_other_worktree_the_commands_work_however_the_earlier_work_got_there() {
    for (is_committed, is_by_hand) in [(false, false), (true, false), (true, true)] {
        let team = first_task_in_hand(false);
        if is_committed {
            team.commit_file(WORKTREE, "keys.rs", "keys\n");
        }
        hand_in(&team, 1);
        team.write(&format!("{WORKTREE}/keys.rs"), "later\n");
        team.commit_file("shop", "a.txt", &LINES.replace('7', "seven"));
        if is_by_hand {
            team.git("-C shop merge -q --squash telepathy/mika");
            team.git("-C shop commit -qm squashed");
            team.approve("rev-001");
            team.until("task show 1", "/task/state", "done");
        } else {
            accept_and_land(&team, "rev-001");
        }
        // A plain merge would conflict with the work that has landed.
        let on_main = LINES.replace('1', "一").replace('7', "seven");
        team.commit_file("shop", "a.txt", &on_main);
        let old_head = git_in_worktree(&team, "rev-parse HEAD");

        let reply = take_second(&team);
        reply.has("3 commits behind main.");
        assert_eq!(git_in_worktree(&team, "rev-parse HEAD"), old_head);
        team.follow_advice(WORKTREE, &reply).exits(0);
        assert_eq!([worktree_file(&team, "a.txt"), worktree_file(&team, "keys.rs")], [&on_main, "later\n"]);
        assert_eq!(git_in_worktree(&team, "rev-parse HEAD"), git_in_worktree(&team, "rev-parse main"));
        git_in_worktree(&team, &format!("merge-base --is-ancestor {old_head} telepathy/mika"));
        team.write(&format!("{WORKTREE}/more.rs"), "more\n");
        assert_eq!(hand_in(&team, 2), ["more.rs"], "{is_committed} {is_by_hand}");
    }
}

#[test]
fn landed_work_that_the_base_has_reverted_is_not_shown_as_the_next_tasks_doing() {
    let team = first_task_in_hand(false);
    hand_in(&team, 1);
    accept_and_land(&team, "rev-001");
    team.git("-C shop rm -q keys.rs");
    team.git("-C shop commit -qm 'Take the keys out'");
    team.follow_advice(WORKTREE, &take_second(&team)).exits(0);
    assert_eq!(git_in_worktree(&team, "status --porcelain"), "");
    team.write(&format!("{WORKTREE}/more.rs"), "more\n");
    assert_eq!(hand_in(&team, 2), ["more.rs"]);
}

#[test]
fn a_worktree_is_prepared_before_the_agent_starts_and_again_only_after_a_failure_or_with_a_new_command() {
    let team = shop();
    team.write("shop/local.env", "KEY=1\n");
    team.script("claude", "echo host saw $(cat made.env)");
    team.person("prepare echo run >>~/runs; cp local.env made.env; seq 5000; cat ~/registry");
    let launch = || team.run_in("shop", "launch claude mika --worktree");
    let runs = || team.read_file("runs").lines().count();

    let failed = launch().exits(1);
    failed.err.has("exited with 1").has("  5000\n  cat: ").has("The next launch").lacks("\n  100\n");
    failed.out.lacks("host saw");
    assert_eq!(team.json("list")["members"], json!([]));

    team.write("registry", "");
    launch().exits(0).says("Preparing").says("host saw KEY=1");
    launch().exits(0).says("host saw KEY=1");
    team.run_in("shop", "launch claude ren").exits(0);
    assert_eq!(runs(), 2);
    team.person("prepare echo new >made.env");
    launch().exits(0).says("host saw new");
}

#[test]
fn the_console_shows_why_a_worktree_could_not_be_prepared() {
    let team = shop();
    team.script("tmux", "exit 1");
    team.person("prepare echo no such $((1 + 1))nd package; exit 7");
    let failed = team.person_in("shop", "launch claude mika --worktree");
    failed.exits(1).says("exited with 7").says("no such 2nd package");
    assert_eq!(team.json("list")["members"], json!([]));
}

#[test]
fn after_a_merge_in_the_files_alone_has_landed_the_worktree_still_moves() {
    let team = first_task_in_hand(true);
    team.commit_file("shop", "a.txt", &LINES.replace('1', "uno"));
    team.run_in(WORKTREE, "task catch-up --as mika").exits(0);
    team.write(&format!("{WORKTREE}/a.txt"), LINES.replace('1', "one, uno"));
    assert_eq!(hand_in(&team, 1), ["a.txt", "keys.rs"]);
    accept_and_land(&team, "rev-001");
    assert_eq!(git_in_worktree(&team, "rev-parse HEAD"), git_in_worktree(&team, "rev-parse main"));
    assert_eq!(git_in_worktree(&team, "status --porcelain"), "");
}
