//! Binary files, encodings, textconv and submodules: a review shows each, or does not count it as viewed.

use std::os::unix::ffi::OsStrExt;

use super::*;

fn utf16(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn text_that_git_calls_binary_is_shown() {
    let team = working_in_shop(&[(".gitattributes", "a.txt -diff\n"), ("a.txt", "one\n")]);
    team.write("shop/a.txt", "marked\n");
    team.write("shop/b.txt", "it has a single \0 in it\n");
    team.write("shop/c.txt", utf16("\u{feff}手順\n"));
    let console = hand_in_and_open(&team);
    console.sees("1 + marked").sees("a.txt +1 -1").keys("]").sees("+ it has a single");
    console.keys("]").sees("1 + 手順").sees("Read as UTF-16LE").sees("3/3 viewed");
}

#[test]
fn a_binary_file_and_an_lfs_pointer_get_no_tick_and_accepting_names_them() {
    let team = working_in_shop(&[("z", "")]);
    team.write("shop/a.png", b"\x89PNG\0\0\0\x01");
    team.write("shop/b.psd", "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n");
    let console = hand_in_and_open(&team);
    console.sees("A binary file").keys("]").sees("size 9").sees("Git LFS").sees_settled("0/2 viewed");
    console.keys("a").sees("not viewed 2 of 2 files").sees("a.png").sees("Not shown");
}

#[test]
fn bytes_that_do_not_decode_look_different_until_the_attribute_is_set() {
    let team = working_in_shop(&[("a.txt", "")]);
    team.write("shop/a.txt", b"Gr\xf6\xdfe\nGr\xfc\xdfe\n");
    let console = hand_in_and_open(&team);
    console.sees(r"+ Gr\xF6\xDFe").sees(r"+ Gr\xFC\xDFe").sees("encoding=NAME");
    team.write("shop/.git/info/attributes", "*.txt encoding=latin1\n");
    console.keys("[").sees("Rotated the keys").sees_settled("1/1 viewed").keys("]").sees("+ Größe").sees("+ Grüße");
}

#[test]
fn a_textconv_is_shown_and_searched_and_one_that_fails_says_so() {
    let team = working_in_shop(&[(".gitattributes", "a.* diff=wide\nb.* diff=local\n"), ("tool", "echo converted")]);
    team.git("-C shop config diff.wide.textconv 'iconv -f utf-16le -t utf-8'");
    team.git("-C shop config diff.local.textconv 'sh tool'");
    team.write("shop/a.rc", utf16("caption\n"));
    team.write("shop/b.rc", "plain\n");
    let console = hand_in_and_open(&team);
    console.sees("1 + caption").sees("1/2 viewed").keys("]").sees("Its textconv failed").sees("1 + plain");
    console.keys("/caption\r").sees("1 + caption");
}

#[test]
fn the_authors_own_attributes_hide_nothing_and_run_nothing() {
    let team = working_in_shop(&[("a.rs", "one\n")]);
    team.git("-C shop config diff.quiet.textconv 'touch ~/ran; wc -c <'");
    team.write("shop/.gitattributes", "a.rs -diff linguist-generated\nb.rs diff=quiet encoding=utf-16le\n");
    team.write("shop/a.rs", "first\n");
    team.write("shop/b.rs", "second\n");
    hand_in_and_open(&team).keys("]").sees("1 + first").keys("]").sees("1 + second");
    assert!(!team.home().join("ran").exists());
}

#[test]
fn a_submodules_commits_are_shown_with_whether_the_base_could_fetch_them() {
    let team = working_in_shop(&[("z", "")]);
    team.repository("lib");
    team.git("-C shop -c protocol.file.allow=always submodule add -q ../lib lib");
    team.git("-C shop/lib commit -q --allow-empty -m 'Only here'");
    let console = hand_in_and_open(&team);
    console.sees("1/2 viewed").keys("]").sees("Only here").sees("could not fetch").sees("2/2 viewed");
    team.git("-C shop/lib push -q origin HEAD:refs/heads/shared");
    console.keys("[").sees("url = ../lib").keys("]").sees("Only here").does_not_see("could not fetch");
}

#[test]
fn a_submodule_whose_commits_are_gone_is_not_viewed() {
    let team = working_in_shop(&[("z", "")]);
    team.repository("lib");
    team.git("-C shop -c protocol.file.allow=always submodule add -q ../lib lib");
    hand_in(&team, "shop");
    std::fs::remove_dir_all(team.home().join("shop/lib")).unwrap();
    let console = team.console();
    console
        .answer("Rotated the keys", "]")
        .sees("1/2 viewed")
        .keys("]")
        .sees("No checkout here")
        .sees_settled("1/2 viewed");
}

#[test]
#[cfg_attr(target_os = "macos", ignore = "its file system refuses such names")]
fn names_that_are_not_utf8_are_told_apart() {
    let team = working_in_shop(&[("z", "")]);
    for (name, text) in [(b"a\xe8", "grave\n"), (b"a\xe9", "acute\n")] {
        std::fs::write(team.home().join("shop").join(std::ffi::OsStr::from_bytes(name)), text).unwrap();
    }
    hand_in_and_open(&team).sees("+ grave").keys("]").sees("+ acute").sees(r"a\xE9").sees("2/2 viewed");
}

#[test]
fn crlf_with_no_final_newline_marks_only_a_line_end_that_changed() {
    let team = working_in_shop(&[("a.txt", "one\r\ntwo\r\nend"), ("b.txt", "one\r\nend")]);
    team.write("shop/a.txt", "one\r\nsecond\r\nend");
    team.write("shop/b.txt", "one\nend");
    hand_in_and_open(&team).sees("+ second").does_not_see("␍").keys("]").sees("- one␍");
}
