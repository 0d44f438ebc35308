//! Tells inline marks from the same characters in a glob, a product or a piece of code.

use std::borrow::Cow;
use std::ops::Range;

/// A noncharacter that counts as a letter, put between `*` and CJK punctuation while parsing.
pub const JOINER: char = '\u{fdd0}';

/// CommonMark refuses emphasis between a letter and punctuation, which breaks `は**「移行」**を`.
pub fn join(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || !text.contains('*') {
        return text.into();
    }
    let is_punctuation =
        |c: char| matches!(c, '\u{3001}'..='\u{303f}' | '\u{ff01}'..='\u{ff65}' | '・' | '…') && !c.is_alphanumeric();
    let mut joined = String::with_capacity(text.len());
    let mut last = ' ';
    for c in text.chars() {
        if (last == '*' && is_punctuation(c)) || (c == '*' && is_punctuation(last)) {
            joined.push(JOINER);
        }
        joined.push(c);
        last = c;
    }
    joined.into()
}

/// Whether the writer meant the `mark` at both ends of `span` as emphasis.
pub fn is_meant(text: &str, span: &Range<usize>, mark: &str) -> bool {
    // Agents mean `__init__.py` and `~/a ~/b` far more often than they mean emphasis.
    if !matches!(mark, "*" | "**" | "~~") {
        return false;
    }
    let inside = text[span.clone()].trim_matches(['*', '~']);
    let is_glob =
        inside.starts_with(['.', '/', '-', '_', ',', ')']) || (mark == "*" && inside.ends_with(['/', '_', '-']));
    // Japanese has no spaces to put around bold words, but `縦*横*高さ` is a product.
    let is_edge = |c: char| !c.is_ascii() && (mark != "*" || !c.is_alphanumeric());
    let before = text[..span.start].trim_end_matches(['*', '~']).chars().next_back();
    let mut after = text[span.end..].trim_start_matches(['*', '~']).chars();
    let opens = before.is_none_or(|c| c.is_whitespace() || "([|".contains(c) || is_edge(c));
    let closes = match after.next() {
        Some('.') => after.next().is_none_or(|c| !c.is_ascii_alphanumeric()),
        next => next.is_none_or(|c| c.is_whitespace() || ")]|,:;!?'".contains(c) || is_edge(c)),
    };
    opens && closes && !is_glob
}

/// Whether `[text](target)` is a link, and not a call such as `handlers[name](event)`.
pub fn is_link(text: &str, span: &Range<usize>) -> bool {
    let follows_code = text[..span.start].ends_with(|c: char| c.is_ascii_alphanumeric() || "_.)]".contains(c));
    !follows_code && !text[span.clone()].starts_with("[]")
}
