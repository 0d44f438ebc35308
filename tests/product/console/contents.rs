//! A review shows a file whatever its bytes are, or else does not count it as viewed.

use std::os::unix::ffi::OsStrExt;

use super::diffs::{at_work, finish};
use crate::support::*;

fn commit(team: &Team, folder: &str, subject: &str) {
    team.git(&format!("-C {folder} add -A"));
    team.git(&format!("-C {folder} commit -q --allow-empty -m '{subject}'"));
}

fn first_file(team: &Team) -> Console {
    finish(team);
    let console = team.console();
    console.answer("Rotated the keys", "]");
    console
}

fn utf16(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn text_that_git_calls_binary_is_shown() {
    let team = at_work(&[(".gitattributes", "a.txt -diff\n"), ("a.txt", "one\n")]);
    team.write("shop/a.txt", "marked\n");
    team.write("shop/b.txt", "it has a single \0 in it\n");
    team.write("shop/c.txt", utf16("\u{feff}手順\n"));
    let console = first_file(&team);
    console.sees("1 + marked").sees("a.txt +1 -1").keys("]").sees("+ it has a single");
    console.keys("]").sees("1 + 手順").sees("Read as UTF-16LE").sees("3/3 viewed");
}

#[test]
fn a_binary_file_and_an_lfs_pointer_get_no_tick_and_accepting_names_them() {
    let team = at_work(&[("z", "")]);
    team.write("shop/a.png", b"\x89PNG\0\0\0\x01");
    team.write("shop/b.psd", "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n");
    let console = first_file(&team);
    console.sees("A binary file").keys("]").sees("size 9").sees("Git LFS").reads("0/2 viewed");
    console.keys("a").sees("not viewed 2 of 2 files").sees("a.png").sees("Not shown");
}

#[test]
fn bytes_that_do_not_decode_look_different_until_the_attribute_is_set() {
    let team = at_work(&[("a.txt", "")]);
    team.write("shop/a.txt", b"Gr\xf6\xdfe\nGr\xfc\xdfe\n");
    let console = first_file(&team);
    console.sees(r"+ Gr\xF6\xDFe").sees(r"+ Gr\xFC\xDFe").sees("encoding=NAME");
    team.write("shop/.git/info/attributes", "*.txt encoding=latin1\n");
    console.keys("[").sees("Rotated the keys").reads("1/1 viewed").keys("]").sees("+ Größe").sees("+ Grüße");
}

#[test]
fn a_textconv_is_shown_and_searched_and_one_that_fails_says_so() {
    let team = at_work(&[(".gitattributes", "a.* diff=wide\nb.* diff=local\n"), ("tool", "echo converted")]);
    team.git("-C shop config diff.wide.textconv 'iconv -f utf-16le -t utf-8'");
    team.git("-C shop config diff.local.textconv 'sh tool'");
    team.write("shop/a.rc", utf16("caption\n"));
    team.write("shop/b.rc", "plain\n");
    let console = first_file(&team);
    console.sees("1 + caption").sees("1/2 viewed").keys("]").sees("Its textconv failed").sees("1 + plain");
    console.keys("/caption\r").sees("1 + caption");
}

#[test]
fn the_authors_own_attributes_hide_nothing_and_run_nothing() {
    let team = at_work(&[("a.rs", "one\n")]);
    team.git("-C shop config diff.quiet.textconv 'touch ~/ran; wc -c <'");
    team.write("shop/.gitattributes", "a.rs -diff linguist-generated\nb.rs diff=quiet encoding=utf-16le\n");
    team.write("shop/a.rs", "first\n");
    team.write("shop/b.rs", "second\n");
    first_file(&team).keys("]").sees("1 + first").keys("]").sees("1 + second");
    assert!(!team.home().join("ran").exists());
}

#[test]
fn a_submodules_commits_are_shown_with_whether_the_base_could_fetch_them() {
    let team = at_work(&[("z", "")]);
    team.repository("lib");
    team.git("-C shop -c protocol.file.allow=always submodule add -q ../lib lib");
    commit(&team, "shop/lib", "Only here");
    let console = first_file(&team);
    console.sees("1/2 viewed").keys("]").sees("Only here").sees("could not fetch").sees("2/2 viewed");
    team.git("-C shop/lib push -q origin HEAD:refs/heads/shared");
    console.keys("[").sees("url = ../lib").keys("]").sees("Only here").does_not_see("could not fetch");
}

#[test]
fn a_submodule_whose_commits_are_gone_is_not_viewed() {
    let team = at_work(&[("z", "")]);
    team.repository("lib");
    team.git("-C shop -c protocol.file.allow=always submodule add -q ../lib lib");
    finish(&team);
    std::fs::remove_dir_all(team.home().join("shop/lib")).unwrap();
    let console = team.console();
    console.answer("Rotated the keys", "]").sees("1/2 viewed").keys("]").sees("No checkout here").reads("1/2 viewed");
}

#[test]
#[cfg_attr(target_os = "macos", ignore = "its file system refuses such names")]
fn names_that_are_not_utf8_are_told_apart() {
    let team = at_work(&[("z", "")]);
    for (name, text) in [(b"a\xe8", "grave\n"), (b"a\xe9", "acute\n")] {
        std::fs::write(team.home().join("shop").join(std::ffi::OsStr::from_bytes(name)), text).unwrap();
    }
    first_file(&team).sees("+ grave").keys("]").sees("+ acute").sees(r"a\xE9").sees("2/2 viewed");
}

#[test]
fn crlf_with_no_final_newline_marks_only_a_line_end_that_changed() {
    let team = at_work(&[("a.txt", "one\r\ntwo\r\nend"), ("b.txt", "one\r\nend")]);
    team.write("shop/a.txt", "one\r\nsecond\r\nend");
    team.write("shop/b.txt", "one\nend");
    first_file(&team).sees("+ second").does_not_see("␍").keys("]").sees("- one␍");
}

#[test]
fn keys_typed_ahead_move_but_do_not_answer() {
    let team = at_work(&[("a.rs", "one\n")]);
    team.write("shop/a.rs", "two\n");
    finish(&team);
    let console = Console::open(&team, &[TUI], (120, 30), &[]);
    console.until("the first frame", |screen| !screen.trim().is_empty()).keys("w]a").reads("1 + two");
    console.does_not_see("Confirm");
    assert_eq!(team.json("review show 1")["review"]["state"], "pending");
}

#[test]
fn a_comment_stays_under_its_own_line_in_both_views_of_a_later_round() {
    let code = "def a():\n    return None\ndef b():\n    return None\nend = 1\n";
    let team = at_work(&[("z", "")]);
    team.write("shop/a.py", code);
    let console = first_file(&team);
    console.sees("+ end = 1").keys("Gkc").sees("Comment on line 4").keys("Raise\r").sees("(unsent): Raise");
    console.keys("r").sees("sends 1 comment").keys("\r");
    team.until("review show 1", "/review/state", "changes_requested");
    team.write("shop/a.py", format!("import x\nimport y\n{code}"));
    finish(&team);
    let is_under_b = |screen: &str| screen.split_once("def b()").is_some_and(|(_, rest)| rest.contains("r1: Raise"));
    console.sees("1 file changed since round 1").keys("]").until("the comment under b", is_under_b);
    console.keys("d").sees("+ def b()").until("the comment under b", is_under_b);
}
