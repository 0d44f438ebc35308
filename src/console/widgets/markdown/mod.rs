//! Markdown as lines, with nothing lost.
//!
//! The writer marks each character that it shows, as itself or as a style. A block with a
//! character left over is shown as its source, so whatever the parser drops still reaches the screen.

mod emphasis;
mod source;
mod table;
#[cfg(test)]
mod tests;
mod writer;

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::line::{Line, source_lines};
use crate::console::theme::Theme;
use source::Source;
use writer::Writer;

/// Beyond either, a text is shown as its source.
const MAX_BYTES: usize = 64 << 10;
const MAX_LINE_PREFIX: usize = 400;

/// `text` has its control codes and invisible characters marked already.
pub fn render(text: &str, cells: usize, theme: &Theme) -> Vec<Line> {
    let plain: Vec<&str> = text.lines().collect();
    let as_source = |numbers: Range<usize>| source_lines(&plain[numbers.clone()], numbers.start, cells, theme);
    if is_too_costly(text) {
        return as_source(0..plain.len());
    }
    let joined = emphasis::join(text);
    let mut source = Source::new(&joined);
    let mut lines = Vec::new();
    let mut next_line = 0;
    let mut after_item = false;
    for block in blocks(&joined) {
        let numbers = source.lines_of(&block.range);
        let numbers = numbers.start.max(next_line)..numbers.end.max(next_line);
        // The parser has no event for a link's definition.
        let skipped = without_blank_edges(&plain, next_line..numbers.start);
        let follows_closely = after_item && block.is_item && numbers.start == next_line;
        append(&mut lines, as_source(skipped), true);
        let formatted = Writer::new(&mut source, cells, theme).write(block.events);
        let shown = match formatted {
            Some(formatted) if source.is_shown(numbers.clone()) => formatted,
            _ => as_source(numbers.clone()),
        };
        append(&mut lines, shown, !follows_closely);
        next_line = numbers.end;
        after_item = block.is_item;
    }
    append(&mut lines, as_source(without_blank_edges(&plain, next_line..plain.len())), true);
    lines
}

/// What is formatted, or shown as source, as a whole.
struct Block<'a> {
    range: Range<usize>,
    is_item: bool,
    events: Vec<(Event<'a>, Range<usize>)>,
}

/// The outermost blocks. Each item of a list is one, so that an odd item does not spoil the others.
fn blocks(text: &str) -> Vec<Block<'_>> {
    let options = Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS | Options::ENABLE_STRIKETHROUGH;
    let mut blocks: Vec<Block<'_>> = Vec::new();
    let mut depth = 0;
    for (event, range) in Parser::new_ext(text, options).into_offset_iter() {
        if depth == 0 {
            if matches!(event, Event::Start(Tag::List(_)) | Event::End(TagEnd::List(_))) {
                continue;
            }
            blocks.push(Block { range: range.clone(), is_item: event == Event::Start(Tag::Item), events: Vec::new() });
        }
        match event {
            Event::Start(_) => depth += 1,
            Event::End(_) => depth -= 1,
            _ => {}
        }
        if let Some(block) = blocks.last_mut() {
            block.events.push((event, range));
        }
    }
    blocks
}

fn append(lines: &mut Vec<Line>, block: Vec<Line>, after_gap: bool) {
    if after_gap && !lines.is_empty() && !block.is_empty() {
        lines.push(Line::decoration(Vec::new()));
    }
    lines.extend(block);
}

fn without_blank_edges(lines: &[&str], numbers: Range<usize>) -> Range<usize> {
    let mut filled = numbers.filter(|number| !lines[*number].trim_ascii().is_empty());
    let Some(first) = filled.next() else { return 0..0 };
    first..filled.next_back().unwrap_or(first) + 1
}

/// Parsing takes time by the square of the nesting, and the screen waits for it.
fn is_too_costly(text: &str) -> bool {
    let opening = |line: &str| line.bytes().take_while(|byte| b" \t>-+*.)0123456789".contains(byte)).count();
    text.len() > MAX_BYTES || text.lines().any(|line| opening(line) > MAX_LINE_PREFIX)
}
