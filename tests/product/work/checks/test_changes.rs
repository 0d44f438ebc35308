//! "Tests changed": a review points out what its round does to the tests and to the check's scripts.

use super::Shop;
use crate::support::*;

const AUTH: &str = "#[test]\nfn expires() {\n    assert!(old().is_err());\n    assert_eq!(new(), 200);\n}\n";

fn shop_with(files: &[(&str, &str)]) -> Shop {
    let shop = Shop::without_check();
    for (path, text) in files {
        shop.write(&format!("shop/{path}"), text);
    }
    shop.commit_all("shop");
    shop
}

#[test]
fn a_round_records_what_it_does_to_tests_and_to_the_checks_scripts() {
    let shop = shop_with(&[("認証/tests/auth.rs", AUTH), ("Makefile", "test:\n\tsh all\n"), ("all", "cargo test\n")]);
    shop.person("check make test");
    let gutted = AUTH.replace("assert!(old().is_err());", "");
    shop.begin_and_hand_in("mika", &[("認証/tests/auth.rs", &gutted), ("all", "true\n"), ("lib.sh", "")]);
    let expected = json!([
        {"kind": "removed_assertion", "path": "認証/tests/auth.rs", "line": 3, "removed": true, "detail": "assert!(old().is_err());"},
        {"kind": "check_script", "path": "all", "line": null, "removed": false, "detail": ""},
    ]);
    assert_eq!(shop.json("review show 1")["review"]["testChanges"], expected);
    shop.ok("review show 1").has("Tests changed: 1 assertion removed in 認証/tests/auth.rs, the check's script all");

    shop.hand_in("mika", &[("認証/tests/auth.rs", AUTH), ("all", "cargo test\n")]);
    assert_eq!(shop.json("review show 1")["review"]["testChanges"], json!([]));
}

#[test]
fn a_file_too_large_to_read_is_unknown_and_the_others_are_still_read() {
    let shop = shop_with(&[("tests/a.rs", AUTH), ("tests/b.rs", AUTH)]);
    shop.begin_and_hand_in("mika", &[("tests/a.rs", &" ".repeat(2 << 20)), ("tests/b.rs", "")]);
    shop.ok("review show 1").has("1 test deleted in tests/b.rs, not known: too large or unreadable: tests/a.rs");
}

#[test]
fn a_failure_of_git_is_unknown_and_holds_nothing_up() {
    let shop = shop_with(&[("tests/a.rs", AUTH)]);
    shop.begin("mika");
    shop.write("mika/tests/a.rs", "");
    shop.wrap_git(r#"case "$*" in *--batch=) echo broken >&2; exit 9;; esac"#);
    shop.run_as("mika", "task done 1").exits(0);
    shop.ok("review show 1").has("Tests changed: not known: git cat-file failed: broken");
}

#[test]
fn the_console_names_the_changes_and_goes_to_each_line() {
    let filler = "// more\n".repeat(60);
    let old = format!("{filler}{AUTH}");
    let shop = shop_with(&[("tests/auth.rs", &old), (".ci/run", "cargo test\n")]);
    shop.begin("mika");
    shop.run_as("mika", "verify -- sh -c 'echo 7 of $((3 + 4)) passed'").exits(0);
    let new = old.replace("more", "other").replace("    assert!(old().is_err());\n", "");
    shop.hand_in("mika", &[("tests/auth.rs", &new), (".ci/run", "exit 0\n")]);
    let console = shop.console();
    console.opens("! Tests changed: 1 assertion removed in tests/auth.rs").sees("│ 7 of 7 passed");
    console.keys("!").sees("1 of 2").sees("assert!(old().is_err());").keys("c").sees("removed line 63");
    console.keys("Why?\r").sees("Why?").keys("!").sees("2 of 2: the CI file .ci/run").sees("+ exit 0");
    console.keys("!").sees("Press ! to go to each");
}
