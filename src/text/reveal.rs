//! Makes every character visible to the person, also those that a font draws as nothing.

use std::borrow::Cow;
use std::fmt::Write;

use unicode_segmentation::UnicodeSegmentation;

use super::{defuse, width};

/// Defuses `text`, and writes each invisible character as `<U+200B>`. One that only shapes its
/// neighbour, as in an emoji or a variant of a kanji, stays.
pub fn reveal(text: &str) -> Cow<'_, str> {
    let text = defuse(text);
    if text.is_ascii() {
        return text;
    }
    let mut shown = String::with_capacity(text.len());
    for grapheme in text.graphemes(true) {
        // A terminal has no cell to draw it in.
        let is_unattached = width(grapheme) == 0;
        let mut previous = ' ';
        for (at, c) in grapheme.char_indices() {
            let is_last = at + c.len_utf8() == grapheme.len();
            if is_unattached || (is_invisible(c) && !shapes(previous, c, is_last)) {
                let _ = write!(shown, "<U+{:04X}>", u32::from(c));
            } else {
                shown.push(c);
            }
            previous = c;
        }
    }
    shown.into()
}

/// Unicode's default ignorable code points, the noncharacters that parsing may use, and blanks that are no space.
const fn is_invisible(c: char) -> bool {
    matches!(
        c,
        '\u{ad}'
            | '\u{34f}'
            | '\u{61c}'
            | '\u{115f}'..='\u{1160}'
            | '\u{17b4}'..='\u{17b5}'
            | '\u{180b}'..='\u{180f}'
            | '\u{200a}'..='\u{200f}'
            | '\u{2060}'..='\u{206f}'
            | '\u{2800}'
            | '\u{3164}'
            | '\u{fdd0}'..='\u{fdef}'
            | '\u{fe00}'..='\u{fe0f}'
            | '\u{feff}'
            | '\u{ffa0}'
            | '\u{fff0}'..='\u{fffc}'
            | '\u{1bca0}'..='\u{1bca3}'
            | '\u{1d173}'..='\u{1d17a}'
            | '\u{e0000}'..='\u{e0fff}'
    )
}

/// Whether `c` changes how `previous` is drawn. `is_last` is about the grapheme that holds both.
fn shapes(previous: char, c: char, is_last: bool) -> bool {
    let is_emoji = matches!(previous, '©' | '®' | '\u{203c}'..='\u{3299}' | '\u{1f000}'..='\u{1faff}');
    let is_kanji = matches!(previous, '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{3ffff}');
    let joins_letters = matches!(previous, '\u{620}'..='\u{6ff}' | '\u{900}'..='\u{dff}');
    let is_keycap = matches!(previous, '0'..='9' | '#' | '*') && !is_last;
    match c {
        '\u{fe0e}' | '\u{fe0f}' => (is_emoji && !is_invisible(previous)) || is_keycap,
        '\u{fe00}' | '\u{e0100}'..='\u{e010f}' => is_kanji,
        '\u{200c}' => joins_letters,
        '\u{200d}' => joins_letters || (!is_last && (is_emoji || previous == '\u{fe0f}')),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::reveal;

    #[test]
    fn invisible_characters_are_marked() {
        assert_eq!(reveal("a\u{200b}b\u{e0044}\u{200d}\u{fe0f}\x1b"), "a<U+200B>b<U+E0044><U+200D><U+FE0F>␛");
        assert_eq!(reveal("\u{301}👍\u{fe0f}\u{fe0f}"), "<U+0301>👍\u{fe0f}<U+FE0F>");
    }

    #[test]
    fn emoji_and_scripts_keep_their_shape() {
        let text = "👩\u{200d}💻 ⚠\u{fe0f} 1\u{fe0f}\u{20e3} 葛\u{e0100} ﾃﾞ Zoe\u{308} می\u{200c}رود\n\t　";
        assert_eq!(reveal(text), text);
    }
}
