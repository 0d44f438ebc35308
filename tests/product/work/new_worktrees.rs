//! Where a new worktree goes and what it gets, in unusual repositories and when git fails.

use std::os::unix::fs::symlink;

use super::worktrees::{WORKTREE, git_in_worktree, shop, worktree_file};
use crate::support::*;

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
