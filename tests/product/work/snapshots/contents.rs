//! What a snapshot has, and what it only names.

use super::*;

#[test]
fn a_file_that_git_is_told_not_to_look_at_is_seen() {
    for marks in ["--assume-unchanged", "--skip-worktree", "--assume-unchanged --skip-worktree"] {
        let team = shop();
        for mark in marks.split(' ') {
            team.git(&format!("-C feat update-index {mark} a.txt b.txt"));
        }
        let index = team.git("-C feat ls-files -v --stage");
        begin(&team, 1);
        shell(&team, "echo edited >feat/a.txt; rm feat/b.txt");
        assert_eq!(paths(&hand_in(&team, 1)), ["a.txt", "b.txt"], "{marks}");
        assert_eq!(team.git("-C feat ls-files -v --stage"), index);
    }
}

#[test]
fn what_a_sparse_checkout_leaves_out_is_not_deleted() {
    for index in ["--sparse-index", "--no-sparse-index"] {
        let team = shop();
        begin(&team, 1);
        team.git(&format!("-C feat sparse-checkout set --cone {index} src"));
        shell(&team, "test ! -e feat/docs; rm feat/b.txt; mkdir feat/lib; echo new >feat/lib/d.txt");
        assert_eq!(paths(&hand_in(&team, 1)), ["b.txt", "lib/d.txt"], "{index}");
    }
}

#[test]
fn a_snapshot_has_what_git_add_would_stage_whatever_is_inherited() {
    let mut team = shop();
    team.extra_env.push(("GIT_LITERAL_PATHSPECS", "1".into()));
    begin(&team, 1);
    shell(
        &team,
        "cd feat; mv docs 資料; ln -s 資料 docs; rm a.txt; mkdir a.txt; echo x >'a.txt/*'; chmod +x b.txt
         echo x >':(top)-n'; echo later >intended; git add -N intended; echo '*.log' >.gitignore; echo x >x.log",
    );
    let review = hand_in(&team, 1);
    team.git("-C feat add -A");
    assert_eq!(review["tree"], team.git("-C feat write-tree").trim());
}

#[test]
#[ignore = "needs user namespaces"]
fn files_that_a_sandbox_hides_are_no_change_in_a_namespace() {
    let team = shop();
    shell(&team, "echo key >feat/secrets; echo local >>feat/b.txt");
    begin(&team, 1);
    shell(&team, "echo edited >feat/a.txt; : >feat/.bashrc");
    let script = format!(
        "cd feat; for file in b.txt secrets .bashrc; do mount --bind /dev/null $file; done
         {CLI} --json task done 1 --as mika"
    );
    let done = team.program("unshare").args(["-Urm", "sh", "-ec", &script]).run().exits(0).json();
    assert_eq!(paths(&done["review"]), ["a.txt"]);
}

fn with_lfs_file_handed_in_from_a_sandbox() -> Team {
    let team = shop();
    shell(&team, "git lfs install; cd shop; git lfs track '*.png'; git add -A; git commit -qm lfs");
    team.git("-C feat merge -q main");
    begin(&team, 1);
    team.write("feat/logo.png", "pixels\n");
    let script = format!("mount --bind -o ro shop/.git shop/.git; cd feat; {CLI} task done 1 --as mika");
    team.program("unshare").args(["-Urm", "sh", "-ec", &script]).run().exits(0);
    team
}

#[test]
#[ignore = "needs user namespaces and Git LFS"]
fn a_backup_moves_lfs_content_to_the_repository_in_a_namespace() {
    let team = with_lfs_file_handed_in_from_a_sandbox();
    let kept = || shell(&team, "find shop/.git -path '*/lfs/objects/*' -type f -exec cat {} +");
    assert_eq!(kept(), "");
    team.ok("backup saved.db");
    assert_eq!(kept(), "pixels\n");
}

#[test]
#[ignore = "needs user namespaces and Git LFS"]
fn a_file_of_git_lfs_is_handed_in_with_a_read_only_repository_and_lands_in_a_namespace() {
    let team = with_lfs_file_handed_in_from_a_sandbox();
    land(&team, 1);
    team.git("-C shop show main:logo.png").has("oid sha256:");
    assert_eq!(shell(&team, "cat shop/logo.png"), "pixels\n");
}

#[test]
fn a_large_untracked_file_is_named_when_it_has_changed_and_never_stored() {
    let team = shop();
    let file = fs::File::create(team.home().join("feat/data.bin")).unwrap();
    file.set_len(200 * MEGABYTE).unwrap();
    begin(&team, 1);
    assert_eq!(hand_in(&team, 1), Value::Null);

    begin(&team, 2);
    let written_at = file.metadata().unwrap().modified().unwrap();
    for _ in 0..3 {
        shell(&team, "dd if=/dev/urandom of=feat/data.bin bs=1024 count=1024 conv=notrunc");
        file.set_modified(written_at).unwrap();
        let review = hand_in(&team, 2);
        assert_eq!((&review["unshown"], &review["files"]), (&json!([{"largeFile": "data.bin"}]), &json!([])));
        team.send_back("rev-001", "Again");
    }
    assert!(stored_bytes(&team) < MEGABYTE / 10);
}

#[test]
fn a_file_that_has_grown_too_large_is_not_shown_as_deleted_and_is_stored_once_it_is_added() {
    let team = shop();
    team.write("feat/data.bin", "small\n");
    begin(&team, 1);
    team.write("feat/data.bin", vec![0; 11 << 20]);
    let review = hand_in(&team, 1);
    assert_eq!((&review["unshown"], &review["files"]), (&json!([{"largeFile": "data.bin"}]), &json!([])));
    team.git("-C feat add data.bin");
    let review = hand_in(&team, 1);
    assert_eq!((&review["unshown"], paths(&review)), (&json!([]), vec!["data.bin".to_owned()]));
}

#[test]
fn a_nested_repository_is_named_whenever_it_has_changed() {
    let changes = [
        ("git status; echo x >built.log", false),
        ("echo more >>lib.txt", true),
        ("echo new >new.txt", true),
        ("git commit -q --allow-empty -m empty", true),
        ("git update-ref --create-reflog refs/stash $(git commit-tree -m put HEAD^{tree})", true),
        ("echo deep >inner/deep.txt", true),
        ("rm -rf ../vendor", true),
    ];
    for (change, is_named) in changes {
        let team = shop();
        team.write("feat/vendor/lib.txt", "library\n");
        team.write("feat/vendor/.gitignore", "*.log\n");
        team.repository("feat/vendor");
        team.commit_all("feat/vendor");
        team.repository("feat/vendor/inner");
        begin(&team, 1);
        shell(&team, &format!("cd feat/vendor; {change}"));
        let expected = if is_named { json!([{"nestedRepository": "vendor/"}]) } else { Value::Null };
        assert_eq!(hand_in(&team, 1)["unshown"], expected, "{change}");
    }
}
