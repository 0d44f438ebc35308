//! A worktree catches up with its base after a landing. One that telepathy made is moved, and in any other the agent is
//! told how.

use super::*;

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
