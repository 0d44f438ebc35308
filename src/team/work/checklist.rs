//! Reads the open boxes of a Markdown checklist as tasks.

use std::collections::HashMap;

use anstream::adapter::strip_str;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::import::ImportEntry;
use super::task_syntax;
use crate::team::error::{Code, Result};
use crate::text::{normalize, squeezed};

/// Each open box is read like a typed task, so all that is nested under it is its details.
///
/// `after 2` means the second box. Done boxes count and nested ones do not, so that a tick changes no number.
pub fn parse(text: &str) -> Result<Vec<ImportEntry>> {
    let text = tidied(text);
    let mut entries = Vec::new();
    // The source of each numbered box, unless it is done or empty.
    let mut boxes: Vec<Option<String>> = Vec::new();
    let mut repeats = HashMap::<String, usize>::new();
    let mut item_ends = Vec::new();
    // Boxes before these offsets are nested in one that is already a task, or already has a number.
    let mut read_up_to = 0;
    let mut numbered_up_to = 0;
    let (mut line, mut counted_up_to) = (1, 0);
    for (event, range) in Parser::new_ext(&text, Options::ENABLE_TASKLISTS).into_offset_iter() {
        match event {
            Event::Start(Tag::Item) => item_ends.push(range.end),
            Event::End(TagEnd::Item) => drop(item_ends.pop()),
            Event::TaskListMarker(is_done) if range.start >= read_up_to => {
                let end = item_ends.last().copied().unwrap_or(range.end);
                let item = text.get(range.end..end).unwrap_or_default();
                let mut source = None;
                if !is_done && !item.trim().is_empty() {
                    line += text[counted_up_to..range.start].matches('\n').count();
                    counted_up_to = range.start;
                    let (mut entry, numbers) = entry(item, line)?;
                    // Two boxes with one title are two tasks.
                    let count = repeats.entry(entry.source.clone()).or_default();
                    *count += 1;
                    entry.source = format!("checklist {count} {}", entry.source);
                    source = Some(entry.source.clone());
                    read_up_to = end;
                    entries.push((entry, numbers));
                }
                if range.start >= numbered_up_to {
                    boxes.push(source);
                    numbered_up_to = end;
                }
            }
            _ => {}
        }
    }
    entries.into_iter().map(|(entry, numbers)| after_boxes(entry, &numbers, &boxes)).collect()
}

/// `item` is all that follows the box. The numbers are those of the boxes that it comes after.
fn entry(item: &str, line: usize) -> Result<(ImportEntry, Vec<i64>)> {
    let (first, nested) = item.split_once('\n').unwrap_or((item, ""));
    let typed = format!("{first}\n{}", dedented(nested.trim_end()));
    let place = format!("line {line}");
    let (spec, owner, numbers) = task_syntax::parse_in_list(&typed).map_err(|error| error.at(&place))?;
    spec.check().map_err(|error| error.at(&place))?;
    let source = squeezed(&normalize(&spec.title));
    Ok((ImportEntry { source, place, spec, after_sources: Vec::new(), owner, issue: None }, numbers))
}

fn after_boxes(mut entry: ImportEntry, numbers: &[i64], boxes: &[Option<String>]) -> Result<ImportEntry> {
    for &number in numbers {
        let Some(source) = usize::try_from(number - 1).ok().and_then(|index| boxes.get(index)) else {
            let hint = "Count its boxes from 1, or write tsk-N for a task on the Board.";
            return Err(Code::NoSuchItem.error(format!("the list has no box {number}"), hint).at(&entry.place));
        };
        if source.as_ref() == Some(&entry.source) {
            let message = format!("box {number} cannot come after itself");
            return Err(Code::BadInput.error(message, "Name another box, or leave it out.").at(&entry.place));
        }
        entry.after_sources.extend(source.clone());
    }
    Ok(entry)
}

/// Prepares text for the Markdown parser, and keeps its line numbers. An indented list would be read as code.
fn tidied(text: &str) -> String {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    // A list that a program printed may be in colour, and the codes would hide its boxes.
    let lines = text.lines().map(|line| with_plain_marks(&strip_str(line).to_string()));
    dedented(&lines.collect::<Vec<_>>().join("\n"))
}

