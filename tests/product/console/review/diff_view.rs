//! The diff view: colours, context, search, white space, two columns, the file tree and the editor.

use super::*;

const BLACK: [(&str, &str); 2] = [(BACKGROUND, "0000/0000/0000"), ("COLORTERM", "truecolor")];

fn open(team: &Team, size: (u16, u16), env: &[(&str, &str)]) -> Console {
    let console = Console::open(team, &[TUI], size, &[env, &[("TERM", "xterm-256color")]].concat());
    console.sees("online").opens("Rotated the keys").keys("]");
    console
}

/// The colours of the first cell of `text`: its own, and its background's.
fn colours(console: &Console, text: &str) -> (vt100::Color, vt100::Color) {
    console.sees(text).look(|screen| {
        let mut rows = (0..).zip(screen.rows(0, u16::MAX));
        let (y, x) = rows.find_map(|(y, row)| Some((y, row[..row.find(text)?].chars().count()))).unwrap();
        let cell = screen.cell(y, x.try_into().unwrap()).unwrap();
        (cell.fgcolor(), cell.bgcolor())
    })
}

#[test]
fn code_is_coloured_from_the_files_start_on_a_tint_of_the_terminals_background() {
    use vt100::Color::{Default, Idx, Rgb};
    let old = format!("x = \"\"\"\n{}while old\n\"\"\"\nreturn 1\n", "prose\n".repeat(20));
    let team = working_in_shop(&[("a.py", &old)]);
    team.write("shop/a.py", old.replace("while old", "while new"));
    hand_in(&team, "shop");
    let white = [(BACKGROUND, "ffff/ffff/ffff")];
    for (env, string, line, word) in [
        (&BLACK[..], Idx(186), Rgb(6, 28, 12), Rgb(16, 68, 28)),
        (&white, Idx(22), Idx(194), Idx(157)),
        (&[], Idx(64), Default, Default),
    ] {
        let console = open(&team, (100, 30), env);
        eventually(
            || colours(&console, "while new") == (string, line),
            || format!("{:?}", colours(&console, "while new")),
        );
        assert_eq!(colours(&console, "new").1, word);
        assert_ne!(colours(&console, "return").0, string);
    }
    let console = open(&team, (100, 30), &[BLACK[0], ("NO_COLOR", "1")]);
    console.sees("22 - while old").sees("22 + while new");
    assert_eq!(colours(&console, "while new"), (Default, Default));
}

#[test]
fn a_gap_opens_and_any_line_that_shows_takes_a_comment() {
    let team = working_in_shop(&[("a.txt", &numbered_lines(60))]);
    team.write("shop/a.txt", numbered_lines(60).replace("line 30\n", "changed\n"));
    hand_in(&team, "shop");
    let console = open(&team, (100, 40), &[]);
    console.sees("⋯ 26 unchanged lines").keys("+").sees("⋯ 19 unchanged lines").keys("--").sees("⋯ 28 unchanged lines");
    console
        .keys("g")
        .sees("Enter unfold")
        .keys("\r")
        .sees("line 1 ")
        .keys("jc")
        .sees("Comment on line 2")
        .keys("Far\r");
    console.sees("(unsent): Far").keys("-").sees("⋯ 27 unchanged lines").sees("(unsent): Far");
    console.keys("f").stops_seeing("unchanged lines").keys("G").sees("60   line 60");
}

#[test]
fn a_search_goes_round_every_file_and_views_none_by_passing() {
    let changed = numbered_lines(200).replace("0\n", "0 changed\n");
    let team =
        working_in_shop(&[("a.txt", &numbered_lines(200).replace("line 5\n", "ＮＥＥＤＬＥ folded\n")), ("b.txt", "")]);
    team.write("shop/a.txt", changed.replace("line 5\n", "ＮＥＥＤＬＥ folded\n") + "last needle\n");
    team.write("shop/b.txt", "nothing\n");
    team.write("shop/c.lock", "a needle\n");
    hand_in(&team, "shop");
    let console = open(&team, (100, 30), &[]);
    console.sees("file 1 of 3").keys("n").sees("Search this review first");
    console.keys("/needle\r").sees("ＮＥＥＤＬＥ folded").keys("n").sees("last needle");
    assert_ne!(colours(&console, "needle"), colours(&console, "last needle"));
    console.keys("n").sees("a needle").sees("Match 3 of 3, in 2 files").sees("1/3 viewed");
    console
        .keys("n")
        .sees("Match 1 of 3")
        .keys("N")
        .sees("Match 3 of 3")
        .keys("N")
        .sees("Match 2 of 3")
        .sees("1/3 viewed");
    console.keys("/absent\r").sees("No line of this review has \"absent\"");
    console.keys("1").sees("Timeline").keys("/").sees("go to it");
}

