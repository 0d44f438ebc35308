//! Source code as words, strings and punctuation, and the patterns of [`languages`](super::languages) over those.

use std::ops::Range;

use regex_lite::Regex;

use super::matches;

const QUOTES: [char; 3] = ['"', '\'', '`'];
/// The most tokens that the `..` of a pattern skips.
const MOST_SKIPPED: usize = 300;

pub struct Token<'a> {
    /// A string is without its quotes, which formatters change.
    pub text: &'a str,
    is_string: bool,
    /// From 1.
    pub line: usize,
    /// Of its line.
    pub indent: usize,
    pub starts_line: bool,
}

impl Token<'_> {
    pub fn is(&self, code: &str) -> bool {
        !self.is_string && self.text == code
    }

    /// Formatters add and remove these.
    pub fn is_layout(&self) -> bool {
        !self.is_string && matches!(self.text, "," | ";" | "(" | ")" | "{" | "}" | "\\")
    }
}

pub fn tokenize<'a>(source: &'a str, comment_or_string: &Regex) -> Vec<Token<'a>> {
    let mut tokens = Vec::new();
    let mut rest = source;
    let mut line = 1;
    let mut indent = 0;
    let mut starts_line = true;
    loop {
        let (space, code) = rest.split_at(rest.len() - rest.trim_start().len());
        let Some(first) = code.chars().next() else { return tokens };
        if let Some((_, margin)) = space.rsplit_once('\n') {
            (indent, starts_line) = (margin.len(), true);
        }
        line += space.matches('\n').count();

        let word = code.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(code.len());
        // The expression is slow, so it is tried only where it can match. A short word may be a string's prefix.
        let may_match = word <= 2 && code[word..].starts_with(['"', '\'', '`', '/', '#']);
        let found = may_match.then(|| comment_or_string.captures(code)).flatten();
        let (text, after) = code.split_at(found.as_ref().map_or(word.max(first.len_utf8()), |found| found[0].len()));
        if found.as_ref().is_none_or(|found| found.get(1).is_none()) {
            let is_string = found.is_some();
            let text = if is_string { text[word..].trim_matches(QUOTES) } else { text };
            tokens.push(Token { text, is_string, line, indent, starts_line });
            starts_line = false;
        }
        line += text.matches('\n').count();
        rest = after;
    }
}

/// A statement or a definition that a pattern begins.
pub struct Found<'a> {
    pub tokens: Range<usize>,
    /// Where the pattern itself ends.
    pub head_end: usize,
    pub name: Option<&'a str>,
}

struct Step {
    is_name: bool,
    choices: Vec<&'static str>,
}

impl Step {
    fn new(step: &'static str) -> Self {
        Self { is_name: step.starts_with('$'), choices: step.trim_start_matches('$').split('|').collect() }
    }

    fn takes(&self, token: &Token<'_>) -> bool {
        self.choices.iter().any(|choice| if token.is_string { *choice == "\"" } else { matches(choice, token.text) })
    }
}

/// In order. None begins within another's pattern, or just after a dot, where `test` is somebody's method.
pub fn find_all<'a>(tokens: &[Token<'a>], patterns: &[&'static str]) -> Vec<Found<'a>> {
    let patterns: Vec<Vec<Step>> = patterns.iter().map(|pattern| pattern.split(' ').map(Step::new).collect()).collect();
    let mut found = Vec::new();
    let mut start = 0;
    while start < tokens.len() {
        let is_member = start > 0 && tokens[start - 1].is(".");
        match patterns.iter().filter(|_| !is_member).find_map(|steps| match_steps(steps, tokens, start)) {
            Some((head_end, name)) => {
                found.push(Found { tokens: start..end_of(tokens, start, head_end), head_end, name });
                start = head_end;
            }
            None => start += 1,
        }
    }
    found
}

/// Matches the steps from token `at`, and returns where they end and the name that they capture.
fn match_steps<'a>(steps: &[Step], tokens: &[Token<'a>], at: usize) -> Option<(usize, Option<&'a str>)> {
    let Some((step, rest)) = steps.split_first() else { return Some((at, None)) };
    if step.choices == [".."] {
        let skipped = tokens.iter().skip(at).take(MOST_SKIPPED).take_while(|token| !token.is(";")).count();
        return (at..at + skipped).find_map(|at| match_steps(rest, tokens, at));
    }
    let token = tokens.get(at).filter(|token| step.takes(token))?;
    let (end, name) = match_steps(rest, tokens, at + 1)?;
    Some((end, if step.is_name { Some(token.text) } else { name }))
}

/// Once its brackets are closed, it ends at a semicolon or before a line that is indented no deeper.
fn end_of(tokens: &[Token<'_>], start: usize, head_end: usize) -> usize {
    let mut depth = 0;
    for (index, token) in tokens.iter().enumerate().skip(start).filter(|(_, token)| !token.is_string) {
        let closes = matches!(token.text, ")" | "]" | "}");
        let is_next_statement = token.is(";") || (token.starts_line && token.indent <= tokens[start].indent);
        if index >= head_end && depth <= 0 && (closes || is_next_statement) {
            return index;
        }
        depth += i32::from(matches!(token.text, "(" | "[" | "{")) - i32::from(closes);
    }
    tokens.len()
}
