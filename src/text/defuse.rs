//! Makes control codes visible. Text is stored as it came and defused where it is shown.

use std::borrow::Cow;

/// Replaces whatever could move a cursor, break a line or reorder text. Keeps `\n` and `\t`.
pub fn defuse(text: &str) -> Cow<'_, str> {
    if !text.chars().any(needs_defusing) {
        return text.into();
    }
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            _ if !needs_defusing(c) => shown.push(c),
            '\0'..='\x1f' => shown.extend(char::from_u32(0x2400 + u32::from(c))),
            '\x7f' => shown.push('␡'),
            _ => shown.push_str(&format!("<U+{:04X}>", u32::from(c))),
        }
    }
    shown.into()
}

/// Defuses text for a place that holds a single line.
pub fn one_line(text: &str) -> String {
    defuse(text.trim()).replace(['\n', '\t'], " ")
}

fn needs_defusing(c: char) -> bool {
    let separates_or_reorders = matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    separates_or_reorders || (c.is_control() && c != '\n' && c != '\t')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_codes_become_pictures() {
        assert_eq!(defuse("a\x1b[2J\x07b\rc\u{9b}\u{2028}\n"), "a␛[2J␇b␍c<U+009B><U+2028>\n");
        assert_eq!(one_line(" a\nb\tc\n"), "a b c");
    }
}
