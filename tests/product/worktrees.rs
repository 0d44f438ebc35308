//! `launch --worktree`, and removing a worktree after a landing. The host is a script that says where it is.

use crate::support::*;

fn shop() -> Team {
    let team = Team::of(&[]);
    team.repository("shop");
    team.write("shop/.gitignore", "*.env\ncache/\n");
    team.write("shop/.worktreeinclude", "local.env\n");
    team.git("-C shop add -A");
    team.git("-C shop commit -qm files");
    team.script("claude", "pwd; git branch --show-current");
    team.ok("setup claude");
    team
}

fn at(team: &Team, folder: &str, line: &str) -> Outcome {
    team.command(line).current_dir(team.home().join(folder)).run()
}

#[test]
fn a_worktree_is_made_beside_the_main_tree_and_reused_as_it_is() {
    let team = shop();
    team.write("shop/config/local.env", "KEY=1\n");
    team.write("shop/other.env", "not listed\n");
    team.script("post-checkout", "touch \"$HOME/hook-ran\"");
    team.git(&format!("-C shop config core.hooksPath '{}/bin'", team.home().display()));

    at(&team, "shop/config", "launch claude ミカ --worktree")
        .exits(0)
        .says("shop.worktrees/ミカ\ntelepathy/ミカ\n")
        .says("Copied 1 file");
    let worktree = team.home().join("shop.worktrees/ミカ");
    assert!(!worktree.join("other.env").exists() && !team.home().join("hook-ran").exists());
    assert_eq!(team.git("-C shop status --porcelain"), "");

    let edited = team.write("shop.worktrees/ミカ/config/local.env", "KEY=2\n");
    at(&team, "shop", "launch claude ミカ --worktree").exits(0).says("Reusing").says("shop.worktrees/ミカ\n");
    assert_eq!(std::fs::read_to_string(edited).unwrap(), "KEY=2\n");
    at(&team, "shop", "launch claude a-b --worktree").exits(0).says("Made");
    at(&team, "shop", "launch claude a.b --worktree").exits(0).says("Made");
    std::fs::remove_dir_all(worktree).unwrap();
    at(&team, "shop", "launch claude ミカ --worktree").exits(55).says("is missing");
}

#[test]
fn it_remembers_its_base_and_never_takes_anothers_folder_or_the_main_tree() {
    let team = shop();
    at(&team, "shop", "launch claude ren --worktree main").exits(55).says("main tree");
    at(&team, "shop", "launch claude ren --worktree 'a b'").exits(2);
    at(&team, "shop", "launch claude ren --worktree=--force").exits(2);
    at(&team, ".", "launch claude ren --worktree").exits(2).says("not in a git repository");
    assert_eq!(team.json("list")["members"], json!([]));

    team.git("-C shop switch -qc release");
    team.write("shop.worktrees/feat-tax/mine.txt", "the person's own\n");
    at(&team, "shop", "launch claude ren --worktree feat/tax").exits(0).says("feat-tax.2\nfeat/tax\n");
    team.git("-C shop switch -q main");
    let folder = "shop.worktrees/feat-tax.2";
    for line in ["join ren", "task add --as ren Tax", "task next --as ren"] {
        at(&team, folder, line).exits(0);
    }
    team.write(&format!("{folder}/tax.rs"), "tax\n");
    assert_eq!(at(&team, folder, "--json task done 1 --as ren").json()["review"]["baseBranch"], "release");
}

#[test]
fn after_a_landing_it_is_removed_only_when_nothing_unlisted_would_be_lost() {
    let team = shop();
    let folder = "shop.worktrees/mika";
    team.write("shop/local.env", "KEY=1\n");
    at(&team, "shop", "join aoi --role leader").exits(0);
    at(&team, "shop", "launch claude mika --worktree").exits(0);
    for line in ["join mika", "task add --as mika Keys", "task next --as mika"] {
        at(&team, folder, line).exits(0);
    }
    team.write(&format!("{folder}/keys.rs"), "keys\n");
    team.git(&format!("-C {folder} add -A"));
    team.git(&format!("-C {folder} commit -qm keys"));
    at(&team, folder, "task done 1 --as mika").exits(0);
    let console = team.console();
    console.command("approvals leader").sees("The lead agent may");
    team.ok("review accept 1 --as aoi");
    console.command("land rev-001").sees("Landed");

    console.opens("local.env").sees("1 needs you").keys("a").sees("mika is still running there");
    team.ok("leave --as mika");
    let refused = |cause: &str| console.reads("Its branch is kept").keys("ja").sees(cause);
    team.write(&format!("{folder}/draft.rs"), "draft\n");
    refused("1 uncommitted file");
    team.git(&format!("-C {folder} add -A"));
    team.git(&format!("-C {folder} commit -qm draft"));
    refused("have not landed");
    team.git("-C shop merge -q telepathy/mika");
    team.git(&format!("-C {folder} update-index --assume-unchanged keys.rs"));
    team.write(&format!("{folder}/keys.rs"), "overlooked\n");
    refused("such as keys.rs");
    team.write(&format!("{folder}/keys.rs"), "keys\n");
    team.git(&format!("-C {folder} worktree add -q cache/inner"));
    refused("a worktree of its own");
    team.git(&format!("-C {folder} worktree remove cache/inner"));
    team.write(&format!("{folder}/cache/one"), "");
    team.write(&format!("{folder}/late.env"), "KEY=2\n");
    refused("ignored files have changed");

    console.sees("cache/ (1 file)").reads("late.env").keys("ja").sees("Removed");
    assert!(!team.home().join(folder).exists());
    team.git("-C shop rev-parse --verify telepathy/mika");
}
