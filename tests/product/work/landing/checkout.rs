//! Only the named branch moves, and its checkout follows with nothing of the person's lost.

use super::*;

#[test]
fn the_persons_edits_index_and_ignored_files_stay() {
    let shop = Shop::new().accepted();
    shop.commit_file("shop", "b.txt", "committed\n");
    shop.write("shop/b.txt", "staged\n");
    shop.git("-C shop add b.txt");
    for (file, content) in
        [("b.txt", "edited\n"), ("c.txt", "untracked\n"), ("keys.env", "ignored\n"), ("a.txt", LINES)]
    {
        shop.write(&format!("shop/{file}"), content);
    }
    shop.land().has(LANDED);
    assert_eq!(shop.git("-C shop status --porcelain --ignored"), "MM b.txt\n?? c.txt\n!! keys.env\n");
    assert_eq!([shop.git("-C shop show :b.txt"), shop.read_file("shop/b.txt")], ["staged\n", "edited\n"]);
    assert_eq!(shop.read_file("shop/a.txt"), CHANGED);
    assert_eq!(shop.git("-C shop stash list"), "");
}

#[test]
fn uncommitted_and_ignored_files_in_the_way_are_never_overwritten() {
    let shop = Shop::new();
    shop.write("feat/keys.env", "theirs\n");
    shop.write("feat/conf.env/inner", "theirs\n");
    shop.git("-C feat add -f keys.env conf.env");
    let shop = shop.accepted();
    shop.write("shop/a.txt", "mine\ntwo\nthree\n");
    assert_eq!(shop.merge_preview()["obstructed"]["in_the_way"]["paths"], json!(["a.txt"]));
    shop.assert_obstructed("would overwrite uncommitted or ignored files");
    shop.git("-C shop checkout a.txt");

    for (mine, named) in [("keys.env", "keys.env"), ("conf.env", "conf.env"), ("keys.env/inner", "keys.env")] {
        let file = shop.write(&format!("shop/{mine}"), "mine\n");
        shop.assert_obstructed(&format!("shop: {named}"));
        assert_eq!(fs::read_to_string(&file).unwrap(), "mine\n");
        fs::remove_file(file).unwrap();
    }
    shop.land().has(LANDED);
}

#[test]
fn an_edit_that_git_was_told_to_overlook_is_kept() {
    let shop = Shop::new().accepted();
    shop.git("-C shop update-index --assume-unchanged a.txt");
    shop.write("shop/a.txt", "mine\n");
    shop.assert_obstructed("a.txt");
    assert_eq!(shop.read_file("shop/a.txt"), "mine\n");
}

#[test]
fn a_file_and_a_folder_can_change_places() {
    let shop = Shop::with(|shop| {
        shop.commit_file("shop", "lib/x", "x\n");
        shop.git("-C feat merge -q main");
    });
    shop.git("-C feat rm -qr a.txt lib");
    shop.write("feat/a.txt/inner", "inner\n");
    shop.write("feat/lib", "flat\n");
    shop.accept(1, 1);
    shop.land().has(LANDED);
    assert_eq!(
        [shop.read_file("shop/a.txt/inner"), shop.read_file("shop/lib"), shop.status()],
        ["inner\n", "flat\n", ""]
    );
}

#[test]
fn work_lands_in_the_branch_that_it_started_from_even_if_that_is_not_checked_out() {
    let shop = Shop::new().accepted();
    shop.git("-C shop switch -qc other");
    shop.git("-C shop tag main feat");
    shop.person("land tsk-001").has(LANDED);
    assert_eq!(shop.on_main("a.txt"), CHANGED);
    assert_eq!([shop.git("-C shop show other:a.txt"), shop.read_file("shop/a.txt"), shop.status()], [LINES, LINES, ""]);
}

