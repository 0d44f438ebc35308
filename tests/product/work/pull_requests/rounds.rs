//! What may be pushed, and what comes back from GitHub.

use super::*;

#[test]
fn work_that_the_person_has_not_accepted_is_never_pushed() {
    let shop = Shop::new();
    shop.person("check true");
    shop.as_person(&["palette", "landing pr all"]).err.has("only what you accept yourself");
    shop.person("reviews off");
    shop.hand_in("2");
    shop.only_request("Nobody has reviewed");
    assert!(shop.github().branches().is_empty());
    shop.choose("rev-001", "Push it").has("#1");

    // Work that has a pull request stays with it when the setting changes, and still needs the person.
    shop.person("landing merge all");
    shop.hand_in("unread");
    shop.only_request("only what you accept yourself is pushed");
    shop.on_branch("a.txt").lacks("unread");
    shop.git("-C shop show main:a.txt").has("two");
}

#[test]
fn a_round_that_lacks_a_colleagues_commit_goes_back_and_a_merged_base_is_not_theirs() {
    let shop = Shop::new();
    let github = shop.github();
    shop.publish("2");
    shop.hand_in("3");
    github.commit("main", "base.txt", "of the base\n");
    github.commit(&github.branch(), "b.txt", "from ana\n");
    shop.git("-C colleague merge -q --no-edit origin/main");
    shop.git(&format!("-C colleague push -q origin HEAD:{}", github.branch()));
    shop.approve("rev-001").has("Others have pushed");
    shop.read_mail().has("task catch-up");
    shop.as_mika("task catch-up").exits(0);
    shop.publish("3");
    assert_eq!(column(&shop.review()["files"], "path"), ["a.txt", "b.txt"]);
    assert_eq!(shop.git(&format!("-C remote.git diff --name-only main {}", github.branch())), "a.txt\nb.txt\n");
}

#[test]
fn a_conflict_goes_back_once_and_its_repair_merges_the_base() {
    let shop = Shop::new();
    let github = shop.github();
    shop.git_hook("pre-commit", "true");
    shop.publish("2");
    github.commit("main", "other.txt", "no conflict\n");
    shop.publish("II");
    assert_eq!(shop.git(&format!("-C remote.git rev-list --merges {}", github.branch())), "");

    github.commit("main", "a.txt", "one\nzwei\nthree\n");
    shop.poll_with(json!({"mergeable": "CONFLICTING"}), &[]);
    shop.read_mail().has("It conflicts with origin/main in a.txt");
    shop.poll();
    shop.read_mail().lacks("conflicts");
    shop.as_mika("task catch-up").exits(0).out.has("Resolve the conflicts in a.txt");
    shop.publish("II zwei");
    shop.git(&format!("-C remote.git merge-base --is-ancestor main {}", github.branch()));
    assert_eq!(shop.git(&format!("-C remote.git diff --name-only main {}", github.branch())), "a.txt\n");
    assert_eq!(shop.pushed_commits(), 3);
}

#[test]
fn a_failed_job_is_passed_on_once_and_to_the_person_if_the_author_is_gone() {
    let shop = Shop::new();
    shop.publish("2");
    shop.poll_with(json!({}), &[job("test", "TIMED_OUT")]);
    shop.publish("2");
    shop.poll_with(json!({}), &[job("test", "TIMED_OUT")]);
    assert_eq!((shop.pushed_commits(), shop.first_two_states()), (1, ["accepted", "blocked"].map(Value::from)));

    shop.as_mika("leave").exits(0);
    shop.poll_with(json!({}), &[job("test", "TIMED_OUT"), json!({"context": "deploy", "state": "ERROR"})]);
    shop.only_request("its author is not there")["text"].as_str().unwrap().has("Failed: deploy\n");
    shop.choose("rev-001", "Go on waiting");
    shop.poll();
    shop.nothing_needs_the_person();
}

