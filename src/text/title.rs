//! What to call a document that was given no title.

use super::{clip_bytes, truncate};

/// The first line with words on it, short enough for a heading.
pub fn headline(text: &str) -> String {
    let mut lines = text.lines().map(|line| line.trim_start_matches(['#', ' ', '\t']).trim());
    truncate(clip_bytes(lines.find(|line| !line.is_empty()).unwrap_or_default(), 1000), 80).into_owned()
}

/// The name in its YAML front matter, or else its first heading after that. With no front matter, its first line.
pub fn title_of(document: &str) -> String {
    let Some((fields, body)) = front_matter(document) else { return headline(document) };
    let field = |key: &str| {
        let value = fields.lines().find_map(|line| line.strip_prefix(key))?.trim().trim_matches(['"', '\'']);
        // These begin a value that is on the lines below.
        (!value.is_empty() && !value.starts_with(['|', '>'])).then_some(value)
    };
    let heading = || body.lines().take_while(|line| !line.starts_with("```")).find(|line| line.starts_with('#'));
    let rest = if body.trim().is_empty() { fields } else { body };
    headline(field("title:").or_else(|| field("name:")).or_else(heading).unwrap_or(rest))
}

/// The fields, and what follows them.
fn front_matter(document: &str) -> Option<(&str, &str)> {
    let (opening, rest) = document.trim_start().split_once('\n')?;
    if opening.trim_end() != "---" {
        return None;
    }
    let mut at = 0;
    for line in rest.split_inclusive('\n') {
        if matches!(line.trim_end(), "---" | "...") {
            return Some((&rest[..at], &rest[at + line.len()..]));
        }
        at += line.len();
    }
    // With no closing line, the dashes were a horizontal rule.
    Some(("", rest))
}