#[test]
fn a_switch_during_the_landing_moves_no_other_branch() {
    for step in ["unpack-objects", "update-ref"] {
        let shop = Shop::new().accepted();
        shop.before_git(step, "$git -C ~/shop switch -qc release");
        shop.land().has(LANDED);
        assert_eq!(shop.on_main("a.txt"), CHANGED);
        assert_eq!(shop.git("-C shop branch --show-current"), "release\n");
        assert_eq!(
            [shop.git("-C shop show release:a.txt"), shop.read_file("shop/a.txt"), shop.status()],
            [LINES, LINES, ""],
            "{step}"
        );
    }
}

#[test]
fn a_landing_goes_round_again_if_the_tip_moves() {
    let by_commit = ("unpack-objects", "$git -C ~/shop commit -q --allow-empty -m Meanwhile");
    let by_ref = ("update-ref", "cd ~/shop; $git update-ref HEAD $($git commit-tree -p HEAD -m Meanwhile HEAD^{tree})");
    for (step, body) in [by_commit, by_ref] {
        let shop = Shop::new().accepted();
        shop.before_git(step, body);
        shop.land().has(LANDED);
        assert_eq!(shop.git("-C shop log -1 --format=%s main~"), "Meanwhile\n");
        assert_eq!([shop.read_file("shop/a.txt"), shop.status()], [CHANGED, ""]);
    }
}

#[test]
fn a_tip_that_keeps_moving_is_reported() {
    let shop = Shop::new().accepted();
    shop.before_git("unpack-objects", "$git -C ~/shop commit -q --allow-empty -m Again; rmdir ~/intercepted");
    shop.person_fails("land rev-001", 1).has("moved on 5 times");
    shop.request("moved on 5 times");
    assert_eq!([shop.read_file("shop/a.txt"), shop.status()], [LINES, ""]);
}

#[test]
fn a_rebase_of_the_base_is_waited_for() {
    // git 2.39 knows no reftable, and makes the usual files.
    let with_reftable = |team: &Team| {
        team.program("git")
            .env("GIT_DEFAULT_REF_FORMAT", "reftable")
            .args(split_arguments("init -qb main shop"))
            .run()
            .exits(0);
        team.git("-C shop commit -q --allow-empty -m first");
    };
    for shop in [Shop::new(), Shop::with_repository(with_reftable, |_| {})] {
        let shop = shop.accepted();
        shop.program("git").args(split_arguments("-C shop rebase -q --exec false HEAD~")).run().exits(1);
        assert_eq!(shop.merge_preview()["obstructed"]["busy"]["operation"], "rebase");
        shop.assert_obstructed("a rebase is under way");
        shop.git("-C shop rebase --abort");
        shop.land().has(LANDED);
        assert_eq!(shop.read_file("shop/a.txt"), CHANGED);
    }
}

#[test]
fn the_lock_of_another_git_is_left_alone() {
    let shop = Shop::new().accepted();
    shop.write("shop/.git/index.lock", "");
    shop.assert_obstructed("index.lock");
    assert!(shop.has_file("shop/.git/index.lock"));
}

#[test]
fn a_base_that_is_gone_is_reported() {
    let shop = Shop::new().accepted();
    shop.git("-C shop branch -m trunk");
    shop.assert_obstructed("there is no branch main");
}

#[test]
fn the_checkout_of_a_submodule_follows() {
    let as_submodule = |team: &Team| {
        team.repository("origin");
        team.repository(".");
        team.git("-c protocol.file.allow=always submodule add -q ./origin shop");
    };
    let shop = Shop::with_repository(as_submodule, |_| {}).accepted();
    shop.land().has(LANDED);
    assert_eq!([shop.read_file("shop/a.txt"), shop.status()], [CHANGED, ""]);
}

#[test]
fn a_checkout_with_a_separate_git_folder_follows_once_it_is_known() {
    let apart = |team: &Team| drop(team.git("init -qb main --separate-git-dir shop.git shop"));
    let shop = Shop::with_repository(apart, |_| {}).accepted();
    shop.assert_obstructed("main is checked out in a folder that is not known");
    shop.ok_in("shop", "join ren");
    shop.land().has(LANDED);
    assert_eq!([shop.read_file("shop/a.txt"), shop.status()], [CHANGED, ""]);
}