#[test]
fn comments_go_only_with_a_send_back_and_dropped_ones_stay_away() {
    let shop = Shop::new();
    shop.publish("2");
    shop.github().append("issues-comments", &json!({"id": 1, "user": null, "body": "Buy now"}));
    shop.poll_with(json!({}), &[]);
    shop.reject("rev-001", "Later");
    shop.person("land rev-001");
    shop.choose("1 comment", "Drop the comments");
    shop.poll_with(json!({"updatedAt": "later"}), &[]);
    shop.nothing_needs_the_person();
    shop.person("land rev-001");
    shop.send_back("rev-001", "Rename it");
    shop.read_mail().has("Rename it").lacks("Buy now");
}

#[test]
fn a_closed_pull_request_asks_and_a_merge_does_not_count_a_later_round() {
    let shop = Shop::new();
    let github = shop.github();
    shop.publish("2");
    shop.poll_with(json!({"state": "CLOSED"}), &[]);
    shop.poll();
    shop.only_request("#1 was closed without being merged");
    shop.choose("rev-001", "Open a new pull request").has("#2");
    assert_eq!(shop.pushed_commits(), 1);

    shop.hand_in("too late");
    github.squash_merge();
    shop.poll();
    assert_eq!(shop.first_two_states(), ["done", "ready"]);
    assert_eq!(shop.review()["landed"], false);
    shop.read_mail().has("has not landed");
    shop.read_file("feat/a.txt").has("too late");
}

#[test]
fn a_task_that_moves_to_another_checkout_keeps_its_pull_request() {
    let shop = Shop::new();
    shop.publish("2");
    shop.poll_with(json!({}), &[job("test", "FAILURE")]);
    shop.as_mika("task release 1").exits(0);
    shop.git("-C shop worktree add -q -b other ../other origin/main");
    let ren = |line: &str| shop.command(line).env("TELEPATHY_NAME", "ren").current_dir(shop.home().join("other")).run();
    ren("join ren").exits(0);
    ren("task take 1").exits(0);
    shop.write("other/b.txt", "mended\n");
    ren("task done 1 Mended").exits(55).err.has("lack commits of #1");
    ren("task catch-up").exits(0);
    ren("task done 1 Mended").exits(0);
    shop.approve("rev-002").has("pull request #1");
    assert_eq!((shop.github().branches().len(), shop.github().opened(), shop.pushed_commits()), (1, 1, 2));
    assert_eq!([shop.on_branch("a.txt"), shop.on_branch("b.txt")], ["one\n2\nthree\n", "mended\n"]);
    shop.github().squash_merge();
    shop.poll();
    assert_eq!(shop.first_two_states(), ["done", "ready"]);
}

#[test]
fn a_secret_in_the_commit_message_is_not_pushed() {
    let shop = Shop::new();
    let token = format!("ghp_{}", "aB3".repeat(12));
    shop.write("feat/b.txt", "new\n");
    shop.git("-C feat add -A");
    shop.git(&format!("-C feat commit -qm 'Use {token}'"));
    shop.publish("2");
    shop.git(&format!("-C remote.git log {}", shop.github().branch())).has("Use [secret]").lacks(&token);
}

#[test]
fn a_revert_is_a_pull_request_too() {
    let shop = Shop::new();
    shop.publish("2");
    shop.github().squash_merge();
    shop.poll();
    shop.remove_file("github/pull");
    shop.git(&format!("-C remote.git branch -q -D {}", shop.github().branch()));
    shop.person("revert rev-001").has("pull request #2");
    shop.on_branch("a.txt").has("two");
    assert_eq!(shop.first_two_states()[0], "done");
    shop.github().squash_merge();
    shop.poll();
    assert_eq!(shop.first_two_states()[0], "ready");
}

#[test]
fn github_is_asked_once_a_minute_and_less_often_while_nothing_changes() {
    let shop = Shop::new();
    shop.publish("2");
    let asks_after = |minutes| {
        let before = shop.github().file("calls").lines().count();
        shop.pass_minutes(minutes);
        shop.tick();
        shop.github().file("calls").lines().count() - before
    };
    shop.poll_with(json!({}), &[]);
    assert_eq!([0, 1, 60, 5, 5].map(asks_after), [0, 1, 1, 0, 1]);
}