#[test]
fn folded_indentation_is_viewed_only_where_it_means_nothing() {
    let team = working_in_shop(&[("a.py", "one()\ntwo()\n"), ("b.rs", "one();\ntwo();\n")]);
    team.write("shop/a.py", "if x:\n    one()\n    two()\n");
    team.write("shop/b.rs", "{\n    one();\n    two();\n}\n");
    hand_in(&team, "shop");
    let console = team.console();
    console.opens("Rotated the keys").keys("b]").sees("2 re-indented lines folded").sees("2       one()");
    console.sees("Indentation may have meaning here").keys("]").sees("one();").sees("1/2 viewed");
    console.keys("[").sees("if x:").keys("b").sees("1 - one()").sees("2/2 viewed");
}

#[test]
fn side_by_side_takes_comments_and_is_kept_for_a_window_that_is_wide_enough() {
    let team = working_in_shop(&[("a.txt", "keep\nthe old words\ngone\n")]);
    team.write("shop/a.txt", "keep\nthe new words\n");
    hand_in(&team, "shop");
    let console = open(&team, (180, 30), &[]);
    console.sees("the new words").keys("|").sees_row(&["2 - the old words", "│2 + the new words"]);
    console.keys("gjc").sees("Comment on line 2").keys("New?\r").sees("(unsent): New?");
    console.keys("jjc").sees("Comment on removed line 3").keys("Gone?\r").sees("(unsent): Gone?");
    console.quit();
    open(&team, (180, 30), &[]).sees_row(&["the old words", "the new words"]).sees("(unsent): Gone?");
    let narrow = open(&team, (80, 24), &[]);
    narrow.sees("2 + the new words").does_not_see("│2 +");
}

#[test]
fn a_line_of_100_kb_is_read_like_any_other() {
    let long = "x = [1, 'two'];".repeat(7000);
    let team = working_in_shop(&[("a.js", &format!("{long} // before\n"))]);
    team.write("shop/a.js", format!("{long} // after\n"));
    hand_in(&team, "shop");
    open(&team, (100, 30), &BLACK).sees("1 - x = [1").keys("G").sees("after").sees("0/1 viewed");
}

#[test]
fn the_files_are_a_tree_with_the_source_first_and_the_last_says_what_is_left() {
    let team = working_in_shop(&[("README", "shop\n")]);
    for path in ["Cargo.lock", "app/cart.test.ts", "src/認証/deep/key.rs", "src/認証/mod.rs", "src/認証/z.rs", "z.md"]
    {
        team.write(&format!("shop/{path}"), "new\n");
    }
    hand_in(&team, "shop");
    let console = open(&team, (120, 30), &[]);
    console.sees("z.md +1 · file 1 of 6").sees("1/6 viewed");
    let listed = console.look(|screen| Vec::from_iter(screen.rows(4, 16).skip(4).take(11)));
    let tree = "z.md|src/認証/|  mod.rs|  z.rs|  deep/|    key.rs|sts|app/|  cart.test.ts|nerated|Cargo.lock";
    assert!(listed.iter().zip(tree.split('|')).all(|(row, name)| row.starts_with(name)), "{listed:#?}");
    console.keys("]").sees("src/認証/mod.rs +1").sees("2/6 viewed").keys("]").sees("3/6 viewed");
    console.keys("]").sees("4/6 viewed").keys("]").sees("app/cart.test.ts +1").sees("5/6 viewed");
    console.keys(" ").sees("A generated file").sees("Not viewed: Cargo.lock");
    console.keys(" ").sees("You have viewed every file").keys("  ").sees("This is the last file");
    team.until("review show 1", "/review/state", "pending");
}

#[test]
fn e_opens_the_cursors_line_in_a_read_only_copy_of_what_was_handed_in() {
    let team = working_in_shop(&[("a b.txt", &numbered_lines(40)), ("gone.txt", "old\n"), ("kept.txt", "untouched\n")]);
    team.write("shop/a b.txt", numbered_lines(40).replace("line 1\n", "").replace("line 30\n", "reviewed\n"));
    team.git("-C shop rm -q gone.txt");
    hand_in(&team, "shop");
    team.write("shop/a b.txt", "later\n");
    let report = r#"echo "$1 $(sed -n "${1#+}p" "$2") $(cat kept.txt) $(ls -l "$2" | cut -c2-3)" > "$HOME/opened""#;
    team.script("edit", &format!("{report}; pwd > \"$HOME/copy\""));
    let console = open(&team, (120, 30), &[("EDITOR", "edit")]);
    console.sees("reviewed").keys("}").sees("▸30 - line 30").keys("e").sees("a read-only copy of rev-001");
    let [opened, copy] = ["opened", "copy"].map(|name| team.read_file(name));
    assert_eq!(opened, "+29 reviewed untouched r-\n");
    console.keys("]").sees("1 - old").keys("e").sees("This file is deleted");
    console.quit();
    eventually(|| !std::path::Path::new(copy.trim()).exists(), || format!("{copy} is left"));
}