/// Puts ASCII in place of the indentation and the box that an input method or a web page makes, as in `　－　［　］`.
fn with_plain_marks(line: &str) -> String {
    let content = line.trim_start();
    let indent = line[..line.len() - content.len()].replace('　', "  ").replace('\u{a0}', " ");
    let plain_box = content.split_once([']', '］']).and_then(|(marks, title)| {
        let marks = squeezed(&normalize(marks));
        let (bullet, tick) = marks.split_once('[')?;
        let bullet = if matches!(bullet, "・" | "ー" | "−" | "•") { "-" } else { bullet };
        let is_number = bullet.strip_suffix(['.', ')']).is_some_and(|number| number.parse::<u32>().is_ok());
        let is_box = (is_number || matches!(bullet, "-" | "*" | "+")) && matches!(tick, "" | "x");
        // ASCII needs the space, since `- [x](url)` is a link.
        let is_apart = title.starts_with(|c: char| c.is_whitespace() || !c.is_ascii()) || content.contains('］');
        (is_box && is_apart).then(|| format!("{bullet} [{tick:1}] {}", title.trim_start()))
    });
    indent + plain_box.as_deref().unwrap_or(content)
}

fn dedented(text: &str) -> String {
    let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let least = text.lines().filter(|line| !line.trim().is_empty()).map(indent).min().unwrap_or(0);
    text.lines().map(|line| &line[least.min(indent(line))..]).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::parse;

    fn tasks(text: &str) -> Vec<String> {
        let entries = parse(text).unwrap().into_iter();
        entries.map(|entry| format!("{}|{}", entry.spec.title, entry.spec.details)).collect()
    }

    #[test]
    fn open_boxes_are_tasks_and_nothing_else_is() {
        let cases: &[(&str, &[&str])] = &[
            ("# Plan\n- [ ] a\n- [x] b\n* [X] c\n- d\n- [P] e\n- [-] f\n\n1. [ ] g", &["a|", "g|"]),
            ("```\n- [ ] a\n```\n\n<!--\n- [ ] b\n-->\n\n## [ ] c\n\n    - [ ] d", &[]),
            (
                "- [ ] a\n  more\n  - b\n    - [ ] c\n\n  ```\n  d\n  ```\n\nAfterwards",
                &["a|more\n- b\n  - [ ] c\n\n```\nd\n```"],
            ),
            ("- [ ] a\n\n- [ ] b\n\t- c\n", &["a|", "b|- c"]),
            ("- [x] a\n  - [ ] b\n- c\n  - [ ] d", &["b|", "d|"]),
            ("- [ ] **Later**:\n  - [ ] a\n- [ ] Read these:\n  - b", &["**Later**:|- [ ] a", "Read these:|- b"]),
            ("- [ ] **Limits**:\n  - a\n- [ ] **Docs:**\n  b", &["**Limits**:|- a", "**Docs:**|b"]),
            ("\x1b[32m- [ ] a\x1b[0m\n- \x1b[1m[ ]\x1b[m 検索\n\x1b[2m\t- c\n\x1b[9m- [x] d", &["a|", "検索|- c"]),
            ("- [ ] [P] Fix `a` in __init__.py\n- [ ]\n- [](url)", &["[P] Fix `a` in __init__.py|"]),
            ("\u{feff}- [ ] a\r\n  b\r\n- [ ] c\r- [] d", &["a|b", "c|", "d|"]),
            ("    - [ ] a\n    - [ ] b", &["a|", "b|"]),
            ("－　［　］　検索　／／　for　太郎\n　詳細\n・［ｘ］済み\n- [　]保存", &["検索|詳細", "保存|"]),
        ];
        for (text, expected) in cases {
            assert_eq!(tasks(text), *expected, "{text}");
        }
    }

    #[test]
    fn a_bare_number_is_a_box_and_an_id_is_on_the_board() {
        for (text, expected) in [
            ("- [ ] a\n- [ ] b\n- [ ] z // after 1-2", "a b"),
            ("- [x] a\n- [ ] b\n- [ ] z // after 1-2", "b"),
            ("- [ ] a\n  - [ ] x\n- [ ] b\n- [ ] z // after 2", "b"),
            ("- [x] a\n  - [ ] x\n- [ ] b\n- [ ] z // after 2", "b"),
            ("- Later\n  - [ ] a\n  - [ ] z // after １, tsk-1 tsk-003..tsk-004", "a tsk-001 tsk-003 tsk-004"),
        ] {
            let last = parse(text).unwrap().pop().unwrap();
            let boxes = last.after_sources.iter().map(|source| source.replace("checklist 1 ", ""));
            let after = Vec::from_iter(boxes.chain(last.spec.after.iter().map(ToString::to_string)));
            assert_eq!(after.join(" "), expected, "{text}");
        }
    }

    #[test]
    fn a_fault_names_its_line() {
        let error = parse("# Plan\r\n\r\n- [ ] a\r\n- [ ] b // after soon").unwrap_err();
        assert!(error.message.starts_with("line 4: "), "{}", error.message);
    }
}
