//! Puts anyone's text into Markdown so that it shows as it was written.

use super::{defuse, one_line};

/// A block whose fence is longer than any run of backticks in it.
pub fn fenced(language: &str, body: &str) -> String {
    let fence = "`".repeat(longest_backtick_run(body).max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}\n", defuse(body.trim_end()))
}

/// A code span on one line, whatever backticks the text has.
pub fn code_span(text: &str) -> String {
    let text = one_line(text);
    match longest_backtick_run(&text) {
        0 => format!("`{text}`"),
        longest => format!("{0} {text} {0}", "`".repeat(longest + 1)),
    }
}

/// Plain text on one line, with a backslash before each inline mark.
pub fn escape_markdown(text: &str) -> String {
    let mut escaped = String::new();
    for c in one_line(text).chars() {
        if r"\`*_[]<>&".contains(c) {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}

fn longest_backtick_run(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}
