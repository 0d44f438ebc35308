//! Each failure is one request with its next step, and trying again opens nothing twice.

use super::*;

#[test]
fn a_kill_between_the_push_and_the_pull_request_or_after_both_repeats_neither() {
    let opens = r#"echo >> opened; echo '{"number": 1, "url": "u/1", "state": "OPEN"}' > pull;"#;
    for before_the_kill in ["", opens] {
        let shop = Shop::new();
        shop.hand_in("2");
        shop.write("github/on-create", format!("rm on-create; {before_the_kill} kill -9 $PPID; exit"));
        assert_eq!(shop.answer("rev-001", &["approved"]).code, None);
        let pushed = shop.git("-C remote.git for-each-ref");
        assert_eq!(shop.pushed_commits(), 1);
        shop.tick();
        assert_eq!(shop.review()["landing"]["state"], "pull_request");
        assert_eq!((shop.github().opened(), shop.git("-C remote.git for-each-ref")), (1, pushed));
    }
}

#[test]
fn no_gh_no_remote_and_a_refused_push_come_back_as_the_offer() {
    let mut shop = Shop::new();
    shop.0.extra_env.push(("GIT_DIR", "/nowhere".into()));
    shop.hand_in("2");
    shop.write("github/error", "GraphQL: API rate limit exceeded");
    shop.approve("rev-001");
    shop.only_request("rate limit is reached");
    shop.remove_file("github/error");
    shop.0.extra_env.clear();

    shop.hide_gh();
    shop.approve("rev-001");
    shop.only_request("Install gh 2.23 or later");
    shop.0.extra_env.clear();

    shop.github().protect("*");
    shop.approve("rev-001");
    shop.only_request("protected branch")["text"].as_str().unwrap().has("Nothing is ever forced");
    shop.github().protect("refs/heads/main");
    assert_eq!((shop.github().opened(), shop.findings().to_string().contains("landing")), (0, false));
    shop.approve("rev-001").has("#1");

    let shop = Shop::new();
    shop.git("-C shop branch --unset-upstream");
    shop.hand_in("2");
    shop.approve("rev-001");
    shop.only_request("git push -u origin main");
    shop.person("landing ask");
    shop.approve("rev-001");
    shop.only_request("the way of landing has changed");
    shop.choose("rev-001", "Land it in main").has("Landed");
}

#[test]
fn a_poll_that_fails_asks_once_and_is_withdrawn_when_one_works() {
    let shop = Shop::new();
    shop.publish("2");
    shop.write("github/error", "error connecting to api.github.com");
    shop.poll();
    let request = shop.only_request("Check the network");
    shop.poll();
    assert_eq!(shop.only_request("Check the network"), request);
    shop.reject("cannot be read", "");
    shop.poll();
    shop.nothing_needs_the_person();
    shop.write("github/error", "HTTP 401: Bad credentials");
    shop.poll();
    shop.only_request("gh auth login");
    shop.remove_file("github/error");
    shop.poll_with(json!({}), &[]);
    shop.nothing_needs_the_person();
}

#[test]
#[ignore = "needs gh"]
fn each_failure_of_the_real_gh_has_its_next_step() {
    let mut shop = Shop::with_real_gh();
    shop.hand_in("2");
    let fails = |shop: &Shop, words: &str| {
        shop.approve("rev-001").has("was not landed");
        shop.only_request(words);
    };
    let with_mock = shop.extra_env.clone();
    shop.0.extra_env.retain(|(name, _)| !["GH_HOST", "GH_TOKEN"].contains(name));
    fails(&shop, "gh is not logged in");
    shop.0.extra_env.clone_from(&with_mock);

    let _proxy = shop.use_unreachable_proxy();
    fails(&shop, "GitHub cannot be reached");
    shop.0.extra_env = with_mock;

    shop.write("github/refusal", "401 Unauthorized: Bad credentials");
    fails(&shop, "gh is not logged in");
    shop.write("github/refusal", "403 Forbidden: API rate limit exceeded for user ID 1.");
    fails(&shop, "rate limit is reached");
    shop.remove_file("github/refusal");
    shop.github().protect("*");
    fails(&shop, "protected branch");
    shop.github().protect("refs/heads/main");
    shop.write("github/exists", "");
    fails(&shop, "has a pull request already");
    shop.write("github/opened", "\n");
    shop.github().set_pull_request(json!({}), &[]);
    shop.approve("rev-001").has("pull request #1");
    assert_eq!((shop.github().opened(), shop.pushed_commits()), (1, 1));

    shop.write("github/refusal", "403 Forbidden: API rate limit exceeded for user ID 1.");
    shop.poll();
    shop.only_request("rate limit is reached");
}
