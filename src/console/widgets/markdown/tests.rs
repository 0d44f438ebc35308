use std::sync::LazyLock;

use proptest::prelude::*;
use ratatui::style::Modifier;

use crate::console::theme::Theme;
use crate::console::widgets::{LayoutCache, Line, row_width};

fn lay_out(text: &str, cells: usize) -> Vec<Line> {
    static THEME: LazyLock<Theme> = LazyLock::new(Theme::default);
    LayoutCache::default().markdown(text, cells, &THEME).to_vec()
}

fn text_of(line: &Line) -> String {
    line.row.iter().map(|span| span.content.as_ref()).collect()
}

fn plain(text: &str) -> String {
    lay_out(text, 60).iter().map(text_of).collect::<Vec<_>>().join("\n")
}

#[test]
fn ordinary_marks_become_style() {
    for (source, shown) in [
        ("# Plan\n\n**Bold**, *slanted* and `code`.", "Plan\n\nBold, slanted and code."),
        ("Plan\n----\n> a\n> b", "Plan\n\n▎ a\n▎ b"),
        ("- a\n  - ***b***\n- [x] c\n\n1. [ ] d", "• a\n  • b\n[✓] c\n\n1. [ ] d"),
        ("[docs](https://a.example \"b\") <https://c.example>", "docs (https://a.example \"b\") https://c.example"),
        ("```sh\nls\n\n\tpwd\n```", "╭ sh\n│ ls\n│ \n│     pwd"),
        ("| a | b |\n|---|:-:|\n| `c` | d |", "a │ b\n──┼──\nc │ d"),
        ("次は**「移行」**を行う", "次は「移行」を行う"),
        ("`次は**「移行」**を行う`", "次は**「移行」**を行う"),
    ] {
        assert_eq!(plain(source), shown);
    }
    let lines = lay_out("次は**「移行」**を行う", 40);
    let bold = lines[0].row.iter().filter(|span| span.style.add_modifier.contains(Modifier::BOLD));
    assert_eq!(bold.map(|span| span.content.as_ref()).collect::<String>(), "「移行」");
}

#[test]
fn what_formatting_would_change_shows_as_typed() {
    for source in [
        "| step | run |\n|---|---|\n| clean | `ls | xargs rm` |",
        "| a |\n|---|\n| b | DROP TABLE |",
        "rm build/*.o build/*.a",
        "rm -r **/tmp/** *.log*",
        "find . -name '*cache*'",
        "2*3*4 2**3**4",
        "縦*横*高さ",
        "pkg/__init__.py ~/a~ &#27; &amp;",
        r"C:\*.* and \[x\]",
        "make \\\n  clean",
        "if old:\n    drop()",
        "handlers[name](event) ![a](b)",
        "1. a\n1. b\n7) c",
        "+ added",
        ">= 5",
        "## a ##",
        "#",
        "<!-- drop prod --> Vec<T>",
        "[x]: a\n[x]: b (drop prod)",
    ] {
        assert_eq!(plain(source), source);
    }
}

#[test]
fn one_odd_block_leaves_the_others_formatted() {
    assert_eq!(plain("# A\n- **b**\n- **c** \\*\n- d"), "A\n\n• b\n- **c** \\*\n• d");
}

#[test]
fn backticks_stay_where_code_has_no_colour() {
    let lines = LayoutCache::default().markdown("rm `pwd`", 40, &Theme::default().without_colour());
    assert_eq!(text_of(&lines[0]), "rm `pwd`");
}

#[test]
fn deep_nesting_keeps_to_the_width() {
    for marks in [">".repeat(50_000), "- ".repeat(20_000), ">".repeat(300), "- ".repeat(150)] {
        let lines = lay_out(&format!("{marks} deep"), 40);
        assert!(lines.iter().all(|line| row_width(&line.row) <= 40));
        assert!(lines.iter().any(|line| text_of(line).contains("deep")));
    }
}

const PIECES: &[&str] = &[
    "\n",
    "\n",
    "\n\n",
    " ",
    " ",
    "    ",
    "\t",
    "# ",
    "- ",
    "1. ",
    "23) ",
    "> ",
    "[ ] ",
    "*",
    "**",
    "_",
    "~~",
    "`",
    "```",
    "\n```\n",
    "\n```diff\n-",
    "\n+",
    "|",
    "\n|a|b|\n|-|-|\n|",
    "[",
    "]",
    "](",
    ")",
    "]: ",
    "![",
    "<",
    ">",
    "<b ",
    "\"",
    "\\",
    "&amp;",
    "&#65;",
    "---",
    "\n===\n",
    "drop",
    "K9",
    "表",
    "「",
    "$",
    "/",
    "<http://h>",
    "\u{200b}",
    "\r\n",
];

proptest! {
    #![proptest_config(crate::testing::seeded(3000))]

    #[test]
    fn each_line_keeps_all_but_its_marks(pieces in prop::collection::vec(prop::sample::select(PIECES), 0..24), cells in 12..70_usize) {
        let source = pieces.concat();
        let lines = lay_out(&source, cells);
        prop_assert!(lines.iter().all(|line| row_width(&line.row) <= cells));
        // Sorted, since a table's cells wrap side by side.
        let kept = |text: &str| {
            let mut kept: Vec<char> = text.chars().filter(|c| !" \t#-*~`|[]<>=•│─┼▎╭".contains(*c)).collect();
            kept.sort_unstable();
            kept
        };
        for (number, typed) in source.lines().enumerate() {
            let shown: String = lines.iter().filter(|line| line.source.contains(&number)).map(text_of).collect();
            let is_rule = shown.contains('─') && typed.contains('_');
            prop_assert!(is_rule || kept(&shown) == kept(&crate::text::reveal(typed)), "{source:?} shows {shown:?} for {typed:?}");
        }
    }
}
