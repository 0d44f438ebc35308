//! The tests, assertions and skips in one side of a round.

use std::ops::Range;

use super::languages::Language;
use super::tokens::{Found, Token, find_all, tokenize};

/// How many lines above its test a skip may stand, among other attributes or decorators.
const MOST_LINES_ABOVE: usize = 10;

#[derive(Default)]
pub struct Outline<'a> {
    pub tests: Vec<Item<'a>>,
    pub assertions: Vec<Item<'a>>,
    pub skips: Vec<Item<'a>>,
}

pub struct Item<'a> {
    pub path: &'a str,
    pub line: usize,
    /// A test's name, or else its first line.
    pub label: &'a str,
    /// Its tokens, without those that formatters change. A test's are without its name, and a skip's without its reason.
    pub code: Vec<&'a str>,
    /// The index of the test that an assertion or a skip belongs to.
    pub test: Option<usize>,
}

impl<'a> Outline<'a> {
    /// The review lists the file as `path`, and on this side it is called `name`.
    pub fn add(&mut self, path: &'a str, name: &str, source: &'a str) {
        let Some(language) = Language::of(name).filter(|language| language.may_have_tests(name)) else { return };
        let is_test_file = language.is_test_file(name);
        let Some(lexer) = language.comment_or_string.as_ref().filter(|_| is_test_file || source.contains("test"))
        else {
            return;
        };
        let tokens = tokenize(source, lexer);
        let lines: Vec<&str> = source.lines().collect();
        let item = |start: usize, code: Range<usize>, test| {
            let line = tokens[start].line;
            let code = tokens[code].iter().filter(|token| !token.is_layout()).map(|token| token.text).collect();
            Item { path, line, label: lines.get(line - 1).map_or("", |line| line.trim()), code, test }
        };

        let tests = find_all(&tokens, language.tests);
        let first_test = self.tests.len();
        let test_around = |at| tests.iter().rposition(|test| test.tokens.contains(&at));
        let test_code = find_all(&tokens, language.inline_tests);
        for Found { tokens: range, .. } in find_all(&tokens, language.assertions) {
            let test = test_around(range.start);
            if is_test_file || test.is_some() || test_code.iter().any(|code| code.tokens.contains(&range.start)) {
                let code = start_of_condition(&tokens, range.start).unwrap_or(range.start)..range.end;
                self.assertions.push(item(range.start, code, test.map(|test| first_test + test)));
            }
        }
        for Found { tokens: Range { start, .. }, head_end, .. } in find_all(&tokens, language.skips) {
            let test = test_around(start).or_else(|| test_below(&tokens, &tests, start));
            self.skips.push(item(start, start..head_end, test.map(|test| first_test + test)));
        }
        self.tests.extend(tests.iter().map(|test| Item {
            label: test.name.unwrap_or_default(),
            ..item(test.head_end - 1, test.head_end..test.tokens.end, None)
        }));
    }
}

/// In `if got != want { t.Fatal() }`, the condition is what is asserted.
fn start_of_condition(tokens: &[Token<'_>], assertion: usize) -> Option<usize> {
    let before = &tokens[..assertion];
    let start = before.iter().rposition(|token| token.starts_line)?;
    (before.last()?.is("{") && before[start].is("if")).then_some(start)
}

fn test_below(tokens: &[Token<'_>], tests: &[Found<'_>], at: usize) -> Option<usize> {
    let next = tests.partition_point(|test| test.tokens.start < at);
    let (skip, test) = (&tokens[at], &tokens[tests.get(next)?.tokens.start]);
    (skip.indent == test.indent && test.line <= skip.line + MOST_LINES_ABOVE).then_some(next)
}
