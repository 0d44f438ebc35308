//! `launch --worktree`: where a worktree goes, what it gets and how it is prepared.

use std::os::unix::fs::symlink;

use super::*;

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

#[test]
fn a_worktree_is_beside_the_project_in_a_submodule_and_in_a_bare_layout() {
    let team = shop();
    team.repository("lib");
    team.git("-C shop -c protocol.file.allow=always submodule add -q ../lib");
    team.run_in("shop/lib", "launch claude mika --worktree").exits(0).says("/shop.worktrees/lib.worktrees/mika\n");
    team.run_in("shop/lib", "launch claude mika --worktree").exits(0).says("Reusing");
    team.run_in("shop/lib", "launch claude mika --worktree main").exits(55).says("main tree");

    team.git("clone -q --bare shop blog/.bare");
    team.git("-C blog/.bare worktree add -q ../main main");
    team.run_in("blog/main", "launch claude ren --worktree").exits(0).says("/blog.worktrees/ren\n");
    team.write("blog/.git", "gitdir: ./.bare\n");
    team.run_in("blog/main", "launch claude sora --worktree").exits(0).says("/blog.worktrees/sora\n");

    let mailbox = team.home().join("blog/.bare/telepathy");
    team.command("join aoi").env("TELEPATHY_MAILBOX", &mailbox).run().exits(0);
    let console = Console::open(&team, &[TUI], (140, 40), &[("TELEPATHY_MAILBOX", mailbox.to_str().unwrap())]);
    console.sees("online").sees("blog").does_not_see(".bare");
}

#[test]
fn a_remotes_branch_brings_the_remotes_work() {
    let team = shop();
    team.git("clone -q shop theirs");
    team.git("-C theirs switch -qc tax");
    team.commit_file("theirs", "tax.rs", "tax\n");
    for remote in ["origin", "fork"] {
        team.git(&format!("-C shop remote add -f {remote} ../theirs"));
    }
    let launch = |branch: &str| team.run_in("shop", &format!("launch claude mika --worktree {branch}"));
    launch("tax").says("origin/tax").says("fork/tax");
    launch("origin/typo").exits(52).says("git fetch origin");
    launch("origin/tax").exits(0).says("shop.worktrees/tax\ntax\n");
    assert!(team.has_file("shop.worktrees/tax/tax.rs"));
    launch("origin/tax").exits(0).says("Reusing");
    team.commit_file("theirs", "more.rs", "more\n");
    team.git("-C shop fetch -q fork");
    launch("fork/tax").exits(55).says("lacks commits of fork/tax");
}

#[test]
fn a_checkout_that_fails_or_is_killed_leaves_nothing_half_made() {
    let team = shop();
    for name in ["a.txt", "m.secret", "z.txt"] {
        team.commit_file("shop", name, "text\n");
    }
    team.write("shop/.git/info/attributes", "*.secret filter=crypt\n");
    team.git("-C shop config filter.crypt.required true");
    team.git("-C shop config filter.crypt.clean cat");
    team.git("-C shop config filter.crypt.smudge 'exec smudge'");
    let launch = || team.run_in("shop", "launch claude mika --worktree");
    team.script("smudge", "echo locked >&2; exit 1");
    launch().exits(1).says("locked");
    assert_eq!(team.git("-C shop branch"), "* main\n");
    assert!(!team.has_file("shop.worktrees"));

    // The filter kills the gits above it, and then the launch.
    let parent = "parent() { ps -o ppid= -p $1; }; pid=$PPID; pids=$pid";
    let gits = "while ps -o comm= -p $pid | grep -q git; do pid=$(parent $pid); pids=\"$pid $pids\"; done";
    team.script("smudge", &format!("{parent}\n{gits}\nkill -9 $pids"));
    assert_eq!(launch().code, None);
    assert!(team.home().join(WORKTREE).join("a.txt").exists() && !team.home().join(WORKTREE).join("z.txt").exists());
    team.script("smudge", "cat");
    launch().exits(0).says("Made").says("shop.worktrees/mika\n");
    assert_eq!(git_in_worktree(&team, "status --porcelain"), "");
    team.git("-C shop worktree list --porcelain").lacks("locked");
}

#[test]
fn only_ignored_files_are_copied_and_they_are_whole_and_work() {
    let team = shop();
    team.commit_file("shop", ".worktreeinclude", "*.env\ncache/\ndraft.md\n");
    team.write("shop/draft.md", "draft\n");
    team.repository("shop/cache/clone");
    team.write("shop/cache/clone/src/lib.rs", "lib\n");
    team.write("shared.env", "shared\n");
    team.write("shop/own.env", "own\n");
    symlink("../shared.env", team.home().join("shop/outer.env")).unwrap();
    symlink("own.env", team.home().join("shop/inner.env")).unwrap();

    team.run_in("shop", "launch claude mika --worktree").exits(0).says("does not ignore, such as draft.md");
    assert_eq!(git_in_worktree(&team, "status --porcelain"), "");
    assert_eq!(
        git_in_worktree(&team, "-C cache/clone rev-parse HEAD"),
        team.git("-C shop/cache/clone rev-parse HEAD").trim()
    );
    team.write(&format!("{WORKTREE}/own.env"), "edited\n");
    let read = ["cache/clone/src/lib.rs", "outer.env", "inner.env"].map(|path| worktree_file(&team, path));
    assert_eq!(read, ["lib\n", "shared\n", "edited\n"]);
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