#[test]
fn work_lands_with_its_worktree_gone_and_the_main_checkout_detached_where_bare_repositories_are_distrusted() {
    let shop = Shop::new().accepted();
    shop.hook("pre-commit", "touch ~/ran");
    shop.git("config --global safe.bareRepository explicit");
    shop.git("-C shop worktree remove ../feat");
    shop.git("-C shop switch -q --detach");
    shop.land().has(LANDED);
    assert_eq!([shop.on_main("a.txt"), shop.read_file("shop/a.txt"), shop.read_file("ran")], [CHANGED, LINES, ""]);
}

#[test]
fn a_sparse_checkout_stays_sparse_while_hooks_see_every_file() {
    let shop = Shop::new();
    shop.write("feat/far/new.txt", "new\n");
    let shop = shop.accepted();
    shop.git("-C shop sparse-checkout set near");
    shop.hook("pre-commit", "test -f far/new.txt");
    shop.land().has(LANDED);
    assert_eq!([shop.on_main("far/new.txt"), shop.read_file("shop/a.txt"), shop.status()], ["new\n", CHANGED, ""]);
    assert!(!shop.has_file("shop/far"));
}

#[test]
fn a_console_in_a_copy_lands_in_the_copy() {
    let mut team = Team::of(&[]);
    team.extra_env.push(("TELEPATHY_MAILBOX", String::new()));
    let shop = Shop(team);
    shop.set_git_identity();
    shop.repository("shop");
    shop.commit_file("shop", "a.txt", LINES);
    shop.add_worktree("feat");
    for line in ["join mika", "task add --as mika Rotate", "task take 1 --as mika"] {
        shop.ok_in("feat", line);
    }
    shop.write("feat/a.txt", CHANGED);
    shop.ok_in("feat", "task done 1 --as mika");
    shop.hook("pre-commit", "pwd >> ~/folders");
    shop.approve_in("shop", "rev-001");
    shop.program("cp").args(["-a", "shop", "copy"]).run().exits(0);

    shop.person_in("copy", "land rev-001").exits(0).out.has(LANDED);
    assert_eq!(
        [shop.read_file("copy/a.txt"), shop.read_file("shop/a.txt"), shop.on_main("a.txt")],
        [CHANGED, LINES, LINES]
    );
    shop.person_in("shop", "land rev-001").exits(0).out.has(LANDED);
    let folders = shop.read_file("folders");
    assert_ne!(folders.lines().next(), folders.lines().last());
}

#[test]
fn two_teams_in_one_repository_take_turns() {
    let shop = Shop::new().accepted();
    shop.add_worktree("side");
    let other = Team::of(&[]);
    other.write(".gitconfig", shop.read_file(".gitconfig"));
    let in_side = |line: &str| other.command(line).current_dir(shop.home().join("side")).run().exits(0);
    for line in ["join ren", "task add --as ren Other", "task take 1 --as ren"] {
        in_side(line);
    }
    shop.write("side/b.txt", "b\n");
    in_side("task done 1 --as ren");
    other.approve("rev-001");

    // The first landing keeps the lock until the second has begun its job.
    shop.before_git("read-tree", WAIT_FOR_GO);
    std::thread::scope(|scope| {
        scope.spawn(|| shop.land().has(LANDED).len());
        eventually(|| shop.has_file("intercepted"), || "the first landing".into());
        scope.spawn(|| other.person("land rev-001").has(LANDED).len());
        wait_for_job_start(&other, 1);
        shop.write("go", "");
    });
    assert_eq!([shop.read_file("shop/a.txt"), shop.read_file("shop/b.txt"), shop.status()], [CHANGED, "b\n", ""]);
}
