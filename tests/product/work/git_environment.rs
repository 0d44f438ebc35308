//! telepathy's use of git holds up under a user's own variables, settings, tags and hooks.

use std::fs;

use crate::support::*;

/// `shop` is on main, and the lead aoi may accept work.
fn shop() -> Team {
    let team = Team::of(&[]);
    team.set_git_identity();
    team.repository("shop");
    team.write("shop/a.txt", "1\n2\n3\n4\n5\n");
    commit(&team, "shop");
    team.script("claude", "git symbolic-ref HEAD; git log -1 --format=%s");
    team.ok("setup claude");
    team.ok_in("shop", "join aoi --role leader");
    team.person("approvals leader").has("The lead agent may");
    team
}

/// Plain git, whatever variables the product is given.
#[track_caller]
fn git(team: &Team, folder: &str, line: &str) -> String {
    let mut git = team.program("git");
    for (name, _) in &team.extra_env {
        git.env_remove(name);
    }
    git.current_dir(team.home().join(folder)).args(split_arguments(line)).run().exits(0).out
}

fn commit(team: &Team, folder: &str) {
    git(team, folder, "add -A");
    git(team, folder, "commit -qm work");
}

/// mika changes a.txt in the worktree `feat`, and it is accepted as rev-001. main has moved on meanwhile.
fn accept_work(team: &Team) {
    git(team, "shop", "worktree add -q -b feat ../feat");
    for line in ["join mika", "task add --as mika Rotate", "task take 1 --as mika"] {
        team.ok_in("feat", line);
    }
    team.write("feat/a.txt", "1\n2\nthree\n4\n5\n");
    commit(team, "feat");
    team.write("shop/b.txt", "main moved on\n");
    commit(team, "shop");
    team.ok_in("feat", "task done 1 --as mika");
    team.ok("review accept 1 --as aoi");
}

#[track_caller]
fn land(team: &Team) -> Console {
    let console = team.console();
    console.command("land rev-001").sees("Landed rev-001 in main");
    git(team, "shop", "show refs/heads/main:a.txt").has("three");
    console
}

/// Waits for the file, since `post-merge` runs after the landing has been reported.
fn hook_output(team: &Team, path: &str) -> String {
    let text = || fs::read_to_string(team.home().join(path)).unwrap_or_default();
    eventually(|| !text().is_empty(), || format!("the hook to write {path}"));
    text()
}

fn hook(team: &Team, name: &str, body: &str) {
    team.script(name, body);
    git(team, "shop", &format!("config core.hooksPath '{}/bin'", team.home().display()));
}

