//! The landing's commit: its message, its signature and the repository's hooks.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use super::*;

fn message(shop: &Shop) -> String {
    shop.git("-C shop log -1 --format=%B").trim_end().to_owned()
}

#[test]
fn one_commit_lands_with_the_authors_message_and_several_under_the_title() {
    let shop = Shop::new();
    shop.write("feat/a.txt", CHANGED);
    shop.git("-C feat commit -qa -m 鍵を回す -m '# Why'");
    shop.accept(1, 1);
    shop.hook("pre-commit", "");
    shop.land().has(LANDED);
    assert_eq!(message(&shop), "鍵を回す\n\n# Why");

    let shop = Shop::new();
    shop.commit_file("feat", "b.txt", "b\n");
    let shop = shop.accepted();
    shop.land().has(LANDED);
    assert_eq!(message(&shop), "Rotate\n\n- Write b.txt\n- Write a.txt");
    assert_eq!(shop.git("-C shop rev-list --count main"), "3\n");
}

#[test]
fn the_commit_is_signed_where_git_is_told_to_sign_and_a_key_that_fails_is_the_persons_to_mend() {
    for has_hook in [false, true] {
        let shop = Shop::new().accepted();
        if has_hook {
            shop.hook("commit-msg", "");
        }
        let key = shop.home().join("key").display().to_string();
        for setting in ["commit.gpgSign yes", "gpg.format ssh", &format!("user.signingKey {key}")] {
            shop.git(&format!("-C shop config {setting}"));
        }
        shop.assert_obstructed(&key);

        shop.program("ssh-keygen").args(["-q", "-t", "ed25519", "-N", "", "-f", &key]).run().exits(0);
        let signers = shop.write("signers", format!("test@example.com {}", shop.read_file("key.pub")));
        shop.land().has(LANDED);
        shop.git(&format!("-C shop -c gpg.ssh.allowedSignersFile={} verify-commit main", signers.display()));
    }
}

#[test]
fn a_hook_that_refuses_sends_the_work_back_with_its_output_masked() {
    for hook in ["pre-commit", "prepare-commit-msg", "commit-msg"] {
        let shop = Shop::new().accepted();
        shop.hook(hook, "seq 100000; echo No ticket; echo API_TOKEN=k3y9x8w7v6u5t4s3r2q1 >&2; exit 3");
        let mail = shop.assert_sent_back();
        mail.has("A commit hook of the repository refused it").has("No ticket").lacks("k3y9x8w7v6u5t4s3r2q1");
        assert!(mail.len() < 10_000);
    }
}

#[test]
fn a_hook_that_changes_the_code_sends_the_work_back() {
    for body in ["echo tidy >> a.txt", "echo tidy >> a.txt; git add a.txt"] {
        let shop = Shop::new().accepted();
        shop.hook("pre-commit", &format!("{body}; echo Formatted"));
        shop.assert_sent_back().has("changed a.txt").has("Formatted");
    }
}

#[test]
fn hooks_see_the_merged_code_and_may_add_to_the_message() {
    let shop = Shop::new().accepted();
    shop.commit_file("shop", "b.txt", "main moved on\n");
    shop.hook("pre-commit", "{ git diff --cached --name-only; cat a.txt b.txt; } > ~/seen");
    shop.hook("commit-msg", "printf '\\nChange-Id: 1\\n' >> \"$1\"");
    shop.land().has(LANDED);
    assert_eq!(shop.read_file("seen"), format!("a.txt\n{CHANGED}main moved on\n"));
    assert_eq!(message(&shop), "Write a.txt\n\nChange-Id: 1");
}

#[test]
fn the_work_cannot_replace_the_hook_that_judges_it() {
    let shop = Shop::new();
    shop.write_executable("feat/checks/pre-commit", "exit 0");
    let shop = shop.accepted();
    shop.write_executable("shop/checks/pre-commit", "echo From the person; exit 1");
    shop.git("-C shop config core.hooksPath checks");
    shop.assert_sent_back().has("From the person");
}

#[test]
fn the_landing_worktree_is_private_is_nobodys_work_and_is_made_again() {
    let shop = Shop::new().accepted();
    shop.take_another();
    shop.hook("pre-commit", "printf %s \"$PWD\" > ~/folder; test ! -e litter && touch litter");
    shop.land().has(LANDED);
    let folder = shop.read_file("folder");
    let folder = Path::new(&folder);
    assert!(folder.starts_with(shop.home().join(".cache/telepathy")));
    assert_eq!(folder.metadata().unwrap().permissions().mode() & 0o077, 0);
    shop.ok_in("feat", "task done 3 --as mika");
    assert_eq!(shop.json("task show 3")["task"]["state"], "done");

    let name = folder.file_name().unwrap().display();
    let nothing = || {};
    let remove = || fs::remove_dir_all(folder).unwrap();
    let leave_lock = || drop(shop.write(&format!("shop/.git/worktrees/{name}/index.lock"), ""));
    let damage: [&dyn Fn(); 3] = [&nothing, &remove, &leave_lock];
    for (review, damage) in (2..).zip(damage) {
        let task = review + 2;
        shop.ok_in("feat", "task add --as mika Again");
        shop.ok_in("feat", &format!("task take {task} --as mika"));
        shop.write(&format!("feat/{task}.txt"), "more\n");
        shop.accept(task, review);
        damage();
        shop.person(&format!("land rev-00{review}")).has("Landed");
        assert_eq!(shop.git("-C shop worktree list").lines().count(), 3);
    }
}

#[test]
fn post_merge_runs_in_the_checkout_afterwards_and_its_failure_undoes_nothing() {
    let shop = Shop::new().accepted();
    shop.hook(
        "post-merge",
        "{ pwd; git diff --name-only ORIG_HEAD HEAD; cat a.txt; } > ~/seen; echo No network; exit 1",
    );
    shop.person_fails("land rev-001", 1).has("No network");
    assert_eq!(shop.read_file("seen"), format!("{}/shop\na.txt\n{CHANGED}", shop.home().display()));
    assert_eq!(shop.first_two_states(), ["done", "ready"]);
}

#[test]
fn a_slow_post_merge_holds_up_no_landing() {
    let shop = Shop::new().accepted();
    shop.take_another();
    shop.write("feat/b.txt", "b\n");
    shop.accept(3, 2);
    shop.hook("post-merge", &format!("touch ~/intercepted; {}", WAIT_FOR_GO));
    let console = shop.console();
    console.command("land rev-001").sees(LANDED);
    eventually(|| shop.has_file("intercepted"), || "the hook".into());
    console.command("land rev-002").sees("Landed rev-002 in main");
}

#[test]
fn work_that_is_handed_in_again_during_its_hooks_does_not_land() {
    let shop = Shop::new().accepted();
    shop.write("feat/a.txt", "another round\n");
    shop.hook("pre-commit", &format!("cd ~/feat && {CLI} task done 1 --as mika Again"));
    shop.land().lacks("Landed");
    assert_eq!(shop.on_main("a.txt"), LINES);
    assert_eq!(shop.first_two_states(), ["in_review", "blocked"]);
}

#[test]
fn nothing_is_handed_in_while_the_branch_moves() {
    let shop = Shop::new().accepted();
    shop.write("feat/a.txt", "another round\n");
    shop.before_git("update-ref", &format!("(cd ~/feat && {CLI} task done 1 --as mika Again) > ~/said 2>&1"));
    shop.land().has(LANDED);
    shop.read_file("said").has("is landing right now");
    assert_eq!(shop.first_two_states(), ["done", "ready"]);
}