#[test]
fn inherited_variables_change_no_result_and_the_users_identity_and_settings_count() {
    let mut team = shop();
    let other = team.repository("other");
    let in_other = |path| other.join(path).display().to_string();
    team.extra_env = vec![
        ("GIT_DIR", in_other(".git")),
        ("GIT_WORK_TREE", in_other("")),
        ("GIT_INDEX_FILE", in_other(".git/index")),
        ("GIT_OBJECT_DIRECTORY", in_other(".git/objects")),
        ("GIT_NAMESPACE", "elsewhere".into()),
        ("GIT_LITERAL_PATHSPECS", "1".into()),
        ("GIT_ICASE_PATHSPECS", "1".into()),
        ("GIT_DIFF_OPTS", "--unified=0".into()),
        ("GIT_COMMITTER_DATE", "2001-01-01T00:00:00Z".into()),
        ("GIT_AUTHOR_NAME", "From a variable".into()),
        ("GIT_CONFIG_COUNT", "1".into()),
        ("GIT_CONFIG_KEY_0", "user.email".into()),
        ("GIT_CONFIG_VALUE_0", "setting@example.com".into()),
        ("GIT_SSH_COMMAND", "ssh -i own-key".into()),
    ];
    accept_work(&team);
    team.ok("review show 1 --format diff").has("@@ -1,5 +1,5 @@");
    hook(&team, "post-merge", r#"env > "$HOME/new" && mv "$HOME/new" "$HOME/seen""#);
    let _console = land(&team);
    git(&team, "shop", "log -1 '--format=%an %ae %cs'").has("From a variable setting@example.com").lacks("2001");
    hook_output(&team, "seen").has("ssh -i own-key").lacks("GIT_NAMESPACE");
    assert_eq!(git(&team, "other", "status --porcelain"), "");
}

#[test]
fn landing_memory_conditions_and_clean_work_with_safe_bare_repository_set_to_explicit() {
    let team = shop();
    git(&team, "shop", "config --global safe.bareRepository explicit");
    accept_work(&team);
    team.ok_in("feat", "mem add --as mika --kind waiting --text x --close-when branch:feat?deleted");
    team.ok("leave --as mika");
    let console = land(&team);
    console.command("clean").sees("0 of ").keys(" ").sees("1 of ").keys("y");
    eventually(|| !team.has_file("feat"), || console.screen());

    team.ok("review show 1 --format diff").has("+three");
    git(&team, "shop", "branch -D feat");
    let state = || team.database().query_row("SELECT state FROM memory", [], |row| row.get(0));
    eventually(|| state() == Ok("closed".to_owned()), || format!("{:?}", state()));
}

#[test]
fn a_tag_or_a_remote_called_main_does_not_shadow_the_branch() {
    let team = shop();
    git(&team, "shop", "tag main HEAD~");
    git(&team, "shop", "update-ref refs/remotes/main/HEAD HEAD~");
    accept_work(&team);
    assert_eq!(team.json("review show 1")["review"]["baseBranch"], "main");
    team.ok_in("shop", "mem add --as aoi --kind waiting --text x --close-when branch:feat?merged=main");
    land(&team);
    let listed = team.json_in("shop", "mem list --all");
    assert_eq!(listed["items"][0]["state"], "closed");
    git(&team, "shop", "log -1 --format=%s refs/tags/main").has("first");
}

#[test]
fn a_worktree_gets_the_local_or_remote_branch_and_not_a_tag_of_its_name() {
    let team = shop();
    git(&team, "shop", "branch local");
    for remote in ["origin", "fork"] {
        git(&team, "shop", &format!("remote add {remote} ."));
        git(&team, "shop", &format!("update-ref refs/remotes/{remote}/shared HEAD"));
    }
    git(&team, "shop", "update-ref refs/remotes/origin/fetched HEAD");
    let launch = |branch: &str| {
        git(&team, "shop", &format!("tag -f {branch} HEAD~"));
        team.run_in("shop", &format!("launch claude {branch} --worktree {branch}"))
    };
    launch("shared").exits(53).says("fork/shared").says("origin/shared");
    git(&team, "shop", "config checkout.defaultRemote fork");
    for branch in ["local", "fetched", "shared"] {
        launch(branch).exits(0).says(&format!("refs/heads/{branch}\nwork\n"));
    }
    assert_eq!(git(&team, "shop", "config branch.shared.remote"), "fork\n");
}

#[test]
fn a_hook_cannot_prompt_and_its_background_child_is_neither_awaited_nor_killed() {
    let team = shop();
    accept_work(&team);
    let asks = r#"(read answer < /dev/tty) || read answer || echo "no terminal, $GIT_TERMINAL_PROMPT" > "$HOME/asked""#;
    let lingers = r#"(while [ -e "$HOME/hold" ]; do sleep 0.05; done; echo late; touch "$HOME/lived") &"#;
    let hold = team.write("hold", "");
    hook(&team, "post-merge", &format!("{asks}\n{lingers}"));
    let _console = land(&team);
    hook_output(&team, "asked").has("no terminal, 0");
    fs::remove_file(hold).unwrap();
    eventually(|| team.has_file("lived"), || "the hook's child to finish".into());
}

#[test]
fn an_error_has_gits_whole_message() {
    let team = shop();
    for line in ["task add --as aoi Rotate", "task take 1 --as aoi"] {
        team.ok_in("shop", line);
    }
    team.script("refuse", &format!("echo 'the first line{}' >&2; echo 'the last line' >&2; exit 1", ".".repeat(200)));
    git(&team, "shop", "config filter.strict.clean refuse");
    git(&team, "shop", "config filter.strict.required true");
    team.write("shop/.gitattributes", "*.key filter=strict\n");
    team.write("shop/a.key", "key\n");
    let refused = team.run_in("shop", "task done 1 --as aoi").exits(1);
    refused.says("git update-index failed").says("the first line").says("the last line").says("filter 'strict' failed");
}
